// What a program said through <neap/trace.h>, as the user meets it: --allocator, markers, and their notes.
#ifndef NEAP_TOOLS_ANALYSIS_REPORTED_H
#define NEAP_TOOLS_ANALYSIS_REPORTED_H

#include "analysis/profile.h"

#include <jansson.h>

/// What --allocator chooses in this trace; NULL for the general heap. It may read the trace once.
trace_choice *choose_allocators(const char *path, const profile_options *options);

/// False, after a message that lists the allocators, if --allocator matched none in the trace.
bool choice_has_matched(const trace_info *info, const profile_options *options);

/// Turns `options->marked_range` into frames. False, after a message, if it names no marker of the trace.
bool find_marked_range(const trace_info *info, profile_options *options);

bool is_general_heap(const trace_reporter *reporter);

/// Whether the events can be those of a general heap. A program's own trace has one only if it reported one.
bool has_general_heap(const trace_info *info);

/// Notes the allocators that were not chosen and the frees that matched no block, and doubts a missing heap.
void add_reported_notes(profile *run);

/// False for reported blocks, whose calls nobody timed. All their times are then 0.
bool profile_has_allocator_time(const profile *run);

/// Sets "allocator", "has_allocator_time", "traced", "mistakes", "markers" and "tree".
void add_reported_json(const profile *run, json_t *report);

#endif
