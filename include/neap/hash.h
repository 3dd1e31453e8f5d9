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

// Spreads each bit of `value` over the upper half of the result. No two values give the same one. The factors
// are the fractions of the golden ratio and of the square root of 3. Without any one of these steps, keys of
// some strides crowd together.
static inline uint64_t neap_hash_spread_(uint64_t value) {
    value ^= value >> 32;
    value *= UINT64_C(0x9E3779B97F4A7C15);
    value ^= value >> 32;
    return value * UINT64_C(0xBB67AE8584CAA73B);
}

static inline uint64_t neap_hash_combine(uint64_t hash, uint64_t field) {
    hash = neap_hash_spread_(hash + 1);
    return (hash ^ (hash >> 32)) + field;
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
