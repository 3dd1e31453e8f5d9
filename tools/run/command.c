// `neap run`: puts neap's malloc and its settings into the environment, and replaces itself with the program.
#include "common/command.h"
#include "common/arguments.h"
#include "launch/library.h"
#include "launch/program.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    bool has_resident;
    uint64_t resident, max;
    char **command;
} arguments;

enum { OPTION_RESIDENT = 256, OPTION_MAX };

static const struct argp_option options[] = {
    {"resident", OPTION_RESIDENT, "SIZE", 0,
     "Put this much of the heap in RAM at the start, so that using it takes no page fault. With 0, malloc "
     "starts no background thread",
     0},
    {"max", OPTION_MAX, "SIZE", 0, "Take no more than this from the system. Past it, malloc returns NULL", 0},
    {0},
};

static const char help[] =
    "Run a program with neap as its malloc and operator new.\v"
    "A SIZE is bytes, or has a unit: 512M, 1.5G. Each process that COMMAND starts "
    "has the whole size to itself. Output, signals and the exit status are the program's own.\n\n"
    "Examples:\n"
    "  neap run -- ./game --level 3\n"
    "  neap run --resident 512M --max 2G -- ./game\n"
    "  neap record -- neap run -- ./game";

static void check_sizes(struct argp_state *state, const arguments *parsed) {
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    if (parsed->max != 0 && parsed->resident > parsed->max)
        argp_error(state, "--resident is more than --max");
    if (parsed->resident > memory)
        argp_error(state, "--resident is more than this machine's %" PRIu64 " MiB of memory", memory >> 20);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    enum { LEAST_MAX = 128 << 10 }; // a heap's own tables, and a first step of growth
    arguments *parsed = state->input;
    switch (key) {
    case OPTION_RESIDENT:
        parsed->resident = size_argument(state, "--resident", argument);
        parsed->has_resident = true;
        return 0;
    case OPTION_MAX:
        parsed->max = size_argument(state, "--max", argument);
        if (parsed->max < LEAST_MAX)
            argp_error(state, "--max must be 128K or more. A number without a unit is bytes");
        return 0;
    case ARGP_KEY_ARG:
        parsed->command = &state->argv[state->next - 1];
        state->next = state->argc;
        check_sizes(state, parsed);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the program to run, as in `neap run -- ./game`");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void set_size(const char *variable, uint64_t bytes) {
    g_autofree char *text = g_strdup_printf("%" PRIu64, bytes);
    g_setenv(variable, text, TRUE);
}

static int run(int argc, char **argv) {
    arguments parsed = {0};
    struct argp parser = {options, parse_option, "[--] COMMAND [ARGUMENT...]", help, NULL, NULL, NULL};
    parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, &parsed);

    int status = program_check(parsed.command[0], "replace the malloc of");
    if (status != EXIT_SUCCESS)
        return status;
    g_autofree char *library = library_find("the malloc library", MALLOC_FROM_COMMAND, true);
    if (!library)
        return EXIT_UNUSABLE;

    prepend_to_variable("LD_PRELOAD", library); // so that it wins over any other allocator there
    if (parsed.has_resident)
        set_size("NEAP_MALLOC_RESIDENT", parsed.resident);
    if (parsed.max != 0)
        set_size("NEAP_MALLOC_MAX", parsed.max);

    execvp(parsed.command[0], parsed.command);
    return program_failed(parsed.command[0], errno);
}

const command run_command = {"run", "Run a program with neap as its malloc", run};
