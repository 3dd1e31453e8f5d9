// Worked cases of fences, user words and moves.
#include "support/fixtures.h"

#include <neap/ranges.h>

static neap_ranges ranges;
static neap_handle handles[8];
static neap_ranges_move moves[8];

// Lays out ranges of these sizes, and frees those that are negative. The capacity is their number.
#define OPEN(size, ...) open_ranges(size, (const int[]){__VA_ARGS__, 0})

static void open_ranges(uint64_t size, const int *sizes) {
    uint32_t count = 0;
    while (sizes[count] != 0)
        count++;
    require_ok(neap_ranges_init_gpu(&ranges, size, count, NULL));
    for (uint32_t i = 0; i < count; i++)
        handles[i] = neap_ranges_alloc(&ranges, (uint64_t)(sizes[i] < 0 ? -sizes[i] : sizes[i]), 1).handle;
    for (uint32_t i = 0; i < count; i++)
        require(sizes[i] > 0 || neap_ranges_free(&ranges, handles[i]));
}

static void close_ranges(void) {
    assert_true(neap_ranges_validate(&ranges));
    neap_ranges_destroy(&ranges);
}

static uint32_t plan(uint64_t budget) {
    return neap_ranges_defrag_plan(&ranges, budget, moves, COUNT_OF(moves));
}

static uint64_t offset_of(size_t range) {
    return neap_ranges_get(&ranges, handles[range], NULL);
}

static void defragment(uint64_t budget) {
    for (uint32_t count; (count = plan(budget)) != 0; neap_ranges_release(&ranges, 0))
        require(neap_ranges_defrag_commit(&ranges, moves, count, 0));
    assert_true(neap_ranges_defrag_is_done(&ranges));
}

TEST(a_range_waits_for_its_own_fence_in_whatever_order_they_come) {
    OPEN(111, 1, 10, 100);
    assert_true(neap_ranges_free_after(&ranges, handles[0], UINT64_MAX));
    assert_true(neap_ranges_free_after(&ranges, handles[1], 7));
    assert_true(neap_ranges_free_after(&ranges, handles[2], 0));
    assert_int_equal(neap_ranges_count(&ranges), 0);
    const uint64_t fences[] = {0, 6, 7, 3, UINT64_MAX}, held[] = {11, 11, 1, 1, 0};
    assert_stats(neap_ranges_stats(&ranges), .capacity = 111, .used = 111, .peak = 111, .allocs = 3,
                 .wanted = 111);
    for (size_t i = 0; i < COUNT_OF(fences); i++) {
        neap_ranges_release(&ranges, fences[i]);
        assert_int_equal(neap_ranges_held(&ranges), held[i]);
        assert_int_equal(neap_ranges_stats(&ranges).used, held[i]);
    }
    close_ranges();
}

TEST(a_waiting_range_is_stale_and_keeps_its_share_of_the_capacity) {
    OPEN(100, 10);
    assert_true(neap_ranges_set_user(&ranges, handles[0], UINT64_MAX));
    assert_int_equal(neap_ranges_user(&ranges, handles[0]), UINT64_MAX);
    assert_true(neap_ranges_free_after(&ranges, handles[0], 5));
    assert_false(neap_ranges_free_after(&ranges, handles[0], 1) || neap_ranges_free(&ranges, handles[0]) ||
                 neap_ranges_resize(&ranges, handles[0], 5) || neap_ranges_pin(&ranges, handles[0], true) ||
                 neap_ranges_set_user(&ranges, handles[0], 1) || neap_ranges_user(&ranges, handles[0]));
    neap_ranges_release(&ranges, 4);
    assert_int_equal(neap_ranges_alloc(&ranges, 1, 1).offset, NEAP_NO_OFFSET);
    neap_ranges_release(&ranges, 5);
    assert_int_equal(neap_ranges_alloc(&ranges, 100, 1).offset, 0);
    close_ranges();
}

TEST(a_range_moves_at_the_commit_and_its_old_place_waits) {
    OPEN(100, -30, 20);
    neap_ranges_set_user(&ranges, handles[1], 77);
    require(plan(20) == 1);
    assert_memory_equal(moves, (&(neap_ranges_move){30, 0, 20, handles[1], 77}), sizeof *moves);
    assert_int_equal(offset_of(1), 30);
    assert_false(neap_ranges_resize(&ranges, handles[1], 21));
    assert_true(neap_ranges_defrag_commit(&ranges, moves, 1, 9));
    assert_int_equal(offset_of(1), 0);
    assert_false(neap_ranges_resize(&ranges, handles[1], 19));
    neap_ranges_release(&ranges, 8);
    assert_int_equal(neap_ranges_held(&ranges), 20);
    assert_false(neap_ranges_defrag_is_done(&ranges));
    neap_ranges_release(&ranges, 9);
    assert_true(neap_ranges_defrag_is_done(&ranges));
    assert_int_equal(neap_ranges_largest_request(&ranges), 80);
    assert_int_equal(neap_ranges_user(&ranges, handles[1]), 77);
    assert_stats(neap_ranges_stats(&ranges), .capacity = 100, .used = 20, .peak = 50, .allocs = 2,
                 .wanted = 50);
    close_ranges();
}

