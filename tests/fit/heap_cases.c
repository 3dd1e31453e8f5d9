// Worked cases of the heap, and its edges.
#include "support/fixtures.h"
#include "support/memory.h"

#include <neap/checks.h>
#include <neap/heap.h>

static neap_heap heap;

static void open_heap(size_t size) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = size}));
}

static void close_heap(void) {
    assert_true(neap_heap_validate(&heap));
    neap_heap_destroy(&heap);
}

static unsigned char *take(size_t size) {
    unsigned char *block = neap_heap_alloc(&heap, size, 16);
    require(block);
    return block;
}

static void take_every_hole(void) {
    for (size_t size; (size = neap_heap_largest_request(&heap)) > KIB;)
        take(size);
}

TEST(a_freed_block_merges_with_the_holes_on_both_sides) {
    open_heap(MIB);
    unsigned char *blocks[] = {take(5000), take(5000), take(5000)};
    take_every_hole();
    neap_heap_free(&heap, blocks[0]);
    neap_heap_free(&heap, blocks[2]);
    assert_null(neap_heap_alloc(&heap, 5016, 16));
    double share = neap_heap_fragmentation(&heap);
    assert_true(share > 0.499 && share < 0.501);
    neap_heap_free(&heap, blocks[1]);
    assert_true(neap_heap_fragmentation(&heap) == 0);
    assert_ptr_equal(take(15000), blocks[0]);
    close_heap();
}

TEST(a_block_grows_into_the_hole_after_it_and_gives_its_tail_back) {
    open_heap(MIB);
    unsigned char *block = take(5000), *next = take(5000);
    take_every_hole();
    assert_null(neap_heap_resize(&heap, block, 10000, 16));
    neap_heap_free(&heap, next);
    uint64_t allocs = neap_heap_stats(&heap).allocs;
    assert_ptr_equal(neap_heap_resize(&heap, block, 10000, 16), block);
    assert_ptr_equal(neap_heap_resize(&heap, block, 5000, 16), block);
    assert_int_equal(neap_heap_stats(&heap).allocs, allocs);
    assert_ptr_equal(take(5000), next);
    close_heap();
}

TEST(a_growing_heap_keeps_its_last_block_in_place) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.max_size = 8 * MIB}));
    unsigned char *block = take(2000);
    for (size_t size = 4000; size < 8 * MIB - 8 * KIB; size *= 2) {
        assert_ptr_equal(neap_heap_resize(&heap, block, size, 16), block);
        block[size - 1] = 1;
    }
    assert_null(neap_heap_resize(&heap, block, 8 * MIB, 16));
    close_heap();
}

// Too large to grow in place or to move: the block can only slide into the hole before it.
TEST(a_resize_grows_the_heap_by_what_it_needs_and_a_refused_one_not_at_all) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.max_size = 8 * MIB}));
    unsigned char *first = take(6 * MIB), *last = take(5000);
    unsigned char *start = first - (uintptr_t)first % page_size();
    size_t resident = resident_bytes(start, 8 * MIB - 64 * KIB);
    assert_null(neap_heap_resize(&heap, last, 7 * MIB, 16));
    assert_int_equal(resident_bytes(start, 8 * MIB - 64 * KIB), resident);
    neap_heap_free(&heap, first);
    assert_ptr_equal(neap_heap_resize(&heap, last, 7 * MIB, 16), first);
    assert_in_range(resident_bytes(start, 8 * MIB - 64 * KIB), 7 * MIB, 7 * MIB + 128 * KIB);
    close_heap();
}

TEST(a_small_block_wastes_under_16_bytes_or_an_eighth) {
    open_heap(8 * MIB);
    for (size_t size = 1; size <= 2 * KIB; size++) {
        void *block = take(size);
        assert_in_range(neap_heap_usable_size(&heap, block), size, size + (size <= 256 ? 15 : size / 8));
        neap_heap_free(&heap, block);
    }
    assert_int_equal(neap_heap_usable_size(&heap, NULL), 0);
    close_heap();
}

TEST(slabs_of_every_class_give_way_to_one_block_of_the_whole_size) {
    static void *blocks[4096];
    open_heap(4 * MIB);
    size_t whole = neap_heap_largest_request(&heap);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = take(i % KIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        neap_heap_free(&heap, blocks[i]);
    void *large = take(MIB);
    for (size_t size = 16; size <= KIB; size += 16) // each leaves an empty slab that is kept
        neap_heap_free(&heap, take(size));
    assert_non_null(neap_heap_resize(&heap, large, whole, 16));
    assert_int_equal(neap_heap_stats(&heap).failures, 0);
    close_heap();
}

// At some point the free also lets a kept slab go, whose hole is a little smaller and in the same bin.
TEST(a_kept_slab_never_hides_the_block_just_freed) {
    void *fillers[90];
    open_heap(MIB);
    void *block = take(17000);
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        take(1100);
        fillers[i] = take(8000);
    }
    take(1100);
    void *small = take(16);
    take_every_hole();
    neap_heap_free(&heap, small);
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        neap_heap_free(&heap, block);
        block = take(17000);
        neap_heap_free(&heap, fillers[i]);
    }
    close_heap();
}

