// Real threads at full speed, with an owner's stamp on every block. The stamps find a byte that is handed out
// twice; TSan also finds one that changes hands without the ordering to make that safe.
#include "support/test.h"

#include <neap/atomic_arena.h>
#include <neap/checks.h>
#include <neap/double_stack.h>
#include <neap/ring.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 40, REQUESTS = 2000, SIZE = 256 << 10 };

typedef struct {
    unsigned char *bytes;
    size_t size;
} block;

typedef struct {
    pthread_t thread;
    unsigned char stamp;
    uint64_t seed, grants, refusals, faults;
    block blocks[REQUESTS];
    size_t count;
} worker;

static unsigned checks; // each test runs with none, and again with all: they must raise no false alarm
static worker workers[THREADS];
static pthread_barrier_t start_line;

static size_t random_size(worker *self) {
    return random_below(&self->seed, 50) ? random_below(&self->seed, 200) : random_below(&self->seed, 5000);
}

static size_t random_align(worker *self) {
    return (size_t)1 << random_below(&self->seed, 8);
}

static bool is_stamped(block it, unsigned char stamp) {
    return it.size == 0 || (it.bytes[0] == stamp && memcmp(it.bytes, it.bytes + 1, it.size - 1) == 0);
}

static void keep(worker *self, void *bytes, size_t size, size_t align) {
    self->refusals += bytes == NULL;
    if (!bytes)
        return;
    self->grants++;
    self->faults += !neap_is_aligned(bytes, align);
    self->blocks[self->count++] = (block){memset(bytes, self->stamp, size), size};
}

static void check_and_forget(worker *self) {
    while (self->count > 0)
        self->faults += !is_stamped(self->blocks[--self->count], self->stamp);
}

static void prepare_workers(void) {
    for (unsigned i = 0; i < THREADS; i++)
        workers[i] = (worker){.stamp = (unsigned char)(i + 1), .seed = i};
}

typedef void *job(void *worker);

static void fork_and_join(job *const jobs[], unsigned count) {
    assert_int_equal(pthread_barrier_init(&start_line, NULL, count), 0);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, jobs[i], &workers[i]), 0);
    for (unsigned i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start_line);
    for (unsigned i = 0; i < count; i++) {
        check_and_forget(&workers[i]);
        assert_int_equal(workers[i].faults, 0);
    }
}

static void assert_all_counted(neap_stats stats) {
    for (unsigned i = 0; i < THREADS; i++) {
        stats.allocs -= workers[i].grants;
        stats.failures -= workers[i].refusals;
    }
    assert_int_equal(stats.allocs, 0);
    assert_int_equal(stats.failures, 0);
    assert_in_range(stats.peak, 1, stats.capacity);
}

static neap_atomic_arena arena;

static void *alloc_from_arena(void *context) {
    pthread_barrier_wait(&start_line);
    worker *self = context;
    for (int i = 0; i < REQUESTS; i++) {
        size_t size = i % 16 == 0 ? SIZE_MAX - (size_t)i : random_size(self), align = random_align(self);
        keep(self, neap_atomic_arena_alloc(&arena, size, align), size, align);
        self->faults += neap_atomic_arena_stats(&arena).used > SIZE;
    }
    return NULL;
}

static void *alloc_from_lease(void *context) {
    pthread_barrier_wait(&start_line);
    worker *self = context;
    neap_cursor lease = neap_atomic_arena_lease(&arena, random_size(self));
    for (int i = 0; i < REQUESTS; i++) {
        size_t size = random_size(self), align = random_align(self);
        keep(self, neap_cursor_alloc(&lease, size, align), size, align);
    }
    neap_cursor_close(&lease);
    return NULL;
}

TEST(threads_and_leases_run_an_atomic_arena_dry) {
    assert_int_equal(neap_atomic_arena_init(&arena, &(neap_desc){.size = SIZE, .checks = checks}), NEAP_OK);
    prepare_workers();
    for (int round = 0; round < ROUNDS; round++) {
        fork_and_join((job *[]){alloc_from_lease, alloc_from_arena, alloc_from_lease, alloc_from_arena}, 4);
        assert_in_range(neap_atomic_arena_stats(&arena).used, SIZE - 256, SIZE);
        neap_atomic_arena_reset(&arena);
    }
    assert_all_counted(neap_atomic_arena_stats(&arena));
    neap_atomic_arena_destroy(&arena);
}

static neap_double_stack stack;
static neap_end falling_end;

static void alloc_at(worker *self, neap_end end) {
    size_t size = random_size(self), align = random_align(self);
    keep(self, neap_double_stack_alloc(&stack, end, size, align), size, align);
}

