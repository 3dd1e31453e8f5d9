#include <neap/pool.h>

#include "../core/caches.h"
#include "../core/inlining.h"
#include "../core/plan.h"
#include "../core/shortfall.h"
#include "pool_parts.h"

static const neap_kind pool_kind = {
    .name = "pool", .flags = NEAP_SHARED, .overflows = true, .checks = CHECKS_OF_BLOCKS};

// An item with room for a red zone after it, and for a link in it.
static neap_layout pool_cell(neap_layout item, size_t zone) {
    return neap_layout_of(max_size(add_size(item.size, zone), sizeof(void *)), item.align);
}

static neap_layout plan_pool(neap_layout cell, uint32_t capacity, size_t extra) {
    neap_layout plan = plan_empty();
    plan_add(&plan, cell, capacity);
    plan_add(&plan, NEAP_LAYOUT(char), extra);
    return plan;
}

// While the inline paths are closed, the fields that they read stay NULL.

static void **free_list_of(const neap_pool *pool) {
    return (void **)(is_guarded(&pool->region) ? &pool->closed_list : &pool->free_list);
}

static unsigned char **fresh_of(const neap_pool *pool) {
    return (unsigned char **)(is_guarded(&pool->region) ? &pool->closed_fresh : &pool->fresh);
}

static void *link_of_item(const void *item, uintptr_t shift) {
    return (void *)((uintptr_t)item + shift);
}

// A fresh item is taken only when all earlier ones are live, so the fresh ones taken are the peak.
static uint32_t peak_items(const neap_pool *pool) {
    size_t taken = pool->stride ? offset_of(&pool->region, *fresh_of(pool)) / pool->stride : 0;
    return (uint32_t)max_size(pool->peak, taken);
}

void neap_pool_take_items(neap_pool *pool, void **items, size_t count) {
    size_t i = 0, stride = pool->stride;
    uintptr_t shift = pool->shift;
    void *next = *free_list_of(pool);
    for (; i < count && next; i++, next = next_in_list(link_of_item(next, shift)))
        items[i] = next;
    unsigned char *fresh = *fresh_of(pool);
    for (; i < count; i++, fresh += stride)
        items[i] = fresh;
    *free_list_of(pool) = next;
    *fresh_of(pool) = fresh;
    pool->allocs += count;
    for (i = 0; HAS_LISTENER(&pool->region) && i < count; i++)
        TELL(neap_on_grant, &pool->region,
             (neap_block){offset_of(&pool->region, items[i]), pool->item.size, stride - pool->item.size});
}

// ---- When it is full -------------------------------------------------------------------------------------

static bool has_room_for_items(neap_pool *pool, size_t count) {
    if (pool->caches && count > spare_items(pool) && (count <= pool->capacity || has_fallback(&pool->region)))
        neap_shared_pool_reclaim(pool);
    return count <= spare_items(pool);
}

// Takes the pool's own items last, so that it need not give them back if the fallback refuses.
static NEVER_INLINE bool take_items_past_budget(neap_pool *pool, void **items, size_t count) {
    neap_region_ *region = &pool->region;
    size_t extra = 0;
    if (!has_fallback(region) || count > PTRDIFF_MAX / pool->stride)
        return false;
    while (count - extra > spare_items(pool) &&
           (items[extra] = ask_fallback(region, NULL, pool->item.size, pool->item.align)))
        extra++;
    if (count - extra > spare_items(pool)) {
        leave_call(region);
        for (; extra > 0; items[extra] = NULL)
            neap_overflow_free(region, items[--extra]);
        enter_call(region);
        return false;
    }
    memmove(items + count - extra, items, extra * sizeof *items);
    neap_pool_take_items(pool, items, count - extra);
    pool->shortfall.wanted = max_u64(pool->shortfall.wanted, items_in_use(pool));
    return true;
}

// A fallback that could never give an item is a mistake, which would otherwise show only once it is needed.
static bool is_pool_of_smaller_items(neap_allocator fallback, neap_layout item) {
    if (fallback.resize != neap_pool_allocator(NULL).resize || !neap_is_power_of_two(item.align))
        return false;
    const neap_pool *other = fallback.self;
    neap_layout block = neap_overflow_layout(item.size, item.align);
    return other->capacity != 0 && !has_fallback(&other->region) &&
           (block.size > other->item.size || block.align > other->item.align);
}

// Each init counts its resets from another number. Otherwise a cursor from before a destroy could not tell
// the next pool at the same addresses from its own.
static uint64_t first_reset_number(void) {
    static uint32_t inits;
    return (uint64_t)fetch_add_u32(&inits, 1) << 32;
}

