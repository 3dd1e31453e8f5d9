#include "support/test.h"

#include <neap/atomic_arena.h>
#include <string.h>

enum { SIZE = 1 << 20 };
static alignas(4096) unsigned char buffer[SIZE];

static void open_arena(neap_atomic_arena *arena, size_t size) {
    assert_int_equal(neap_atomic_arena_init(arena, &(neap_desc){.buffer = buffer, .size = size}), NEAP_OK);
}

static uint64_t used(const neap_atomic_arena *arena) {
    return neap_atomic_arena_stats(arena).used;
}

TEST(wanted_is_the_size_that_would_have_served_the_job) {
    neap_atomic_arena arena;
    open_arena(&arena, 100);
    for (int job = 0; job < 2; job++) {
        for (int i = 0; i < 5; i++)
            assert_ptr_equal(neap_atomic_arena_alloc(&arena, 40, 8), i < 2 ? buffer + 40 * i : NULL);
        assert_ptr_equal(neap_atomic_arena_alloc(&arena, 20, 1), buffer + 80);
        neap_atomic_arena_reset(&arena);
    }
    neap_stats stats = neap_atomic_arena_stats(&arena);
    assert_int_equal(stats.peak, 100);
    assert_int_equal(stats.wanted, 220);
    assert_int_equal(stats.allocs, 6);
    assert_int_equal(stats.failures, 6);
    neap_atomic_arena_destroy(&arena);
}

TEST(a_lease_counts_its_chunk_at_once_and_its_blocks_at_close) {
    neap_atomic_arena arena;
    open_arena(&arena, SIZE);
    neap_atomic_arena_alloc(&arena, 1, 1);
    neap_cursor lease = neap_atomic_arena_lease(&arena, 0);
    assert_int_equal(used(&arena), 1);
    assert_ptr_equal(neap_cursor_alloc(&lease, 10, 1), buffer + NEAP_CACHE_LINE);
    assert_ptr_equal(NEAP_CURSOR_NEW(&lease, uint32_t, 2), buffer + NEAP_CACHE_LINE + 12);
    assert_ptr_equal(neap_cursor_alloc(&lease, 8, 512), buffer + 512);
    assert_int_equal(used(&arena), NEAP_CACHE_LINE + 1024);
    for (int i = 0; i < 2; i++) {
        neap_cursor_close(&lease);
        assert_int_equal(neap_atomic_arena_stats(&arena).allocs, 4);
    }
    assert_null(neap_cursor_alloc(&lease, 0, 1));
    neap_atomic_arena_destroy(&arena);
}

TEST(a_large_or_refused_request_leaves_the_lease_its_chunk) {
    neap_atomic_arena arena;
    open_arena(&arena, SIZE);
    neap_cursor lease = neap_atomic_arena_lease(&arena, 1024);
    assert_ptr_equal(neap_cursor_alloc(&lease, 24, 8), buffer);
    assert_ptr_equal(neap_cursor_alloc(&lease, 5000, 8), buffer + 1024);
    assert_null(neap_cursor_alloc(&lease, SIZE, 8));
    assert_null(neap_cursor_alloc(&lease, 8, 24));
    assert_ptr_equal(neap_cursor_alloc(&lease, 1000, 8), buffer + 24);
    assert_int_equal(used(&arena), 6024);
    neap_cursor_close(&lease);
    neap_atomic_arena_destroy(&arena);
}

TEST(leases_taken_in_order_start_on_the_same_bytes_each_frame) {
    neap_atomic_arena arena;
    open_arena(&arena, SIZE);
    for (size_t frame = 0; frame < 3; frame++) {
        neap_cursor leases[3];
        for (size_t i = 0; i < 3; i++)
            leases[i] = neap_atomic_arena_lease(&arena, 4090);
        for (size_t turn = 0; turn < 3; turn++) {
            size_t i = (frame + turn) % 3;
            assert_ptr_equal(neap_cursor_alloc(&leases[i], 100, 16), buffer + 4096 * i);
            assert_non_null(neap_cursor_alloc(&leases[i], 4000, 16));
            neap_cursor_close(&leases[i]);
        }
        neap_atomic_arena_reset(&arena);
    }
    neap_atomic_arena_destroy(&arena);
}

TEST(a_reserve_that_does_not_fit_is_no_refusal) {
    neap_atomic_arena arena;
    open_arena(&arena, 1000);
    const size_t reserves[] = {1000, SIZE_MAX - 1, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(reserves); i++) {
        neap_cursor lease = neap_atomic_arena_lease(&arena, reserves[i]);
        assert_ptr_equal(neap_cursor_alloc(&lease, 300, 1), buffer + 300 * i);
        neap_cursor_close(&lease);
    }
    assert_int_equal(neap_atomic_arena_stats(&arena).failures, 0);
    neap_atomic_arena_destroy(&arena);
}

TEST(leases_fill_an_arena_with_little_waste) {
    neap_atomic_arena arena;
    open_arena(&arena, SIZE);
    neap_cursor leases[16];
    for (size_t i = 0; i < COUNT_OF(leases); i++)
        leases[i] = neap_atomic_arena_lease(&arena, 0);
    uint64_t seed = 1;
    size_t granted = 0;
    for (size_t size = 16; neap_cursor_alloc(&leases[random_below(&seed, 16)], size, 16);) {
        granted += size;
        size = 16 * (1 + random_below(&seed, 16));
    }
    assert_in_range(granted, SIZE / 100 * 85, SIZE); // at the first refusal
    for (size_t i = 0; i < COUNT_OF(leases); i++)
        neap_cursor_close(&leases[i]);
    neap_atomic_arena_destroy(&arena);
}

TEST(as_a_parent_it_grows_only_the_last_block_in_place) {
    neap_atomic_arena arena;
    open_arena(&arena, 100);
    neap_allocator parent = neap_atomic_arena_allocator(&arena);
    void *block = parent.resize(parent.self, NULL, 0, 8, 8);
    require(block);
    memcpy(block, "a block", 8);
    assert_ptr_equal(parent.resize(parent.self, block, 8, 24, 8), buffer);
    assert_ptr_equal(neap_atomic_arena_alloc(&arena, 8, 8), buffer + 24);
    assert_ptr_equal(parent.resize(parent.self, block, 24, 16, 8), buffer);
    block = parent.resize(parent.self, block, 16, 17, 8);
    assert_ptr_equal(block, buffer + 32);
    assert_null(parent.resize(parent.self, block, 17, 69, 8));
    assert_ptr_equal(parent.resize(parent.self, block, 17, 68, 8), block);
    assert_string_equal(block, "a block");
    neap_atomic_arena_destroy(&arena);
}

TEST(validate_finds_a_top_past_the_end) {
    neap_atomic_arena arena;
    open_arena(&arena, 100);
    arena.top = 101;
    assert_false(neap_atomic_arena_validate(&arena));
    arena.top = 0;
    neap_atomic_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wanted_is_the_size_that_would_have_served_the_job),
        cmocka_unit_test(a_lease_counts_its_chunk_at_once_and_its_blocks_at_close),
        cmocka_unit_test(a_large_or_refused_request_leaves_the_lease_its_chunk),
        cmocka_unit_test(leases_taken_in_order_start_on_the_same_bytes_each_frame),
        cmocka_unit_test(a_reserve_that_does_not_fit_is_no_refusal),
        cmocka_unit_test(leases_fill_an_arena_with_little_waste),
        cmocka_unit_test(as_a_parent_it_grows_only_the_last_block_in_place),
        cmocka_unit_test(validate_finds_a_top_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
