// neap_heap_trim: which pages go, and that the heap is none the worse for it.
#include "support/fixtures.h"

#include <neap/checks.h>
#include <neap/heap.h>

static unsigned char *filled(neap_heap *heap, size_t size, int fill) {
    void *block = neap_heap_alloc(heap, size, 1);
    require(block);
    return memset(block, fill, size);
}

static size_t resident_in(const neap_heap *heap) {
    return resident_bytes(heap->region.base, heap->region.size);
}

static void needs_discard(void) {
#ifdef __wasi__
    only_if(false);
#endif
}

TEST(the_pages_above_the_last_block_go_and_come_back_resident) {
    neap_heap heap;
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = 4 * MIB}));
    size_t largest = neap_heap_largest_request(&heap);
    unsigned char *block = filled(&heap, 100 * KIB, 7);
    assert_int_equal(neap_heap_trim(&heap, SIZE_MAX), 0);
    assert_int_equal(neap_heap_trim(&heap, MIB), 3 * MIB);
    assert_int_equal(neap_heap_trim(&heap, MIB), 0);
    assert_int_equal(resident_in(&heap), MIB);
    size_t trimmed = neap_heap_trim(&heap, 0);
    assert_in_range(trimmed, 890 * KIB - page_size(), 924 * KIB);
    assert_int_equal(resident_in(&heap), MIB - trimmed);
    assert_true(is_filled_with(block, 100 * KIB, 7));

    neap_heap_free(&heap, block);
    assert_int_equal(neap_heap_largest_request(&heap), largest);
    assert_non_null(neap_heap_alloc(&heap, largest, 1));
    assert_int_equal(resident_in(&heap), 4 * MIB);
    assert_true(neap_heap_validate(&heap));
    neap_heap_destroy(&heap);
}

static void trim_a_hole(unsigned checks) {
    needs_discard();
    neap_heap heap;
    require_ok(neap_heap_init(&heap, &(neap_desc){.max_size = 16 * MIB, .checks = checks}));
    unsigned char *below = filled(&heap, 100 * KIB, 1), *spike = filled(&heap, 8 * MIB, 2);
    unsigned char *above = filled(&heap, 100 * KIB, 3);
    neap_heap_trim(&heap, 0);
    size_t before = resident_in(&heap);
    neap_heap_free(&heap, spike);
    neap_stats stats = neap_heap_stats(&heap);

    size_t upper = neap_heap_trim(&heap, 4 * MIB), lower = neap_heap_trim(&heap, 0);
    assert_in_range(upper, 4 * MIB, 4 * MIB + 110 * KIB);
    assert_in_range(upper + lower, 8 * MIB - 2 * page_size(), 8 * MIB);
    assert_int_equal(neap_heap_trim(&heap, 0), 0);
#ifndef _WIN32 // which takes them when it needs them
    assert_int_equal(resident_in(&heap), before - upper - lower);
#endif
    assert_true(before > 8 * MIB && neap_heap_validate(&heap));
    assert_int_equal(neap_heap_stats(&heap).used, stats.used);
    assert_ptr_equal(filled(&heap, 8 * MIB, 4), spike);
    assert_true(is_filled_with(below, 100 * KIB, 1) && is_filled_with(above, 100 * KIB, 3));
    neap_heap_destroy(&heap);
}

TEST(a_hole_between_live_blocks_goes_once_and_can_be_used_again) {
    trim_a_hole(0);
}

TEST(a_hole_goes_under_checks_too) {
    trim_a_hole(NEAP_CHECK_ALL);
}

TEST(other_memory_than_os_pages_is_left_alone) {
    neap_heap parent, child, zeroed = {0};
    require_ok(neap_heap_init(&parent, &(neap_desc){.size = 2 * MIB}));
    require_ok(neap_heap_init(&child, &(neap_desc){.size = MIB, .parent = neap_heap_allocator(&parent)}));
    assert_int_equal(neap_heap_trim(&child, 0), 0);
    assert_int_equal(neap_heap_trim(&zeroed, 0), 0);
    neap_heap_destroy(&child);
    neap_heap_destroy(&parent);
}

static void trim_among_other_calls(neap_desc desc) {
    neap_heap heap;
    require_ok(neap_heap_init(&heap, &desc));
    struct {
        unsigned char *bytes;
        size_t size;
    } blocks[48] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 1500; step++) {
        uint32_t i = random_below(&seed, COUNT_OF(blocks));
        size_t size = random_below(&seed, 16U << random_below(&seed, 14));
        assert_true(is_filled_with(blocks[i].bytes, blocks[i].size, (int)i));
        if (step % 3 == 0) {
            neap_heap_free(&heap, blocks[i].bytes);
            blocks[i].bytes = NULL;
            blocks[i].size = 0;
        } else {
            require(blocks[i].bytes = neap_heap_resize(&heap, blocks[i].bytes, size, 1));
            memset(blocks[i].bytes, (int)i, blocks[i].size = size);
        }
        if (step % 7 == 0) {
            neap_heap_trim(&heap, step % 2 ? 0 : random_below(&seed, MIB));
            assert_true(neap_heap_validate(&heap));
        }
    }
    neap_heap_reset(&heap);
    assert_true(neap_heap_validate(&heap));
    neap_heap_destroy(&heap);
}

TEST(trims_among_other_calls_damage_nothing) {
    trim_among_other_calls((neap_desc){.size = 8 * MIB + 100});
    trim_among_other_calls((neap_desc){.max_size = 8 * MIB, .flags = NEAP_LOCKED});
    trim_among_other_calls((neap_desc){.size = 8 * MIB + 100, .checks = NEAP_CHECK_ALL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_above_the_last_block_go_and_come_back_resident),
        cmocka_unit_test(a_hole_between_live_blocks_goes_once_and_can_be_used_again),
        cmocka_unit_test(a_hole_goes_under_checks_too),
        cmocka_unit_test(other_memory_than_os_pages_is_left_alone),
        cmocka_unit_test(trims_among_other_calls_damage_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
