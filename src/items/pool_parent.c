// The pool as a neap_allocator. A block that is no item's size or alignment goes to the fallback.
#include "pool_parts.h"

static void *resize_in_pool(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    neap_pool *pool = self;
    bool is_in_fallback = is_overflow(&pool->region, block);
    if (new_size <= pool->item.size && align <= pool->item.align && neap_is_power_of_two(align) &&
        !is_in_fallback)
        return block ? block : neap_pool_alloc(pool);
    enter_call(&pool->region);
    uint64_t before = items_in_use(pool);
    bool is_shrunk = is_in_fallback && new_size <= old_size;
    void *moved = NULL;
    if (has_fallback(&pool->region) && (is_shrunk || may_grant(&pool->region)))
        moved = ask_fallback(&pool->region, is_in_fallback ? block : NULL, new_size, align);
    if (!moved) {
        pool->shortfall.failures++;
        leave_request(&pool->region, false, new_size, align);
        return NULL;
    }
    leave_grant(&pool->region, before, before + !block, new_size, align);
    if (block && !is_in_fallback) {
        memcpy(moved, block, min_size(old_size, new_size));
        neap_pool_free(pool, block);
    }
    return moved;
}

static void release_to_pool(void *self, void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    neap_pool_free(self, block);
}

neap_allocator neap_pool_allocator(neap_pool *pool) {
    return note_parent(POOL_PARENT, offsetof(neap_pool, region),
                       (neap_allocator){resize_in_pool, release_to_pool, pool});
}
