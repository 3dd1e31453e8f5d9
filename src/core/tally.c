#include "tally.h"
#include "atomic.h"

enum { MOST_TALLIES = 128 };

// Any thread may compare the addresses. The rest belongs to the thread that is using the allocator.
typedef struct {
    neap_tally tally;
    alignas(8) uint64_t watcher; // 0 while the entry is free
    alignas(8) uint64_t name;
    alignas(8) uint64_t self;
    neap_stats (*stats)(const void *self); // tells a scratch from its first arena, which has its address
} tally_entry;

static tally_entry tallies[MOST_TALLIES];
static alignas(8) uint64_t tallies_ever_used;

neap_tally *neap_tally_open(const void *watcher, neap_probe probe) {
    for (tally_entry *entry = tallies; entry < tallies + MOST_TALLIES; entry++) {
        if (!compare_swap_u64(&entry->watcher, &(uint64_t){0}, (uintptr_t)watcher))
            continue;
        entry->tally = (neap_tally){0};
        entry->stats = probe.stats;
        store_release_u64(&entry->name, (uintptr_t)probe.name);
        store_release_u64(&entry->self, (uintptr_t)probe.self);
        raise_to_u64(&tallies_ever_used, (uint64_t)(entry - tallies) + 1);
        return &entry->tally;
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

void neap_tally_read(neap_tally *tally, neap_probe probe) {
    neap_stats now = probe.stats(probe.self), total = tally->total;
    tally->total = (neap_stats){
        .capacity = now.capacity ? now.capacity : total.capacity,
        .used = now.used,
        .peak = max_u64(total.peak, now.peak),
        .allocs = total.allocs + count_since(tally->last.allocs, now.allocs),
        .failures = total.failures + count_since(tally->last.failures, now.failures),
        .evictions = total.evictions + count_since(tally->last.evictions, now.evictions),
        .wanted = max_u64(total.wanted, now.wanted),
    };
    tally->peak = max_u64(tally->peak, now.peak);
    tally->last = now;
}

void neap_note_destroy(neap_probe probe) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;) {
        tally_entry *entry = &tallies[i];
        if (load_acquire_u64(&entry->self) == (uintptr_t)probe.self && entry->stats == probe.stats) {
            neap_tally_read(&entry->tally, probe);
            entry->tally.last = (neap_stats){0};
        }
    }
}

void neap_note_init(const char *name) {
    for (uint64_t i = load_relaxed_u64(&tallies_ever_used); i-- > 0;)
        if (load_acquire_u64(&tallies[i].name) == (uintptr_t)name)
            tallies[i].tally.last = (neap_stats){0};
}
