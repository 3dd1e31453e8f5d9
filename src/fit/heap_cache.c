#include "heap_cache.h"

#include "../core/hooks.h"

enum { LEAST_HEAP_WITH_CACHE = 4 << 20, SPANS_DRAINED_A_CALL = 4 };

static void reopen_span_cache(neap_span_cache_ *cache) {
    cache->extent = 0;
    cache->sizes = cache->closes_at != SIZE_MAX ? LARGEST_CACHED_SPAN - LEAST_CACHED_SPAN + 1 : 0;
}

// A shared heap's threads have caches of their own.
void neap_span_cache_reset(neap_heap *heap) {
    const neap_region_ *region = &heap->region;
    bool has_cache =
        region->size >= LEAST_HEAP_WITH_CACHE && !HAS_LISTENER(region) && !(region->flags & NEAP_SHARED);
    heap->span_cache = (neap_span_cache_){.closes_at = has_cache ? heap->capacity / 8 * 7 : SIZE_MAX};
    reopen_span_cache(&heap->span_cache);
}

static void release_cached_spans(neap_heap *heap, size_t most) {
    neap_span_cache_ *cache = &heap->span_cache;
    for (size_t bin = 0; cache->bytes != 0 && most > 0; bin++)
        for (; cache->heads[bin] != NO_SPAN && most > 0; most--)
            neap_spans_give(&heap->spans, pop_cached_span(heap, bin));
    if (cache->bytes == 0)
        reopen_span_cache(cache);
}

void neap_span_cache_drain(neap_heap *heap) {
    heap->span_cache.sizes = 0;
    heap->span_cache.extent = SIZE_MAX;
    release_cached_spans(heap, SPANS_DRAINED_A_CALL);
}

static bool could_be_cached(const neap_spans_ *spans, size_t span) {
    return span >= spans->first && span < spans->end && (span - spans->first) % SPAN_UNIT == 0;
}

// The word that names `span` in its bin's list, or NULL. It stops at a damaged link.
static const size_t *link_to_cached(const neap_heap *heap, size_t span) {
    size_t size = span_size(&heap->spans, span);
    if (size < LEAST_CACHED_SPAN || size > LARGEST_CACHED_SPAN)
        return NULL;
    const size_t *link = &heap->span_cache.heads[span_cache_bin(size)];
    for (size_t i = 0; i < MOST_SPANS_A_BIN && could_be_cached(&heap->spans, *link); i++) {
        if (*link == span)
            return link;
        link = span_word(&heap->spans, *link + SPAN_NEXT);
    }
    return NULL;
}

bool neap_span_cache_holds(const neap_heap *heap, size_t span) {
    return link_to_cached(heap, span) != NULL;
}

static bool uncache_span(neap_heap *heap, size_t span) {
    size_t *link = (size_t *)link_to_cached(heap, span);
    if (!link)
        return false;
    *link = *span_word(&heap->spans, span + SPAN_NEXT);
    heap->span_cache.counts[span_cache_bin(span_size(&heap->spans, span))]--;
    heap->span_cache.bytes -= span_size(&heap->spans, span);
    return true;
}

// The last hole to be made is the first in its bin, so the block that was just freed can be had again.
bool neap_span_cache_empty(neap_heap *heap) {
    neap_span_cache_ *cache = &heap->span_cache;
    if (cache->bytes == 0)
        return false;
    bool has_newest = cache->heads[cache->newest_bin] != NO_SPAN;
    size_t newest = has_newest ? pop_cached_span(heap, cache->newest_bin) : NO_SPAN;
    release_cached_spans(heap, SIZE_MAX);
    if (has_newest)
        neap_spans_give(&heap->spans, newest);
    return true;
}

void neap_span_cache_clear_after(neap_heap *heap, size_t span, size_t size) {
    neap_spans_ *spans = &heap->spans;
    size_t end = span + span_size(spans, span);
    for (size_t next; (next = end + span_hole_at(spans, end)) - span < size && uncache_span(heap, next);)
        neap_spans_give(spans, next);
}

bool neap_span_cache_validate(const neap_heap *heap, size_t spans, size_t bytes) {
    const neap_span_cache_ *cache = &heap->span_cache;
    for (size_t bin = 0; bin < NEAP_SPAN_CACHE_BINS_; bin++) {
        size_t span = cache->heads[bin];
        for (size_t i = 0; i < cache->counts[bin]; i++, spans--) {
            if (!could_be_cached(&heap->spans, span))
                return false;
            span = *span_word(&heap->spans, span + SPAN_NEXT);
        }
        if (span != NO_SPAN)
            return false;
    }
    return spans == 0 && bytes == cache->bytes;
}
