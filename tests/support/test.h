// What every test includes: cmocka, and seeded random numbers.
#ifndef NEAP_TESTS_TEST_H
#define NEAP_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>

enum { EXIT_SKIPPED = 77 };

/// Runs the cases whose names contain NEAP_TEST_CASE, or all. Returns the program's exit status, which covers
/// earlier groups too: EXIT_SKIPPED if none failed, and one was skipped or none applied.
int run_cases(const char *group, const struct CMUnitTest *cases, size_t count, int (*setup)(void **),
              int (*teardown)(void **));

__attribute__((noreturn)) void end_case_early(bool is_skipped);
#ifdef __cplusplus
}
#endif

#undef cmocka_run_group_tests
#undef cmocka_run_group_tests_name
#define cmocka_run_group_tests(cases, ...) run_cases(#cases, cases, COUNT_OF(cases), __VA_ARGS__)
#define cmocka_run_group_tests_name(name, cases, ...) run_cases(name, cases, COUNT_OF(cases), __VA_ARGS__)

/// Ends a case for which this machine lacks something. ctest then shows its whole program as skipped.
#undef skip
#define skip() end_case_early(true)

/// Ends a case that has no meaning for this build or subject, which leaves the program's result alone.
#define only_if(applies) ((applies) ? (void)0 : end_case_early(false))

/// Defines a test for cmocka_unit_test.
#define TEST(name) static void name(void **state __attribute__((unused)))

/// assert_true, in a form from which the static analyser sees that a failure does not return.
#define require(condition) ((condition) ? (void)0 : (assert_true(false && #condition), __builtin_trap()))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/// The next number of the sequence that began with `*seed`: a 64-bit LCG's high half.
static inline uint32_t random_next(uint64_t *seed) {
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 32);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)((uint64_t)random_next(seed) * limit >> 32);
}

#endif