TEST(cancelled_moves_are_planned_again) {
    OPEN(100, -30, 10, 10, -5, 10);
    require(plan(100) == 3);
    neap_ranges_move first[3] = {moves[0], moves[1], moves[2]};
    assert_true(neap_ranges_defrag_cancel(&ranges, moves, 3));
    assert_int_equal(neap_ranges_held(&ranges), 0);
    assert_int_equal(offset_of(1), 30);
    require(plan(100) == 3);
    assert_memory_equal(moves, first, sizeof first);
    close_ranges();
}

TEST(a_range_that_is_freed_during_its_move_holds_both_places) {
    OPEN(100, -30, 20);
    require(plan(100) == 1);
    assert_true(neap_ranges_free_after(&ranges, handles[1], 5));
    neap_ranges_release(&ranges, 5);
    assert_true(neap_ranges_defrag_commit(&ranges, moves, 1, 6));
    assert_int_equal(offset_of(1), NEAP_NO_OFFSET);
    assert_int_equal(neap_ranges_held(&ranges), 40);
    neap_ranges_release(&ranges, 6);
    assert_int_equal(neap_ranges_largest_request(&ranges), 100);
    close_ranges();
}

TEST(a_plan_needs_no_spare_capacity) {
    OPEN(100, 30, 20, 20);
    require(neap_ranges_resize(&ranges, handles[0], 5));
    defragment(100);
    assert_int_equal(offset_of(2), 25);
    close_ranges();
}

TEST(a_range_that_would_overlap_itself_goes_to_the_top) {
    OPEN(100, -10, 20, 20);
    defragment(100);
    assert_int_equal(offset_of(1), 80);
    assert_int_equal(offset_of(2), 0);
    close_ranges();
}

TEST(free_units_in_one_hole_need_no_move) {
    OPEN(50, -30, 20);
    assert_true(neap_ranges_defrag_is_done(&ranges));
    assert_int_equal(plan(100), 0);
    close_ranges();
}

TEST(a_range_above_the_budget_stays_until_the_budget_rises) {
    OPEN(200, -60, 40, 10);
    assert_int_equal(plan(0), 0);
    defragment(39);
    assert_int_equal(offset_of(1), 60);
    assert_int_equal(offset_of(2), 0);
    defragment(40);
    assert_int_equal(offset_of(1), 10);
    close_ranges();
}

TEST(a_pinned_range_stays_until_it_is_unpinned) {
    OPEN(100, -30, 20);
    assert_true(neap_ranges_pin(&ranges, handles[1], true));
    defragment(100);
    assert_int_equal(offset_of(1), 30);
    assert_true(neap_ranges_pin(&ranges, handles[1], false));
    defragment(100);
    assert_int_equal(offset_of(1), 0);
    close_ranges();
}

TEST(a_fence_that_is_far_off_does_not_hold_up_the_end) {
    OPEN(100, -10, 20, 10, 10);
    neap_ranges_free_after(&ranges, handles[1], 1000);
    defragment(100);
    assert_int_equal(offset_of(2), 0);
    assert_int_equal(offset_of(3), 30);
    neap_ranges_release(&ranges, 1000);
    defragment(100);
    assert_int_equal(offset_of(3), 10);
    close_ranges();
}

TEST(growth_lets_ranges_move_that_had_nowhere_to_go) {
    OPEN(60, -10, 20, -10, 20);
    defragment(100);
    assert_int_equal(offset_of(1), 10);
    require_ok(neap_ranges_grow(&ranges, 80));
    defragment(100);
    assert_int_equal(neap_ranges_largest_request(&ranges), 40);
    close_ranges();
}

TEST(the_largest_sizes_and_alignments_move_without_overflow) {
    const uint64_t third = UINT64_MAX / 3;
    require_ok(neap_ranges_init_gpu(&ranges, UINT64_MAX, 3, NULL));
    handles[0] = neap_ranges_alloc(&ranges, third + 1, 1).handle;
    handles[1] = neap_ranges_alloc(&ranges, third - 1, third).handle;
    require(offset_of(1) == 2 * third && neap_ranges_resize(&ranges, handles[0], 1));
    defragment(UINT64_MAX);
    assert_int_equal(offset_of(1), third);
    close_ranges();
}

