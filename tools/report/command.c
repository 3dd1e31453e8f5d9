// neap report: reads the arguments, and sends one form of the profile to its file.
#include "common/command.h"
#include "analysis/json.h"
#include "analysis/options.h"
#include "analysis/reported.h"
#include "common/arguments.h"
#include "common/terminal.h"
#include "report/destination.h"
#include "report/outputs.h"
#include "symbols/names.h"

#include <string.h>

enum {
    FORM_SCREEN,
    FORM_JSON = 0x100,
    FORM_LIVE,
    FORM_HTML,
    FORM_PERFETTO,
    FORM_TEXT,
    FORM_ADVICE,
    FORM_CALLERS,
    FORM_FOLDED,
    OPTION_TOP,
    OPTION_BY,
    OPTION_BOTTOM_UP
};

typedef struct {
    profile_options profile;
    const char *trace, *output;
    int form;
    unsigned top;
    tree_view view;
    bool has_view;
} request;

static const struct argp_option options[] = {
    {"top", OPTION_TOP, "N", 0, "List N call sites or callers, instead of the few that fit a screen", 0},
    {NULL, 0, NULL, 0,
     "Instead of the summary, one of these (OUT is a file, or - for the standard output):", 1},
    {"live", FORM_LIVE, NULL, 0, "Print who holds the memory: the peak, growth and leaks", 0},
    {"advice", FORM_ADVICE, NULL, 0, "Print what to change, with the lines of neap to write", 0},
    {"callers", FORM_CALLERS, NULL, 0, "Print the call tree", 0},
    {"folded", FORM_FOLDED, "OUT", 0, "Write the call tree as folded stacks, for flame graph tools", 0},
    {"json", FORM_JSON, NULL, 0, "Print every frame and call site as JSON", 0},
    {"html", FORM_HTML, "OUT", 0, "Write one web page with a timeline and a flame graph, which works offline",
     0},
    {"perfetto", FORM_PERFETTO, "OUT", 0, "Write Chrome trace events, for Perfetto", 0},
    {"text", FORM_TEXT, "OUT", 0, "Write every heap call as text, for the benchmarks to replay", 0},
    {NULL, 0, NULL, 0, "For the call tree of --callers or --folded:", 2},
    {"by", OPTION_BY, "WEIGHT", 0,
     "Count allocs (the default), bytes, time, or the bytes that are still live", 0},
    {"bottom-up", OPTION_BOTTOM_UP, NULL, 0, "Begin at the functions that allocate, and go to their callers",
     0},
    {0}};

static const char help[] =
    "Show which allocations eat the frame, and what to do about each.\v"
    "FILE is a trace from `neap record`. The start-up, in which the game loads, is shown apart. Without "
    "--skip, that is frame 0 and any early frames that allocate far more than the rest.\n\n"
    "Examples:\n"
    "  neap report game.neap\n"
    "  neap report game.neap --skip 120 --html report.html\n"
    "  neap report game.neap --range 400:420 --ignore-driver\n"
    "  neap report game.neap --range 400:900 --live\n"
    "  neap report game.neap --range 412:412 --callers --by time\n"
    "  neap report game.neap --wrapper 'Mem::*' --top 20";

static const char output_advice[] = "--folded, --html, --perfetto and --text take the file to write: neap "
                                    "report game.neap --html report.html";

static bool selects(const profile_options *given) {
    return given->has_first || given->has_last || given->marked_range || given->ignores ||
           given->ignores_driver;
}

