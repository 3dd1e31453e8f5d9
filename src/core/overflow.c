#include "overflow.h"

#include "../os/os.h"
#include "hooks.h"
#include "lock.h"
#include "members.h"
#include "plan.h"
#include <neap/detail/bytes.h>

// ---- Turns -----------------------------------------------------------------------------------------------

// Waits until no other thread is among the allocator's overflows. Returns what to pass to end_turn: NULL if
// only one thread uses the allocator, or if this thread has the turn already and a handler has called back.
static neap_turn_ *take_turn(const neap_region_ *region) {
    neap_turn_ *turn = region->overflow.turn;
    if (!turn)
        return NULL;
    uintptr_t self = neap_os_thread_id();
    if (self != NO_THREAD_ID && load_relaxed_u64(&turn->holder) == self)
        return NULL;
    neap_lock_acquire(&turn->lock);
    store_relaxed_u64(&turn->holder, self);
    return turn;
}

static void end_turn(neap_turn_ *turn) {
    if (turn) {
        store_relaxed_u64(&turn->holder, 0);
        neap_lock_release(&turn->lock);
    }
}

// ---- The tree: a treap, in which no block ranks above its parent -----------------------------------------

static uint64_t rank_of(const overflow_block *block) {
    uint64_t mixed = (uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15);
    return (mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15);
}

static bool lies_above(const void *address, const overflow_block *block) {
    return (uintptr_t)address > (uintptr_t)block;
}

