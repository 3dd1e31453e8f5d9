#include "statistics.h"

#include "budget.h"
#include "giants.h"
#include "pages.h"
#include "process.h"
#include <neap/count.h>

enum { CALL_COUNTERS = 32 };

static struct { alignas(NEAP_CACHE_LINE) uint64_t calls; } other_calls[CALL_COUNTERS];
static alignas(8) uint64_t peak_with_giants;
static alignas(8) uint64_t retries;

void neap_count_other_call(malloc_thread *thread) {
    fetch_add_u64(&other_calls[thread_number(thread) % CALL_COUNTERS].calls, 1);
}

void neap_count_retry(void) {
    fetch_add_u64(&retries, 1);
}

static neap_stats heap_stats(void) {
    uint64_t retried = load_acquire_u64(&retries);
    neap_stats stats = neap_process_has_started() ? neap_heap_stats(&neap_program_heap) : (neap_stats){0};
    stats.failures -= min_u64(retried, stats.failures);
    return stats;
}

uint64_t neap_count_heap_calls(void) {
    neap_stats heap = heap_stats();
    uint64_t total = heap.allocs + heap.failures;
    for (size_t i = 0; i < CALL_COUNTERS; i++)
        total += load_relaxed_u64(&other_calls[i].calls);
    return total;
}

neap_stats neap_malloc_stats(void) {
    neap_stats stats = heap_stats(), giants = neap_giants_stats();
    stats.capacity = neap_budget_max() != UINT64_MAX ? neap_budget_max() : stats.capacity;
    stats.used += giants.used;
    stats.allocs += giants.allocs;
    raise_to_u64(&peak_with_giants, stats.used);
    stats.peak = max_u64(stats.peak, load_relaxed_u64(&peak_with_giants));
    stats.wanted = max_u64(stats.peak, neap_budget_wanted());
    return stats;
}

void neap_note_peak(void) {
    (void)neap_malloc_stats();
}

static neap_stats probe_malloc(const void *self) {
    (void)self;
    return neap_malloc_stats();
}

neap_probe neap_malloc_probe(void) {
    return (neap_probe){"malloc", NEAP_BYTES, probe_malloc, &peak_with_giants};
}
