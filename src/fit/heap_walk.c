// The two calls that go through every block of a heap: the walk and validate.
#include "../core/call.h"
#include "heap_cache.h"
#include "heap_shared.h"

// Which of a slab's blocks are free.
typedef struct {
    size_t blocks, spares;
    bool is_spare[SLAB_SIZE / 16];
} slab_census;

// False if the slab's free list is damaged.
static bool take_census(const neap_heap *heap, const neap_slab_ *slab, slab_census *census) {
    const neap_slab_class_ *group = &heap->classes[slab_class(slab)];
    uintptr_t first = (uintptr_t)slab_blocks(heap, slab);
    size_t size = slab->block_size;
    *census = (slab_census){.blocks = SLAB_ROOM / size};
    if (heap->current[slab_class(slab)] == slab)
        for (size_t i = census->blocks;
             census->spares < (size_t)(group->fresh_limit - group->fresh) / size;) {
            census->is_spare[--i] = true;
            census->spares++;
        }
    for (const void *block = slab->free_list; block; block = next_in_list(block)) {
        size_t offset = (uintptr_t)block - first;
        if (offset >= census->blocks * size || offset % size != 0 || census->is_spare[offset / size])
            return false;
        census->is_spare[offset / size] = true;
        census->spares++;
    }
    return true;
}

// Shows a block as the program knows it.
static bool show_block(const neap_heap *heap, neap_heap_block block, neap_heap_visitor *visit, void *user) {
    block.address = (void *)((uintptr_t)block.address - heap->shift);
    if (block.state == NEAP_HEAP_LIVE)
        block.size =
            ASK(block.size, neap_ask_size_of, &heap->region, offset_of(&heap->region, block.address));
    return visit(&block, user);
}

static bool walk_slab(const neap_heap *heap, const neap_slab_ *slab, neap_heap_visitor *visit, void *user) {
    slab_census census;
    take_census(heap, slab, &census);
    for (size_t i = 0; i < census.blocks; i++) {
        neap_heap_block block = {slab_blocks(heap, slab) + i * slab->block_size, slab->block_size,
                                 census.is_spare[i] ? NEAP_HEAP_SPARE : NEAP_HEAP_LIVE};
        if (!show_block(heap, block, visit, user))
            return false;
    }
    return true;
}

static bool is_free_span(const neap_heap *heap, size_t span) {
    return span_is_hole(&heap->spans, span) || neap_span_cache_holds(heap, span);
}

// Moves `*span` on. Holes and cached spans that touch are one hole, as they would be for a request.
static bool walk_span(const neap_heap *heap, size_t *span, neap_heap_visitor *visit, void *user) {
    const neap_spans_ *spans = &heap->spans;
    size_t start = *span;
    bool is_free = is_free_span(heap, start);
    do
        *span += span_size(spans, *span);
    while (is_free && is_free_span(heap, *span));
    neap_heap_block block = {span_block(spans, start), *span - start - SPAN_WORD,
                             is_free ? NEAP_HEAP_HOLE : NEAP_HEAP_LIVE};
    const neap_slab_ *slab = slab_at(heap, block.address);
    if (slab->block_size != 0)
        return walk_slab(heap, slab, visit, user);
    return *span - start < SPAN_LEAST || show_block(heap, block, visit, user);
}

bool neap_heap_walk(const neap_heap *heap, neap_heap_visitor *visit, void *user) {
    enter_call(&heap->region);
    neap_shared_heap_reclaim(heap);
    bool is_complete = true;
    for (size_t span = heap->spans.first; is_complete && span != heap->spans.end;)
        is_complete = walk_span(heap, &span, visit, user);
    leave_call(&heap->region);
    return is_complete;
}

// What the spans hold, to compare with what the heap has counted.
typedef struct {
    size_t used, queued, current, cached, cached_bytes;
} heap_tally;

static bool slab_is_whole(const neap_heap *heap, const neap_slab_ *slab, size_t span, heap_tally *tally) {
    slab_census census;
    if (slab_blocks(heap, slab) != span_block(&heap->spans, span) || span_is_hole(&heap->spans, span) ||
        span_size(&heap->spans, span) != SLAB_SIZE || slab->block_size > heap->slab_limit ||
        slab->block_size != slab_class_size(slab_class(slab)) || !take_census(heap, slab, &census) ||
        slab_live_blocks(slab) + census.spares != census.blocks)
        return false;
    tally->used += slab_live_blocks(slab) * slab->block_size;
    if (heap->current[slab_class(slab)] == slab) {
        tally->current++;
        return !slab->next && slab->withheld <= 1;
    }
    tally->queued += slab->next != NULL;
    return slab->next ? census.spares > 0 && slab->withheld == 1 : slab->withheld == census.blocks;
}

// Takes the class's slabs off the tally.
static bool class_is_whole(const neap_heap *heap, size_t index, heap_tally *tally) {
    const neap_slab_ *queue = &heap->classes[index].queue;
    tally->current -= heap->current[index] != queue;
    for (const neap_slab_ *last = queue, *slab = queue->next; slab != queue; last = slab, slab = slab->next) {
        size_t entry = ((uintptr_t)slab - (uintptr_t)heap->slabs) / sizeof *slab;
        if (tally->queued-- == 0 || entry >= heap->slab_extent / SLAB_SIZE || slab != &heap->slabs[entry] ||
            slab->previous != last || slab->block_size != slab_class_size(index))
            return false;
    }
    return true;
}

static bool heap_is_whole(const neap_heap *heap) {
    const neap_spans_ *spans = &heap->spans;
    heap_tally tally = {0};
    if (!neap_spans_validate(spans))
        return false;
    for (size_t span = spans->first; span != spans->end; span += span_size(spans, span)) {
        const neap_slab_ *slab = slab_at(heap, span_block(spans, span));
        if (slab->block_size != 0) {
            if (!slab_is_whole(heap, slab, span, &tally))
                return false;
        } else if (neap_span_cache_holds(heap, span)) {
            tally.cached++;
            tally.cached_bytes += span_size(spans, span);
        } else {
            tally.used += span_size(spans, span) - span_hole_at(spans, span);
        }
    }
    if (!neap_span_cache_validate(heap, tally.cached, tally.cached_bytes))
        return false;
    for (size_t index = 0; index < NEAP_SLAB_CLASSES_; index++)
        if (!class_is_whole(heap, index, &tally))
            return false;
    return tally.queued == 0 && tally.current == 0 && tally.used + (size_t)heap->headroom == heap->peak;
}

bool neap_heap_validate(const neap_heap *heap) {
    enter_call(&heap->region);
    bool is_whole = heap->capacity == 0 || heap_is_whole(heap);
    leave_call(&heap->region);
    return passes_checks(&heap->region) && is_whole;
}
