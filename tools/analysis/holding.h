// What a site, or the whole program, holds of the heap. Bytes are those that were asked for.
#ifndef NEAP_TOOLS_HOLDING_H
#define NEAP_TOOLS_HOLDING_H

#include <stdint.h>

typedef struct {
    uint64_t bytes, blocks;
} holding;

/// The sets of blocks that a profile knows by site. "The frames" are those after the start-up.
typedef enum {
    LIVE_PEAK,        ///< live at the highest moment of the frames
    LIVE_RUN_PEAK,    ///< live at the highest moment of all that was read, start-up and shutdown included
    LIVE_BEFORE,      ///< live at the end of the start-up
    LIVE_AFTER,       ///< live at the end of the last frame
    LIVE_KEPT,        ///< allocated in the frames, and still live at their end
    LIVE_FREED,       ///< allocated before the frames, and freed in them
    LIVE_NEVER_FREED, ///< live at the program's exit; empty unless the reading got that far
    LIVE_SETS,
    // Sites can also be ranked by these two, which are no sets of blocks.
    LIVE_GROWTH = LIVE_SETS, ///< LIVE_AFTER less LIVE_BEFORE
    LIVE_STEADY              ///< steady_rate
} live_measure;

typedef struct {
    holding held[LIVE_SETS];
    double steady_rate; ///< in bytes a frame; 0 unless it grows steadily
    uint64_t slack;     ///< see growth_slack
} live_figures;

/// In bytes; negative if it shrank.
static inline int64_t live_growth(const live_figures *live) {
    return (int64_t)(live->held[LIVE_AFTER].bytes - live->held[LIVE_BEFORE].bytes);
}

#endif
