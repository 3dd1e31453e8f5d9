// Each kind of allocator as a row of the tree of budgets.
#ifndef NEAP_SRC_TELEMETRY_MEASURES_H
#define NEAP_SRC_TELEMETRY_MEASURES_H

#include "../core/members.h"
#include <neap/heap.h>

/// Whether a probe reads a `neap_type` that this copy of neap knows.
#define IS_PROBE_OF(type, probe) ((probe).stats == neap_##type##_probe(&(neap_##type){0}).stats)

/// All but the depth.
neap_budget neap_measure_member(const tree_member *member);

/// A region of which every byte is taken.
neap_budget neap_measure_fixed(const neap_region_ *region);

/// The region that holds an allocator's memory, which for ranges is that of their bookkeeping.
const neap_region_ *neap_memory_of(const neap_region_ *region, const char *kind);

/// The region behind a probe of one of neap's allocators, and its kind's name; NULL for any other probe.
neap_region_ *neap_region_of_probe(neap_probe probe, const char **kind);

/// The capacity to give an allocator that wanted this much. A small heap gets more: it has no slabs, so a
/// small block takes up to twice as much there, and its bookkeeping weighs more.
static inline uint64_t advice_for(neap_probe probe, uint64_t wanted) {
    enum { SMALL_HEAP = 128 << 10, BOOKKEEPING = 4 << 10 };
    uint64_t advice = add_u64(wanted, probe.unit == NEAP_BYTES ? wanted : wanted - wanted / 2);
    bool is_small_heap = advice != 0 && advice < SMALL_HEAP && IS_PROBE_OF(heap, probe);
    return is_small_heap ? min_u64(advice + advice / 2 + BOOKKEEPING, SMALL_HEAP) : advice;
}

static inline void add_amounts(neap_budget *sum, const neap_budget *row) {
    sum->budget = add_u64(sum->budget, row->budget);
    sum->resident = add_u64(sum->resident, row->resident);
    sum->used = add_u64(sum->used, row->used);
    sum->peak = add_u64(sum->peak, row->peak);
    sum->advice = add_u64(sum->advice, row->advice);
}

static inline void add_misses(neap_budget *sum, const neap_budget *row, bool with_bytes) {
    sum->overflows += row->overflows;
    sum->failures += row->failures;
    sum->overflow_used += with_bytes ? row->overflow_used : 0;
    sum->overflow_peak += with_bytes ? row->overflow_peak : 0;
}

#endif
