// The pool under checks. It gives items in the same order, but keeps its free list on the side, where a write
// to a freed item cannot reach it. The pool's own list stays empty, and `fresh` stays at its limit.
#include "../core/plan.h"
#include "../core/shortfall.h"
#include "checker.h"
#include "items.h"

#define LIVE_ITEM UINT64_MAX

typedef struct {
    uint64_t first_free; ///< an index plus 1, or 0
    uint64_t ever_used;  ///< the items before this one have been granted at some time
    uint64_t links[];    ///< of each item: LIVE_ITEM, or the next free one
} pool_side;

static pool_side *side_of(const neap_pool *pool) {
    return neap_check_side(pool->region.checker, 0);
}

static unsigned char *pool_item(const neap_pool *pool, uint64_t index) {
    return pool->region.base + (size_t)index * pool->stride;
}

bool neap_checked_pool_init(neap_pool *pool) {
    pool->span = 0;
    pool->fresh_limit = pool->fresh;
    neap_check_hide_unused(pool->region.checker, pool->region.base, neap_pool_items_size_(pool));
    size_t links_size = neap_array_size_(sizeof(uint64_t), pool->capacity);
    return neap_check_side(pool->region.checker, add_size(sizeof(pool_side), links_size)) != NULL;
}

static void *take_item(neap_pool *pool, pool_side *side) {
    uint64_t index = side->first_free - 1;
    if (side->first_free != 0) {
        side->first_free = side->links[index];
    } else {
        index = (size_t)(pool->fresh - pool->region.base) / pool->stride;
        pool->fresh = pool->fresh_limit = pool->fresh + pool->stride;
    }
    void *item = pool_item(pool, index);
    check_item_granted(pool->region.checker, item, pool->item.size, pool->stride, index < side->ever_used);
    side->links[index] = LIVE_ITEM;
    side->ever_used = max_u64(side->ever_used, index + 1);
    pool->allocs++;
    return item;
}

bool neap_checked_pool_alloc(neap_pool *pool, void **items, size_t count) {
    neap_check_enter(pool->region.checker);
    uint64_t live = pool->allocs - pool->frees;
    bool fits = count <= pool->capacity - live;
    bool is_granted = !neap_check_injects_failure(pool->region.checker) && fits;
    for (size_t i = 0; is_granted && i < count; i++)
        items[i] = take_item(pool, side_of(pool));
    if (!fits)
        shortfall_add(&pool->shortfall, count, live, pool->capacity, pool->frees);
    pool->shortfall.failures += !is_granted;
    neap_check_leave(pool->region.checker);
    if (!is_granted)
        neap_region_report_refusal(&pool->region, neap_array_size_(pool->item.size, count), pool->item.align);
    return is_granted;
}

static void give_item_back(neap_pool *pool, pool_side *side, uint64_t index) {
    check_item_freed(pool->region.checker, pool_item(pool, index), pool->item.size, pool->stride);
    side->links[index] = side->first_free;
    side->first_free = index + 1;
    pool->frees++;
}

// A free that would damage an unchecked pool is misuse even if only a tool asked for the checker.
void neap_checked_pool_free(neap_pool *pool, void *item) {
    neap_checker *checker = pool->region.checker;
    neap_check_enter(checker);
    size_t offset = (uintptr_t)item - (uintptr_t)pool->region.base;
    if (offset >= neap_pool_items_size_(pool)) {
        if (item && neap_check_is_on(checker, NEAP_CHECK_FREES))
            neap_check_note_bad_free(checker, FREE_OF_FOREIGN, item);
    } else if (offset % pool->stride != 0) {
        neap_check_note_bad_free(checker, FREE_OF_INTERIOR, item);
    } else if (side_of(pool)->links[offset / pool->stride] != LIVE_ITEM) {
        neap_check_note_bad_free(checker, FREE_OF_FREED, item);
    } else {
        give_item_back(pool, side_of(pool), offset / pool->stride);
    }
    neap_check_leave(checker);
}

void neap_checked_pool_reset(neap_pool *pool) {
    neap_check_enter(pool->region.checker);
    pool_side *side = side_of(pool);
    for (uint64_t index = 0; index < side->ever_used; index++)
        if (side->links[index] == LIVE_ITEM)
            give_item_back(pool, side, index);
    side->first_free = 0;
    pool->fresh = pool->fresh_limit = pool->region.base;
    neap_check_leave(pool->region.checker);
}

bool neap_checked_pool_inspect(const neap_pool *pool, bool is_ending) {
    neap_checker *checker = pool->region.checker;
    neap_check_enter(checker);
    const pool_side *side = side_of(pool);
    const void *first_live = NULL;
    uint64_t live = 0;
    for (uint64_t index = 0; index < side->ever_used; index++) {
        bool is_live = side->links[index] == LIVE_ITEM;
        check_item_inspect(checker, pool_item(pool, index), pool->item.size, pool->stride, is_live);
        if (is_live && live++ == 0)
            first_live = pool_item(pool, index);
    }
    if (is_ending)
        neap_check_note_leaks(checker, live, first_live);
    return neap_check_leave(checker) && live == pool->allocs - pool->frees;
}
