// The two calls that go through every range: the walk and validate.
#include "ranges_gpu.h"

// Whether a node in the ring is where a range lies that the caller has not freed.
static bool is_live_node(const neap_ranges *ranges, uint32_t node) {
    uint32_t index = range_of_node(ranges, node);
    return node != LOWEST_NODE && node == node_of_range(ranges, index) &&
           is_live_range(ranges, handle_of_range(ranges, index));
}

static bool walk_node(const neap_ranges *ranges, uint32_t at, neap_ranges_visitor *visit, void *user) {
    const range_node *node = node_at(ranges, at);
    if (is_live_node(ranges, at)) {
        uint64_t offset = node_offset(ranges, node);
        neap_handle handle = handle_of_range(ranges, range_of_node(ranges, at));
        if (!visit(&(neap_ranges_block){offset, node->end - offset, handle}, user))
            return false;
    }
    return node->hole == 0 || visit(&(neap_ranges_block){node->end, node->hole, neap_handle_null()}, user);
}

static bool walk_nodes(const neap_ranges *ranges, neap_ranges_visitor *visit, void *user) {
    for (uint32_t at = LOWEST_NODE; walk_node(ranges, at, visit, user);)
        if ((at = node_at(ranges, at)->higher) == LOWEST_NODE)
            return true;
    return false;
}

bool neap_ranges_walk(const neap_ranges *ranges, neap_ranges_visitor *visit, void *user) {
    enter_call(&ranges->region);
    bool is_complete = !ranges->words || walk_nodes(ranges, visit, user);
    leave_call(&ranges->region);
    return is_complete;
}

static bool is_index_in_use(const neap_ranges *ranges, uint32_t index) {
    return index < ranges->handles.watermark &&
           neap_generation_is_live_(ranges->handles.entries[index].generation);
}

static bool is_node_in_use(const neap_ranges *ranges, uint32_t node) {
    uint32_t index = range_of_node(ranges, node);
    return node == LOWEST_NODE ||
           (is_index_in_use(ranges, index) &&
            (node == node_of_range(ranges, index) ||
             (ranges->gpu && ranges->gpu->records[index].twin != NO_TWIN && node == twin_of(ranges, index))));
}

// Whether the ring has `count` nodes after the lowest, and covers the units. Counts the holes.
static bool nodes_tile(const neap_ranges *ranges, uint32_t count, uint32_t *holes) {
    uint64_t offset = 0, taken = 0;
    uint32_t at = LOWEST_NODE;
    for (uint32_t left = count + 1; left > 0; left--) {
        const range_node *node = node_at(ranges, at);
        if ((at == LOWEST_NODE ? node->end != 0 : node->end <= offset) || node->end > ranges->size ||
            node->hole > ranges->size - node->end || !is_node_in_use(ranges, node->higher) ||
            node_at(ranges, node->higher)->lower != at || (node->higher == LOWEST_NODE) != (left == 1))
            return false;
        taken += node->end - offset;
        offset = node_limit(node);
        *holes += node->hole != 0;
        at = node->higher;
    }
    return offset == ranges->size && taken == ranges->size - units_in_holes(ranges);
}

// Takes the list's length from `holes`.
static bool node_list_is_whole(const neap_ranges *ranges, uint32_t bin, uint32_t *holes) {
    uint32_t link = NODE_HEADS + bin;
    for (uint32_t at; (at = ranges->words[link]) != NO_NODE; link = at)
        if ((*holes)-- == 0 || !is_node_in_use(ranges, at) || bin_of(node_at(ranges, at)->hole) != bin ||
            node_at(ranges, at)->link != link)
            return false;
    return bins_has(&ranges->bins, bin) == (link != NODE_HEADS + bin);
}

static bool is_range_queued(const range_record *record) {
    return record->twin == TWIN_WAITING || (record->twin == NO_TWIN && record->life == RANGE_WAITING);
}

static uint32_t count_twins(const neap_ranges *ranges) {
    uint32_t twins = 0;
    for (uint32_t index = 0; ranges->gpu && index < ranges->handles.watermark; index++)
        twins += is_index_in_use(ranges, index) && ranges->gpu->records[index].twin != NO_TWIN;
    return twins;
}

// Whether the records add up to the totals. The ring is known to be whole.
static bool range_records_are_whole(const neap_ranges *ranges) {
    const ranges_gpu *gpu = ranges->gpu;
    uint64_t freed_units = 0, twin_units = 0;
    uint32_t freed_count = 0, queued = 0;
    for (uint32_t index = 0; index < ranges->handles.watermark; index++) {
        if (!is_index_in_use(ranges, index))
            continue;
        const range_record *record = &gpu->records[index];
        const range_node *node = node_at(ranges, node_of_range(ranges, index));
        if (record->align == 0 || node_offset(ranges, node) % record->align != 0)
            return false;
        freed_count += record->life != RANGE_LIVE;
        freed_units += record->life != RANGE_LIVE ? node_size(ranges, node) : 0;
        twin_units +=
            record->twin != NO_TWIN ? node_size(ranges, node_at(ranges, twin_of(ranges, index))) : 0;
        queued += is_range_queued(record);
    }
    return freed_count == gpu->freed_count && freed_units == gpu->freed_units &&
           twin_units == gpu->twin_units && queued == gpu->queued;
}

static bool range_queue_is_whole(const neap_ranges *ranges) {
    const ranges_gpu *gpu = ranges->gpu;
    for (uint32_t at = 0; at < gpu->queued; at++) {
        range_wait wait = gpu->queue[at];
        if (!is_index_in_use(ranges, wait.index) || !is_range_queued(&gpu->records[wait.index]) ||
            (at > 0 && wait.fence < gpu->queue[(at - 1) / 2].fence))
            return false;
    }
    return true;
}

static bool sweep_is_whole(const neap_ranges *ranges) {
    const range_sweep *sweep = &ranges->gpu->sweep;
    return is_node_in_use(ranges, sweep->passed) && is_node_in_use(ranges, sweep->gap) &&
           !is_node_below(ranges, sweep->passed, sweep->gap) &&
           (sweep->restart == NO_NODE ? !sweep->has_ended : is_node_in_use(ranges, sweep->restart));
}

static bool ranges_are_whole(const neap_ranges *ranges) {
    uint32_t holes = 0;
    if (!neap_handles_validate(&ranges->handles) ||
        !nodes_tile(ranges, neap_handles_count_(&ranges->handles) + count_twins(ranges), &holes))
        return false;
    if (ranges->gpu &&
        !(range_records_are_whole(ranges) && range_queue_is_whole(ranges) && sweep_is_whole(ranges)))
        return false;
    for (uint32_t bin = 1; bin < BIN_COUNT; bin++)
        if (!node_list_is_whole(ranges, bin, &holes))
            return false;
    return holes == 0;
}

bool neap_ranges_validate(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    bool is_whole = !ranges->words || ranges_are_whole(ranges);
    leave_call(&ranges->region);
    return is_whole;
}
