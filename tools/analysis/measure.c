#include "analysis/measure.h"

#include "analysis/listener.h"
#include "analysis/pass.h"
#include "analysis/stalls.h"
#include "common/terminal.h"
#include "symbols/names.h"

static const listener *const listeners[] = {
    &site_listener,  &live_listener,  &allocator_listener, &stack_listener,
    &usage_listener, &fault_listener, &history_listener,
};

typedef struct {
    listener on;
    void *self;
} active_listener;

typedef struct {
    playback now;
    GArray *blocks; // behind now.blocks
    uint64_t serial;
    bool may_have_stalls;
    stall_judge stalls;
    active_listener active[G_N_ELEMENTS(listeners)];
    unsigned active_count;
} player;

// Calls one handler of each listener that has it.
#define TELL(p, handler, ...)                                                                                \
    for (const active_listener *next = (p)->active; next < (p)->active + (p)->active_count; next++)          \
        if (next->on.handler)                                                                                \
    next->on.handler(next->self, __VA_ARGS__)

static void on_alloc(player *p, const trace_event *event) {
    playback *now = &p->now;
    if (event->block >= now->block_count) {
        now->block_count = event->block + 1;
        now->blocks = &g_array_index(g_array_set_size(p->blocks, now->block_count), live_block, 0);
    }
    live_block *made = &now->blocks[event->block];
    *made = (live_block){.size = event->size,
                         .serial = ++p->serial,
                         .stack = event->stack,
                         .site = now->stacks[event->stack].site,
                         .frame = now->frame,
                         .thread = event->thread,
                         .align = event->align};
    TELL(p, alloc, event, made);
}

static void on_resize(player *p, const trace_event *event) {
    live_block *resized = &p->now.blocks[event->block];
    TELL(p, resize, event, resized);
    resized->size = event->size;
}

static void on_free(player *p, const trace_event *event) {
    live_block *freed = &p->now.blocks[event->block];
    TELL(p, free, event, freed);
    freed->serial = 0;
}

// A trace without frames is all start-up.
static void open_frame(playback *now) {
    now->frame = now->run->frames->len;
    now->figures = (frame_figures){0};
    now->is_startup = now->frame < now->run->startup_frames || now->end == 0;
    now->is_judged = !now->is_startup && now->frame < now->end;
}

static void on_frame(player *p, const trace_frame *ended) {
    TELL(p, frame, ended);
    g_array_append_val(p->now.run->frames, p->now.figures);
    open_frame(&p->now);
}

static void leave_out_stall(player *p, trace_event *event) {
    if (!is_stall(&p->stalls, event, event->kind == TRACE_ALLOC ? 0 : p->now.blocks[event->block].size))
        return;
    p->now.run->summary.stalls += p->now.is_judged;
    p->now.run->summary.stalled_ns += p->now.is_judged ? event->ns : 0;
    event->ns = 0;
}

// False for an event that the survey cannot have seen.
static bool take(player *p, trace_event *event) {
    if (p->may_have_stalls && event->kind != TRACE_FRAME)
        leave_out_stall(p, event);
    bool is_surveyed = event->stack < p->now.run->survey.stacks->len;
    switch (event->kind) {
    case TRACE_ALLOC:
        if (is_surveyed)
            on_alloc(p, event);
        return is_surveyed;
    case TRACE_RESIZE:
        if (is_surveyed)
            on_resize(p, event);
        return is_surveyed;
    case TRACE_FREE:
        on_free(p, event);
        break;
    case TRACE_FRAME:
        on_frame(p, event->frame);
        break;
    }
    return true;
}

static bool is_past_range(const playback *now) {
    return now->frame == now->end && now->end < profile_played_frames(now->run);
}

static void begin_listeners(player *p) {
    for (size_t i = 0; i < G_N_ELEMENTS(listeners); i++) {
        void *self = listeners[i]->begin(&p->now);
        if (self)
            p->active[p->active_count++] = (active_listener){*listeners[i], self};
    }
}

bool measure_profile(profile *run, const char *path, site_stack *stacks, uint32_t end) {
    trace_pass pass;
    if (!pass_begin(&pass, path, run->survey.choice, "Following the blocks"))
        return false;
    g_autoptr(GArray) blocks = g_array_new(FALSE, TRUE, sizeof(live_block));
    player p = {.now = {.run = run, .stacks = stacks, .end = end}, .blocks = blocks};
    p.may_have_stalls = !trace_get_info(run->survey.reader)->has_kernel_events;
    open_frame(&p.now);
    begin_listeners(&p);

    // A recording that is still under way has grown since the survey.
    uint64_t left = run->survey.events;
    trace_event event;
    while (left > 0 && !is_past_range(&p.now) && pass_next(&pass, &event) && take(&p, &event))
        left--;
    for (unsigned i = 0; i < p.active_count; i++)
        p.active[i].on.end(p.active[i].self);
    run->shutdown = p.now.figures;
    if (!pass_end(&pass))
        return false;
    bool is_unchanged = is_past_range(&p.now) || (left == 0 && run->frames->len == end);
    if (!is_unchanged)
        complain("%s changed while it was read.", intern_printable(path));
    return is_unchanged;
}
