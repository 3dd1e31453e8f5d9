// The steps that the arena's slow paths are made of, and the checked paths that are made of them too.
#ifndef NEAP_SRC_LINEAR_ARENA_STEPS_H
#define NEAP_SRC_LINEAR_ARENA_STEPS_H

#include "../checks/checks.h"
#include "../core/arithmetic.h"
#include "window.h"
#include <neap/arena.h>

/// Moves the top, and opens the window there unless the arena is checked.
static inline void neap_arena_set_top(neap_arena *arena, size_t used) {
    const neap_region_ *region = &arena->region;
    if (region->base)
        arena->window = window_at(region->base + used, IS_CHECKED(region) ? 0 : region->committed - used);
}

/// Call it before the top falls, which is the only time that the peak could be lost.
static inline void fold_peak(neap_arena *arena) {
    size_t used = neap_arena_used_(arena);
    arena->peak = max_size(arena->peak, used);
    arena->wanted = max_u64(arena->wanted, add_u64(used, arena->owed));
}

/// Lowers the top, and ends a cursor's loan.
static inline void neap_arena_fall_to(neap_arena *arena, size_t used, uint64_t owed) {
    fold_peak(arena);
    arena->owed = owed;
    arena->lent = false;
    neap_arena_set_top(arena, used);
}

/// Places a block at offset `from`, or the next aligned address, and moves the top to its end; or NULL.
static inline unsigned char *neap_arena_place(neap_arena *arena, size_t from, size_t size, size_t align) {
    if (!neap_is_power_of_two(align) || arena->lent || !arena->region.base)
        return NULL;
    size_t start = add_size(from, padding_for((uintptr_t)arena->region.base + from, align));
    size_t end = add_size(start, size);
    if (!neap_region_grow(&arena->region, end)) {
        // Its padding is that of the place where it would have lain, above the blocks refused before it.
        size_t padding = padding_for((uintptr_t)arena->region.base + from + (size_t)arena->owed, align);
        end = add_size(add_size(from, padding), size);
        arena->owed = add_u64(arena->owed, end - min_size(end, neap_arena_used_(arena)));
        return NULL;
    }
    fold_peak(arena);
    neap_arena_set_top(arena, end);
    return arena->region.base + start;
}

/// Whether `size` bytes at `block` end at the top.
bool neap_arena_ends_with(const neap_arena *arena, const void *block, size_t size);

void *neap_checked_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size,
                                size_t align);
void neap_checked_arena_release(neap_arena *arena, void *block, size_t size);
void neap_checked_arena_rewind(neap_arena *arena, const neap_mark *mark);
void neap_checked_arena_reset(neap_arena *arena);
bool neap_checked_arena_inspect(const neap_arena *arena);

#endif
