// Threads that overflow at once, into a fallback that takes one at a time.
#include "support/counted.h"
#include "support/fixtures.h"

#include <neap/neap.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, STEPS = 4000, HELD = 64, BLOCK = 1000 };

static counted_source source;
static neap_allocator shared;
static neap_frames frames;

static void run_threads(void *(*run)(void *)) {
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *churn(void *number) {
    uint64_t seed = (uintptr_t)number;
    int fill = (int)seed;
    void *held[HELD] = {0};
    for (unsigned step = 0; step < STEPS + HELD; step++) {
        void **block = &held[step < STEPS ? random_below(&seed, HELD) : step - STEPS];
        if (*block) {
            require(is_filled_with(*block, BLOCK, fill));
            shared.release(shared.self, *block, BLOCK, 8);
        }
        if (step < STEPS) {
            require(*block = shared.resize(shared.self, NULL, 0, BLOCK, 8));
            memset(*block, fill, BLOCK);
        }
    }
    return NULL;
}

static void assert_all_came_back(neap_stats stats) {
    assert_true(stats.overflows > 0);
    assert_int_equal(stats.allocs, THREADS * STEPS);
    assert_int_equal(source.blocks + stats.used + stats.overflow_used + stats.failures, 0);
}

TEST(heaps_and_pools) {
    const unsigned flags[] = {NEAP_LOCKED, NEAP_SHARED};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        neap_heap heap;
        require_ok(neap_heap_init(
            &heap, &(neap_desc){.size = 48 * KIB, .flags = flags[i], .fallback = counted(&source)}));
        shared = neap_heap_allocator(&heap);
        run_threads(churn);
        assert_all_came_back(neap_heap_stats(&heap));
        neap_heap_destroy(&heap);
    }
    neap_pool pool;
    neap_desc desc = {.flags = NEAP_SHARED, .fallback = counted(&source)};
    require_ok(neap_pool_init(&pool, neap_layout_of(BLOCK, 8), HELD / 2, &desc));
    shared = neap_pool_allocator(&pool);
    run_threads(churn);
    assert_all_came_back(neap_pool_stats(&pool));
    neap_pool_destroy(&pool);
}

static void *work_on_frame(void *worker) {
    neap_arena *arena = neap_frames_arena(&frames, 0, (unsigned)(uintptr_t)worker);
    for (unsigned step = 0; step < STEPS; step++) {
        filled_block(arena, BLOCK, 8, 1);
        if (step % HELD == 0)
            neap_arena_reset(arena);
    }
    return NULL;
}

TEST(the_workers_of_a_frame) {
    require_ok(neap_frames_init(&frames, THREADS, 1, 4 * KIB, &(neap_desc){.fallback = counted(&source)}));
    run_threads(work_on_frame);
    neap_frames_begin(&frames, 1);
    assert_all_came_back(neap_frames_stats(&frames));
    neap_frames_destroy(&frames);
}

static void *_Atomic evictable;

static bool evict(const neap_refusal *request, void *heap) {
    (void)request;
    void *block = atomic_exchange(&evictable, NULL);
    neap_heap_free(heap, block);
    return block != NULL;
}

TEST(a_handler_of_the_fallback_may_call_the_allocator_that_overflows) {
    neap_heap heap, reserve;
    require_ok(neap_heap_init(
        &reserve, &(neap_desc){.size = MIB, .flags = NEAP_LOCKED, .make_room = evict, .user = &heap}));
    neap_desc desc = {.size = 64 * KIB, .flags = NEAP_SHARED, .fallback = neap_heap_allocator(&reserve)};
    require_ok(neap_heap_init(&heap, &desc));
    evictable = neap_heap_alloc(&heap, 600 * KIB, 8);
    assert_non_null(neap_heap_alloc(&heap, 600 * KIB, 8));
    assert_int_equal(neap_heap_stats(&heap).overflow_used, 600 * KIB);
    neap_heap_destroy(&heap);
    neap_heap_destroy(&reserve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heaps_and_pools),
        cmocka_unit_test(the_workers_of_a_frame),
        cmocka_unit_test(a_handler_of_the_fallback_may_call_the_allocator_that_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
