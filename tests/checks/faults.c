// The check of stale pointers beside a program's own handlers, and what it costs in memory.
#include "support/child.h"
#include "support/test.h"

#include <neap/neap.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OWN_HANDLER_RAN = 7 };

static neap_arena arena;
static volatile char *volatile stale, *volatile guard_page;
static struct sigaction displaced;
static sigjmp_buf escape;

static void make_stale_pointer(neap_misuse_handler *on_misuse) {
    neap_desc desc = {.size = 1 << 20, .checks = NEAP_CHECK_STALE, .on_misuse = on_misuse};
    if (!stale && neap_arena_init(&arena, &desc) != NEAP_OK)
        _exit(99);
    stale = neap_arena_alloc(&arena, 1, 1);
    neap_arena_reset(&arena);
}

static void fault_elsewhere(void) {
    guard_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *guard_page = 1;
}

static void install(void (*handler)(int, siginfo_t *, void *)) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, &displaced);
}

static void mend_guard_page(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    if (info->si_addr != guard_page)
        _exit(OWN_HANDLER_RAN);
    mprotect((void *)guard_page, 1, PROT_READ | PROT_WRITE);
}

static void log_and_pass_on(int number, siginfo_t *info, void *context) {
    fputs("own handler\n", stderr); // NOLINT(bugprone-signal-handler): the fault is this test's own
    displaced.sa_sigaction(number, info, context);
}

static child_outcome run(void (*work)(const void *)) {
    only_if(!NEAP_SANITIZED); // they handle faults themselves
    return run_in_child(work, NULL);
}

static void with_no_handler(const void *unused) {
    (void)unused;
    make_stale_pointer(NULL);
    fault_elsewhere();
}

static void with_a_sent_signal(const void *unused) {
    (void)unused;
    make_stale_pointer(NULL);
    raise(SIGSEGV);
}

TEST(another_fault_still_ends_the_program) {
    child_outcome outcome = run(with_no_handler);
    assert_int_equal(outcome.status, 128 + SIGSEGV);
    assert_string_equal(outcome.errors, "");
    assert_int_equal(run(with_a_sent_signal).status, 128 + SIGSEGV);
}

static void with_an_earlier_handler(const void *unused) {
    (void)unused;
    install(mend_guard_page);
    make_stale_pointer(NULL);
    fault_elsewhere();
    fault_elsewhere();
    *stale = 1;
}

static void with_a_later_handler(const void *unused) {
    (void)unused;
    make_stale_pointer(NULL);
    install(mend_guard_page);
    make_stale_pointer(NULL);
    fault_elsewhere();
    make_stale_pointer(NULL);
    *stale = 1;
}

TEST(the_programs_handler_gets_its_own_faults_and_neap_the_stale_ones) {
    child_outcome earlier = run(with_an_earlier_handler), later = run(with_a_later_handler);
    assert_int_equal(earlier.status, 128 + SIGABRT);
    assert_non_null(strstr(earlier.errors, "a block from frame 0 in frame 1"));
    assert_int_equal(later.status, 128 + SIGABRT);
    assert_non_null(strstr(later.errors, "a block from frame 2 in frame 3"));
}

static void with_a_handler_that_passes_faults_on(const void *unused) {
    (void)unused;
    make_stale_pointer(NULL);
    install(log_and_pass_on);
    make_stale_pointer(NULL);
    fault_elsewhere();
}

TEST(a_handler_that_calls_neaps_runs_once) {
    child_outcome outcome = run(with_a_handler_that_passes_faults_on);
    assert_int_equal(outcome.status, 128 + SIGSEGV);
    assert_string_equal(outcome.errors, "own handler\n");
}

static void after_destroy(const void *unused) {
    (void)unused;
    install(mend_guard_page);
    make_stale_pointer(NULL);
    neap_arena_destroy(&arena);
    install(mend_guard_page);
    _exit(displaced.sa_sigaction == mend_guard_page ? 0 : 1);
}

TEST(the_last_destroy_puts_the_programs_handler_back) {
    assert_int_equal(run(after_destroy).status, 0);
}

static void jump_out(const neap_misuse *misuse, void *user) {
    (void)user;
    if (misuse->check == NEAP_CHECK_STALE && misuse->address == stale)
        siglongjmp(escape, 1);
}

static void with_a_misuse_handler_that_jumps(const void *unused) {
    (void)unused;
    static int caught;
    make_stale_pointer(jump_out);
    caught += sigsetjmp(escape, 0);
    if (caught < 2)
        *stale = 1;
    _exit(caught);
}

TEST(the_misuse_handler_may_jump_out_again_and_again) {
    assert_int_equal(run(with_a_misuse_handler_that_jumps).status, 2);
}

static long resident_pages(void) {
    long pages[2] = {0};
    FILE *statm = fopen("/proc/self/statm", "r");
    require(statm);
    assert_int_equal(fscanf(statm, "%ld %ld", &pages[0], &pages[1]), 2);
    fclose(statm);
    return pages[1];
}

TEST(resident_memory_stays_that_of_one_arena) {
    only_if(!NEAP_SANITIZED); // their shadow memory is resident too
    enum { SIZE = 4 << 20 };
    long before = resident_pages();
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.size = SIZE, .checks = NEAP_CHECK_STALE}),
                     NEAP_OK);
    for (int frame = 0; frame < 200; frame++) {
        memset(neap_arena_alloc(&arena, SIZE, 1), 1, SIZE);
        neap_arena_reset(&arena);
    }
    assert_in_range((resident_pages() - before) * sysconf(_SC_PAGESIZE), SIZE / 2, 2 * SIZE);
    neap_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_fault_still_ends_the_program),
        cmocka_unit_test(the_programs_handler_gets_its_own_faults_and_neap_the_stale_ones),
        cmocka_unit_test(a_handler_that_calls_neaps_runs_once),
        cmocka_unit_test(the_last_destroy_puts_the_programs_handler_back),
        cmocka_unit_test(the_misuse_handler_may_jump_out_again_and_again),
        cmocka_unit_test(resident_memory_stays_that_of_one_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
