// Holds a profile's frames to budgets, and prints the verdicts.
#ifndef NEAP_TOOLS_BUDGETS_H
#define NEAP_TOOLS_BUDGETS_H

#include "analysis/profile.h"

typedef enum {
    BUDGET_ALLOCS,
    BUDGET_BYTES,
    BUDGET_FAULTS,
    BUDGET_LIVE,
    BUDGET_GROWTH,
    BUDGET_PEAK,
    BUDGET_REFUSALS,
    BUDGET_OVERFLOWS
} budget_kind;

typedef struct {
    budget_kind kind;
    uint64_t limit;
    const char *allocator; ///< of a peak, refusals or overflows: a pattern for its name
} budget;

/// `budgets` holds budget. Up to `allowed_frames` frames may be over any of those that limit a frame. Returns
/// the command's exit status: 0, EXIT_OVER_BUDGET, or EXIT_UNUSABLE if the trace lacks what a budget limits.
int check_budgets(const profile *run, const GArray *budgets, uint64_t allowed_frames);

#endif
