// The blocks that an allocator has taken from its desc.fallback.
//
// A header before each block puts it in a tree by address and in a list by age. So an address can be looked
// up without reading the bytes at it, and a rewind finds the newest blocks first.
//
// Call these outside enter_call and leave_call, since the fallback's handlers may call the allocator. Where
// threads share an allocator, they take turns here, so the fallback is called by one of them at a time.
#ifndef NEAP_SRC_CORE_OVERFLOW_H
#define NEAP_SRC_CORE_OVERFLOW_H

#include "atomic.h"
#include "region.h"

typedef struct neap_overflow_block_ {
    struct neap_overflow_block_ *children[2], *older, *newer;
    uint64_t epoch;     ///< an arena's, just after it was granted
    size_t size, taken; ///< what was asked for, and what the fallback gave, with this header
    uint32_t end;       ///< where it would end in an arena that is large enough; the low bits
    unsigned char align_bits;
    unsigned char tag; ///< the allocator's own; 0 at first
} overflow_block;

static inline bool has_fallback(const neap_region_ *region) {
    return NEAP_UNLIKELY_(region->overflow.fallback.resize != NULL);
}

static inline bool is_in_region(const neap_region_ *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->base < region->size;
}

static inline uint64_t overflow_bytes(const neap_region_ *region) {
    return load_relaxed_u64(&region->overflow.bytes);
}

static inline uint64_t overflow_count(const neap_region_ *region) {
    return load_relaxed_u64(&region->overflow.count);
}

static inline overflow_block *overflow_header(const void *block) {
    return (overflow_block *)block - 1;
}

/// What the fallback is asked for to get such a block.
neap_layout neap_overflow_layout(size_t size, size_t align);

/// NULL if there is no fallback, if it refuses, or if `align` is no power of two.
void *neap_overflow_alloc(neap_region_ *region, size_t size, size_t align);

/// An aligned block shrinks in place. Any other moves, and keeps its age. NULL leaves the block whole.
void *neap_overflow_resize(neap_region_ *region, void *block, size_t size, size_t align);

void neap_overflow_free(neap_region_ *region, void *block);

/// Frees the blocks whose epoch is `least` or more, newest first.
void neap_overflow_free_from(neap_region_ *region, uint64_t least);

/// The live block that holds this address, or NULL. O(log n) on average.
void *neap_overflow_find(const neap_region_ *region, const void *address);

/// The live block with the lowest address above this one, or NULL.
void *neap_overflow_next(const neap_region_ *region, const void *address);

/// Whether a live block of the fallback starts here.
static inline bool is_overflow(const neap_region_ *region, const void *block) {
    return has_fallback(region) && block && !is_in_region(region, block) &&
           neap_overflow_find(region, block) == block;
}

static inline bool region_owns(const neap_region_ *region, const void *address) {
    return is_in_region(region, address) || (has_fallback(region) && neap_overflow_find(region, address));
}

/// Adds the fallback's part. Any thread may call it, also inside a call.
neap_stats neap_overflow_stats(const neap_region_ *region, neap_stats stats, neap_unit unit);

#endif
