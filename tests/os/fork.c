// What docs/promises.md says of fork, and of each way out.
#include "support/child.h"
#include "support/fixtures.h"
#include "support/observe.h"

#include <neap/heap.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEAP_SIZE = 8 << 20, BLOCK_SIZE = 7 << 20 };

static neap_heap heap;

// ---- Page faults in the parent ---------------------------------------------------------------------------

static void write_block(void *block) {
    memset(block, 1, BLOCK_SIZE);
}

static void do_nothing(const void *unused) {
    (void)unused;
}

static void fork_and_wait(void) {
    assert_int_equal(run_in_child(do_nothing, NULL).status, 0);
}

static void spawn_and_wait(void) {
    pid_t child;
    assert_int_equal(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ), 0);
    assert_int_equal(waitpid(child, NULL, 0), child);
}

static uint64_t faults_after(void (*start_child)(void), void *buffer) {
    only_if(!NEAP_SANITIZED);
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = HEAP_SIZE, .buffer = buffer}));
    void *block = neap_heap_alloc(&heap, BLOCK_SIZE, 16);
    require(block);
    count_page_faults(write_block, block);
    start_child();
    uint64_t faults = count_page_faults(write_block, block);
    neap_heap_destroy(&heap);
    return faults;
}

TEST(after_a_fork_the_parent_faults_again_though_the_child_has_gone) {
    assert_true(faults_after(fork_and_wait, NULL) >= BLOCK_SIZE / (2 * MIB)); // even on huge pages
}

TEST(after_posix_spawn_it_does_not) {
    assert_int_equal(faults_after(spawn_and_wait, NULL), 0);
}

TEST(nor_on_a_buffer_that_children_do_not_get) {
    void *buffer = mmap(NULL, HEAP_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(buffer != MAP_FAILED && madvise(buffer, HEAP_SIZE, MADV_DONTFORK) == 0);
    assert_int_equal(faults_after(fork_and_wait, buffer), 0);
    munmap(buffer, HEAP_SIZE);
}

// ---- A lock in the child ---------------------------------------------------------------------------------

static sem_t has_entered, may_leave;
static atomic_bool is_done;

static bool wait_inside(const neap_heap_block *block, void *unused) {
    (void)block, (void)unused;
    sem_post(&has_entered);
    sem_wait(&may_leave);
    return false;
}

static void *hold_the_lock(void *unused) {
    neap_heap_walk(&heap, wait_inside, NULL);
    return unused;
}

static void allocate_within_50_ms(const void *unused) {
    (void)unused;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    (void)neap_heap_alloc(&heap, 64, 16);
}

static void *keep_busy(void *unused) {
    while (!is_done)
        neap_heap_free(&heap, neap_heap_alloc(&heap, 5000, 16));
    return unused;
}

static pthread_t start_on_locked_heap(void *(*work)(void *)) {
    only_if(!NEAP_SANITIZED); // whose own locks a fork may catch held
    require_ok(neap_heap_init(&heap, &(neap_desc){.size = HEAP_SIZE, .flags = NEAP_LOCKED}));
    pthread_t thread;
    require(pthread_create(&thread, NULL, work, NULL) == 0);
    return thread;
}

TEST(a_child_waits_for_ever_if_another_thread_held_the_lock) {
    require(sem_init(&has_entered, 0, 0) == 0 && sem_init(&may_leave, 0, 0) == 0);
    pthread_t holder = start_on_locked_heap(hold_the_lock);
    sem_wait(&has_entered);
    int status = run_in_child(allocate_within_50_ms, NULL).status;
    sem_post(&may_leave);
    pthread_join(holder, NULL);
    neap_heap_destroy(&heap);
    assert_int_equal(status, 128 + SIGALRM);
}

static bool fork_now(const neap_heap_block *block, void *child) {
    (void)block;
    *(pid_t *)child = fork();
    return false;
}

TEST(a_child_that_is_forked_inside_a_walk_gets_a_whole_heap_and_its_lock) {
    pthread_t worker = start_on_locked_heap(keep_busy);
    int failures = 0;
    for (int i = 0; i < 100 && failures == 0; i++) {
        pid_t child = -1;
        neap_heap_walk(&heap, fork_now, &child);
        if (child == 0) {
            alarm(20);
            _exit(!(neap_heap_alloc(&heap, 64, 16) && neap_heap_validate(&heap)));
        }
        int status;
        failures += child < 0 || waitpid(child, &status, 0) != child || status != 0;
    }
    is_done = true;
    pthread_join(worker, NULL);
    neap_heap_destroy(&heap);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_a_fork_the_parent_faults_again_though_the_child_has_gone),
        cmocka_unit_test(after_posix_spawn_it_does_not),
        cmocka_unit_test(nor_on_a_buffer_that_children_do_not_get),
        cmocka_unit_test(a_child_waits_for_ever_if_another_thread_held_the_lock),
        cmocka_unit_test(a_child_that_is_forked_inside_a_walk_gets_a_whole_heap_and_its_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
