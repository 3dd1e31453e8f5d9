#include "caches.h"

#include "call.h"
#include "plan.h"

// ---- Bins ------------------------------------------------------------------------------------------------

static size_t blocks_in_bin(const neap_caches *caches, const thread_cache *cache, size_t bin) {
    return caches->rules[bin].limit - (size_t)(load_relaxed_u64(&cache->counts[bin]) & BIN_ROOM_MASK);
}

static void set_bin(thread_cache *cache, size_t bin, void *first, size_t count) {
    uint64_t grants = cache->counts[bin] & ~(uint64_t)BIN_ROOM_MASK;
    cache->firsts[bin] = first;
    store_relaxed_u64(&cache->counts[bin], grants | (cache->caches->rules[bin].limit - count));
}

// The last block of a full bin's first batch.
static void *end_of_batch(const thread_cache *cache, size_t bin) {
    void *last = cache->firsts[bin];
    for (size_t i = 1; i < cache->caches->rules[bin].batch; i++)
        last = next_in_list(last);
    return last;
}

// With no `release`, the blocks are forgotten.
static bool release_list(const neap_caches *caches, void *first, cache_release *release) {
    if (first && release)
        release(caches->source, first);
    return first != NULL;
}

static bool empty_cache(thread_cache *cache, cache_release *release) {
    bool had_any = false;
    for (size_t bin = 0; bin < cache->caches->bin_count; bin++) {
        had_any |= release_list(cache->caches, cache->firsts[bin], release);
        set_bin(cache, bin, NULL, 0);
    }
    return had_any;
}

// ---- Depots ----------------------------------------------------------------------------------------------

// A batch is one word: its first block's offset from the origin, above its count.
enum { BATCH_COUNT_BITS = 16 };

static void *first_of_batch(const neap_caches *caches, uint64_t batch) {
    return batch != 0 ? (void *)(caches->origin + (uintptr_t)(batch >> BATCH_COUNT_BITS)) : NULL;
}

static size_t count_of_batch(uint64_t batch) {
    return (size_t)(batch % (1 << BATCH_COUNT_BITS));
}

// 0 if there is none.
static uint64_t take_batch(const neap_caches *caches, size_t bin) {
    uint64_t *slots = caches->depots[bin].batches;
    for (uint64_t *slot = slots; slot < slots + DEPOT_SLOTS; slot++) {
        uint64_t batch = load_acquire_u64(slot);
        if (batch != 0 && compare_swap_u64(slot, &batch, 0))
            return batch;
    }
    return 0;
}

static bool put_batch(const neap_caches *caches, size_t bin, void *first, size_t count) {
    uint64_t batch = (uint64_t)((uintptr_t)first - caches->origin) << BATCH_COUNT_BITS | count;
    uint64_t *slots = caches->depots[bin].batches;
    for (uint64_t *slot = slots; slot < slots + DEPOT_SLOTS; slot++)
        if (load_relaxed_u64(slot) == 0 && compare_swap_u64(slot, &(uint64_t){0}, batch))
            return true;
    return false;
}

static bool empty_depots(neap_caches *caches, cache_release *release) {
    bool had_any = false;
    for (size_t bin = 0; bin < caches->bin_count; bin++)
        for (size_t i = 0; i < DEPOT_SLOTS &&
                           release_list(caches, first_of_batch(caches, take_batch(caches, bin)), release);
             i++)
            had_any = true;
    return had_any;
}

// ---- A thread's slow paths -------------------------------------------------------------------------------
// A reclaim holds the source's lock and then each cache's. So a thread never waits for the first while it
// holds the second, and with the first it needs no other.

static bool try_cache_lock(thread_cache *cache) {
    return compare_swap_u32(&cache->lock, &(uint32_t){0}, 1);
}

void *neap_cache_take(thread_cache *cache, size_t bin) {
    if (!try_cache_lock(cache))
        return NULL;
    neap_caches *caches = cache->caches;
    uint64_t batch = cache->firsts[bin] ? 0 : take_batch(caches, bin);
    if (batch != 0)
        set_bin(cache, bin, first_of_batch(caches, batch), count_of_batch(batch));
    void *block = bin_pop(cache, bin);
    store_release_u32(&cache->lock, 0);
    return block;
}

void *neap_cache_refill(thread_cache *cache, size_t bin, void *first, size_t count) {
    cache->caches->allocs -= count;
    set_bin(cache, bin, first, count);
    return bin_pop(cache, bin);
}

// Passes a full bin's first batch to `release`, or for NULL to the depot. False, with the bin as it was, if
// that is full.
static bool pass_batch_on(thread_cache *cache, size_t bin, cache_release *release) {
    neap_caches *caches = cache->caches;
    void *first = cache->firsts[bin], *last = end_of_batch(cache, bin), *rest = next_in_list(last);
    set_next_in_list(last, NULL);
    if (release) {
        release(caches->source, first);
    } else if (!put_batch(caches, bin, first, caches->rules[bin].batch)) {
        set_next_in_list(last, rest);
        return false;
    }
    set_bin(cache, bin, rest, caches->rules[bin].limit - caches->rules[bin].batch);
    return true;
}

