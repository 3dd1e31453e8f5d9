// Gives out and checks the handles of a container.
//
// An index has an entry, whose generation is odd while the index is live and steps on at each add and remove.
// Free entries form a stack that ends at the watermark, the first index never used. An index whose generation
// would come round to the first one again retires.
//
// A keyed table gives out no handles, and holds copies of another container's. It has an entry for each index
// of that container, zeroed unless it has a row. Its watermark is their number, and `next_free` its count.
#ifndef NEAP_DETAIL_HANDLES_H
#define NEAP_DETAIL_HANDLES_H

#include <neap/detail/region.h>
#include <neap/handle.h>

NEAP_BEGIN_C_

typedef struct {
    uint32_t link; // free: the next free index; live: the container's to use
    uint32_t generation;
} neap_entry_;

typedef struct {
    uint32_t older, newer;
} neap_age_;

typedef struct neap_handles_ {
    uint64_t adds;
    neap_entry_ *entries;
    uint64_t removes;
    uint32_t next_free;
    uint32_t inline_capacity; // the capacity, or 0 to send every add and remove out of line
    uint32_t watermark;
    uint32_t first_generation;
    uint32_t capacity, retired;
    uint32_t peak; // as of the last retirement or copy; the watermark tells the rest
    uint32_t oldest, newest;
    neap_age_ *ages; // the live indices in the order of their adds; NULL without NEAP_RECYCLE_OLDEST
    neap_shortfall_ shortfall;
    struct neap_table *components; // the first of the tables that these handles are the keys of
    bool is_keyed;
} neap_handles_;

static inline uint32_t neap_handles_count_(const neap_handles_ *handles) {
    return (uint32_t)(handles->adds - handles->removes);
}

static inline bool neap_handles_is_full_(const neap_handles_ *handles) {
    return handles->next_free == handles->capacity;
}

static inline bool neap_generation_is_live_(uint32_t generation) {
    return (generation & 1) != 0;
}

static inline bool neap_handles_is_live_(const neap_handles_ *handles, neap_handle handle) {
    return handle.index < handles->watermark && neap_generation_is_live_(handle.generation) &&
           handles->entries[handle.index].generation == handle.generation;
}

static inline bool neap_handles_is_spent_(const neap_handles_ *handles, uint32_t live_generation) {
    return live_generation + 2 == handles->first_generation;
}

static inline bool neap_handles_can_pop_(const neap_handles_ *handles) {
    return handles->next_free < handles->inline_capacity;
}

// Makes the next free index live. There must be one.
static inline neap_handle neap_handles_pop_(neap_handles_ *handles) {
    neap_handle handle = {handles->next_free, handles->first_generation};
    neap_entry_ *entry = &handles->entries[handle.index];
    if (handle.index < handles->watermark) {
        handle.generation = entry->generation + 1;
        handles->next_free = entry->link;
    } else {
        handles->next_free = handles->watermark = handle.index + 1;
    }
    entry->generation = handle.generation;
    handles->adds++;
    NEAP_ASSUME_(neap_generation_is_live_(handle.generation));
    return handle;
}

static inline bool neap_handles_can_push_(const neap_handles_ *handles, neap_handle live) {
    return live.index < handles->inline_capacity && !neap_handles_is_spent_(handles, live.generation);
}

// Frees a live handle whose generations are not spent.
static inline void neap_handles_push_(neap_handles_ *handles, neap_handle live) {
    neap_entry_ *entry = &handles->entries[live.index];
    entry->link = handles->next_free;
    entry->generation = live.generation + 1;
    handles->next_free = live.index;
    handles->removes++;
}

NEAP_END_C_
#endif
