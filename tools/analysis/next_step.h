// The verdict: what the heap costs this game, and the cheapest thing to do about it. docs/advice.md has the
// rules.
#ifndef NEAP_TOOLS_NEXT_STEP_H
#define NEAP_TOOLS_NEXT_STEP_H

#include "analysis/advice.h"

/// Those after STEP_GROWTH make the heap faster.
typedef enum { STEP_UNKNOWN, STEP_NOTHING, STEP_GROWTH, STEP_RUN, STEP_SCOPE, STEP_PORT } step_kind;

/// The texts are whole sentences.
typedef struct {
    step_kind kind;
    char cost[ADVICE_TEXT], action[ADVICE_TEXT];
    uint64_t scope_size; ///< of the arena, if the action has a scope; else 0
} next_step;

/// The verdict is about the heap in the frames after the start-up.
static inline bool has_next_step(const profile *run) {
    return run->summary.frames > 0 && !run->options.allocator;
}

/// For a profile that has_next_step.
next_step find_next_step(const profile *run);

#endif
