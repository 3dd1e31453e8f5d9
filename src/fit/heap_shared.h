// The shared heap: thread caches (core/caches.h) of 96 size classes up to 256 KiB, in front of the locked
// heap.
//
// Two tables make a call free of branches on the size. One gives the bin for each 16 bytes of size. The other
// gives the bin for each KiB of the heap, so that a free reads neither a header nor a slab's entry. That one
// is written whenever the locked heap grants a block.
#ifndef NEAP_SRC_FIT_HEAP_SHARED_H
#define NEAP_SRC_FIT_HEAP_SHARED_H

#include "../core/caches.h"
#include <neap/heap.h>

enum {
    LARGEST_CACHED = 256 << 10,
    SIZE_TABLE_BYTES = LARGEST_CACHED / 16, ///< the table of addresses follows it
    ADDRESS_TABLE_STEP = 1024
};

/// A block aligned to 16; NULL if the cache has none, or the size is 0.
static inline void *shared_heap_take(thread_cache *cache, size_t size) {
    void *block = NULL;
    enter_cache(cache);
    if (NEAP_LIKELY_(size - 1 < load_acquire_u32(&cache->largest)))
        block = bin_pop(cache, cache->tables[(size - 1) / 16]);
    leave_cache(cache);
    return block;
}

/// False if the cache did not take the block, which may be NULL or lie anywhere.
static inline bool shared_heap_give(thread_cache *cache, void *block) {
    size_t offset = (uintptr_t)block - cache->origin;
    enter_cache(cache);
    bool is_taken =
        NEAP_LIKELY_(offset < load_acquire_u64(&cache->span)) &&
        bin_push(cache, load_relaxed_u8(&cache->tables[SIZE_TABLE_BYTES + offset / ADDRESS_TABLE_STEP]),
                 block);
    leave_cache(cache);
    return is_taken;
}

/// The size of a block in a slab, if the cache would take it. Otherwise 0, also for an address elsewhere.
static inline size_t shared_heap_small_size(const thread_cache *cache, const void *block) {
    size_t offset = (uintptr_t)block - cache->origin;
    if (NEAP_UNLIKELY_(offset >= load_acquire_u64(&cache->span)))
        return 0;
    size_t bin = load_relaxed_u8(&cache->tables[SIZE_TABLE_BYTES + offset / ADDRESS_TABLE_STEP]);
    return bin <= NEAP_SLAB_CLASSES_ ? cache->caches->rules[bin].cost : 0;
}

/// Gives a heap with NEAP_SHARED its caches. With a listener, or without OS pages, it gets none, and is
/// simply locked. All that follows needs `heap->caches`.
void neap_shared_heap_init(neap_heap *heap);

/// The calling thread's cache; NULL if it cannot have one.
thread_cache *neap_shared_heap_join(neap_heap *heap);

/// As the public calls, for the thread of `cache`. With NULL for that, they take the lock.
void *neap_shared_heap_alloc(neap_heap *heap, thread_cache *cache, size_t size, size_t align);
void neap_shared_heap_free(neap_heap *heap, thread_cache *cache, void *block);
void *neap_shared_heap_resize(neap_heap *heap, thread_cache *cache, void *block, size_t size, size_t align);

/// A live block's usable size, or 0 if only the locked heap can tell.
size_t neap_shared_heap_size(const neap_heap *heap, const void *block);

/// No cache will take an address in these bytes of a live block, nor that block, as long as it lives.
void neap_shared_heap_uncache(neap_heap *heap, const void *bytes, size_t size);

// ---- With the lock held. Without caches, these do nothing ------------------------------------------------

/// Enters a block that has been granted or resized in the table of addresses.
void neap_shared_heap_note(const neap_heap *heap, const void *block);

/// Frees all that the caches hold, and returns whether that was anything.
bool neap_shared_heap_reclaim(const neap_heap *heap);

#endif