TEST(a_reset_drops_what_waits_and_what_is_planned) {
    OPEN(100, -30, 20, 10);
    neap_ranges_free_after(&ranges, handles[2], 5);
    require(plan(100) == 1);
    neap_ranges_reset(&ranges);
    assert_int_equal(neap_ranges_held(&ranges), 0);
    assert_int_equal(neap_ranges_alloc(&ranges, 100, 1).offset, 0);
    assert_false(neap_ranges_defrag_commit(&ranges, moves, 1, 5));
    neap_ranges_release(&ranges, 5);
    assert_int_equal(neap_ranges_stats(&ranges).used, 100);
    close_ranges();
}

TEST(a_move_that_was_not_planned_is_left_out) {
    OPEN(100, -30, 10, 10);
    require(plan(100) == 2);
    moves[0].to++;
    moves[2] = (neap_ranges_move){.handle = {UINT32_MAX, 1}};
    assert_false(neap_ranges_defrag_commit(&ranges, moves, 3, 1));
    assert_int_equal(offset_of(1), 30);
    assert_int_equal(offset_of(2), 10);
    close_ranges();
}

TEST(plain_and_destroyed_ranges_do_none_of_this) {
    require_ok(neap_ranges_init(&ranges, 100, 1, NULL));
    neap_handle range = neap_ranges_alloc(&ranges, 10, 1).handle;
    for (int round = 0; round < 2; round++) {
        neap_ranges_release(&ranges, 1);
        assert_false(neap_ranges_free_after(&ranges, range, 1) || neap_ranges_set_user(&ranges, range, 1) ||
                     neap_ranges_user(&ranges, range) || neap_ranges_pin(&ranges, range, true) || plan(100) ||
                     neap_ranges_defrag_commit(&ranges, moves, 1, 1) ||
                     neap_ranges_defrag_cancel(&ranges, moves, 1) || neap_ranges_held(&ranges));
        assert_true(neap_ranges_defrag_is_done(&ranges));
        close_ranges();
    }
}

TEST(the_bookkeeping_is_112_bytes_a_range) {
    assert_in_range((neap_ranges_bytes_gpu(2000) - neap_ranges_bytes_gpu(1000)) / 1000, 108, 112);
    assert_in_range(neap_ranges_bytes_gpu(1), 112, 5 * KIB);
    const char *why = "";
    assert_int_equal(
        neap_ranges_init_gpu(&ranges, 1, NEAP_RANGES_MAX_CAPACITY / 2 + 1, &(neap_desc){.why = &why}),
        NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(why, "half"));
}

TEST(a_refusal_for_want_of_capacity_shows_in_the_largest_request) {
    OPEN(100, 10);
    assert_int_equal(neap_ranges_alloc(&ranges, 10, 1).offset, NEAP_NO_OFFSET);
    assert_stats(neap_ranges_stats(&ranges), .capacity = 100, .used = 10, .peak = 10, .allocs = 1,
                 .failures = 1, .wanted = 20);
    assert_int_equal(neap_ranges_largest_request(&ranges), 0);
    close_ranges();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_waits_for_its_own_fence_in_whatever_order_they_come),
        cmocka_unit_test(a_waiting_range_is_stale_and_keeps_its_share_of_the_capacity),
        cmocka_unit_test(a_range_moves_at_the_commit_and_its_old_place_waits),
        cmocka_unit_test(cancelled_moves_are_planned_again),
        cmocka_unit_test(a_range_that_is_freed_during_its_move_holds_both_places),
        cmocka_unit_test(a_plan_needs_no_spare_capacity),
        cmocka_unit_test(a_range_that_would_overlap_itself_goes_to_the_top),
        cmocka_unit_test(free_units_in_one_hole_need_no_move),
        cmocka_unit_test(a_range_above_the_budget_stays_until_the_budget_rises),
        cmocka_unit_test(a_pinned_range_stays_until_it_is_unpinned),
        cmocka_unit_test(a_fence_that_is_far_off_does_not_hold_up_the_end),
        cmocka_unit_test(growth_lets_ranges_move_that_had_nowhere_to_go),
        cmocka_unit_test(the_largest_sizes_and_alignments_move_without_overflow),
        cmocka_unit_test(a_reset_drops_what_waits_and_what_is_planned),
        cmocka_unit_test(a_move_that_was_not_planned_is_left_out),
        cmocka_unit_test(plain_and_destroyed_ranges_do_none_of_this),
        cmocka_unit_test(the_bookkeeping_is_112_bytes_a_range),
        cmocka_unit_test(a_refusal_for_want_of_capacity_shows_in_the_largest_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
