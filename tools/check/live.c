#include "check/live.h"

#include "analysis/growth.h"
#include "analysis/live.h"
#include "analysis/words.h"
#include "check/verdict.h"
#include "compare/holders.h"

enum { LISTED_SITES = 5 };

// ---- Budgets ----

static void put_holders(const profile *run, live_measure measure) {
    g_autoptr(GPtrArray) holders = live_holders(run, measure);
    for (unsigned i = 0; i < MIN(holders->len, LISTED_SITES); i++) {
        const site *holder = g_ptr_array_index(holders, i);
        printf("%18s  %s", AS_BYTES(live_amount(&holder->live, measure)),
               site_label(&holder->at, holder->is_driver));
        if (holder->live.steady_rate > 0)
            printf("  (grows steadily, by %s a frame)", AS_BYTES(holder->live.steady_rate));
        putchar('\n');
    }
    if (holders->len > LISTED_SITES)
        printf("      and %s, which `neap report --live` lists\n",
               AS_COUNT_OF(holders->len - LISTED_SITES, "more site"));
}

int check_max_live(const profile *run, uint64_t limit) {
    uint64_t peak = run->live.held[LIVE_PEAK].bytes, run_peak = run->live.held[LIVE_RUN_PEAK].bytes;
    int status = put_verdict(peak > limit);
    printf("live memory, budget %s: a peak of %s in frame %u", AS_COUNT(limit), AS_COUNT_OF(peak, "byte"),
           run->peak_frames[LIVE_PEAK]);
    if (peak > limit) {
        uint32_t first = run->startup_frames;
        while (first < run->peak_frames[LIVE_PEAK] && profile_frame(run, first)->peak_live_bytes <= limit)
            first++;
        printf(", first exceeded in frame %u\n", first);
        put_holders(run, LIVE_PEAK);
    } else if (run_peak > limit) {
        printf("\n      Not judged: the %s reached %s.\n",
               run->peak_frames[LIVE_RUN_PEAK] < run->startup_frames ? "start-up" : "shutdown",
               AS_COUNT_OF(run_peak, "byte"));
    } else {
        putchar('\n');
    }
    return status;
}

int check_max_growth(const profile *run, uint64_t limit) {
    uint64_t before = run->live.held[LIVE_BEFORE].bytes, after = run->live.held[LIVE_AFTER].bytes;
    bool is_over = after > before && after - before > limit;
    int status = put_verdict(is_over);
    printf("growth of live memory, budget %s: %s %s after frames %u to %u\n", AS_COUNT(limit),
           AS_COUNT_OF(MAX(before, after) - MIN(before, after), "byte"), after < before ? "less" : "more",
           run->startup_frames, run->frames->len - 1);
    if (is_over) {
        put_holders(run, LIVE_GROWTH);
    } else if (run->live.steady_rate * run->summary.frames > (double)limit) {
        printf("      Other sites freed enough to hide steady growth, which a longer run may show:\n");
        put_holders(run, LIVE_STEADY);
    }
    return status;
}

// ---- Baselines: docs/gate.md states the rules ----

static const double PEAK_FACTOR = 1.1, PEAK_MARGIN = 1 << 20;
static const double GROWTH_FACTOR = 1.5, GROWTH_MARGIN = 64 << 10;

static int check_peak(const side sides[2], const profile *run, double slowdown, uint64_t allowed_frames) {
    const double *old = sides[OLD].live;
    double extra_frames = MAX(0, (double)sides[NEW].frames * slowdown - (double)sides[OLD].frames);
    double expected = old[HELD_AT_PEAK] + old[HELD_SLACK] + old[HELD_STEADY_RATE] * extra_frames;
    double limit = expected * PEAK_FACTOR + PEAK_MARGIN;
    uint64_t frames_over = 0;
    for (uint32_t i = run->startup_frames; i < run->frames->len; i++)
        frames_over += (double)profile_frame(run, i)->peak_live_bytes > limit;

    int status = put_verdict(frames_over > allowed_frames);
    printf("peak of live memory: %s in frame %u; it was %s, which allows %s\n",
           AS_BYTES(sides[NEW].live[HELD_AT_PEAK]), run->peak_frames[LIVE_PEAK], AS_BYTES(old[HELD_AT_PEAK]),
           AS_BYTES(limit));
    g_autoptr(GArray) holders = paired_holders(sides, HELD_AT_PEAK);
    for (unsigned i = 0; status != 0 && i < MIN(holders->len, LISTED_SITES); i++) {
        const holder_change *next = &g_array_index(holders, holder_change, i);
        if (holder_rise(next, HELD_AT_PEAK) > 0 && (i == 0 || is_peak_change_known(sides, next)))
            printf("%18s  more at %s\n", AS_BYTES(holder_rise(next, HELD_AT_PEAK)),
                   site_label(&next->largest.at, next->largest.is_driver));
    }
    return status;
}

