// `wanted` is a size that would have served, and retries do not raise it without end.
#include "support/fixtures.h"

#include <neap/neap.h>

static union {
    neap_arena arena;
    neap_atomic_arena atomic_arena;
    neap_double_stack double_stack;
    neap_records records;
    neap_heap heap;
    neap_ranges ranges;
} it;

// `count` requests with no free. Sizes run from `least` to `most`.
typedef struct {
    size_t budget, count, least, most, align;
} workload;

typedef neap_stats player(workload work);

static size_t next_size(workload work, uint64_t *seed) {
    return work.least + random_below(seed, (uint32_t)(work.most - work.least + 1));
}

#define DEFINE_PLAYER(X, init, request)                                                                      \
    static neap_stats play_##X(workload work) {                                                              \
        require_ok(init);                                                                                    \
        for (uint64_t i = 0, seed = 1; i < work.count; i++) {                                                \
            size_t size = next_size(work, &seed);                                                            \
            (void)(request);                                                                                 \
        }                                                                                                    \
        neap_stats stats = neap_##X##_stats(&it.X);                                                          \
        neap_##X##_destroy(&it.X);                                                                           \
        return stats;                                                                                        \
    }
#define INIT(X) neap_##X##_init(&it.X, &(neap_desc){.size = work.budget})

DEFINE_PLAYER(arena, INIT(arena), neap_arena_alloc(&it.arena, size, work.align))
DEFINE_PLAYER(atomic_arena, INIT(atomic_arena), neap_atomic_arena_alloc(&it.atomic_arena, size, work.align))
DEFINE_PLAYER(double_stack, INIT(double_stack),
              neap_double_stack_alloc(&it.double_stack, NEAP_LOW, size, work.align))
DEFINE_PLAYER(records, INIT(records),
              neap_records_add(&it.records, size, work.align > 16 ? 16 : work.align, NULL))
DEFINE_PLAYER(heap, INIT(heap), neap_heap_alloc(&it.heap, size, work.align))
DEFINE_PLAYER(ranges, neap_ranges_init(&it.ranges, work.budget, (uint32_t)work.count, NULL),
              neap_ranges_alloc(&it.ranges, size, work.align))

TEST(the_same_requests_are_all_granted_in_what_was_wanted_and_not_in_half_of_it) {
    player *const players[] = {play_arena,   play_atomic_arena, play_double_stack,
                               play_records, play_heap,         play_ranges};
    const workload loads[] = {
        {1 << 20, 300, 16 << 10, 16 << 10, 16},
        {1 << 20, 4, 2 << 20, 2 << 20, 16},
        {1 << 18, 40000, 1, 1, 16},
        {1 << 18, 8000, 17, 17, 64},
        {1 << 20, 4000, 961, 961, 8},
        {1 << 14, 2000, 100, 100, 4},
        {1 << 20, 300, 4096, 4096, 4096},
        {1 << 20, 200, 1, 40000, 1},
    };
    for (size_t p = 0; p < COUNT_OF(players); p++) {
        for (size_t l = 0; l < COUNT_OF(loads); l++) {
            workload work = loads[l];
            neap_stats tight = players[p](work);
            if (tight.failures == 0)
                continue;
            work.budget = (size_t)tight.wanted;
            neap_stats roomy = players[p](work);
            work.budget /= 2;
            if (roomy.failures != 0 || roomy.wanted != roomy.peak || players[p](work).failures == 0)
                fail_msg("allocator %zu, workload %zu: it wanted %.0f", p, l, (double)tight.wanted);
        }
    }
}

enum { BUDGET = 1 << 20, BLOCK = 16 << 10, FRAME_BLOCKS = 100 };

static void open_heap(void) {
    require_ok(neap_heap_init(&it.heap, &(neap_desc){.size = BUDGET}));
}

static uint64_t close_heap(void) {
    uint64_t wanted = neap_heap_stats(&it.heap).wanted;
    neap_heap_destroy(&it.heap);
    return wanted;
}

TEST(a_heap_that_overflows_in_each_frame_wants_one_frame) {
    open_heap();
    for (int frame = 0; frame < 50; frame++) {
        void *blocks[FRAME_BLOCKS];
        for (int i = 0; i < FRAME_BLOCKS; i++)
            blocks[i] = neap_heap_alloc(&it.heap, BLOCK, 16);
        for (int i = 0; i < FRAME_BLOCKS; i++)
            neap_heap_free(&it.heap, blocks[i]);
    }
    assert_in_range(close_heap(), FRAME_BLOCKS * BLOCK, FRAME_BLOCKS * BLOCK * 6 / 5);
}

