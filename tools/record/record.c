// `neap record`: its arguments, and what it says at the end.
#include "../../src/trace/pattern.h"
#include "analysis/keep_names.h"
#include "common/arguments.h"
#include "common/command.h"
#include "common/terminal.h"
#include "launch/library.h"
#include "launch/program.h"
#include "linux/child.h"
#include "linux/session.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

typedef struct {
    const char *output;
    GString *allocators;
    recording_plan plan;
} arguments;

enum { OPTION_FRAMES = 256, OPTION_FRAME_FUNCTION, OPTION_ALLOCATOR };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Write the trace to this file. The default is PROGRAM.neap", 0},
    {"frames", OPTION_FRAMES, "N", 0, "End the program after N frames, and exit with 0", 0},
    {"frame-function", OPTION_FRAME_FUNCTION, "SYMBOL", 0,
     "End a frame at each call of this function of a shared library, and nowhere else", 0},
    {"allocator", OPTION_ALLOCATOR, "PATTERN", 0,
     "Also record the blocks of the neap allocators with these names; * and ? are wildcards", 0},
    {0},
};

static const char help[] =
    "Run a program, and record its heap calls and frames in a trace for `neap report`.\v"
    "A frame ends at a present call of SDL, GLX, EGL, GLFW or Vulkan, or at "
    "neap_trace_end_frame or neap_telemetry_end_frame. "
    "If COMMAND starts other programs, the one with the most frames is recorded. "
    "Output, signals and the exit status pass through.\n\n"
    "Examples:\n"
    "  neap record -- ./game --level 3\n"
    "  neap record -o title.neap --frames 600 -- ./launch.sh\n"
    "  neap record --frame-function game_update -- ./host libgame.so";

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *parsed = state->input;
    switch (key) {
    case 'o':
        if (!*argument || strcmp(argument, "-") == 0)
            argp_error(state, "-o takes a file or a named pipe. The standard output is the program's.");
        parsed->output = argument;
        return 0;
    case OPTION_FRAMES:
        parsed->plan.frame_limit = count_argument(state, "--frames", argument);
        if (parsed->plan.frame_limit == 0)
            argp_error(state, "--frames takes a whole number above 0");
        return 0;
    case OPTION_FRAME_FUNCTION:
        *strchrnul(argument, '@') = '\0'; // nm prints a symbol's version behind it
        if (!*argument || strlen(argument) > MAX_FRAME_FUNCTION || strpbrk(argument, ":( "))
            argp_error(state, "--frame-function takes a symbol of up to %d bytes, as `nm -D` prints it",
                       MAX_FRAME_FUNCTION);
        parsed->plan.frame_function = argument;
        return 0;
    case OPTION_ALLOCATOR:
        if (!*g_strstrip(argument))
            argp_error(state, "--allocator takes a name or a pattern, such as bullets or 'frame/*'");
        g_string_append_printf(parsed->allocators, "%s%s", parsed->allocators->len ? "," : "", argument);
        setenv(NEAP_PATTERN_VARIABLE, parsed->allocators->str, true);
        return 0;
    case ARGP_KEY_ARG:
        parsed->plan.command = (const char *const *)&state->argv[state->next - 1];
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the program to run, as in `neap record -- ./game`");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void explain_no_frames(const recording_plan *plan, const char *program) {
    if (plan->frame_function) {
        g_autofree char *name = printable(plan->frame_function);
        complain("no frame was seen: %s was never called through a shared library's symbol table.\n"
                 "      `nm -D LIBRARY` lists the names that can mark a frame.",
                 name);
    } else {
        complain("no frame was seen: the program made no present call of SDL, GLX, EGL, GLFW or Vulkan.\n"
                 "      To mark frames, call neap_trace_end_frame, or name a shared library's function\n"
                 "      with --frame-function.");
    }
    complain("if %s only launches the game, that may be static or set-uid, or have lost LD_PRELOAD.",
             program);
}

static void summarise(const recording_plan *plan, const char *path, const session_result *result,
                      int write_failure) {
    g_autofree char *file = printable(path);
    g_autofree char *name = printable(result->executable);
    if (write_failure) {
        complain("%s is cut short: %s", file, strerror(write_failure));
        return;
    }
    complain("recorded %" PRIu64 " frame%s and %" PRIu64 " allocation%s of %s in %s", result->frames,
             result->frames == 1 ? "" : "s", result->allocs, result->allocs == 1 ? "" : "s", name, file);
    if (result->ending == TRACE_KILLED)
        complain("the trace was cut: the program ended abruptly (%s).",
                 result->signal ? strsignal(result->signal) : "no exit was seen");
    if (result->ending == TRACE_CUT)
        complain("the trace was cut: the recording stopped while the program ran on.");
    if (result->gaps > 0)
        complain("the trace cannot vouch for the whole play. `neap report %s` says why.", file);
    else if (result->allocs == 0)
        complain("no heap call was seen. An allocator whose functions have names of their own hides them.");
    if (result->frames == 0)
        explain_no_frames(plan, name);
    else if (result->why_no_fault_places)
        complain("page faults are counted, but not where they happen: %s.", result->why_no_fault_places);
}

static int record(const recording_plan *plan, const char *path, const char *library) {
    output out;
    if (!output_open(&out, path))
        return EXIT_UNUSABLE;
    session_result result = session_run(plan, library, &out);
    int write_failure = output_close(&out);

    if (result.executable)
        summarise(plan, path, &result, write_failure);
    else if (result.started)
        complain(
            "nothing was recorded: no process loaded the recorder's library. The program may be static,\n"
            "      set-uid or in a sandbox, or its launcher may have replaced LD_PRELOAD.");
    bool has_trace = result.executable != NULL;
    if (has_trace)
        keep_names(path);
    if (result.ending == TRACE_FRAME_LIMIT)
        return EXIT_SUCCESS;
    if (!has_trace && result.wait_status == 0)
        return EXIT_UNUSABLE;
    return child_pass_on_status(result.wait_status);
}

static int run(int argc, char **argv) {
    g_autoptr(GString) allocators = g_string_new(NULL);
    arguments parsed = {.allocators = allocators};
    struct argp parser = {options, parse_option, "[--] COMMAND [ARGUMENT...]", help, NULL, NULL, NULL};
    parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, &parsed);

    const char *program = parsed.plan.command[0];
    g_autofree char *base = g_path_get_basename(program);
    g_autofree char *usual_output = g_strconcat(base, ".neap", NULL);
    const char *path = parsed.output ? parsed.output : usual_output;
    int status = program_check(program, "record");
    if (status != EXIT_SUCCESS)
        return status;
    g_autofree char *library = library_find("the recorder's library", PRELOAD_FROM_COMMAND, false);
    return library ? record(&parsed.plan, path, library) : EXIT_UNUSABLE;
}

const command record_command = {"record", "Run a program, and record its heap calls and frames", run};
