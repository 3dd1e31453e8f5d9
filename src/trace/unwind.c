#include "unwind.h"

#include "../os/tracing.h"
#include <neap/hash.h>

enum { OWN_FRAMES = 8 };

void neap_prepare_stacks(void) {
    void *first;
    (void)neap_os_backtrace(&first, 1);
}

// Where the system cannot unwind, the caller alone has to do.
unsigned neap_take_stack(const neap_report *report, uintptr_t addresses[MAX_STACK_DEPTH]) {
    void *found[OWN_FRAMES + MAX_STACK_DEPTH];
    unsigned count = neap_os_backtrace(found, OWN_FRAMES + MAX_STACK_DEPTH), at = 0, depth = 0;
    while (at < count && found[at] != report->return_address)
        at++;
    if (report->return_address)
        addresses[depth++] = (uintptr_t)report->return_address;
    while (++at < count && depth < MAX_STACK_DEPTH && found[at])
        addresses[depth++] = (uintptr_t)found[at];
    return depth;
}

uint64_t neap_hash_stack(const neap_report *report) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    return neap_hash_bytes(addresses, neap_take_stack(report, addresses) * sizeof *addresses);
}
