// What the files of slots share.
#ifndef NEAP_SRC_ITEMS_SLOTS_PARTS_H
#define NEAP_SRC_ITEMS_SLOTS_PARTS_H

#include "../core/call.h"
#include <neap/slots.h>

static inline void tell_slot_granted(const neap_slots *slots, uint32_t index) {
    TELL(neap_on_grant, &slots->region,
         (neap_block){index * slots->stride, slots->item.size, slots->stride - slots->item.size});
}

#endif
