#include "support/fixtures.h"

#include <neap/cursor.h>

static alignas(4096) unsigned char buffer[2][4096];

TEST(blocks_outlive_the_cursor_and_the_rest_goes_back) {
    neap_arena arena;
    init_arena_on(&arena, buffer[0], 1000);
    filled_block(&arena, 5, 1, 0);
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_ptr_equal(NEAP_CURSOR_NEW(&cursor, uint32_t, 3), buffer[0] + 8);
    assert_ptr_equal(neap_cursor_alloc(&cursor, 10, 16), buffer[0] + 32);
    neap_cursor_close(&cursor);
    assert_stats(neap_arena_stats(&arena), .capacity = 1000, .used = 42, .peak = 42, .allocs = 3,
                 .wanted = 42);
    assert_ptr_equal(neap_arena_alloc(&arena, 958, 1), buffer[0] + 42);
    neap_arena_destroy(&arena);
}

TEST(a_lent_arena_and_a_second_cursor_refuse) {
    neap_arena arena;
    init_arena_on(&arena, buffer[0], 1000);
    unsigned char *last = filled_block(&arena, 8, 1, 0);
    neap_cursor cursor = neap_arena_cursor(&arena);
    neap_cursor second = neap_arena_cursor(&arena);
    assert_null(neap_cursor_alloc(&second, 0, 1));
    neap_cursor_close(&second);
    assert_null(neap_arena_alloc(&arena, 0, 1));
    assert_null(neap_arena_resize(&arena, last, 8, 16, 1));
    assert_ptr_equal(neap_cursor_alloc(&cursor, 1, 1), buffer[0] + 8);
    neap_cursor_close(&cursor);
    neap_arena_destroy(&arena);
}

TEST(a_closed_cursor_refuses_and_may_be_closed_again) {
    neap_arena arena;
    init_arena_on(&arena, buffer[0], 1000);
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&cursor, 10, 1));
    neap_cursor_close(&cursor);
    filled_block(&arena, 10, 1, 0);
    assert_null(neap_cursor_alloc(&cursor, 0, 1));
    neap_cursor_close(&cursor);
    assert_stats(neap_arena_stats(&arena), .capacity = 1000, .used = 20, .peak = 20, .allocs = 2,
                 .wanted = 20);
    neap_arena_destroy(&arena);
}

TEST(a_rewind_or_a_reset_ends_the_loan) {
    neap_arena arena;
    init_arena_on(&arena, buffer[0], 1000);
    filled_block(&arena, 8, 1, 0);
    neap_mark mark = neap_arena_mark(&arena);
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&cursor, 100, 1));
    neap_arena_rewind(&arena, mark);
    assert_ptr_equal(neap_arena_alloc(&arena, 1, 1), buffer[0] + 8);
    neap_cursor_close(&cursor);
    assert_int_equal(neap_arena_stats(&arena).used, 9);

    cursor = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&cursor, 100, 1));
    neap_arena_reset(&arena);
    assert_ptr_equal(neap_arena_alloc(&arena, 1, 1), buffer[0]);
    neap_arena_destroy(&arena);
}

TEST(a_refusal_is_reported_and_the_cursor_goes_on) {
    refusal_log log = {0};
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = 100, .on_refusal = log_refusal, .user = &log}));
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_null(NEAP_CURSOR_NEW(&cursor, uint64_t, SIZE_MAX / 8 + 2));
    assert_null(neap_cursor_alloc(&cursor, 101, 4));
    assert_int_equal(log.count, 2);
    assert_int_equal(log.size, 101);
    assert_non_null(neap_cursor_alloc(&cursor, 100, 4));
    neap_cursor_close(&cursor);
    neap_arena_destroy(&arena);
}

TEST(closing_a_cursor_whose_loan_has_ended_leaves_the_next_loan_alone) {
    neap_arena arena;
    init_arena_on(&arena, buffer[0], 1000);
    neap_cursor ended = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&ended, 100, 1));
    neap_arena_reset(&arena);
    neap_cursor next = neap_arena_cursor(&arena);
    assert_null(neap_cursor_alloc(&ended, 900, 1));
    neap_cursor_close(&ended);
    assert_ptr_equal(neap_cursor_alloc(&next, 200, 1), buffer[0]);
    neap_cursor_close(&next);
    assert_ptr_equal(neap_arena_alloc(&arena, 1, 1), buffer[0] + 200);
    assert_int_equal(neap_arena_stats(&arena).allocs, 3);
    neap_arena_destroy(&arena);
}

