// Two recordings of one build differ: timers fire in other frames, threads load at their own pace, and a
// driver compiles shaders only while its cache is cold. So a site is judged twice: closely by its ordinary
// frames, and loosely with its bursts. docs/gate.md states the rules.
#include "check/baseline.h"

#include "analysis/words.h"
#include "check/live.h"
#include "check/verdict.h"
#include "common/terminal.h"
#include "compare/changes.h"

#include <math.h>

enum { LISTED_SITES = 20, DEVIATIONS = 3, BURST_FACTOR = 2, BURST_ALLOCS = 50, BURST_BYTES = 4 << 20 };

static const double DRIFT = 0.1; // of a figure that varies from frame to frame
static const double ROUNDING = 1e-6;
static const double LEAST_TIMED_NS = 0.5e9;

typedef struct {
    side sides[2];
    uint64_t allowed_frames;
    double slowdown; // at least 1
} comparison;

// The allocations or the bytes of one site, as totals over the new side's frames.
typedef struct {
    double expected, total, startup;
    steady_part steady;
    double least_burst;
} figure;

// Sound and fixed time steps go by the clock, so on a busy machine there is more of them in a frame. The time
// of a very short recording is mostly chance, or the very allocations that are in question.
static double slowdown_of(const side sides[2]) {
    if (sides[NEW].ns.total < LEAST_TIMED_NS || sides[OLD].ns.total < 1)
        return 1;
    return MAX(1, sides[NEW].ns.total / (double)sides[NEW].frames /
                      (sides[OLD].ns.total / (double)sides[OLD].frames));
}

static bool is_whole(double value) {
    return fabs(value - round(value)) < ROUNDING;
}

static bool is_constant(const comparison *given, const side_site *before, const side_site *after) {
    return before->active_frames == given->sides[OLD].frames && is_whole(before->allocs) &&
           after->steady_allocs.variance == 0;
}

// How many of the baseline's mean frames a site may equal in the new recording.
static double frames_to_expect(const comparison *given, const side_site *before, const side_site *after) {
    double old_frames = (double)given->sides[OLD].frames, new_frames = (double)given->sides[NEW].frames;
    if (before->allocs == 0 || is_constant(given, before, after))
        return new_frames;
    // A shorter recording may still hold all the frames in which the site was active.
    double was_active = (double)MAX(before->active_frames, 1), is_active = (double)after->active_frames;
    double frames = MAX(new_frames, old_frames * MIN(1, new_frames / was_active)) * given->slowdown;
    if (is_active >= new_frames / 2)
        return frames;
    // A library's thread, such as a sound mixer's, wakes in its own time.
    if (after->thread != 0 && is_system_module(after->at.module))
        frames = MAX(frames, old_frames * is_active / was_active * given->slowdown);
    // A cache that began to fill in the start-up goes on as the play happens to need it.
    return frames + MIN(frames, before->startup_allocs / before->allocs);
}

static bool is_steadily_higher(figure seen, bool is_exact) {
    if (seen.steady.total == 0)
        return false;
    double noise = is_exact ? ROUNDING : DRIFT + DEVIATIONS * sqrt(seen.steady.variance) / seen.steady.total;
    return seen.steady.total > seen.expected * (1 + noise);
}

// What a site did in the start-up it may do again, as when a level is loaded.
static bool has_larger_burst(figure seen) {
    return seen.total >= BURST_FACTOR * (seen.expected + seen.startup) + seen.least_burst;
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
    if (after->active_frames <= given->allowed_frames)
        return false;
    void *as_loader = g_hash_table_lookup(given->sides[OLD].loaders, call_name(&after->at));
    double loaded = before->allocs > 0 ? before->startup_allocs : (double)GPOINTER_TO_SIZE(as_loader);
    if (before->allocs == 0 && loaded == 0 && !after->is_driver && is_in_changed_code(given, &after->at))
        return true;

    double old_frames = frames_to_expect(given, before, after), frames = (double)given->sides[NEW].frames;
    figure allocs = {before->allocs * old_frames, after->allocs * frames, MAX(loaded, after->startup_allocs),
                     after->steady_allocs, BURST_ALLOCS};
    figure bytes = {before->bytes * old_frames, after->bytes * frames,
                    MAX(loaded * after->bytes / after->allocs, after->startup_bytes), after->steady_bytes,
                    BURST_BYTES};
    bool is_exact = is_constant(given, before, after);
    bool has_one_size = before->min_size == before->max_size && after->min_size == after->max_size;
    if (is_steadily_higher(allocs, is_exact) || is_steadily_higher(bytes, is_exact && has_one_size))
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
    comparison given = {.sides = {*baseline}, .allowed_frames = allowed_frames};
    side_of_profile(&given.sides[NEW], run);
    given.slowdown = slowdown_of(given.sides);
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
    if (given.slowdown > 1 + DRIFT)
        printf("      Frames took %s times as long as the baseline's, so sites that vary were allowed as "
               "much more.\n",
               AS_RATE(given.slowdown));
    if (run->startup_frames > baseline->startup_frames && !run->options.has_skip && !run->options.has_first)
        printf("      Not compared: frames %u to %u look like loading, though not in the baseline. --skip %u "
               "compares them.\n",
               (unsigned)baseline->startup_frames, run->startup_frames - 1,
               (unsigned)baseline->startup_frames);
    if (rare > 0)
        printf("      Too rare to tell from chance: %s that the baseline lacks. `neap diff` lists them.\n",
               AS_COUNT_OF(rare, "site"));
    int live = check_live_against(given.sides, run, given.slowdown, allowed_frames);
    side_clear(&given.sides[NEW]);
    return MAX(status, live);
}