// Growth that is barely steady in one recording may not be so in the next. So the new side counts only what
// is steady, and the baseline all that it gained.
static bool grows_faster(const side sides[2], const double before[], const double after[], double slowdown) {
    double old_frames = (double)sides[OLD].frames, new_frames = (double)sides[NEW].frames;
    double gained = before[HELD_GROWTH] + before[HELD_SLACK];
    double old_rate = MAX(before[HELD_STEADY_RATE], gained / old_frames);
    double expected = MAX(gained, old_rate * new_frames * slowdown);
    return after[HELD_STEADY_RATE] * new_frames > expected * GROWTH_FACTOR + GROWTH_MARGIN;
}

// A function that the baseline lacks may only have a new name, so then the whole must grow faster too.
static bool is_worse_grower(const side sides[2], const holder_change *which, double slowdown) {
    const double *old = sides[OLD].live;
    double all_before[HELD_FIGURES] = {
        [HELD_STEADY_RATE] = old[HELD_STEADY_RATE], [HELD_SLACK] = old[HELD_SLACK]};
    return grows_faster(sides, which->amounts[OLD], which->amounts[NEW], slowdown) &&
           (which->is_on[OLD] || grows_faster(sides, all_before, sides[NEW].live, slowdown));
}

static int check_growth(const side sides[2], double slowdown) {
    if (MIN(sides[OLD].frames, sides[NEW].frames) < GROWTH_PARTS) {
        printf("      Not compared: steady growth, which takes %d frames on each side to tell.\n",
               GROWTH_PARTS);
        return 0;
    }
    g_autoptr(GArray) holders = paired_holders(sides, HELD_STEADY_RATE);
    g_autoptr(GPtrArray) worse = g_ptr_array_new();
    for (unsigned i = 0; i < holders->len; i++)
        if (is_worse_grower(sides, &g_array_index(holders, holder_change, i), slowdown))
            g_ptr_array_add(worse, &g_array_index(holders, holder_change, i));

    int status = put_verdict(worse->len > 0);
    printf("steady growth: %s a frame; it was %s\n", AS_BYTES(sides[NEW].live[HELD_STEADY_RATE]),
           AS_BYTES(sides[OLD].live[HELD_STEADY_RATE]));
    for (unsigned i = 0; i < MIN(worse->len, LISTED_SITES); i++) {
        const holder_change *next = g_ptr_array_index(worse, i);
        printf("%18s  a frame, where it was %s, at %s\n", AS_BYTES(next->amounts[NEW][HELD_STEADY_RATE]),
               AS_BYTES(next->amounts[OLD][HELD_STEADY_RATE]),
               site_label(&next->largest.at, next->largest.is_driver));
    }
    if (worse->len > LISTED_SITES)
        printf("      and %s\n", AS_COUNT_OF(worse->len - LISTED_SITES, "more site"));
    return status;
}

int check_live_against(const side sides[2], const profile *run, double slowdown, uint64_t allowed_frames) {
    if (!sides[OLD].has_live) {
        printf(
            "      Not compared: the peak and growth of live memory, which the baseline lacks. Save it again "
            "with this neap.\n");
        return 0;
    }
    int peak = check_peak(sides, run, slowdown, allowed_frames), growth = check_growth(sides, slowdown);
    return MAX(peak, growth);
}
