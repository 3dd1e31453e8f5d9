// Finds a block its place, frees it and resizes it. None loops over live blocks. The longest loops are over
// the 32 classes, the bins and the cached spans. Only a giant block, or a request that would otherwise be
// refused, runs them to the end.
#include "heap_blocks.h"

#include "heap_requests.h"

static size_t take_span_growing(neap_heap *heap, size_t size, size_t align, uintptr_t origin) {
    size_t span = neap_spans_take_aligned(&heap->spans, size, align, origin);
    if (span != NO_SPAN)
        return span;
    size_t lead = padding_for((uintptr_t)span_block(&heap->spans, heap_top(heap)) - origin, align);
    if (!neap_heap_grow_top(heap, add_size(lead, size)))
        return NO_SPAN;
    return neap_spans_take_aligned(&heap->spans, size, align, origin);
}

static inline void *grant_from_heap(neap_heap *heap, void *block, size_t bytes) {
    heap->allocs++;
    neap_heap_add_used_(heap, bytes);
    return block;
}

static inline void *grant_span(neap_heap *heap, size_t span, size_t size) {
    span_cache_note_taken(heap, span + size);
    return grant_from_heap(heap, span_block(&heap->spans, span), size);
}

// A span at the least alignment, from the cache or the holes; or NULL.
static inline void *alloc_span(neap_heap *heap, size_t size) {
    size_t span = span_cache_take(heap, size);
    if (span != NO_SPAN)
        return grant_from_heap(heap, span_block(&heap->spans, span), span_size(&heap->spans, span));
    span_cache_empty_for_giant(heap, size);
    span = neap_spans_take(&heap->spans, size);
    return NEAP_LIKELY_(span != NO_SPAN) ? grant_span(heap, span, size) : NULL;
}

static void *alloc_aligned_span(neap_heap *heap, size_t size, size_t align) {
    span_cache_empty_for_giant(heap, size);
    size_t span = neap_spans_take_aligned(&heap->spans, size, align, heap->shift);
    return span != NO_SPAN ? grant_span(heap, span, size) : NULL;
}

static void *alloc_in_new_slab(neap_heap *heap, size_t index) {
    size_t span = take_span_growing(heap, SLAB_SIZE, SLAB_SIZE, heap->origin);
    if (span == NO_SPAN)
        return NULL;
    span_cache_note_taken(heap, span + SLAB_SIZE);
    return grant_from_heap(heap, neap_slabs_open(heap, index, span), slab_class_size(index));
}

static inline void *alloc_in_class(neap_heap *heap, size_t index) {
    void *block = slabs_take(heap, index);
    return block ? grant_from_heap(heap, block, heap->current[index]->block_size) : NULL;
}

// What is left to try when there is no hole for a request: the kept slabs' memory, growth, the cached
// spans' memory, and a block of a larger class.
static void *alloc_when_short(neap_heap *heap, size_t size, size_t align) {
    neap_slabs_release_empty(heap);
    size_t span = take_span_growing(heap, span_size_for(size), max_size(align, SPAN_UNIT), heap->shift);
    if (span == NO_SPAN && neap_span_cache_empty(heap))
        span = take_span_growing(heap, span_size_for(size), max_size(align, SPAN_UNIT), heap->shift);
    if (span != NO_SPAN)
        return grant_span(heap, span, span_size_for(size));
    void *block = NULL;
    for (size_t index = 0; !block && align <= NEAP_SLAB_ALIGN_ && index < NEAP_SLAB_CLASSES_; index++)
        if (slab_class_size(index) >= size && slab_class_size(index) % align == 0)
            block = alloc_in_class(heap, index);
    return block;
}

void *neap_blocks_alloc(neap_heap *heap, size_t size, size_t align) {
    size_t last = neap_heap_last_byte_(max_size(size, 1), align);
    if (last < heap->slab_limit) {
        size_t index = neap_slab_class_of_(last);
        void *block = alloc_in_class(heap, index);
        block = block ? block : alloc_in_new_slab(heap, index);
        if (NEAP_LIKELY_(block))
            return block;
    }
    if (NEAP_UNLIKELY_(!is_possible_request(heap, size, align)))
        return NULL;
    size_t bytes = span_size_for(size);
    void *block = align <= SPAN_UNIT ? alloc_span(heap, bytes) : alloc_aligned_span(heap, bytes, align);
    return block ? block : alloc_when_short(heap, size, align);
}

static inline void free_in_heap(neap_heap *heap, void *block) {
    neap_slab_ *slab = slab_at(heap, block);
    if (slab->block_size != 0) {
        heap->headroom += slab->block_size;
        span_cache_drain_if_far(heap, 0);
        neap_slabs_give(heap, slab, block);
        return;
    }
    size_t span = span_of_block(&heap->spans, block);
    size_t size = span_size(&heap->spans, span);
    heap->headroom += (ptrdiff_t)size;
    if (span_cache_give(heap, span, size))
        return;
    // These come first, or the holes that they make might hide this one from the next request.
    span_cache_empty_for_giant(heap, size);
    span_cache_drain_if_far(heap, size);
    slabs_release_far(heap, size);
    neap_spans_give(&heap->spans, span);
}

