// Atomic operations on plain integer fields, since public structs hold no _Atomic.
//
// Every read-modify-write both acquires and releases. Declare a 64-bit field alignas(8): 32-bit x86 would
// give it 4.
#ifndef NEAP_SRC_CORE_ATOMIC_H
#define NEAP_SRC_CORE_ATOMIC_H

#include "arithmetic.h"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>

// Interlocked intrinsics are full barriers. Volatile accesses are whole but unordered, and x86 orders them
// enough once the compiler does.
static inline void order_accesses(void) {
#if defined(_M_ARM64) || defined(_M_ARM64EC)
    __dmb(_ARM64_BARRIER_ISH);
#else
    _ReadWriteBarrier();
#endif
}

static inline void order_for_compiler(void) {
    _ReadWriteBarrier();
}

static inline unsigned char load_relaxed_u8(const unsigned char *field) {
    return *(const volatile unsigned char *)field;
}

static inline void store_relaxed_u8(unsigned char *field, unsigned char value) {
    *(volatile unsigned char *)field = value;
}

static inline void pause_spinning(void) {
#if defined(_M_ARM64) || defined(_M_ARM64EC)
    __yield();
#else
    _mm_pause();
#endif
}

#define DEFINE_ATOMICS(bits, Native, compare_exchange)                                                       \
    static inline uint##bits##_t load_relaxed_u##bits(const uint##bits##_t *field) {                         \
        return (uint##bits##_t)__iso_volatile_load##bits((const volatile __int##bits *)field);               \
    }                                                                                                        \
    static inline uint##bits##_t load_acquire_u##bits(const uint##bits##_t *field) {                         \
        uint##bits##_t value = load_relaxed_u##bits(field);                                                  \
        order_accesses();                                                                                    \
        return value;                                                                                        \
    }                                                                                                        \
    static inline void store_relaxed_u##bits(uint##bits##_t *field, uint##bits##_t value) {                  \
        __iso_volatile_store##bits((volatile __int##bits *)field, (__int##bits)value);                       \
    }                                                                                                        \
    static inline void store_release_u##bits(uint##bits##_t *field, uint##bits##_t value) {                  \
        order_accesses();                                                                                    \
        store_relaxed_u##bits(field, value);                                                                 \
    }                                                                                                        \
    static inline bool compare_swap_u##bits(uint##bits##_t *field, uint##bits##_t *seen,                     \
                                            uint##bits##_t value) {                                          \
        Native expected = (Native)(*seen);                                                                   \
        *seen = (uint##bits##_t)compare_exchange((volatile Native *)field, (Native)value, expected);         \
        return *seen == (uint##bits##_t)expected;                                                            \
    }                                                                                                        \
    static inline uint##bits##_t fetch_add_u##bits(uint##bits##_t *field, uint##bits##_t amount) {           \
        uint##bits##_t seen = load_relaxed_u##bits(field);                                                   \
        while (!compare_swap_u##bits(field, &seen, seen + amount)) {                                         \
        }                                                                                                    \
        return seen;                                                                                         \
    }

DEFINE_ATOMICS(32, long, _InterlockedCompareExchange)
DEFINE_ATOMICS(64, __int64, _InterlockedCompareExchange64)

#else

/// Keeps the compiler from moving an access across it. The processor still may.
static inline void order_for_compiler(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline unsigned char load_relaxed_u8(const unsigned char *field) {
    return __atomic_load_n(field, __ATOMIC_RELAXED);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
static inline void store_relaxed_u8(unsigned char *field, unsigned char value) {
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
}

/// For the body of a loop that waits for another thread.
static inline void pause_spinning(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// On 32-bit x86, clang calls libatomic for a pointer that promises only the usual 4 bytes of alignment.
typedef uint32_t aligned_u32;
typedef uint64_t aligned_u64 __attribute__((__aligned__(8)));

/// compare_swap stores `value` if the field holds `*seen`. If not, and only then, it returns false and sets
/// `*seen` to what the field holds. fetch_add wraps, and returns the old value.
#define DEFINE_ATOMICS(bits)                                                                                 \
    static inline uint##bits##_t load_relaxed_u##bits(const uint##bits##_t *field) {                         \
        return __atomic_load_n((const aligned_u##bits *)field, __ATOMIC_RELAXED);                            \
    }                                                                                                        \
    static inline uint##bits##_t load_acquire_u##bits(const uint##bits##_t *field) {                         \
        return __atomic_load_n((const aligned_u##bits *)field, __ATOMIC_ACQUIRE);                            \
    }                                                                                                        \
    static inline void store_relaxed_u##bits(uint##bits##_t *field, uint##bits##_t value) {                  \
        __atomic_store_n((aligned_u##bits *)field, value, __ATOMIC_RELAXED);                                 \
    }                                                                                                        \
    static inline void store_release_u##bits(uint##bits##_t *field, uint##bits##_t value) {                  \
        __atomic_store_n((aligned_u##bits *)field, value, __ATOMIC_RELEASE);                                 \
    }                                                                                                        \
    static inline bool compare_swap_u##bits(uint##bits##_t *field, uint##bits##_t *seen,                     \
                                            uint##bits##_t value) {                                          \
        return __atomic_compare_exchange_n((aligned_u##bits *)field, seen, value, false, __ATOMIC_ACQ_REL,   \
                                           __ATOMIC_ACQUIRE);                                                \
    }                                                                                                        \
    static inline uint##bits##_t fetch_add_u##bits(uint##bits##_t *field, uint##bits##_t amount) {           \
        return __atomic_fetch_add((aligned_u##bits *)field, amount, __ATOMIC_ACQ_REL);                       \
    }

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through them
DEFINE_ATOMICS(32)
DEFINE_ATOMICS(64)
// NOLINTEND(readability-non-const-parameter)

#endif
#undef DEFINE_ATOMICS

/// Raises the field to at least `value`.
static inline void raise_to_u64(uint64_t *field, uint64_t value) {
    uint64_t seen = load_relaxed_u64(field);
    while (seen < value && !compare_swap_u64(field, &seen, value)) {
    }
}

/// Adds without wrapping, and returns the new value.
static inline uint64_t add_saturating_u64(uint64_t *field, uint64_t amount) {
    uint64_t seen = load_relaxed_u64(field);
    while (!compare_swap_u64(field, &seen, add_u64(seen, amount))) {
    }
    return add_u64(seen, amount);
}

#endif
