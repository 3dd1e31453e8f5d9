#include <neap/pool.h>

#include "../checks/items.h"
#include "../core/plan.h"
#include "../core/shortfall.h"

static const neap_kind pool_kind = {.name = "pool", .checks = CHECKS_OF_ITEMS};

static neap_layout with_room_for_link(neap_layout item) {
    return neap_layout_of(max_size(item.size, sizeof(void *)), item.align);
}

static neap_layout plan_pool(neap_layout item, uint32_t capacity) {
    neap_layout plan = plan_empty();
    plan_add(&plan, with_room_for_link(item), capacity);
    return plan;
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
    return plan_bytes(plan_pool(item, capacity));
}

neap_result neap_pool_init(neap_pool *pool, neap_layout item, uint32_t capacity, const neap_desc *desc) {
    return neap_pool_init_with_extra_(pool, item, capacity, 0, desc);
}

neap_result neap_pool_init_with_extra_(neap_pool *pool, neap_layout item, uint32_t capacity, size_t extra,
                                       const neap_desc *desc) {
    *pool = (neap_pool){0};
    neap_layout cell = item;
    if (NEAP_HAS_CHECKS)
        cell = neap_check_item_with_zone(&pool_kind, desc, cell, capacity, extra);
    neap_layout plan = plan_pool(cell, capacity);
    if (extra != 0)
        plan_add(&plan, NEAP_LAYOUT(char), extra);
    neap_result result = neap_region_init_planned(&pool->region, &pool_kind, desc, plan);
    if (result != NEAP_OK)
        return result;
    pool->item = item;
    pool->capacity = capacity;
    pool->stride = plan_stride(with_room_for_link(cell));
    pool->first = (uintptr_t)pool->region.base;
    pool->span = neap_pool_items_size_(pool);
    pool->fresh = pool->region.base;
    pool->fresh_limit = pool->region.base + pool->span;
    if (IS_CHECKED(&pool->region) && !neap_checked_pool_init(pool)) {
        neap_region_destroy(&pool->region);
        *pool = (neap_pool){0};
        return neap_no_memory(desc, "there is no memory for its checks");
    }
    return NEAP_OK;
}

void neap_pool_destroy(neap_pool *pool) {
    neap_note_destroy(neap_pool_probe(pool));
    if (IS_CHECKED(&pool->region))
        neap_checked_pool_inspect(pool, true);
    neap_region_destroy(&pool->region);
    *pool = (neap_pool){0};
}

void neap_pool_reset(neap_pool *pool) {
    pool->peak = peak_items(pool);
    if (IS_CHECKED(&pool->region))
        neap_checked_pool_reset(pool);
    pool->frees = pool->allocs;
    pool->free_list = NULL;
    pool->skippable = 0;
    pool->fresh = pool->region.base;
    shortfall_reset(&pool->shortfall);
}

static void *refuse_request(neap_pool *pool, size_t size, size_t align) {
    pool->shortfall.failures++;
    neap_region_report_refusal(&pool->region, size, align);
    return NULL;
}

static void *refuse_items(neap_pool *pool, size_t count) {
    shortfall_add(&pool->shortfall, count, live_items(pool), pool->capacity, pool->frees);
    return refuse_request(pool, neap_array_size_(pool->item.size, count), pool->item.align);
}

void *neap_pool_alloc_slow_(neap_pool *pool) {
    void *item = NULL;
    (void)neap_pool_alloc_many(pool, &item, 1);
    return item;
}

void neap_pool_free_slow_(neap_pool *pool, void *item) {
    if (IS_CHECKED(&pool->region))
        neap_checked_pool_free(pool, item);
}

// ---- Batches ---------------------------------------------------------------------------------------------
// Walking a list waits for one load an item. So a batch free gives each item that has room a second link, to
// the item SKIP places further on, and a batch alloc follows SKIP chains at once. A single alloc or free in
// between only makes the second links unknown.

enum { SKIP = 4 };

static size_t skippable_items(const neap_pool *pool) {
    return pool->skippable_at == pool->allocs + pool->frees ? pool->skippable : 0;
}

