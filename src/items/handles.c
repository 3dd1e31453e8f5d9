#include "handles.h"
#include "../core/plan.h"
#include "../core/shortfall.h"
#include "components.h"
#include <neap/detail/bytes.h>

// 2^32 over the golden ratio, which keeps the multiples of small numbers furthest apart.
#define SEED_STEP 0x9E3779BAU

// FNV-1a, then a final mix so that names that differ in their last letter end far apart too.
static uint32_t hash_name(const char *name) {
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    return hash ^ hash >> 13;
}

// A fresh index is taken only when all earlier ones are live or retired.
static uint32_t peak_handles(const neap_handles_ *handles) {
    if (handles->is_keyed)
        return handles->peak;
    return (uint32_t)max_u64(handles->peak, handles->watermark - handles->retired);
}

size_t neap_handles_plan(neap_layout *plan, uint32_t capacity, unsigned flags) {
    size_t offset = plan_add(plan, NEAP_LAYOUT(neap_entry_), capacity);
    if (flags & NEAP_RECYCLE_OLDEST)
        plan_add(plan, NEAP_LAYOUT(neap_age_), capacity);
    return offset;
}

void neap_handles_init(neap_handles_ *handles, const neap_region_ *region, size_t offset, uint32_t capacity) {
    bool keeps_ages = region->flags & NEAP_RECYCLE_OLDEST;
    neap_entry_ *entries = (void *)(region->base + offset);
    *handles = (neap_handles_){
        .entries = entries,
        .ages = keeps_ages ? (void *)(entries + capacity) : NULL,
        .capacity = capacity,
        .inline_capacity = keeps_ages || HAS_LISTENER(region) ? 0 : capacity,
        .first_generation = (hash_name(region->name) + region->seed * SEED_STEP) | 1,
        .oldest = NO_INDEX,
        .newest = NO_INDEX,
    };
}

static void retire(neap_handles_ *handles, uint32_t index) {
    handles->peak = peak_handles(handles);
    handles->entries[index].link = 0; // as it is packed
    handles->entries[index].generation++;
    handles->retired++;
}

// Stacks the free indices anew, so that later adds come in address order.
static void free_every_index(neap_handles_ *handles) {
    handles->next_free = handles->watermark;
    for (uint32_t index = handles->watermark; index-- > 0;) {
        neap_entry_ *entry = &handles->entries[index];
        bool is_live = neap_generation_is_live_(entry->generation);
        uint32_t last_given = is_live ? entry->generation : entry->generation - 1;
        if (!neap_handles_is_spent_(handles, last_given)) {
            *entry = (neap_entry_){.link = handles->next_free, .generation = last_given + 1};
            handles->next_free = index;
        } else if (is_live) {
            retire(handles, index);
        }
    }
}

void neap_handles_reset(neap_handles_ *handles) {
    if (handles->is_keyed) {
        memset(handles->entries, 0, handles->watermark * sizeof *handles->entries);
        handles->next_free = 0;
    } else {
        free_every_index(handles);
    }
    handles->removes = handles->adds;
    handles->oldest = handles->newest = NO_INDEX;
    shortfall_reset(&handles->shortfall);
    neap_components_remove_stale(handles);
}

static uint32_t *link_to_newer(neap_handles_ *handles, uint32_t index) {
    return index == NO_INDEX ? &handles->oldest : &handles->ages[index].newer;
}

static uint32_t *link_to_older(neap_handles_ *handles, uint32_t index) {
    return index == NO_INDEX ? &handles->newest : &handles->ages[index].older;
}

neap_handle neap_handles_add(neap_handles_ *handles) {
    neap_handle handle = neap_handles_pop_(handles);
    if (handles->ages) {
        handles->ages[handle.index] = (neap_age_){.older = handles->newest, .newer = NO_INDEX};
        *link_to_newer(handles, handles->newest) = handle.index;
        handles->newest = handle.index;
    }
    return handle;
}

void neap_handles_remove(neap_handles_ *handles, neap_handle live) {
    if (handles->is_keyed) {
        handles->entries[live.index] = (neap_entry_){0};
        handles->next_free--;
        handles->removes++;
        return;
    }
    if (handles->components)
        neap_components_remove_at(handles, live.index);
    if (handles->ages) {
        neap_age_ age = handles->ages[live.index];
        *link_to_newer(handles, age.older) = age.newer;
        *link_to_older(handles, age.newer) = age.older;
    }
    if (neap_handles_is_spent_(handles, live.generation)) {
        retire(handles, live.index);
        handles->removes++;
    } else {
        neap_handles_push_(handles, live);
    }
}

