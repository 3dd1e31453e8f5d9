// The two layers of a heap: spans, which coalesce, and the slabs of small blocks that are cut from them.
#ifndef NEAP_DETAIL_HEAP_H
#define NEAP_DETAIL_HEAP_H

#include <neap/detail/bins.h>

NEAP_BEGIN_C_

enum {
    NEAP_SLAB_BITS_ = 14,
    NEAP_SLAB_ALIGN_ = 64,     // the most that a slab's blocks can be aligned to
    NEAP_SLAB_LARGEST_ = 1024, // block
    NEAP_SLAB_CLASSES_ = 32,
    NEAP_SPAN_CACHE_BINS_ = 98 // from 1 to 64 KiB, and one more that stays empty
};

// Places are offsets from `base`.
typedef struct {
    unsigned char *base;
    size_t first, end; // the first span, and the header that follows the last
    size_t taken;      // bytes in spans that are not holes
    uint64_t given;    // bytes in all the spans that were ever given back
    neap_bins_ bins;
} neap_spans_;

// Freed spans that wait unmerged. Each one's block starts with the offset of the next in its bin.
typedef struct {
    size_t sizes;     // how many sizes it takes now; 0 while it is closed or drains
    size_t bytes;     // in all its spans
    size_t extent;    // none of them ends further than this from the first span; SIZE_MAX while it drains
    size_t closes_at; // once a span is taken past this; SIZE_MAX when it has closed
    size_t newest_bin;
    size_t heads[NEAP_SPAN_CACHE_BINS_];
    unsigned char counts[NEAP_SPAN_CACHE_BINS_];
} neap_span_cache_;

// Describes 16 KiB of a heap, and is all zeros unless they are a slab.
typedef struct neap_slab_ {
    void *free_list;       // each free block starts with the address of the next
    uint32_t inline_frees; // how many blocks may be freed before the slab must change lists
    uint16_t withheld;     // its live blocks are these and `inline_frees`
    uint16_t block_size;
    struct neap_slab_ *next, *previous; // in its class's queue, or NULL
} neap_slab_;

typedef struct {
    neap_slab_ queue;                   // heads the ring of slabs that have room and are not current
    unsigned char *fresh, *fresh_limit; // the current slab's blocks that were never used
} neap_slab_class_;

// The class of a block whose last byte is at `last`. Classes are 16 bytes apart up to 256, then 32, then 64.
static inline size_t neap_slab_class_of_(size_t last) {
    static const unsigned char classes[NEAP_SLAB_LARGEST_ / 16] = {
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 16, 17, 17, 18, 18,
        19, 19, 20, 20, 21, 21, 22, 22, 23, 23, 24, 24, 24, 24, 25, 25, 25, 25, 26, 26, 26, 26,
        27, 27, 27, 27, 28, 28, 28, 28, 29, 29, 29, 29, 30, 30, 30, 30, 31, 31, 31, 31};
    return classes[last / 16];
}

NEAP_END_C_
#endif
