// Runs each of a gallery's bugs under everything that should find it, and under what should not.
#include "gallery.h"
#include "support/child.h"
#include "support/test.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum { ALONE, UNDER_ASAN, UNDER_VALGRIND } tool;

typedef struct {
    const planted_bug *bug;
    tool under;
    const char *checks;
} trial;

enum { FOUND_BY_TOOL = 42 };

static void start_trial(const void *context) {
    const trial *it = context;
    setenv("NEAP_CHECKS", it->checks, 1);
    setenv("ASAN_OPTIONS", "exitcode=42:symbolize=0", 1);
    if (it->under == UNDER_VALGRIND)
        execl(VALGRIND, VALGRIND, "--quiet", "--error-exitcode=42", "--read-inline-info=no", PLAIN_PROGRAM,
              it->bug->name, NULL);
    else
        execl(it->under == UNDER_ASAN ? ASAN_PROGRAM : PLAIN_PROGRAM, "gallery", it->bug->name, NULL);
    _exit(97);
}

static void expect(trial it, int status, const char *pattern) {
    if (it.under == UNDER_VALGRIND && VALGRIND[0] == '\0')
        return;
    child_outcome outcome = run_in_child(start_trial, &it);
    if (outcome.status != status || fnmatch(pattern, outcome.errors, 0) != 0)
        fail_msg("tool %d, NEAP_CHECKS=%s: expected status %d and \"%s\", got %d and:\n%s", it.under,
                 it.checks, status, pattern, outcome.status, outcome.errors);
}

static void judge_innocent(const planted_bug *bug) {
    for (tool under = ALONE; under <= UNDER_VALGRIND; under++) {
        expect((trial){bug, under, ""}, 0, "");
        expect((trial){bug, under, "all"}, 0, "");
    }
}

static void judge_bug(void **state) {
    const planted_bug *bug = *state;
    if (bug->is_innocent) {
        judge_innocent(bug);
        return;
    }
    assert_true(bug->check || bug->is_seen_by_tools);
    if (!bug->needs_its_check)
        expect((trial){bug, ALONE, ""}, 0, "");
    if (bug->check) {
        char pattern[400];
        snprintf(pattern, sizeof pattern, "neap: %s.\n      ?*.\n", bug->diagnosis);
        bool is_leak = strcmp(bug->check, "leaks") == 0;
        int status = is_leak || bug->goes_on ? 0 : 128 + SIGABRT;
        expect((trial){bug, ALONE, bug->check}, status, pattern);
        expect((trial){bug, ALONE, "all"}, status, is_leak ? "" : pattern);
    }
    if (bug->is_seen_by_tools) {
        expect((trial){bug, UNDER_ASAN, ""}, FOUND_BY_TOOL, "*AddressSanitizer: use-after-poison*");
        expect((trial){bug, UNDER_VALGRIND, ""}, FOUND_BY_TOOL, "*Invalid * of size*");
    }
}

int main(void) {
    static struct CMUnitTest tests[100];
    size_t count = 0;
    for (const planted_bug *bug = planted_bugs; bug->name && count < COUNT_OF(tests); bug++)
        tests[count++] =
            (struct CMUnitTest){.name = bug->name, .test_func = judge_bug, .initial_state = (void *)bug};
    return run_cases("gallery", tests, count, NULL, NULL);
}