// The try with a red zone fails, and lets the kept slab go before the try without one.
TEST(a_block_that_had_no_room_for_its_red_zone_can_be_had_again) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = MIB, .checks = NEAP_CHECK_OVERRUNS}));
    void *small = take(16);
    take(2000);
    void *block = take(17000);
    take_every_hole();
    neap_heap_free(&heap, block);
    size_t size = neap_heap_largest_request(&heap);
    block = take(size);
    neap_heap_free(&heap, small);
    neap_heap_free(&heap, block);
    assert_ptr_equal(take(size), block);
    close_heap();
}

TEST(a_buffer_of_any_small_size_is_refused_or_grants_a_block) {
    static unsigned char buffer[1 + 2 * KIB];
    for (size_t size = 1; size < sizeof buffer; size++) {
        neap_result result = neap_heap_init(&heap, &(neap_desc){.buffer = buffer + 1, .size = size});
        assert_true(result == NEAP_OK || (result == NEAP_NO_MEMORY && size < 600));
        size_t largest = neap_heap_largest_request(&heap);
        if (result == NEAP_OK)
            assert_true(take(largest) + largest <= buffer + 1 + size);
        close_heap();
    }
    assert_int_equal(neap_heap_init(&heap, NULL), NEAP_BAD_ARGUMENT);
}

TEST(the_bookkeeping_is_a_512th_of_the_size_and_under_4_kib) {
    for (size_t size = 10 * KIB; size < 200 * MIB; size *= 10) {
        require_ok(neap_heap_init(&heap, &(neap_desc){.size = size, .flags = NEAP_LAZY_PAGES}));
        assert_in_range(size - neap_heap_largest_request(&heap), 1, size / 512 + 4 * KIB);
        neap_heap_destroy(&heap);
    }
}

static bool stop_at_a_hole(const neap_heap_block *block, void *user) {
    *(void **)user = block->address;
    return block->state != NEAP_HEAP_HOLE;
}

TEST(a_visitor_can_end_the_walk) {
    open_heap(MIB);
    void *blocks[] = {take(2000), take(2000), take(2000)}, *last = NULL;
    neap_heap_free(&heap, blocks[1]);
    assert_false(neap_heap_walk(&heap, stop_at_a_hole, &last));
    assert_ptr_equal(last, blocks[1]);
    close_heap();
}

static void assert_damage_is_seen(unsigned char *word) {
    for (size_t i = 0; i < sizeof(void *); i++) {
        word[i] ^= 0x44;
        assert_false(neap_heap_validate(&heap));
        word[i] ^= 0x44;
    }
}

TEST(validate_sees_a_damaged_header_or_link) {
    only_if(!NEAP_SANITIZED); // they are out of reach then
    open_heap(MIB);
    unsigned char *freed = take(2000), *live = take(2000), *small = take(16);
    take(16);
    neap_heap_free(&heap, freed);
    neap_heap_free(&heap, small);
    assert_damage_is_seen(live - sizeof(size_t));
    assert_damage_is_seen(live - 2 * sizeof(size_t));
    assert_damage_is_seen(freed);
    assert_damage_is_seen(freed + sizeof(size_t));
    assert_damage_is_seen(small);
    close_heap();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freed_block_merges_with_the_holes_on_both_sides),
        cmocka_unit_test(a_block_grows_into_the_hole_after_it_and_gives_its_tail_back),
        cmocka_unit_test(a_growing_heap_keeps_its_last_block_in_place),
        cmocka_unit_test(a_resize_grows_the_heap_by_what_it_needs_and_a_refused_one_not_at_all),
        cmocka_unit_test(a_small_block_wastes_under_16_bytes_or_an_eighth),
        cmocka_unit_test(slabs_of_every_class_give_way_to_one_block_of_the_whole_size),
        cmocka_unit_test(a_kept_slab_never_hides_the_block_just_freed),
        cmocka_unit_test(a_block_that_had_no_room_for_its_red_zone_can_be_had_again),
        cmocka_unit_test(a_buffer_of_any_small_size_is_refused_or_grants_a_block),
        cmocka_unit_test(the_bookkeeping_is_a_512th_of_the_size_and_under_4_kib),
        cmocka_unit_test(a_visitor_can_end_the_walk),
        cmocka_unit_test(validate_sees_a_damaged_header_or_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
