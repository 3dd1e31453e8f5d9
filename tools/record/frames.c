#include "frames.h"

typedef struct {
    sample_message latest;
    bool is_in_frame;
} sampled_allocator;

void frames_init(frame_keeper *frames, const mark_message *start) {
    *frames = (frame_keeper){.last = *start,
                             .ends_ns = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                             .allocators = g_array_new(FALSE, FALSE, sizeof(sampled_allocator)),
                             .faults = g_array_new(FALSE, FALSE, sizeof(trace_faults))};
    number_map_init(&frames->fault_indices);
}

void frames_destroy(frame_keeper *frames) {
    g_array_unref(frames->ends_ns);
    g_array_unref(frames->allocators);
    g_array_unref(frames->faults);
    number_map_destroy(&frames->fault_indices);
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

static uint64_t key_of_place(const trace_faults *place) {
    return key_add(key_add(KEY_SEED, place->kind), (uint64_t)place->stack << 32 | place->block_stack);
}

void frames_add_faults(frame_keeper *frames, const faults_message *sent, uint32_t stack,
                       uint32_t block_stack) {
    if (sent->cause == FAULTS_OF_RECORDER) {
        frames->own_faults += sent->count;
    } else if (sent->cause == FAULTS_LOST) {
        frames->has_lost_faults = true;
    } else {
        trace_faults place = {sent->cause == FAULTS_IN_HEAP ? TRACE_FAULT_IN_HEAP : TRACE_FAULT_TOUCH, stack,
                              block_stack, 0};
        uint32_t number = number_map_find(&frames->fault_indices, key_of_place(&place))->number;
        if (!number) {
            number = g_array_append_val(frames->faults, place)->len;
            number_map_set(&frames->fault_indices, key_of_place(&place), number);
        }
        g_array_index(frames->faults, trace_faults, number - 1).count += sent->count;
    }
}

// `total` is the kernel's count, which has the recorder's faults too. The frame points into `frames`.
static void close_faults(frame_keeper *frames, uint64_t total, trace_frame *frame) {
    frame->page_faults = total - MIN(total, frames->own_faults);
    trace_faults lost = {.kind = TRACE_FAULT_LOST, .count = frame->page_faults};
    for (unsigned i = 0; i < frames->faults->len; i++) {
        const trace_faults *place = &g_array_index(frames->faults, trace_faults, i);
        lost.count -= MIN(lost.count, place->count);
        number_map_take(&frames->fault_indices, key_of_place(place), &(uint32_t){0});
    }
    if (frames->has_lost_faults && lost.count > 0)
        g_array_append_val(frames->faults, lost);
    frame->faults = (const void *)frames->faults->data;
    frame->fault_count = frames->faults->len;
    frames->own_faults = 0;
    frames->has_lost_faults = false;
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
    frames->last = *mark;
    frames->last.ns = MAX(start.ns, mark->ns);
    frames->last.page_faults = MAX(start.page_faults, mark->page_faults);
    trace_frame frame = {.ns = frames->last.ns - start.ns,
                         .samples = samples,
                         .sample_count = allocators->len,
                         .resident_bytes = mark->resident_bytes,
                         .thread = mark->thread};
    if ((frames->count == 0 || mark->thread == start.thread) && mark->cpu_ns > start.cpu_ns)
        frame.cpu_ns = MIN(mark->cpu_ns - start.cpu_ns, frame.ns);
    close_faults(frames, frames->last.page_faults - start.page_faults, &frame);
    trace_write_frame(writer, &frame);
    g_array_set_size(frames->faults, 0);
    g_array_append_val(frames->ends_ns, frames->last.ns);
    frames->count++;
}

uint64_t frames_before(const frame_keeper *frames, uint64_t ns) {
    uint64_t count = 0;
    while (count < frames->count && g_array_index(frames->ends_ns, uint64_t, count) <= ns)
        count++;
    return count;
}
