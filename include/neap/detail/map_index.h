// A map's index, which leads from a hash to the entries that may have its key.
//
// The index is a power of two of groups, each with 15 places. A place holds an entry's position, and a byte
// of its hash as a tag, so that one comparison of 16 bytes searches the group. A key goes to the group that
// its hash names. If that is full, it goes on by 1, 2, 3 ... groups, which visits them all.
//
// Each group counts the keys that went past it, and keeps one bit out of eight for each. A search ends at a
// group that lacks its bit. A removal lowers the counts again, and clears the bits with the last. So it
// leaves no tombstone, and only growth ever rebuilds the index.
#ifndef NEAP_DETAIL_MAP_INDEX_H
#define NEAP_DETAIL_MAP_INDEX_H

#include <neap/detail/storage.h>
#include <neap/hash.h>

#if defined(_MSC_VER) && !defined(__clang__) && !defined(__CUDACC__) && defined(_M_X64) &&                   \
    !defined(_M_ARM64EC)
#define NEAP_MAP_MSVC_X64_
#include <intrin.h>
#endif

NEAP_BEGIN_C_

#define NEAP_MAP_PLACES_ 15U

typedef struct {
    uint8_t tags[NEAP_MAP_PLACES_]; // 0 for an empty place
    uint8_t passed_bits;
} neap_map_tags_;

typedef struct {
    uint32_t positions[NEAP_MAP_PLACES_];
    uint32_t passed_count;
} neap_map_links_;

// The tags lie apart from the links, because a search that misses seldom needs more than them.
typedef struct {
    neap_map_tags_ *tags;
    neap_map_links_ *links;
    size_t last_group;
} neap_map_index_;

// Where a search has got to.
typedef struct {
    size_t group, steps;
    uint32_t tag;
} neap_map_probe_;

// A map's one block holds its entries, and then the index.
typedef struct {
    void *entries; // in a result, NULL means a refusal
    size_t capacity;
    neap_map_index_ index;
} neap_map_storage_;

// Gives storage with an empty index for `wanted` entries or, if that is 0, for about twice as many as before.
NEAP_API_ neap_map_storage_ neap_map_grow_(neap_storage_ old, size_t wanted, neap_layout entry,
                                           neap_allocator allocator);
NEAP_API_ void neap_map_release_(neap_storage_ storage, neap_layout entry, neap_allocator allocator);
NEAP_API_ void neap_map_clear_(const neap_map_index_ *index);

// Takes out the entry at `position`, which is in the index under `hash`.
NEAP_API_ void neap_map_unlink_(const neap_map_index_ *index, uint64_t hash, size_t position);
// Notes that it has moved to `to`.
NEAP_API_ void neap_map_relink_(const neap_map_index_ *index, uint64_t hash, size_t position, size_t to);

// ---- One group -------------------------------------------------------------------------------------------

// A bit for each of eight bytes that equals `tag`.
static inline unsigned neap_map_match_word_(const uint8_t *b, uint32_t tag) {
    const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = ones * 0x7F;
    uint64_t word = (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
                    (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
    word ^= ones * tag;
    uint64_t is_zero = ~(((word & low_bits) + low_bits) | word | low_bits); // in each byte's top bit
    return (unsigned)(is_zero * UINT64_C(0x0002040810204081) >> 56);
}

static inline unsigned neap_map_match_plainly_(const neap_map_tags_ *group, uint32_t tag) {
    const uint8_t *bytes = (const uint8_t *)group;
    return neap_map_match_word_(bytes, tag) | neap_map_match_word_(bytes + 8, tag) << 8;
}

// A bit for each place that has this tag.
static inline unsigned neap_map_match_(const neap_map_tags_ *group, uint32_t tag) {
#if defined(__GNUC__) && defined(__SSE2__) && (defined(__x86_64__) || defined(__i386__)) &&                  \
    !defined(__CUDACC__)
    // <emmintrin.h> would bring <stdlib.h> with it.
    typedef char byte_vector __attribute__((__vector_size__(16)));
    typedef uint32_t word_vector __attribute__((__vector_size__(16)));
    const uint32_t word = tag * 0x01010101U;
    const word_vector wanted = {word, word, word, word};
    byte_vector tags;
    memcpy(&tags, group, sizeof tags);
    unsigned places = (unsigned)__builtin_ia32_pmovmskb128((byte_vector)(tags == (byte_vector)wanted));
#elif defined(NEAP_MAP_MSVC_X64_)
    const __m128i tags = _mm_loadu_si128((const __m128i *)group);
    unsigned places = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi8((char)tag)));
#else
    unsigned places = neap_map_match_plainly_(group, tag);
#endif
    return places & ((1U << NEAP_MAP_PLACES_) - 1);
}

// `places` is not 0.
static inline unsigned neap_map_first_place_(unsigned places) {
#if defined(__GNUC__) || defined(__clang__)
    return (unsigned)__builtin_ctz(places);
#elif defined(NEAP_MAP_MSVC_X64_)
    unsigned long place;
    _BitScanForward(&place, places);
    return place;
#else
    unsigned place = 0;
    while ((places >> place & 1) == 0)
        place++;
    return place;
#endif
}

// ---- From group to group ---------------------------------------------------------------------------------

static inline neap_map_probe_ neap_map_start_(const neap_map_index_ *index, uint64_t hash) {
    uint64_t spread = neap_hash_spread_(hash);
    uint32_t tag = (uint32_t)spread >> 24;
    neap_map_probe_ probe = {(size_t)(spread >> 32) & index->last_group, 0, tag + (tag == 0)};
    return probe;
}

static inline void neap_map_step_(const neap_map_index_ *index, neap_map_probe_ *probe) {
    probe->group = (probe->group + ++probe->steps) & index->last_group;
}

// Steps on if the key may lie further along.
static inline bool neap_map_go_on_(const neap_map_index_ *index, neap_map_probe_ *probe) {
    if (NEAP_LIKELY_(((uint32_t)index->tags[probe->group].passed_bits >> (probe->tag & 7) & 1) == 0))
        return false;
    neap_map_step_(index, probe);
    return probe->steps <= index->last_group;
}

// Enters a key that is not in the index. There is always an empty place.
static inline void neap_map_link_(const neap_map_index_ *index, neap_map_probe_ probe, size_t position) {
    unsigned empty;
    while (NEAP_UNLIKELY_((empty = neap_map_match_(&index->tags[probe.group], 0)) == 0)) {
        index->tags[probe.group].passed_bits |= (uint8_t)(1U << (probe.tag & 7));
        index->links[probe.group].passed_count++;
        neap_map_step_(index, &probe);
    }
    unsigned place = neap_map_first_place_(empty);
    index->links[probe.group].positions[place] = (uint32_t)position;
    index->tags[probe.group].tags[place] = (uint8_t)probe.tag;
}

NEAP_END_C_
#endif
