#include "frames.h"

typedef struct {
    sample_message latest;
    bool is_in_frame;
} sampled_allocator;

void frames_init(frame_keeper *frames, const mark_message *start) {
    *frames = (frame_keeper){.last = *start,
                             .ends_ns = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                             .allocators = g_array_new(FALSE, FALSE, sizeof(sampled_allocator))};
}

void frames_destroy(frame_keeper *frames) {
    g_array_unref(frames->ends_ns);
    g_array_unref(frames->allocators);
}

// A second sample of one allocator in a frame replaces the first, and adds up the counts. The search starts
// after the last one's result, as each frame's samples come in the same order.
void frames_add_sample(frame_keeper *frames, const sample_message *sent) {
    sampled_allocator newer = {*sent, true};
    newer.latest.name[sizeof newer.latest.name - 1] = '\0';
    for (unsigned tried = 0; tried < frames->allocators->len; tried++) {
        frames->last_sampled = (frames->last_sampled + 1) % frames->allocators->len;
        sampled_allocator *older =
            &g_array_index(frames->allocators, sampled_allocator, frames->last_sampled);
        if (older->latest.telemetry != sent->telemetry || older->latest.index != sent->index)
            continue;
        if (older->is_in_frame) {
            newer.latest.sample.failures += older->latest.sample.failures;
            newer.latest.sample.evictions += older->latest.sample.evictions;
            newer.latest.sample.overflows += older->latest.sample.overflows;
        }
        *older = newer;
        return;
    }
    if (frames->allocators->len < TRACE_MAX_ALLOCATORS)
        g_array_append_val(frames->allocators, newer);
}

// Allocators that share a name become "name", "name #2" and so on, oldest first. `taken` has each name with
// the last number that was tried for it, and owns the result.
static const char *distinct_name(GHashTable *taken, const char *name) {
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name));
    char *distinct = g_strdup(name);
    while (g_hash_table_contains(taken, distinct)) {
        g_free(distinct);
        distinct = g_strdup_printf("%s #%u", name, ++number);
    }
    if (number)
        g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(number));
    g_hash_table_insert(taken, distinct, GUINT_TO_POINTER(1));
    return distinct;
}

static void drop_unsampled(GArray *allocators) {
    unsigned kept = 0;
    for (unsigned i = 0; i < allocators->len; i++)
        if (g_array_index(allocators, sampled_allocator, i).is_in_frame)
            g_array_index(allocators, sampled_allocator, kept++) =
                g_array_index(allocators, sampled_allocator, i);
    g_array_set_size(allocators, kept);
}

void frames_end(frame_keeper *frames, const mark_message *mark, trace_writer *writer) {
    GArray *allocators = frames->allocators;
    drop_unsampled(allocators);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree trace_sample *samples = g_new(trace_sample, allocators->len);
    for (unsigned i = 0; i < allocators->len; i++) {
        sampled_allocator *allocator = &g_array_index(allocators, sampled_allocator, i);
        allocator->is_in_frame = false;
        const sample_message *sent = &allocator->latest;
        samples[i] = (trace_sample){
            .name = distinct_name(names, sent->name),
            .unit = sent->sample.unit == NEAP_ITEMS ? NEAP_ITEMS : NEAP_BYTES,
            .used = sent->sample.used,
            .capacity = sent->sample.capacity,
            .peak = sent->sample.peak,
            .wanted = sent->sample.wanted,
            .failures = sent->sample.failures,
            .evictions = sent->sample.evictions,
            .overflows = sent->sample.overflows,
            .overflow_peak = sent->sample.overflow_peak,
        };
    }

    // The marks of two threads can arrive out of turn.
    mark_message start = frames->last;
    frames->last.ns = MAX(start.ns, mark->ns);
    frames->last.page_faults = MAX(start.page_faults, mark->page_faults);
    trace_write_frame(writer, &(trace_frame){.ns = frames->last.ns - start.ns,
                                             .page_faults = frames->last.page_faults - start.page_faults,
                                             .samples = samples,
                                             .sample_count = allocators->len});
    g_array_append_val(frames->ends_ns, frames->last.ns);
    frames->count++;
}

uint64_t frames_before(const frame_keeper *frames, uint64_t ns) {
    uint64_t count = 0;
    while (count < frames->count && g_array_index(frames->ends_ns, uint64_t, count) <= ns)
        count++;
    return count;
}
