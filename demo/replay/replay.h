// Makes a trace's calls again: all of malloc, or with the blocks that die in their frame in an arena.
#ifndef NEAP_DEMO_REPLAY_H
#define NEAP_DEMO_REPLAY_H

#include "comparison.h"
#include <text_trace.h>

typedef struct {
    const text_trace *trace;
    uint32_t loading_frames; ///< the first ones: no version gives them to the arena, or times them
    size_t arena_size;
} replay_plan;

/// What the frames after the loading ones ask for.
typedef struct {
    uint64_t blocks, frame_blocks;
    uint64_t arena_peak, arena_advice; ///< in bytes
} replay_needs;

/// Tries the frames on an arena that grows. Exits if one of them needs over 1 GiB.
replay_needs measure_needs(const replay_plan *plan);

/// A round_runner, whose context is a replay_plan. It leaves the blocks that the trace never frees.
void replay_round(version which, const void *context, outcome *result);

#endif
