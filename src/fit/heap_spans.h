// A heap's lower layer: spans that tile its memory, each a block, a slab or a hole. This is two-level
// segregated fit (Masmano and others, 2004), with the request's own bin tried first.
//
// A span starts with a header word, one word before a multiple of 16: its size, and whether it and the span
// before it are holes. A hole also ends with its size, so that both neighbours of a freed span are found and
// merged at once, and is linked into its bin's list unless it is a crumb, too small for the links.
//
//     | header | block ...                     |
//     | header | next | link to it | ... | size |
//
// A span is known by the offset of its header from the base. At the base lie two dummies of size 0, which
// save branches that no processor predicts: one ends every list, and the other is unlisted in place of a
// neighbour that is no hole. The lists' heads follow them.
#ifndef NEAP_SRC_FIT_HEAP_SPANS_H
#define NEAP_SRC_FIT_HEAP_SPANS_H

#include "../core/arithmetic.h"
#include "bins.h"
#include <neap/detail/heap.h>

#define SPAN_WORD sizeof(size_t)

enum {
    NO_SPAN = 0,
    SPAN_UNIT = 16,
    SPAN_LEAST = 4 * SPAN_WORD,
    SPAN_IS_HOLE = 1,
    SPAN_FOLLOWS_HOLE = 2,
    SPAN_IS_TRIMMED = 4,       // a hole that has not changed since heap_trim.c gave pages of it back
    SPAN_NEXT = SPAN_WORD,     // the offsets in a hole of the next in its list ...
    SPAN_LINK = 2 * SPAN_WORD, // ... and of where the word that names this one is
    SPAN_STAND_IN = SPAN_LEAST,
    SPAN_HEADS = 2 * SPAN_LEAST
};

static inline size_t *span_word(const neap_spans_ *spans, size_t offset) {
    return (size_t *)(void *)(spans->base + offset);
}

static inline size_t span_size(const neap_spans_ *spans, size_t span) {
    return *span_word(spans, span) & ~(size_t)(SPAN_UNIT - 1);
}

static inline bool span_is_hole(const neap_spans_ *spans, size_t span) {
    return *span_word(spans, span) & SPAN_IS_HOLE;
}

/// The size of the hole that ends at `span`, or 0.
static inline size_t span_hole_before(const neap_spans_ *spans, size_t span) {
    return *span_word(spans, only_where(*span_word(spans, span) & SPAN_FOLLOWS_HOLE, span - SPAN_WORD));
}

/// The size of `span` if it is a hole, or 0.
static inline size_t span_hole_at(const neap_spans_ *spans, size_t span) {
    return only_where(span_is_hole(spans, span), span_size(spans, span));
}

static inline unsigned char *span_block(const neap_spans_ *spans, size_t span) {
    return spans->base + span + SPAN_WORD;
}

static inline size_t span_of_block(const neap_spans_ *spans, const void *block) {
    return (size_t)((const unsigned char *)block - spans->base) - SPAN_WORD;
}

/// The size of the span for a block of `size` bytes, at most PTRDIFF_MAX.
static inline size_t span_size_for(size_t size) {
    return max_size(neap_align_up(size + SPAN_WORD, SPAN_UNIT), SPAN_LEAST);
}

/// The offset of the word that names the first hole in `bin`.
static inline size_t span_head(size_t bin) {
    return SPAN_HEADS + bin * SPAN_WORD;
}

static inline size_t first_hole_in(const neap_spans_ *spans, size_t bin) {
    return *span_word(spans, span_head(bin));
}

static inline size_t span_bin(size_t size) {
    return bin_of(size / SPAN_UNIT);
}

/// The bytes at the base that spans of up to `size` bytes need.
static inline size_t spans_bookkeeping(size_t size) {
    return span_head(span_bin(size) + 1);
}

/// Makes everything from `first` to `end` one hole. `most` is the size that it may grow to.
void neap_spans_reset(neap_spans_ *spans, size_t most);

/// Takes a span of `size` bytes, or returns NO_SPAN.
size_t neap_spans_take(neap_spans_ *spans, size_t size);

/// The same, with the block at a multiple of `align` from the address `origin`. Both are multiples of 16.
size_t neap_spans_take_aligned(neap_spans_ *spans, size_t size, size_t align, uintptr_t origin);

/// Takes the span of `size` bytes at `span`, which lie in `hole`.
size_t neap_spans_take_from(neap_spans_ *spans, size_t hole, size_t span, size_t size);

void neap_spans_give(neap_spans_ *spans, size_t span);

/// Moves the end of a span, if the hole after it allows.
bool neap_spans_resize(neap_spans_ *spans, size_t span, size_t size);

/// Moves the start of a span, and its contents, into the hole before it and gives it `size` bytes, if the
/// holes on both sides allow. Returns where it is then, or NO_SPAN.
size_t neap_spans_slide(neap_spans_ *spans, size_t span, size_t size, size_t align, uintptr_t origin);

/// Moves the end further out, or back to a place inside the last hole.
void neap_spans_set_end(neap_spans_ *spans, size_t end);

/// The largest size that neap_spans_take would find.
size_t neap_spans_largest(const neap_spans_ *spans);

bool neap_spans_validate(const neap_spans_ *spans);

#endif
