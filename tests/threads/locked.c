// Threads that share a heap or ranges through NEAP_LOCKED, and free each other's blocks.
#include "support/fixtures.h"

#include <neap/heap.h>
#include <neap/ranges.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 10000, SHELVES = 64, UNITS = 4000 };

typedef struct {
    pthread_t thread;
    uint64_t seed, faults, refusals;
} worker;

static neap_heap heap;
static _Atomic(size_t *) shelves[SHELVES]; // each block starts and ends with its number of words

static neap_ranges ranges;
static unsigned char owners[UNITS];

// Returns the refusals that the workers saw.
static uint64_t run_workers(void *(*work)(void *)) {
    worker workers[THREADS];
    uint64_t refusals = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (worker){.seed = i};
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (unsigned i = 0; i < THREADS; i++) {
        assert_int_equal(workers[i].faults, 0);
        refusals += workers[i].refusals;
    }
    return refusals;
}

static void *trade_blocks(void *context) {
    worker *self = context;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t *block = atomic_exchange(&shelves[random_below(&self->seed, SHELVES)], NULL);
        size_t old_words = block ? block[0] : 0;
        self->faults += block && (block[old_words - 1] != old_words ||
                                  neap_heap_usable_size(&heap, block) < old_words * sizeof *block);
        size_t words = 1 + random_below(&self->seed, round % 2 ? 16 : 4096);
        size_t *resized = neap_heap_resize(&heap, block, words * sizeof *block, alignof(size_t));
        if (resized) {
            self->faults += block && resized[0] != old_words;
            resized[0] = resized[words - 1] = words;
            block = resized;
        }
        self->refusals += !resized;
        neap_heap_free(&heap, atomic_exchange(&shelves[random_below(&self->seed, SHELVES)], block));
    }
    return NULL;
}

TEST(threads_trade_the_blocks_of_a_growing_heap) {
    require_ok(neap_heap_init(&heap, &(neap_desc){.max_size = 512 << 10, .flags = NEAP_LOCKED}));
    uint64_t refusals = run_workers(trade_blocks);
    assert_int_equal(neap_heap_stats(&heap).failures, refusals);
    assert_true(neap_heap_validate(&heap));
    for (size_t i = 0; i < SHELVES; i++)
        neap_heap_free(&heap, shelves[i]);
    assert_int_equal(neap_heap_stats(&heap).used, 0);
    neap_heap_destroy(&heap);
}

static void *claim_units(void *context) {
    worker *self = context;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t size = 1 + random_below(&self->seed, UNITS / 2);
        neap_range range = neap_ranges_alloc(&ranges, size, 12);
        if (range.offset == NEAP_NO_OFFSET) {
            self->refusals++;
            continue;
        }
        self->faults += memchr(owners + range.offset, 1, size) != NULL;
        memset(owners + range.offset, 1, size);
        if (round % 1000 == 0)
            self->faults += neap_ranges_reserve(&ranges, THREADS + round) != NEAP_OK;
        self->faults += neap_ranges_get(&ranges, range.handle, NULL) != range.offset;
        memset(owners + range.offset, 0, size);
        self->faults += !neap_ranges_free(&ranges, range.handle);
    }
    return NULL;
}

TEST(threads_never_get_the_same_units_while_the_bookkeeping_moves) {
    require_ok(neap_ranges_init(&ranges, UNITS, 1, &(neap_desc){.flags = NEAP_LOCKED}));
    uint64_t refusals = run_workers(claim_units);
    assert_int_equal(neap_ranges_stats(&ranges).allocs, THREADS * ROUNDS - refusals);
    assert_int_equal(neap_ranges_largest_request(&ranges), UNITS);
    assert_true(neap_ranges_validate(&ranges));
    neap_ranges_destroy(&ranges);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_trade_the_blocks_of_a_growing_heap),
        cmocka_unit_test(threads_never_get_the_same_units_while_the_bookkeeping_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
