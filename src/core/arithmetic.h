// Arithmetic on sizes that saturates where it would overflow.
#ifndef NEAP_SRC_CORE_ARITHMETIC_H
#define NEAP_SRC_CORE_ARITHMETIC_H

#include <neap/layout.h>

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline size_t add_size(size_t a, size_t b) {
    return b > SIZE_MAX - a ? SIZE_MAX : a + b;
}

static inline uint64_t add_u64(uint64_t a, uint64_t b) {
    return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

/// The bytes from `value` up to a multiple of `align`, a power of two.
static inline size_t padding_for(uintptr_t value, size_t align) {
    return (size_t)(0 - value) & (align - 1);
}

static inline size_t round_up(size_t size, size_t align) {
    return add_size(size, padding_for(size, align));
}

#endif
