#include "support/test.h"

#include <inttypes.h>

// Calls `test`, and returns when that does or when it calls leave_test.
#ifdef __wasi__
// WASI has no longjmp, but an exception of the host unwinds it: platforms/run-wasm brings these two.
__attribute__((import_module("test"), import_name("enter"))) void enter_test(void (*test)(void));
__attribute__((import_module("test"), import_name("leave"), noreturn)) void leave_test(void);
#else
static jmp_buf after_test;

static void enter_test(void (*test)(void)) {
    if (setjmp(after_test) == 0)
        test();
}

static _Noreturn void leave_test(void) {
    longjmp(after_test, 1);
}
#endif

static const struct CMUnitTest *current;
static bare_outcome current_outcome;
static void *group_state;

static void run_current(void) {
    void *state = group_state;
    current->test_func(&state);
}

int bare_run(const struct CMUnitTest *tests, size_t count, int (*setup)(void **), int (*teardown)(void **)) {
    static const char *const words[] = {"OK", "SKIPPED", "FAILED"};
    int failures = 0;
    group_state = NULL;
    if (setup && setup(&group_state) != 0)
        return 1;
    for (current = tests; current < tests + count; current++) {
        current_outcome = BARE_PASSED;
        enter_test(run_current);
        failures += current_outcome == BARE_FAILED;
        printf("[ %8s ] %s\n", words[current_outcome], current->name);
        fflush(stdout);
    }
    return failures + (teardown && teardown(&group_state) != 0);
}

void bare_end_test(bare_outcome outcome) {
    current_outcome = outcome;
    leave_test();
}

void bare_expect(int holds, const char *claim, const char *file, int line) {
    if (!holds)
        fail_msg("%s:%d: %s does not hold\n", file, line, claim);
}

void bare_expect_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line) {
    if (value < least || value > most)
        fail_msg("%s:%d: %" PRIu64 " is not from %" PRIu64 " to %" PRIu64 "\n", file, line, value, least,
                 most);
}
