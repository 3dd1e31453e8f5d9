// All that report, check and diff know of a trace. Its size follows frames and sites, not events.
#ifndef NEAP_TOOLS_PROFILE_H
#define NEAP_TOOLS_PROFILE_H

#include "analysis/history.h"
#include "analysis/site.h"
#include "analysis/spread.h"
#include "analysis/survey.h"

/// One site's part in one frame.
typedef struct {
    uint32_t site; ///< for profile_site
    uint32_t allocs;
    uint64_t bytes;
} site_share;

typedef struct {
    uint64_t ns, page_faults;
    uint64_t allocs, bytes; ///< resizes included
    uint64_t frees, allocator_ns;
    uint64_t live_bytes, peak_live_bytes; ///< at its end, and at its highest moment
    uint64_t game_allocs, driver_allocs;  ///< the two parts of allocs
    uint64_t driver_ns;                   ///< the graphics driver's part of allocator_ns
    uint64_t ignored_allocs;              ///< in no other figure
    uint32_t first_share, share_count;    ///< for profile_share
    uint32_t slowest_site;                ///< with the most allocator time, if there is any
    uint64_t resident_bytes, cpu_ns;      ///< as in trace_frame: 0 if not known
    /// The heap's share is `work_heap_ns / work_ns`. With `cpu_ns` these are of the thread that ended the
    /// frame, and without it they are `ns`, `allocator_ns` and `driver_ns`.
    uint64_t work_ns, work_heap_ns, work_driver_ns;
} frame_figures;

typedef struct {
    uint32_t frame;
    uint64_t used, peak, refusals, overflows, overflow_peak;
} allocator_sample;

/// One of the program's neap allocators, after the start-up.
typedef struct {
    const char *name;
    neap_unit unit;
    uint64_t capacity;                    ///< the last that it had
    uint64_t peak, wanted, overflow_peak; ///< since its init, which may lie in the start-up
    uint64_t refusals, evictions, overflows;
    GArray *samples; ///< of allocator_sample, the start-up's too
} allocator_figures;

typedef struct {
    uint32_t frames;
    spread ns, page_faults, allocs, bytes, allocator_ns, game_allocs, driver_allocs;
    spread live_bytes;
    uint64_t blocks, died_in_frame, driver_ns, ignored_allocs;
    spread resident_bytes, cpu_ns; ///< of the frames that have them; all zeros if none does
    spread work_ns, work_heap_ns, work_driver_ns;
    uint64_t stalls, stalled_ns; ///< calls whose time is in no other figure: see stalls.h
} frame_summary;

typedef struct {
    /// The start-up ends at the later of `skip` and `first`. Without either, survey_startup_frames decides.
    bool has_skip, has_first, has_last;
    uint32_t skip;
    uint64_t first, last;   ///< of --range
    uint64_t least_startup; ///< in frames, whatever the above say
    GPtrArray *wrappers;    ///< for role_of_call
    GPtrArray *debug_paths; ///< for symbol_search_new
    GPtrArray *ignores;     ///< patterns, or NULL
    bool ignores_driver;
    bool allocator_is_name;   ///< and so has no wildcards
    const char *allocator;    ///< the pattern of --allocator, or NULL
    const char *marked_range; ///< a --range with markers. A profile's own options have it as frames too
    bool keeps_history;       ///< which only the page needs
} profile_options;

typedef struct {
    const char *command;
    profile_options options; ///< its arrays are the caller's
    GPtrArray *notes;        ///< sentences that the user must see, such as that the trace was cut
    GPtrArray *doubts;       ///< those of the notes that say why the trace cannot vouch for these frames
    bool was_cut;
    uint32_t startup_frames; ///< at most frames->len
    GArray *frames;          ///< of frame_figures, the start-up's too, up to the last of --range
    frame_figures startup, shutdown;
    frame_summary summary;   ///< of the frames after the start-up
    GArray *allocators;      ///< of allocator_figures
    live_figures live;       ///< of all sites together
    uint32_t peak_frames[2]; ///< of LIVE_PEAK and LIVE_RUN_PEAK; in the shutdown, frames->len
    bool has_exit; ///< whether the program's exit was read, without which nothing is known to be never freed
    /// Of site *, by allocations after the start-up and then in it. It leaves out the start-up's minor sites.
    GPtrArray *ranked;
    GArray *sites, *shares;
    struct stack_table *by_stack; ///< see stack_meter.h
    struct fault_places *faults;  ///< see faults.h; NULL if the trace has no kernel events
    stack_history history;
    trace_survey survey;
    call_namer *namer;
} profile;

/// NULL, after a message, for an unusable trace. One without frames is all start-up. The arrays of `options`
/// outlast the profile.
profile *profile_read(const char *path, const profile_options *options);
void profile_free(profile *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile, profile_free)

/// Prints the notes to stderr.
void profile_warn(const profile *run);

/// The calls of one of a site's stacks, innermost first, as const call *. The caller unrefs the array.
GPtrArray *profile_stack(const profile *run, site_stack stack);

/// For a site without a name, the nearest function above it that has one, unless that is main; else NULL.
const char *profile_named_caller(const profile *run, const site *which);

static inline const frame_figures *profile_frame(const profile *run, uint32_t frame) {
    return &g_array_index(run->frames, frame_figures, frame);
}

/// All the frames of the trace, whatever --range says.
static inline uint32_t profile_played_frames(const profile *run) {
    return run->survey.frame_allocs->len;
}

static inline site *profile_site(const profile *run, uint32_t index) {
    return &g_array_index(run->sites, site, index);
}

/// Whether a site is among the ranked ones, so that its `rank` means something.
static inline bool profile_ranks(const profile *run, const site *which) {
    return which->rank < run->ranked->len && g_ptr_array_index(run->ranked, which->rank) == which;
}

/// The `index`-th of a frame's `share_count` busiest sites, by allocations.
static inline site_share profile_share(const profile *run, const frame_figures *frame, uint32_t index) {
    return g_array_index(run->shares, site_share, frame->first_share + index);
}

static inline double per_frame(const profile *run, uint64_t total) {
    return (double)total / MAX(run->summary.frames, 1);
}

#endif
