// The cache of freed spans: that it works, and that nothing but the speed shows it.
#include "support/fixtures.h"

#include <neap/heap.h>

static neap_heap heap;

static unsigned char *take(size_t size) {
    unsigned char *block = neap_heap_alloc(&heap, size, 16);
    require(block);
    return block;
}

// Its first MiB is live, which gives the cache its share.
static void *open_heap(unsigned flags) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = 8 * MIB, .flags = flags}));
    if (heap.region.listener) {
        neap_heap_destroy(&heap);
        only_if(false);
    }
    return take(MIB);
}

static void close_heap(void) {
    assert_true(neap_heap_validate(&heap));
    neap_heap_destroy(&heap);
}

// A merged hole would be cut to the size of the request.
static bool is_caching(void) {
    neap_heap_free(&heap, take(4200));
    void *block = take(4100);
    bool was_granted_whole = neap_heap_usable_size(&heap, block) >= 4200;
    neap_heap_free(&heap, block);
    return was_granted_whole;
}

TEST(a_freed_span_goes_whole_to_a_request_of_nearly_its_size) {
    for (unsigned flags = 0; flags <= NEAP_LOCKED; flags += NEAP_LOCKED) {
        open_heap(flags);
        uint64_t used = neap_heap_stats(&heap).used;
        assert_true(is_caching());
        assert_int_equal(neap_heap_stats(&heap).used, used);
        assert_int_equal(neap_heap_stats(&heap).allocs, 3);
        close_heap();
    }
}

TEST(a_block_is_at_most_an_eighth_larger_than_its_request) {
    open_heap(0);
    for (size_t size = 70 * KIB; size > KIB; size -= 7) {
        void *block = take(size);
        assert_in_range(neap_heap_usable_size(&heap, block), size, size + size / 8 + 16);
        neap_heap_free(&heap, block);
        if (size % 64 == 0)
            neap_heap_largest_request(&heap);
    }
    close_heap();
}

static bool note_first_hole(const neap_heap_block *block, void *user) {
    *(neap_heap_block *)user = *block;
    return block->state != NEAP_HEAP_HOLE;
}

TEST(cached_neighbours_are_one_hole_to_the_walk_and_to_a_resize) {
    open_heap(0);
    unsigned char *block = take(5000), *next[] = {take(2000), take(100000), take(3000), take(3000)};
    unsigned char *last = take(2000);
    for (size_t i = 0; i < COUNT_OF(next); i++)
        neap_heap_free(&heap, next[i]);
    neap_heap_block hole;
    assert_false(neap_heap_walk(&heap, note_first_hole, &hole));
    assert_ptr_equal(hole.address, next[0]);
    assert_int_equal(hole.size, (size_t)(last - next[0]) - sizeof(size_t));
    assert_ptr_equal(neap_heap_resize(&heap, block, (size_t)(last - block) - sizeof(size_t), 16), block);
    close_heap();
}

TEST(a_giant_block_gets_the_hole_that_cached_spans_had_split) {
    open_heap(0);
    void *blocks[100];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = take(4000);
    take(2000);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        neap_heap_free(&heap, blocks[(i * 37 + 20) % COUNT_OF(blocks)]);
    assert_ptr_equal(take(360000), blocks[0]);
    close_heap();
}

// The block that fills the heap leaves the cache closed but not yet drained.
TEST(the_cache_is_emptied_before_a_refusal) {
    open_heap(0);
    void *blocks[48];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = take(1100 + i / 4 * 150);
    size_t top = neap_heap_largest_request(&heap);
    for (; top > MIB + 100 * KIB; top -= 64 * KIB + 16)
        take(64 * KIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        neap_heap_free(&heap, blocks[i]);
    for (; top > 250 * KIB; top -= 250 * KIB + 16)
        take(250 * KIB);
    take(top);
    assert_ptr_equal(take(80000), blocks[0]);
    close_heap();
}

TEST(a_heap_that_was_nearly_full_caches_nothing_until_its_reset) {
    open_heap(0);
    neap_heap_free(&heap, take(6 * MIB + 100 * KIB));
    assert_false(is_caching());
    neap_heap_reset(&heap);
    take(MIB);
    assert_true(is_caching());
    close_heap();
}

TEST(no_cached_span_is_left_far_up_in_an_emptied_heap) {
    static void *blocks[600];
    void *first = open_heap(0);
    neap_heap_free(&heap, first);
    size_t whole = neap_heap_largest_request(&heap);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = take(2000 + i % 50 * 300);
    for (size_t i = COUNT_OF(blocks); i-- > 0;)
        neap_heap_free(&heap, blocks[i]);
    for (size_t i = 0; i < 50; i++)
        take(2000 + i * 300);
    assert_true(neap_heap_largest_request(&heap) > whole - 600 * KIB);
    close_heap();
}

TEST(validate_sees_a_damaged_link_of_a_cached_span) {
    open_heap(0);
    unsigned char *block = take(2000);
    neap_heap_free(&heap, block);
    for (size_t i = 0; i < sizeof(size_t); i++) {
        block[i] ^= 0x48;
        assert_false(neap_heap_validate(&heap));
        block[i] ^= 0x48;
    }
    close_heap();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freed_span_goes_whole_to_a_request_of_nearly_its_size),
        cmocka_unit_test(a_block_is_at_most_an_eighth_larger_than_its_request),
        cmocka_unit_test(cached_neighbours_are_one_hole_to_the_walk_and_to_a_resize),
        cmocka_unit_test(a_giant_block_gets_the_hole_that_cached_spans_had_split),
        cmocka_unit_test(the_cache_is_emptied_before_a_refusal),
        cmocka_unit_test(a_heap_that_was_nearly_full_caches_nothing_until_its_reset),
        cmocka_unit_test(no_cached_span_is_left_far_up_in_an_emptied_heap),
        cmocka_unit_test(validate_sees_a_damaged_link_of_a_cached_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
