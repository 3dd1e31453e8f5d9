#include "analysis/burst.h"

#include "analysis/words.h"

enum { LEAST_BURST = 100 };

site_burst burst_of(const profile *run, const site *which) {
    const site_figures *seen = &which->figures;
    site_burst found = {.most = seen->allocs_by_frame.highest[0]};
    for (unsigned bin = FRAME_BINS;
         bin-- > 0 && are_few_frames(run, found.frames + seen->by_frame[bin].frames);) {
        found.frames += seen->by_frame[bin].frames;
        found.allocs += seen->by_frame[bin].allocs;
    }
    if (found.most < LEAST_BURST || found.allocs < seen->allocs / 2)
        return (site_burst){0};
    g_snprintf(found.summary, sizeof found.summary,
               "%s%s%s allocations come in only %s of %s frames, up to %s in frame %u",
               found.allocs < seen->allocs ? AS_PERCENT(found.allocs, seen->allocs) : "",
               found.allocs < seen->allocs ? " of its " : "Its ", AS_COUNT(seen->allocs),
               AS_COUNT(found.frames), AS_COUNT(run->summary.frames), AS_COUNT(found.most),
               seen->busiest_frame);
    return found;
}
