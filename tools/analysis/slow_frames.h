// The slowest and the most crowded frames, and who is to blame for them.
#ifndef NEAP_TOOLS_SLOW_FRAMES_H
#define NEAP_TOOLS_SLOW_FRAMES_H

#include "analysis/culprit.h"

/// A trace has the number of page faults, not their time. This is about what the first touch of a page takes.
enum { FAULT_NS = 1400 };

typedef enum {
    CAUSE_NONE, ///< the frame is hardly slower than the median
    CAUSE_ALLOCATIONS,
    CAUSE_PAGE_FAULTS,
    CAUSE_OTHER
} slow_cause;

typedef struct {
    uint32_t frame;
    slow_cause cause; ///< of a slow frame
    culprit caller; ///< of its allocator time if that is the cause, and else of a crowded frame's allocations
    char explanation[320]; ///< of a slow frame: a sentence
    char
        crowding[320]; ///< a sentence on the allocations of a crowded frame, unless `explanation` covers them
} odd_frame;

/// Of the frames after the start-up, the worst first.
typedef struct {
    odd_frame slow[NOTABLE_FRAMES], crowded[NOTABLE_FRAMES];
    unsigned slow_count, crowded_count;
} odd_frames;

odd_frames find_odd_frames(const profile *run);

#endif
