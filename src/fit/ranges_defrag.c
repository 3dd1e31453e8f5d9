// Defragmenting: a sweep goes up through the ranges once, over any number of plans, and pushes the free
// units ahead of it as one gap.
//
//     | packed, with a few holes left | gap | old places that wait | next range | not yet swept ...
//
// The next range goes to the smallest hole left behind that it fits, or else to the start of the gap. Its old
// place joins the gap when its fence is released, so the gap gathers every hole that the sweep passes. If the
// range fits neither, the sweep waits for the old places. If it still does not, it is lifted to a hole above,
// which widens the gap by its size; or it stays, and the gap starts anew behind it.
//
// A sweep moves no more units than are live. A range that has moved down is behind it. One that is lifted is
// either parked at the very top, where the sweep ends, or is paid for by as many units that have stayed.
//
// Holes left behind are found through the ordinary bins. Each is made the first of its list as the gap leaves
// it, and `left_bins` marks that bin. A hole that the caller's frees push back may be missed, which costs
// some packing and no safety.
#include "ranges_gpu.h"

enum {
    CLOSE_FITS = 4,    // holes to try that may be too small once aligned
    WORTH_A_LIFT = 128 // lift only if more than 1/128 of the free units would be left behind
};

// A range that the sweep has come to.
typedef struct {
    uint32_t node;
    uint64_t size, align;
} swept_range;

// `lead` units into the hole after `node`; nowhere if that is NO_NODE.
typedef struct {
    uint32_t node;
    uint64_t lead;
    bool is_parked;
} range_place;

static const range_record *record_of_node(const neap_ranges *ranges, uint32_t node) {
    return &ranges->gpu->records[range_of_node(ranges, node)];
}

static range_place start_of_hole(const neap_ranges *ranges, uint32_t node, swept_range range) {
    return (range_place){node, lead_from(node_at(ranges, node)->end, range.align), false};
}

// ---- Where a range can go --------------------------------------------------------------------------------

static uint32_t find_left_hole(neap_ranges *ranges, swept_range range) {
    range_sweep *sweep = &ranges->gpu->sweep;
    size_t bin = bin_of(range.size);
    for (unsigned misses = 0; (bin = bins_next(&sweep->left_bins, bin)) != NO_BIN; bin++) {
        uint32_t node = first_node_in(ranges, bin);
        if (node == sweep->gap)
            node = node_at(ranges, node)->next_in_bin;
        if (node == NO_NODE || !is_node_below(ranges, node, sweep->gap))
            bins_clear(&sweep->left_bins, bin);
        else if (hole_fits(node_at(ranges, node), range.size, range.align))
            return node;
        else if (++misses == CLOSE_FITS)
            bin = max_size(bin, bin_of(add_u64(range.size, range.align - 1)));
    }
    return NO_NODE;
}

static void advance_gap(neap_ranges *ranges) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t left = sweep->gap;
    uint64_t hole = node_at(ranges, left)->hole;
    sweep->gap = node_at(ranges, left)->higher;
    if (hole != 0) {
        sweep->stranded = add_u64(sweep->stranded, hole);
        relist_node(ranges, left, hole);
        sweep_note_listed(ranges, left);
    }
}

// The node of a lower hole for the range. With NO_NODE, the gap has come up to the range or to an old place.
static uint32_t find_lower_hole(neap_ranges *ranges, swept_range range) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t left = find_left_hole(ranges, range);
    if (left != NO_NODE)
        return left;
    for (; !hole_fits(node_at(ranges, sweep->gap), range.size, range.align); advance_gap(ranges)) {
        uint32_t after_gap = node_at(ranges, sweep->gap)->higher;
        if (after_gap == range.node || record_of_node(ranges, after_gap)->twin != NO_TWIN)
            return NO_NODE;
    }
    return sweep->gap;
}

// Whether it is only the overlap with itself that keeps the range from sliding down, and that matters.
static bool is_worth_lifting(const neap_ranges *ranges, swept_range range) {
    const range_sweep *sweep = &ranges->gpu->sweep;
    uint64_t gap = node_at(ranges, sweep->gap)->hole;
    return gap >= range.align && add_u64(sweep->stranded, gap) > units_in_holes(ranges) / WORTH_A_LIFT;
}

static range_place find_lifted_place(const neap_ranges *ranges, swept_range range) {
    const range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t roomiest = roomiest_node(ranges);
    const range_node *node = node_at(ranges, roomiest);
    if (!hole_fits(node, range.size, range.align))
        return (range_place){0};
    if (node_limit(node) == min_u64(sweep->ceiling, ranges->size)) {
        uint64_t last_start = node_limit(node) - range.size;
        return (range_place){roomiest, last_start - last_start % range.align - node->end, true};
    }
    return range.size <= sweep->credit ? start_of_hole(ranges, roomiest, range) : (range_place){0};
}