static bool push_making_room(thread_cache *cache, size_t bin, void *block, cache_release *release) {
    return bin_push(cache, bin, block) || (pass_batch_on(cache, bin, release) && bin_push(cache, bin, block));
}

// A batch leaves the cache only under a lock, so that a reclaim cannot miss it on its way.
void neap_cache_give(thread_cache *cache, size_t bin, void *block, cache_release *release) {
    if (try_cache_lock(cache)) {
        bool is_taken = push_making_room(cache, bin, block, NULL);
        store_release_u32(&cache->lock, 0);
        if (is_taken)
            return;
    }
    enter_call(cache->caches->region);
    (void)push_making_room(cache, bin, block, release);
    leave_call(cache->caches->region);
}

// ---- All caches ------------------------------------------------------------------------------------------

// The next cache that has a thread, from `*slot` on, which it steps past; or NULL. The source's lock is held.
static thread_cache *next_cache(const neap_caches *caches, size_t *slot) {
    while (*slot < CACHE_SLOTS)
        if (caches->owners[(*slot)++] != 0)
            return &caches->slots[*slot - 1];
    return NULL;
}

static void set_cache_open(thread_cache *cache, bool is_open) {
    is_open &= cache->caches->can_fence && !cache->caches->stays_closed;
    store_release_u32(&cache->largest, is_open ? cache->caches->largest : 0);
    store_release_u64(&cache->span, is_open ? cache->caches->span : 0);
}

// A thread is inside for a few instructions, unless it has lost its core.
static void wait_for_zero(const uint32_t *word) {
    while (load_acquire_u32(word) != 0)
        neap_os_let_others_run();
}

// From here until open_caches, no batch moves.
static void lock_caches(const neap_caches *caches) {
    thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));)
        while (!try_cache_lock(cache))
            wait_for_zero(&cache->lock);
}

// They are locked. False if the OS refused the fence, as a sandbox may: threads may then still be inside.
static bool close_caches(const neap_caches *caches) {
    thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));)
        set_cache_open(cache, false);
    if (caches->can_fence && !neap_os_fence_threads())
        return false;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));)
        wait_for_zero(&cache->is_inside);
    return true;
}

static void open_caches(const neap_caches *caches) {
    thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));) {
        set_cache_open(cache, true);
        store_release_u32(&cache->lock, 0);
    }
}

static bool does_any_cache_hold_blocks(const neap_caches *caches) {
    const thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));)
        for (size_t bin = 0; bin < caches->bin_count; bin++)
            if (blocks_in_bin(caches, cache, bin) != 0)
                return true;
    return false;
}

bool neap_caches_reclaim(neap_caches *caches, cache_release *release) {
    thread_cache *cache = find_cache(caches, neap_os_thread_id());
    bool had_any = cache && empty_cache(cache, release);
    lock_caches(caches);
    had_any |= empty_depots(caches, release);
    if (does_any_cache_hold_blocks(caches) && close_caches(caches))
        for (size_t slot = 0; (cache = next_cache(caches, &slot));)
            had_any |= empty_cache(cache, release);
    open_caches(caches);
    return had_any;
}

void neap_caches_forget(neap_caches *caches) {
    if (!caches)
        return;
    thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));)
        empty_cache(cache, NULL);
    empty_depots(caches, NULL);
}

void neap_caches_correct(const neap_caches *caches, neap_stats *stats) {
    if (!caches)
        return;
    uint64_t cached = 0;
    const thread_cache *cache;
    for (size_t slot = 0; (cache = next_cache(caches, &slot));) {
        for (size_t bin = 0; bin < caches->bin_count; bin++) {
            cached += (uint64_t)blocks_in_bin(caches, cache, bin) * caches->rules[bin].cost;
            stats->allocs += load_relaxed_u64(&cache->counts[bin]) / BIN_ONE_GRANT;
        }
    }
    for (size_t bin = 0; bin < caches->bin_count; bin++)
        for (size_t i = 0; i < DEPOT_SLOTS; i++)
            cached += (uint64_t)count_of_batch(load_relaxed_u64(&caches->depots[bin].batches[i])) *
                      caches->rules[bin].cost;
    stats->allocs += caches->allocs;
    stats->used -= min_u64(cached, stats->used); // a batch on its way may have been seen twice
}

void neap_caches_hold(neap_caches *caches) {
    neap_lock_acquire(&caches->lock);
    enter_call(caches->region);
    lock_caches(caches);
    (void)close_caches(caches);
}

// In the child the other threads are gone, perhaps just as they found their caches closed.
void neap_caches_release(neap_caches *caches, bool is_child) {
    thread_cache *cache;
    for (size_t slot = 0; is_child && (cache = next_cache(caches, &slot));)
        leave_cache(cache);
    open_caches(caches);
    leave_call(caches->region);
    neap_lock_release(&caches->lock);
}

// ---- Threads come and go ---------------------------------------------------------------------------------

static void drop_caches(neap_caches *caches) {
    if (fetch_add_u32(&caches->users, UINT32_MAX) == 1)
        neap_os_release(caches, caches->bytes);
}

