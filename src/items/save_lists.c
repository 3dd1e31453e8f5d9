// Checks the linked lists of a save, with no memory but a little stack.
//
// A path that ends has no slot twice. So a list is whole if it ends after the right number of steps, each to
// a slot of its kind. One walk would wait for memory at every step. The list is therefore cut at some known
// slots, the stretches between them are walked side by side, and then they are joined.
#include "save.h"

#include "../core/inlining.h"

enum { LIST_CUTS = 64, LIST_HEAD = LIST_CUTS };

typedef struct {
    const neap_save *save;
    bool is_of_ages; // or else it is the free stack
    uint32_t head, end, length;
    unsigned shift; // each 2^shift slots have one cut
} saved_list;

typedef struct {
    uint32_t end, length;
} list_stretch;

static ALWAYS_INLINE bool list_may_hold(saved_list list, uint32_t index) {
    if (index >= list.save->handles.watermark)
        return false;
    uint32_t generation = saved_entry(list.save->entries, index).generation;
    if (list.is_of_ages)
        return neap_generation_is_live_(generation);
    return !neap_generation_is_live_(generation) && generation != list.save->handles.first_generation - 1;
}

static ALWAYS_INLINE uint32_t list_next(saved_list list, uint32_t index) {
    return list.is_of_ages ? load_little_u32(list.save->ages + (size_t)index * SAVE_AGE_SIZE)
                           : saved_entry(list.save->entries, index).link;
}

// The cuts are staggered, or the walks of a list in address order would all crowd one set of the cache.
static ALWAYS_INLINE uint32_t list_cut(saved_list list, uint32_t number) {
    return number << list.shift | (number * 24 & ((1U << list.shift) - 1));
}

// Walks from the head and from each cut to the next cut, or to whatever the list cannot hold. False if that
// takes more steps than the list has.
static ALWAYS_INLINE bool walk_stretches(saved_list list, list_stretch stretches[LIST_CUTS + 1]) {
    struct {
        uint32_t at, stretch;
    } walks[LIST_CUTS + 1] = {{list.head, LIST_HEAD}};
    size_t walking = 1;
    uint64_t steps = 0;
    for (uint32_t number = 0; number < LIST_CUTS; number++)
        if (list_may_hold(list, list_cut(list, number))) {
            walks[walking].at = list_next(list, list_cut(list, number));
            walks[walking++].stretch = number;
        }
    for (uint32_t round = 0; walking > 0 && steps <= list.length; round++, steps += walking)
        for (size_t i = walking; i-- > 0;) {
            uint32_t at = walks[i].at;
            if (NEAP_LIKELY_(list_may_hold(list, at) && at != list_cut(list, at >> list.shift))) {
                walks[i].at = list_next(list, at);
            } else {
                stretches[walks[i].stretch] = (list_stretch){at, round};
                walks[i] = walks[--walking];
            }
        }
    return walking == 0;
}

static ALWAYS_INLINE bool list_is_whole(saved_list list) {
    while (list.save->handles.watermark >> list.shift >= LIST_CUTS)
        list.shift++;
    list_stretch stretches[LIST_CUTS + 1];
    if (!walk_stretches(list, stretches))
        return false;
    list_stretch stretch = stretches[LIST_HEAD];
    uint64_t length = stretch.length;
    for (unsigned cuts = 0; cuts < LIST_CUTS && list_may_hold(list, stretch.end); cuts++) {
        stretch = stretches[stretch.end >> list.shift];
        length += (uint64_t)stretch.length + 1;
    }
    return stretch.end == list.end && length == list.length;
}

static uint32_t count_saved_retired(const neap_save *save) {
    uint32_t retired = 0;
    for (uint32_t index = 0; index < save->handles.watermark; index++)
        retired += saved_entry(save->entries, index).generation == save->handles.first_generation - 1;
    return retired;
}

// If the header has no retired slots, the free and the live ones leave no room for any.
bool neap_save_lists_are_whole(const neap_save *save) {
    const neap_handles_ *handles = &save->handles;
    uint32_t free_count = handles->watermark - save->count - handles->retired;
    return (handles->retired == 0 || count_saved_retired(save) == handles->retired) &&
           list_is_whole((saved_list){save, false, handles->next_free, handles->watermark, free_count, 0}) &&
           (!save->ages ||
            list_is_whole((saved_list){save, true, handles->oldest, NO_INDEX, save->count, 0}));
}