// ---- Planning --------------------------------------------------------------------------------------------

static neap_ranges_move start_move(neap_ranges *ranges, swept_range range, range_place place) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t index = range_of_node(ranges, range.node), twin = twin_of(ranges, index);
    range_record *record = &ranges->gpu->records[index];
    uint64_t from = node_at(ranges, range.node)->end - range.size;
    const range_node *before = node_at(ranges, place.node);
    uint64_t to = before->end + place.lead, rest = before->hole - place.lead - range.size;
    shorten_hole(ranges, place.node, place.lead);
    link_node(ranges, twin, place.node, to + range.size, rest);
    record->twin = TWIN_PLANNED;
    ranges->gpu->twin_units += range.size;
    if (place.is_parked)
        sweep->ceiling = to;
    else if (to > from)
        sweep->credit -= range.size;
    else if (place.node == sweep->gap)
        sweep->gap = twin;
    sweep_note_cut(ranges, place.node);
    return (neap_ranges_move){from, to, range.size, handle_of_range(ranges, index), record->user};
}

// Where the range goes if the budget allows. False if that is not known until old places are released.
static bool choose_place(neap_ranges *ranges, swept_range range, range_place *place) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t lower = find_lower_hole(ranges, range);
    if (lower != NO_NODE) {
        *place = start_of_hole(ranges, lower, range);
    } else if (node_at(ranges, sweep->gap)->higher != range.node) {
        return false;
    } else if (is_worth_lifting(ranges, range)) {
        *place = find_lifted_place(ranges, range);
        if (place->node == NO_NODE)
            sweep_restart_at_or_below(ranges, sweep->gap); // a later sweep may find room
    }
    return true;
}

// Returns how many moves it has planned, and sets `*is_at_end` if it stopped for want of ranges.
static uint32_t continue_sweep(neap_ranges *ranges, uint64_t budget, neap_ranges_move *moves, uint32_t most,
                               bool *is_at_end) {
    range_sweep *sweep = &ranges->gpu->sweep;
    uint32_t count = 0;
    for (uint64_t unspent = budget; count < most;) {
        const range_node *passed = node_at(ranges, sweep->passed);
        *is_at_end = passed->higher == LOWEST_NODE || node_limit(passed) >= sweep->ceiling;
        if (*is_at_end || record_of_node(ranges, passed->higher)->twin != NO_TWIN)
            break;
        const range_record *record = record_of_node(ranges, passed->higher);
        swept_range range = {passed->higher, node_at(ranges, passed->higher)->end - node_limit(passed),
                             record->align};
        range_place place = {0};
        if (record->life == RANGE_LIVE && !record->is_pinned && !choose_place(ranges, range, &place))
            break;
        if (place.node == NO_NODE) {
            sweep->credit = add_u64(sweep->credit, range.size);
        } else if (range.size > budget) {
            sweep->too_large = min_u64(sweep->too_large, range.size);
            sweep_restart_at_or_below(ranges, sweep->gap);
        } else if (range.size <= unspent) {
            moves[count++] = start_move(ranges, range, place);
            unspent -= range.size;
        } else {
            break;
        }
        sweep->passed = range.node;
    }
    return count;
}

static void start_sweep(range_sweep *sweep) {
    *sweep = (range_sweep){.passed = sweep->restart,
                           .gap = sweep->restart,
                           .ceiling = UINT64_MAX,
                           .too_large = UINT64_MAX,
                           .left_bins = sweep->left_bins};
}

static bool is_one_hole(const neap_ranges *ranges) {
    return ranges->gpu->twin_units == 0 &&
           node_at(ranges, roomiest_node(ranges))->hole == units_in_holes(ranges);
}

// The next sweep starts no higher than the gap, and finds the holes below that through `left_bins`.
static void end_sweep(neap_ranges *ranges) {
    sweep_restart_at_or_below(ranges, ranges->gpu->sweep.gap);
    ranges->gpu->sweep.has_ended = true;
}

