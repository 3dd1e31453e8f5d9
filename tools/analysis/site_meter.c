// Measures what each call site allocates and how long its blocks live, and adds that up for each frame.
#include "analysis/listener.h"
#include "analysis/shares.h"

#include <string.h>

enum { ARENA_ALIGN = 16, LANES = 16 };

// What one thread has allocated at a site since none of its blocks there was live. Threads past LANES share,
// which only overstates it.
typedef struct {
    uint64_t live, bytes;
} burst;

// What a site needs only while the trace is read.
typedef struct {
    uint64_t allocs, bytes, ns, arena_bytes; // in the open frame
    bool is_in_frame;
    uint64_t live, live_bytes;
    uint64_t newest, youngest_freed; // serials
    uint64_t fresh_size;             // of the newest block, until the site's next free
    burst bursts[LANES];
} site_state;

typedef struct {
    playback *now;
    profile *run;
    site_state *states;
    GArray *frame_sites;       // the indices of the sites that have a part in the open frame
    GArray *candidates;        // for shares_keep
    bool has_allocated[LANES]; // in the open frame, and not for a library or the driver
} meter;

static uint64_t padded_size(const live_block *block, uint64_t size) {
    uint64_t align = MAX(block->align, ARENA_ALIGN);
    return (size + align - 1) & ~(align - 1);
}

static site_state *state_in_frame(meter *m, uint32_t index) {
    site_state *state = &m->states[index];
    if (!state->is_in_frame) {
        state->is_in_frame = true;
        g_array_append_val(m->frame_sites, index);
    }
    return state;
}

// ---- Events ----

// Counts an allocation or a resize at its site.
static inline site_figures *count_call(meter *m, const trace_event *event) {
    site_stack *stack = &m->now->stacks[event->stack];
    stack->allocs += m->now->is_judged;
    stack->startup_allocs += m->now->is_startup;
    site_state *state = state_in_frame(m, stack->site);
    state->allocs++;
    state->bytes += event->size;
    state->ns += event->ns;

    site *caller = profile_site(m->run, stack->site);
    m->has_allocated[event->thread % LANES] |=
        !(caller->is_driver || caller->is_ignored || caller->at.is_foreign);
    site_figures *figures = &caller->figures;
    if (!m->now->is_judged)
        return figures;
    if (figures->allocs++ == 0) {
        figures->min_size = event->size;
        figures->thread = event->thread;
    }
    figures->min_size = MIN(figures->min_size, event->size);
    figures->max_size = MAX(figures->max_size, event->size);
    unsigned bin = bin_of(event->size, SIZE_BINS);
    figures->sizes[bin]++;
    figures->largest_of_bin[bin] = MAX(figures->largest_of_bin[bin], event->size);
    figures->has_several_threads |= event->thread != figures->thread;
    return figures;
}

// Charges a block's new size to its site.
static inline void hold(meter *m, const live_block *held, uint64_t size) {
    uint64_t padded = padded_size(held, size);
    site_state *state = state_in_frame(m, held->site);
    state->arena_bytes += padded;
    burst *lane = &state->bursts[held->thread % LANES];
    lane->bytes += padded;
    state->live_bytes += padded;
    site_figures *figures = &profile_site(m->run, held->site)->figures;
    if (m->now->is_judged) {
        figures->largest_block = MAX(figures->largest_block, size);
        figures->peak_burst_bytes = MAX(figures->peak_burst_bytes, lane->bytes);
    } else if (m->now->is_startup) {
        figures->largest_in_startup = MAX(figures->largest_in_startup, size);
    } else {
        return;
    }
    figures->peak_live = MAX(figures->peak_live, state->live);
    figures->peak_live_bytes = MAX(figures->peak_live_bytes, state->live_bytes);
}

static void on_alloc(void *self, const trace_event *event, const live_block *made) {
    meter *m = self;
    count_call(m, event)->blocks += m->now->is_judged;
    site_state *state = &m->states[made->site];
    state->live++;
    state->bursts[event->thread % LANES].live++;
    state->fresh_size = event->size;
    state->newest = made->serial;
    hold(m, made, event->size);
}

static void on_resize(void *self, const trace_event *event, const live_block *resized) {
    meter *m = self;
    count_call(m, event)->growths += m->now->is_judged && event->size > resized->size;
    m->states[resized->site].live_bytes -= padded_size(resized, resized->size);
    hold(m, resized, event->size);
}

// A vector grows by making a block of 1.5 or 2 times the size, and then freeing the old one.
static bool is_vector_growth(uint64_t old_size, uint64_t new_size) {
    return new_size > old_size + old_size / 4 && new_size <= 2 * old_size + old_size / 2;
}

