// The options that report, check and diff share.
#ifndef NEAP_TOOLS_ANALYSIS_OPTIONS_H
#define NEAP_TOOLS_ANALYSIS_OPTIONS_H

#include "analysis/profile.h"

#include <argp.h>

/// A command's first argp child, for the options that choose frames and allocations. Its input is a
/// profile_options.
extern const struct argp_child profile_option_children[];

void profile_options_clear(profile_options *options);

/// Handles the argp keys by which a command takes exactly `count` paths; ARGP_ERR_UNKNOWN for any other key.
error_t path_arguments(int key, const char *argument, struct argp_state *state, const char **paths,
                       unsigned count);

#endif
