// Follows the live bytes of each site and of the whole program. Each event takes constant time.
#include "analysis/growth.h"
#include "analysis/listener.h"

// LIVE_PEAK and LIVE_RUN_PEAK.
enum { PEAKS = 2 };

// A growing heap sets a new peak with each allocation, which is too often to copy what every site holds. So
// the peaks are numbered, and a site saves its holding just before it first changes after the latest one.
typedef struct {
    uint64_t peak_number;
    holding held;
} saved_holding;

typedef struct {
    holding held;
    saved_holding saved[PEAKS];
    uint32_t changed_frame; // `held` has been the same at the end of this frame and of each since
    bool is_ignored;
    growth_record growth;
} holder;

typedef struct {
    playback *now;
    holder *holders; // by site
    uint64_t bytes, frame_peak;
    uint64_t peak_bytes[PEAKS], peak_number[PEAKS];
} meter;

// Notes what a site held at the end of the judged frames that lie between its last change and `frame`.
static void note_frames_before(const playback *now, holder *who, uint32_t frame) {
    uint32_t startup = now->run->startup_frames, first = MAX(who->changed_frame, startup);
    if (first < frame)
        growth_note(&who->growth, who->held.bytes, first - startup, frame - 1 - startup, now->end - startup);
    who->changed_frame = frame;
}

static holding held_at_peak(const meter *m, const holder *who, live_measure peak) {
    return who->saved[peak].peak_number == m->peak_number[peak] ? who->saved[peak].held : who->held;
}

static void set_peak(meter *m, live_measure peak) {
    m->peak_bytes[peak] = m->bytes;
    m->peak_number[peak]++;
    m->now->run->peak_frames[peak] = m->now->frame;
}

// `bytes` and `blocks` are differences, which wrap around to go down.
static inline void change(meter *m, uint32_t site_index, uint64_t bytes, uint64_t blocks) {
    holder *who = &m->holders[site_index];
    if (who->is_ignored)
        return;
    if (who->changed_frame != m->now->frame)
        note_frames_before(m->now, who, m->now->frame);
    for (unsigned peak = 0; peak < PEAKS; peak++)
        if (who->saved[peak].peak_number != m->peak_number[peak])
            who->saved[peak] = (saved_holding){m->peak_number[peak], who->held};
    who->held.bytes += bytes;
    who->held.blocks += blocks;
    m->bytes += bytes;
    if (m->bytes <= m->frame_peak)
        return;
    m->frame_peak = m->bytes;
    if (m->bytes > m->peak_bytes[LIVE_RUN_PEAK])
        set_peak(m, LIVE_RUN_PEAK);
    if (m->bytes > m->peak_bytes[LIVE_PEAK] && m->now->is_judged)
        set_peak(m, LIVE_PEAK);
}

static void add_block(const playback *now, live_measure set, const live_block *block) {
    site *owner = profile_site(now->run, block->site);
    if (owner->is_ignored)
        return;
    owner->live.held[set].bytes += block->size;
    owner->live.held[set].blocks++;
}

static void on_alloc(void *self, const trace_event *event, const live_block *made) {
    change(self, made->site, event->size, 1);
}

static void on_resize(void *self, const trace_event *event, const live_block *resized) {
    change(self, resized->site, event->size - resized->size, 0);
}

static void on_free(void *self, const trace_event *event, const live_block *freed) {
    (void)event;
    meter *m = self;
    change(m, freed->site, 0 - freed->size, UINT64_MAX);
    if (freed->frame < m->now->run->startup_frames && m->now->is_judged)
        add_block(m->now, LIVE_FREED, freed);
}

static void keep_holdings(const meter *m, live_measure set) {
    for (uint32_t i = 0; i < m->now->run->sites->len; i++)
        profile_site(m->now->run, i)->live.held[set] = m->holders[i].held;
}

