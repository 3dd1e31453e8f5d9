// Works out `wanted` for the allocators that free their blocks one by one. Amounts are items or bytes.
//
// Nobody frees a block that was refused or evicted, so its lifetime is unknown. It is taken to be that of the
// others: one turnover, the time in which as much is freed as is in use.
#ifndef NEAP_SRC_CORE_SHORTFALL_H
#define NEAP_SRC_CORE_SHORTFALL_H

#include "arithmetic.h"
#include <neap/detail/region.h>

// Ends the growth of `wanted` where a request is retried for ever and nothing is freed.
enum { SHORTFALL_LIMIT = 1024 }; // times the capacity

/// Counts an `amount` that found no room beside the `used` one. `freed` is all that has ever been freed, less
/// evictions; an estimate of it may dip.
static inline void shortfall_add(neap_shortfall_ *shortfall, uint64_t amount, uint64_t used,
                                 uint64_t capacity, uint64_t freed) {
    uint64_t freed_since = freed - shortfall->since;
    if (shortfall->missed == 0 || ((int64_t)freed_since > 0 && freed_since >= used)) {
        shortfall->missed = amount;
        shortfall->since = freed;
    } else if (amount != shortfall->last_amount || used >= shortfall->last_used) { // or else it is a retry
        bool is_at_limit = shortfall->missed / SHORTFALL_LIMIT >= capacity;
        shortfall->missed =
            is_at_limit ? max_u64(shortfall->missed, amount) : add_u64(shortfall->missed, amount);
    }
    shortfall->last_amount = amount;
    shortfall->last_used = used;
    shortfall->wanted = max_u64(shortfall->wanted, add_u64(used, shortfall->missed));
}

/// After shortfall_add, where holes lie between the blocks: the missed ones would have gone above `top`.
static inline void shortfall_place_above(neap_shortfall_ *shortfall, uint64_t top) {
    shortfall->wanted = max_u64(shortfall->wanted, add_u64(top, shortfall->missed));
}

/// The missed blocks would have gone with the rest.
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
