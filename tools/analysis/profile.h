// All that report, check and diff know of a trace. Its size follows frames and sites, not events.
#ifndef NEAP_TOOLS_PROFILE_H
#define NEAP_TOOLS_PROFILE_H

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
    uint64_t driver_allocs, driver_bytes; ///< the graphics driver's part of allocs and bytes
    uint32_t first_share, share_count;    ///< for profile_share
    uint32_t slowest_site;                ///< with the most allocator time, if there is any
} frame_figures;

typedef struct {
    uint32_t frame;
    uint64_t used, peak, refusals;
} allocator_sample;

/// One of the program's neap allocators, after the start-up.
typedef struct {
    const char *name;
    neap_unit unit;
    uint64_t capacity;     ///< the last that it had
    uint64_t peak, wanted; ///< since its init, which may lie in the start-up
    uint64_t refusals, evictions;
    GArray *samples; ///< of allocator_sample, the start-up's too
} allocator_figures;

typedef struct {
    uint32_t frames;
    spread ns, page_faults, allocs, bytes, allocator_ns, driver_allocs;
    uint64_t blocks, died_in_frame;
} frame_summary;

typedef struct {
    const char *command;
    GPtrArray *notes; ///< sentences that the user must see, such as that the trace was cut
    bool was_cut;
    uint32_t startup_frames; ///< at most frames->len
    GArray *frames;          ///< of frame_figures, the start-up's too
    frame_figures startup, shutdown;
    frame_summary summary; ///< of the frames after the start-up
    GArray *allocators;    ///< of allocator_figures
    /// Of site *, by allocations after the start-up and then in it. It leaves out the start-up's minor sites.
    GPtrArray *ranked;
    GArray *sites, *shares;
    trace_survey survey;
    call_namer *namer;
} profile;

typedef struct {
    bool has_skip; ///< otherwise survey_startup_frames decides
    uint32_t skip;
    GPtrArray *wrappers;    ///< for role_of_call; outlasts the profile
    GPtrArray *debug_paths; ///< for symbol_search_new; so does this
} profile_options;

/// NULL, after a message, for an unusable trace. One without frames is all start-up.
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

static inline site *profile_site(const profile *run, uint32_t index) {
    return &g_array_index(run->sites, site, index);
}

/// The `index`-th of a frame's `share_count` busiest sites, by allocations.
static inline site_share profile_share(const profile *run, const frame_figures *frame, uint32_t index) {
    return g_array_index(run->shares, site_share, frame->first_share + index);
}

static inline double per_frame(const profile *run, uint64_t total) {
    return (double)total / MAX(run->summary.frames, 1);
}

#endif
