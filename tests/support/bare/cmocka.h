// As much of cmocka's interface as the library's tests use, for the platforms that it has no package for.
#ifndef NEAP_TESTS_BARE_CMOCKA_H
#define NEAP_TESTS_BARE_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
};

/// Returns how many of the tests failed.
int bare_run(const struct CMUnitTest *tests, size_t count, int (*setup)(void **), int (*teardown)(void **));

typedef enum { BARE_PASSED, BARE_SKIPPED, BARE_FAILED } bare_outcome;
__attribute__((noreturn)) void bare_end_test(bare_outcome outcome);

void bare_expect(int holds, const char *claim, const char *file, int line);
void bare_expect_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line);

static inline void bare_expect_equal(uint64_t a, uint64_t b, const char *file, int line) {
    bare_expect_range(a, b, b, file, line);
}

#define cmocka_unit_test(function)                                                                           \
    { #function, function }
#define _cmocka_run_group_tests(group, tests, count, setup, teardown)                                        \
    ((void)(group), bare_run(tests, count, setup, teardown))

#define print_message printf
#define _skip(file, line) bare_end_test(BARE_SKIPPED)
#define fail() bare_end_test(BARE_FAILED)
#define fail_msg(...) (printf(__VA_ARGS__), fail())

#define assert_true(claim) bare_expect(!!(claim), #claim, __FILE__, __LINE__)
#define assert_false(claim) assert_true(!(claim))
#define assert_non_null assert_true
#define assert_null assert_false
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_int_equal(a, b) bare_expect_equal((uint64_t)(a), (uint64_t)(b), __FILE__, __LINE__)
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_in_range(value, least, most)                                                                  \
    bare_expect_range((uint64_t)(value), (uint64_t)(least), (uint64_t)(most), __FILE__, __LINE__)

#endif
