// Worked cases of ranges, and their edges.
#include "support/test.h"

#include <neap/heap.h>
#include <neap/ranges.h>

static neap_ranges ranges;

static void open_ranges(uint64_t size, uint32_t capacity, const neap_desc *desc) {
    require(neap_ranges_init(&ranges, size, capacity, desc) == NEAP_OK);
}

static void close_ranges(void) {
    assert_true(neap_ranges_validate(&ranges));
    neap_ranges_destroy(&ranges);
}

static uint64_t offset_for(uint64_t size, uint64_t align) {
    return neap_ranges_alloc(&ranges, size, align).offset;
}

TEST(capacity_n_holds_n_ranges_with_a_hole_beside_each) {
    static char buffer[8192];
    require(neap_ranges_bytes(100) < sizeof buffer);
    open_ranges(10000, 100, &(neap_desc){.buffer = buffer + 1, .size = neap_ranges_bytes(100)});
    for (uint64_t i = 0; i < 100; i++)
        assert_int_equal(offset_for(5, 12), 12 * i);
    assert_int_equal(offset_for(1, 1), NEAP_NO_OFFSET);
    assert_int_equal(neap_ranges_largest_request(&ranges), 0);
    assert_int_equal(neap_ranges_reserve(&ranges, 101), NEAP_NO_MEMORY);
    close_ranges();
}

TEST(what_an_alignment_passes_over_can_be_had) {
    open_ranges(24, 4, NULL);
    assert_int_equal(offset_for(5, 1), 0);
    assert_int_equal(offset_for(12, 12), 12);
    assert_int_equal(offset_for(7, 5), 5);
    assert_int_equal(neap_ranges_stats(&ranges).used, 24);
    close_ranges();
}

TEST(the_largest_sizes_and_alignments_do_not_overflow) {
    open_ranges(UINT64_MAX, 4, NULL);
    assert_true(neap_ranges_free(&ranges, neap_ranges_alloc(&ranges, UINT64_MAX, UINT64_MAX).handle));
    neap_range first = neap_ranges_alloc(&ranges, 1, 1);
    assert_int_equal(offset_for(1, UINT64_MAX), NEAP_NO_OFFSET);
    assert_int_equal(offset_for(2, UINT64_MAX - 1), NEAP_NO_OFFSET);
    assert_int_equal(offset_for(1, UINT64_MAX - 1), UINT64_MAX - 1);
    assert_int_equal(offset_for(UINT64_MAX / 2, UINT64_MAX / 2 + 1), NEAP_NO_OFFSET);
    assert_false(neap_ranges_resize(&ranges, first.handle, UINT64_MAX));
    assert_true(neap_ranges_resize(&ranges, first.handle, UINT64_MAX - 1));
    close_ranges();
}

TEST(growth_joins_the_last_hole) {
    open_ranges(0, 4, NULL);
    assert_int_equal(offset_for(0, 1), NEAP_NO_OFFSET);
    assert_int_equal(neap_ranges_grow(&ranges, 100), NEAP_OK);
    assert_int_equal(offset_for(60, 1), 0);
    assert_int_equal(neap_ranges_grow(&ranges, 99), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_ranges_grow(&ranges, 160), NEAP_OK);
    assert_int_equal(offset_for(100, 1), 60);
    neap_ranges_reset(&ranges);
    assert_int_equal(offset_for(160, 1), 0);
    close_ranges();
}

TEST(a_higher_capacity_keeps_the_handles_and_returns_the_old_block) {
    neap_heap parent;
    require(neap_heap_init(&parent, &(neap_desc){.size = 64 << 10}) == NEAP_OK);
    open_ranges(100, 1, &(neap_desc){.parent = neap_heap_allocator(&parent)});
    neap_range stale = neap_ranges_alloc(&ranges, 10, 1);
    neap_ranges_free(&ranges, stale.handle);
    neap_range kept = neap_ranges_alloc(&ranges, 10, 1);
    assert_int_equal(neap_ranges_reserve(&ranges, 100000), NEAP_NO_MEMORY);
    assert_int_equal(neap_ranges_reserve(&ranges, NEAP_RANGES_MAX_CAPACITY + 1), NEAP_BAD_ARGUMENT);
    assert_int_equal(offset_for(1, 1), NEAP_NO_OFFSET);
    assert_int_equal(neap_ranges_reserve(&ranges, 2), NEAP_OK);
    assert_int_equal(offset_for(1, 1), 10);
    assert_false(neap_ranges_free(&ranges, stale.handle));
    assert_true(neap_ranges_free(&ranges, kept.handle));
    close_ranges();
    assert_int_equal(neap_heap_stats(&parent).used, 0);
    neap_heap_destroy(&parent);
}

