// neap check: reads the budgets from the arguments, and ends with the worst verdict.
#include "common/command.h"
#include "analysis/options.h"
#include "analysis/words.h"
#include "check/baseline.h"
#include "check/budgets.h"
#include "check/verdict.h"
#include "common/arguments.h"
#include "common/size.h"
#include "common/terminal.h"
#include "symbols/names.h"

#include <string.h>

enum {
    OPTION_ALLOCS = 0x100,
    OPTION_BYTES,
    OPTION_FAULTS,
    OPTION_LIVE,
    OPTION_GROWTH,
    OPTION_PEAK,
    OPTION_REFUSALS,
    OPTION_OVERFLOWS,
    OPTION_MIN_FRAMES,
    OPTION_BASELINE,
    OPTION_ALLOW_FRAMES,
    OPTION_ALLOW_INCOMPLETE
};

typedef struct {
    profile_options profile;
    const char *trace, *baseline;
    GArray *budgets;
    bool has_min_frames, allows_incomplete;
    uint64_t min_frames;
    uint64_t allowed_frames; // or else
    double allowed_percent;
} request;

static const struct argp_option options[] = {
    {"allow-frames", OPTION_ALLOW_FRAMES, "N[%]", 0,
     "Let this many frames, or this share of them, be over their budgets", 0},
    {"allow-incomplete", OPTION_ALLOW_INCOMPLETE, NULL, 0,
     "Judge the trace even if it was cut short or lacks calls", 0},
    {NULL, 0, NULL, 0, "Budgets, of which at least one is needed:", 1},
    {"max-allocs", OPTION_ALLOCS, "N", 0, "Allocations and resizes in a frame", 0},
    {"max-bytes", OPTION_BYTES, "SIZE", 0, "Bytes that allocations and resizes ask for in a frame", 0},
    {"max-faults", OPTION_FAULTS, "N", 0, "Page faults in a frame", 0},
    {"max-live", OPTION_LIVE, "SIZE", 0, "Live heap bytes at any moment after the start-up", 0},
    {"max-growth", OPTION_GROWTH, "SIZE", 0,
     "Growth of live heap bytes from the start-up's end to the last frame", 0},
    {"max-peak", OPTION_PEAK, "NAME=SIZE", 0, "A neap allocator's peak, in bytes or items", 0},
    {"max-refusals", OPTION_REFUSALS, "[NAME=]N", 0, "Requests that a neap allocator refuses in a frame", 0},
    {"max-overflows", OPTION_OVERFLOWS, "[NAME=]N", 0,
     "Blocks that it takes from its fallback in a frame. Without this budget they count as refusals", 0},
    {"min-frames", OPTION_MIN_FRAMES, "N", 0, "The fewest frames that the game must have played", 0},
    {"baseline", OPTION_BASELINE, "FILE", 0,
     "No call site, peak or growth may be worse than in this trace or JSON report", 0},
    {0}};

static const char help[] =
    "Fail if a frame exceeds a budget, and name the frames and the call sites.\v"
    "FILE is a trace from `neap record`. The start-up is not judged; without --skip, that is only frame 0. "
    "A SIZE is written as 4096, 64k, 8M or '8 MiB', in powers of 1,024. A NAME may hold * and ?. Without "
    "one, "
    "the budget holds for each allocator.\n\n"
    "Exit status: 0 if the trace is within every budget, 1 if it is over one, and 2 if it is unreadable, is "
    "incomplete, or has no frames left to judge.\n\n"
    "Examples:\n"
    "  neap check game.neap --skip 60 --max-allocs 0\n"
    "  neap check game.neap --max-bytes 64k --max-faults 10 --ignore-driver\n"
    "  neap check game.neap --max-allocs 0 --ignore libopenal --allow-frames 1%\n"
    "  neap check game.neap --skip 60 --max-live 512M --max-growth 1M\n"
    "  neap check game.neap --baseline main.json --min-frames 600\n"
    "  neap check game.neap --max-peak 'frame/*=8M' --max-refusals 0";

static budget allocator_budget(struct argp_state *state, budget_kind kind, const char *argument) {
    const char *equals = strrchr(argument, '=');
    if (!equals && kind == BUDGET_PEAK)
        argp_error(state, "--max-peak takes an allocator's name and a size, such as particles=8M");
    g_autofree char *name = equals ? g_strndup(argument, (size_t)(equals - argument)) : g_strdup("*");
    const char *limit = equals ? equals + 1 : argument;
    return (budget){
        kind,
        kind == BUDGET_PEAK
            ? size_argument(state, "--max-peak", limit)
            : count_argument(state, kind == BUDGET_REFUSALS ? "--max-refusals" : "--max-overflows", limit),
        intern_printable(g_strstrip(name))};
}

static budget budget_of(int key, const char *argument, struct argp_state *state) {
    switch (key) {
    case OPTION_ALLOCS:
        return (budget){BUDGET_ALLOCS, count_argument(state, "--max-allocs", argument), NULL};
    case OPTION_BYTES:
        return (budget){BUDGET_BYTES, size_argument(state, "--max-bytes", argument), NULL};
    case OPTION_FAULTS:
        return (budget){BUDGET_FAULTS, count_argument(state, "--max-faults", argument), NULL};
    case OPTION_LIVE:
        return (budget){BUDGET_LIVE, size_argument(state, "--max-live", argument), NULL};
    case OPTION_GROWTH:
        return (budget){BUDGET_GROWTH, size_argument(state, "--max-growth", argument), NULL};
    case OPTION_OVERFLOWS:
        return allocator_budget(state, BUDGET_OVERFLOWS, argument);
    default:
        return allocator_budget(state, key == OPTION_PEAK ? BUDGET_PEAK : BUDGET_REFUSALS, argument);
    }
}

