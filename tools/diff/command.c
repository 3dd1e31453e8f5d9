// neap diff: reads the arguments, and prints what changed between two runs.
#include "common/command.h"
#include "analysis/growth.h"
#include "analysis/options.h"
#include "analysis/words.h"
#include "common/arguments.h"
#include "common/terminal.h"
#include "compare/holders.h"
#include "diff/noise.h"

#include <math.h>

enum { OPTION_TOP = 0x100 };

typedef struct {
    profile_options profile;
    const char *paths[2];
    uint64_t top;
} request;

static const struct argp_option options[] = {
    {"top", OPTION_TOP, "N", 0, "List the N largest changes (default 20)", 0}, {0}};

static const char help[] =
    "Show what changed between two recordings, by call site, also across rebuilds.\v"
    "OLD and NEW are traces, or reports from `neap report --json`. Those hold their own names, so "
    "they still serve when the program that was recorded is gone. A change that could be chance is marked "
    "with ~.\n\n"
    "Examples:\n"
    "  neap diff before.neap after.neap\n"
    "  neap report main.neap --json > baseline.json\n"
    "  neap diff baseline.json branch.neap";

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    request *asked = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &asked->profile;
    else if (key == OPTION_TOP)
        asked->top = count_argument(state, "--top", argument);
    else
        return path_arguments(key, argument, state, asked->paths, 2);
    return 0;
}

// ---- Rows ----

static words signed_bytes(double bytes) {
    words result;
    g_snprintf(result.text, sizeof result.text, "%s%s", bytes < 0 ? "-" : "", AS_BYTES(fabs(bytes)));
    return result;
}

static void put_difference(double before, double after, words (*as)(double), bool is_noise) {
    words signed_words = {"0"};
    text_style colour = STYLE_PLAIN;
    if (after != before) {
        g_snprintf(signed_words.text, sizeof signed_words.text, "%s%c%s", is_noise ? "~" : "",
                   after > before ? '+' : '-', as(fabs(after - before)).text);
        colour = is_noise ? STYLE_DIM : after > before ? STYLE_RED : STYLE_GREEN;
    }
    printf(" %s%10s%s", style(stdout, colour), signed_words.text, style(stdout, STYLE_PLAIN));
}

static void put_pair(double before, double after, words (*as)(double), bool is_noise) {
    printf(" %10s %10s", as(before).text, as(after).text);
    put_difference(before, after, as, is_noise);
}

// ---- A frame ----

static void put_figure(const side sides[2], const char *title, const side_spread *before,
                       const side_spread *after, words (*as)(double), figure_kind kind) {
    noise_verdict noise = figure_noise(sides, before, after, kind);
    printf("  %-15s", title);
    put_pair(before->median, after->median, as, noise.in_median);
    printf("  ");
    put_pair(before->worst, after->worst, as, noise.in_worst);
    putchar('\n');
}

static void put_summary(const side sides[2]) {
    const side *before = &sides[OLD], *after = &sides[NEW];
    printf("%s against %s, without the start-ups. ~ marks a change that is within noise.\n\n",
           AS_COUNT_OF(before->frames, "old frame"), AS_COUNT_OF(after->frames, "new frame"));
    printf("%s%-17s%s %10s %10s %10s   %10s %10s %10s\n", style(stdout, STYLE_BOLD), "A frame",
           style(stdout, STYLE_PLAIN), "old median", "new", "change", "old worst", "new", "change");
    put_figure(sides, "Allocations", &before->allocs, &after->allocs, rate_words, DECIDED_BY_PROGRAM);
    if (before->driver_allocs.worst > 0 || after->driver_allocs.worst > 0) {
        put_figure(sides, "  the game's", &before->game_allocs, &after->game_allocs, rate_words,
                   DECIDED_BY_PROGRAM);
        put_figure(sides, "  the driver's", &before->driver_allocs, &after->driver_allocs, rate_words,
                   DECIDED_BY_PROGRAM);
    }
    put_figure(sides, "Bytes", &before->bytes, &after->bytes, bytes_words, DECIDED_BY_PROGRAM);
    if (before->allocator_ns.worst > 0 || after->allocator_ns.worst > 0)
        put_figure(sides, "Allocator time", &before->allocator_ns, &after->allocator_ns, time_words,
                   DECIDED_BY_MACHINE);
    put_figure(sides, "Page faults", &before->page_faults, &after->page_faults, rate_words,
               DECIDED_BY_MACHINE);
    put_figure(sides, "Frame time", &before->ns, &after->ns, time_words, DECIDED_BY_MACHINE);
    if (before->cpu_ns.median > 0 && after->cpu_ns.median > 0)
        put_figure(sides, "  on the CPU", &before->cpu_ns, &after->cpu_ns, time_words, DECIDED_BY_MACHINE);
}

