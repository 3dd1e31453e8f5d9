#include "measures.h"

#include "../core/overflow.h"
#include "../os/os.h"
#include <neap/atomic_arena.h>
#include <neap/double_stack.h>
#include <neap/frames.h>
#include <neap/pool.h>
#include <neap/ranges.h>
#include <neap/records.h>
#include <neap/ring.h>
#include <neap/slots.h>
#include <neap/table.h>

// The name is the neap_kind's.
// clang-format off
#define MEASURED_KINDS(X) \
    X(arena, "arena") X(atomic_arena, "atomic arena") X(double_stack, "double stack") \
    X(frames, "frames") X(scratch, "scratch") X(ring, "ring") \
    X(records, "records") X(pool, "pool") X(slots, "slots") \
    X(table, "table") X(table, "components") X(heap, "heap") \
    X(ranges, "ranges")
// clang-format on

#define OWNER_OF(type, its_region) ((neap_##type *)((uintptr_t)(its_region)-offsetof(neap_##type, region)))

const neap_region_ *neap_memory_of(const neap_region_ *region, const char *kind) {
    return neap_is_same_text_(kind, "ranges") ? &OWNER_OF(ranges, region)->bookkeeping : region;
}

neap_region_ *neap_region_of_probe(neap_probe probe, const char **kind) {
    if (IS_PROBE_OF(table, probe) && ((const neap_table *)probe.self)->handles.is_keyed) {
        *kind = "components";
        return &((neap_table *)probe.self)->region;
    }
#define MATCH_PROBE(type, name)                                                                              \
    if (IS_PROBE_OF(type, probe)) {                                                                          \
        *kind = name;                                                                                        \
        return &((neap_##type *)probe.self)->region;                                                         \
    }
    MEASURED_KINDS(MATCH_PROBE)
#undef MATCH_PROBE
    return NULL;
}

// One that has no statistics, such as a telemetry, has a probe with no function.
static neap_probe probe_of_member(const tree_member *member) {
#define MATCH_KIND(type, name)                                                                               \
    if (neap_is_same_text_(member->kind, name))                                                              \
        return neap_##type##_probe(OWNER_OF(type, member->region));
    MEASURED_KINDS(MATCH_KIND)
#undef MATCH_KIND
    return member->probe;
}

static uint64_t times_u64(uint64_t a, uint64_t b) {
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static uint64_t resident_in(const neap_region_ *region) {
    return region->committed ? neap_os_resident_bytes(region->base, region->committed) : 0;
}

neap_budget neap_measure_fixed(const neap_region_ *region) {
    size_t size = region->size;
    return (neap_budget){
        .budget = size, .resident = resident_in(region), .used = size, .peak = size, .advice = size};
}

static neap_budget measure_stats(neap_probe probe, neap_stats stats, uint64_t bytes_each) {
    return (neap_budget){
        .item_size = probe.unit == NEAP_ITEMS ? bytes_each : 0,
        .budget = stats.capacity,
        .resident = stats.used,
        .used = stats.used * bytes_each,
        .peak = stats.peak * bytes_each,
        .overflow_used = stats.overflow_used,
        .overflow_peak = stats.overflow_peak,
        .overflows = stats.overflows,
        .failures = stats.failures,
        .advice = times_u64(advice_for(probe, stats.wanted), bytes_each),
    };
}

// Components have an entry for each possible key, however few rows they hold.
static size_t key_index_bytes(neap_probe probe) {
    const neap_table *table = IS_PROBE_OF(table, probe) ? probe.self : NULL;
    return table && table->handles.is_keyed ? table->handles.watermark * sizeof(neap_entry_) : 0;
}

static neap_budget measure_region(const neap_region_ *region, neap_probe probe) {
    neap_stats stats = neap_overflow_stats(region, probe.stats(probe.self), NEAP_BYTES);
    bool has_items = probe.unit == NEAP_ITEMS && stats.capacity != 0;
    size_t index_bytes = key_index_bytes(probe);
    neap_budget row =
        measure_stats(probe, stats, has_items ? (region->size - index_bytes) / stats.capacity : 1);
    row.advice = add_u64(row.advice, index_bytes);
    row.is_offsets = !region->base;
    row.budget = row.is_offsets ? stats.capacity : region->size;
    row.resident = resident_in(region);
    return row;
}

// The arenas of a group are all of one size, so each must have what the fullest wanted.
static void add_arena(neap_budget *group, const neap_arena *arena, size_t arena_count) {
    neap_budget row = measure_region(&arena->region, neap_arena_probe(arena));
    uint64_t advice = max_u64(group->advice, times_u64(row.advice, arena_count));
    add_amounts(group, &row);
    add_misses(group, &row, true);
    group->advice = advice;
}

static neap_budget measure_figures(const tree_member *member) {
    neap_budget row = {0};
    neap_probe probe = probe_of_member(member);
    if (neap_is_same_text_(member->kind, "frames")) {
        neap_frames *frames = OWNER_OF(frames, member->region);
        for (unsigned frame = 0; frame < frames->in_flight; frame++)
            for (unsigned worker = 0; worker < frames->workers; worker++)
                add_arena(&row, neap_frames_arena(frames, frame, worker),
                          (size_t)frames->in_flight * frames->workers);
    } else if (neap_is_same_text_(member->kind, "scratch")) {
        for (size_t i = 0; i < 2; i++)
            add_arena(&row, &OWNER_OF(scratch, member->region)->arenas[i], 2);
    } else if (!member->region) {
        row = measure_stats(probe, probe.stats(probe.self), 1);
    } else {
        row = probe.stats ? measure_region(member->region, probe) : neap_measure_fixed(member->region);
    }
    if (row.is_offsets)
        row.resident = resident_in(neap_memory_of(member->region, member->kind));
    return row;
}

neap_budget neap_measure_member(const tree_member *member) {
    neap_budget row = measure_figures(member);
    row.name = member->name;
    row.kind = member->kind;
    return row;
}
