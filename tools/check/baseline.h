// Finds the call sites that are new or worse than in a baseline, compares live memory, and prints the
// verdicts.
#ifndef NEAP_TOOLS_BASELINE_H
#define NEAP_TOOLS_BASELINE_H

#include "compare/side.h"

/// `name` is the baseline's file. Returns 0 or EXIT_OVER_BUDGET.
int check_baseline(const side *baseline, const char *name, const profile *run, uint64_t allowed_frames);

#endif
