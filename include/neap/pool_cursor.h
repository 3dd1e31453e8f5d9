// Pool cursor: the free items that a hot loop has borrowed from a pool.
//
// It is to a pool what <neap/cursor.h> is to an arena: a local variable that stays in registers as long as
// its address goes to inline functions only.
#ifndef NEAP_POOL_CURSOR_H
#define NEAP_POOL_CURSOR_H

#include <neap/pool.h>

NEAP_BEGIN_C_

typedef struct neap_pool_cursor {
    void *free_list;
    uintptr_t first; // these two are the pool's
    size_t span;
    uint64_t allocs, frees; // not yet in the pool's statistics; the borrowed items count as frees
    neap_pool *pool;
    uint64_t resets; // the pool's, when it lent its items
} neap_pool_cursor;

/// Borrows the pool's freed items. The pool still serves other calls, but counts the cursor's items as used
/// until neap_pool_cursor_close. After a reset or destroy of the pool, the cursor may only be closed. On a
/// pool with NEAP_SHARED, checks or a soft limit, it borrows nothing and passes each call on. Constant time.
static inline neap_pool_cursor neap_pool_cursor_open(neap_pool *pool);

/// As neap_pool_alloc and neap_pool_free, with the same addresses and refusals. Any live item of the pool may
/// be freed either way.
static inline void *neap_pool_cursor_alloc(neap_pool_cursor *cursor);
static inline void neap_pool_cursor_free(neap_pool_cursor *cursor, void *item);

/// Gives the free items back. Later calls on the cursor go straight to the pool. O(n) in the items that were
/// freed to the pool itself meanwhile.
static inline void neap_pool_cursor_close(neap_pool_cursor *cursor);

// ---- Inline paths ----------------------------------------------------------------------------------------

NEAP_API_ neap_pool_cursor neap_pool_lend_(neap_pool *pool);
NEAP_API_ void neap_pool_take_back_(const neap_pool_cursor *cursor);

// Both copy the cursor, because one whose address left the function would have to live in memory.

static inline neap_pool_cursor neap_pool_cursor_open(neap_pool *pool) {
    const neap_pool_cursor lent = neap_pool_lend_(pool);
    neap_pool_cursor cursor = {lent.free_list, lent.first, lent.span, 0, lent.frees, pool, lent.resets};
    return cursor;
}

static inline void neap_pool_cursor_close(neap_pool_cursor *cursor) {
    const neap_pool_cursor copy = *cursor, closed = {NULL, 0, 0, 0, 0, cursor->pool, 0};
    neap_pool_take_back_(&copy);
    *cursor = closed;
}

static inline void *neap_pool_cursor_alloc(neap_pool_cursor *cursor) {
    void *item = cursor->free_list, *next;
    if (NEAP_UNLIKELY_(item == NULL)) {
        if (cursor->allocs != 0) { // a refusal works `wanted` out from the pool's counts
            cursor->pool->allocs += cursor->allocs;
            cursor->pool->frees += cursor->frees;
            cursor->allocs = cursor->frees = 0;
        }
        return neap_pool_alloc(cursor->pool);
    }
    memcpy(&next, item, sizeof next);
    cursor->free_list = next;
    cursor->allocs++;
    return item;
}

static inline void neap_pool_cursor_free(neap_pool_cursor *cursor, void *item) {
    if (NEAP_UNLIKELY_((uintptr_t)item - cursor->first >= cursor->span)) {
        neap_pool_free(cursor->pool, item);
        return;
    }
    void *next = cursor->free_list;
    NEAP_ASSUME_(item != NULL);
    memcpy(item, &next, sizeof next);
    cursor->free_list = item;
    cursor->frees++;
}

NEAP_END_C_
#endif
