#include "analysis/options.h"

#include "../../src/trace/encoding.h"
#include "common/arguments.h"
#include "common/size.h"
#include "symbols/names.h"

#include <string.h>
#include <unistd.h>

enum {
    OPTION_SKIP = 0x1000,
    OPTION_RANGE,
    OPTION_ALLOCATOR,
    OPTION_IGNORE,
    OPTION_IGNORE_DRIVER,
    OPTION_WRAPPER,
    OPTION_DEBUG_DIR
};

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

static void read_range(struct argp_state *state, const char *text) {
    profile_options *options = state->input;
    if (options->has_first || options->has_last || options->marked_range)
        argp_error(state, "give --range only once");
    g_auto(GStrv) ends = g_strsplit(text, ":", 0);
    bool is_pair = g_strv_length(ends) == 2;
    options->has_first = is_pair && *g_strstrip(ends[0]);
    options->has_last = is_pair && *g_strstrip(ends[1]);
    bool is_frames = (options->has_first || options->has_last) &&
                     (!options->has_first || parse_count(ends[0], &options->first)) &&
                     (!options->has_last || parse_count(ends[1], &options->last));
    if (!is_frames && text[strspn(text, "0123456789:,.-_ ")] != '\0') {
        options->has_first = options->has_last = false;
        options->marked_range = text;
    } else if (!is_frames)
        argp_error(state,
                   "--range takes the first and the last frame, such as 100:500, 100: or :500, not \"%s\"",
                   intern_printable(text));
    if (options->has_last && options->first > options->last)
        argp_error(state, "--range %s ends before it begins", intern_printable(text));
}

static void read_allocator(struct argp_state *state, char *pattern) {
    profile_options *options = state->input;
    if (options->allocator)
        argp_error(state, "give --allocator only once, with commas between names");
    options->allocator = g_strstrip(pattern);
    g_auto(GStrv) names = g_strsplit(pattern, ",", 0);
    if (!*names)
        argp_error(state, "--allocator takes a name or a pattern, such as bullets or 'frame/*'");
    for (char **name = names; names[1] && *name; name++)
        if (g_ascii_strcasecmp(g_strstrip(*name), GENERAL_HEAP) == 0)
            argp_error(state,
                       "--allocator takes " GENERAL_HEAP " only alone, since others may lie in its blocks");
}

// Takes a function also as people write one, with "()" after it, and a file also with "./" before it.
static void read_ignore(struct argp_state *state, const char *text) {
    profile_options *options = state->input;
    char *pattern = g_strstrip(g_strdup(g_str_has_prefix(text, "./") ? text + 2 : text));
    if (g_str_has_suffix(pattern, "()") && !g_str_has_suffix(pattern, "operator()"))
        pattern[strlen(pattern) - 2] = '\0';
    if (!options->ignores)
        options->ignores = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(options->ignores, pattern);
    if (!*pattern)
        argp_error(state, "--ignore takes a function, a file or a library, such as libopenal");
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
    } else if (key == OPTION_RANGE) {
        read_range(state, argument);
    } else if (key == OPTION_ALLOCATOR) {
        read_allocator(state, argument);
    } else if (key == OPTION_IGNORE) {
        read_ignore(state, argument);
    } else if (key == OPTION_IGNORE_DRIVER) {
        options->ignores_driver = true;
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
    g_clear_pointer(&options->ignores, g_ptr_array_unref);
    g_clear_pointer(&options->wrappers, g_ptr_array_unref);
    g_clear_pointer(&options->debug_paths, g_ptr_array_unref);
}

static const struct argp_option option_list[] = {
    {"skip", OPTION_SKIP, "N", 0, "Set the first N frames apart as the start-up", 0},
    {"range", OPTION_RANGE, "A:B", 0,
     "Look only at frames A to B, both included. Either may be left out or be a marker's name", 0},
    {"allocator", OPTION_ALLOCATOR, "PATTERN", 0,
     "Look at the blocks of these allocators in place of malloc's; * and ? are wildcards", 0},
    {"ignore", OPTION_IGNORE, "PATTERN", 0,
     "Leave out allocations with this function, file or library anywhere in their stack", 0},
    {"ignore-driver", OPTION_IGNORE_DRIVER, NULL, 0, "Leave out the graphics driver's allocations", 0},
    {"wrapper", OPTION_WRAPPER, "PATTERN", 0,
     "Charge the allocations of this function, file or library to its callers; * and ? are wildcards", 0},
    {"debug-dir", OPTION_DEBUG_DIR, "DIR", 0,
     "Also look in and below this folder for the recorded binaries and their debug files", 0},
    {0}};

static const struct argp parser = {.options = option_list, .parser = parse_option};

const struct argp_child profile_option_children[] = {{.argp = &parser}, {0}};
