#include "owners.h"

#include "../core/call.h"
#include "../fit/heap_shared.h"
#include "../os/for_malloc/for_malloc.h"
#include "pages.h"

enum { MOST_OWNERS = 1024, DEAD_OWNERS_KEPT = 16 };

// A size of 0 is a free slot. The lock is for writers, who set `from` only while the size is 0.
typedef struct {
    alignas(8) uint64_t from, size;
} owner_range;

static struct {
    uint32_t lock, slots_used, may_be_in_heap, has_said_full;
    owner_range ranges[MOST_OWNERS];
    bool is_in_block[MOST_OWNERS]; // of malloc's, which then must not be taken for a block of its own
    scope_owner owners[MOST_OWNERS];
} table;

void neap_owners_hold(void) {
    neap_lock_acquire(&table.lock);
}

void neap_owners_release(void) {
    neap_lock_release(&table.lock);
}

// ---- Finding ---------------------------------------------------------------------------------------------

// No block lies at the first byte, and that is the address at which an allocator's buffer is freed.
scope_owner *neap_owners_find(const void *block) {
    scope_owner *found = NULL;
    uint64_t least = UINT64_MAX;
    for (uint32_t slot = load_acquire_u32(&table.slots_used); slot-- > 0;) {
        const owner_range *range = &table.ranges[slot];
        uint64_t size = load_acquire_u64(&range->size),
                 offset = (uintptr_t)block - load_acquire_u64(&range->from);
        if (offset < size && offset != 0 && size < least && load_relaxed_u64(&range->size) == size) {
            found = &table.owners[slot];
            least = size;
        }
    }
    return found;
}

bool neap_owners_may_be_in_heap(void) {
    return load_relaxed_u32(&table.may_be_in_heap);
}

// ---- Other threads' frees --------------------------------------------------------------------------------

void neap_owner_queue(scope_owner *owner, void *block) {
    uint64_t first = load_relaxed_u64(&owner->queue);
    do
        memcpy(block, &(void *){(void *)(uintptr_t)first}, sizeof block);
    while (!compare_swap_u64(&owner->queue, &first, (uintptr_t)block));
}

void neap_owner_free_queue(scope_owner *owner) {
    uint64_t first = load_relaxed_u64(&owner->queue);
    while (first != 0 && !compare_swap_u64(&owner->queue, &first, 0)) {
    }
    for (void *block = (void *)(uintptr_t)first, *next; block; block = next) {
        next = next_in_list(block);
        neap_heap_free(owner->heap, block);
    }
}

// ---- Dying, with the lock held ---------------------------------------------------------------------------

static void kill_owner(scope_owner *owner) {
    neap_lock_acquire(&owner->lock);
    fetch_add_u32(&owner->serial, 1);
    owner->region = NULL;
    owner->heap = NULL;
    owner->arena = NULL;
    neap_lock_release(&owner->lock);
}

static void forget_slot(size_t slot) {
    store_release_u64(&table.ranges[slot].size, 0);
    kill_owner(&table.owners[slot]);
}

static bool starts_in(size_t slot, uint64_t from, uint64_t size) {
    return load_relaxed_u64(&table.ranges[slot].size) != 0 &&
           load_relaxed_u64(&table.ranges[slot].from) - from < size;
}

static bool overlaps_slot(size_t slot, uint64_t from, uint64_t size) {
    uint64_t own_size = load_acquire_u64(&table.ranges[slot].size);
    return starts_in(slot, from, size) || from - load_relaxed_u64(&table.ranges[slot].from) < own_size;
}

static void forget_where(bool (*is_gone)(size_t, uint64_t, uint64_t), const void *bytes, size_t size) {
    for (uint32_t slot = load_acquire_u32(&table.slots_used); slot-- > 0;) {
        if (is_gone(slot, (uintptr_t)bytes, size)) {
            neap_owners_hold();
            if (is_gone(slot, (uintptr_t)bytes, size))
                forget_slot(slot);
            neap_owners_release();
        }
    }
}

void neap_owners_forget(const void *bytes, size_t size) {
    forget_where(starts_in, bytes, size);
}

void neap_owners_note_mapping(const void *bytes, size_t size) {
    forget_where(overlaps_slot, bytes, size);
}

static bool encloses(owner_range outer, owner_range inner) {
    return inner.from >= outer.from && inner.from + inner.size <= outer.from + outer.size &&
           inner.size < outer.size;
}

// A dead owner inside a live one would hide the blocks that the outer one grants there next.
static void bury(size_t slot) {
    kill_owner(&table.owners[slot]);
    for (size_t other = 0; other < table.slots_used; other++)
        if (table.owners[other].region && encloses(table.ranges[other], table.ranges[slot]))
            forget_slot(slot);
}

static void hear_of_clearing(neap_region_ *region, bool is_destroy) {
    scope_owner *owner = &table.owners[region->scope_slot - 1];
    if (owner->region != region)
        return;
    neap_owner_free_queue(owner);
    if (is_destroy) {
        neap_owners_hold();
        bury(region->scope_slot - 1);
        neap_owners_release();
    }
}

