// A heap's upper layer: slabs of equal small blocks, which have no headers.
//
// A slab is a span of 16 KiB whose block starts at a multiple of 16 KiB from the heap's origin, so an address
// leads to its slab's entry in a table. A class allocates from its current slab until that is full, then from
// the slab that has waited longest in its queue, or a new one. A full slab is in no list; a free queues it.
//
// A slab that empties goes back to the spans, except that a current one may be kept, so that a lone alloc and
// free stay inline. A kept slab far up in an emptied heap would draw new blocks there and split the memory in
// two, so it must lie within twice the bytes that are taken.
#ifndef NEAP_SRC_FIT_HEAP_SLABS_H
#define NEAP_SRC_FIT_HEAP_SLABS_H

#include "../core/free_list.h"
#include "heap_spans.h"
#include <neap/heap.h>

enum { SLAB_SIZE = 1 << NEAP_SLAB_BITS_, SLAB_ROOM = SLAB_SIZE - SPAN_WORD };

static inline size_t slab_class_size(size_t index) {
    if (index < 16)
        return (index + 1) * 16;
    return index < 24 ? (index - 7) * 32 : (index - 15) * 64;
}

/// The entry for an address in the heap, whose block_size is 0 if it is in no slab.
static inline neap_slab_ *slab_at(const neap_heap *heap, const void *address) {
    return &heap->slabs[((uintptr_t)address - heap->origin) >> NEAP_SLAB_BITS_];
}

static inline size_t slab_offset(const neap_heap *heap, const neap_slab_ *slab) {
    return (size_t)(slab - heap->slabs) * SLAB_SIZE;
}

static inline unsigned char *slab_blocks(const neap_heap *heap, const neap_slab_ *slab) {
    return span_block(&heap->spans, heap->spans.first + slab_offset(heap, slab));
}

static inline size_t slab_class(const neap_slab_ *slab) {
    return neap_slab_class_of_(slab->block_size - 1U);
}

static inline size_t slab_live_blocks(const neap_slab_ *slab) {
    return (size_t)slab->inline_frees + slab->withheld;
}

static inline size_t slabs_keeping_limit(size_t taken) {
    return 2 * taken;
}

// The inline free must leave a slab's last block to neap_slabs_give, unless the slab is kept.
static inline void set_live_blocks(neap_slab_ *slab, size_t live, bool is_kept) {
    slab->withheld = is_kept ? 0 : 1;
    slab->inline_frees = (uint32_t)(live - slab->withheld);
}

static inline void unqueue_slab(neap_slab_ *slab) {
    slab->previous->next = slab->next;
    slab->next->previous = slab->previous;
    slab->next = slab->previous = NULL;
}

// `live` counts the block that is about to be taken.
static inline void make_current(neap_heap *heap, size_t index, neap_slab_ *slab, size_t live) {
    size_t extent = slab_offset(heap, slab) + SLAB_SIZE;
    bool is_kept = extent <= slabs_keeping_limit(heap->spans.taken);
    set_live_blocks(slab, live, is_kept);
    heap->kept_extent = max_size(heap->kept_extent, is_kept ? extent : 0);
    heap->current[index] = slab;
}

static inline void *pop_slab_block(neap_slab_ *slab) {
    void *block = slab->free_list;
    slab->free_list = next_in_list(block);
    return block;
}

/// A block of class `index`, whose current slab has an empty free list, from the slabs there are; or NULL.
static inline void *slabs_take_unlisted(neap_heap *heap, size_t index) {
    neap_slab_class_ *group = &heap->classes[index];
    neap_slab_ *slab = heap->current[index];
    if (group->fresh != group->fresh_limit) {
        slab->inline_frees++;
        group->fresh += slab->block_size;
        return group->fresh - slab->block_size;
    }
    slab->withheld = (uint16_t)slab_live_blocks(slab);
    slab->inline_frees = 0;
    slab = group->queue.next;
    if (slab == &group->queue) {
        heap->current[index] = slab;
        return NULL;
    }
    unqueue_slab(slab);
    make_current(heap, index, slab, slab_live_blocks(slab) + 1);
    return pop_slab_block(slab);
}

/// A block of class `index` from the slabs there are, or NULL.
static inline void *slabs_take(neap_heap *heap, size_t index) {
    neap_slab_ *slab = heap->current[index];
    if (!slab->free_list)
        return slabs_take_unlisted(heap, index);
    slab->inline_frees++;
    return pop_slab_block(slab);
}

/// Forgets every slab.
void neap_slabs_reset(neap_heap *heap);

/// Makes a span a slab, for a class that slabs_take found full, and returns its first block.
void *neap_slabs_open(neap_heap *heap, size_t index, size_t span);

void neap_slabs_give(neap_heap *heap, neap_slab_ *slab, void *block);

/// Stops keeping the slabs that end past `limit`, and gives back those of them that are empty.
void neap_slabs_release_beyond(neap_heap *heap, size_t limit);

/// Gives back every empty slab.
void neap_slabs_release_empty(neap_heap *heap);

/// The size of the largest free block in any slab, or 0.
size_t neap_slabs_largest(const neap_heap *heap);

/// Call it whenever a span has been given back, or with its size when it is about to be.
static inline void slabs_release_far(neap_heap *heap, size_t leaving) {
    size_t limit = slabs_keeping_limit(heap->spans.taken - leaving);
    if (NEAP_UNLIKELY_(heap->kept_extent > limit))
        neap_slabs_release_beyond(heap, limit);
}

#endif
