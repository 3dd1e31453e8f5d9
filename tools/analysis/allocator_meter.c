// Keeps what the program's own neap allocators reported at the end of each frame.
#include "analysis/listener.h"
#include "symbols/names.h"

static void add_sample(const playback *now, const trace_sample *sample) {
    GArray *allocators = now->run->allocators;
    if (sample->allocator >= allocators->len)
        g_array_set_size(allocators, sample->allocator + 1);
    allocator_figures *figures = &g_array_index(allocators, allocator_figures, sample->allocator);
    if (!figures->samples) {
        figures->name = intern_printable(sample->name);
        figures->samples = g_array_new(FALSE, FALSE, sizeof(allocator_sample));
    }
    allocator_sample kept = {now->frame,       sample->used,      sample->peak,
                             sample->failures, sample->overflows, sample->overflow_peak};
    g_array_append_val(figures->samples, kept);
    figures->unit = sample->unit;
    figures->capacity = sample->capacity ? sample->capacity : figures->capacity; // 0 once it is destroyed
    if (!now->is_judged)
        return;
    figures->peak = MAX(figures->peak, sample->peak);
    figures->wanted = MAX(figures->wanted, sample->wanted);
    figures->refusals += sample->failures;
    figures->evictions += sample->evictions;
    figures->overflows += sample->overflows;
    figures->overflow_peak = MAX(figures->overflow_peak, sample->overflow_peak);
}

static void on_frame(void *now, const trace_frame *ended) {
    for (uint32_t i = 0; i < ended->sample_count; i++)
        add_sample(now, &ended->samples[i]);
}

static void *begin(playback *now) {
    return now;
}

// A trace may define an allocator that no frame samples.
static void drop_unsampled(void *self) {
    const playback *now = self;
    GArray *allocators = now->run->allocators;
    for (unsigned i = allocators->len; i-- > 0;)
        if (!g_array_index(allocators, allocator_figures, i).samples)
            g_array_remove_index(allocators, i);
}

const listener allocator_listener = {.begin = begin, .frame = on_frame, .end = drop_unsampled};