static void on_free(void *self, const trace_event *event, const live_block *freed) {
    meter *m = self;
    site_state *state = state_in_frame(m, freed->site);
    state->ns += event->ns;
    state->live--;
    burst *lane = &state->bursts[freed->thread % LANES];
    if (--lane->live == 0)
        lane->bytes = 0;
    state->live_bytes -= padded_size(freed, freed->size);
    site *owner = profile_site(m->run, freed->site);
    m->now->figures.frees += !owner->is_ignored;

    site_figures *figures = &owner->figures;
    if (m->now->is_judged && state->allocs > 0 && freed->serial != state->newest)
        figures->growths += is_vector_growth(freed->size, state->fresh_size);
    if (m->now->is_judged && freed->frame >= m->run->startup_frames) {
        uint32_t life = m->now->frame - freed->frame;
        figures->lifetimes[bin_of(life, LIFETIME_BINS)]++;
        figures->longest_life = MAX(figures->longest_life, life);
        figures->freed_after_present +=
            life == 1 && event->thread == freed->thread && !m->has_allocated[freed->thread % LANES];
        figures->out_of_order += freed->serial < state->youngest_freed;
        figures->is_freed_by_others |= event->thread != freed->thread;
    }
    state->youngest_freed = MAX(state->youngest_freed, freed->serial);
    state->fresh_size = 0;
}

// ---- Frames ----

static void keep_shares(meter *m) {
    g_array_set_size(m->candidates, 0);
    for (uint32_t i = 0; i < m->frame_sites->len; i++) {
        uint32_t index = g_array_index(m->frame_sites, uint32_t, i);
        const site_state *state = &m->states[index];
        site_share share = {index, (uint32_t)MIN(state->allocs, UINT32_MAX), state->bytes};
        if (share.allocs > 0 && !profile_site(m->run, index)->is_ignored)
            g_array_append_val(m->candidates, share);
    }
    m->now->figures.first_share = m->run->shares->len;
    m->now->figures.share_count = shares_keep(m->run, m->candidates);
}

static void add_to_site(const meter *m, site_figures *figures, const site_state *state) {
    figures->startup_allocs += m->now->is_startup ? state->allocs : 0;
    figures->startup_bytes += m->now->is_startup ? state->bytes : 0;
    if (!m->now->is_judged)
        return;
    figures->bytes += state->bytes;
    figures->allocator_ns += state->ns;
    figures->peak_frame_bytes = MAX(figures->peak_frame_bytes, state->arena_bytes);
    if (state->allocs > 0) {
        if (state->allocs > figures->allocs_by_frame.highest[0])
            figures->busiest_frame = m->now->frame;
        tally_add(&figures->allocs_by_frame, state->allocs);
        tally_add(&figures->bytes_by_frame, state->bytes);
        unsigned bin = bin_of(state->allocs, FRAME_BINS);
        figures->by_frame[bin].allocs += state->allocs;
        figures->by_frame[bin].frames++;
        figures->active_frames++;
        figures->last_frame = m->now->frame;
    }
}

static void add_to_frame(frame_figures *frame, const site *owner, const site_state *state) {
    if (owner->is_ignored) {
        frame->ignored_allocs += state->allocs;
        return;
    }
    frame->allocs += state->allocs;
    frame->bytes += state->bytes;
    frame->allocator_ns += state->ns;
    if (owner->is_driver) {
        frame->driver_allocs += state->allocs;
        frame->driver_ns += state->ns;
    } else {
        frame->game_allocs += state->allocs;
    }
}

// Adds up the sites' parts in the open frame.
static void close_frame(meter *m) {
    frame_figures *frame = &m->now->figures;
    uint64_t most_ns = 0;
    for (uint32_t i = 0; i < m->frame_sites->len; i++) {
        uint32_t index = g_array_index(m->frame_sites, uint32_t, i);
        site_state *state = &m->states[index];
        site *owner = profile_site(m->run, index);
        add_to_site(m, &owner->figures, state);
        add_to_frame(frame, owner, state);
        if (state->ns > most_ns && !owner->is_ignored) {
            most_ns = state->ns;
            frame->slowest_site = index;
        }
        state->allocs = state->bytes = state->ns = state->arena_bytes = 0;
        for (burst *lane = state->bursts; lane < state->bursts + LANES; lane++)
            lane->bytes = 0;
        state->is_in_frame = false;
    }
    g_array_set_size(m->frame_sites, 0);
    memset(m->has_allocated, 0, sizeof m->has_allocated);
}

static void count_survivors(meter *m) {
    for (uint32_t i = 0; i < m->now->block_count; i++) {
        const live_block *live = &m->now->blocks[i];
        if (live->serial == 0 || live->frame < m->run->startup_frames)
            continue;
        site_figures *figures = &profile_site(m->run, live->site)->figures;
        figures->never_freed++;
        figures->longest_life = MAX(figures->longest_life, m->now->end - live->frame);
        figures->out_of_order += live->serial < m->states[live->site].youngest_freed;
    }
}

static void on_frame(void *self, const trace_frame *ended) {
    meter *m = self;
    keep_shares(m);
    close_frame(m);
    m->now->figures.ns = ended->ns;
    m->now->figures.page_faults = ended->page_faults;
    if (m->now->frame + 1 == m->now->end)
        count_survivors(m);
}

static void *begin(playback *now) {
    meter *m = g_new(meter, 1);
    *m = (meter){now,
                 now->run,
                 g_new0(site_state, now->run->sites->len),
                 g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                 g_array_new(FALSE, FALSE, sizeof(site_share)),
                 {0}};
    return m;
}

static void end(void *self) {
    meter *m = self;
    close_frame(m);
    g_free(m->states);
    g_array_unref(m->frame_sites);
    g_array_unref(m->candidates);
    g_free(m);
}

const listener site_listener = {
    .begin = begin, .alloc = on_alloc, .resize = on_resize, .free = on_free, .frame = on_frame, .end = end};
