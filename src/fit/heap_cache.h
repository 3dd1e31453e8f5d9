// A heap's cache of freed spans from 1 to 64 KiB. They wait unmerged, in the same bins as holes, for a
// request of nearly their size. That spares the work on both neighbours, which is most of a span's time. The
// spans' layer takes them for live; everything else counts them as free.
//
// It costs as little room as it can:
// - A new span is never rounded up. Only a cached one may be larger than its request, by up to an eighth.
// - It is closed once the heap reaches into its last eighth, and emptied before any refusal.
// - It drains when the heap shrinks, or its spans would split the emptied memory as kept slabs would.
#ifndef NEAP_SRC_FIT_HEAP_CACHE_H
#define NEAP_SRC_FIT_HEAP_CACHE_H

#include "heap_slabs.h"

enum {
    LEAST_CACHED_SPAN = NEAP_SLAB_LARGEST_ + SPAN_UNIT,
    LARGEST_CACHED_SPAN = (64 << 10) + SPAN_UNIT,
    MOST_SPANS_A_BIN = 4,
    TAKEN_BYTES_A_CACHED_BYTE = 16
};

static inline size_t span_cache_bin(size_t size) {
    return span_bin(size) - span_bin(LEAST_CACHED_SPAN);
}

static inline size_t pop_cached_span(neap_heap *heap, size_t bin) {
    neap_span_cache_ *cache = &heap->span_cache;
    size_t span = cache->heads[bin];
    cache->heads[bin] = *span_word(&heap->spans, span + SPAN_NEXT);
    cache->counts[bin]--;
    cache->bytes -= span_size(&heap->spans, span);
    return span;
}

/// A span of at least `size` bytes from its own bin or the next, or NO_SPAN.
static inline size_t span_cache_take(neap_heap *heap, size_t size) {
    const neap_span_cache_ *cache = &heap->span_cache;
    if (size - LEAST_CACHED_SPAN >= cache->sizes)
        return NO_SPAN;
    size_t bin = span_cache_bin(size);
    bin += *span_word(&heap->spans, cache->heads[bin]) < size;
    return cache->heads[bin] != NO_SPAN ? pop_cached_span(heap, bin) : NO_SPAN;
}

/// False if the span must go back to the spans instead. The limit on its extent is below the one at which the
/// cache drains, so that it does not drain at once.
static inline bool span_cache_give(neap_heap *heap, size_t span, size_t size) {
    neap_span_cache_ *cache = &heap->span_cache;
    if (size - LEAST_CACHED_SPAN >= cache->sizes)
        return false;
    size_t bin = span_cache_bin(size), taken = heap->spans.taken, extent = span + size - heap->spans.first;
    if (cache->counts[bin] == MOST_SPANS_A_BIN || cache->bytes > taken / TAKEN_BYTES_A_CACHED_BYTE ||
        extent > taken + taken / 2)
        return false;
    *span_word(&heap->spans, span + SPAN_NEXT) = cache->heads[bin];
    cache->heads[bin] = span;
    cache->newest_bin = bin;
    cache->counts[bin]++;
    cache->bytes += size;
    cache->extent = max_size(cache->extent, extent);
    return true;
}

/// Forgets every span, and opens the cache if this heap has one.
void neap_span_cache_reset(neap_heap *heap);

/// Gives a few spans back. The cache takes and grants none until it is empty.
void neap_span_cache_drain(neap_heap *heap);

/// Gives every span back, the newest last. False if it had none.
bool neap_span_cache_empty(neap_heap *heap);

/// Gives back the cached spans that follow `span`, until it has room for `size` bytes or a live one is next.
void neap_span_cache_clear_after(neap_heap *heap, size_t span, size_t size);

bool neap_span_cache_holds(const neap_heap *heap, size_t span);

/// For a heap whose spans are whole. `spans` and `bytes` are of those that neap_span_cache_holds.
bool neap_span_cache_validate(const neap_heap *heap, size_t spans, size_t bytes);

/// Call it before a span of `leaving` bytes is given back.
static inline void span_cache_drain_if_far(neap_heap *heap, size_t leaving) {
    if (NEAP_UNLIKELY_(heap->span_cache.extent > slabs_keeping_limit(heap->spans.taken - leaving)))
        neap_span_cache_drain(heap);
}

/// Call it before a span is taken or given back. Where one of over a 32nd of the heap lies decides what else
/// will fit, so it gets the choice of holes that it would have had without a cache.
static inline void span_cache_empty_for_giant(neap_heap *heap, size_t size) {
    if (NEAP_UNLIKELY_(size > heap->capacity / 32))
        neap_span_cache_empty(heap);
}

/// Call it after a span that reaches to `end` has been taken.
static inline void span_cache_note_taken(neap_heap *heap, size_t end) {
    if (NEAP_UNLIKELY_(end > heap->span_cache.closes_at)) {
        heap->span_cache.closes_at = SIZE_MAX;
        neap_span_cache_drain(heap);
    } else {
        span_cache_drain_if_far(heap, 0);
    }
}

#endif
