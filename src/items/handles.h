// The out-of-line half of <neap/detail/handles.h>: ages, retirement, snapshots and statistics.
#ifndef NEAP_SRC_ITEMS_HANDLES_H
#define NEAP_SRC_ITEMS_HANDLES_H

#include "../core/call.h"
#include <neap/detail/handles.h>

#define NO_INDEX UINT32_MAX

/// Appends the bookkeeping for `capacity` handles to a container's plan, and returns its offset.
size_t neap_handles_plan(neap_layout *plan, uint32_t capacity, unsigned flags);

/// Takes the flags, the name and the seed from `region`, and the bookkeeping's memory from `offset` in it.
void neap_handles_init(neap_handles_ *handles, const neap_region_ *region, size_t offset, uint32_t capacity);

void neap_handles_reset(neap_handles_ *handles);

/// How many more handles can be given without a removal.
static inline uint32_t neap_handles_room(const neap_handles_ *handles) {
    return handles->capacity - handles->retired - neap_handles_count_(handles);
}

/// may_grant, which counts a request that is refused on purpose.
static inline bool neap_handles_may_grant(neap_handles_ *handles, const neap_region_ *region) {
    bool may = may_grant(region);
    handles->shortfall.failures += !may;
    return may;
}

/// Gives a new handle. The handles must not be full.
neap_handle neap_handles_add(neap_handles_ *handles);

/// For keyed handles: takes a copy of `key`. They must not be full, nor hold a key with its index.
static inline void neap_handles_add_key(neap_handles_ *handles, neap_handle key) {
    handles->entries[key.index].generation = key.generation;
    handles->adds++;
    if (++handles->next_free > handles->peak)
        handles->peak = handles->next_free;
}

/// Like a reset and a copy, it also removes the rows of components whose keys it ends.
void neap_handles_remove(neap_handles_ *handles, neap_handle live);

/// The live handle added first; null if there is none or ages are not kept.
neap_handle neap_handles_oldest(const neap_handles_ *handles);

/// Whether neap_handles_next_eviction would name a handle.
bool neap_handles_must_evict(const neap_handles_ *handles);

/// The handle that a full container must remove before its next add, counted as an eviction; null if the add
/// needs none or none would help. Ask again after removing it: its index may have retired.
neap_handle neap_handles_next_eviction(neap_handles_ *handles);

/// Counts one refused request for `count` handles.
void neap_handles_count_refusal(neap_handles_ *handles, uint64_t count);

bool neap_handles_can_copy(const neap_handles_ *to, const neap_handles_ *from);
void neap_handles_copy(neap_handles_ *to, const neap_handles_ *from);

/// The end of a copy: the entries and the ages are in place, and `from` has the rest.
void neap_handles_restore(neap_handles_ *to, const neap_handles_ *from);

neap_stats neap_handles_stats(const neap_handles_ *handles);
bool neap_handles_validate(const neap_handles_ *handles);

#endif
