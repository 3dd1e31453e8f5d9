// The neap command: picks a subcommand and hands it the rest of the arguments.
#include "common/arguments.h"
#include "common/command.h"
#include "common/out_of_memory.h"
#include "common/terminal.h"

#include <errno.h>
#include <glib.h>
#include <neap/common.h>
#include <string.h>

static const command *const commands[] = {&run_command,   &record_command, &report_command,
                                          &check_command, &diff_command,   &layout_command};

static void print_version(FILE *out, struct argp_state *state) {
    (void)state;
    fprintf(out, "neap %d.%d.%d\n", NEAP_VERSION_MAJOR, NEAP_VERSION_MINOR, NEAP_VERSION_PATCH);
}

static char *help_text(void) {
    GString *text =
        g_string_new("Find the allocations that eat a game's frame, and keep them out.\vCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    g_string_append(text, "\nExample:\n"
                          "  neap run -- ./game\n"
                          "  neap record -o game.neap --frames 600 -- ./game\n"
                          "  neap report game.neap\n"
                          "  neap check game.neap --skip 60 --max-allocs 0\n"
                          "\n`neap COMMAND --help` describes one command.");
    return g_string_free(text, FALSE);
}

// Stops at the command's name, and leaves its place in argv in `state->input`.
// NOLINTNEXTLINE(*-non-const-parameter): argp sets the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)argument;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    *(int *)state->input = state->next - 1;
    state->next = state->argc;
    return 0;
}

static int run(const command *chosen, int argc, char **argv) {
    g_autofree char *title = g_strconcat("neap ", chosen->name, NULL);
    argv[0] = title;
    // These two pass on the game's signals and exit status.
    bool runs_game = chosen == &run_command || chosen == &record_command;
    int status = runs_game ? chosen->run(argc, argv) : run_with_memory_guard(chosen->run, argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_UNUSABLE;
}

static int run_named(int argc, char **argv) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i]->name, argv[0]) == 0)
            return run(commands[i], argc, argv);
    g_autofree char *name = printable(argv[0]);
    complain("there is no command \"%s\". `neap --help` lists them.", name);
    return EXIT_UNUSABLE;
}

int main(int argc, char **argv) {
    argp_err_exit_status = EXIT_UNUSABLE;
    argp_program_version_hook = print_version;
    g_autofree char *help = help_text();
    struct argp parser = {.parser = parse_option, .args_doc = "COMMAND [ARGUMENT...]", .doc = help};
    int at = 0;
    parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, &at);

    if (strcmp(argv[at], "help") != 0)
        return run_named(argc - at, argv + at);
    if (at + 1 < argc)
        return run_named(2, (char *[]){argv[at + 1], "--help", NULL});
    parse_arguments(&parser, 2, (char *[]){argv[0], "--help", NULL}, 0, &at);
    return 0;
}