// A short list goes to the depot as it is, so that neither this thread nor the next has to walk it.
static void put_short_lists_in_depot(thread_cache *cache) {
    const neap_caches *caches = cache->caches;
    for (size_t bin = 0; bin < caches->bin_count; bin++) {
        size_t count = blocks_in_bin(caches, cache, bin);
        if (count != 0 && count <= caches->rules[bin].limit / 4 &&
            put_batch(caches, bin, cache->firsts[bin], count))
            set_bin(cache, bin, NULL, 0);
    }
}

static void give_up_cache(thread_cache *cache) {
    neap_caches *caches = cache->caches;
    if (cache->at_leave)
        cache->at_leave();
    neap_lock_acquire(&caches->lock);
    if (caches->source) {
        enter_call(caches->region);
        put_short_lists_in_depot(cache);
        empty_cache(cache, cache->release);
        for (size_t bin = 0; bin < caches->bin_count; bin++)
            caches->allocs += cache->counts[bin] / BIN_ONE_GRANT;
        store_relaxed_u64(&caches->owners[cache - caches->slots], 0);
        leave_call(caches->region);
    }
    neap_lock_release(&caches->lock);
    drop_caches(caches);
}

static bool is_source_destroyed(neap_caches *caches) {
    neap_lock_acquire(&caches->lock);
    bool is_destroyed = caches->source == NULL;
    neap_lock_release(&caches->lock);
    return is_destroyed;
}

static void give_up_caches(os_thread *thread, bool is_exiting) {
    for (thread_cache **link = &thread->caches, *cache; (cache = *link);) {
        if (is_exiting || is_source_destroyed(cache->caches)) {
            *link = cache->next;
            give_up_cache(cache);
        } else {
            link = &cache->next;
        }
    }
}

static void give_up_all_caches(os_thread *thread) {
    give_up_caches(thread, true);
}

thread_cache *neap_caches_claim(neap_caches *caches, uintptr_t id, cache_release *release) {
    thread_cache *cache = find_cache(caches, id);
    for (unsigned probe = 0; probe < CACHE_PROBES && !cache && id != NO_THREAD_ID; probe++) {
        size_t slot = cache_slot_for(id, probe);
        if (load_relaxed_u64(&caches->owners[slot]) != 0)
            continue;
        enter_call(caches->region);
        if (caches->owners[slot] == 0) {
            cache = memset(&caches->slots[slot], 0, sizeof *cache);
            cache->origin = caches->origin;
            cache->tables = caches->tables;
            cache->caches = caches;
            cache->release = release;
            empty_cache(cache, NULL);
            set_cache_open(cache, true);
            store_relaxed_u64(&caches->owners[slot], id);
        }
        leave_call(caches->region);
    }
    return cache;
}

// The cache comes first, since the C library may call malloc to follow a thread, and this may be malloc.
thread_cache *neap_caches_join(neap_caches *caches, cache_release *release) {
    thread_cache *cache = find_cache(caches, neap_os_thread_id());
    if (cache)
        return cache;
    cache = neap_caches_claim(caches, neap_os_thread_id(), release);
    os_thread *thread = cache ? neap_os_thread() : NULL;
    if (thread) {
        give_up_caches(thread, false);
        fetch_add_u32(&caches->users, 1);
        cache->next = thread->caches;
        thread->caches = cache;
        thread->give_up_caches = give_up_all_caches;
    }
    return cache;
}

neap_caches *neap_caches_create(void *source, const neap_region_ *region, size_t bin_count,
                                size_t table_bytes) {
    neap_layout plan = NEAP_LAYOUT(neap_caches);
    size_t rules = plan_add(&plan, NEAP_LAYOUT(bin_rule), bin_count);
    size_t depots = plan_add(&plan, NEAP_LAYOUT(cache_depot), bin_count);
    size_t slots = plan_add(&plan, NEAP_LAYOUT(thread_cache), CACHE_SLOTS),
           tables = plan_add(&plan, NEAP_LAYOUT(char), table_bytes);
    size_t bytes = round_up(plan.size, neap_os_page_size(0));
    unsigned char *pages = neap_os_reserve(bytes, NEAP_LAZY_PAGES);
    if (!pages || !neap_os_commit(pages, bytes, NEAP_LAZY_PAGES)) {
        if (pages)
            neap_os_release(pages, bytes);
        return NULL;
    }
    neap_caches *caches = memset(pages, 0, slots); // which makes these resident
    caches->rules = (void *)(pages + rules);
    caches->depots = (void *)(pages + depots);
    caches->slots = (void *)(pages + slots);
    caches->tables = pages + tables;
    caches->bin_count = bin_count;
    caches->bytes = bytes;
    caches->can_fence = neap_os_prepare_fence();
    caches->users = 1;
    caches->source = source;
    caches->region = region;
    return caches;
}

void neap_caches_destroy(neap_caches *caches) {
    if (!caches)
        return;
    neap_lock_acquire(&caches->lock);
    caches->source = NULL;
    neap_lock_release(&caches->lock);
    drop_caches(caches);
    os_thread *thread = neap_os_thread();
    if (thread)
        give_up_caches(thread, false);
}