// ---- Live memory ----

static int changed_more(const void *a, const void *b, void *figure) {
    double left = fabs(holder_rise(a, *(held_figure *)figure)),
           right = fabs(holder_rise(b, *(held_figure *)figure));
    return (right > left) - (right < left);
}

// The whole program's figure, and under it the few functions that changed it most.
static void put_held(const side sides[2], const char *title, held_figure figure, uint64_t top) {
    printf("  %-15s", title);
    put_pair(sides[OLD].live[figure], sides[NEW].live[figure], signed_bytes,
             is_held_noise(sides, sides[OLD].live, sides[NEW].live, figure));
    putchar('\n');

    g_autoptr(GArray) holders = paired_holders(sides, figure);
    g_array_sort_with_data(holders, changed_more, &figure);
    for (unsigned i = 0, listed = 0; i < holders->len && listed < top; i++) {
        const holder_change *next = &g_array_index(holders, holder_change, i);
        if (is_held_noise(sides, next->amounts[OLD], next->amounts[NEW], figure) ||
            (figure == HELD_AT_PEAK && !is_peak_change_known(sides, next)))
            continue;
        printf("%17s", "");
        put_pair(next->amounts[OLD][figure], next->amounts[NEW][figure], signed_bytes, false);
        printf("  %s\n", site_label(&next->largest.at, next->largest.is_driver));
        listed++;
    }
}

static void put_live(const side sides[2], uint64_t top) {
    if (!sides[OLD].has_live || !sides[NEW].has_live) {
        printf("\nLive memory is not compared: a report of neap 0.1 lacks it.\n");
        return;
    }
    printf("\n%s%-17s%s %10s %10s %10s\n", style(stdout, STYLE_BOLD), "Live memory",
           style(stdout, STYLE_PLAIN), "old", "new", "change");
    put_held(sides, "Peak", HELD_AT_PEAK, top);
    put_held(sides, "Growth", HELD_GROWTH, top);
    if (MIN(sides[OLD].frames, sides[NEW].frames) >= GROWTH_PARTS)
        put_held(sides, "Steady, a frame", HELD_STEADY_RATE, top);
}

// ---- Call sites ----

static void put_change(const side sides[2], const change *which) {
    const side_site *before = &which->sides[OLD], *after = &which->sides[NEW];
    bool is_noise = is_site_noise(sides, which), is_gone = after->allocs == 0;
    put_pair(before->allocs, after->allocs, rate_words, is_noise);
    put_difference(before->bytes, after->bytes, bytes_words, is_noise);
    const side_site *named =
        is_gone || (before->at.source.function && !after->at.source.function) ? before : after;
    printf("  %s", site_label(&named->at, named->is_driver));
    if (is_gone || before->allocs == 0)
        printf("  (%s)", is_gone ? "gone" : "new");
    putchar('\n');
}

static int noise_last(const void *a, const void *b, void *sides) {
    return is_site_noise(sides, a) - is_site_noise(sides, b);
}

static void put_changes(const side sides[2], uint64_t top) {
    g_autoptr(GArray) changes = changed_sites(sides, 0.01);
    if (changes->len == 0) {
        printf("\nNo call site changed.\n");
        return;
    }
    g_array_sort_with_data(changes, noise_last, (void *)sides); // stable
    printf("\n%sCall sites%s, by change in allocations a frame\n %10s %10s %10s %10s\n",
           style(stdout, STYLE_BOLD), style(stdout, STYLE_PLAIN), "old", "new", "change", "in bytes");
    for (unsigned i = 0; i < MIN(changes->len, top); i++)
        put_change(sides, &g_array_index(changes, change, i));
    if (changes->len > top)
        printf("  and %s, which --top shows\n", AS_COUNT_OF(changes->len - top, "smaller change"));
}

static int run_diff(int argc, char **argv) {
    request asked = {.top = 20};
    struct argp parser = {options, parse_option, "OLD NEW", help, .children = profile_option_children};
    parse_arguments(&parser, argc, argv, 0, &asked);
    side sides[2] = {{0}};
    bool is_usable = side_read(&sides[OLD], asked.paths[OLD], &asked.profile) &&
                     side_read(&sides[NEW], asked.paths[NEW], &asked.profile);
    if (is_usable) {
        put_summary(sides);
        put_live(sides, MAX(asked.top / 4, 1));
        put_changes(sides, asked.top);
    }
    side_clear(&sides[OLD]);
    side_clear(&sides[NEW]);
    profile_options_clear(&asked.profile);
    return is_usable ? 0 : EXIT_UNUSABLE;
}

const command diff_command = {"diff", "Show what changed between two recordings", run_diff};
