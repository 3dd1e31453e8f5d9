// The checks of calls and threads: each kind of allocator notices a copy of itself, and readers may meet.
#include "support/fixtures.h"

#include <neap/neap.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_uint misuses;

static void count_misuse(const neap_misuse *misuse, void *unused) {
    (void)misuse, (void)unused;
    misuses++;
}

static const neap_desc checked = {.size = MIB, .checks = NEAP_CHECK_ALL, .on_misuse = count_misuse};

/// `init` sets `original` up, and `is_refused` makes a request to `copy`.
#define assert_copy_refuses(kind, init, is_refused)                                                          \
    do {                                                                                                     \
        neap_##kind original;                                                                                \
        require_ok(init);                                                                                    \
        neap_##kind copy = original;                                                                         \
        misuses = 0;                                                                                         \
        assert_true(is_refused);                                                                             \
        assert_true(neap_##kind##_validate(&original));                                                      \
        neap_##kind##_destroy(&original);                                                                    \
        assert_int_equal(misuses, 1);                                                                        \
    } while (0)

TEST(a_request_to_a_copy_of_a_linear_allocator_is_reported_and_refused) {
    assert_copy_refuses(arena, neap_arena_init(&original, &checked), !neap_arena_alloc(&copy, 8, 8));
    assert_copy_refuses(atomic_arena, neap_atomic_arena_init(&original, &checked),
                        !neap_atomic_arena_alloc(&copy, 8, 8));
    assert_copy_refuses(double_stack, neap_double_stack_init(&original, &checked),
                        !neap_double_stack_alloc(&copy, NEAP_LOW, 8, 8));
    assert_copy_refuses(ring, neap_ring_init(&original, &checked), !neap_ring_alloc(&copy, 8, 8));
    assert_copy_refuses(records, neap_records_init(&original, &checked),
                        !neap_records_add(&copy, 8, 8, NULL));
}

TEST(a_request_to_a_copy_of_any_other_is_reported_and_refused) {
    neap_layout item = NEAP_LAYOUT(int);
    assert_copy_refuses(heap, neap_heap_init(&original, &checked), !neap_heap_alloc(&copy, 8, 8));
    assert_copy_refuses(pool, neap_pool_init(&original, item, 9, &checked), !neap_pool_alloc(&copy));
    assert_copy_refuses(slots, neap_slots_init(&original, item, 9, &checked),
                        neap_handle_is_null(neap_slots_add(&copy)));
    assert_copy_refuses(table, neap_table_init(&original, &item, 1, 9, &checked),
                        neap_handle_is_null(neap_table_add(&copy)));
    assert_copy_refuses(ranges, neap_ranges_init(&original, 99, 9, &checked),
                        neap_handle_is_null(neap_ranges_alloc(&copy, 8, 8).handle));
}

TEST(a_free_to_a_copy_leaves_the_block_live) {
    neap_heap heap;
    require_ok(neap_heap_init(&heap, &checked));
    void *block = neap_heap_alloc(&heap, 8, 8);
    neap_heap copy = heap;
    misuses = 0;
    neap_heap_free(&copy, block);
    assert_int_equal(neap_heap_usable_size(&heap, block), 8);
    neap_heap_destroy(&heap);
    assert_int_equal(misuses, 1);
}

static void *read_stats_often(void *pool) {
    for (int i = 0; i < 300000; i++)
        (void)neap_pool_stats(pool);
    return NULL;
}

TEST(two_threads_may_read_a_pools_statistics_at_once) {
    neap_pool pool;
    pthread_t other;
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(int), 9, &checked));
    misuses = 0;
    require(pthread_create(&other, NULL, read_stats_often, &pool) == 0);
    read_stats_often(&pool);
    pthread_join(other, NULL);
    neap_pool_destroy(&pool);
    assert_int_equal(misuses, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_to_a_copy_of_a_linear_allocator_is_reported_and_refused),
        cmocka_unit_test(a_request_to_a_copy_of_any_other_is_reported_and_refused),
        cmocka_unit_test(a_free_to_a_copy_leaves_the_block_live),
        cmocka_unit_test(two_threads_may_read_a_pools_statistics_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
