// Alloc, free and resize. None loops over blocks. The longest loops are over the 32 classes and the bins, and
// only a request that would otherwise be refused runs them to the end.
#include "heap_blocks.h"

#include "../checks/heap.h"
#include "../core/guard.h"
#include "../core/inlining.h"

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
    return grant_from_heap(heap, span_block(&heap->spans, span), size);
}

static void *alloc_in_new_slab(neap_heap *heap, size_t index) {
    size_t span = take_span_growing(heap, SLAB_SIZE, SLAB_SIZE, heap->origin);
    if (span == NO_SPAN)
        return NULL;
    return grant_from_heap(heap, neap_slabs_open(heap, index, span), slab_class_size(index));
}

static inline void *alloc_in_class(neap_heap *heap, size_t index) {
    void *block = slabs_take(heap, index);
    return block ? grant_from_heap(heap, block, heap->current[index]->block_size) : NULL;
}

// What is left to try when there is no hole for a request: the kept slabs' memory, growth, and a block of a
// larger class.
static void *alloc_when_short(neap_heap *heap, size_t size, size_t align) {
    neap_slabs_give_way(heap);
    size_t span = take_span_growing(heap, span_size_for(size), max_size(align, SPAN_UNIT), heap->shift);
    if (span != NO_SPAN)
        return grant_span(heap, span, span_size_for(size));
    void *block = NULL;
    for (size_t index = 0; !block && align <= NEAP_SLAB_ALIGN_ && index < NEAP_SLAB_CLASSES_; index++)
        if (slab_class_size(index) >= size && slab_class_size(index) % align == 0)
            block = alloc_in_class(heap, index);
    return block;
}

static inline bool is_possible_request(const neap_heap *heap, size_t size, size_t align) {
    return size < heap->capacity && size + SPAN_WORD <= heap->capacity && neap_is_power_of_two(align);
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
    size_t span = align <= SPAN_UNIT ? neap_spans_take(&heap->spans, bytes)
                                     : neap_spans_take_aligned(&heap->spans, bytes, align, heap->shift);
    return span != NO_SPAN ? grant_span(heap, span, bytes) : alloc_when_short(heap, size, align);
}

static inline void free_in_heap(neap_heap *heap, void *block) {
    neap_slab_ *slab = slab_at(heap, block);
    if (slab->block_size != 0) {
        heap->headroom += slab->block_size;
        neap_slabs_give(heap, slab, block);
        return;
    }
    size_t span = span_of_block(&heap->spans, block);
    size_t size = span_size(&heap->spans, span);
    heap->headroom += (ptrdiff_t)size;
    slabs_review_kept(heap, size); // first, or a slab's hole might hide this one from the next request
    neap_spans_give(&heap->spans, span);
}

void neap_blocks_free(neap_heap *heap, void *block) {
    free_in_heap(heap, block);
}

// ---- Resize ----------------------------------------------------------------------------------------------

static void *count_resized_span(neap_heap *heap, size_t span, size_t old_size) {
    heap->headroom += (ptrdiff_t)old_size;
    neap_heap_add_used_(heap, span_size(&heap->spans, span));
    slabs_review_kept(heap, 0);
    return span_block(&heap->spans, span);
}

