// A checker's life, and the way into and out of a call.
#include "checker.h"

#include "../core/atomic.h"
#include "../core/inlining.h"
#include "../core/name.h"
#include "../os/os.h"
#include "settings.h"
#include "tools.h"
#include <stdlib.h>

// ---- Memory ----------------------------------------------------------------------------------------------

void *neap_checker_alloc(size_t size) {
    void *bytes = neap_os_alloc_zeroed(size);
    if (!bytes) {
        neap_os_print_error("neap: no memory is left for the checks' own state.\n"
                            "      Check fewer allocators: NEAP_CHECKS takes their names.");
        abort();
    }
    return bytes;
}

static void free_list_items(const checker_list *list) {
    if (list->items)
        neap_os_free_zeroed(list->items, list->bytes);
}

void *neap_checker_append(checker_list *list, size_t size) {
    size_t taken = list->count++ * size;
    if (taken + size > list->bytes) {
        size_t bytes = max_size(2 * list->bytes, neap_os_page_size(0));
        void *items = neap_checker_alloc(bytes);
        if (list->items)
            memcpy(items, list->items, taken);
        free_list_items(list);
        *list = (checker_list){items, list->count, bytes};
    }
    return (unsigned char *)list->items + taken;
}

static void *alloc_twin(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    (void)self, (void)block, (void)old_size, (void)align;
    return neap_os_alloc_zeroed(new_size);
}

static void free_twin(void *self, void *block, size_t size, size_t align) {
    (void)self, (void)align;
    neap_os_free_zeroed(block, size);
}

// A twin earns its place because no stray write can reach a header or a link there, so the allocator stays
// whole until the write is found, and every byte outside a block can be hidden. It grows with the region
// where there are OS pages, and is taken whole where there are none.
unsigned char *neap_ask_twin(const neap_region_ *region) {
    static const neap_kind twin_kind = {.name = "twin", .grows = true};
    neap_region_ *twin = &region->listener->twin;
    neap_desc on_pages = {.size = region->committed, .max_size = region->size, .flags = NEAP_LAZY_PAGES};
    neap_desc whole = {.size = region->size, .parent = {alloc_twin, free_twin, NULL}};
    if (neap_region_init_sized(twin, &twin_kind, &on_pages) != NEAP_OK)
        (void)neap_region_init_sized(twin, &twin_kind, &whole);
    return twin->base;
}

// ---- Set-up ----------------------------------------------------------------------------------------------

static check_settings settings_of(const neap_kind *kind, const neap_desc *desc) {
    check_settings settings = neap_check_settings_for(desc->name ? desc->name : kind->name);
    settings.checks = (settings.checks | desc->checks) & kind->checks;
    if (!neap_desc_is_on_pages(desc))
        settings.checks &= ~(unsigned)NEAP_CHECK_STALE;
    if (desc->fail_at != 0)
        settings.fail_at = desc->fail_at;
    return settings;
}

size_t neap_ask_planned_zone(const neap_kind *kind, const neap_desc *desc) {
    return settings_of(kind, desc).checks & NEAP_CHECK_OVERRUNS ? RED_ZONE_SIZE : 0;
}

bool neap_on_init(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    if (kind->checks == 0)
        return true;
    check_settings settings = settings_of(kind, desc);
    bool has_tool = neap_tools_are_running(), is_traced = neap_checker_is_traced(kind, desc);
    if (settings.checks == 0 && settings.fail_at == 0 && !has_tool && !is_traced)
        return true;

    neap_checker *checker = region->listener = neap_os_alloc_zeroed(sizeof *checker);
    if (!checker)
        return false;
    checker->home = region;
    checker->checks = settings.checks;
    checker->fail_at = settings.fail_at;
    checker->has_tool = has_tool;
    checker->is_traced = is_traced;
    checker->is_shared = (kind->is_shared || region->flags & NEAP_LOCKED) && !(desc->flags & NEAP_ONE_THREAD);
    checker->frees_singly = kind->checks & (NEAP_CHECK_FREES | NEAP_CHECK_LEAKS);
    name_copy(checker->kind, sizeof checker->kind, kind->name);
    memcpy(checker->name, region->name, sizeof checker->name);
    checker->on_misuse = desc->on_misuse;
    checker->user = desc->user;
    neap_checker_begin_leaks(checker);
    return true;
}

void neap_on_start(neap_region_ *region) {
    region->listener->has_roots = neap_region_is_on_pages(region);
    if (region->listener->has_roots)
        neap_tools_add_roots(region->block, region->block_layout.size);
    neap_checker_watch(region);
}

bool neap_on_space(const neap_region_ *region, size_t offset, size_t size) {
    neap_region_ *twin = &region->listener->twin;
    neap_bytes_hide_unused(region, offset, size);
    return !twin->base || neap_region_grow(twin, offset + size);
}

