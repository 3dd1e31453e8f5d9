// The bookkeeping of ranges: a node for each live range, which also stands for the hole after it.
//
// So N ranges need N nodes however they lie, and a free merges its holes by one addition. A ring links the
// nodes in the order of their offsets, from an empty range at offset 0. Each is also in the list of its
// hole's bin (bins.h). A node is known by the index of its first word:
//
//     | dummy node | the lists' heads | node at offset 0 | the node of each handle ... |
//
// The dummy ends every list, and takes the writes that would otherwise need a branch to avoid.
#ifndef NEAP_SRC_FIT_RANGES_NODES_H
#define NEAP_SRC_FIT_RANGES_NODES_H

#include "../core/inlining.h"
#include "bins.h"
#include <neap/ranges.h>

typedef struct {
    uint32_t next_in_bin;
    uint32_t link; // the word that names this node: a head, or another's next_in_bin
    uint32_t lower, higher;
    uint64_t end, hole;
} range_node;

enum {
    NODE_WORDS = sizeof(range_node) / sizeof(uint32_t),
    NO_NODE = 0,
    NODE_HEADS = NODE_WORDS,
    LOWEST_NODE = NODE_HEADS + BIN_COUNT,
    HANDLE_NODES = LOWEST_NODE + NODE_WORDS
};

static inline range_node *node_at(const neap_ranges *ranges, uint32_t node) {
    return (range_node *)(void *)(ranges->words + node);
}

static inline uint32_t node_of_index(uint32_t index) {
    return HANDLE_NODES + index * NODE_WORDS;
}

static inline uint32_t index_of_node(uint32_t node) {
    return (node - HANDLE_NODES) / NODE_WORDS;
}

static inline uint32_t first_node_in(const neap_ranges *ranges, size_t bin) {
    return ranges->words[NODE_HEADS + bin];
}

/// Where the next range starts, or the units end.
static inline uint64_t node_limit(const range_node *node) {
    return node->end + node->hole;
}

static inline uint64_t node_offset(const neap_ranges *ranges, const range_node *node) {
    return node_limit(node_at(ranges, node->lower));
}

static inline uint64_t node_size(const neap_ranges *ranges, const range_node *node) {
    return node->end - node_offset(ranges, node);
}

/// Gives an unlisted node its hole. One of size 0 goes in the list of NO_BIN, which forgets it at once.
static inline void list_node_in(neap_ranges *ranges, uint32_t node, uint64_t hole, size_t bin) {
    uint32_t next = first_node_in(ranges, bin);
    node_at(ranges, node)->hole = hole;
    node_at(ranges, node)->next_in_bin = next;
    node_at(ranges, node)->link = (uint32_t)(NODE_HEADS + bin);
    node_at(ranges, next)->link = node;
    ranges->words[NODE_HEADS + bin] = node;
    ranges->words[NODE_HEADS + NO_BIN] = NO_NODE;
    bins_set(&ranges->bins, bin);
}

static inline void list_node(neap_ranges *ranges, uint32_t node, uint64_t hole) {
    list_node_in(ranges, node, hole, bin_of(hole));
}

/// A node is alone in its list if a head names it and the dummy follows it.
static inline void unlist_node(neap_ranges *ranges, const range_node *node) {
    uint32_t next = node->next_in_bin, link = node->link;
    ranges->words[link] = next;
    node_at(ranges, next)->link = link;
    bins_clear(&ranges->bins, only_where((uint64_t)link + next < LOWEST_NODE, link - NODE_HEADS));
}

static inline void relist_node(neap_ranges *ranges, uint32_t node, uint64_t hole) {
    unlist_node(ranges, node_at(ranges, node));
    list_node(ranges, node, hole);
}

/// The first half of an insert: the hole after `lower` now ends `lead` units in.
static ALWAYS_INLINE void shorten_hole(neap_ranges *ranges, uint32_t lower, uint64_t lead) {
    unlist_node(ranges, node_at(ranges, lower));
    list_node_in(ranges, lower, lead, lead < EXACT_BINS ? (size_t)lead : bin_of(lead)); // most are small
}

/// The second half: `added` follows `lower`, with the rest of that hole.
static ALWAYS_INLINE void link_node(neap_ranges *ranges, uint32_t added, uint32_t lower, uint64_t end,
                                    uint64_t rest) {
    uint32_t higher = node_at(ranges, lower)->higher;
    node_at(ranges, lower)->higher = added;
    node_at(ranges, added)->higher = higher;
    node_at(ranges, added)->end = end;
    node_at(ranges, higher)->lower = added;
    node_at(ranges, added)->lower = lower;
    list_node(ranges, added, rest);
}

/// Adds a node's range and hole to the hole before it. `is_used` says whether `used` has counted the range.
static ALWAYS_INLINE void remove_node(neap_ranges *ranges, const range_node *removed, bool is_used) {
    uint32_t lower = removed->lower, higher = removed->higher;
    range_node *before = node_at(ranges, lower);
    uint64_t hole = node_limit(removed) - before->end, size = removed->end - node_limit(before);
    if (is_used) {
        ranges->used -= size;
        ranges->freed += size;
    }
    before->higher = higher;
    node_at(ranges, higher)->lower = lower;
    unlist_node(ranges, removed);
    relist_node(ranges, lower, hole);
}

/// The node of a hole that is at least 7/8 of the largest; the dummy if there is none.
static inline uint32_t roomiest_node(const neap_ranges *ranges) {
    return first_node_in(ranges, bins_last(&ranges->bins));
}

/// The units from `offset` up to a multiple of `align`.
static inline uint64_t lead_from(uint64_t offset, uint64_t align) {
    uint64_t past = (align & (align - 1)) == 0 ? offset & (align - 1) : offset % align;
    return past ? align - past : 0;
}

static inline bool hole_fits(const range_node *node, uint64_t size, uint64_t align) {
    return node->hole >= size && node->hole - size >= lead_from(node->end, align);
}

#endif
