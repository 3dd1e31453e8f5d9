// What frames and scratch share: several equal arenas made from one desc.
//
// On a buffer or a parent, the arenas are slices of the group's region. On OS pages each has a region of its
// own, so that it can grow and be trimmed alone.
#ifndef NEAP_SRC_LINEAR_ARENA_GROUP_H
#define NEAP_SRC_LINEAR_ARENA_GROUP_H

#include "../core/arithmetic.h"
#include "../core/members.h"
#include "../core/name.h"
#include <neap/arena.h>

/// Sets `arena` up as "NAME/NUMBER" from `part`, which is the group's desc with one arena's sizes. `slice` is
/// its memory, or NULL on OS pages.
static inline neap_result arena_group_init_part(neap_arena *arena, neap_region_ *group, unsigned number,
                                                neap_desc part, void *slice) {
    char name[NEAP_NAME_SIZE];
    name_part(name, group->name, number);
    part.name = name;
    part.buffer = slice;
    part.budgets = NULL;
    part.parent = (neap_allocator){0};
    if (slice)
        part.max_size = 0;
    neap_result result = neap_arena_init(arena, &part);
    arena->region.overflow.turn = group->overflow.turn;
    group->outer_size = add_u64(group->outer_size, slice ? 0 : arena->region.size);
    neap_members_add_part(group, &arena->region);
    return result;
}

/// The higher levels and the summed counts.
static inline neap_stats arena_group_worst(neap_stats a, neap_stats b) {
    return (neap_stats){
        .capacity = max_u64(a.capacity, b.capacity),
        .used = max_u64(a.used, b.used),
        .peak = max_u64(a.peak, b.peak),
        .allocs = a.allocs + b.allocs,
        .failures = a.failures + b.failures,
        .wanted = max_u64(a.wanted, b.wanted),
        .overflows = a.overflows + b.overflows,
        .overflow_used = max_u64(a.overflow_used, b.overflow_used),
        .overflow_peak = max_u64(a.overflow_peak, b.overflow_peak),
    };
}

#endif
