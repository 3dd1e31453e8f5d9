// Pool: equal items, freed in any order. It never grows. One thread at a time, or any number with
// NEAP_SHARED.
#ifndef NEAP_POOL_H
#define NEAP_POOL_H

#include <neap/detail/bytes.h>
#include <neap/detail/region.h>

NEAP_BEGIN_C_

// The inline paths keep one count each: `used` is their difference, and the peak is where `fresh` stands.
typedef struct neap_pool {
    void *free_list; // each free item starts with the address of the next
    uintptr_t first; // the inline free takes the items in the `span` bytes from here
    uint64_t allocs;
    size_t span;
    uint64_t frees;
    size_t stride;
    unsigned char *fresh, *fresh_limit; // the items not used since the last reset
    struct neap_caches_ *caches;        // for NEAP_SHARED
    void *closed_list;                  // while the inline paths are closed, these two stand in for ...
    unsigned char *closed_fresh;        // ... `free_list` and `fresh`
    uintptr_t shift;                    // under checks, each link lies this far from its item
    neap_layout item;
    uint32_t capacity, peak;
    uint64_t resets; // tells a cursor that its items are gone
    neap_shortfall_ shortfall;
    neap_region_ region;
} neap_pool;

/// The bytes that a buffer at any address needs; 0 if init would refuse these arguments. An item takes its
/// size rounded up to its alignment, and at least the size of a pointer.
NEAP_API_ size_t neap_pool_bytes(neap_layout item, uint32_t capacity);

/// Makes room for `capacity` items of the layout `item`, such as NEAP_LAYOUT(spark).
NEAP_API_ neap_result neap_pool_init(neap_pool *pool, neap_layout item, uint32_t capacity,
                                     const neap_desc *desc);
NEAP_API_ void neap_pool_destroy(neap_pool *pool);

/// Frees every item, and keeps the memory and the peak. Constant time.
NEAP_API_ void neap_pool_reset(neap_pool *pool);

/// Returns an uninitialised item, the one freed last if there is one, or NULL if all are live. Constant time.
static inline void *neap_pool_alloc(neap_pool *pool);

/// Frees a live item. NULL, or an address that the pool does not own, does nothing. Constant time.
static inline void neap_pool_free(neap_pool *pool, void *item);

/// Fills `items` as `count` calls of neap_pool_alloc would, or returns false and takes none.
NEAP_API_ bool neap_pool_alloc_many(neap_pool *pool, void **items, size_t count);

/// As neap_pool_free on each of `items` in turn.
NEAP_API_ void neap_pool_free_many(neap_pool *pool, void *const *items, size_t count);

/// Whether the address lies in one of the pool's items, live or not, or in one that it has from its fallback.
NEAP_API_ bool neap_pool_owns(const neap_pool *pool, const void *address);

NEAP_API_ neap_stats neap_pool_stats(const neap_pool *pool);
NEAP_API_ neap_probe neap_pool_probe(const neap_pool *pool);
NEAP_API_ bool neap_pool_validate(const neap_pool *pool);

/// The pool as a neap_allocator. A size or an alignment above its items' goes to the fallback, or is refused.
NEAP_API_ neap_allocator neap_pool_allocator(neap_pool *pool);

// ---- Inline paths ----------------------------------------------------------------------------------------
// Links are read and written with memcpy, because an item need not be aligned for a pointer.

// neap_pool_init, with `extra` bytes after the last item that are the caller's to use.
NEAP_API_ neap_result neap_pool_init_with_extra_(neap_pool *pool, neap_layout item, uint32_t capacity,
                                                 size_t extra, const neap_desc *desc);

// For the items from the fallback: a byte that is the caller's and starts as 0, or NULL if this is no such
// item; and the next one above an address, or NULL.
NEAP_API_ unsigned char *neap_pool_overflow_tag_(const neap_pool *pool, const void *item);
NEAP_API_ void *neap_pool_next_overflow_(const neap_pool *pool, const void *address);

NEAP_API_ void *neap_pool_alloc_slow_(neap_pool *pool);
NEAP_API_ void neap_pool_free_slow_(neap_pool *pool, void *item);

static inline size_t neap_pool_items_size_(const neap_pool *pool) {
    return pool->capacity * pool->stride;
}

static inline void *neap_pool_alloc(neap_pool *pool) {
    void *item = pool->free_list;
    if (NEAP_LIKELY_(item != NULL)) {
        void *next;
        memcpy(&next, item, sizeof next);
        pool->free_list = next;
    } else if (NEAP_LIKELY_(pool->fresh != pool->fresh_limit)) {
        item = pool->fresh;
        pool->fresh += pool->stride;
        NEAP_ASSUME_(item != NULL);
    } else {
        return neap_pool_alloc_slow_(pool);
    }
    pool->allocs++;
    return item;
}

static inline void neap_pool_free(neap_pool *pool, void *item) {
    if (NEAP_UNLIKELY_((uintptr_t)item - pool->first >= pool->span)) {
        neap_pool_free_slow_(pool, item);
        return;
    }
    void *next = pool->free_list;
    NEAP_ASSUME_(item != NULL);
    memcpy(item, &next, sizeof next);
    pool->free_list = item;
    pool->frees++;
}

NEAP_END_C_
#endif