static weight_kind read_weight(struct argp_state *state, const char *text) {
    static const char *const names[WEIGHT_KINDS][2] = {[BY_ALLOCS] = {"allocs", "allocations"},
                                                       [BY_BYTES] = {"bytes", "size"},
                                                       [BY_TIME] = {"time", "ns"},
                                                       [BY_LIVE] = {"live", "live-bytes"}};
    for (weight_kind kind = 0; kind < WEIGHT_KINDS; kind++)
        if (g_ascii_strcasecmp(text, names[kind][0]) == 0 || g_ascii_strcasecmp(text, names[kind][1]) == 0)
            return kind;
    argp_error(state, "--by takes allocs, bytes, time or live, not \"%s\"", intern_printable(text));
    return BY_ALLOCS;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &asked->profile;
        return 0;
    case OPTION_TOP: {
        uint64_t top = count_argument(state, "--top", argument);
        asked->top = (unsigned)MIN(top, UINT_MAX);
        return 0;
    }
    case OPTION_BY:
        asked->view.by = read_weight(state, argument);
        asked->has_view = true;
        return 0;
    case OPTION_BOTTOM_UP:
        asked->view.is_bottom_up = asked->has_view = true;
        return 0;
    case FORM_ADVICE:
    case FORM_CALLERS:
    case FORM_FOLDED:
    case FORM_LIVE:
    case FORM_JSON:
    case FORM_HTML:
    case FORM_PERFETTO:
    case FORM_TEXT:
        if (asked->form != FORM_SCREEN)
            argp_error(state, "give only one of --live, --advice, --callers, --folded, --json, --html, "
                              "--perfetto and --text");
        if (argument && (!*argument || g_str_has_prefix(argument, "--")))
            argp_error(state, "%s", output_advice);
        asked->form = key;
        asked->profile.keeps_history = key == FORM_HTML;
        asked->output = argument && strcmp(argument, "-") != 0 ? argument : NULL;
        return 0;
    case ARGP_KEY_ARG:
        if (asked->trace && asked->form == FORM_JSON)
            argp_error(state, "--json prints the report of one trace. To keep it: --json > report.json");
        break;
    case ARGP_KEY_END:
        if (asked->has_view && asked->form == FORM_SCREEN)
            asked->form = FORM_CALLERS;
        if (asked->has_view && asked->form != FORM_CALLERS && asked->form != FORM_FOLDED)
            argp_error(state, "--by and --bottom-up go only with --callers or --folded");
        if (!asked->trace && asked->output)
            argp_error(state, "name a trace. %s", output_advice);
        if (asked->form == FORM_TEXT && selects(&asked->profile))
            argp_error(state,
                       "--text writes every heap call, so it takes no --range, --ignore or --ignore-driver");
        break;
    default:
        break;
    }
    return path_arguments(key, argument, state, &asked->trace, 1);
}

static int put_in_file(const char *json, size_t size, void *out) {
    return fwrite_unlocked(json, 1, size, out) == size ? 0 : -1;
}

static bool write_form(const request *asked, const profile *run, FILE *out) {
    if (asked->form == FORM_TEXT)
        return write_text(asked->trace, &asked->profile, out);
    if (asked->form == FORM_HTML)
        return write_html(run, asked->trace, out);
    if (asked->form == FORM_JSON)
        profile_dump_json(run, put_in_file, out);
    else if (asked->form == FORM_LIVE)
        write_live(run, asked->top, out);
    else if (asked->form == FORM_ADVICE)
        write_advice(run, asked->top, out);
    else if (asked->form == FORM_CALLERS)
        write_callers(run, asked->view, asked->top, out);
    else if (asked->form == FORM_FOLDED)
        write_folded(run, asked->view, out);
    else if (asked->form == FORM_PERFETTO)
        write_perfetto(run, out);
    else
        write_screen(run, asked->top, out);
    return true;
}

static bool report(const request *asked) {
    if (asked->form == FORM_HTML && !report_page[0]) {
        complain(
            "this build has no chart libraries for --html. In neap's source folder, run tools/fetch-chart, "
            "which needs npm, and build again.");
        return false;
    }
    g_autoptr(profile) run = profile_read(asked->trace, &asked->profile);
    if (!run)
        return false;
    if (asked->form != FORM_SCREEN)
        profile_warn(run);
    if (asked->view.by == BY_TIME && !profile_has_allocator_time(run)) {
        complain("--by time needs the heap calls that `neap record` timed. These blocks were only reported.");
        return false;
    }
    if (!asked->output)
        return write_form(asked, run, stdout);
    FILE *out = destination_open(asked->output);
    return out && destination_close(out, asked->output, write_form(asked, run, out));
}

static int run_report(int argc, char **argv) {
    request asked = {0};
    struct argp parser = {options, parse_option, "FILE", help, .children = profile_option_children};
    parse_arguments(&parser, argc, argv, 0, &asked);
    bool is_done = report(&asked);
    profile_options_clear(&asked.profile);
    return is_done ? 0 : EXIT_UNUSABLE;
}

const command report_command = {"report", "Show which allocations eat the frame, and what to do", run_report};
