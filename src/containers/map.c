// The parts of a map that need not know its types: the layout of its block, and removal from its index.
#include <neap/detail/map_index.h>

#include "../core/arithmetic.h"
#include <neap/detail/window.h>

enum {
    KEYS_PER_GROUP = 13,   // with fuller groups, too many searches would go on to a second one
    SMALL_MAP_GROUPS = 32, // below this a map grows fourfold, since a rehash costs more than the bytes do
};

// The entries come first, so that they stay put when the block grows.
typedef struct {
    size_t groups_at, counts_at; // offsets
    neap_layout block;
} map_plan;

static map_plan plan_map(size_t groups, neap_layout entry) {
    map_plan plan;
    plan.groups_at =
        round_up(neap_array_size_(entry.size, (uint64_t)groups * NEAP_MAP_PLACES_), sizeof(neap_map_group_));
    plan.counts_at = add_size(plan.groups_at, neap_array_size_(sizeof(neap_map_group_), groups));
    plan.block.size = add_size(plan.counts_at, neap_array_size_(sizeof(uint8_t[8]), groups));
    plan.block.align = max_size(entry.align, sizeof(neap_map_group_));
    return plan;
}

// The step does not depend on the entries' size, which would give each platform its own order.
static size_t map_groups_for(size_t old_groups, size_t wanted) {
    if (wanted == 0)
        return old_groups == 0 ? 2 : old_groups * (old_groups < SMALL_MAP_GROUPS ? 4 : 2);
    size_t groups = 1;
    while (groups <= (wanted - 1) / KEYS_PER_GROUP)
        groups *= 2;
    return groups;
}

void *neap_map_resize_(neap_map_index_ *index, size_t *capacity, void *entries, size_t wanted,
                       neap_layout entry, const neap_allocator *allocator) {
    const size_t old_groups = entries ? index->last_group + 1 : 0,
                 groups = map_groups_for(old_groups, wanted);
    if (groups - 1 != (uint32_t)(groups - 1)) // a hash has 32 bits for the group
        return NULL;
    const map_plan old = plan_map(old_groups, entry), plan = plan_map(groups, entry);
    unsigned char *block = neap_storage_resize_(*allocator, entries, old.block.size, plan.block.size,
                                                neap_layout_of(1, plan.block.align));
    if (!block)
        return NULL;

    const size_t kept = old_groups * sizeof(neap_map_group_),
                 old_end = old_groups * NEAP_MAP_PLACES_ * entry.size;
    memmove(block + plan.groups_at, block + old.groups_at, kept);
    memset(block + old_end, 0, plan.groups_at - old_end);
    memset(block + plan.groups_at + kept, 0, plan.block.size - plan.groups_at - kept);
    *index =
        (neap_map_index_){(void *)(block + plan.groups_at), (void *)(block + plan.counts_at), groups - 1};
    *capacity = groups * KEYS_PER_GROUP;
    return block;
}

void neap_map_release_(const neap_map_index_ *index, void *entries, neap_layout entry,
                       const neap_allocator *allocator) {
    if (entries)
        neap_storage_release_(*allocator, entries, 1, plan_map(index->last_group + 1, entry).block);
}

void neap_map_clear_(const neap_map_index_ *index, void *entries, neap_layout entry) {
    memset(entries, 0, plan_map(index->last_group + 1, entry).block.size);
}

void neap_map_vacate_(const neap_map_index_ *index, uint64_t hash, size_t place) {
    const size_t group = place / NEAP_MAP_PLACES_;
    index->groups[group].tags[place % NEAP_MAP_PLACES_] = NEAP_MAP_EMPTY_;
    for (neap_map_probe_ probe = neap_map_start_(index, hash); probe.group != group;
         neap_map_step_(index, &probe)) {
        uint8_t *passed = &index->passed_counts[probe.group][neap_map_class_(probe)];
        if (*passed != UINT8_MAX && --*passed == 0)
            index->groups[probe.group].passed_bits &= (uint8_t) ~(1U << neap_map_class_(probe));
    }
}
