// Tells a leak from a sawtooth, a load or a cache that fills once. docs/live-memory.md states the rules.
#ifndef NEAP_TOOLS_GROWTH_H
#define NEAP_TOOLS_GROWTH_H

#include <stdbool.h>
#include <stdint.h>

/// The frames are cut into this many parts, so fewer frames than this cannot show steady growth.
enum { GROWTH_PARTS = 16 };

/// A site's least live bytes at the end of a frame, in each part. Whatever comes and goes within a part
/// leaves no mark on them.
typedef struct {
    uint64_t floors[GROWTH_PARTS];
    uint64_t latest; ///< what was last noted
} growth_record;

void growth_init(growth_record *record);

/// Notes that `bytes` were live at the end of each of the frames `first` to `last`, out of `frames`.
void growth_note(growth_record *record, uint64_t bytes, uint32_t first, uint32_t last, uint32_t frames);

/// In bytes a frame, or 0 if the growth is not steady. Every frame must have been noted. A site that
/// `gained_blocks` is no growing array.
double growth_steady_rate(const growth_record *record, uint32_t frames, bool gained_blocks);

/// For a site that gains little by little and then gives back, as under a garbage collector: how many more
/// bytes it might hold in a run where that happens later. 0 for other sites.
uint64_t growth_slack(const growth_record *record, uint32_t frames);

#endif
