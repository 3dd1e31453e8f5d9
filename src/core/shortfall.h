// Estimates the capacity that a container of items would have needed.
//
// Nobody frees an item that was refused or evicted, so its lifetime is unknown. It is taken to be that of the
// others: one turnover, the time in which as many items are freed as the container holds.
#ifndef NEAP_SRC_CORE_SHORTFALL_H
#define NEAP_SRC_CORE_SHORTFALL_H

#include "arithmetic.h"
#include <neap/detail/region.h>

/// Counts `count` more items that found no room beside the `used` live ones. `frees` leaves out evictions.
static inline void shortfall_add(neap_shortfall_ *shortfall, uint64_t count, uint64_t used, uint64_t capacity,
                                 uint64_t frees) {
    if (shortfall->missed == 0 || frees - shortfall->since >= capacity) {
        shortfall->missed = 0;
        shortfall->since = frees;
    }
    shortfall->missed = add_u64(shortfall->missed, count);
    shortfall->wanted = max_u64(shortfall->wanted, add_u64(used, shortfall->missed));
}

/// The missed items would have gone with the rest.
static inline void shortfall_reset(neap_shortfall_ *shortfall) {
    shortfall->missed = 0;
}

static inline neap_stats shortfall_stats(const neap_shortfall_ *shortfall, uint64_t capacity, uint64_t used,
                                         uint64_t peak, uint64_t allocs) {
    return (neap_stats){
        .capacity = capacity,
        .used = used,
        .peak = peak,
        .allocs = allocs,
        .failures = shortfall->failures,
        .evictions = shortfall->evictions,
        .wanted = max_u64(shortfall->wanted, peak),
    };
}

#endif
