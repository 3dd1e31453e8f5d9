// Two recordings of one build differ: timers fire in other frames, threads load at their own pace, and a
// driver compiles shaders only while its cache is cold. So a site is judged twice: closely by its ordinary
// frames, and loosely with its bursts. docs/report.md states the rules.
#include "check/baseline.h"

#include "analysis/words.h"
#include "check/verdict.h"
#include "common/terminal.h"
#include "compare/changes.h"

#include <math.h>

enum { LISTED_SITES = 20, DEVIATIONS = 3, BURST_FACTOR = 2, BURST_ALLOCS = 50, BURST_BYTES = 4 << 20 };

static const double DRIFT = 0.1; // of a figure that varies from frame to frame
static const double ROUNDING = 1e-6;

typedef struct {
    side sides[2];
    uint64_t allowed_frames;
} comparison;

// The allocations or the bytes of one site, as totals over the new side's frames.
typedef struct {
    double expected, total, startup;
    steady_part steady;
    double least_burst;
} figure;

// A shorter recording may still hold all the frames in which the baseline's site was active.
static double frames_to_expect(const comparison *given, const side_site *before) {
    double old_frames = (double)given->sides[OLD].frames, new_frames = (double)given->sides[NEW].frames;
    return MAX(new_frames, old_frames * MIN(1, new_frames / (double)MAX(before->active_frames, 1)));
}

static bool is_steadily_higher(figure seen, bool is_constant) {
    if (seen.steady.total == 0)
        return false;
    double noise =
        is_constant ? ROUNDING : DRIFT + DEVIATIONS * sqrt(seen.steady.variance) / seen.steady.total;
    return seen.steady.total > seen.expected * (1 + noise);
}

// What a site did in the start-up it may do again, as when a level is loaded.
static bool has_larger_burst(figure seen) {
    return seen.total >= BURST_FACTOR * (seen.expected + seen.startup) + seen.least_burst;
}

static bool is_whole(double value) {
    return fabs(value - round(value)) < ROUNDING;
}

// A function of the user's own, in a module that the baseline had in another build or not at all.
static bool is_in_changed_code(const comparison *given, const call *at) {
    void *build = g_hash_table_lookup(given->sides[NEW].builds, at->module);
    if (!build || !at->source.function || is_system_module(at->module) ||
        g_hash_table_size(given->sides[OLD].builds) == 0)
        return false;
    GHashTableIter old_builds;
    g_hash_table_iter_init(&old_builds, given->sides[OLD].builds);
    for (void *old_build; g_hash_table_iter_next(&old_builds, NULL, &old_build);)
        if (old_build == build)
            return false;
    return true;
}

static bool is_worse(const comparison *given, const side_site *before, const side_site *after) {
    const side *old = &given->sides[OLD];
    if (after->active_frames <= given->allowed_frames)
        return false;
    double loaded = before->allocs > 0
                        ? before->startup_allocs
                        : (double)GPOINTER_TO_SIZE(g_hash_table_lookup(old->loaders, call_name(&after->at)));
    if (before->allocs == 0 && loaded == 0 && !after->is_driver && is_in_changed_code(given, &after->at))
        return true;

    double old_frames = frames_to_expect(given, before), frames = (double)given->sides[NEW].frames;
    // A cache that began to fill in the start-up goes on as the play happens to need it.
    if (before->allocs > 0 && (double)after->active_frames < frames / 2)
        old_frames += MIN(old_frames, loaded / before->allocs);
    figure allocs = {before->allocs * old_frames, after->allocs * frames, MAX(loaded, after->startup_allocs),
                     after->steady_allocs, BURST_ALLOCS};
    figure bytes = {before->bytes * old_frames, after->bytes * frames,
                    MAX(loaded * after->bytes / after->allocs, after->startup_bytes), after->steady_bytes,
                    BURST_BYTES};
    bool is_constant =
        before->active_frames == old->frames && is_whole(before->allocs) && allocs.steady.variance == 0;
    bool has_one_size = before->min_size == before->max_size && after->min_size == after->max_size;
    if (is_steadily_higher(allocs, is_constant) || is_steadily_higher(bytes, is_constant && has_one_size))
        return true;
    return given->allowed_frames == 0 && !after->is_driver &&
           (has_larger_burst(allocs) || has_larger_burst(bytes));
}

static void put_site(const side_site *before, const side_site *after) {
    printf("      %-5s  %s\n             ", before->allocs > 0 ? "worse" : "new",
           site_label(&after->at, after->is_driver));
    printf("allocations a frame: %s, of %s, in %s", AS_RATE(after->allocs), AS_BYTES(after->bytes),
           AS_COUNT_OF(after->active_frames, "frame"));
    if (before->allocs > 0)
        printf("; it was %s, of %s, in %s", AS_RATE(before->allocs), AS_BYTES(before->bytes),
               AS_COUNT(before->active_frames));
    putchar('\n');
}

int check_baseline(const side *baseline, const char *name, const profile *run, uint64_t allowed_frames) {
    comparison given = {{*baseline}, allowed_frames};
    side_of_profile(&given.sides[NEW], run);
    g_autoptr(GArray) changes = changed_sites(given.sides, 0);
    g_autoptr(GPtrArray) worse = g_ptr_array_new();
    unsigned rare = 0;
    for (unsigned i = 0; i < changes->len; i++) {
        change *next = &g_array_index(changes, change, i);
        if (is_worse(&given, &next->sides[OLD], &next->sides[NEW]))
            g_ptr_array_add(worse, next);
        else
            rare += next->sides[OLD].allocs == 0;
    }
    side_clear(&given.sides[NEW]);

    int status = put_verdict(worse->len > 0);
    printf("baseline %s: %s new or worse in frames %u to %u, against its %s\n", name,
           worse->len > 0 ? AS_COUNT_OF(worse->len, "site") : "no site", run->startup_frames,
           run->frames->len - 1, AS_COUNT_OF(baseline->frames, "frame"));
    for (unsigned i = 0; i < MIN(worse->len, LISTED_SITES); i++) {
        const change *next = g_ptr_array_index(worse, i);
        put_site(&next->sides[OLD], &next->sides[NEW]);
    }
    if (worse->len > LISTED_SITES)
        printf("      and %s\n", AS_COUNT_OF(worse->len - LISTED_SITES, "more site"));
    if (rare > 0)
        printf("      Too rare to tell from chance: %s that the baseline lacks. `neap diff` lists them.\n",
               AS_COUNT_OF(rare, "site"));
    return status;
}
