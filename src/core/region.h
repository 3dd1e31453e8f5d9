// The one place that reads a neap_desc, and that gets an allocator its contiguous memory.
#ifndef NEAP_SRC_CORE_REGION_H
#define NEAP_SRC_CORE_REGION_H

#include "tally.h"
#include <neap/detail/region.h>

/// What malloc gives on the strictest platform. MSVC's C has no max_align_t.
enum { ANY_TYPE_ALIGN = 16 };

/// In a region's flags, beside the desc's.
enum { HAS_SOFT_LIMIT = 1 << 30, FALLS_BACK_ON_HEAP = 1 << 29 };

/// What sets one kind of allocator apart, as far as its desc is concerned.
typedef struct {
    const char *name;   ///< for one that is given none
    unsigned flags;     ///< that it honours, beside those for OS pages
    bool grows;         ///< whether it honours max_size
    unsigned checks;    ///< the NEAP_CHECK_ flags that apply to it; 0 if it takes no listener
    bool overflows;     ///< whether it honours fallback, make_room and the soft limit
    bool is_member;     ///< whether it joins a tree of budgets though it takes no listener
    bool has_no_blocks; ///< that it could report to a trace
    bool is_shared;     ///< whether threads may call it at once, unless its flags say otherwise
} neap_kind;

/// A parent whose `self` is the address of this grows its block in place, as OS pages do. Its first `resize`
/// asks for addresses only. Each later one asks it to make the block's first `new_size` bytes usable.
extern char neap_growing_parent;

/// `desc`, or all defaults for NULL.
const neap_desc *neap_desc_or_default(const neap_desc *desc);

/// Each ends an init: it tells `desc->why`, if there is one, and returns its result.
neap_result neap_bad_argument(const neap_desc *desc, const char *why);
neap_result neap_no_memory(const neap_desc *desc, const char *why);

static inline bool neap_desc_is_on_pages(const neap_desc *desc) {
    return !desc->buffer && !desc->parent.resize;
}

/// Whether the desc allows for a plan that red zones have made larger.
bool neap_desc_has_room_for(const neap_desc *desc, neap_layout plan);

static inline bool neap_region_is_on_pages(const neap_region_ *region) {
    return region->block && !region->parent.resize;
}

// Each init leaves the region zeroed if it fails.

/// Checks the desc and takes its name, its handler and a listener if it needs one, but no memory. `memory` is
/// NULL, or the region that has the allocator's bookkeeping.
neap_result neap_region_init_empty(neap_region_ *region, const neap_region_ *memory, const neap_kind *kind,
                                   const neap_desc *desc);

/// Takes as many bytes as the desc says: a caller's buffer whole, wherever it starts.
neap_result neap_region_init_sized(neap_region_ *region, const neap_kind *kind, const neap_desc *desc);

/// Takes the block that a plan describes, with `desc->size`, if given, as the most that it may cost.
neap_result neap_region_init_planned(neap_region_ *region, const neap_kind *kind, const neap_desc *desc,
                                     neap_layout plan);

/// Tells neap::malloc, if the allocator has been in a scope, that its blocks are about to go.
static inline void neap_region_announce_clear(neap_region_ *region, bool is_destroy) {
    if (region->on_clear)
        region->on_clear(region, is_destroy);
}

void neap_region_destroy(neap_region_ *region);

bool neap_region_commit_more(neap_region_ *region, size_t size);

/// Commits at least the first `size` bytes. False if the region is smaller or the OS has no memory.
static inline bool neap_region_grow(neap_region_ *region, size_t size) {
    return size <= region->committed || neap_region_commit_more(region, size);
}

/// Decommits the OS pages past the first `size` bytes, and returns how many bytes went.
size_t neap_region_trim(neap_region_ *region, size_t size);

/// Tells the desc's handler. Call it last: the handler need not return.
void neap_region_report_refusal(const neap_region_ *region, uint64_t size, uint64_t align);

#endif
