// Sizes, alignments and cache lines.
#ifndef NEAP_LAYOUT_H
#define NEAP_LAYOUT_H

#include <neap/detail/compiler.h>

NEAP_BEGIN_C_

/// The size and alignment of one item.
typedef struct {
    size_t size, align;
} neap_layout;

static inline neap_layout neap_layout_of(size_t size, size_t align) {
    neap_layout layout = {size, align};
    return layout;
}

/// The neap_layout of the type `T`.
#define NEAP_LAYOUT(T) neap_layout_of(sizeof(T), alignof(T))
/// NEAP_LAYOUT for static initialisers.
#define NEAP_LAYOUT_INIT(T)                                                                                  \
    { sizeof(T), alignof(T) }

/// Fail the build when a struct's size or alignment drifts.
#define NEAP_ASSERT_SIZE(T, bytes) NEAP_STATIC_ASSERT_(sizeof(T) == (bytes), #T " is not " #bytes " bytes")
#define NEAP_ASSERT_FITS(T, bytes) NEAP_STATIC_ASSERT_(sizeof(T) <= (bytes), #T " is over " #bytes " bytes")
#define NEAP_ASSERT_ALIGN(T, bytes)                                                                          \
    NEAP_STATIC_ASSERT_(alignof(T) == (bytes), #T " is not aligned to " #bytes)

/// Whether `align` is an alignment that neap accepts. Zero is not.
static inline bool neap_is_power_of_two(size_t align) {
    return align != 0 && (align & (align - 1)) == 0;
}

/// The last multiple of `align`, a power of two, at or below `value`.
static inline size_t neap_align_down(size_t value, size_t align) {
    return value & ~(align - 1);
}

/// The first multiple of `align`, a power of two, at or above `value`; 0 if that is past SIZE_MAX.
static inline size_t neap_align_up(size_t value, size_t align) {
    return neap_align_down(value + (align - 1), align);
}

/// Whether `address` is a multiple of `align`, a power of two.
static inline bool neap_is_aligned(const void *address, size_t align) {
    return ((uintptr_t)address & (align - 1)) == 0;
}

#if (defined(__APPLE__) && defined(__aarch64__)) || defined(__powerpc64__)
#define NEAP_CACHE_LINE 128
#else
#define NEAP_CACHE_LINE 64
#endif

/// A counter alone on its cache line: in an array with one for each worker, nobody slows a neighbour.
typedef struct {
    alignas(NEAP_CACHE_LINE) uint64_t value;
} neap_counter;

/// The total of `count` counters. Call it while no worker writes to them.
static inline uint64_t neap_counter_sum(const neap_counter *counters, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += counters[i].value;
    return sum;
}

NEAP_END_C_
#endif
