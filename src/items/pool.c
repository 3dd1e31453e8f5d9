#include <neap/pool.h>

#include "../core/call.h"
#include "../core/plan.h"
#include "../core/shortfall.h"

static const neap_kind pool_kind = {.name = "pool", .checks = CHECKS_OF_BLOCKS};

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

// With a listener, the inline paths must find no free item and no fresh one.

static void **free_list_of(const neap_pool *pool) {
    return (void **)(HAS_LISTENER(&pool->region) ? &pool->checked_list : &pool->free_list);
}

static void set_fresh(neap_pool *pool, unsigned char *fresh) {
    pool->fresh = fresh;
    if (HAS_LISTENER(&pool->region))
        pool->fresh_limit = fresh;
}

static void *next_free_item(const void *item, uintptr_t shift) {
    void *next;
    memcpy(&next, (const void *)((uintptr_t)item + shift), sizeof next);
    return next;
}

static uint64_t live_items(const neap_pool *pool) {
    return pool->allocs - pool->frees;
}

// A fresh item is taken only when all earlier ones are live, so the fresh ones taken are the peak.
static uint32_t peak_items(const neap_pool *pool) {
    size_t taken = pool->fresh ? (size_t)(pool->fresh - pool->region.base) / pool->stride : 0;
    return (uint32_t)max_size(pool->peak, taken);
}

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
    neap_layout cell = pool_cell(item, planned_red_zone(&pool_kind, desc));
    if (!neap_desc_has_room_for(desc, plan_pool(cell, capacity, extra)))
        cell = pool_cell(item, 0);
    neap_result result = neap_region_init_planned(region, &pool_kind, desc, plan_pool(cell, capacity, extra));
    if (result != NEAP_OK)
        return result;
    pool->item = item;
    pool->capacity = capacity;
    pool->stride = plan_stride(cell);
    pool->first = (uintptr_t)region->base;
    pool->span = HAS_LISTENER(region) ? 0 : neap_pool_items_size_(pool);
    pool->fresh = region->base;
    pool->fresh_limit = region->base + pool->span;
    unsigned char *links = ASK(region->base, neap_ask_twin, region);
    pool->shift = (uintptr_t)links - pool->first;
    if (links && ASK(true, neap_on_space, region, 0, neap_pool_items_size_(pool)))
        return NEAP_OK;
    neap_pool_destroy(pool);
    return neap_no_memory(desc, "there is no memory for its checks");
}

void neap_pool_destroy(neap_pool *pool) {
    neap_note_destroy(neap_pool_probe(pool));
    neap_region_destroy(&pool->region);
    *pool = (neap_pool){0};
}

void neap_pool_reset(neap_pool *pool) {
    enter_call(&pool->region);
    pool->peak = peak_items(pool);
    pool->frees = pool->allocs;
    *free_list_of(pool) = NULL;
    set_fresh(pool, pool->region.base);
    shortfall_reset(&pool->shortfall);
    TELL(neap_on_reset, &pool->region, 0, 0);
    leave_call(&pool->region);
}

static void take_items(neap_pool *pool, void **items, size_t count) {
    size_t i = 0, stride = pool->stride;
    uintptr_t shift = pool->shift;
    void *next = *free_list_of(pool);
    for (; i < count && next; i++, next = next_free_item(next, shift))
        items[i] = next;
    unsigned char *fresh = pool->fresh;
    for (; i < count; i++, fresh += stride)
        items[i] = fresh;
    *free_list_of(pool) = next;
    set_fresh(pool, fresh);
    pool->allocs += count;
    for (i = 0; HAS_LISTENER(&pool->region) && i < count; i++)
        TELL(neap_on_grant, &pool->region,
             (neap_block){offset_of(&pool->region, items[i]), pool->item.size, stride - pool->item.size});
}

bool neap_pool_alloc_many(neap_pool *pool, void **items, size_t count) {
    enter_call(&pool->region);
    bool fits = count <= pool->capacity - live_items(pool), is_granted = may_grant(&pool->region) && fits;
    if (is_granted)
        take_items(pool, items, count);
    else if (!fits)
        shortfall_add(&pool->shortfall, count, live_items(pool), pool->capacity, pool->frees);
    pool->shortfall.failures += !is_granted;
    leave_request(&pool->region, is_granted, is_granted ? 0 : neap_array_size_(pool->item.size, count),
                  pool->item.align);
    return is_granted;
}

void *neap_pool_alloc_slow_(neap_pool *pool) {
    void *item = NULL;
    (void)neap_pool_alloc_many(pool, &item, 1);
    return item;
}

// Without a listener, only what is no item of the pool comes here.
void neap_pool_free_slow_(neap_pool *pool, void *item) {
    enter_call(&pool->region);
    if (ASK(false, neap_ask_may_free, &pool->region, item)) {
        memcpy((void *)((uintptr_t)item + pool->shift), free_list_of(pool), sizeof item);
        *free_list_of(pool) = item;
        pool->frees++;
        TELL(neap_on_free, &pool->region, offset_of(&pool->region, item), pool->stride);
    }
    leave_call(&pool->region);
}

// The first loop is the inline free with the pool's fields in registers.
void neap_pool_free_many(neap_pool *pool, void *const *items, size_t count) {
    void *next = pool->free_list;
    uintptr_t first = pool->first;
    size_t i = 0;
    for (size_t span = pool->span; i < count && NEAP_LIKELY_((uintptr_t)items[i] - first < span); i++) {
        void *item = items[i];
        memcpy(item, &next, sizeof next);
        next = item;
    }
    if (i != 0) {
        pool->free_list = next;
        pool->frees += i;
    }
    for (; i < count; i++)
        neap_pool_free(pool, items[i]);
}

neap_stats neap_pool_stats(const neap_pool *pool) {
    return shortfall_stats(&pool->shortfall, pool->capacity, live_items(pool), peak_items(pool),
                           pool->allocs);
}

static neap_stats probe_pool(const void *self) {
    return neap_pool_stats(self);
}

neap_probe neap_pool_probe(const neap_pool *pool) {
    return (neap_probe){pool->region.name, NEAP_ITEMS, probe_pool, pool};
}

bool neap_pool_validate(const neap_pool *pool) {
    if (!passes_checks(&pool->region))
        return false;
    size_t taken = (uintptr_t)pool->fresh - (uintptr_t)pool->region.base;
    if (taken == 0 || taken > neap_pool_items_size_(pool))
        return taken == 0 && live_items(pool) == 0 && !*free_list_of(pool);
    uint64_t unseen = taken / pool->stride - live_items(pool);
    for (void *item = *free_list_of(pool); item; item = next_free_item(item, pool->shift)) {
        size_t offset = (uintptr_t)item - (uintptr_t)pool->region.base;
        if (offset >= taken || offset % pool->stride != 0 || unseen > pool->capacity || unseen-- == 0)
            return false;
    }
    return unseen == 0;
}

static void *resize_in_pool(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    neap_pool *pool = self;
    (void)old_size;
    if (new_size <= pool->item.size && align <= pool->item.align && neap_is_power_of_two(align))
        return block ? block : neap_pool_alloc(pool);
    pool->shortfall.failures++;
    neap_region_report_refusal(&pool->region, new_size, align);
    return NULL;
}

static void release_to_pool(void *self, void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    neap_pool_free(self, block);
}

neap_allocator neap_pool_allocator(neap_pool *pool) {
    return (neap_allocator){resize_in_pool, release_to_pool, pool};
}
