#include "analysis/options.h"

#include "common/arguments.h"
#include "symbols/names.h"

#include <unistd.h>

enum { OPTION_SKIP = 0x1000, OPTION_WRAPPER, OPTION_DEBUG_DIR };

error_t path_arguments(int key, const char *argument, struct argp_state *state, const char **paths,
                       unsigned count) {
    if (key == ARGP_KEY_ARG && state->arg_num < count)
        paths[state->arg_num] = argument;
    else if (key == ARGP_KEY_END && state->arg_num < count)
        argp_error(state, "name %s that `neap record` wrote", count == 1 ? "a trace" : "two traces");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void read_debug_dir(struct argp_state *state, char *path) {
    profile_options *options = state->input;
    if (access(path, R_OK) != 0)
        argp_error(state, "--debug-dir %s: %s", intern_printable(path), g_strerror(errno));
    if (!options->debug_paths)
        options->debug_paths = g_ptr_array_new();
    g_ptr_array_add(options->debug_paths, path);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    profile_options *options = state->input;
    if (key == OPTION_SKIP) {
        uint64_t frames = count_argument(state, "--skip", argument);
        options->skip = (uint32_t)MIN(frames, UINT32_MAX);
        options->has_skip = true;
    } else if (key == OPTION_WRAPPER) {
        if (!options->wrappers)
            options->wrappers = g_ptr_array_new();
        g_ptr_array_add(options->wrappers, argument);
    } else if (key == OPTION_DEBUG_DIR) {
        read_debug_dir(state, argument);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void profile_options_clear(profile_options *options) {
    g_clear_pointer(&options->wrappers, g_ptr_array_unref);
    g_clear_pointer(&options->debug_paths, g_ptr_array_unref);
}

static const struct argp_option option_list[] = {
    {"skip", OPTION_SKIP, "N", 0, "Take the first N frames as the start-up", 0},
    {"wrapper", OPTION_WRAPPER, "PATTERN", 0,
     "Also look through these functions, files or libraries to their callers; * and ? are wildcards", 0},
    {"debug-dir", OPTION_DEBUG_DIR, "DIR", 0,
     "Also look in and below this folder for the recorded binaries and their debug files", 0},
    {0}};

static const struct argp parser = {.options = option_list, .parser = parse_option};

const struct argp_child profile_option_children[] = {{.argp = &parser}, {0}};
