// One side of a comparison: a trace, or the JSON that `neap report --json` made of one.
#ifndef NEAP_TOOLS_COMPARE_SIDE_H
#define NEAP_TOOLS_COMPARE_SIDE_H

#include "analysis/profile.h"

enum { PATH_DEPTH = 16, STRETCHES = 8 };

typedef struct {
    call at;
    bool is_driver;
    double allocs, bytes; ///< in a mean frame
    uint64_t min_size, max_size, active_frames;
    double startup_allocs;
    uint64_t path[PATH_DEPTH]; ///< call_key of the innermost calls of its busiest stack, then zeros
    // Only a trace gives these.
    steady_part steady_allocs, steady_bytes;
    double startup_bytes;
    uint32_t thread; ///< of its first allocation
} side_site;

typedef struct {
    double median, worst, total;
    double medians[STRETCHES], worsts[STRETCHES]; ///< of equal stretches of the frames, in order
} side_spread;

/// Live bytes at the frames' peak; those gained over the frames; the steady growth a frame; and
/// the slack (see growth_slack), by which two runs of one build may differ.
typedef enum { HELD_AT_PEAK, HELD_GROWTH, HELD_STEADY_RATE, HELD_SLACK, HELD_FIGURES } held_figure;

typedef struct {
    call at;
    bool is_driver;
    double amounts[HELD_FIGURES];
} side_holder;

typedef struct {
    const char *command; ///< interned
    uint64_t frames, startup_frames;
    side_spread allocs, game_allocs, driver_allocs, bytes, allocator_ns, page_faults, ns;
    side_spread cpu_ns;  ///< zeros if the trace does not have it
    GArray *sites;       ///< of side_site: those that allocate after the start-up
    GHashTable *loaders; ///< the start-up's allocations, of the other sites, by call_name
    GHashTable *builds;  ///< each module's build id or fingerprint by its path, interned; may be empty

    bool has_live; ///< the first release's reports have none of what follows
    double live[HELD_FIGURES];
    GArray *holders;         ///< of side_holder: the sites that a report lists
    double unlisted_at_peak; ///< the most that any other site may have held
} side;

/// Prints the file's notes. False, after a message, for an unusable file or one with no frames to compare.
/// side_clear is due either way.
bool side_read(side *result, const char *path, const profile_options *options);

void side_of_profile(side *result, const profile *run);

/// Takes the arguments of spread_of.
side_spread side_spread_of(const uint64_t *values, size_t stride, uint32_t first, uint32_t end);

/// Notes a site that allocates only in the start-up. A report has only the busiest of those.
void side_add_loader(side *result, const call *at, uint64_t allocs);

void side_clear(side *result);

/// The same for one place in two recordings of one build, wherever it is installed.
static inline uint64_t call_key(const call *which) {
    return (uint64_t)g_str_hash(base_name(which->module)) << 32 ^ which->offset;
}

#endif
