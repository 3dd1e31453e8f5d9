#include <neap/slots.h>

#include "../core/call.h"
#include "../core/plan.h"
#include "components.h"
#include "handles.h"
#include "slots_parts.h"

static const neap_kind slots_kind = {
    .name = "slots", .flags = NEAP_RECYCLE_OLDEST, .checks = CHECKS_OF_BLOCKS};

// The items come first; `*handles_at` is the offset of what follows them.
static neap_layout plan_slots(neap_layout item, uint32_t capacity, unsigned flags, size_t *handles_at) {
    neap_layout plan = plan_empty();
    plan_add(&plan, item, capacity);
    *handles_at = neap_handles_plan(&plan, capacity, flags);
    return plan;
}

size_t neap_slots_bytes(neap_layout item, uint32_t capacity) {
    size_t handles_at;
    return plan_bytes(plan_slots(item, capacity, NEAP_RECYCLE_OLDEST, &handles_at));
}

neap_result neap_slots_init(neap_slots *slots, neap_layout item, uint32_t capacity, const neap_desc *desc) {
    *slots = (neap_slots){0};
    size_t handles_at;
    desc = neap_desc_or_default(desc);
    neap_layout cell = neap_layout_of(add_size(item.size, planned_red_zone(&slots_kind, desc)), item.align);
    if (!neap_desc_has_room_for(desc, plan_slots(cell, capacity, desc->flags, &handles_at)))
        cell = item;
    neap_layout plan = plan_slots(cell, capacity, desc->flags, &handles_at);
    neap_result result = neap_region_init_planned(&slots->region, &slots_kind, desc, plan);
    if (result != NEAP_OK)
        return result;
    slots->item = item;
    slots->items = slots->region.base;
    slots->stride = plan_stride(cell);
    neap_handles_init(&slots->handles, &slots->region, handles_at, capacity);
    (void)ASK(true, neap_on_space, &slots->region, 0, capacity * slots->stride);
    return NEAP_OK;
}

void neap_slots_destroy(neap_slots *slots) {
    neap_note_destroy(neap_slots_probe(slots));
    neap_components_lose_keys(&slots->handles);
    neap_region_destroy(&slots->region);
    *slots = (neap_slots){0};
}

void neap_slots_reset(neap_slots *slots) {
    enter_call(&slots->region);
    neap_handles_reset(&slots->handles);
    TELL(neap_on_reset, &slots->region, 0, 0);
    leave_call(&slots->region);
}

bool neap_slots_will_evict_(const neap_slots *slots) {
    return neap_handles_must_evict(&slots->handles) && ASK(true, neap_ask_next_request, &slots->region);
}

neap_handle neap_slots_next_eviction_(neap_slots *slots) {
    return neap_slots_will_evict_(slots) ? neap_handles_next_eviction(&slots->handles) : neap_handle_null();
}

static void remove_slot(neap_slots *slots, neap_handle live) {
    neap_handles_remove(&slots->handles, live);
    TELL(neap_on_free, &slots->region, live.index * slots->stride, slots->stride);
}

static neap_handle add_slot(neap_slots *slots) {
    neap_handles_ *handles = &slots->handles;
    if (!neap_handles_may_grant(handles, &slots->region))
        return neap_handle_null();
    while (neap_handles_is_full_(handles)) {
        neap_handle evicted = neap_handles_next_eviction(handles);
        if (neap_handle_is_null(evicted)) {
            neap_handles_count_refusal(handles, 1);
            return evicted;
        }
        remove_slot(slots, evicted);
    }
    neap_handle added = neap_handles_add(handles);
    tell_slot_granted(slots, added.index);
    return added;
}

neap_handle neap_slots_add_slow_(neap_slots *slots) {
    enter_call(&slots->region);
    neap_handle added = add_slot(slots);
    leave_request(&slots->region, !neap_handle_is_null(added), slots->item.size, slots->item.align);
    return added;
}

void neap_slots_remove_slow_(neap_slots *slots, neap_handle live) {
    enter_call(&slots->region);
    if (neap_handles_is_live_(&slots->handles, live)) // under checks, another thread may have come first
        remove_slot(slots, live);
    leave_call(&slots->region);
}

neap_handle neap_slots_oldest(const neap_slots *slots) {
    return neap_handles_oldest(&slots->handles);
}

// With a listener on either side, the strides may differ and the bytes of free items may be hidden.
static void copy_live_slots(neap_slots *to, const neap_slots *from) {
    TELL(neap_on_reset, &to->region, 0, 0);
    neap_handle at = neap_handle_null();
    for (const void *item; (item = neap_slots_next(from, &at));) {
        tell_slot_granted(to, at.index);
        memcpy(neap_slots_item_(to, at.index), item, to->item.size);
    }
}

neap_result neap_slots_copy(neap_slots *to, const neap_slots *from) {
    if (to->item.size != from->item.size || to->item.align != from->item.align ||
        !neap_handles_can_copy(&to->handles, &from->handles))
        return NEAP_BAD_ARGUMENT;
    if (to == from)
        return NEAP_OK;
    enter_call(&to->region);
    if (HAS_LISTENER(&to->region) || HAS_LISTENER(&from->region))
        copy_live_slots(to, from);
    else
        memcpy(to->items, from->items, from->handles.watermark * from->stride);
    neap_handles_copy(&to->handles, &from->handles);
    leave_call(&to->region);
    return NEAP_OK;
}

neap_keys neap_slots_keys(neap_slots *slots) {
    return (neap_keys){&slots->handles};
}

neap_stats neap_slots_stats(const neap_slots *slots) {
    return neap_handles_stats(&slots->handles);
}

static neap_stats probe_slots(const void *self) {
    neap_note_reading(&((const neap_slots *)self)->region);
    return neap_slots_stats(self);
}

neap_probe neap_slots_probe(const neap_slots *slots) {
    return (neap_probe){slots->region.name, NEAP_ITEMS, probe_slots, slots};
}

bool neap_slots_validate(const neap_slots *slots) {
    return neap_handles_validate(&slots->handles) && passes_checks(&slots->region);
}
