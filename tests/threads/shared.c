// The shared heap and pool: blocks that change threads, budgets that caches do not eat, and threads that come
// and go.
#include "support/test.h"

#include <neap/neap.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { THREADS = 4, HEAP_SIZE = 16 << 20, ITEMS = 4096, ITEM_SIZE = 40, BOARD_SLOTS = 512 };

static neap_heap heap;
static neap_pool pool;

static void open_both(size_t heap_size, uint32_t items) {
    neap_desc desc = {.flags = NEAP_SHARED};
    assert_int_equal(neap_pool_init(&pool, neap_layout_of(ITEM_SIZE, 8), items, &desc), NEAP_OK);
    desc.size = heap_size;
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_OK);
}

static void close_both(void) {
    assert_true(neap_heap_validate(&heap) && neap_pool_validate(&pool));
    neap_heap_destroy(&heap);
    neap_pool_destroy(&pool);
}

static void start_threads(pthread_t *threads, size_t count, void *(*work)(void *)) {
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, (void *)(i + 1)), 0);
}

static void join_threads(pthread_t *threads, size_t count) {
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

// ---- Churn: each thread swaps its new block for one that any thread left on a board ----------------------

static void *_Atomic heap_board[BOARD_SLOTS], *_Atomic pool_board[BOARD_SLOTS];
static atomic_uint grants[2], refusals[2], damaged;

// A block starts with its size, and ends with a byte that follows from it.
static void *stamp(unsigned char *block, uint32_t size) {
    memcpy(block, &size, sizeof size);
    block[size - 1] = (unsigned char)(size + (uintptr_t)block / 8);
    return block;
}

static void *inspected(unsigned char *block) {
    uint32_t size = 0;
    if (block)
        memcpy(&size, block, sizeof size);
    if (block && (size - 1 > 1U << 17 || block[size - 1] != (unsigned char)(size + (uintptr_t)block / 8)))
        damaged++;
    return block;
}

static void *churn(void *number) {
    uint64_t seed = (uintptr_t)number;
    for (int i = 0; i < (NEAP_EMULATED ? 4000 : 20000); i++) {
        uint32_t size = 5 + random_below(&seed, 16U << random_below(&seed, 14));
        size_t align = random_below(&seed, 8) ? 8 : (size_t)1 << random_below(&seed, 10);
        unsigned char *block = neap_heap_alloc(&heap, size, align), *item = neap_pool_alloc(&pool);
        (block ? grants : refusals)[0]++;
        (item ? grants : refusals)[1]++;
        damaged += block && (!neap_is_aligned(block, align) || neap_heap_usable_size(&heap, block) < size);
        size_t slot = random_below(&seed, BOARD_SLOTS);
        neap_heap_free(&heap,
                       inspected(atomic_exchange(&heap_board[slot], block ? stamp(block, size) : NULL)));
        neap_pool_free(&pool,
                       inspected(atomic_exchange(&pool_board[slot], item ? stamp(item, ITEM_SIZE) : NULL)));
        if (i % 1000 == 0)
            damaged += neap_heap_stats(&heap).used > neap_heap_stats(&heap).capacity;
    }
    return NULL;
}

// Returns how many requests were refused.
static unsigned churn_and_count(size_t heap_size, uint32_t items) {
    open_both(heap_size, items);
    grants[0] = grants[1] = refusals[0] = refusals[1] = 0;
    pthread_t threads[THREADS];
    start_threads(threads, THREADS, churn);
    join_threads(threads, THREADS);
    for (size_t slot = 0; slot < BOARD_SLOTS; slot++) {
        neap_heap_free(&heap, inspected(atomic_exchange(&heap_board[slot], NULL)));
        neap_pool_free(&pool, inspected(atomic_exchange(&pool_board[slot], NULL)));
    }
    assert_int_equal(damaged, 0);
    const neap_stats stats[] = {neap_heap_stats(&heap), neap_pool_stats(&pool)};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(stats[i].used, 0);
        assert_int_equal(stats[i].allocs, grants[i]);
        assert_int_equal(stats[i].failures, refusals[i]);
    }
    close_both();
    return refusals[0] + refusals[1];
}

TEST(blocks_change_threads_whole_and_every_one_is_counted) {
    assert_int_equal(churn_and_count(HEAP_SIZE, ITEMS), 0);
}

TEST(caches_are_reclaimed_safely_from_threads_that_are_busy) {
    assert_true(churn_and_count(4 << 20, BOARD_SLOTS - 40) > 0);
}

// ---- Threads that fill their caches and then idle --------------------------------------------------------

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static unsigned idlers;

