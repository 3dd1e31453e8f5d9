// Holds live memory to a budget or a baseline, and prints the verdicts. Each returns 0 or EXIT_OVER_BUDGET.
#ifndef NEAP_TOOLS_CHECK_LIVE_H
#define NEAP_TOOLS_CHECK_LIVE_H

#include "compare/changes.h"

int check_max_live(const profile *run, uint64_t limit);
int check_max_growth(const profile *run, uint64_t limit);

/// `sides[NEW]` is of `run`, whose frames took `slowdown` times as long as the baseline's. Up to
/// `allowed_frames` frames may peak higher.
int check_live_against(const side sides[2], const profile *run, double slowdown, uint64_t allowed_frames);

#endif