static void *resize_span_in_place(neap_heap *heap, void *block, size_t size) {
    size_t span = span_of_block(&heap->spans, block);
    size_t old_size = span_size(&heap->spans, span);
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

// ---- The public calls ------------------------------------------------------------------------------------

// The inline free counts nothing, so the bytes freed inside slabs are estimated from the blocks granted.
static void count_missed_bytes(neap_heap *heap, size_t size, size_t align) {
    size_t last = neap_heap_last_byte_(max_size(size, 1), align);
    size_t span = add_size(size <= PTRDIFF_MAX ? span_size_for(size) : size, align > SPAN_UNIT ? align : 0);
    size_t bytes = last < heap->slab_limit ? slab_class_size(neap_slab_class_of_(last)) : span;
    uint64_t freed = heap->spans.given + heap->allocs * SPAN_UNIT - heap_used(heap);
    shortfall_add(&heap->shortfall, bytes, heap_used(heap), heap->capacity, freed);
    shortfall_place_above(&heap->shortfall, heap_top(heap) - heap->spans.first);
}

// Leaves the heap before the handler hears, since that may call the heap or never return.
static void *leave_refusing(neap_heap *heap, size_t size, size_t align, bool lacks_room) {
    heap->shortfall.failures++;
    if (lacks_room && heap->capacity != 0 && neap_is_power_of_two(align))
        count_missed_bytes(heap, size, align);
    guard_leave(&heap->region, &heap->lock);
    neap_region_report_refusal(&heap->region, size, align);
    return NULL;
}

static NEVER_INLINE void *alloc_any_block(neap_heap *heap, size_t size, size_t align) {
    guard_enter(&heap->region, &heap->lock);
    if (guard_injects_failure(&heap->region))
        return leave_refusing(heap, size, align, false);
    void *block = IS_CHECKED(&heap->region) ? neap_checked_heap_alloc(heap, size, align)
                                            : neap_blocks_alloc(heap, size, align);
    if (NEAP_UNLIKELY_(!block))
        return leave_refusing(heap, size, align, true);
    guard_leave(&heap->region, &heap->lock);
    return block;
}

// The usual cases skip the guard, and the registers that it would have saved.

void *neap_heap_alloc_small_(neap_heap *heap, size_t size, size_t align) {
    size_t index = neap_slab_class_of_((size - 1) | (align - 1));
    void *block = slabs_take_unlisted(heap, index);
    return block ? grant_from_heap(heap, block, heap->current[index]->block_size)
                 : alloc_any_block(heap, size, align);
}

void *neap_heap_alloc_slow_(neap_heap *heap, size_t size, size_t align) {
    if (NEAP_LIKELY_(size - 1 < heap->inline_span && align <= SPAN_UNIT && neap_is_power_of_two(align))) {
        size_t bytes = span_size_for(size);
        size_t span = bytes <= heap->inline_span ? neap_spans_take(&heap->spans, bytes) : NO_SPAN;
        if (NEAP_LIKELY_(span != NO_SPAN))
            return grant_span(heap, span, bytes);
    }
    return alloc_any_block(heap, size, align);
}

static NEVER_INLINE void free_any_block(neap_heap *heap, void *block) {
    guard_enter(&heap->region, &heap->lock);
    if (IS_CHECKED(&heap->region))
        neap_checked_heap_free(heap, block);
    else if (is_in_heap(heap, block))
        free_in_heap(heap, block);
    guard_leave(&heap->region, &heap->lock);
}

void neap_heap_free_slow_(neap_heap *heap, void *block) {
    if (NEAP_LIKELY_((uintptr_t)block - heap->origin < heap->inline_span))
        free_in_heap(heap, block);
    else
        free_any_block(heap, block);
}

static size_t usable_in_guard(const neap_heap *heap, const void *block) {
    if (IS_CHECKED(&heap->region))
        return neap_checked_heap_size(heap, block);
    return is_in_heap(heap, block) ? usable_in_heap(heap, block) : 0;
}

void *neap_heap_resize(neap_heap *heap, void *block, size_t new_size, size_t align) {
    if (!block)
        return neap_heap_alloc(heap, new_size, align);
    guard_enter(&heap->region, &heap->lock);
    void *resized = NULL;
    if (IS_CHECKED(&heap->region)) {
        if (new_size > usable_in_guard(heap, block) && guard_injects_failure(&heap->region))
            return leave_refusing(heap, new_size, align, false);
        resized = neap_checked_heap_resize(heap, block, new_size, align);
    } else if (is_in_heap(heap, block)) {
        resized = neap_blocks_resize(heap, block, new_size, align);
    }
    if (!resized)
        return leave_refusing(heap, new_size, align, usable_in_guard(heap, block) != 0);
    guard_leave(&heap->region, &heap->lock);
    return resized;
}

size_t neap_heap_usable_size(const neap_heap *heap, const void *block) {
    guard_enter(&heap->region, &heap->lock);
    size_t size = usable_in_guard(heap, block);
    guard_leave(&heap->region, &heap->lock);
    return size;
}
