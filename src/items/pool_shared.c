// The shared pool: thread caches (core/caches.h) with one bin, in front of the locked pool.
#include "../core/caches.h"
#include "pool_parts.h"

enum {
    ITEMS_A_CACHED_ITEM = 8,
    MOST_CACHED_ITEMS = 2048,
    MOST_CACHED_BYTES = 256 << 10,
    MOST_ITEMS_IN_BATCH = 128
};

static void release_item_list(void *self, void *first) {
    neap_pool *pool = self;
    void *last = first;
    for (pool->frees++; next_in_list(last); pool->frees++)
        last = next_in_list(last);
    set_next_in_list(last, pool->closed_list);
    pool->closed_list = first;
}

void neap_shared_pool_init(neap_pool *pool) {
    size_t limit = min_size(min_size(pool->capacity / ITEMS_A_CACHED_ITEM, MOST_CACHED_ITEMS),
                            MOST_CACHED_BYTES / pool->stride);
    if (!(pool->region.flags & NEAP_SHARED) || HAS_LISTENER(&pool->region) || limit < 2 ||
        !(pool->caches = neap_caches_create(pool, &pool->region, 1, 0)))
        return;
    pool->caches->rules[0] =
        (bin_rule){(uint32_t)limit, (uint32_t)min_size(limit / 2, MOST_ITEMS_IN_BATCH), 1};
    pool->caches->largest = 1;
    pool->caches->origin = pool->first;
    pool->caches->span = neap_pool_items_size_(pool);
    neap_caches_join(pool->caches, release_item_list);
}

static void *refill_from_pool(neap_pool *pool, thread_cache *cache) {
    void *items[MOST_ITEMS_IN_BATCH + 1] = {0};
    size_t count = (size_t)min_u64(pool->caches->rules[0].batch, spare_items(pool));
    neap_pool_take_items(pool, items, count);
    for (size_t i = 0; i < count; i++)
        set_next_in_list(items[i], items[i + 1]);
    return neap_cache_refill(cache, 0, items[0], count);
}

void *neap_shared_pool_alloc(neap_pool *pool) {
    thread_cache *cache = neap_caches_join(pool->caches, release_item_list);
    void *item = cache ? neap_cache_take(cache, 0) : NULL;
    if (item || !cache)
        return item;
    enter_call(&pool->region);
    uint64_t before = items_in_use(pool);
    item = bin_pop(cache, 0);
    item = item ? item : refill_from_pool(pool, cache);
    leave_grant(&pool->region, before, items_in_use(pool), pool->item.size, pool->item.align);
    return item;
}

bool neap_shared_pool_free(neap_pool *pool, void *item) {
    thread_cache *cache = neap_caches_join(pool->caches, release_item_list);
    if (cache)
        neap_cache_give(cache, 0, item, release_item_list);
    return cache != NULL;
}

void neap_shared_pool_reclaim(neap_pool *pool) {
    neap_caches_reclaim(pool->caches, release_item_list);
}
