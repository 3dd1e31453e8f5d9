// Little-endian numbers at any address.
#ifndef NEAP_SRC_ITEMS_LITTLE_ENDIAN_H
#define NEAP_SRC_ITEMS_LITTLE_ENDIAN_H

#include <neap/detail/bytes.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define IS_LITTLE_ENDIAN false
#define LITTLE_ENDIAN_U32(number) __builtin_bswap32(number)
#define LITTLE_ENDIAN_U64(number) __builtin_bswap64(number)
#else
#define IS_LITTLE_ENDIAN true
#define LITTLE_ENDIAN_U32(number) (number)
#define LITTLE_ENDIAN_U64(number) (number)
#endif

static inline uint32_t load_little_u32(const unsigned char *at) {
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return LITTLE_ENDIAN_U32(number);
}

static inline uint64_t load_little_u64(const unsigned char *at) {
    uint64_t number;
    memcpy(&number, at, sizeof number);
    return LITTLE_ENDIAN_U64(number);
}

static inline void store_little_u32(unsigned char *at, uint32_t number) {
    number = LITTLE_ENDIAN_U32(number);
    memcpy(at, &number, sizeof number);
}

static inline void store_little_u64(unsigned char *at, uint64_t number) {
    number = LITTLE_ENDIAN_U64(number);
    memcpy(at, &number, sizeof number);
}

/// Copies `size` bytes of 32-bit numbers, to or from little-endian.
static inline void copy_little_u32s(void *to, const void *from, size_t size) {
    memcpy(to, from, size);
    for (unsigned char *at = to; !IS_LITTLE_ENDIAN && size > 0; at += 4, size -= 4) {
        uint32_t number = load_little_u32(at);
        memcpy(at, &number, sizeof number);
    }
}

#endif
