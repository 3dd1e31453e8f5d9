// A checker's life, and the way into and out of a checked call.
#include "checker.h"

#include "../core/atomic.h"
#include "../core/inlining.h"
#include "../os/os.h"
#include "settings.h"
#include "tools.h"
#include <string.h>

static void release_checker_pages(checker_pages pages) {
    if (pages.bytes)
        neap_os_free_zeroed(pages.bytes, pages.size);
}

bool neap_checker_pages_move(checker_pages *pages, size_t size) {
    size = round_up(max_size(size, add_size(pages->size, pages->size)), neap_os_page_size(0));
    checker_pages larger = {neap_os_alloc_zeroed(size), size};
    if (!larger.bytes)
        return false;
    if (pages->bytes)
        memcpy(larger.bytes, pages->bytes, pages->size);
    release_checker_pages(*pages);
    *pages = larger;
    return true;
}

static check_settings settings_of(const neap_kind *kind, const neap_desc *desc) {
    check_settings settings = neap_check_settings_for(desc->name ? desc->name : kind->name);
    settings.checks = (settings.checks | desc->checks) & kind->checks;
    if (!neap_desc_is_on_pages(desc))
        settings.checks &= ~(unsigned)NEAP_CHECK_STALE;
    if (desc->fail_at != 0)
        settings.fail_at = desc->fail_at;
    return settings;
}

unsigned neap_checks_wanted(const neap_kind *kind, const neap_desc *desc) {
    return settings_of(kind, neap_desc_or_default(desc)).checks;
}

bool neap_checker_create(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    if (kind->checks == 0)
        return true;
    check_settings settings = settings_of(kind, desc);
    bool has_tool = neap_tools_are_running();
    if (settings.checks == 0 && settings.fail_at == 0 && !has_tool)
        return true;

    checker_pages pages = {0};
    if (!neap_checker_pages_grow(&pages, sizeof(neap_checker)))
        return false;
    neap_checker *checker = region->checker = pages.bytes;
    checker->checks = settings.checks;
    checker->fail_at = settings.fail_at;
    checker->has_tool = has_tool;
    checker->is_shared = (kind->is_shared || desc->flags & NEAP_LOCKED) && !(desc->flags & NEAP_ONE_THREAD);
    checker->kind = kind->name;
    memcpy(checker->name, region->name, sizeof checker->name);
    checker->on_misuse = desc->on_misuse;
    checker->user = desc->user;
    return true;
}

void neap_checker_start(neap_region_ *region) {
    if (neap_region_is_on_pages(region))
        neap_tools_add_roots(region->block, region->block_layout.size);
    neap_checker_watch_laps(region);
    region->checker->has_started = true;
}

void neap_checker_destroy(neap_region_ *region) {
    neap_checker *checker = region->checker;
    neap_checker_expose_all(checker);
    neap_checker_unwatch_laps(checker);
    if (checker->has_started && neap_region_is_on_pages(region))
        neap_tools_remove_roots(region->block, region->block_layout.size);
    release_checker_pages(checker->side);
    for (size_t i = 0; i < 2; i++) {
        release_checker_pages(checker->stacks[i].zones);
        release_checker_pages(checker->stacks[i].endings);
    }
    release_checker_pages((checker_pages){checker, round_up(sizeof *checker, neap_os_page_size(0))});
    region->checker = NULL;
}

void *neap_check_side(neap_checker *checker, size_t size) {
    return neap_checker_pages_grow(&checker->side, size) ? checker->side.bytes : NULL;
}

bool neap_check_injects_failure(neap_checker *checker) {
    return ++checker->requests == checker->fail_at;
}

bool neap_check_will_inject_failure(const neap_checker *checker) {
    return checker->requests + 1 == checker->fail_at;
}

static bool try_checker_lock(uint32_t *is_busy) {
    return compare_swap_u32(is_busy, &(uint32_t){0}, 1);
}

void neap_checker_lock(uint32_t *is_busy) {
    while (!try_checker_lock(is_busy))
        neap_os_let_others_run();
}

static bool takes_lock(const neap_checker *checker) {
    return checker->is_shared || neap_check_is_on(checker, NEAP_CHECK_THREADS);
}

void neap_check_enter(neap_checker *checker) {
    if (!takes_lock(checker) || try_checker_lock(&checker->is_busy))
        return;
    neap_checker_lock(&checker->is_busy);
    if (!checker->is_shared)
        neap_check_note(checker, NEAP_CHECK_THREADS, NULL,
                        "Give each thread an allocator of its own, or use one that threads may share.",
                        "two threads in it at once");
}

static void unlock_checker(neap_checker *checker) {
    if (takes_lock(checker))
        store_release_u32(&checker->is_busy, 0);
}

static NEVER_INLINE void unlock_and_deliver(neap_checker *checker) {
    checker_note note = checker->note;
    checker->note.check = 0;
    unlock_checker(checker);
    neap_checker_deliver(checker, &note, false);
}

bool neap_check_leave(neap_checker *checker) {
    if (NEAP_UNLIKELY_(checker->note.check != 0)) {
        unlock_and_deliver(checker);
        return false;
    }
    unlock_checker(checker);
    return true;
}