void neap_on_last_rows(const neap_region_ *region, uint64_t count) {
    region->listener->is_table = true;
    region->listener->last_rows = count;
}

void neap_on_destroy(neap_region_ *region) {
    neap_checker *checker = region->listener;
    neap_on_enter(region, ROLE_ANY);
    neap_checker_inspect(region);
    neap_checker_end_leaks(region);
    if (checker->last_trace != 0)
        neap_checker_trace_free(region, REPORT_FREE_RANGE, 0, UINT64_MAX);
    neap_checker_end_loans(region, 0, UINT64_MAX);
    neap_on_leave(region);

    neap_bytes_expose_all(region);
    neap_checker_unwatch(checker);
    if (checker->has_roots)
        neap_tools_remove_roots(region->block, region->block_layout.size);
    neap_region_destroy(&checker->twin);
    neap_ledger_destroy(&checker->ledger);
    neap_ledger_destroy(&checker->loans);
    free_list_items(&checker->endings[0]);
    free_list_items(&checker->endings[1]);
    free_list_items(&checker->leases);
    neap_os_free_zeroed(checker, sizeof *checker);
    region->listener = NULL;
}

// ---- A call ----------------------------------------------------------------------------------------------

bool neap_ask_next_request(const neap_region_ *region) {
    return region->listener->requests + 1 != region->listener->fail_at && !is_known_copy(region);
}

bool neap_on_request(const neap_region_ *region) {
    bool is_allowed = neap_ask_next_request(region);
    region->listener->requests++;
    return is_allowed;
}

static bool try_checker_lock(uint32_t *is_busy) {
    return compare_swap_u32(is_busy, &(uint32_t){0}, 1);
}

void neap_checker_lock(uint32_t *is_busy) {
    while (!try_checker_lock(is_busy))
        neap_os_let_others_run();
}

static bool takes_lock(const neap_checker *checker) {
    return checker->is_shared || check_is_on(checker, NEAP_CHECK_THREADS);
}

// This cannot wait for the end of the call: a heap points into its own struct, so a copy of it may crash.
static NEVER_INLINE void report_copy(const neap_checker *checker) {
    checker_note note = {0};
    neap_checker_note(checker, &note, NEAP_CHECK_CALLS, NULL,
                      "An allocator stays where its init put it. Pass a pointer to it, and never the struct.",
                      "call on a copy of it");
    neap_checker_deliver(checker, &note);
}

// Callers of a shared allocator wait for each other. In any other, finding a thread inside is misuse.
void neap_on_enter(const neap_region_ *region, neap_role role) {
    neap_checker *checker = region->listener;
    if (is_known_copy(region))
        report_copy(checker);
    bool has_double = role != ROLE_ANY && fetch_add_u32(&checker->threads_in[role], 1) != 0;
    if (takes_lock(checker) && !try_checker_lock(&checker->is_busy)) {
        neap_checker_lock(&checker->is_busy);
        if (!checker->is_shared)
            NOTE_MISUSE(checker, NEAP_CHECK_THREADS, NULL,
                        "Give each thread an allocator of its own, or use one that threads may share.",
                        "two threads in it at once");
    }
    if (role != ROLE_ANY)
        checker->role = role;
    if (has_double && check_is_on(checker, NEAP_CHECK_THREADS))
        NOTE_MISUSE(checker, NEAP_CHECK_THREADS, NULL,
                    "One thread may allocate while one other releases. Give any more a ring of their own.",
                    "two threads %s at once", role == ROLE_ALLOCATING ? "allocating" : "releasing");
    neap_checker_meet(checker);
}

static void unlock_checker(neap_checker *checker) {
    if (checker->role != ROLE_ANY) {
        fetch_add_u32(&checker->threads_in[checker->role], UINT32_MAX);
        checker->role = ROLE_ANY;
    }
    if (takes_lock(checker))
        store_release_u32(&checker->is_busy, 0);
}

static NEVER_INLINE void unlock_and_deliver(neap_checker *checker) {
    checker_note note = checker->note;
    checker->note.check = 0;
    unlock_checker(checker);
    neap_checker_deliver(checker, &note);
}

void neap_on_leave(const neap_region_ *region) {
    if (NEAP_UNLIKELY_(region->listener->note.check != 0))
        unlock_and_deliver(region->listener);
    else
        unlock_checker(region->listener);
}

bool neap_on_validate(const neap_region_ *region) {
    neap_on_enter(region, ROLE_ANY);
    neap_checker_inspect(region);
    bool is_clean = region->listener->note.check == 0;
    neap_on_leave(region);
    return is_clean;
}
