// What the tests of neap::malloc ask about their own process.
#ifndef NEAP_TESTS_MALLOC_PROCESS_H
#define NEAP_TESTS_MALLOC_PROCESS_H

#include "support/child.h"
#include "support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

/// For a child, where cmocka's assertions would go on with the next case.
#define MUST(condition)                                                                                      \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition), _exit(1)))

/// Defines a case that runs in a process of its own, and must write `errors` and end with `status`.
#define TEST_APART_ENDING(name, status, errors)                                                              \
    static void name##_work(const void *unused);                                                             \
    TEST(name) {                                                                                             \
        expect_outcome(run_in_child(name##_work, NULL), status, errors);                                     \
    }                                                                                                        \
    static void name##_work(const void *unused __attribute__((unused)))

#define TEST_APART(name) TEST_APART_ENDING(name, 0, "")

/// `errors` is a part of what it wrote, which must occur once; "" means that it wrote nothing.
static inline void expect_outcome(child_outcome outcome, int status, const char *errors) {
    const char *found = strstr(outcome.errors, errors);
    if (*errors == '\0' || !found || strstr(found + 1, errors))
        assert_string_equal(outcome.errors, errors);
    if (outcome.status != status)
        fail_msg("status %d after: %s", outcome.status, outcome.errors);
}

/// A number in /proc/self/status, read with no call of malloc.
static inline size_t status_number(const char *key) {
    char text[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);
    MUST(read(file, text, sizeof text - 1) > 0 && strstr(text, key));
    close(file);
    return strtoul(strstr(text, key) + strlen(key), NULL, 10);
}

static inline size_t resident_bytes(void) {
    return status_number("RssAnon:") << 10;
}

/// Waits for what another thread brings about. The limit of 20 s is only for a failure.
#define EVENTUALLY(condition)                                                                                \
    for (int naps = 0; !(condition); usleep(5000))                                                           \
    MUST(naps++ < 4000 && #condition)

static inline bool is_filled(const void *block, size_t size, int byte) {
    const unsigned char *bytes = (const unsigned char *)block;
    return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline void *filled(size_t size, int byte) {
    void *block = malloc(size);
    MUST(block);
    return memset(block, byte, size);
}

#endif