static void *alloc_at_either_end(void *context) {
    pthread_barrier_wait(&start_line);
    worker *self = context;
    for (int i = 0; i < REQUESTS; i++)
        alloc_at(self, random_below(&self->seed, 2) ? NEAP_LOW : NEAP_HIGH);
    return NULL;
}

static void *alloc_at_the_rising_end(void *context) {
    pthread_barrier_wait(&start_line);
    for (int i = 0; i < REQUESTS; i++)
        alloc_at(context, falling_end == NEAP_LOW ? NEAP_HIGH : NEAP_LOW);
    return NULL;
}

// What it frees, the other end soon takes.
static void *fill_and_rewind(void *context) {
    pthread_barrier_wait(&start_line);
    neap_end_mark mark = neap_double_stack_mark(&stack, falling_end);
    for (int i = 1; i <= REQUESTS; i++) {
        alloc_at(context, falling_end);
        if (i % 50 != 0)
            continue;
        check_and_forget(context);
        if (i % 100 == 0)
            neap_double_stack_rewind(&stack, mark);
        else
            neap_double_stack_clear(&stack, falling_end);
    }
    return NULL;
}

TEST(the_ends_of_a_double_stack_meet_and_never_cross) {
    job *const meet[] = {alloc_at_either_end, alloc_at_either_end, alloc_at_either_end, alloc_at_either_end};
    job *const fall[] = {fill_and_rewind, alloc_at_the_rising_end, alloc_at_the_rising_end};
    assert_int_equal(neap_double_stack_init(&stack, &(neap_desc){.size = SIZE, .checks = checks}), NEAP_OK);
    prepare_workers();
    for (int round = 0; round < ROUNDS; round++) {
        fork_and_join(meet, COUNT_OF(meet));
        assert_in_range(neap_double_stack_stats(&stack).used, SIZE - 256, SIZE);
        neap_double_stack_reset(&stack);
        falling_end = round % 2 ? NEAP_LOW : NEAP_HIGH;
        fork_and_join(fall, COUNT_OF(fall));
        assert_int_equal(neap_double_stack_used(&stack, falling_end), 0);
        assert_true(neap_double_stack_validate(&stack));
        neap_double_stack_reset(&stack);
    }
    assert_all_counted(neap_double_stack_stats(&stack));
    neap_double_stack_destroy(&stack);
}

enum { UPLOADS = 20000, RING_SIZE = 64 << 10 };

// Only the ring tells the producer that the consumer is done, so only its ordering keeps TSan quiet.
static neap_ring ring;
static block uploads[UPLOADS];
static uint64_t tickets[UPLOADS];
static atomic_size_t upload_count;

static void *produce(void *context) {
    worker *self = context;
    for (size_t i = 0; i < UPLOADS; i++) {
        size_t size = i % 1000 == 0 ? RING_SIZE : random_size(self), align = random_align(self);
        void *bytes = NULL;
        while (!(bytes = neap_ring_alloc(&ring, size, align))) {
            self->refusals++;
            sched_yield();
        }
        self->grants++;
        self->faults += !neap_is_aligned(bytes, align) || neap_ring_stats(&ring).peak > RING_SIZE;
        uploads[i] = (block){memset(bytes, (unsigned char)i, size), size};
        tickets[i] = neap_ring_ticket(&ring);
        upload_count = i + 1;
    }
    return NULL;
}

static void *consume(void *context) {
    worker *self = context;
    for (size_t i = 0; i < UPLOADS; i++) {
        while (upload_count <= i)
            sched_yield();
        self->faults += !is_stamped(uploads[i], (unsigned char)i);
        neap_ring_release(&ring, tickets[i]);
        neap_ring_release(&ring, tickets[random_below(&self->seed, (uint32_t)i + 1)]);
    }
    return NULL;
}

TEST(one_thread_fills_a_ring_while_another_releases) {
    assert_int_equal(neap_ring_init(&ring, &(neap_desc){.size = RING_SIZE, .checks = checks}), NEAP_OK);
    prepare_workers();
    upload_count = 0;
    fork_and_join((job *[]){produce, consume}, 2);
    assert_int_equal(neap_ring_stats(&ring).used, 0);
    assert_all_counted(neap_ring_stats(&ring));
    neap_ring_destroy(&ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_leases_run_an_atomic_arena_dry),
        cmocka_unit_test(the_ends_of_a_double_stack_meet_and_never_cross),
        cmocka_unit_test(one_thread_fills_a_ring_while_another_releases),
    };
    cmocka_run_group_tests_name("plain", tests, NULL, NULL);
    checks = NEAP_CHECK_ALL;
    return cmocka_run_group_tests_name("checked", tests, NULL, NULL);
}
