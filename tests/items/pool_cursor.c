#include "support/fixtures.h"

#include <neap/pool_cursor.h>

enum { ITEM = 16, CAPACITY = 40 };

static alignas(16) unsigned char buffers[2][ITEM * CAPACITY];

static void init_pool(neap_pool *pool, void *buffer, unsigned flags) {
    neap_desc desc = {.buffer = buffer, .size = sizeof buffers[0], .flags = flags};
    require_ok(neap_pool_init(pool, neap_layout_of(ITEM, 16), CAPACITY, &desc));
}

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return *state >> 16;
}

static void compare_with_plain_calls(unsigned flags) {
    neap_pool pool, model;
    init_pool(&pool, buffers[0], flags);
    init_pool(&model, buffers[1], flags);
    size_t live[CAPACITY], count = 0;
    uint32_t seed = 1;
    for (int round = 0; round < 200; round++) {
        neap_pool_cursor cursor = neap_pool_cursor_open(&pool);
        for (uint32_t left = next_random(&seed) % 100; left > 0; left--) {
            if (count != 0 && next_random(&seed) % 20 < 9) {
                size_t *victim = &live[next_random(&seed) % count];
                neap_pool_cursor_free(&cursor, buffers[0] + *victim);
                neap_pool_free(&model, buffers[1] + *victim);
                *victim = live[--count];
                continue;
            }
            unsigned char *item = neap_pool_cursor_alloc(&cursor), *expected = neap_pool_alloc(&model);
            assert_ptr_equal(item, expected ? buffers[0] + (expected - buffers[1]) : NULL);
            if (item)
                live[count++] = (size_t)(item - buffers[0]);
        }
        neap_pool_cursor_close(&cursor);
        neap_stats want = neap_pool_stats(&model);
        assert_stats(neap_pool_stats(&pool), .capacity = CAPACITY, .used = count, .peak = want.peak,
                     .allocs = want.allocs, .failures = want.failures, .wanted = want.wanted);
        assert_true(neap_pool_validate(&pool));
    }
    assert_true(neap_pool_stats(&pool).failures > 0);
    neap_pool_destroy(&pool);
    neap_pool_destroy(&model);
}

TEST(a_cursor_gives_the_pools_addresses_refusals_and_statistics) {
    compare_with_plain_calls(0);
    compare_with_plain_calls(NEAP_SHARED);
}

TEST(the_pool_and_a_second_cursor_work_meanwhile_and_no_item_is_lost) {
    neap_pool pool;
    void *items[CAPACITY];
    init_pool(&pool, buffers[0], 0);
    require(neap_pool_alloc_many(&pool, items, 10));
    neap_pool_free_many(&pool, items, 4);
    neap_pool_cursor cursor = neap_pool_cursor_open(&pool);
    neap_pool_free_many(&pool, items + 4, 2);
    neap_pool_cursor second = neap_pool_cursor_open(&pool);
    neap_pool_cursor_free(&second, neap_pool_cursor_alloc(&cursor));
    neap_pool_cursor_free(&cursor, neap_pool_alloc(&pool));
    neap_pool_free_many(&pool, items + 6, 4);
    assert_true(neap_pool_validate(&pool));
    neap_pool_cursor_close(&cursor);
    neap_pool_cursor_close(&second);
    neap_pool_cursor_close(&second);
    assert_true(neap_pool_validate(&pool));
    assert_int_equal(neap_pool_stats(&pool).used, 0);
    assert_int_equal(neap_pool_stats(&pool).allocs, 12);
    assert_true(neap_pool_alloc_many(&pool, items, CAPACITY));
    neap_pool_destroy(&pool);
}

TEST(a_close_after_a_reset_or_a_destroy_leaves_the_pool_alone) {
    neap_pool pool;
    init_pool(&pool, buffers[0], 0);
    neap_pool_cursor cursor = neap_pool_cursor_open(&pool);
    neap_pool_cursor_free(&cursor, neap_pool_cursor_alloc(&cursor));
    neap_pool_reset(&pool);
    neap_pool_cursor_close(&cursor);
    assert_true(neap_pool_validate(&pool));

    neap_pool_destroy(&pool);
    init_pool(&pool, buffers[0], 0);
    cursor = neap_pool_cursor_open(&pool);
    neap_pool_cursor_free(&cursor, neap_pool_cursor_alloc(&cursor));
    neap_pool_destroy(&pool);
    neap_pool_cursor_close(&cursor);
    assert_null(neap_pool_cursor_alloc(&cursor));

    init_pool(&pool, buffers[0], 0);
    cursor = neap_pool_cursor_open(&pool);
    neap_pool_cursor_free(&cursor, neap_pool_cursor_alloc(&cursor));
    neap_pool_destroy(&pool);
    init_pool(&pool, buffers[0], 0);
    void *live = neap_pool_alloc(&pool);
    neap_pool_cursor_close(&cursor);
    assert_true(neap_pool_alloc(&pool) != live);
    neap_pool_destroy(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_gives_the_pools_addresses_refusals_and_statistics),
        cmocka_unit_test(the_pool_and_a_second_cursor_work_meanwhile_and_no_item_is_lost),
        cmocka_unit_test(a_close_after_a_reset_or_a_destroy_leaves_the_pool_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