TEST(ranges_that_overflow_in_each_frame_want_one_frame) {
    require_ok(neap_ranges_init(&it.ranges, BUDGET, FRAME_BLOCKS, NULL));
    for (int frame = 0; frame < 50; frame++) {
        neap_handle handles[FRAME_BLOCKS];
        for (int i = 0; i < FRAME_BLOCKS; i++)
            handles[i] = neap_ranges_alloc(&it.ranges, BLOCK, 256).handle;
        for (int i = 0; i < FRAME_BLOCKS; i++)
            neap_ranges_free(&it.ranges, handles[i]);
    }
    assert_int_equal(neap_ranges_stats(&it.ranges).wanted, FRAME_BLOCKS * BLOCK);
    neap_ranges_destroy(&it.ranges);
}

TEST(small_temporaries_between_the_refusals_do_not_hide_them) {
    open_heap();
    for (int i = 0; i < 1000; i++) {
        void *temporary = neap_heap_alloc(&it.heap, 64, 16);
        (void)neap_heap_alloc(&it.heap, BLOCK, 16);
        neap_heap_free(&it.heap, temporary);
    }
    assert_in_range(close_heap(), 1000 * BLOCK, 1200 * BLOCK);
}

TEST(a_request_that_is_retried_after_each_eviction_counts_once) {
    enum { BLOCKS = BUDGET / BLOCK };
    neap_handle cached[BLOCKS];
    require_ok(neap_ranges_init(&it.ranges, BUDGET, BLOCKS + 1, NULL));
    for (int i = 0; i < BLOCKS; i++)
        cached[i] = neap_ranges_alloc(&it.ranges, BLOCK, 1).handle;
    for (int i = 0; neap_ranges_alloc(&it.ranges, BUDGET / 2, 1).offset == NEAP_NO_OFFSET; i++)
        require(i < BLOCKS && neap_ranges_free(&it.ranges, cached[i]));
    assert_int_equal(neap_ranges_stats(&it.ranges).failures, BLOCKS / 2);
    assert_int_equal(neap_ranges_stats(&it.ranges).wanted, BUDGET + BUDGET / 2);
    neap_ranges_destroy(&it.ranges);
}

// Each frame frees and takes `churn` bytes in a full heap, and retries one request.
static uint64_t wanted_after_retries(int frames, size_t churn) {
    open_heap();
    void *neighbour = neap_heap_alloc(&it.heap, churn, 16), *block = neap_heap_alloc(&it.heap, churn, 16);
    require(neighbour && block && neap_heap_alloc(&it.heap, neap_heap_largest_request(&it.heap), 16));
    for (int frame = 0; frame < frames; frame++) {
        neap_heap_free(&it.heap, block);
        block = neap_heap_alloc(&it.heap, churn, 16);
        require(block && !neap_heap_alloc(&it.heap, 2048, 16));
    }
    return close_heap();
}

TEST(a_request_that_is_retried_in_each_frame_counts_for_one_turnover) {
    assert_int_equal(wanted_after_retries(5000, BLOCK), wanted_after_retries(100, BLOCK));
    assert_int_equal(wanted_after_retries(200000, 16), wanted_after_retries(70000, 16));
}

TEST(retries_with_no_free_at_all_stop_counting_at_1024_times_the_capacity) {
    neap_pool pool;
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(int), 2, NULL));
    for (int i = 0; i < 5000; i++)
        (void)neap_pool_alloc(&pool);
    assert_int_equal(neap_pool_stats(&pool).wanted, 2 + 2 * 1024);
    neap_pool_destroy(&pool);
}

TEST(a_refusal_for_want_of_one_hole_wants_more_than_the_capacity) {
    open_heap();
    void *blocks[62];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = neap_heap_alloc(&it.heap, BLOCK, 16);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        neap_heap_free(&it.heap, blocks[i]);
    assert_null(neap_heap_resize(&it.heap, blocks[1], (size_t)8 * BLOCK, 16));
    assert_in_range(close_heap(), 70 * BLOCK, 84 * BLOCK);
}

TEST(a_request_that_no_budget_would_serve_wants_nothing) {
    open_heap();
    assert_null(neap_heap_alloc(&it.heap, BLOCK, 3));
    assert_int_equal(close_heap(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_requests_are_all_granted_in_what_was_wanted_and_not_in_half_of_it),
        cmocka_unit_test(a_heap_that_overflows_in_each_frame_wants_one_frame),
        cmocka_unit_test(ranges_that_overflow_in_each_frame_want_one_frame),
        cmocka_unit_test(small_temporaries_between_the_refusals_do_not_hide_them),
        cmocka_unit_test(a_request_that_is_retried_after_each_eviction_counts_once),
        cmocka_unit_test(a_request_that_is_retried_in_each_frame_counts_for_one_turnover),
        cmocka_unit_test(retries_with_no_free_at_all_stop_counting_at_1024_times_the_capacity),
        cmocka_unit_test(a_refusal_for_want_of_one_hole_wants_more_than_the_capacity),
        cmocka_unit_test(a_request_that_no_budget_would_serve_wants_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
