// What several of the library's tests share.
#ifndef NEAP_TESTS_LIBRARY_FIXTURES_H
#define NEAP_TESTS_LIBRARY_FIXTURES_H

#include "support/memory.h"
#include "support/test.h"

#include <neap/arena.h>
#include <stdio.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/// Compares every field: one that is not named must be zero.
#define assert_stats(actual, ...)                                                                            \
    do {                                                                                                     \
        neap_stats got = (actual), expected = {__VA_ARGS__};                                                 \
        assert_int_equal(got.capacity, expected.capacity);                                                   \
        assert_int_equal(got.used, expected.used);                                                           \
        assert_int_equal(got.peak, expected.peak);                                                           \
        assert_int_equal(got.allocs, expected.allocs);                                                       \
        assert_int_equal(got.failures, expected.failures);                                                   \
        assert_int_equal(got.evictions, expected.evictions);                                                 \
        assert_int_equal(got.wanted, expected.wanted);                                                       \
        assert_int_equal(got.overflows, expected.overflows);                                                 \
        assert_int_equal(got.overflow_used, expected.overflow_used);                                         \
        assert_int_equal(got.overflow_peak, expected.overflow_peak);                                         \
    } while (0)

#define require_ok(call) require((call) == NEAP_OK)

static inline void init_arena_on(neap_arena *arena, void *buffer, size_t size) {
    require_ok(neap_arena_init(arena, &(neap_desc){.buffer = buffer, .size = size}));
}

/// A block that must be granted, with every byte set to `fill`.
static inline unsigned char *filled_block(neap_arena *arena, size_t size, size_t align, int fill) {
    void *block = neap_arena_alloc(arena, size, align);
    require(block);
    return memset(block, fill, size);
}

static inline bool is_filled_with(const void *block, size_t size, int fill) {
    for (size_t i = 0; i < size; i++)
        if (((const unsigned char *)block)[i] != (unsigned char)fill)
            return false;
    return true;
}

/// The `user` of log_refusal.
typedef struct {
    unsigned count;
    char name[NEAP_NAME_SIZE]; ///< this and the rest are the last refusal's
    uint64_t size, align;
} refusal_log;

static inline void log_refusal(const neap_refusal *refusal, void *user) {
    refusal_log *log = user;
    log->count++;
    log->size = refusal->size;
    log->align = refusal->align;
    snprintf(log->name, sizeof log->name, "%s", refusal->name);
}

#endif