// It goes round twice at most: a sweep that has just started gives no cause for another.
static uint32_t plan_moves(neap_ranges *ranges, uint64_t budget, neap_ranges_move *moves, uint32_t most) {
    range_sweep *sweep = &ranges->gpu->sweep;
    sweep->needs_another |= budget >= sweep->too_large && sweep->too_large != UINT64_MAX;
    if (is_one_hole(ranges)) {
        end_sweep(ranges);
        return 0;
    }
    while (!sweep->has_ended || sweep->needs_another) {
        if (sweep->has_ended)
            start_sweep(sweep);
        bool is_at_end = false;
        uint32_t count = continue_sweep(ranges, budget, moves, most, &is_at_end);
        if (!is_at_end || ranges->gpu->twin_units != 0)
            return count;
        end_sweep(ranges);
    }
    return 0;
}

uint32_t neap_ranges_defrag_plan(neap_ranges *ranges, uint64_t budget, neap_ranges_move *moves,
                                 uint32_t most) {
    if (!enter_gpu_call(ranges))
        return 0;
    uint32_t count = budget != 0 && most != 0 ? plan_moves(ranges, budget, moves, most) : 0;
    leave_call(&ranges->region);
    return count;
}

bool neap_ranges_defrag_is_done(const neap_ranges *ranges) {
    if (!enter_gpu_call(ranges))
        return true;
    const range_sweep *sweep = &ranges->gpu->sweep;
    bool is_done = (sweep->has_ended && !sweep->needs_another) || is_one_hole(ranges);
    leave_call(&ranges->region);
    return is_done;
}

bool neap_ranges_pin(neap_ranges *ranges, neap_handle handle, bool is_pinned) {
    if (!enter_gpu_call(ranges))
        return false;
    bool is_live = is_live_range(ranges, handle);
    if (is_live && ranges->gpu->records[handle.index].is_pinned != is_pinned) {
        ranges->gpu->records[handle.index].is_pinned = is_pinned;
        if (!is_pinned)
            sweep_note_hole(ranges, node_at(ranges, node_of_range(ranges, handle.index))->lower);
    }
    leave_call(&ranges->region);
    return is_live;
}

// ---- Commit and cancel -----------------------------------------------------------------------------------

// The range may have been freed since.
static bool is_planned_move(const neap_ranges *ranges, const neap_ranges_move *move) {
    return neap_handles_is_live_(&ranges->handles, move->handle) &&
           ranges->gpu->records[move->handle.index].twin == TWIN_PLANNED &&
           node_offset(ranges, node_at(ranges, twin_of(ranges, move->handle.index))) == move->to;
}

// A freed range keeps its side, so the place that the GPU has drawn from waits for the range's own fence too.
static void commit_move(neap_ranges *ranges, const neap_ranges_move *move, uint64_t fence) {
    uint32_t index = move->handle.index;
    range_record *record = &ranges->gpu->records[index];
    if (record->life == RANGE_LIVE) {
        tell_range_freed(ranges, node_of_range(ranges, index));
        record->side = !record->side;
        TELL(neap_on_grant, &ranges->region,
             (neap_block){move->to, node_size(ranges, node_at(ranges, node_of_range(ranges, index))), 0});
    }
    record->twin = TWIN_WAITING;
    neap_ranges_enqueue(ranges->gpu, index, fence);
}

// Takes the sweep back to before the range.
static void cancel_move(neap_ranges *ranges, const neap_ranges_move *move) {
    range_sweep *sweep = &ranges->gpu->sweep;
    const range_node *twin = node_at(ranges, twin_of(ranges, move->handle.index));
    uint32_t before = node_at(ranges, node_of_range(ranges, move->handle.index))->lower;
    if (move->to == sweep->ceiling)
        sweep->ceiling = node_limit(twin);
    if (is_node_below(ranges, before, sweep->passed))
        sweep->passed = before;
    if (is_node_below(ranges, before, sweep->gap))
        sweep->gap = before;
    neap_ranges_end_move(ranges, move->handle.index);
}

bool neap_ranges_defrag_commit(neap_ranges *ranges, const neap_ranges_move *moves, uint32_t count,
                               uint64_t fence) {
    if (!enter_gpu_call(ranges))
        return false;
    bool were_planned = true;
    for (uint32_t i = 0; i < count; i++) {
        if (is_planned_move(ranges, &moves[i]))
            commit_move(ranges, &moves[i], fence);
        else
            were_planned = false;
    }
    leave_call(&ranges->region);
    return were_planned;
}

bool neap_ranges_defrag_cancel(neap_ranges *ranges, const neap_ranges_move *moves, uint32_t count) {
    if (!enter_gpu_call(ranges))
        return false;
    bool were_planned = true;
    for (uint32_t i = count; i-- > 0;) {
        if (is_planned_move(ranges, &moves[i]))
            cancel_move(ranges, &moves[i]);
        else
            were_planned = false;
    }
    leave_call(&ranges->region);
    return were_planned;
}
