// Calls at the edges of a process's and a thread's life.
#include "process.h"

#include <limits.h>
#include <malloc.h>
#include <neap/malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

static void use_malloc(void) {
    for (size_t size = 1; size < MIB; size *= 7)
        free(realloc(filled(size, 3), 2 * size));
}

static pthread_t start(void *(*run)(void *), void *argument) {
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

// These handlers come before neap's, so they run while it holds its locks.
static void *early_block;

static void before_constructors(void) {
    pthread_atfork(use_malloc, use_malloc, use_malloc);
    early_block = filled(100, 9);
}
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = before_constructors;

TEST(a_call_before_any_constructor_is_served_and_reads_the_settings) {
    assert_true(is_filled(early_block, 100, 9));
    free(early_block);
    assert_int_equal(neap_malloc_stats().capacity, 1536 * MIB); // from CMakeLists.txt
}

static pthread_key_t key;

static void allocate_in_every_round(void *block) {
    size_t round = *(unsigned char *)block;
    free(block);
    use_malloc();
    if (round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, filled(50, (int)round + 1));
}

static void *hand_on(void *block) {
    free(block);
    pthread_setspecific(key, filled(50, 1));
    return filled(300, 1);
}

TEST_APART(thousands_of_short_threads_with_late_destructors_leave_nothing) {
    void *block = NULL;
    uint64_t used = 0, mapped = 0;
    pthread_key_create(&key, allocate_in_every_round);
    for (int i = 0; i < 2000; i++) {
        pthread_join(start(hand_on, block), &block);
        if (i == 10) {
            used = neap_malloc_stats().used;
            mapped = status_number("VmSize:");
        }
    }
    MUST(neap_malloc_stats().used == used && status_number("VmSize:") <= mapped + 4096);
}

static atomic_bool is_over;

static void *churn(void *unused) {
    static void *_Atomic shared[64];
    for (uint64_t seed = (uintptr_t)&unused; !is_over;) {
        size_t size =
            random_below(&seed, 500) == 0 ? 33 * MIB : random_below(&seed, 8U << random_below(&seed, 16));
        free(atomic_exchange(&shared[random_below(&seed, COUNT_OF(shared))], malloc(size)));
    }
    return unused;
}

// Each holds one of the C library's locks that fork needs too.
static void *use_streams(void *text) {
    FILE *stream = fmemopen(text, strlen(text), "r");
    while (!is_over) {
        char *line = NULL;
        rewind(stream);
        MUST(getline(&line, &(size_t){0}, stream) > 0 && fflush(NULL) == 0);
        free(line);
    }
    return NULL;
}

static void *fork_often(void *unused) {
    for (int i = 0, status; i < 15; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            use_malloc();
            free(malloc(40 * MIB));
            malloc_trim(0);
            _exit(0);
        }
        MUST(waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

TEST_APART(threads_fork_while_others_allocate) {
    static char text[100000];
    memset(text, 'x', sizeof text - 1);
    alarm(120);
    pthread_t others[] = {start(churn, NULL), start(churn, NULL), start(use_streams, text),
                          start(use_streams, text)};
    pthread_t second = start(fork_often, NULL);
    fork_often(NULL);
    pthread_join(second, NULL);
    is_over = true;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        pthread_join(others[i], NULL);
}

static void start_keeper(void) {
    free(malloc(40 * MIB));
    MUST(status_number("Threads:") == 2);
}

TEST_APART(the_keeper_takes_no_signal) {
    sigset_t set;
    start_keeper();
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    MUST(sigwaitinfo(&set, NULL) == SIGUSR1);
}

TEST_APART(a_child_gets_its_own_keeper_which_ends_with_the_first_thread) {
    start_keeper();
    pid_t child = fork();
    if (child == 0) {
        start_keeper();
        pthread_exit(NULL);
    }
    int status;
    EVENTUALLY(waitpid(child, &status, WNOHANG) == child);
    MUST(status == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_before_any_constructor_is_served_and_reads_the_settings),
        cmocka_unit_test(thousands_of_short_threads_with_late_destructors_leave_nothing),
        cmocka_unit_test(threads_fork_while_others_allocate),
        cmocka_unit_test(the_keeper_takes_no_signal),
        cmocka_unit_test(a_child_gets_its_own_keeper_which_ends_with_the_first_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
