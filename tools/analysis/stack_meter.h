// What each stack allocates, for the analyses that look at callers. stack_meter.c listens for it.
#ifndef NEAP_TOOLS_STACK_METER_H
#define NEAP_TOOLS_STACK_METER_H

#include "analysis/site.h"

typedef enum {
    BY_ALLOCS,
    BY_BYTES,
    BY_TIME, ///< of its allocations, and of freeing its blocks
    BY_LIVE, ///< the bytes at the end of the last frame, whenever they were allocated
    WEIGHT_KINDS
} weight_kind;

/// Of the frames after the start-up, or of the start-up if there are none.
typedef struct {
    uint64_t weights[WEIGHT_KINDS];
    uint64_t peak_scope_bytes; ///< what a scope would have taken from an arena in its busiest frame
    uint32_t active_frames;    ///< in which it allocated
    bool outlives_frame, is_off_main_thread;
} stack_figures;

/// One stack's part in one frame.
typedef struct {
    uint32_t stack;
    uint64_t allocs, ns;
} stack_share;

enum { NOTABLE_FRAMES = 5 };

typedef struct {
    uint32_t frame;
    uint64_t score;
    GArray *shares; ///< of stack_share; NULL in an empty place
} notable_frame;

typedef struct stack_table {
    uint32_t count;
    site_stack *stacks; ///< by number, as `figures` is
    stack_figures *figures;
    /// By time and by allocations, the highest first, and of equals the earliest.
    notable_frame slowest[NOTABLE_FRAMES], fullest[NOTABLE_FRAMES];
    struct call_tree *tree; ///< see profile_call_tree
} stack_table;

void stack_table_free(stack_table *table);

#endif
