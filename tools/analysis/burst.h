// Parts what a site allocates in a few frames, which is a hitch, from what it allocates in all the others.
#ifndef NEAP_TOOLS_BURST_H
#define NEAP_TOOLS_BURST_H

#include "analysis/profile.h"

typedef struct {
    uint32_t frames;
    uint64_t allocs, most; ///< in all those frames, and in the busiest
    char summary[160];     ///< a sentence without its full stop
} site_burst;

/// All zeros, unless at most a tenth of the frames hold half of the site's allocations, and one of them many.
site_burst burst_of(const profile *run, const site *which);

/// Whether `count` frames are few, in a recording that is long enough to tell.
static inline bool are_few_frames(const profile *run, uint32_t count) {
    return run->summary.frames >= 10 && count <= MAX(2, run->summary.frames / 10);
}

#endif
