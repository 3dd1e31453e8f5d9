// Hashes for a map's keys. They are fast, and make no stand against keys that were chosen to collide. Their
// values may change between releases, so do not store them.
#ifndef NEAP_HASH_H
#define NEAP_HASH_H

#include <neap/detail/bytes.h>

NEAP_BEGIN_C_

/// Adds a field to a hash, which may start as 0 or as the first field:
/// `neap_hash_combine(key.level, neap_hash_text(key.name))`. The order matters.
static inline uint64_t neap_hash_combine(uint64_t hash, uint64_t field);

/// The bytes may lie at any address. With a `size` of 0, `bytes` may be NULL.
static inline uint64_t neap_hash_bytes(const void *bytes, size_t size);

/// The hash of the bytes before the terminator.
static inline uint64_t neap_hash_text(const char *text);

// ---- Inline paths ----------------------------------------------------------------------------------------

// The upper half of a 128-bit product, from products of 32-bit halves.
static inline uint64_t neap_upper_product_(uint64_t a, uint64_t b) {
    const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    const uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

// Multiplies by the fraction of the golden ratio, and lays the product's two halves over each other.
static inline uint64_t neap_hash_fold_(uint64_t value) {
    const uint64_t factor = UINT64_C(0x9E3779B97F4A7C15);
#if defined(__SIZEOF_INT128__) && !defined(__wasm__) && !defined(__CUDACC__)
    const __uint128_t product = (__uint128_t)value * factor;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    return (value * factor) ^ neap_upper_product_(value, factor);
#endif
}

// Spreads each bit of `value` over the whole result. After only one fold, keys of some strides would still
// crowd together.
static inline uint64_t neap_hash_spread_(uint64_t value) {
    return neap_hash_fold_(neap_hash_fold_(value));
}

static inline uint64_t neap_hash_combine(uint64_t hash, uint64_t field) {
    return neap_hash_spread_(hash + 1) + field;
}

// Up to eight bytes as a number, which differs for any other bytes of that size.
static inline uint64_t neap_hash_word_(const unsigned char *bytes, size_t size) {
    uint64_t word;
    uint32_t first, last;
    if (size == 8) {
        memcpy(&word, bytes, 8);
    } else if (size >= 4) {
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + size - 4, 4);
        word = size == 4 ? first : first | (uint64_t)last << 32;
    } else {
        word = size == 0 ? 0 : bytes[0] | (uint64_t)bytes[size / 2] << 8 | (uint64_t)bytes[size - 1] << 16;
    }
    return word;
}

static inline uint64_t neap_hash_bytes(const void *bytes, size_t size) {
    const unsigned char *next = (const unsigned char *)bytes;
    uint64_t hash = size;
    for (; size > 8; size -= 8, next += 8)
        hash = neap_hash_combine(hash, neap_hash_word_(next, 8));
    return neap_hash_combine(hash, neap_hash_word_(next, size));
}

static inline uint64_t neap_hash_text(const char *text) {
    return neap_hash_bytes(text, neap_text_length_(text));
}

NEAP_END_C_
#endif
