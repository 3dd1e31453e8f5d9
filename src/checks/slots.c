// Slots under checks. A stale handle is no misuse; what these find is a pointer kept past a remove.
#include "../core/arithmetic.h"
#include "../items/handles.h"
#include "items.h"
#include <string.h>

static bool slot_is_live(const neap_slots *slots, uint32_t index) {
    return neap_generation_is_live_(slots->handles.entries[index].generation);
}

static void revoke_slot(const neap_slots *slots, uint32_t index) {
    check_item_freed(slots->region.checker, neap_slots_item_(slots, index), slots->item.size, slots->stride);
}

static void revoke_live_slots(const neap_slots *slots) {
    for (uint32_t index = 0; index < slots->handles.watermark; index++)
        if (slot_is_live(slots, index))
            revoke_slot(slots, index);
}

static neap_handle add_slot(neap_slots *slots) {
    neap_handles_ *handles = &slots->handles;
    if (neap_check_injects_failure(slots->region.checker)) {
        handles->shortfall.failures++;
        return neap_handle_null();
    }
    while (neap_handles_is_full_(handles)) {
        neap_handle evicted = neap_handles_next_eviction(handles);
        if (neap_handle_is_null(evicted)) {
            neap_handles_count_refusal(handles, 1);
            return evicted;
        }
        revoke_slot(slots, evicted.index);
        neap_handles_remove(handles, evicted);
    }
    uint32_t watermark = handles->watermark;
    neap_handle added = neap_handles_add(handles);
    check_item_granted(slots->region.checker, neap_slots_item_(slots, added.index), slots->item.size,
                       slots->stride, added.index < watermark);
    return added;
}

neap_handle neap_checked_slots_add(neap_slots *slots) {
    neap_check_enter(slots->region.checker);
    neap_handle added = add_slot(slots);
    neap_check_leave(slots->region.checker);
    if (neap_handle_is_null(added))
        neap_region_report_refusal(&slots->region, slots->item.size, slots->item.align);
    return added;
}

void neap_checked_slots_remove(neap_slots *slots, neap_handle live) {
    neap_check_enter(slots->region.checker);
    if (neap_handles_is_live_(&slots->handles, live)) { // another thread may have come first
        revoke_slot(slots, live.index);
        neap_handles_remove(&slots->handles, live);
    }
    neap_check_leave(slots->region.checker);
}

void neap_checked_slots_reset(neap_slots *slots) {
    neap_check_enter(slots->region.checker);
    revoke_live_slots(slots);
    neap_handles_reset(&slots->handles);
    neap_check_leave(slots->region.checker);
}

bool neap_checked_slots_inspect(const neap_slots *slots, bool is_ending) {
    neap_checker *checker = slots->region.checker;
    neap_check_enter(checker);
    for (uint32_t index = 0; index < slots->handles.watermark; index++)
        check_item_inspect(checker, neap_slots_item_(slots, index), slots->item.size, slots->stride,
                           slot_is_live(slots, index));
    if (is_ending)
        neap_check_note_leaks(checker, neap_slots_count(slots), neap_slots_next(slots, &(neap_handle){0}));
    return neap_check_leave(checker);
}

// Item by item, since the strides may differ and the bytes of free items may be hidden.
void neap_checked_slots_copy(neap_slots *to, const neap_slots *from) {
    neap_checker *checker = to->region.checker;
    if (checker) {
        neap_check_enter(checker);
        revoke_live_slots(to);
    }
    for (uint32_t index = 0; index < from->handles.watermark; index++) {
        void *item = neap_slots_item_(to, index);
        bool was_used = index < to->handles.watermark;
        if (slot_is_live(from, index)) {
            if (checker)
                check_item_granted(checker, item, to->item.size, to->stride, was_used);
            memcpy(item, neap_slots_item_(from, index), to->item.size);
        } else if (checker && !was_used) {
            neap_check_revoke(checker, item, to->stride);
        }
    }
    neap_handles_copy(&to->handles, &from->handles);
    if (checker)
        neap_check_leave(checker);
}
