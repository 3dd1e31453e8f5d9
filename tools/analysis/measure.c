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

enum { LISTENERS = G_N_ELEMENTS(listeners) };

// The listeners that want one kind of heap call, in a list without gaps.
typedef struct {
    struct {
        block_handler *handle;
        void *self;
    } members[LISTENERS + 1]; // ends with a NULL handler
    unsigned count;
} audience;

typedef struct {
    playback now;
    GArray *blocks; // behind now.blocks
    uint64_t serial;
    bool may_have_stalls;
    stall_judge stalls;
    void *selves[LISTENERS]; // NULL for a listener that has nothing to do
    audience of_allocs, of_resizes, of_frees;
} player;

static void join(audience *which, block_handler *handle, void *self) {
    if (!handle)
        return;
    which->members[which->count].handle = handle;
    which->members[which->count++].self = self;
}

static inline void tell(const audience *whom, const trace_event *event, const live_block *block) {
    for (unsigned i = 0; whom->members[i].handle; i++)
        whom->members[i].handle(whom->members[i].self, event, block);
}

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
    tell(&p->of_allocs, event, made);
}

static void on_resize(player *p, const trace_event *event) {
    live_block *resized = &p->now.blocks[event->block];
    tell(&p->of_resizes, event, resized);
    resized->size = event->size;
}

static void on_free(player *p, const trace_event *event) {
    live_block *freed = &p->now.blocks[event->block];
    tell(&p->of_frees, event, freed);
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
    stall_judge_end_frame(&p->stalls);
    for (unsigned i = 0; i < LISTENERS; i++)
        if (p->selves[i] && listeners[i]->frame)
            listeners[i]->frame(p->selves[i], ended);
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
    for (unsigned i = 0; i < LISTENERS; i++) {
        void *self = p->selves[i] = listeners[i]->begin(&p->now);
        if (!self)
            continue;
        join(&p->of_allocs, listeners[i]->alloc, self);
        join(&p->of_resizes, listeners[i]->resize, self);
        join(&p->of_frees, listeners[i]->free, self);
    }
}

bool measure_profile(profile *run, const char *path, site_stack *stacks, uint32_t end) {
    trace_pass pass;
    if (!pass_begin(&pass, path, run->survey.choice, "Following the blocks"))
        return false;
    trace_skip_stacks(pass.reader);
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
    for (unsigned i = 0; i < LISTENERS; i++)
        if (p.selves[i])
            listeners[i]->end(p.selves[i]);
    run->shutdown = p.now.figures;
    if (!pass_end(&pass))
        return false;
    bool is_unchanged = is_past_range(&p.now) || (left == 0 && run->frames->len == end);
    if (!is_unchanged)
        complain("%s changed while it was read.", intern_printable(path));
    return is_unchanged;
}