neap_handle neap_handles_oldest(const neap_handles_ *handles) {
    if (!handles->ages || handles->oldest == NO_INDEX)
        return neap_handle_null();
    return (neap_handle){handles->oldest, handles->entries[handles->oldest].generation};
}

static void count_missed(neap_handles_ *handles, uint64_t count) {
    shortfall_add(&handles->shortfall, count, neap_handles_count_(handles), handles->capacity,
                  handles->removes - handles->shortfall.evictions);
}

// False only when every live index is on its last generation: evicting them all would still end in a refusal.
static bool eviction_frees_an_index(const neap_handles_ *handles) {
    uint32_t index = handles->oldest;
    while (index != NO_INDEX && neap_handles_is_spent_(handles, handles->entries[index].generation))
        index = handles->ages[index].newer;
    return index != NO_INDEX;
}

bool neap_handles_must_evict(const neap_handles_ *handles) {
    return handles->ages && neap_handles_is_full_(handles) && eviction_frees_an_index(handles);
}

neap_handle neap_handles_next_eviction(neap_handles_ *handles) {
    if (!neap_handles_must_evict(handles))
        return neap_handle_null();
    count_missed(handles, 1);
    handles->shortfall.evictions++;
    return neap_handles_oldest(handles);
}

void neap_handles_count_refusal(neap_handles_ *handles, uint64_t count) {
    count_missed(handles, count);
    handles->shortfall.failures++;
}

bool neap_handles_can_copy(const neap_handles_ *to, const neap_handles_ *from) {
    return to->entries && to->capacity == from->capacity && !to->ages == !from->ages &&
           to->is_keyed == from->is_keyed && (!to->is_keyed || to->watermark == from->watermark);
}

void neap_handles_copy(neap_handles_ *to, const neap_handles_ *from) {
    memcpy(to->entries, from->entries, from->watermark * sizeof *to->entries);
    if (to->ages)
        memcpy(to->ages, from->ages, from->watermark * sizeof *to->ages);
    neap_handles_restore(to, from);
}

void neap_handles_restore(neap_handles_ *to, const neap_handles_ *from) {
    to->peak = (uint32_t)max_u64(peak_handles(to), peak_handles(from));
    to->removes = to->adds - neap_handles_count_(from);
    to->next_free = from->next_free;
    to->watermark = from->watermark;
    to->first_generation = from->first_generation;
    to->retired = from->retired;
    to->oldest = from->oldest;
    to->newest = from->newest;
    shortfall_reset(&to->shortfall);
    neap_components_remove_stale(to);
}

neap_stats neap_handles_stats(const neap_handles_ *handles) {
    return shortfall_stats(&handles->shortfall, handles->capacity - handles->retired,
                           neap_handles_count_(handles), peak_handles(handles), handles->adds);
}

// Whether the free stack holds exactly `count` free indices.
static bool free_stack_is_whole(const neap_handles_ *handles, uint32_t count) {
    uint32_t index = handles->next_free;
    for (; count > 0; count--, index = handles->entries[index].link)
        if (index >= handles->watermark || neap_generation_is_live_(handles->entries[index].generation))
            return false;
    return index == handles->watermark;
}

// Whether the ages link exactly `count` live indices, both ways.
static bool ages_are_whole(const neap_handles_ *handles, uint32_t count) {
    uint32_t older = NO_INDEX;
    uint32_t index = handles->oldest;
    for (; count > 0; count--, older = index, index = handles->ages[index].newer)
        if (index >= handles->watermark || handles->ages[index].older != older ||
            !neap_generation_is_live_(handles->entries[index].generation))
            return false;
    return index == NO_INDEX && handles->newest == older;
}

bool neap_handles_validate(const neap_handles_ *handles) {
    if (!handles->is_keyed && handles->watermark > handles->capacity)
        return false;
    uint32_t live = 0;
    for (uint32_t index = 0; index < handles->watermark; index++)
        live += neap_generation_is_live_(handles->entries[index].generation);
    if (handles->is_keyed)
        return live == neap_handles_count_(handles) && live == handles->next_free;
    return live == neap_handles_count_(handles) && handles->retired <= handles->watermark - live &&
           free_stack_is_whole(handles, handles->watermark - live - handles->retired) &&
           (!handles->ages || ages_are_whole(handles, live));
}
