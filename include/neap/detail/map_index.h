// A map's index, which leads from a hash to the places that may have its key.
//
// A map is a power of two of groups, each with 15 places for entries. The index has a byte of each entry's
// hash as its tag, so that one comparison of 16 bytes searches a group. A key goes to the group that its hash
// names, its home. If that is full, it goes on by 1, 2, 3 ... groups, which visits them all.
//
// The hash also puts each key in one of eight classes. A group counts the keys of each class that went past
// it, and a search ends at a group that none of its class did. A removal lowers the counts again. So it
// leaves no tombstone, and only growth ever moves an entry.
#ifndef NEAP_DETAIL_MAP_INDEX_H
#define NEAP_DETAIL_MAP_INDEX_H

#include <neap/detail/storage.h>
#include <neap/hash.h>

#if defined(__GNUC__) && defined(__SSE2__) && (defined(__x86_64__) || defined(__i386__)) &&                  \
    !defined(__CUDACC__)
#define NEAP_MAP_SSE2_
// <emmintrin.h> would bring <stdlib.h> with it.
typedef char neap_map_bytes_ __attribute__((__vector_size__(16)));
typedef uint32_t neap_map_words_ __attribute__((__vector_size__(16)));
#elif defined(_MSC_VER) && !defined(__clang__) && !defined(__CUDACC__) && defined(_M_X64) &&                 \
    !defined(_M_ARM64EC)
#define NEAP_MAP_MSVC_X64_
#include <intrin.h>
#endif

#if defined(__GNUC__) || defined(__clang__)
#define NEAP_MAP_PREFETCH_(address) __builtin_prefetch(address)
#else
#define NEAP_MAP_PREFETCH_(address) ((void)0)
#endif

NEAP_BEGIN_C_

#define NEAP_MAP_PLACES_ 15U

// Two tags that no hash gives. An entry is a stray only while the map grows. Like every tag outside a group,
// they have their byte four times over.
#define NEAP_MAP_EMPTY_ 0U
#define NEAP_MAP_STRAY_ 0x01010101U

typedef struct {
    uint8_t tags[NEAP_MAP_PLACES_];
    uint8_t passed_bits; // which of the group's counts are not 0
} neap_map_group_;

// The map's one block holds the entries, and then these two arrays.
typedef struct {
    neap_map_group_ *groups;
    uint8_t (*passed_counts)[8]; // one that reaches 255, which takes a poor hash, stays there
    size_t last_group;
} neap_map_index_;

// Where a search has got to.
typedef struct {
    size_t group, steps;
    uint32_t tag;
} neap_map_probe_;

// Resizes the block for `wanted` keys or, if that is 0, by the usual step. The entries and tags keep their
// places, and the rest is zeroed. Returns the entries, or NULL with nothing changed.
NEAP_API_ void *neap_map_resize_(neap_map_index_ *index, size_t *capacity, void *entries, size_t wanted,
                                 neap_layout entry, const neap_allocator *allocator);
NEAP_API_ void neap_map_release_(const neap_map_index_ *index, void *entries, neap_layout entry,
                                 const neap_allocator *allocator);
NEAP_API_ void neap_map_clear_(const neap_map_index_ *index, void *entries, neap_layout entry);

// Empties the place of the key that has this hash.
NEAP_API_ void neap_map_vacate_(const neap_map_index_ *index, uint64_t hash, size_t place);

// ---- One group -------------------------------------------------------------------------------------------

// A bit for each of eight bytes that equals `tag`.
static inline unsigned neap_map_match_word_(const uint8_t *b, uint32_t tag) {
    const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F);
    uint64_t word = (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
                    (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
    word ^= (uint64_t)tag << 32 | tag;
    uint64_t is_zero = ~(((word & low_bits) + low_bits) | word | low_bits); // in each byte's top bit
    return (unsigned)(is_zero * UINT64_C(0x0002040810204081) >> 56);
}

static inline unsigned neap_map_match_plainly_(const neap_map_group_ *group, uint32_t tag) {
    const uint8_t *bytes = (const uint8_t *)group;
    return neap_map_match_word_(bytes, tag) | neap_map_match_word_(bytes + 8, tag) << 8;
}

// A bit for each place that has this tag.
static inline unsigned neap_map_match_(const neap_map_group_ *group, uint32_t tag) {
#if defined(NEAP_MAP_SSE2_)
    const neap_map_words_ wanted = {tag, tag, tag, tag};
    neap_map_bytes_ tags;
    memcpy(&tags, group, sizeof tags);
    unsigned places =
        (unsigned)__builtin_ia32_pmovmskb128((neap_map_bytes_)(tags == (neap_map_bytes_)wanted));
#elif defined(NEAP_MAP_MSVC_X64_)
    const __m128i tags = _mm_loadu_si128((const __m128i *)group);
    unsigned places = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi32((int)tag)));
