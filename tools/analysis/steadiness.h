// What a site does in its ordinary frames, apart from its few bursts.
#ifndef NEAP_TOOLS_STEADINESS_H
#define NEAP_TOOLS_STEADINESS_H

#include <stdint.h>

enum { BURST_FRAMES = 3 };

/// One figure of a site, such as its allocations, over the frames. Starts as zeros.
typedef struct {
    uint64_t highest[BURST_FRAMES + 1]; ///< the highest first
    double sum, squares;                ///< of the other frames
} frame_tally;

/// A frame whose value is 0 need not be added.
void tally_add(frame_tally *tally, uint64_t value);

typedef struct {
    double total;    ///< with each of the BURST_FRAMES highest frames cut down to the next highest
    double variance; ///< of that total, if the frames were independent; 0 if they are all alike
} steady_part;

/// Fewer frames count as bursts in a short trace: at most a quarter.
steady_part tally_steady_part(const frame_tally *tally, uint32_t frames);

#endif
