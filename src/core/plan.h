// Lays an allocator's arrays out in one block. A plan is a neap_layout that grows; once an array overflows or
// has a bad alignment, the plan stays invalid.
#ifndef NEAP_SRC_CORE_PLAN_H
#define NEAP_SRC_CORE_PLAN_H

#include "arithmetic.h"
#include <neap/detail/window.h>

static inline neap_layout plan_empty(void) {
    return neap_layout_of(0, 1);
}

static inline neap_layout plan_invalid(void) {
    return neap_layout_of(SIZE_MAX, 1);
}

/// The invalid plan for an item whose alignment is no power of two.
static inline neap_layout plan_misaligned(void) {
    return neap_layout_of(SIZE_MAX, SIZE_MAX);
}

/// Whether the block holds something and, with its padding, is no larger than an object may be.
static inline bool plan_is_valid(neap_layout plan) {
    return plan.size != 0 && add_size(plan.size, plan.align) <= (size_t)PTRDIFF_MAX;
}

/// The distance between items in an array.
static inline size_t plan_stride(neap_layout item) {
    return round_up(max_size(item.size, 1), item.align);
}

/// Appends an array of `count` items and returns its offset.
static inline size_t plan_add(neap_layout *plan, neap_layout item, size_t count) {
    if (!neap_is_power_of_two(item.align)) {
        *plan = plan_misaligned();
        return 0;
    }
    size_t offset = round_up(plan->size, item.align);
    plan->size = add_size(offset, neap_array_size_(plan_stride(item), count));
    plan->align = max_size(plan->align, item.align);
    return offset;
}

/// The bytes that a buffer at any address needs to hold the block; 0 for an invalid plan.
static inline size_t plan_bytes(neap_layout plan) {
    return plan_is_valid(plan) ? plan.size + plan.align - 1 : 0;
}

#endif
