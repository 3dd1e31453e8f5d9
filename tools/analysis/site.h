// A call site: the one call that matters in a set of stacks, and what was measured there.
#ifndef NEAP_TOOLS_SITE_H
#define NEAP_TOOLS_SITE_H

#include "analysis/calls.h"
#include "analysis/holding.h"
#include "analysis/steadiness.h"

enum { SITE_STACKS = 3, SIZE_BINS = 41, LIFETIME_BINS = 21, FRAME_BINS = 21 };

/// Bin 0 holds 0, and bin n the values from 2^(n-1) to 2^n - 1. The last holds all above.
static inline unsigned bin_of(uint64_t value, unsigned bins) {
    unsigned bin = value ? 64 - (unsigned)__builtin_clzll(value) : 0;
    return MIN(bin, bins - 1);
}

/// Of the frames after the start-up, unless a field says otherwise. A resize counts as an allocation at its
/// own site, while its block stays with the site that made it.
typedef struct {
    uint64_t allocs, bytes;
    uint64_t allocator_ns; ///< of its allocations, and of freeing its blocks
    uint64_t min_size, max_size;
    uint64_t growths; ///< allocations that took over from a smaller block
    uint64_t blocks;
    uint64_t never_freed; ///< blocks that were live at the end of the last frame
    /// Blocks that were freed in the next frame, before the game allocated anything else on that thread.
    uint64_t freed_after_present;
    uint64_t out_of_order; ///< blocks that were freed after a younger one
    uint64_t startup_allocs, startup_bytes;
    frame_tally allocs_by_frame, bytes_by_frame;
    /// After resizes, also another site's.
    uint64_t largest_block, largest_in_startup;
    uint64_t peak_live, peak_live_bytes; ///< the start-up's blocks too; bytes as an arena pads them
    uint64_t peak_frame_bytes;           ///< what an arena would have given out in its busiest frame
    uint64_t peak_burst_bytes;           ///< the same for one thread's, if emptied whenever no block is live
    uint32_t longest_life;               ///< in frames; the never freed count up to the end
    uint32_t active_frames, last_frame;  ///< in which it allocated
    uint32_t busiest_frame;              ///< the first with its most allocations
    uint32_t thread;                     ///< of its first allocation
    bool has_several_threads, is_freed_by_others;
    uint64_t lifetimes[LIFETIME_BINS]; ///< freed blocks by frames lived: bin 0 died in their own frame
    uint64_t sizes[SIZE_BINS], largest_of_bin[SIZE_BINS];
    struct {
        uint64_t allocs;
        uint32_t frames;
    } by_frame[FRAME_BINS]; ///< the frames in which it allocated, by how often it did
} site_figures;

typedef struct {
    uint32_t number;     ///< in the trace
    uint32_t site;       ///< for profile_site
    uint32_t site_depth; ///< how many calls, inlined ones too, lie between the heap and the site
    uint64_t allocs, startup_allocs;
} site_stack;

typedef struct {
    call at;
    const char *via;                ///< the wrapper or the driver that it calls; NULL if it has no name
    bool is_driver;                 ///< whether the graphics driver made these allocations
    bool is_ignored;                ///< holds all that --ignore leaves out, and is never ranked
    site_stack stacks[SITE_STACKS]; ///< the busiest first
    uint32_t stack_count;
    uint32_t rank; ///< its place among the profile's ranked sites
    site_figures figures;
    live_figures live;
} site;

/// A site in one line of a list: its name, its source, and whether it is the driver's. Interned.
const char *site_label(const call *at, bool is_driver);

#endif
