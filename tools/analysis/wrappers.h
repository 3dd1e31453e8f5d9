// Finds wrappers that no name gives away, as in a stripped program, by what they do: a wrapper asks for
// whatever size its caller chose, so several of its callers each have one size of their own.
#ifndef NEAP_TOOLS_WRAPPERS_H
#define NEAP_TOOLS_WRAPPERS_H

#include "analysis/calls.h"
#include "analysis/survey.h"

/// Gives the calls of each such place ROLE_WRAPPER, and so too the calls inside neap with which the stacks of
/// its own allocators begin.
void mark_wrappers(const trace_survey *survey, call_namer *namer);

#endif
