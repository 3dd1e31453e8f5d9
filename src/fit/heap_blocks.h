// A heap's blocks, for a caller that has entered it. Small ones come from slabs (heap_slabs.h), and all
// others are spans (heap_spans.h), some of which wait in a cache once freed (heap_cache.h).
//
// With a listener, the heap runs unchanged in a twin of its region, and the program gets the same offsets in
// the region itself. Addresses here are the heap's own, which lie `shift` bytes from the program's.
#ifndef NEAP_SRC_FIT_HEAP_BLOCKS_H
#define NEAP_SRC_FIT_HEAP_BLOCKS_H

#include "../core/overflow.h"
#include "../core/shortfall.h"
#include "heap_cache.h"

static inline size_t heap_used(const neap_heap *heap) {
    return heap->peak - (size_t)heap->headroom;
}

/// What the soft limit is compared with.
static inline uint64_t heap_bytes_in_use(const neap_heap *heap) {
    return heap_used(heap) + overflow_bytes(&heap->region);
}

static inline bool is_in_heap(const neap_heap *heap, const void *block) {
    return (uintptr_t)block - heap->origin < heap->spans.end - heap->spans.first;
}

static inline size_t usable_in_heap(const neap_heap *heap, const void *block) {
    size_t block_size = slab_at(heap, block)->block_size;
    return block_size ? block_size : span_size(&heap->spans, span_of_block(&heap->spans, block)) - SPAN_WORD;
}

/// Where the hole at the end starts, or would.
static inline size_t heap_top(const neap_heap *heap) {
    return heap->spans.end - span_hole_before(&heap->spans, heap->spans.end);
}

/// The bytes from a span to the furthest end that growth can give.
static inline size_t heap_room_from(const neap_heap *heap, size_t span) {
    return heap->spans.first + heap->capacity - span;
}

/// Whether an empty heap could grant it.
static inline bool is_possible_request(const neap_heap *heap, size_t size, size_t align) {
    return size < heap->capacity && size + SPAN_WORD <= heap->capacity && neap_is_power_of_two(align);
}

/// Makes the spans end with the first `bytes` of the region, which must leave a hole at the end.
void neap_heap_end_within(neap_heap *heap, size_t bytes);

/// Makes the hole at the end at least `size` bytes, and the first in its bin.
bool neap_heap_grow_top(neap_heap *heap, size_t size);

/// NULL if there is no room, with no refusal counted.
void *neap_blocks_alloc(neap_heap *heap, size_t size, size_t align);
void *neap_blocks_resize(neap_heap *heap, void *block, size_t size, size_t align);

void neap_blocks_free(neap_heap *heap, void *block);

/// Raises `wanted` for a block that did not fit, and whose free the heap will not see.
void neap_blocks_count_missed(neap_heap *heap, size_t size, size_t align);

#endif
