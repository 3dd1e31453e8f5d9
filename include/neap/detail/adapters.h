// What the adapters share.
#ifndef NEAP_DETAIL_ADAPTERS_H
#define NEAP_DETAIL_ADAPTERS_H

#include <neap/heap.h>

/// What a library may expect of malloc. Every block of a heap has it anyway.
#define NEAP_MALLOC_ALIGN_ 16

NEAP_BEGIN_C_

// A product that overflows becomes a size that the heap refuses, and counts.
static inline void *neap_heap_alloc_items_(neap_heap *heap, size_t count, size_t size) {
    size_t bytes = size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
    return neap_heap_alloc(heap, bytes, NEAP_MALLOC_ALIGN_);
}

NEAP_END_C_
#endif
