#include "diff/noise.h"

#include <math.h>

enum { DEVIATIONS = 3, BURST_ALLOCS = 50, BURST_BYTES = 4 << 20, HELD_MARGIN = 64 << 10 };

static const double MACHINE_DRIFT = 0.25, SITE_DRIFT = 0.1, PEAK_DRIFT = 0.05;

static double relative_change(double before, double after) {
    return before == after ? 0 : fabs(after - before) / MAX(before, after);
}

static bool is_doubled_or_halved(double before, double after) {
    return relative_change(before, after) >= 0.5;
}

// A change in the program shows all through the run. Chance goes one way here, and the other way there.
static bool holds_throughout(const double before[], const double after[], double direction, double least) {
    unsigned with = 0, against = 0;
    for (unsigned i = 0; i < STRETCHES; i++) {
        double moved = (after[i] - before[i]) * direction;
        with += moved > 0 && relative_change(before[i], after[i]) >= least;
        against += moved < 0;
    }
    return against == 0 && with >= (least > 0 ? STRETCHES : STRETCHES / 2);
}

static noise_verdict noise_by_stretches(const side_spread *before, const side_spread *after, double least) {
    return (noise_verdict){
        !holds_throughout(before->medians, after->medians, after->median - before->median, least),
        !holds_throughout(before->worsts, after->worsts, after->worst - before->worst, least)};
}

// A hitch that came or went is in one frame only.
static noise_verdict program_noise(const side_spread *before, const side_spread *after) {
    noise_verdict noise = noise_by_stretches(before, after, 0);
    noise.in_median &= !is_doubled_or_halved(before->median, after->median);
    noise.in_worst &= !is_doubled_or_halved(before->worst, after->worst);
    return noise;
}

static bool is_same_program(const side sides[2]) {
    GHashTableIter builds;
    g_hash_table_iter_init(&builds, sides[NEW].builds);
    for (void *path, *build; g_hash_table_iter_next(&builds, &path, &build);)
        if (g_hash_table_lookup(sides[OLD].builds, path) != build)
            return false;
    return g_hash_table_size(sides[NEW].builds) > 0 && sides[OLD].command == sides[NEW].command;
}

noise_verdict figure_noise(const side sides[2], const side_spread *before, const side_spread *after,
                           figure_kind kind) {
    if (kind == DECIDED_BY_PROGRAM)
        return program_noise(before, after);
    const side_spread *old_work = &sides[OLD].allocs, *new_work = &sides[NEW].allocs;
    // A busy machine slows every stretch alike. Only a program that is known to be the same gives that away.
    bool is_same = is_same_program(sides) && !is_doubled_or_halved(old_work->median, new_work->median);
    noise_verdict noise =
        is_same ? (noise_verdict){true, true} : noise_by_stretches(before, after, MACHINE_DRIFT);
    bool follows_a_hitch = is_doubled_or_halved(old_work->worst, new_work->worst) &&
                           is_doubled_or_halved(before->worst, after->worst) &&
                           (after->worst > before->worst) == (new_work->worst > old_work->worst);
    noise.in_worst &= is_same || !follows_a_hitch;
    return noise;
}

static bool is_constant(const side *run, const side_site *which) {
    return which->allocs == 0 ||
           (which->active_frames == run->frames && fabs(which->allocs - round(which->allocs)) < 1e-6);
}

// Of a figure in a mean frame. The fewer frames a site is active in, the more its total is up to chance.
static bool is_within_chance(double before, double after, double active_frames, double least_burst) {
    return relative_change(before, after) <= SITE_DRIFT + DEVIATIONS / sqrt(active_frames) &&
           !(is_doubled_or_halved(before, after) && fabs(after - before) >= least_burst);
}

bool is_site_noise(const side sides[2], const change *which) {
    const side_site *before = &which->sides[OLD], *after = &which->sides[NEW];
    bool has_one_size = before->min_size == before->max_size && after->min_size == after->max_size;
    if (is_constant(&sides[OLD], before) && is_constant(&sides[NEW], after) &&
        (before->allocs != after->allocs || has_one_size))
        return false;
    double active_frames = (double)MAX(MAX(before->active_frames, after->active_frames), 1);
    double frames = (double)MIN(sides[OLD].frames, sides[NEW].frames);
    return is_within_chance(before->allocs, after->allocs, active_frames, BURST_ALLOCS / frames) &&
           is_within_chance(before->bytes, after->bytes, active_frames, BURST_BYTES / frames);
}

bool is_held_noise(const side sides[2], const double before[], const double after[], held_figure figure) {
    double slack = MAX(before[HELD_SLACK], after[HELD_SLACK]);
    if (figure == HELD_STEADY_RATE && slack > 0) // growth is steady until the collector runs
        figure = HELD_GROWTH;
    double frames = figure == HELD_STEADY_RATE ? (double)MAX(sides[OLD].frames, sides[NEW].frames) : 1;
    double drift =
        MAX(fabs(before[figure]), fabs(after[figure])) * (figure == HELD_AT_PEAK ? PEAK_DRIFT : SITE_DRIFT);
    return (fabs(after[figure] - before[figure]) - drift) * frames <= HELD_MARGIN + slack;
}
