#include <neap/slots.h>

#include "../checks/items.h"
#include "../core/plan.h"
#include "handles.h"
#include <neap/detail/bytes.h>

static const neap_kind slots_kind = {
    .name = "slots", .flags = NEAP_RECYCLE_OLDEST, .checks = CHECKS_OF_ITEMS};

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
    size_t handle_bytes = neap_array_size_(sizeof(neap_entry_) + sizeof(neap_age_), capacity);
    neap_layout cell = item;
    if (NEAP_HAS_CHECKS)
        cell = neap_check_item_with_zone(&slots_kind, desc, cell, capacity, handle_bytes);
    neap_layout plan = plan_slots(cell, capacity, neap_desc_or_default(desc)->flags, &handles_at);
    neap_result result = neap_region_init_planned(&slots->region, &slots_kind, desc, plan);
    if (result != NEAP_OK)
        return result;
    slots->item = item;
    slots->items = slots->region.base;
    slots->stride = plan_stride(cell);
    neap_handles_init(&slots->handles, &slots->region, handles_at, capacity);
    if (IS_CHECKED(&slots->region)) {
        slots->handles.inline_capacity = 0;
        neap_check_hide_unused(slots->region.checker, slots->items, capacity * slots->stride);
    }
    return NEAP_OK;
}

void neap_slots_destroy(neap_slots *slots) {
    neap_note_destroy(neap_slots_probe(slots));
    if (IS_CHECKED(&slots->region))
        neap_checked_slots_inspect(slots, true);
    neap_region_destroy(&slots->region);
    *slots = (neap_slots){0};
}

void neap_slots_reset(neap_slots *slots) {
    if (IS_CHECKED(&slots->region))
        neap_checked_slots_reset(slots);
    else
        neap_handles_reset(&slots->handles);
}

bool neap_slots_will_evict_(const neap_slots *slots) {
    return neap_handles_must_evict(&slots->handles) && !is_failure_due(&slots->region);
}

neap_handle neap_slots_next_eviction_(neap_slots *slots) {
    if (is_failure_due(&slots->region))
        return neap_handle_null();
    return neap_handles_next_eviction(&slots->handles);
}

neap_handle neap_slots_add_slow_(neap_slots *slots) {
    if (IS_CHECKED(&slots->region))
        return neap_checked_slots_add(slots);
    neap_handles_ *handles = &slots->handles;
    while (neap_handles_is_full_(handles)) {
        neap_handle evicted = neap_handles_next_eviction(handles);
        if (neap_handle_is_null(evicted)) {
            neap_handles_count_refusal(handles, 1);
            neap_region_report_refusal(&slots->region, slots->item.size, slots->item.align);
            return neap_handle_null();
        }
        neap_handles_remove(handles, evicted);
    }
    return neap_handles_add(handles);
}

void neap_slots_remove_slow_(neap_slots *slots, neap_handle live) {
    if (IS_CHECKED(&slots->region))
        neap_checked_slots_remove(slots, live);
    else
        neap_handles_remove(&slots->handles, live);
}

neap_handle neap_slots_oldest(const neap_slots *slots) {
    return neap_handles_oldest(&slots->handles);
}

neap_result neap_slots_copy(neap_slots *to, const neap_slots *from) {
    if (to->item.size != from->item.size || to->item.align != from->item.align ||
        !neap_handles_can_copy(&to->handles, &from->handles))
        return NEAP_BAD_ARGUMENT;
    if (to == from)
        return NEAP_OK;
    if (IS_CHECKED(&to->region) || IS_CHECKED(&from->region)) {
        neap_checked_slots_copy(to, from);
    } else {
        memcpy(to->items, from->items, from->handles.watermark * from->stride);
        neap_handles_copy(&to->handles, &from->handles);
    }
    return NEAP_OK;
}

neap_stats neap_slots_stats(const neap_slots *slots) {
    return neap_handles_stats(&slots->handles);
}

static neap_stats probe_slots(const void *self) {
    return neap_slots_stats(self);
}

neap_probe neap_slots_probe(const neap_slots *slots) {
    return (neap_probe){slots->region.name, NEAP_ITEMS, probe_slots, slots};
}

bool neap_slots_validate(const neap_slots *slots) {
    if (!neap_handles_validate(&slots->handles))
        return false;
    return !IS_CHECKED(&slots->region) || neap_checked_slots_inspect(slots, false);
}
