// Picks the stacks that --ignore and --ignore-driver leave out.
#ifndef NEAP_TOOLS_IGNORE_H
#define NEAP_TOOLS_IGNORE_H

#include "analysis/profile.h"

/// Whether `pattern` names the call's function, its source file, its line or its place.
bool pattern_names_call(const char *pattern, const call *which);

/// Whether `pattern` names the shared library at `path`, with or without its folders, "lib" and version.
bool pattern_names_library(const char *pattern, const char *path);

/// Or what starts threads in its place on Windows and macOS. Every thread begins there, so a library's
/// pattern such as "lib*" must not match it.
bool is_c_library(const char *path);

/// Moves each stack that the options leave out to one new site, which is_ignored. Adds a note for each
/// pattern that matches no allocation, and one if no allocation is left.
void ignore_stacks(profile *run, const profile_options *options, site_stack *stacks);

#endif