// ---- The public calls ------------------------------------------------------------------------------------

size_t neap_pool_bytes(neap_layout item, uint32_t capacity) {
    return plan_bytes(plan_pool(pool_cell(item, 0), capacity, 0));
}

neap_result neap_pool_init(neap_pool *pool, neap_layout item, uint32_t capacity, const neap_desc *desc) {
    return neap_pool_init_with_extra_(pool, item, capacity, 0, desc);
}

neap_result neap_pool_init_with_extra_(neap_pool *pool, neap_layout item, uint32_t capacity, size_t extra,
                                       const neap_desc *desc) {
    *pool = (neap_pool){0};
    neap_region_ *region = &pool->region;
    desc = neap_desc_or_default(desc);
    if (is_pool_of_smaller_items(desc->fallback, item))
        return neap_bad_argument(desc,
                                 "desc.fallback is a pool; its items must be aligned to 16, and 64 bytes "
                                 "larger for a header");
    neap_layout cell = pool_cell(item, planned_red_zone(&pool_kind, desc));
    if (!neap_desc_has_room_for(desc, plan_pool(cell, capacity, extra)))
        cell = pool_cell(item, 0);
    neap_result result = neap_region_init_planned(region, &pool_kind, desc, plan_pool(cell, capacity, extra));
    if (result != NEAP_OK)
        return result;
    pool->resets = first_reset_number();
    pool->item = item;
    pool->capacity = capacity;
    pool->stride = plan_stride(cell);
    pool->first = (uintptr_t)region->base;
    *fresh_of(pool) = region->base;
    if (!is_guarded(region)) {
        pool->span = neap_pool_items_size_(pool);
        pool->fresh_limit = region->base + pool->span;
    }
    neap_shared_pool_init(pool);
    unsigned char *links = ASK(region->base, neap_ask_twin, region);
    pool->shift = (uintptr_t)links - pool->first;
    if (links && ASK(true, neap_on_space, region, 0, neap_pool_items_size_(pool)))
        return NEAP_OK;
    neap_pool_destroy(pool);
    return neap_no_memory(desc, "there is no memory for its checks");
}

void neap_pool_destroy(neap_pool *pool) {
    neap_note_destroy(neap_pool_probe(pool));
    neap_caches_destroy(pool->caches);
    neap_region_destroy(&pool->region);
    *pool = (neap_pool){0};
}

void neap_pool_reset(neap_pool *pool) {
    drop_all_children(&pool->region);
    neap_overflow_free_from(&pool->region, 0);
    enter_call(&pool->region);
    pool->peak = peak_items(pool);
    pool->frees = pool->allocs;
    pool->resets++;
    *free_list_of(pool) = NULL;
    *fresh_of(pool) = pool->region.base;
    neap_caches_forget(pool->caches);
    shortfall_reset(&pool->shortfall);
    TELL(neap_on_reset, &pool->region, 0, 0);
    leave_call(&pool->region);
}

bool neap_pool_alloc_many(neap_pool *pool, void **items, size_t count) {
    neap_region_ *region = &pool->region;
    enter_call(region);
    bool fits = has_room_for_items(pool, count), may_take = may_grant(region);
    while (!fits && may_take && count <= pool->capacity &&
           handler_made_room(region, neap_array_size_(pool->item.size, count), pool->item.align))
        fits = has_room_for_items(pool, count);
    uint64_t before = items_in_use(pool);
    if (may_take && fits)
        neap_pool_take_items(pool, items, count);
    if (may_take && (fits || take_items_past_budget(pool, items, count))) {
        leave_grant(region, before, before + count, pool->item.size * count, pool->item.align);
        return true;
    }
    if (!fits)
        shortfall_add(&pool->shortfall, count, items_in_use(pool), pool->capacity, pool->frees);
    pool->shortfall.failures++;
    leave_request(region, false, neap_array_size_(pool->item.size, count), pool->item.align);
    return false;
}

static NEVER_INLINE void *alloc_any_item(neap_pool *pool) {
    void *item = pool->caches ? neap_shared_pool_alloc(pool) : NULL;
    if (!item)
        (void)neap_pool_alloc_many(pool, &item, 1);
    return item;
}

void *neap_pool_alloc_slow_(neap_pool *pool) {
    thread_cache *cache = pool->caches ? find_cache(pool->caches, neap_os_thread_id()) : NULL;
    if (NEAP_LIKELY_(cache)) {
        enter_cache(cache);
        void *item = NEAP_LIKELY_(load_acquire_u32(&cache->largest) != 0) ? bin_pop(cache, 0) : NULL;
        leave_cache(cache);
        if (NEAP_LIKELY_(item))
            return item;
    }
    return alloc_any_item(pool);
}

