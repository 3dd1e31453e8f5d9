// What GPU ranges keep beside the nodes of ranges_nodes.h.
//
// Each handle has two nodes. The range lies at one. The other, its twin, is in the ring only during a move:
// first as the new place, and after the commit as the old one. So a commit only swaps their roles, a plan
// never runs out of nodes, and it takes no handle from the caller.
//
// A handle's index stays taken until both nodes have left the ring. Its record says if the range is freed.
#ifndef NEAP_SRC_FIT_RANGES_GPU_H
#define NEAP_SRC_FIT_RANGES_GPU_H

#include "../items/handles.h"
#include "ranges_nodes.h"

typedef enum {
    RANGE_LIVE,
    RANGE_FREED,  // it leaves the ring as soon as it has no twin
    RANGE_WAITING // it waits for its twin to go, and then for its own fence
} range_life;

typedef enum { NO_TWIN, TWIN_PLANNED, TWIN_WAITING } range_twin;

typedef struct {
    uint64_t align;
    union {
        uint64_t user;  // while it is live
        uint64_t fence; // while it is waiting
    };
    uint8_t life, twin; // a range_life and a range_twin
    uint8_t side;       // which of its two nodes it lies at
    bool is_pinned;
} range_record;

/// What waits is the range's twin if it has one, and otherwise the range.
typedef struct {
    uint64_t fence;
    uint32_t index;
} range_wait;

/// How far defragmenting has come; ranges_defrag.c explains it.
typedef struct {
    uint32_t passed;  // the last node that it has dealt with
    uint32_t gap;     // the node whose hole it is filling; not above `passed`
    uint32_t restart; // the next sweep starts at this node's hole; NO_NODE until there is one
    bool has_ended, needs_another;
    uint64_t ceiling;     // the lowest offset of a range that it has parked
    uint64_t credit;      // the units that it has left in place, less those that it may move twice
    uint64_t stranded;    // the units of the holes that the gap has left behind
    uint64_t too_large;   // the least size that has stayed for want of budget
    neap_bins_ left_bins; // the bins whose first hole may be below the gap
} range_sweep;

typedef struct neap_ranges_gpu_ {
    range_record *records;
    range_wait *queue; // a binary heap, with the lowest fence first
    uint32_t queued;
    uint32_t freed_count; // of the ranges that are freed and still in the ring
    uint64_t freed_units; // theirs, which `used` includes
    uint64_t twin_units;  // which `used` leaves out
    range_sweep sweep;
} ranges_gpu;

// ---- For plain and GPU ranges alike ----------------------------------------------------------------------

static inline uint32_t nodes_per_handle(bool is_gpu) {
    return is_gpu ? 2 : 1;
}

static inline uint32_t node_of_range(const neap_ranges *ranges, uint32_t index) {
    return node_of_index(ranges->gpu ? 2 * index + ranges->gpu->records[index].side : index);
}

static inline uint32_t range_of_node(const neap_ranges *ranges, uint32_t node) {
    return ranges->gpu ? index_of_node(node) / 2 : index_of_node(node);
}

static inline neap_handle handle_of_range(const neap_ranges *ranges, uint32_t index) {
    return (neap_handle){index, ranges->handles.entries[index].generation};
}

static inline bool is_live_range(const neap_ranges *ranges, neap_handle handle) {
    return neap_handles_is_live_(&ranges->handles, handle) &&
           (!ranges->gpu || ranges->gpu->records[handle.index].life == RANGE_LIVE);
}

static inline uint64_t units_in_holes(const neap_ranges *ranges) {
    return ranges->size - ranges->used - (ranges->gpu ? ranges->gpu->twin_units : 0);
}

static inline void tell_range_freed(neap_ranges *ranges, uint32_t node) {
    TELL(neap_on_free, &ranges->region, node_offset(ranges, node_at(ranges, node)),
         node_size(ranges, node_at(ranges, node)));
}

/// Enters a call that only GPU ranges have. False, and outside the call, for any others.
static inline bool enter_gpu_call(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    if (NEAP_LIKELY_(ranges->gpu != NULL))
        return true;
    leave_call(&ranges->region);
    TELL(neap_on_mistake, &ranges->region, PLAIN_RANGES, 0);
    return false;
}

// ---- For GPU ranges only ---------------------------------------------------------------------------------

static inline uint32_t twin_of(const neap_ranges *ranges, uint32_t index) {
    return node_of_index(2 * index + !ranges->gpu->records[index].side);
}

static inline bool is_node_below(const neap_ranges *ranges, uint32_t node, uint32_t other) {
    return node_at(ranges, node)->end < node_at(ranges, other)->end;
}

/// Ends a live range's life. `fence` is for RANGE_WAITING.
void neap_ranges_begin_free(neap_ranges *ranges, uint32_t index, range_life life, uint64_t fence);

/// Has a twin, or a range that has none, wait for a fence.
void neap_ranges_enqueue(ranges_gpu *gpu, uint32_t index, uint64_t fence);

/// Frees the units of a range's twin.
void neap_ranges_end_move(neap_ranges *ranges, uint32_t index);

// ---- What the sweep must hear of -------------------------------------------------------------------------

static inline range_sweep sweep_before_first(void) {
    return (range_sweep){.passed = LOWEST_NODE,
                         .gap = LOWEST_NODE,
                         .restart = LOWEST_NODE,
                         .has_ended = true,
                         .needs_another = true};
}

/// A node's hole has just become the first of its bin.
static inline void sweep_note_listed(neap_ranges *ranges, uint32_t node) {
    range_sweep *sweep = &ranges->gpu->sweep;
    if (is_node_below(ranges, node, sweep->gap))
        bins_set(&sweep->left_bins, bin_of(node_at(ranges, node)->hole));
}

/// The next sweep must start no higher than this node's hole.
static inline void sweep_restart_at_or_below(neap_ranges *ranges, uint32_t node) {
    range_sweep *sweep = &ranges->gpu->sweep;
    if (sweep->restart == NO_NODE || is_node_below(ranges, node, sweep->restart))
        sweep->restart = node;
}

/// The caller has made a node's hole larger. If this sweep will not come to it, another must.
static inline void sweep_note_hole(neap_ranges *ranges, uint32_t node) {
    range_sweep *sweep = &ranges->gpu->sweep;
    sweep_note_listed(ranges, node);
    if (sweep->has_ended || is_node_below(ranges, node, sweep->passed) ||
        node_limit(node_at(ranges, node)) > sweep->ceiling) {
        sweep_restart_at_or_below(ranges, node);
        sweep->needs_another = true;
    }
}

/// A node has been inserted after `lower`.
static inline void sweep_note_cut(neap_ranges *ranges, uint32_t lower) {
    if (ranges->gpu->sweep.has_ended && node_at(ranges, lower)->hole != 0)
        sweep_note_hole(ranges, lower); // an alignment has split the hole
    else
        sweep_note_listed(ranges, lower);
    sweep_note_listed(ranges, node_at(ranges, lower)->higher);
}

/// remove_node, after which the sweep knows the same places by the node below. Returns that node.
static inline uint32_t remove_swept_node(neap_ranges *ranges, uint32_t node, bool is_used) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t lower = node_at(ranges, node)->lower;
    remove_node(ranges, node_at(ranges, node), is_used);
    sweep->passed = sweep->passed == node ? lower : sweep->passed;
    sweep->gap = sweep->gap == node ? lower : sweep->gap;
    sweep->restart = sweep->restart == node ? lower : sweep->restart;
    return lower;
}

#endif