static void *fill_caches(void *number) {
    (void)number;
    void *blocks[200];
    for (size_t size = 16; size < 40000; size += size / 8) {
        for (size_t i = 0; i < (size < 1024 ? 200 : 4); i++)
            blocks[i] = neap_heap_alloc(&heap, size, 8);
        for (size_t i = 0; i < (size < 1024 ? 200 : 4); i++)
            neap_heap_free(&heap, blocks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = neap_pool_alloc(&pool);
    neap_pool_free_many(&pool, blocks, COUNT_OF(blocks));
    return NULL;
}

static void *fill_caches_and_idle(void *number) {
    fill_caches(number);
    pthread_mutex_lock(&gate);
    idlers++;
    pthread_cond_broadcast(&has_changed);
    while (idlers != 0)
        pthread_cond_wait(&has_changed, &gate);
    pthread_mutex_unlock(&gate);
    return fill_caches(number);
}

static void start_idlers(pthread_t *threads) {
    start_threads(threads, THREADS, fill_caches_and_idle);
    pthread_mutex_lock(&gate);
    while (idlers != THREADS)
        pthread_cond_wait(&has_changed, &gate);
    pthread_mutex_unlock(&gate);
}

static void finish_idlers(pthread_t *threads) {
    pthread_mutex_lock(&gate);
    idlers = 0;
    pthread_cond_broadcast(&has_changed);
    pthread_mutex_unlock(&gate);
    join_threads(threads, THREADS);
}

static void assert_whole_budget_is_granted(void) {
    assert_int_equal(neap_heap_stats(&heap).used, 0);
    void *all = neap_heap_alloc(&heap, (size_t)neap_heap_stats(&heap).capacity - 64, 16);
    assert_non_null(all);
    neap_heap_free(&heap, all);
    assert_int_equal(neap_pool_stats(&pool).used, 0);
    static void *items[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        assert_non_null(items[i] = neap_pool_alloc(&pool));
    assert_null(neap_pool_alloc(&pool));
    neap_pool_free_many(&pool, items, ITEMS);
}

TEST(what_idle_threads_cache_causes_no_refusal) {
    open_both(HEAP_SIZE, ITEMS);
    pthread_t threads[THREADS];
    start_idlers(threads);
    assert_whole_budget_is_granted();
    finish_idlers(threads);
    close_both();
}

TEST(a_reset_empties_the_caches_of_idle_threads) {
    open_both(HEAP_SIZE, ITEMS);
    pthread_t threads[THREADS];
    start_idlers(threads);
    neap_heap_reset(&heap);
    neap_pool_reset(&pool);
    assert_whole_budget_is_granted();
    finish_idlers(threads);
    assert_whole_budget_is_granted();
    close_both();
}

TEST(threads_may_outlive_it_and_use_the_next_one_in_its_place) {
    open_both(HEAP_SIZE, ITEMS);
    pthread_t threads[THREADS];
    start_idlers(threads);
    close_both();
    open_both(HEAP_SIZE, ITEMS);
    finish_idlers(threads);
    assert_whole_budget_is_granted();
    close_both();
}

// The peak counts what caches hold, so it would rise with each thread that kept its own.
TEST(a_thread_that_ends_gives_its_cache_back) {
    open_both(HEAP_SIZE, ITEMS);
    pthread_t thread;
    start_threads(&thread, 1, fill_caches);
    join_threads(&thread, 1);
    uint64_t heap_peak = neap_heap_stats(&heap).peak, pool_peak = neap_pool_stats(&pool).peak;
    fill_caches(NULL);
    assert_in_range(neap_heap_stats(&heap).peak, heap_peak, heap_peak * 5 / 4);
    assert_int_equal(neap_pool_stats(&pool).peak, pool_peak);
    close_both();
}

// ---- One thread, against a model -------------------------------------------------------------------------

TEST(blocks_of_every_kind_side_by_side_keep_their_sizes) {
    open_both(4 << 20, ITEMS);
    static unsigned char *blocks[600];
    uint64_t seed = 1;
    for (int step = 0; step < 40000; step++) {
        unsigned char **block = &blocks[random_below(&seed, COUNT_OF(blocks))];
        uint32_t size = 5 + random_below(&seed, random_below(&seed, 4) ? 2500 : 9000);
        size_t align = random_below(&seed, 3) ? 16 : 128,
               usable = neap_heap_usable_size(&heap, inspected(*block));
        if (random_below(&seed, 2)) {
            neap_heap_free(&heap, *block);
            *block = NULL;
        } else {
            unsigned char first = *block ? **block : 0;
            *block = neap_heap_resize(&heap, *block, size, align);
            require(*block && (usable == 0 || **block == first));
            usable = neap_heap_usable_size(&heap, *block);
            assert_true(usable >= size);
            stamp(memset(*block, 7, usable), size);
        }
    }
    assert_int_equal(damaged, 0);
    close_both();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_change_threads_whole_and_every_one_is_counted),
        cmocka_unit_test(caches_are_reclaimed_safely_from_threads_that_are_busy),
        cmocka_unit_test(what_idle_threads_cache_causes_no_refusal),
        cmocka_unit_test(a_reset_empties_the_caches_of_idle_threads),
        cmocka_unit_test(threads_may_outlive_it_and_use_the_next_one_in_its_place),
        cmocka_unit_test(a_thread_that_ends_gives_its_cache_back),
        cmocka_unit_test(blocks_of_every_kind_side_by_side_keep_their_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
