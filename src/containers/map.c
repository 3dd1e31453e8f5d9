// The parts of a map that need not know its types: the layout of its block, and removal from its index.
#include <neap/detail/map_index.h>

#include "storage.h"

// Of 15 places. With fuller groups, too many searches would go on to a second one.
enum { KEYS_PER_GROUP = 13 };

typedef struct {
    size_t groups;
    size_t tags,
        links; // offsets; the entries come first, so that they stay put when the block grows in place
    neap_layout block;
} map_plan;

static map_plan plan_map(size_t capacity, neap_layout entry) {
    map_plan plan = {.groups = 1};
    while (plan.groups <= (capacity - 1) / KEYS_PER_GROUP)
        plan.groups *= 2;
    plan.tags = round_up(neap_array_size_(entry.size, capacity), sizeof(neap_map_tags_));
    plan.links = add_size(plan.tags, neap_array_size_(sizeof(neap_map_tags_), plan.groups));
    plan.block.size = add_size(plan.links, neap_array_size_(sizeof(neap_map_links_), plan.groups));
    plan.block.align = max_size(entry.align, sizeof(neap_map_tags_));
    return plan;
}

neap_map_storage_ neap_map_grow_(neap_storage_ old, size_t wanted, neap_layout entry,
                                 neap_allocator allocator) {
    map_plan before = old.items ? plan_map(old.capacity, entry) : (map_plan){0};
    size_t capacity = wanted != 0 ? wanted : max_size(2 * before.groups, 1) * KEYS_PER_GROUP;
    if (capacity != (uint32_t)capacity) // a position has 32 bits
        return (neap_map_storage_){0};
    map_plan plan = plan_map(capacity, entry);
    unsigned char *block =
        storage_request(&allocator, old.items, before.block.size, plan.block.size, plan.block.align);
    if (!block)
        return (neap_map_storage_){0};
    neap_map_index_ index = {(void *)(block + plan.tags), (void *)(block + plan.links), plan.groups - 1};
    neap_map_clear_(&index);
    return (neap_map_storage_){block, capacity, index};
}

void neap_map_release_(neap_storage_ storage, neap_layout entry, neap_allocator allocator) {
    if (storage.items)
        neap_storage_release_(neap_storage_of_(storage.items, 1), plan_map(storage.capacity, entry).block,
                              allocator);
}

void neap_map_clear_(const neap_map_index_ *index) {
    memset(index->tags, 0, (index->last_group + 1) * sizeof *index->tags);
    for (size_t group = 0; group <= index->last_group; group++)
        index->links[group].passed_count = 0;
}

// Steps `probe` on to the group that holds `position`, and returns its place there. NEAP_MAP_PLACES_ if there
// is none, as after the caller has changed a key.
static unsigned place_of_position(const neap_map_index_ *index, neap_map_probe_ *probe, size_t position) {
    do {
        unsigned places = neap_map_match_(&index->tags[probe->group], probe->tag);
        for (; places != 0; places &= places - 1)
            if (index->links[probe->group].positions[neap_map_first_place_(places)] == position)
                return neap_map_first_place_(places);
    } while (neap_map_go_on_(index, probe));
    return NEAP_MAP_PLACES_;
}

void neap_map_unlink_(const neap_map_index_ *index, uint64_t hash, size_t position) {
    neap_map_probe_ passed = neap_map_start_(index, hash), found = passed;
    unsigned place = place_of_position(index, &found, position);
    if (place == NEAP_MAP_PLACES_)
        return;
    index->tags[found.group].tags[place] = 0;
    for (; passed.steps < found.steps; neap_map_step_(index, &passed))
        if (--index->links[passed.group].passed_count == 0)
            index->tags[passed.group].passed_bits = 0;
}

void neap_map_relink_(const neap_map_index_ *index, uint64_t hash, size_t position, size_t to) {
    neap_map_probe_ probe = neap_map_start_(index, hash);
    unsigned place = place_of_position(index, &probe, position);
    if (place != NEAP_MAP_PLACES_)
        index->links[probe.group].positions[place] = (uint32_t)to;
}