static void read_allowance(struct argp_state *state, const char *text) {
    request *asked = state->input;
    asked->allowed_frames = 0;
    asked->allowed_percent = 0;
    if (!parse_count(text, &asked->allowed_frames) && !parse_percent(text, &asked->allowed_percent))
        argp_error(state,
                   "--allow-frames takes a whole number, or a share up to 100%% such as 0.5%%, not \"%s\"",
                   intern_printable(text));
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    request *asked = state->input;
    if (key >= OPTION_ALLOCS && key <= OPTION_OVERFLOWS) {
        budget limit = budget_of(key, argument, state);
        g_array_append_val(asked->budgets, limit);
    } else if (key == OPTION_MIN_FRAMES) {
        asked->min_frames = count_argument(state, "--min-frames", argument);
        asked->has_min_frames = true;
    } else if (key == OPTION_BASELINE) {
        if (asked->baseline)
            argp_error(state, "give --baseline only once");
        asked->baseline = argument;
    } else if (key == OPTION_ALLOW_FRAMES) {
        read_allowance(state, argument);
    } else if (key == OPTION_ALLOW_INCOMPLETE) {
        asked->allows_incomplete = true;
    } else if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &asked->profile;
    } else if (key == ARGP_KEY_SUCCESS && asked->budgets->len == 0 && !asked->has_min_frames &&
               !asked->baseline) {
        argp_error(state, "give a budget, such as --max-allocs 0");
    } else {
        return path_arguments(key, argument, state, &asked->trace, 1);
    }
    return 0;
}

static uint64_t frames_allowed(const request *asked, const profile *run) {
    // Rounds down, but not past a product such as 0.29 * 100 that is whole in decimal.
    return asked->allowed_frames + (uint64_t)(asked->allowed_percent * run->summary.frames / 100 + 1e-6);
}

// Prints the notes, and why the frames cannot be judged.
static bool can_judge(const request *asked, const profile *run) {
    profile_warn(run);
    if (run->summary.frames == 0)
        return false;
    if (run->doubts->len > 0 && !asked->allows_incomplete) {
        complain("no verdict, because the trace cannot vouch for its frames. --allow-incomplete judges what "
                 "it has.");
        return false;
    }
    if (frames_allowed(asked, run) >= run->summary.frames)
        complain("--allow-frames lets all of the %s be over.", AS_COUNT_OF(run->summary.frames, "frame"));
    return true;
}

static int check_length(const request *asked, const profile *run) {
    if (!asked->has_min_frames)
        return 0;
    bool is_short = profile_played_frames(run) < asked->min_frames;
    int status = put_verdict(is_short);
    printf("length, at least %s: %s%s played\n", AS_COUNT_OF(asked->min_frames, "frame"),
           is_short ? "only " : "", AS_COUNT(profile_played_frames(run)));
    return status;
}

// Reads the trace anew, with a start-up that covers its own loading and the baseline's start-up. Loading ends
// in another frame in each recording, and what a baseline did not judge would all be new.
static int check_against(const request *asked, const side *baseline) {
    profile_options chosen = asked->profile;
    chosen.least_startup = baseline->startup_frames;
    g_autoptr(profile) run = profile_read(asked->trace, &chosen);
    if (!run)
        return EXIT_UNUSABLE;
    if (run->summary.frames == 0) {
        complain("no frame is left after a start-up as long as the baseline's, %s.",
                 AS_COUNT_OF(baseline->startup_frames, "frame"));
        return EXIT_UNUSABLE;
    }
    if (run->options.has_first && run->startup_frames > MAX(run->options.first, chosen.skip)) {
        complain("the baseline starts at frame %u, later than --range. Save it with the same --range.",
                 run->startup_frames);
        return EXIT_UNUSABLE;
    }
    return check_baseline(baseline, intern_printable(asked->baseline), run, frames_allowed(asked, run));
}

static int check_limits(const request *asked) {
    profile_options chosen = asked->profile;
    if (!chosen.has_skip && !chosen.has_first) {
        chosen.has_skip = true;
        chosen.skip = 1;
    }
    g_autoptr(profile) run = profile_read(asked->trace, &chosen);
    if (!run || !can_judge(asked, run))
        return EXIT_UNUSABLE;
    int length = check_length(asked, run);
    int status = check_budgets(run, asked->budgets, frames_allowed(asked, run));
    if (run->summary.ignored_allocs > 0)
        printf("      Ignored: %s\n", AS_COUNT_OF(run->summary.ignored_allocs, "allocation"));
    return MAX(length, status);
}

static int check(const request *asked) {
    side baseline = {0};
    int status = EXIT_UNUSABLE;
    if (!asked->baseline || side_read(&baseline, asked->baseline, &asked->profile))
        status = check_limits(asked);
    if (asked->baseline && status != EXIT_UNUSABLE) {
        int verdict = check_against(asked, &baseline);
        status = MAX(status, verdict);
    }
    side_clear(&baseline);
    return status;
}

static int run_check(int argc, char **argv) {
    g_autoptr(GArray) budgets = g_array_new(FALSE, FALSE, sizeof(budget));
    request asked = {.budgets = budgets};
    struct argp parser = {options, parse_option, "FILE", help, .children = profile_option_children};
    parse_arguments(&parser, argc, argv, 0, &asked);
    int status = check(&asked);
    profile_options_clear(&asked.profile);
    return status;
}

const command check_command = {"check", "Fail if a frame exceeds a budget", run_check};