static void jump_out(const neap_refusal *refusal, void *user) {
    (void)refusal;
    longjmp(*(jmp_buf *)user, 1);
}

TEST(a_handler_that_does_not_return_ends_the_loan) {
    static jmp_buf out;
    static neap_arena arena;
    static neap_cursor cursor;
    require_ok(neap_arena_init(
        &arena, &(neap_desc){.buffer = buffer[0], .size = 1000, .on_refusal = jump_out, .user = &out}));
    cursor = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&cursor, 100, 1));
    if (setjmp(out) == 0)
        (void)neap_cursor_alloc(&cursor, 901, 1);
    assert_null(neap_cursor_alloc(&cursor, 50, 1));
    assert_ptr_equal(neap_arena_alloc(&arena, 1, 1), buffer[0] + 100);
    neap_cursor_close(&cursor);
    assert_stats(neap_arena_stats(&arena), .capacity = 1000, .used = 101, .peak = 101, .allocs = 2,
                 .failures = 1, .wanted = 1002);
    neap_arena_destroy(&arena);
}

TEST(a_lent_arena_gives_no_pages_back) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = MIB}));
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_int_equal(neap_arena_trim(&arena, 0), 0);
    neap_cursor_close(&cursor);
    assert_int_equal(neap_arena_trim(&arena, 0), MIB);
    neap_arena_destroy(&arena);
}

// Makes the same random requests of `plain` and, through cursors, of `lender`. Both are empty and alike.
static void compare_with_plain_arena(neap_arena *plain, neap_arena *lender, uint32_t largest, uint64_t seed) {
    unsigned char *plain_base = filled_block(plain, 0, 1, 0);
    unsigned char *lender_base = filled_block(lender, 0, 1, 0);
    for (int loan = 0; loan < 20; loan++) {
        neap_cursor cursor = neap_arena_cursor(lender);
        for (uint32_t left = random_below(&seed, 20); left > 0; left--) {
            size_t size = random_below(&seed, largest >> random_below(&seed, 6));
            size_t align = (size_t)1 << random_below(&seed, 9);
            unsigned char *expected = neap_arena_alloc(plain, size, align);
            unsigned char *block = neap_cursor_alloc(&cursor, size, align);
            assert_ptr_equal(block, expected ? lender_base + (expected - plain_base) : NULL);
            if (block)
                memset(block, 1, size);
        }
        neap_cursor_close(&cursor);
        neap_stats expected = neap_arena_stats(plain), stats = neap_arena_stats(lender);
        assert_memory_equal(&stats, &expected, sizeof stats);
    }
    assert_true(neap_arena_stats(lender).failures > 0);
    neap_arena_destroy(plain);
    neap_arena_destroy(lender);
}

TEST(it_grants_and_refuses_what_the_arena_would) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        neap_arena plain, lender;
        init_arena_on(&plain, buffer[0] + seed, 1 + seed * 7);
        init_arena_on(&lender, buffer[1] + seed, 1 + seed * 7);
        compare_with_plain_arena(&plain, &lender, 200, seed);
    }
}

TEST(it_grows_as_the_arena_would) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        neap_arena plain, lender;
        require_ok(neap_arena_init(&plain, &(neap_desc){.max_size = 300000}));
        require_ok(neap_arena_init(&lender, &(neap_desc){.max_size = 300000}));
        compare_with_plain_arena(&plain, &lender, 30000, seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_outlive_the_cursor_and_the_rest_goes_back),
        cmocka_unit_test(a_lent_arena_and_a_second_cursor_refuse),
        cmocka_unit_test(a_closed_cursor_refuses_and_may_be_closed_again),
        cmocka_unit_test(a_rewind_or_a_reset_ends_the_loan),
        cmocka_unit_test(a_refusal_is_reported_and_the_cursor_goes_on),
        cmocka_unit_test(closing_a_cursor_whose_loan_has_ended_leaves_the_next_loan_alone),
        cmocka_unit_test(a_handler_that_does_not_return_ends_the_loan),
        cmocka_unit_test(a_lent_arena_gives_no_pages_back),
        cmocka_unit_test(it_grants_and_refuses_what_the_arena_would),
        cmocka_unit_test(it_grows_as_the_arena_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
