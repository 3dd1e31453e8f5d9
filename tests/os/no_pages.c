// A platform without OS pages, as its programs meet it.
#include "support/fixtures.h"

#include <neap/neap.h>

static unsigned char buffer[64 * KIB];

TEST(an_allocator_with_no_buffer_and_no_parent_gets_no_memory) {
    neap_arena arena;
    neap_pool pool;
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.size = 100}), NEAP_NO_MEMORY);
    assert_int_equal(neap_pool_init(&pool, NEAP_LAYOUT(int), 10, NULL), NEAP_NO_MEMORY);
    assert_null(neap_arena_alloc(&arena, 1, 1));
}

static void keep_check(const neap_misuse *misuse, void *found) {
    *(unsigned *)found = misuse->check;
}

TEST(buffers_and_parents_work_and_so_do_checks) {
    neap_arena arena;
    neap_pool pool;
    unsigned found = 0;
    init_arena_on(&arena, buffer, sizeof buffer);
    neap_desc desc = {.parent = neap_arena_allocator(&arena),
                      .checks = NEAP_CHECK_ALL,
                      .on_misuse = keep_check,
                      .user = &found};
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 10, &desc));
    void *item = neap_pool_alloc(&pool);
    require(item);
    neap_pool_free(&pool, item);
    assert_int_equal(found, 0);
    neap_pool_free(&pool, item);
    assert_int_equal(found, NEAP_CHECK_FREES);
    neap_pool_destroy(&pool);
    neap_arena_destroy(&arena);
}

#define ASSERT_TAKES_CHECKS(X, ...)                                                                          \
    do {                                                                                                     \
        neap_##X it;                                                                                         \
        require_ok(neap_##X##_init(&it, __VA_ARGS__));                                                       \
        assert_true(neap_##X##_validate(&it));                                                               \
        neap_##X##_destroy(&it);                                                                             \
    } while (0)

TEST(every_allocator_takes_every_check) {
    const neap_desc desc = {.buffer = buffer, .size = sizeof buffer, .checks = NEAP_CHECK_ALL};
    const neap_layout item = NEAP_LAYOUT(double);
    ASSERT_TAKES_CHECKS(arena, &desc);
    ASSERT_TAKES_CHECKS(atomic_arena, &desc);
    ASSERT_TAKES_CHECKS(double_stack, &desc);
    ASSERT_TAKES_CHECKS(frames, 2, 2, 1000, &desc);
    ASSERT_TAKES_CHECKS(heap, &desc);
    ASSERT_TAKES_CHECKS(ranges, 1000, 10, &desc);
    ASSERT_TAKES_CHECKS(records, &desc);
    ASSERT_TAKES_CHECKS(ring, &desc);
    ASSERT_TAKES_CHECKS(scratch, &desc);
    ASSERT_TAKES_CHECKS(slots, item, 10, &desc);
    ASSERT_TAKES_CHECKS(table, &item, 1, 10, &desc);
}

TEST(a_checked_heap_serves_and_finds_a_double_free) {
    neap_heap heap;
    unsigned found = 0;
    neap_desc desc = {.buffer = buffer,
                      .size = sizeof buffer,
                      .checks = NEAP_CHECK_ALL,
                      .on_misuse = keep_check,
                      .user = &found};
    require_ok(neap_heap_init(&heap, &desc));
    unsigned char *block = neap_heap_alloc(&heap, 100, 256);
    require(block >= buffer && block < buffer + sizeof buffer && neap_is_aligned(block, 256));
    neap_heap_free(&heap, block);
    assert_int_equal(found, 0);
    neap_heap_free(&heap, block);
    assert_int_equal(found, NEAP_CHECK_FREES);
    neap_heap_destroy(&heap);
}

TEST(the_thread_scratch_refuses_until_it_is_given_a_buffer) {
    assert_null(neap_arena_alloc(neap_scratch_arena(neap_thread_scratch(), NULL), 1, 1));
    require_ok(neap_thread_scratch_init(&(neap_desc){.buffer = buffer, .size = sizeof buffer}));
    assert_ptr_equal(neap_arena_alloc(neap_scratch_arena(neap_thread_scratch(), NULL), 1, 1), buffer);
}

TEST(telemetry_has_a_clock) {
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 1, 0, &(neap_desc){.buffer = buffer, .size = sizeof buffer}));
    uint64_t ns = 0;
    for (int frame = 0; frame < 1000000 && ns == 0; frame++)
        ns = neap_telemetry_end_frame(&telemetry)->ns;
    assert_in_range(ns, 1, 60000000000);
    neap_telemetry_destroy(&telemetry);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_allocator_with_no_buffer_and_no_parent_gets_no_memory),
        cmocka_unit_test(buffers_and_parents_work_and_so_do_checks),
        cmocka_unit_test(every_allocator_takes_every_check),
        cmocka_unit_test(a_checked_heap_serves_and_finds_a_double_free),
        cmocka_unit_test(telemetry_has_a_clock),
        cmocka_unit_test(the_thread_scratch_refuses_until_it_is_given_a_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
