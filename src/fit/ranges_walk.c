// The two calls that go through every range: the walk and validate.
#include "../core/call.h"
#include "../items/handles.h"
#include "ranges_nodes.h"

static bool walk_node(const neap_ranges *ranges, uint32_t at, neap_ranges_visitor *visit, void *user) {
    const range_node *node = node_at(ranges, at);
    if (at != LOWEST_NODE) {
        uint64_t offset = node_offset(ranges, node);
        neap_handle handle = {index_of_node(at), ranges->handles.entries[index_of_node(at)].generation};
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

static bool is_node_in_use(const neap_ranges *ranges, uint32_t node) {
    uint32_t index = index_of_node(node);
    return node == LOWEST_NODE || (index < ranges->handles.watermark && node == node_of_index(index) &&
                                   neap_generation_is_live_(ranges->handles.entries[index].generation));
}

// Whether the ring covers the units. Counts the holes.
static bool nodes_tile(const neap_ranges *ranges, uint32_t *holes) {
    uint64_t offset = 0, used = 0;
    uint32_t at = LOWEST_NODE;
    for (uint32_t left = neap_handles_count_(&ranges->handles) + 1; left > 0; left--) {
        const range_node *node = node_at(ranges, at);
        if ((at == LOWEST_NODE ? node->end != 0 : node->end <= offset) || node->end > ranges->size ||
            node->hole > ranges->size - node->end || !is_node_in_use(ranges, node->higher) ||
            node_at(ranges, node->higher)->lower != at || (node->higher == LOWEST_NODE) != (left == 1))
            return false;
        used += node->end - offset;
        offset = node_limit(node);
        *holes += node->hole != 0;
        at = node->higher;
    }
    return offset == ranges->size && used == ranges->used;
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

static bool ranges_are_whole(const neap_ranges *ranges) {
    uint32_t holes = 0;
    if (!neap_handles_validate(&ranges->handles) || !nodes_tile(ranges, &holes))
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
