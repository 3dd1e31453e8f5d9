// Who is in a tree of budgets. region.c has every allocator join and leave, and src/telemetry reads the tree.
//
// The entries lie in the tree's own memory, because a child may be dropped with its parent's block and never
// be destroyed. Its entry is then removed by the block's address, and its struct is not touched. An entry of
// one of neap's allocators holds no pointer into neap's code or constants, which a reload may take away.
#ifndef NEAP_SRC_CORE_MEMBERS_H
#define NEAP_SRC_CORE_MEMBERS_H

#include "atomic.h"
#include "region.h"
#include <neap/budgets.h>

typedef struct neap_member_ {
    neap_region_ *region; ///< NULL for a probe of the user's
    neap_region_ *host;   ///< whose block it lies in, if that is one of neap's; it need not be a member
    neap_region_ *above;  ///< the member that it is shown under; NULL for a root
    neap_region_ *part;   ///< the arena that it lies in, if `above` is frames or scratch
    uintptr_t block;      ///< its memory
    size_t size;
    bool is_leaving;
    neap_probe probe;
    char kind[16], name[NEAP_NAME_SIZE];
} tree_member;

/// The arenas of frames and scratch are shown as one.
static inline neap_region_ *shown_as(neap_region_ *region) {
    return region && region->group ? region->group : region;
}

/// Enters a region, if `named` is a tree or its parent is in one. `memory` is that region, or for ranges
/// their bookkeeping. `is_new` if it can have no children yet. NEAP_NO_MEMORY if the tree is full, and
/// NEAP_BAD_ARGUMENT if it would be in two.
neap_result neap_members_join(neap_region_ *region, const neap_region_ *memory, const char *kind,
                              neap_budgets *named, neap_allocator parent, bool is_new);

/// Makes an arena a part of frames or scratch, which need not be in a tree.
void neap_members_add_part(neap_region_ *group, neap_region_ *part);

/// For a destroy: removes the region and all that lies in it. A group leaves before its parts are destroyed.
void neap_members_leave(neap_region_ *region);

/// Says that a member's memory has moved. Call it before the old block is freed.
void neap_members_note_move(const neap_region_ *region, const neap_region_ *memory);

/// Clears every pointer to the tree that its members and their hosts hold.
void neap_members_dismiss(neap_budgets *budgets);

/// Removes the members whose memory starts in these bytes of the host, and all that is below them.
void neap_members_drop(neap_region_ *host, uintptr_t from, size_t size);

/// These bytes are free, so the children in them are gone.
static inline void drop_children_in(neap_region_ *host, const void *bytes, size_t size) {
    if (NEAP_UNLIKELY_(load_relaxed_u64(&host->children_in) != 0))
        neap_members_drop(host, (uintptr_t)bytes, size);
}

static inline void drop_all_children(neap_region_ *host) {
    drop_children_in(host, NULL, SIZE_MAX);
}

// ---- Parents ---------------------------------------------------------------------------------------------
// A neap_allocator does not say what its `self` is. So each kind notes its resize function here as it hands
// one out, which spares region.c from knowing the kinds, and a program from linking them all.

typedef enum {
    ARENA_PARENT,
    ATOMIC_PARENT,
    LOW_PARENT,
    HIGH_PARENT,
    POOL_PARENT,
    HEAP_PARENT,
    PARENT_KINDS
} parent_kind;

typedef struct {
    alignas(8) uint64_t resize, region_offset;
} known_parent;

extern known_parent neap_known_parents[PARENT_KINDS];

static inline neap_allocator note_parent(parent_kind kind, size_t region_offset, neap_allocator parent) {
    known_parent *known = &neap_known_parents[kind];
    if (NEAP_UNLIKELY_(load_acquire_u64(&known->resize) == 0)) {
        store_relaxed_u64(&known->region_offset, region_offset);
        store_release_u64(&known->resize, (uintptr_t)parent.resize);
    }
    return parent;
}

static inline bool is_parent_of_kind(neap_allocator parent, parent_kind kind) {
    return parent.resize && load_acquire_u64(&neap_known_parents[kind].resize) == (uintptr_t)parent.resize;
}

/// NULL unless this copy of neap made the allocator.
neap_region_ *neap_region_of_parent(neap_allocator parent);

#endif
