// While a cursor has the free list, the pool takes those items to be live, and so stays whole.
#include <neap/pool_cursor.h>

#include "../core/free_list.h"

neap_pool_cursor neap_pool_lend_(neap_pool *pool) {
    neap_pool_cursor cursor = {.pool = pool};
    if (pool->span == 0)
        return cursor;
    uint64_t ever_used = ((uintptr_t)pool->fresh - pool->first) / pool->stride;
    cursor.free_list = pool->free_list;
    cursor.first = pool->first;
    cursor.span = pool->span;
    cursor.frees = ever_used - (pool->allocs - pool->frees);
    cursor.resets = pool->resets;
    pool->free_list = NULL;
    pool->frees -= cursor.frees;
    return cursor;
}

void neap_pool_take_back_(const neap_pool_cursor *cursor) {
    neap_pool *pool = cursor->pool;
    if (cursor->span == 0 || cursor->first != pool->first || cursor->resets != pool->resets)
        return;
    pool->allocs += cursor->allocs;
    pool->frees += cursor->frees;
    void *last = pool->free_list;
    while (last && next_in_list(last))
        last = next_in_list(last);
    if (last)
        set_next_in_list(last, cursor->free_list);
    else
        pool->free_list = cursor->free_list;
}
