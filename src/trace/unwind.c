#include "unwind.h"

#include "../core/inlining.h"
#include "../os/tracing.h"
#include "x86_64/unwinder.h"
#include <neap/hash.h>

// ---- The system's unwinder -------------------------------------------------------------------------------

enum { OWN_FRAMES = 8 };

static void prepare_backtrace(void) {
    void *first;
    (void)neap_os_backtrace(&first, 1);
}

// Where the system cannot unwind, the caller alone has to do.
static unsigned take_backtrace(const neap_report *report, uintptr_t *addresses, unsigned most) {
    void *found[OWN_FRAMES + MAX_STACK_DEPTH];
    unsigned count = neap_os_backtrace(found, OWN_FRAMES + most), at = 0, depth = 0;
    while (at < count && found[at] != report->return_address)
        at++;
    if (report->return_address)
        addresses[depth++] = (uintptr_t)report->return_address;
    while (++at < count && depth < most && found[at])
        addresses[depth++] = (uintptr_t)found[at];
    return depth;
}

static NEVER_INLINE uint64_t hash_backtrace(const neap_report *report) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    return neap_hash_bytes(addresses, take_backtrace(report, addresses, MAX_STACK_DEPTH) * sizeof *addresses);
}

#if !NEAP_HAS_OWN_UNWINDER
void neap_prepare_stacks(bool is_resident) {
    (void)is_resident;
    prepare_backtrace();
}

unsigned neap_take_stack(const neap_report *report, uintptr_t *addresses, unsigned most) {
    return take_backtrace(report, addresses, most);
}

uint64_t neap_hash_stack(const neap_report *report, uint64_t unloads) {
    (void)unloads;
    return hash_backtrace(report);
}

void neap_forget_unwinding(void) {}

#else
// ---- neap's own ------------------------------------------------------------------------------------------
#include <stdlib.h>

static unwinder_state own_unwinder;
static uint32_t is_under_valgrind, unwound_threads;
static _Thread_local struct {
    stack_extent readable;
    uint32_t number;
} unwound_thread;

// Valgrind would object to the reading of stale words, and to the way in which a page is tried.
void neap_prepare_stacks(bool is_resident) {
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "vgpreload")) {
        store_relaxed_u32(&is_under_valgrind, true);
        prepare_backtrace();
    }
    enum { WORDS_A_PAGE = 512 };
    for (size_t i = 0; is_resident && i < RULE_SETS; i += WORDS_A_PAGE / 2)
        fetch_add_u64(own_unwinder.rules[i], 0);
    for (size_t i = 0; is_resident && i < RECENT_RULES; i += WORDS_A_PAGE)
        fetch_add_u64(&own_unwinder.recent_rules[i], 0);
}

unsigned neap_take_stack(const neap_report *report, uintptr_t *addresses, unsigned most) {
    if (load_relaxed_u32(&is_under_valgrind))
        return take_backtrace(report, addresses, most);
    return neap_walk_stack((stack_walker){&own_unwinder, &unwound_thread.readable}, report->frame, addresses,
                           most);
}

uint64_t neap_hash_stack(const neap_report *report, uint64_t unloads) {
    if (NEAP_UNLIKELY_(load_relaxed_u32(&is_under_valgrind)))
        return hash_backtrace(report);
    if (NEAP_UNLIKELY_(unwound_thread.number == 0))
        unwound_thread.number = fetch_add_u32(&unwound_threads, 1) + 1;
    return neap_hash_walk((stack_walker){&own_unwinder, &unwound_thread.readable}, report->frame,
                          unwound_thread.number, unloads);
}

void neap_forget_unwinding(void) {
    neap_forget_rules(&own_unwinder, 0, UINTPTR_MAX);
}
#endif