static NEVER_INLINE void free_any_item(neap_pool *pool, void *item) {
    if (is_overflow(&pool->region, item)) {
        neap_overflow_free(&pool->region, item);
        return;
    }
    bool is_own = offset_of(&pool->region, item) < neap_pool_items_size_(pool);
    if (pool->caches && is_own && neap_shared_pool_free(pool, item))
        return;
    enter_call(&pool->region);
    if (ASK(is_own, neap_ask_may_free, &pool->region, item)) {
        set_next_in_list(link_of_item(item, pool->shift), *free_list_of(pool));
        *free_list_of(pool) = item;
        pool->frees++;
        TELL(neap_on_free, &pool->region, offset_of(&pool->region, item), pool->stride);
    }
    leave_call(&pool->region);
}

void neap_pool_free_slow_(neap_pool *pool, void *item) {
    thread_cache *cache = pool->caches ? find_cache(pool->caches, neap_os_thread_id()) : NULL;
    if (NEAP_LIKELY_(cache)) {
        enter_cache(cache);
        bool is_taken = NEAP_LIKELY_((uintptr_t)item - cache->origin < load_acquire_u64(&cache->span)) &&
                        bin_push(cache, 0, item);
        leave_cache(cache);
        if (NEAP_LIKELY_(is_taken))
            return;
    }
    free_any_item(pool, item);
}

// The first loop is the inline free with the pool's fields in registers.
void neap_pool_free_many(neap_pool *pool, void *const *items, size_t count) {
    void *next = pool->free_list;
    uintptr_t first = pool->first;
    size_t i = 0;
    for (size_t span = pool->span; i < count && NEAP_LIKELY_((uintptr_t)items[i] - first < span); i++) {
        void *item = items[i];
        set_next_in_list(item, next);
        next = item;
    }
    if (i != 0) {
        pool->free_list = next;
        pool->frees += i;
    }
    for (; i < count; i++)
        neap_pool_free(pool, items[i]);
}

bool neap_pool_owns(const neap_pool *pool, const void *address) {
    return offset_of(&pool->region, address) < neap_pool_items_size_(pool) ||
           neap_overflow_find(&pool->region, address);
}

unsigned char *neap_pool_overflow_tag_(const neap_pool *pool, const void *item) {
    return is_overflow(&pool->region, item) ? &overflow_header(item)->tag : NULL;
}

void *neap_pool_next_overflow_(const neap_pool *pool, const void *address) {
    return neap_overflow_next(&pool->region, address);
}

static neap_stats read_pool_stats(const neap_pool *pool) {
    neap_stats stats =
        shortfall_stats(&pool->shortfall, pool->capacity, live_items(pool), peak_items(pool), pool->allocs);
    return neap_overflow_stats(&pool->region, stats, NEAP_ITEMS);
}

// Two threads may read any pool's statistics at once, which the checks would take for misuse inside a call.
neap_stats neap_pool_stats(const neap_pool *pool) {
    if (!(pool->region.flags & NEAP_SHARED))
        return read_pool_stats(pool);
    enter_call(&pool->region);
    neap_stats stats = read_pool_stats(pool);
    neap_caches_correct(pool->caches, &stats);
    leave_call(&pool->region);
    return stats;
}

static neap_stats probe_pool(const void *self) {
    neap_note_reading(&((const neap_pool *)self)->region);
    return neap_pool_stats(self);
}

neap_probe neap_pool_probe(const neap_pool *pool) {
    return (neap_probe){pool->region.name, NEAP_ITEMS, probe_pool, pool};
}

static bool pool_is_whole(const neap_pool *pool) {
    size_t taken = offset_of(&pool->region, *fresh_of(pool));
    if (taken == 0 || taken > neap_pool_items_size_(pool))
        return taken == 0 && live_items(pool) == 0 && !*free_list_of(pool);
    uint64_t unseen = taken / pool->stride - live_items(pool);
    for (void *item = *free_list_of(pool); item; item = next_in_list(link_of_item(item, pool->shift))) {
        size_t offset = (uintptr_t)item - (uintptr_t)pool->region.base;
        if (offset >= taken || offset % pool->stride != 0 || unseen > pool->capacity || unseen-- == 0)
            return false;
    }
    return unseen == 0;
}

bool neap_pool_validate(const neap_pool *pool) {
    enter_call(&pool->region);
    bool is_whole = pool_is_whole(pool);
    leave_call(&pool->region);
    return passes_checks(&pool->region) && is_whole;
}