#else
    unsigned places = neap_map_match_plainly_(group, tag);
#endif
    return places & ((1U << NEAP_MAP_PLACES_) - 1);
}

// `places` is not 0.
static inline size_t neap_map_first_place_(unsigned places) {
#if defined(NEAP_MAP_SSE2_) && defined(__x86_64__)
    // For the builtin, gcc would spend two more instructions on widening its int, and clang would use a plain
    // bsf, which is slow on AMD's processors.
    size_t place = places;
    __asm__("rep bsf %k0, %k0" : "+r"(place) : : "cc");
    return place;
#elif defined(__GNUC__) || defined(__clang__)
    return (size_t)__builtin_ctz(places);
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

// Tags an empty place. The next search of the group would have to wait for a store of one byte to reach the
// cache, so the whole group is stored where that is possible.
static inline void neap_map_set_tag_(neap_map_group_ *group, size_t place, uint32_t tag) {
#if defined(NEAP_MAP_SSE2_)
    static const uint8_t one_place[31] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF};
    const neap_map_words_ everywhere = {tag, tag, tag, tag};
    neap_map_words_ tags, mask;
    memcpy(&tags, group, sizeof tags);
    memcpy(&mask, one_place + 15 - place, sizeof mask);
    tags |= everywhere & mask;
    memcpy(group, &tags, sizeof tags);
#else
    group->tags[place] = (uint8_t)tag;
#endif
}

static inline unsigned neap_map_taken_(const neap_map_group_ *group) {
    return neap_map_match_(group, NEAP_MAP_EMPTY_) ^ ((1U << NEAP_MAP_PLACES_) - 1);
}

// ---- From group to group ---------------------------------------------------------------------------------

#define NEAP_MAP_TAGS_4_(n)                                                                                  \
    (n) * 0x01010101U, ((n) + 1) * 0x01010101U, ((n) + 2) * 0x01010101U, ((n) + 3) * 0x01010101U
#define NEAP_MAP_TAGS_16_(n)                                                                                 \
    NEAP_MAP_TAGS_4_(n), NEAP_MAP_TAGS_4_((n) + 4), NEAP_MAP_TAGS_4_((n) + 8), NEAP_MAP_TAGS_4_((n) + 12)
#define NEAP_MAP_TAGS_80_(n)                                                                                 \
    NEAP_MAP_TAGS_16_(n), NEAP_MAP_TAGS_16_((n) + 16), NEAP_MAP_TAGS_16_((n) + 32),                          \
        NEAP_MAP_TAGS_16_((n) + 48), NEAP_MAP_TAGS_16_((n) + 64)

// The key's tag, four times over. It is the hash's byte, but for the lowest four. One load is a good deal
// faster here than the arithmetic.
static inline uint32_t neap_map_tag_(uint32_t hash_byte) {
    static const uint32_t tags[256] = {NEAP_MAP_TAGS_4_(4U),   NEAP_MAP_TAGS_4_(4U),   NEAP_MAP_TAGS_4_(8U),
                                       NEAP_MAP_TAGS_4_(12U),  NEAP_MAP_TAGS_80_(16U), NEAP_MAP_TAGS_80_(96U),
                                       NEAP_MAP_TAGS_80_(176U)};
    return tags[hash_byte];
}

static inline neap_map_probe_ neap_map_start_(const neap_map_index_ *index, uint64_t hash) {
    uint64_t spread = neap_hash_spread_(hash);
    neap_map_probe_ probe = {(size_t)(spread >> 32) & index->last_group, 0, neap_map_tag_((uint8_t)spread)};
    return probe;
}

static inline uint32_t neap_map_class_(neap_map_probe_ probe) {
    return probe.tag % 8;
}

static inline void neap_map_step_(const neap_map_index_ *index, neap_map_probe_ *probe) {
    probe->group = (probe->group + ++probe->steps) & index->last_group;
}

static inline bool neap_map_has_class_(uint32_t passed_bits, neap_map_probe_ probe) {
    return (passed_bits >> neap_map_class_(probe) & 1) != 0;
}