TEST(a_higher_capacity_stays_inside_the_budget) {
    open_ranges(100, 1, &(neap_desc){.size = neap_ranges_bytes(10)});
    assert_int_equal(neap_ranges_reserve(&ranges, 11), NEAP_NO_MEMORY);
    assert_int_equal(neap_ranges_reserve(&ranges, 10), NEAP_OK);
    close_ranges();
}

TEST(a_capacity_out_of_bounds_is_refused) {
    const uint32_t capacities[] = {0, NEAP_RANGES_MAX_CAPACITY + 1, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        assert_int_equal(neap_ranges_bytes(capacities[i]), 0);
        assert_int_equal(neap_ranges_init(&ranges, 100, capacities[i], NULL), NEAP_BAD_ARGUMENT);
    }
    assert_int_equal(neap_ranges_grow(&ranges, 200), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_ranges_reserve(&ranges, 1), NEAP_BAD_ARGUMENT);
    close_ranges();
}

TEST(the_bookkeeping_is_40_bytes_a_range) {
    assert_int_equal(neap_ranges_bytes(100000) - neap_ranges_bytes(10000), 40 * 90000);
    assert_in_range(neap_ranges_bytes(1), 40, 4096);
    close_ranges();
}

static bool stop_at_a_range(const neap_ranges_block *block, void *user) {
    *(uint64_t *)user = block->offset;
    return neap_handle_is_null(block->handle);
}

TEST(two_equal_holes_are_half_fragmented) {
    open_ranges(90, 4, NULL);
    neap_range first = neap_ranges_alloc(&ranges, 40, 1);
    offset_for(10, 1);
    assert_true(neap_ranges_fragmentation(&ranges) == 0);
    neap_ranges_free(&ranges, first.handle);
    assert_true(neap_ranges_fragmentation(&ranges) == 0.5);
    uint64_t last = 0;
    assert_false(neap_ranges_walk(&ranges, stop_at_a_range, &last));
    assert_int_equal(last, 40);
    close_ranges();
}

TEST(a_spent_handle_retires_and_its_units_come_back) {
    open_ranges(100, 2, NULL);
    neap_handle handle = neap_ranges_alloc(&ranges, 100, 1).handle;
    handle.generation = ranges.handles.entries[0].generation = ranges.handles.first_generation - 2;
    assert_true(neap_ranges_free(&ranges, handle));
    assert_int_equal(neap_ranges_alloc(&ranges, 99, 1).handle.index, 1);
    assert_int_equal(offset_for(1, 1), NEAP_NO_OFFSET);
    close_ranges();
}

TEST(validate_sees_damage_to_any_word_of_a_node) {
    open_ranges(100, 4, NULL);
    offset_for(10, 1);
    uint32_t *node = (uint32_t *)(void *)ranges.handles.entries - 4 * 8;
    for (size_t word = 0; word < 8; word++) {
        node[word] ^= 0x10000;
        assert_false(neap_ranges_validate(&ranges));
        node[word] ^= 0x10000;
    }
    close_ranges();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capacity_n_holds_n_ranges_with_a_hole_beside_each),
        cmocka_unit_test(what_an_alignment_passes_over_can_be_had),
        cmocka_unit_test(the_largest_sizes_and_alignments_do_not_overflow),
        cmocka_unit_test(growth_joins_the_last_hole),
        cmocka_unit_test(a_higher_capacity_keeps_the_handles_and_returns_the_old_block),
        cmocka_unit_test(a_higher_capacity_stays_inside_the_budget),
        cmocka_unit_test(a_capacity_out_of_bounds_is_refused),
        cmocka_unit_test(the_bookkeeping_is_40_bytes_a_range),
        cmocka_unit_test(two_equal_holes_are_half_fragmented),
        cmocka_unit_test(a_spent_handle_retires_and_its_units_come_back),
        cmocka_unit_test(validate_sees_damage_to_any_word_of_a_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