static void end_last_frame(meter *m) {
    const playback *now = m->now;
    uint32_t frames = now->end - now->run->startup_frames;
    keep_holdings(m, LIVE_AFTER);
    for (const live_block *block = now->blocks; block && block < now->blocks + now->block_count; block++)
        if (block->serial != 0 && block->frame >= now->run->startup_frames)
            add_block(now, LIVE_KEPT, block);
    for (uint32_t i = 0; i < now->run->sites->len; i++) {
        live_figures *live = &profile_site(now->run, i)->live;
        note_frames_before(now, &m->holders[i], now->end);
        bool gained_blocks = live->held[LIVE_AFTER].blocks > MAX(live->held[LIVE_BEFORE].blocks, 1);
        live->steady_rate = growth_steady_rate(&m->holders[i].growth, frames, gained_blocks);
        live->slack = growth_slack(&m->holders[i].growth, frames);
    }
}

static void on_frame(void *self, const trace_frame *ended) {
    (void)ended;
    meter *m = self;
    playback *now = m->now;
    now->figures.live_bytes = m->bytes;
    now->figures.peak_live_bytes = m->frame_peak;
    m->frame_peak = m->bytes;
    if (now->frame + 1 == now->run->startup_frames) {
        keep_holdings(m, LIVE_BEFORE);
        set_peak(m, LIVE_PEAK); // the frames begin with this much
        now->run->peak_frames[LIVE_PEAK]++;
    }
    if (now->frame + 1 == now->end)
        end_last_frame(m);
}

static void *begin(playback *now) {
    meter *m = g_new(meter, 1);
    *m = (meter){.now = now, .holders = g_new0(holder, now->run->sites->len)};
    for (uint32_t i = 0; i < now->run->sites->len; i++) {
        m->holders[i].is_ignored = profile_site(now->run, i)->is_ignored;
        growth_init(&m->holders[i].growth);
    }
    return m;
}

static void add_to_total(live_figures *total, const live_figures *live) {
    for (unsigned set = 0; set < LIVE_SETS; set++) {
        total->held[set].bytes += live->held[set].bytes;
        total->held[set].blocks += live->held[set].blocks;
    }
    total->steady_rate += live->steady_rate;
    total->slack += live->slack;
}

static bool is_in_module(const trace_reader *reader, trace_place place, const char *prefix) {
    return place.module != TRACE_NO_MODULE &&
           g_str_has_prefix(base_name(trace_get_module(reader, place.module).path), prefix);
}

// libstdc++ takes one block as it is loaded, from which to throw when memory runs out, and keeps it on
// purpose.
static bool is_exception_reserve(const trace_reader *reader, const live_block *block) {
    trace_stack stack = trace_get_stack(reader, block->stack);
    return stack.depth >= 2 && is_in_module(reader, stack.places[0], "libstdc++.so") &&
           is_in_module(reader, stack.places[1], "ld-linux");
}

static void end(void *self) {
    meter *m = self;
    profile *run = m->now->run;
    run->has_exit = trace_get_info(run->survey.reader)->ending == TRACE_EXITED &&
                    m->now->end == profile_played_frames(run);
    for (uint32_t i = 0; run->has_exit && i < m->now->block_count; i++) {
        const live_block *block = &m->now->blocks[i];
        if (block->serial != 0 && !is_exception_reserve(run->survey.reader, block))
            add_block(m->now, LIVE_NEVER_FREED, block);
    }
    for (uint32_t i = 0; i < run->sites->len; i++) {
        live_figures *live = &profile_site(run, i)->live;
        live->held[LIVE_PEAK] = held_at_peak(m, &m->holders[i], LIVE_PEAK);
        live->held[LIVE_RUN_PEAK] = held_at_peak(m, &m->holders[i], LIVE_RUN_PEAK);
        add_to_total(&run->live, live);
    }
    g_free(m->holders);
    g_free(m);
}

const listener live_listener = {
    .begin = begin, .alloc = on_alloc, .resize = on_resize, .free = on_free, .frame = on_frame, .end = end};
