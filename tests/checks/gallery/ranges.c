#include "checks/runner/gallery.h"

#include <neap/ranges.h>

static neap_ranges ranges;

static neap_handle open_and_take(void) {
    must(neap_ranges_init(&ranges, 1 << 20, 10, &(neap_desc){.name = "vertices"}) == NEAP_OK);
    return neap_ranges_alloc(&ranges, 120, 12).handle;
}

static void leak(void) {
    open_and_take();
    neap_ranges_free(&ranges, neap_ranges_alloc(&ranges, 120, 12).handle);
    neap_ranges_alloc(&ranges, 120, 12);
    neap_ranges_destroy(&ranges);
}

static void *churn_for_ever(void *context) {
    for (int round = 0; round < RACE_ROUNDS; round++)
        neap_ranges_free(context, neap_ranges_alloc(context, 64, 16).handle);
    return NULL;
}

static void two_threads(void) {
    open_and_take();
    race(churn_for_ever, &ranges);
}

// As for slots, a stale handle is no misuse: the call says so and changes nothing.
static void a_second_free_after_the_bookkeeping_has_moved(void) {
    neap_handle handle = open_and_take();
    must(neap_ranges_reserve(&ranges, 1000) == NEAP_OK);
    must(neap_ranges_free(&ranges, handle));
    must(!neap_ranges_free(&ranges, handle));
    neap_ranges_destroy(&ranges);
}

// A range that has moved is live once, and one that waits for its fence is not.
static void leak_beside_a_move_and_a_fence(void) {
    must(neap_ranges_init_gpu(&ranges, 1000, 3, &(neap_desc){.name = "vertices"}) == NEAP_OK);
    neap_handle first = neap_ranges_alloc(&ranges, 120, 12).handle;
    neap_ranges_alloc(&ranges, 120, 12);
    must(neap_ranges_free_after(&ranges, neap_ranges_alloc(&ranges, 120, 12).handle, 1));
    must(neap_ranges_free(&ranges, first));
    neap_ranges_move move;
    must(neap_ranges_defrag_plan(&ranges, 120, &move, 1) == 1 &&
         neap_ranges_defrag_commit(&ranges, &move, 1, 1));
    neap_ranges_destroy(&ranges);
}

static void a_fence_on_plain_ranges(void) {
    must(!neap_ranges_free_after(&ranges, open_and_take(), 1));
    neap_ranges_destroy(&ranges);
}

const planted_bug planted_bugs[] = {
    {BUG(leak), "leaks", "ranges \"vertices\": 2 still live at destroy"},
    {BUG(leak_beside_a_move_and_a_fence), "leaks", "ranges \"vertices\": 1 still live at destroy"},
    {BUG(a_fence_on_plain_ranges), "calls", "ranges \"vertices\": plain ranges have no fences*"},
    {BUG(two_threads), "threads", "ranges \"vertices\": two threads in it at once", .needs_its_check = true},
    {BUG(a_second_free_after_the_bookkeeping_has_moved), .is_innocent = true},
    {0},
};
