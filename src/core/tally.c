#include "tally.h"
#include "atomic.h"

enum { MOST_TALLIES = 128 };

// Any thread may compare the addresses. The rest belongs to the thread that is using the allocator.
typedef struct {
    alignas(8) uint64_t watcher; // 0 while the entry is free
    alignas(8) uint64_t name;
    alignas(8) uint64_t self;
    neap_stats (*stats)(const void *self);
    const neap_tally *owner;
    neap_tally ended;     // the lives that have ended since the last reading
    bool has_ended;       // whether there are any
    bool was_overwritten; // whether an init with no destroy ended the life that was read last
} tally_entry;

static tally_entry tallies[MOST_TALLIES];
static alignas(8) uint64_t tallies_ever_used;

// The tally's entry, or else a new one; NULL if the table is full.
static tally_entry *entry_for(const neap_tally *tally, const void *watcher) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;)
        if (load_relaxed_u64(&tallies[i].watcher) == (uintptr_t)watcher && tallies[i].owner == tally)
            return &tallies[i];
    for (tally_entry *entry = tallies; entry < tallies + MOST_TALLIES; entry++) {
        if (load_relaxed_u64(&entry->watcher) != 0 ||
            !compare_swap_u64(&entry->watcher, &(uint64_t){0}, (uintptr_t)watcher))
            continue;
        entry->owner = tally;
        entry->has_ended = entry->was_overwritten = false;
        raise_to_u64(&tallies_ever_used, (uint64_t)(entry - tallies) + 1);
        return entry;
    }
    return NULL;
}

void neap_tally_close_all(const void *watcher) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;) {
        if (load_relaxed_u64(&tallies[i].watcher) == (uintptr_t)watcher) {
            store_relaxed_u64(&tallies[i].name, 0);
            store_relaxed_u64(&tallies[i].self, 0);
            store_release_u64(&tallies[i].watcher, 0);
        }
    }
}

// A count that fell belongs to an allocator of the user's own that was set up again.
static uint64_t count_since(uint64_t before, uint64_t now) {
    return now >= before ? now - before : now;
}

static void add_reading(neap_tally *tally, neap_stats now) {
    neap_stats total = tally->total;
    tally->total = (neap_stats){
        .capacity = now.capacity ? now.capacity : total.capacity,
        .used = now.used,
        .peak = max_u64(total.peak, now.peak),
        .allocs = total.allocs + count_since(tally->last.allocs, now.allocs),
        .failures = total.failures + count_since(tally->last.failures, now.failures),
        .evictions = total.evictions + count_since(tally->last.evictions, now.evictions),
        .wanted = max_u64(total.wanted, now.wanted),
        .overflows = total.overflows + count_since(tally->last.overflows, now.overflows),
        .overflow_used = now.overflow_used,
        .overflow_peak = max_u64(total.overflow_peak, now.overflow_peak),
    };
    tally->peak = max_u64(tally->peak, now.peak);
    tally->last = now;
}

static void add_last_reading(neap_tally *tally, neap_stats last) {
    add_reading(tally, last);
    tally->last = (neap_stats){0};
}

void neap_tally_read(neap_tally *tally, const void *watcher, neap_probe probe) {
    neap_stats now = probe.stats(probe.self); // first, since it may note an init
    tally_entry *entry = entry_for(tally, watcher);
    if (entry) {
        if (entry->was_overwritten)
            tally->last = (neap_stats){0};
        if (entry->has_ended)
            add_last_reading(tally, entry->ended.total);
        entry->ended = (neap_tally){0};
        entry->has_ended = entry->was_overwritten = false;
        entry->stats = probe.stats;
        store_release_u64(&entry->name, (uintptr_t)probe.name);
        store_release_u64(&entry->self, (uintptr_t)probe.self);
    }
    add_reading(tally, now);
}

// A scratch has the address of its first arena. The probe may have been renamed, or made by another copy.
static bool follows(const tally_entry *entry, neap_probe probe) {
    return load_acquire_u64(&entry->self) == (uintptr_t)probe.self &&
           (entry->stats == probe.stats || load_relaxed_u64(&entry->name) == (uintptr_t)probe.name);
}

void neap_note_destroy(neap_probe probe) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;) {
        if (follows(&tallies[i], probe)) {
            add_last_reading(&tallies[i].ended, probe.stats(probe.self));
            tallies[i].has_ended = true;
        }
    }
}

void neap_note_init(const char *name) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;)
        if (load_acquire_u64(&tallies[i].name) == (uintptr_t)name && !tallies[i].has_ended)
            tallies[i].was_overwritten = true;
}

// One that is zeroed has no name, and may be a constant.
void neap_note_reading(const neap_region_ *region) {
    if (region->name[0] == '\0' || load_relaxed_u32(&region->was_probed))
        return;
    store_relaxed_u32((uint32_t *)&region->was_probed, true);
    neap_note_init(region->name);
}