static void set_skippable(neap_pool *pool, size_t count) {
    pool->skippable = count;
    pool->skippable_at = pool->allocs + pool->frees;
}

static void *link_of(const void *item, size_t which) {
    void *link;
    memcpy(&link, (const unsigned char *)item + which * sizeof link, sizeof link);
    return link;
}

bool neap_pool_alloc_many(neap_pool *pool, void **items, size_t count) {
    if (IS_CHECKED(&pool->region))
        return neap_checked_pool_alloc(pool, items, count);
    if (count > pool->capacity - live_items(pool)) {
        refuse_items(pool, count);
        return false;
    }
    size_t skippable = skippable_items(pool);
    size_t i = 0;
    void *next = pool->free_list;
    if (count > SKIP && skippable > SKIP) {
        void *a = next, *b = link_of(a, 0), *c = link_of(b, 0), *d = link_of(c, 0);
        for (size_t last = min_size(count, skippable) - SKIP; i <= last; i += SKIP) {
            items[i] = a, items[i + 1] = b, items[i + 2] = c, items[i + 3] = d;
            a = link_of(a, 1), b = link_of(b, 1), c = link_of(c, 1), d = link_of(d, 1);
        }
        next = a;
    }
    for (; i < count && next; i++, next = link_of(next, 0))
        items[i] = next;
    unsigned char *fresh = pool->fresh;
    for (size_t stride = pool->stride; i < count; i++, fresh += stride)
        items[i] = fresh;
    pool->free_list = next;
    pool->fresh = fresh;
    pool->allocs += count;
    set_skippable(pool, skippable - min_size(skippable, count));
    return true;
}

// Frees items up to the first that the inline path would not take, and returns how many that was.
static size_t free_with_skips(neap_pool *pool, void *const *items, size_t count) {
    size_t skippable = skippable_items(pool);
    void *a = pool->free_list, *b = a ? link_of(a, 0) : NULL, *c = b ? link_of(b, 0) : NULL;
    void *d = c ? link_of(c, 0) : NULL;
    uintptr_t first = pool->first;
    size_t span = pool->span;
    size_t i = 0;
    for (; i < count && NEAP_LIKELY_((uintptr_t)items[i] - first < span); i++) {
        unsigned char *item = items[i];
        memcpy(item, &a, sizeof a);
        memcpy(item + sizeof a, &d, sizeof d);
        d = c, c = b, b = a, a = item;
    }
    pool->free_list = a;
    pool->frees += i;
    set_skippable(pool, skippable + i);
    return i;
}

void neap_pool_free_many(neap_pool *pool, void *const *items, size_t count) {
    bool has_room = pool->stride >= 2 * sizeof(void *);
    for (size_t i = has_room ? free_with_skips(pool, items, count) : 0; i < count; i++)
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
    if (IS_CHECKED(&pool->region))
        return neap_checked_pool_inspect(pool, false);
    size_t taken = (uintptr_t)pool->fresh - (uintptr_t)pool->region.base;
    if (taken == 0 || taken > neap_pool_items_size_(pool))
        return taken == 0 && live_items(pool) == 0 && !pool->free_list;
    uint64_t unseen = taken / pool->stride - live_items(pool);
    for (void *item = pool->free_list; item; memcpy(&item, item, sizeof item)) {
        size_t offset = (uintptr_t)item - (uintptr_t)pool->region.base;
        if (offset >= taken || offset % pool->stride != 0 || unseen > pool->capacity || unseen-- == 0)
            return false;
    }
    return unseen == 0;
}

static void *resize_in_pool(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    neap_pool *pool = self;
    (void)old_size;
    if (new_size > pool->item.size || align > pool->item.align || !neap_is_power_of_two(align))
        return refuse_request(pool, new_size, align);
    return block ? block : neap_pool_alloc(pool);
}

static void release_to_pool(void *self, void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    neap_pool_free(self, block);
}

neap_allocator neap_pool_allocator(neap_pool *pool) {
    return (neap_allocator){resize_in_pool, release_to_pool, pool};
}