void neap_blocks_free(neap_heap *heap, void *block) {
    free_in_heap(heap, block);
}

// The inline free counts nothing, so the bytes freed inside slabs are estimated from the blocks granted.
void neap_blocks_count_missed(neap_heap *heap, size_t size, size_t align) {
    size_t last = neap_heap_last_byte_(max_size(size, 1), align);
    size_t span = add_size(size <= PTRDIFF_MAX ? span_size_for(size) : size, align > SPAN_UNIT ? align : 0);
    size_t bytes = last < heap->slab_limit ? slab_class_size(neap_slab_class_of_(last)) : span;
    uint64_t freed = heap->spans.given + heap->allocs * SPAN_UNIT - heap_used(heap);
    shortfall_add(&heap->shortfall, bytes, heap_bytes_in_use(heap), heap->capacity, freed);
    shortfall_place_above(&heap->shortfall,
                          heap_top(heap) - heap->spans.first + overflow_bytes(&heap->region));
}

// ---- Resize ----------------------------------------------------------------------------------------------

static void *count_resized_span(neap_heap *heap, size_t span, size_t old_size) {
    heap->headroom += (ptrdiff_t)old_size;
    neap_heap_add_used_(heap, span_size(&heap->spans, span));
    span_cache_note_taken(heap, span + span_size(&heap->spans, span));
    slabs_release_far(heap, 0);
    return span_block(&heap->spans, span);
}

static void *resize_span_in_place(neap_heap *heap, void *block, size_t size) {
    size_t span = span_of_block(&heap->spans, block);
    size_t old_size = span_size(&heap->spans, span);
    neap_span_cache_clear_after(heap, span, size);
    if (size > old_size && span + old_size == heap_top(heap))
        neap_heap_grow_top(heap, size - old_size);
    return neap_spans_resize(&heap->spans, span, size) ? count_resized_span(heap, span, old_size) : NULL;
}

// Grows the heap by what its last span lacks once it has slid, and not at all if that is too much.
static void grow_for_slide(neap_heap *heap, size_t span, size_t size, size_t align) {
    size_t start = span - span_hole_before(&heap->spans, span);
    size_t lead = padding_for((uintptr_t)span_block(&heap->spans, start) - heap->shift, align);
    size_t needed = add_size(lead, size), below_top = heap_top(heap) - start;
    if (needed > below_top)
        neap_heap_grow_top(heap, needed - below_top);
}

static void *slide_span(neap_heap *heap, void *block, size_t size, size_t align) {
    size_t span = span_of_block(&heap->spans, block);
    size_t old_size = span_size(&heap->spans, span);
    if (span + old_size == heap_top(heap))
        grow_for_slide(heap, span, size, align);
    size_t moved = neap_spans_slide(&heap->spans, span, size, align, heap->shift);
    if (moved == NO_SPAN)
        return NULL;
    heap->allocs += moved != span;
    return count_resized_span(heap, moved, old_size);
}

static void *move_heap_block(neap_heap *heap, void *block, size_t size, size_t align) {
    void *moved = neap_blocks_alloc(heap, size, align);
    if (moved) {
        memcpy(moved, block, min_size(size, usable_in_heap(heap, block)));
        free_in_heap(heap, block);
    }
    return moved;
}

void *neap_blocks_resize(neap_heap *heap, void *block, size_t size, size_t align) {
    if (!is_possible_request(heap, size, align))
        return NULL;
    bool may_stay = padding_for((uintptr_t)block - heap->shift, align) == 0;
    size_t block_size = slab_at(heap, block)->block_size;
    if (block_size != 0)
        return may_stay && size <= block_size ? block : move_heap_block(heap, block, size, align);

    if (may_stay && resize_span_in_place(heap, block, span_size_for(size)))
        return block;
    void *moved = move_heap_block(heap, block, size, align);
    return moved ? moved : slide_span(heap, block, span_size_for(size), align);
}

// ---- What the inline paths leave -------------------------------------------------------------------------
// The usual cases skip heap_requests.c, and the registers that it would have saved.

void *neap_heap_alloc_small_(neap_heap *heap, size_t size, size_t align) {
    size_t index = neap_slab_class_of_((size - 1) | (align - 1));
    void *block = slabs_take_unlisted(heap, index);
    return block ? grant_from_heap(heap, block, heap->current[index]->block_size)
                 : neap_requests_alloc_cached(heap, size, align);
}

void *neap_heap_alloc_slow_(neap_heap *heap, size_t size, size_t align) {
    if (NEAP_LIKELY_(size - 1 < heap->inline_span && align <= SPAN_UNIT && neap_is_power_of_two(align))) {
        size_t bytes = span_size_for(size);
        void *block = bytes <= heap->inline_span ? alloc_span(heap, bytes) : NULL;
        if (NEAP_LIKELY_(block))
            return block;
    }
    return neap_requests_alloc_cached(heap, size, align);
}

void neap_heap_free_slow_(neap_heap *heap, void *block) {
    if (NEAP_LIKELY_((uintptr_t)block - heap->origin < heap->inline_span))
        free_in_heap(heap, block);
    else
        neap_requests_free_cached(heap, block);
}
