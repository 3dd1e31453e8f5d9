#include "analysis/measure.h"

#include "analysis/pass.h"
#include "analysis/shares.h"
#include "common/terminal.h"
#include "symbols/names.h"

enum { ARENA_ALIGN = 16, LANES = 16 };

typedef struct {
    uint64_t size;
    uint64_t serial; // among its site's blocks, from 1; 0 once freed
    uint32_t site, frame, thread;
    uint32_t align;
} block;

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
    profile *run;
    site_stack *stacks;
    site_state *states;
    GArray *blocks;
    GArray *frame_sites;        // the indices of the sites that have a part in the open frame
    GArray *candidates;         // for shares_keep
    frame_figures frame;        // the open one
    uint32_t end;               // the number of frames to read
    bool is_startup, is_judged; // neither holds in the shutdown
} meter;

static uint64_t padded_size(const block *which) {
    uint64_t align = MAX(which->align, ARENA_ALIGN);
    return (which->size + align - 1) & ~(align - 1);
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
static site_figures *count_call(meter *m, const trace_event *event) {
    site_stack *stack = &m->stacks[event->stack];
    stack->allocs += m->is_judged;
    stack->startup_allocs += m->is_startup;
    site_state *state = state_in_frame(m, stack->site);
    state->allocs++;
    state->bytes += event->size;
    state->ns += event->ns;

    site_figures *figures = &profile_site(m->run, stack->site)->figures;
    if (!m->is_judged)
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

// Charges a block's present size to its site.
static void hold(meter *m, const block *held) {
    site_state *state = state_in_frame(m, held->site);
    state->arena_bytes += padded_size(held);
    burst *lane = &state->bursts[held->thread % LANES];
    lane->bytes += padded_size(held);
    state->live_bytes += padded_size(held);
    site_figures *figures = &profile_site(m->run, held->site)->figures;
    if (m->is_judged) {
        figures->largest_block = MAX(figures->largest_block, held->size);
        figures->peak_burst_bytes = MAX(figures->peak_burst_bytes, lane->bytes);
    } else if (m->is_startup) {
        figures->largest_in_startup = MAX(figures->largest_in_startup, held->size);
    } else {
        return;
    }
    figures->peak_live = MAX(figures->peak_live, state->live);
    figures->peak_live_bytes = MAX(figures->peak_live_bytes, state->live_bytes);
}

static void on_alloc(meter *m, const trace_event *event) {
    count_call(m, event)->blocks += m->is_judged;
    uint32_t index = m->stacks[event->stack].site;
    site_state *state = &m->states[index];
    state->live++;
    state->bursts[event->thread % LANES].live++;
    state->fresh_size = event->size;
    if (event->block >= m->blocks->len)
        g_array_set_size(m->blocks, event->block + 1);
    block *made = &g_array_index(m->blocks, block, event->block);
    *made = (block){event->size, ++state->newest, index, m->run->frames->len, event->thread, event->align};
    hold(m, made);
}

static void on_resize(meter *m, const trace_event *event) {
    block *resized = &g_array_index(m->blocks, block, event->block);
    count_call(m, event)->growths += m->is_judged && event->size > resized->size;
    m->states[resized->site].live_bytes -= padded_size(resized);
    resized->size = event->size;
    hold(m, resized);
}

// A vector grows by making a block of 1.5 or 2 times the size, and then freeing the old one.
static bool is_vector_growth(uint64_t old_size, uint64_t new_size) {
    return new_size > old_size + old_size / 4 && new_size <= 2 * old_size + old_size / 2;
}

static void on_free(meter *m, const trace_event *event) {
    block *freed = &g_array_index(m->blocks, block, event->block);
    site_state *state = state_in_frame(m, freed->site);
    state->ns += event->ns;
    state->live--;
    burst *lane = &state->bursts[freed->thread % LANES];
    if (--lane->live == 0)
        lane->bytes = 0;
    state->live_bytes -= padded_size(freed);
    site *owner = profile_site(m->run, freed->site);
    m->frame.frees += !owner->is_ignored;

    site_figures *figures = &owner->figures;
    if (m->is_judged && state->allocs > 0 && freed->serial != state->newest)
        figures->growths += is_vector_growth(freed->size, state->fresh_size);
    if (m->is_judged && freed->frame >= m->run->startup_frames) {
        uint32_t life = m->run->frames->len - freed->frame;
        figures->lifetimes[bin_of(life, LIFETIME_BINS)]++;
        figures->longest_life = MAX(figures->longest_life, life);
        figures->out_of_order += freed->serial < state->youngest_freed;
        figures->is_freed_by_others |= event->thread != freed->thread;
    }
    state->youngest_freed = MAX(state->youngest_freed, freed->serial);
    state->fresh_size = 0;
    freed->serial = 0;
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
    m->frame.share_count = shares_keep(m->run, m->candidates);
}

static void add_to_site(const meter *m, site_figures *figures, const site_state *state) {
    figures->startup_allocs += m->is_startup ? state->allocs : 0;
    figures->startup_bytes += m->is_startup ? state->bytes : 0;
    if (!m->is_judged)
        return;
    figures->bytes += state->bytes;
    figures->allocator_ns += state->ns;
    figures->peak_frame_bytes = MAX(figures->peak_frame_bytes, state->arena_bytes);
    if (state->allocs > 0) {
        tally_add(&figures->allocs_by_frame, state->allocs);
        tally_add(&figures->bytes_by_frame, state->bytes);
        figures->active_frames++;
        figures->last_frame = m->run->frames->len;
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

// Adds up the sites' parts in the open frame, and returns it.
static frame_figures close_frame(meter *m) {
    frame_figures frame = m->frame;
    uint64_t most_ns = 0;
    for (uint32_t i = 0; i < m->frame_sites->len; i++) {
        uint32_t index = g_array_index(m->frame_sites, uint32_t, i);
        site_state *state = &m->states[index];
        site *owner = profile_site(m->run, index);
        add_to_site(m, &owner->figures, state);
        add_to_frame(&frame, owner, state);
        if (state->ns > most_ns && !owner->is_ignored) {
            most_ns = state->ns;
            frame.slowest_site = index;
        }
        state->allocs = state->bytes = state->ns = state->arena_bytes = 0;
        for (burst *lane = state->bursts; lane < state->bursts + LANES; lane++)
            lane->bytes = 0;
        state->is_in_frame = false;
    }
    g_array_set_size(m->frame_sites, 0);
    m->frame = (frame_figures){.first_share = m->run->shares->len};
    return frame;
}

static void add_sample(meter *m, const trace_sample *sample) {
    GArray *allocators = m->run->allocators;
    if (sample->allocator >= allocators->len)
        g_array_set_size(allocators, sample->allocator + 1);
    allocator_figures *figures = &g_array_index(allocators, allocator_figures, sample->allocator);
    if (!figures->samples) {
        figures->name = intern_printable(sample->name);
        figures->samples = g_array_new(FALSE, FALSE, sizeof(allocator_sample));
    }
    allocator_sample kept = {m->run->frames->len, sample->used,      sample->peak,
                             sample->failures,    sample->overflows, sample->overflow_peak};
    g_array_append_val(figures->samples, kept);
    figures->unit = sample->unit;
    figures->capacity = sample->capacity ? sample->capacity : figures->capacity; // 0 once it is destroyed
    if (!m->is_judged)
        return;
    figures->peak = MAX(figures->peak, sample->peak);
    figures->wanted = MAX(figures->wanted, sample->wanted);
    figures->refusals += sample->failures;
    figures->evictions += sample->evictions;
    figures->overflows += sample->overflows;
    figures->overflow_peak = MAX(figures->overflow_peak, sample->overflow_peak);
}

static void count_survivors(meter *m) {
    for (uint32_t i = 0; i < m->blocks->len; i++) {
        const block *live = &g_array_index(m->blocks, block, i);
        if (live->serial == 0 || live->frame < m->run->startup_frames)
            continue;
        site_figures *figures = &profile_site(m->run, live->site)->figures;
        figures->never_freed++;
        figures->longest_life = MAX(figures->longest_life, m->run->frames->len - live->frame);
        figures->out_of_order += live->serial < m->states[live->site].youngest_freed;
    }
}

// A trace without frames is all start-up.
static void open_frame(meter *m) {
    uint32_t frame = m->run->frames->len;
    m->is_startup = frame < m->run->startup_frames || m->end == 0;
    m->is_judged = !m->is_startup && frame < m->end;
}

static void on_frame(meter *m, const trace_frame *ended) {
    for (uint32_t i = 0; i < ended->sample_count; i++)
        add_sample(m, &ended->samples[i]);
    keep_shares(m);
    frame_figures frame = close_frame(m);
    frame.ns = ended->ns;
    frame.page_faults = ended->page_faults;
    g_array_append_val(m->run->frames, frame);

    open_frame(m);
    if (m->run->frames->len == m->end)
        count_survivors(m);
}

// False for an event that the survey cannot have seen.
static bool take(meter *m, const trace_event *event) {
    bool is_surveyed = event->stack < m->run->survey.stacks->len;
    switch (event->kind) {
    case TRACE_ALLOC:
        if (is_surveyed)
            on_alloc(m, event);
        return is_surveyed;
    case TRACE_RESIZE:
        if (is_surveyed)
            on_resize(m, event);
        return is_surveyed;
    case TRACE_FREE:
        on_free(m, event);
        break;
    case TRACE_FRAME:
        on_frame(m, event->frame);
        break;
    }
    return true;
}

static bool is_past_range(const meter *m) {
    return m->run->frames->len == m->end && m->end < profile_played_frames(m->run);
}

// A trace may define an allocator that no frame samples.
static void drop_unsampled(GArray *allocators) {
    for (unsigned i = allocators->len; i-- > 0;)
        if (!g_array_index(allocators, allocator_figures, i).samples)
            g_array_remove_index(allocators, i);
}

bool measure_profile(profile *run, const char *path, site_stack *stacks, uint32_t end) {
    trace_pass pass;
    if (!pass_begin(&pass, path, "Following the blocks"))
        return false;
    g_autofree site_state *states = g_new0(site_state, run->sites->len);
    g_autoptr(GArray) blocks = g_array_new(FALSE, TRUE, sizeof(block));
    g_autoptr(GArray) frame_sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(site_share));
    meter m = {run, stacks, states, blocks, frame_sites, candidates, .end = end};
    open_frame(&m);

    // A recording that is still under way has grown since the survey.
    uint64_t left = run->survey.events;
    for (trace_event event; left > 0 && !is_past_range(&m) && pass_next(&pass, &event) && take(&m, &event);)
        left--;
    run->shutdown = close_frame(&m);
    drop_unsampled(run->allocators);
    if (!pass_end(&pass))
        return false;
    bool is_unchanged = is_past_range(&m) || (left == 0 && run->frames->len == end);
    if (!is_unchanged)
        complain("%s changed while it was read.", intern_printable(path));
    return is_unchanged;
}
