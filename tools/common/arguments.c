#include "common/arguments.h"

#include "common/size.h"
#include "common/terminal.h"

#include <glib.h>

static error_t parse_the_rest(int key, char *argument, struct argp_state *state) {
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    if (key == ARGP_KEY_ARG) {
        g_autofree char *shown = printable(argument);
        argp_error(state, "\"%s\" is an argument too many", shown);
    }
    return ARGP_ERR_UNKNOWN;
}

void parse_arguments(const struct argp *parser, int argc, char **argv, unsigned flags, void *input) {
    static const struct argp_option options[] = {{.key = 'h', .flags = OPTION_HIDDEN}, {0}};
    static const struct argp rest = {.options = options, .parser = parse_the_rest};
    const struct argp_child children[] = {{.argp = parser}, {.argp = &rest}, {0}};
    argp_parse(&(struct argp){.children = children}, argc, argv, flags, NULL, input);
}

uint64_t count_argument(struct argp_state *state, const char *option, const char *text) {
    uint64_t count = 0;
    if (!parse_count(text, &count)) {
        g_autofree char *shown = printable(text);
        argp_error(state, "%s takes a whole number, not \"%s\"", option, shown);
    }
    return count;
}

bool read_size_argument(struct argp_state *state, const char *text, uint64_t *bytes) {
    const char *next = state->next < state->argc ? state->argv[state->next] : "";
    g_autofree char *joined = g_strconcat(text, " ", next, NULL);
    if (!g_ascii_isalpha(*next) || g_file_test(next, G_FILE_TEST_EXISTS) || !parse_size(joined, bytes))
        return parse_size(text, bytes);
    state->next++;
    return true;
}

uint64_t size_argument(struct argp_state *state, const char *option, const char *text) {
    uint64_t bytes = 0;
    if (!read_size_argument(state, text, &bytes)) {
        g_autofree char *shown = printable(text);
        argp_error(state, "%s takes a size such as 4096, 64k, 8 MiB or 1.5G, not \"%s\"", option, shown);
    }
    return bytes;
}
