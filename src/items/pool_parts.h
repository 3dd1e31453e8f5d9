// What the files of a pool share.
#ifndef NEAP_SRC_ITEMS_POOL_PARTS_H
#define NEAP_SRC_ITEMS_POOL_PARTS_H

#include "../core/call.h"
#include <neap/pool.h>

static inline uint64_t live_items(const neap_pool *pool) {
    return pool->allocs - pool->frees;
}

/// What the soft limit is compared with.
static inline uint64_t items_in_use(const neap_pool *pool) {
    return live_items(pool) + overflow_count(&pool->region);
}

static inline uint64_t spare_items(const neap_pool *pool) {
    return pool->capacity - live_items(pool);
}

/// Inside a call: takes items that the pool has to spare.
void neap_pool_take_items(neap_pool *pool, void **items, size_t count);

/// Gives a pool with NEAP_SHARED its caches. With a listener, with few items or without OS pages, it gets
/// none, and is simply locked. All that follows needs `pool->caches`.
void neap_shared_pool_init(neap_pool *pool);

/// Through the calling thread's cache. NULL or false if the locked pool must be asked instead.
void *neap_shared_pool_alloc(neap_pool *pool);
bool neap_shared_pool_free(neap_pool *pool, void *item);

/// Inside a call: frees all that the caches hold.
void neap_shared_pool_reclaim(neap_pool *pool);

#endif