// Goes down to the block's rank, and splits what was there between its two sides.
static void add_to_tree(overflow_block **link, overflow_block *block) {
    while (*link && rank_of(*link) > rank_of(block))
        link = &(*link)->children[lies_above(block, *link)];
    overflow_block **ends[2] = {&block->children[0], &block->children[1]};
    for (overflow_block *rest = *link; rest;) {
        bool side = lies_above(rest, block);
        *ends[side] = rest;
        ends[side] = &rest->children[!side];
        rest = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
    *link = block;
}

// Merges the block's two sides into its place.
static void remove_from_tree(overflow_block **link, const overflow_block *block) {
    while (*link != block)
        link = &(*link)->children[lies_above(block, *link)];
    overflow_block *sides[2] = {block->children[0], block->children[1]};
    while (sides[0] && sides[1]) {
        bool side = rank_of(sides[1]) > rank_of(sides[0]);
        *link = sides[side];
        link = &sides[side]->children[!side];
        sides[side] = *link;
    }
    *link = sides[0] ? sides[0] : sides[1];
}

void *neap_overflow_find(const neap_region_ *region, const void *address) {
    if (overflow_count(region) == 0)
        return NULL;
    neap_turn_ *turn = take_turn(region);
    overflow_block *block = region->overflow.root;
    while (block && (uintptr_t)address - (uintptr_t)(block + 1) >= max_size(block->size, 1))
        block = block->children[lies_above(address, block)];
    end_turn(turn);
    return block ? block + 1 : NULL;
}

void *neap_overflow_next(const neap_region_ *region, const void *address) {
    neap_turn_ *turn = take_turn(region);
    overflow_block *next = NULL;
    for (overflow_block *block = region->overflow.root; block;
         block = block->children[lies_above(address, block)])
        if (!lies_above(address, block))
            next = block;
    end_turn(turn);
    return next ? next + 1 : NULL;
}

// ---- Blocks, within a turn -------------------------------------------------------------------------------

static void count_overflow(neap_overflow_ *overflow, uint64_t count, uint64_t bytes) {
    store_relaxed_u64(&overflow->count, count);
    store_relaxed_u64(&overflow->bytes, bytes);
    raise_to_u64(&overflow->peak_count, count);
    raise_to_u64(&overflow->peak_bytes, bytes);
}

static size_t lead_for(size_t align) {
    return round_up(sizeof(overflow_block), align);
}

// A block of no bytes takes one, so that its address is its own.
neap_layout neap_overflow_layout(size_t size, size_t align) {
    align = max_size(align, ANY_TYPE_ALIGN);
    return neap_layout_of(add_size(lead_for(align), max_size(size, 1)), align);
}

// The block is in the tree, but not yet in the list or the totals.
static overflow_block *take_from_fallback(neap_region_ *region, size_t size, size_t align) {
    neap_allocator fallback = region->overflow.fallback;
    if (!fallback.resize || !neap_is_power_of_two(align))
        return NULL;
    neap_layout layout = neap_overflow_layout(size, align);
    unsigned char *bytes =
        plan_is_valid(layout) ? fallback.resize(fallback.self, NULL, 0, layout.size, layout.align) : NULL;
    if (!bytes)
        return NULL;
    overflow_block *block = overflow_header(bytes + lead_for(layout.align));
    *block = (overflow_block){.size = size, .taken = layout.size};
    while (layout.align >> block->align_bits > 1)
        block->align_bits++;
    add_to_tree(&region->overflow.root, block);
    store_relaxed_u64(&region->overflow.granted, region->overflow.granted + 1);
    TELL(neap_on_overflow, region, block + 1, size);
    return block;
}

static void give_to_fallback(neap_region_ *region, overflow_block *block) {
    neap_allocator fallback = region->overflow.fallback;
    size_t align = (size_t)1 << block->align_bits;
    remove_from_tree(&region->overflow.root, block);
    drop_children_in(region, block + 1, block->size);
    if (fallback.release)
        fallback.release(fallback.self, (unsigned char *)(block + 1) - lead_for(align), block->taken, align);
}

static void join_by_age(neap_overflow_ *overflow, overflow_block *older, overflow_block *newer) {
    if (older)
        older->newer = newer;
    if (newer)
        newer->older = older;
    else
        overflow->newest = older;
}

static void free_overflow_block(neap_region_ *region, overflow_block *block) {
    neap_overflow_ *overflow = &region->overflow;
    join_by_age(overflow, block->older, block->newer);
    count_overflow(overflow, overflow->count - 1, overflow->bytes - block->size);
    give_to_fallback(region, block);
}

static overflow_block *resize_overflow_block(neap_region_ *region, overflow_block *old, size_t size,
                                             size_t align) {
    neap_overflow_ *overflow = &region->overflow;
    bool stays = size <= old->size && neap_is_power_of_two(align) && neap_is_aligned(old + 1, align);
    overflow_block *block = stays ? old : take_from_fallback(region, size, align);
    if (!block)
        return NULL;
    count_overflow(overflow, overflow->count, overflow->bytes - old->size + size);
    block->size = size;
    if (!stays) {
        memcpy(block + 1, old + 1, min_size(size, old->size));
        block->epoch = old->epoch;
        join_by_age(overflow, old->older, block);
        join_by_age(overflow, block, old->newer);
        give_to_fallback(region, old);
    }
    return block;
}

// ---- Calls -----------------------------------------------------------------------------------------------

void *neap_overflow_alloc(neap_region_ *region, size_t size, size_t align) {
    neap_overflow_ *overflow = &region->overflow;
    neap_turn_ *turn = take_turn(region);
    overflow_block *block = take_from_fallback(region, size, align);
    if (block) {
        join_by_age(overflow, overflow->newest, block);
        overflow->newest = block;
        count_overflow(overflow, overflow->count + 1, overflow->bytes + size);
    }
    end_turn(turn);
    return block ? block + 1 : NULL;
}

void *neap_overflow_resize(neap_region_ *region, void *block, size_t size, size_t align) {
    neap_turn_ *turn = take_turn(region);
    overflow_block *resized = resize_overflow_block(region, overflow_header(block), size, align);
    end_turn(turn);
    return resized ? resized + 1 : NULL;
}

void neap_overflow_free(neap_region_ *region, void *block) {
    neap_turn_ *turn = take_turn(region);
    free_overflow_block(region, overflow_header(block));
    end_turn(turn);
}

void neap_overflow_free_from(neap_region_ *region, uint64_t least) {
    if (overflow_count(region) == 0)
        return;
    neap_turn_ *turn = take_turn(region);
    while (region->overflow.newest && region->overflow.newest->epoch >= least)
        free_overflow_block(region, region->overflow.newest);
    end_turn(turn);
}

neap_stats neap_overflow_stats(const neap_region_ *region, neap_stats stats, neap_unit unit) {
    const neap_overflow_ *overflow = &region->overflow;
    stats.overflows = load_relaxed_u64(&overflow->granted);
    stats.allocs += stats.overflows;
    stats.overflow_used = load_relaxed_u64(unit == NEAP_BYTES ? &overflow->bytes : &overflow->count);
    stats.overflow_peak =
        load_relaxed_u64(unit == NEAP_BYTES ? &overflow->peak_bytes : &overflow->peak_count);
    return stats;
}
