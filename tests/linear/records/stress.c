// Threads add until the buffer is full, and stamp each record as theirs. Meant for TSan above all.
#include "helpers.h"

#include <pthread.h>

enum { THREADS = 4, REQUESTS = 3000, ROUNDS = 10 };

typedef struct {
    neap_records *records;
    pthread_barrier_t *start;
    pthread_t thread;
    uint64_t seed;
    int stamp;
    bool saw_fault;
    uint32_t granted, indices[REQUESTS];
    neap_layout layouts[REQUESTS];
} adder;

static bool still_owns(const adder *self, uint32_t nth) {
    return holds(self->records, self->indices[nth], self->layouts[nth].size, self->layouts[nth].align,
                 self->stamp);
}

// Also does all that a thread may do while others add.
static void *add_and_stamp(void *context) {
    adder *self = context;
    pthread_barrier_wait(self->start);
    for (unsigned i = 0; i < REQUESTS; i++) {
        size_t size = i % 50 == 49 ? SIZE_MAX - i : random_below(&self->seed, 24);
        size_t align = (size_t)1 << random_below(&self->seed, 5);
        void *record = neap_records_add(self->records, size, align, &self->indices[self->granted]);
        if (!record)
            continue;
        memset(record, self->stamp, size);
        self->layouts[self->granted++] = neap_layout_of(size, align);
        neap_stats stats = neap_records_stats(self->records);
        self->saw_fault |= !still_owns(self, random_below(&self->seed, self->granted)) ||
                           stats.used > stats.capacity || neap_records_top(self->records) > stats.capacity;
    }
    return NULL;
}

static void run_round(neap_records *records, unsigned round) {
    static adder adders[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        adders[i] = (adder){records, &start, .seed = round * THREADS + i, .stamp = (int)i + 1};
        assert_int_equal(pthread_create(&adders[i].thread, NULL, add_and_stamp, &adders[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(adders[i].thread, NULL);
    pthread_barrier_destroy(&start);

    uint32_t granted = 0;
    require(neap_records_validate(records));
    for (unsigned i = 0; i < THREADS; i++) {
        assert_false(adders[i].saw_fault);
        for (uint32_t nth = 0; nth < adders[i].granted;
             nth++, granted++) // removal shows an index given twice
            require(still_owns(&adders[i], nth) && neap_records_remove(records, adders[i].indices[nth]));
    }
    assert_int_equal(neap_records_count(records), granted);
}

TEST(records_added_at_once_keep_their_owners_stamps) {
    const size_t capacities[] = {32 * KIB, 200 * KIB}; // narrow and wide entries
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        neap_records records;
        init_records(&records, capacities[i]);
        for (unsigned round = 0; round < ROUNDS; round++) {
            run_round(&records, round);
            assert_true(neap_records_stats(&records).used > capacities[i] - 32);
            neap_records_reset(&records);
        }
        neap_stats stats = neap_records_stats(&records);
        assert_int_equal(stats.allocs + stats.failures, ROUNDS * THREADS * REQUESTS);
        neap_records_destroy(&records);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(records_added_at_once_keep_their_owners_stamps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