// Without the volatile, clang would take this byte out of the tags' vector, by way of the stack.
static inline bool neap_map_may_be_further_(const neap_map_index_ *index, neap_map_probe_ probe) {
    return neap_map_has_class_(*(const volatile uint8_t *)&index->groups[probe.group].passed_bits, probe);
}

// Steps on if the key may lie further along.
static inline bool neap_map_go_on_(const neap_map_index_ *index, neap_map_probe_ *probe) {
    if (!neap_map_has_class_(index->groups[probe->group].passed_bits, *probe))
        return false;
    neap_map_step_(index, probe);
    return probe->steps <= index->last_group;
}

// Takes a place for a key that the map does not have. There is always one.
static inline size_t neap_map_occupy_(const neap_map_index_ *index, neap_map_probe_ probe) {
    unsigned empty;
    while (NEAP_UNLIKELY_((empty = neap_map_match_(&index->groups[probe.group], NEAP_MAP_EMPTY_)) == 0)) {
        index->groups[probe.group].passed_bits |= (uint8_t)(1U << neap_map_class_(probe));
        uint8_t *passed = &index->passed_counts[probe.group][neap_map_class_(probe)];
        *passed = (uint8_t)(*passed + (*passed != UINT8_MAX));
        neap_map_step_(index, &probe);
    }
    size_t place = neap_map_first_place_(empty);
    neap_map_set_tag_(&index->groups[probe.group], place, probe.tag);
    return probe.group * NEAP_MAP_PLACES_ + place;
}

// The first place from `place` on that has an entry; SIZE_MAX if there is none.
static inline size_t neap_map_next_(const neap_map_index_ *index, size_t place) {
    unsigned from_place = ~0U << (place % NEAP_MAP_PLACES_);
    for (size_t group = place / NEAP_MAP_PLACES_; group <= index->last_group; group++, from_place = ~0U) {
        unsigned taken = neap_map_taken_(&index->groups[group]) & from_place;
        if (taken != 0)
            return group * NEAP_MAP_PLACES_ + neap_map_first_place_(taken);
    }
    return SIZE_MAX;
}

// ---- Growth within the block -----------------------------------------------------------------------------

// Moves the entries of the first `old_groups` groups to where the grown index wants them, through the map's
// own `hash_at` and `move_entry`. It is inlined so that they are.
//
// First each group splits among the groups whose numbers end in the same bits. Nothing else goes there, so
// there is room. An entry that was at home is then at home again. The few others are marked as strays, and
// are added anew afterwards.
static NEAP_ALWAYS_INLINE_ void neap_map_rehash_(neap_map_index_ index, size_t old_groups, void *entries,
                                                 uint64_t (*hash_at)(const void *entries, size_t place),
                                                 void (*move_entry)(void *entries, size_t from, size_t to)) {
    for (size_t group = 0; group < old_groups; group++) {
        unsigned taken = neap_map_taken_(&index.groups[group]);
        memset(&index.groups[group], 0, sizeof(neap_map_group_));
        for (; taken != 0; taken &= taken - 1) {
            size_t from = group * NEAP_MAP_PLACES_ + neap_map_first_place_(taken);
            neap_map_probe_ home = neap_map_start_(&index, hash_at(entries, from));
            size_t to = (home.group & ~(old_groups - 1)) | group;
            size_t place = index.passed_counts[to][0]++; // borrowed, to count the group's entries
            uint32_t tag = home.tag, stray_mask = 0U - (to != home.group);
            index.groups[to].tags[place] = (uint8_t)((tag & ~stray_mask) | (NEAP_MAP_STRAY_ & stray_mask));
            move_entry(entries, from, to * NEAP_MAP_PLACES_ + place);
        }
    }
    memset(index.passed_counts, 0, (index.last_group + 1) * sizeof *index.passed_counts);

    for (size_t group = 0; group <= index.last_group; group++) {
        unsigned strays = neap_map_match_(&index.groups[group], NEAP_MAP_STRAY_);
        for (; strays != 0; strays &= strays - 1) {
            size_t from = group * NEAP_MAP_PLACES_ + neap_map_first_place_(strays);
            index.groups[group].tags[neap_map_first_place_(strays)] = NEAP_MAP_EMPTY_;
            move_entry(entries, from,
                       neap_map_occupy_(&index, neap_map_start_(&index, hash_at(entries, from))));
        }
    }
}

NEAP_END_C_
#endif
