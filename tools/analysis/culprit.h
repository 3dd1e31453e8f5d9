// The caller that accounts for what a frame allocates beyond the usual. docs/callers.md states the rule.
#ifndef NEAP_TOOLS_CULPRIT_H
#define NEAP_TOOLS_CULPRIT_H

#include "analysis/profile.h"
#include "analysis/stack_meter.h"

typedef struct {
    const call *function; ///< NULL if none has more than half
    bool is_site;         ///< most of `weight` is in the function itself, and not in those that it calls
    uint64_t weight, all; ///< its part of the frame's extra weight, and all of that
} culprit;

/// `by` is BY_ALLOCS or BY_TIME.
culprit find_culprit(const profile *run, const notable_frame *frame, weight_kind by);

#endif
