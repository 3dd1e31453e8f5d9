// neap diff: reads the arguments, and prints what changed between two runs.
#include "common/command.h"
#include "analysis/options.h"
#include "analysis/words.h"
#include "common/arguments.h"
#include "common/terminal.h"
#include "compare/changes.h"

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
    "they still serve when the program that was recorded is gone.\n\n"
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

static void put_difference(double before, double after, words (*as)(double)) {
    words signed_words = {"0"};
    text_style colour = STYLE_PLAIN;
    if (after != before) {
        g_snprintf(signed_words.text, sizeof signed_words.text, "%c%s", after > before ? '+' : '-',
                   as(fabs(after - before)).text);
        colour = after > before ? STYLE_RED : STYLE_GREEN;
    }
    printf(" %s%10s%s", style(stdout, colour), signed_words.text, style(stdout, STYLE_PLAIN));
}

static void put_pair(double before, double after, words (*as)(double)) {
    printf(" %10s %10s", as(before).text, as(after).text);
    put_difference(before, after, as);
}

static void put_figure(const char *title, side_spread before, side_spread after, words (*as)(double)) {
    printf("  %-15s", title);
    put_pair(before.median, after.median, as);
    printf("  ");
    put_pair(before.worst, after.worst, as);
    putchar('\n');
}

static void put_summary(const side *before, const side *after) {
    printf("%s against %s, without the start-ups\n\n", AS_COUNT_OF(before->frames, "old frame"),
           AS_COUNT_OF(after->frames, "new frame"));
    printf("%s%-17s%s %10s %10s %10s   %10s %10s %10s\n", style(stdout, STYLE_BOLD), "A frame",
           style(stdout, STYLE_PLAIN), "old median", "new", "change", "old worst", "new", "change");
    put_figure("Allocations", before->allocs, after->allocs, rate_words);
    if (before->driver_allocs.worst > 0 || after->driver_allocs.worst > 0) {
        put_figure("  the game's", before->game_allocs, after->game_allocs, rate_words);
        put_figure("  the driver's", before->driver_allocs, after->driver_allocs, rate_words);
    }
    put_figure("Bytes", before->bytes, after->bytes, bytes_words);
    put_figure("Allocator time", before->allocator_ns, after->allocator_ns, time_words);
    put_figure("Page faults", before->page_faults, after->page_faults, rate_words);
    put_figure("Frame time", before->ns, after->ns, time_words);
}

static void put_change(const side_site *before, const side_site *after) {
    put_pair(before->allocs, after->allocs, rate_words);
    put_difference(before->bytes, after->bytes, bytes_words);
    bool is_gone = after->allocs == 0;
    const side_site *named =
        is_gone || (before->at.source.function && !after->at.source.function) ? before : after;
    printf("  %s", site_label(&named->at, named->is_driver));
    if (is_gone || before->allocs == 0)
        printf("  (%s)", is_gone ? "gone" : "new");
    putchar('\n');
}

static void put_changes(const side sides[2], uint64_t top) {
    g_autoptr(GArray) changes = changed_sites(sides, 0.01);
    if (changes->len == 0) {
        printf("\nNo call site changed.\n");
        return;
    }
    printf("\n%sCall sites%s, by change in allocations a frame\n %10s %10s %10s %10s\n",
           style(stdout, STYLE_BOLD), style(stdout, STYLE_PLAIN), "old", "new", "change", "in bytes");
    for (unsigned i = 0; i < MIN(changes->len, top); i++) {
        const change *next = &g_array_index(changes, change, i);
        put_change(&next->sides[OLD], &next->sides[NEW]);
    }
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
        put_summary(&sides[OLD], &sides[NEW]);
        put_changes(sides, asked.top);
    }
    side_clear(&sides[OLD]);
    side_clear(&sides[NEW]);
    profile_options_clear(&asked.profile);
    return is_usable ? 0 : EXIT_UNUSABLE;
}

const command diff_command = {"diff", "Show what changed between two recordings", run_diff};
