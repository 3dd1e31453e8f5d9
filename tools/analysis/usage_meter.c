// Keeps each frame's resident size and CPU time, and the two figures that give the heap's share of it.
#include "analysis/listener.h"

typedef struct {
    uint32_t frame; // the others count for this one
    uint64_t ns, driver_ns;
} thread_time;

typedef struct {
    playback *now;
    GArray *threads; // of thread_time: which of them ends a frame is only known at its end
} meter;

static inline thread_time *time_of(const meter *m, uint32_t thread) {
    if (thread >= m->threads->len)
        g_array_set_size(m->threads, thread + 1);
    thread_time *time = &g_array_index(m->threads, thread_time, thread);
    if (time->frame != m->now->frame)
        *time = (thread_time){.frame = m->now->frame};
    return time;
}

static void count_time(const meter *m, const trace_event *event, uint32_t site_index) {
    const site *owner = profile_site(m->now->run, site_index);
    thread_time *time = time_of(m, event->thread);
    time->ns += owner->is_ignored ? 0 : event->ns;
    time->driver_ns += owner->is_driver ? event->ns : 0;
}

static void on_alloc_or_free(void *self, const trace_event *event, const live_block *block) {
    count_time(self, event, block->site);
}

static void on_resize(void *self, const trace_event *event, const live_block *block) {
    (void)block;
    const meter *m = self;
    count_time(m, event, m->now->stacks[event->stack].site);
}

static void use_frame_time(frame_figures *frame) {
    frame->cpu_ns = 0;
    frame->work_ns = frame->ns;
    frame->work_heap_ns = frame->allocator_ns;
    frame->work_driver_ns = frame->driver_ns;
}

// A thread that waits for the allocator's lock is not running, so its heap time can exceed its CPU time.
static void on_frame(void *self, const trace_frame *ended) {
    const meter *m = self;
    frame_figures *frame = &m->now->figures;
    frame->resident_bytes = ended->resident_bytes;
    if (!ended->cpu_ns) {
        use_frame_time(frame);
        return;
    }
    const thread_time *heap = time_of(m, ended->thread);
    frame->cpu_ns = ended->cpu_ns;
    frame->work_ns = MAX(ended->cpu_ns, heap->ns);
    frame->work_heap_ns = heap->ns;
    frame->work_driver_ns = heap->driver_ns;
}

static void *begin(playback *now) {
    meter *m = g_new(meter, 1);
    *m = (meter){now, g_array_new(FALSE, TRUE, sizeof(thread_time))};
    return m;
}

// Where threads take turns to end frames, the few that have a CPU time say nothing of the game.
static void drop_rare_cpu_times(const profile *run) {
    frame_figures *frames = (void *)run->frames->data;
    uint32_t known = 0;
    for (uint32_t i = 0; i < run->frames->len; i++)
        known += frames[i].cpu_ns > 0;
    for (uint32_t i = 0; known <= run->frames->len / 2 && i < run->frames->len; i++)
        use_frame_time(&frames[i]);
}

static void end(void *self) {
    meter *m = self;
    drop_rare_cpu_times(m->now->run);
    g_array_unref(m->threads);
    g_free(m);
}

const listener usage_listener = {.begin = begin,
                                 .alloc = on_alloc_or_free,
                                 .resize = on_resize,
                                 .free = on_alloc_or_free,
                                 .frame = on_frame,
                                 .end = end};
