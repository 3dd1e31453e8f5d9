// Finds a hole by its size in constant time, for heaps and ranges.
//
// Each size below 32 has a bin, and each doubling above has 16, so a bin's holes differ by less than 1/16.
// A bitmap of 16 words gives the next bin that holds any. The lists of holes are the caller's, and a search
// looks only at the first hole of a list.
#ifndef NEAP_SRC_FIT_BINS_H
#define NEAP_SRC_FIT_BINS_H

#include <neap/detail/bins.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>

static inline unsigned lowest_bit_of(uint64_t bits) {
    unsigned long index;
    return _BitScanForward(&index, (unsigned long)bits)           ? index
           : _BitScanForward(&index, (unsigned long)(bits >> 32)) ? index + 32
                                                                  : 0;
}

static inline unsigned highest_bit_of(uint64_t bits) {
    unsigned long index;
    return _BitScanReverse(&index, (unsigned long)(bits >> 32)) ? index + 32
           : _BitScanReverse(&index, (unsigned long)bits)       ? index
                                                                : 0;
}
#else
// `bits` is not zero.
static inline unsigned lowest_bit_of(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned highest_bit_of(uint64_t bits) {
    return 63 ^ (unsigned)__builtin_clzll(bits);
}
#endif

enum {
    BIN_STEP_BITS = 4,
    BIN_STEPS = 1 << BIN_STEP_BITS,
    EXACT_BINS = 2 * BIN_STEPS, // a size below this is the number of its bin
    BIN_COUNT = (64 - BIN_STEP_BITS + 1) * BIN_STEPS,
    BIN_WORDS = sizeof(neap_bins_) / sizeof(uint64_t),
    NO_BIN = 0 // that of size 0, which no search looks at
};

static inline size_t bin_of(uint64_t size) {
    size_t shift = highest_bit_of(size | BIN_STEPS) - BIN_STEP_BITS;
    return shift * BIN_STEPS + (size_t)(size >> shift);
}

static inline bool bins_has(const neap_bins_ *bins, size_t bin) {
    return bins->words[bin / 64] >> bin % 64 & 1;
}

static inline void bins_set(neap_bins_ *bins, size_t bin) {
    bins->words[bin / 64] |= (uint64_t)1 << bin % 64;
}

/// A caller that may have emptied no bin passes NO_BIN, and is spared a branch that no processor predicts.
static inline void bins_clear(neap_bins_ *bins, size_t bin) {
    bins->words[bin / 64] &= ~((uint64_t)1 << bin % 64);
}

/// `chosen` if the condition holds, and otherwise 0, with no branch.
static inline size_t only_where(bool condition, size_t chosen) {
    return chosen & (0 - (size_t)condition);
}

/// The first bin that holds a hole, from `bin` on, which is from 1 to BIN_COUNT; or NO_BIN.
static inline size_t bins_next(const neap_bins_ *bins, size_t bin) {
    uint64_t here = bins->words[bin / 64] >> bin % 64;
    if (NEAP_LIKELY_(here != 0))
        return bin + lowest_bit_of(here);
    for (size_t word = bin / 64 + 1; word < BIN_WORDS; word++)
        if (bins->words[word] != 0)
            return word * 64 + lowest_bit_of(bins->words[word]);
    return NO_BIN;
}

/// The bin of the largest hole, or NO_BIN.
static inline size_t bins_last(const neap_bins_ *bins) {
    for (size_t word = BIN_WORDS; word-- > 0;)
        if (bins->words[word] != 0)
            return word * 64 + highest_bit_of(bins->words[word]);
    return NO_BIN;
}

/// Whether the request that a search is for fits in the first hole of `bin`; false if there is none.
typedef bool bin_test(const void *request, size_t bin);

/// For a request that needs from `least` (not 0) to `most` units, depending on where the hole starts: its own
/// bin if that will do, or else the first whose holes are all large enough; or NO_BIN.
static inline size_t bins_find_sure(const neap_bins_ *bins, uint64_t least, uint64_t most, bin_test *fits,
                                    const void *request) {
    size_t own = bin_of(least), sure = bin_of(most) + 1;
    return bins_next(bins, sure - only_where(fits(request, own), sure - own));
}

/// The same, except that it tries every bin between the two sizes before it gives up.
static inline size_t bins_find(const neap_bins_ *bins, uint64_t least, uint64_t most, bin_test *fits,
                               const void *request) {
    size_t bin = bins_find_sure(bins, least, most, fits, request);
    if (bin != NO_BIN)
        return bin;
    for (bin = bins_next(bins, bin_of(least)); bin != NO_BIN && !fits(request, bin);)
        bin = bins_next(bins, bin + 1);
    return bin;
}

/// The share of `free` units that a request for `largest` would leave.
static inline double fragmentation_of(uint64_t largest, uint64_t free) {
    return largest >= free ? 0 : (double)(free - largest) / (double)free;
}

#endif