// ---- Entering --------------------------------------------------------------------------------------------

// Under the check for stale pointers, a region moves about in the addresses that it has reserved.
static owner_range range_of(const neap_region_ *region) {
    return neap_region_is_on_pages(region)
               ? (owner_range){(uintptr_t)region->block, region->block_layout.size}
               : (owner_range){(uintptr_t)region->base, region->size};
}

// Allocators may lie one inside another. Any other overlap shows that the older one is gone.
static void forget_displaced(const neap_region_ *region, owner_range range) {
    for (size_t slot = 0; slot < table.slots_used; slot++) {
        owner_range old = table.ranges[slot];
        if (table.owners[slot].region == region)
            bury(slot);
        bool overlaps = old.from < range.from + range.size && range.from < old.from + old.size;
        if (overlaps && !(table.owners[slot].region && (encloses(old, range) || encloses(range, old))))
            forget_slot(slot);
    }
}

// MOST_OWNERS if there is none. Dead owners go in turn, so that the last to die is seldom the first to go.
static size_t find_slot(void) {
    static size_t last_taken;
    size_t dead = MOST_OWNERS, dead_count = 0;
    for (size_t step = 1; step <= table.slots_used; step++) {
        size_t slot = (last_taken + step) % table.slots_used;
        if (table.ranges[slot].size == 0)
            return slot;
        if (!table.owners[slot].region && !table.is_in_block[slot] && dead_count++ == 0)
            dead = slot;
    }
    if (dead_count < DEAD_OWNERS_KEPT && table.slots_used < MOST_OWNERS) {
        store_release_u32(&table.slots_used, table.slots_used + 1);
        return table.slots_used - 1;
    }
    if (dead != MOST_OWNERS)
        forget_slot(last_taken = dead);
    return dead;
}

static void note_nesting(size_t slot, owner_range range) {
    store_relaxed_u32(&table.owners[slot].has_inner, false);
    for (size_t other = 0; other < table.slots_used; other++) {
        if (encloses(table.ranges[other], range))
            store_relaxed_u32(&table.owners[other].has_inner, true);
        else if (table.ranges[other].size != 0 && encloses(range, table.ranges[other]))
            store_relaxed_u32(&table.owners[slot].has_inner, true);
    }
}

static void fill_slot(size_t slot, neap_region_ *region, neap_heap *heap, neap_arena *arena) {
    scope_owner *owner = &table.owners[slot];
    owner_range range = range_of(region);
    owner->region = region;
    owner->heap = heap;
    owner->arena = arena;
    owner->is_checked = HAS_LISTENER(region);
    owner->is_shared = owner->is_checked || region->flags & (NEAP_LOCKED | NEAP_SHARED);
    store_relaxed_u64(&owner->queue, 0);
    note_nesting(slot, range);
    if (heap)
        TELL(neap_on_share, region);

    table.is_in_block[slot] = is_in_program_heap(region->base);
    if (table.is_in_block[slot]) {
        store_relaxed_u32(&table.may_be_in_heap, true);
        if (neap_program_heap.caches)
            neap_shared_heap_uncache(&neap_program_heap, region->base, region->size);
    }
    store_release_u64(&table.ranges[slot].from, range.from);
    store_release_u64(&table.ranges[slot].size, range.size);
    region->on_clear = hear_of_clearing;
    store_release_u32(&region->scope_slot, (uint32_t)slot + 1);
}

static scope_owner *known_owner(const neap_region_ *region) {
    uint32_t slot = load_acquire_u32(&region->scope_slot);
    return slot != 0 && table.owners[slot - 1].region == region ? &table.owners[slot - 1] : NULL;
}

static scope_owner *add_owner(neap_region_ *region, neap_heap *heap, neap_arena *arena) {
    neap_owners_hold();
    if (!known_owner(region)) {
        forget_displaced(region, range_of(region));
        size_t slot = find_slot();
        if (slot != MOST_OWNERS)
            fill_slot(slot, region, heap, arena);
        else if (compare_swap_u32(&table.has_said_full, &(uint32_t){false}, true))
            neap_os_say("neap: malloc refuses all in this scope: 1,024 other allocators have been in one.\n"
                        "      Destroy those that are no longer needed.\n");
    }
    neap_owners_release();
    return known_owner(region);
}

neap_malloc_scope neap_owners_enter(neap_heap *heap, neap_arena *arena) {
    static scope_owner refuses_all;
    neap_region_ *region = heap ? &heap->region : arena ? &arena->region : NULL;
    scope_owner *owner = region ? known_owner(region) : NULL;
    if (!owner && region && region->base)
        owner = add_owner(region, heap, arena);
    return owner ? (neap_malloc_scope){owner, load_relaxed_u32(&owner->serial)}
                 : (neap_malloc_scope){&refuses_all, 1};
}
