// Keeps a watched allocator's statistics across its destroy and its next init, both of which zero its struct.
//
// The tallies are in a static table, and not in the telemetry, so that an allocator and its telemetry may go
// away in any order without a pointer left dangling. With no telemetry, a destroy or an init pays one load.
#ifndef NEAP_SRC_CORE_TALLY_H
#define NEAP_SRC_CORE_TALLY_H

#include <neap/common.h>

typedef struct {
    neap_stats last;  ///< what was read last; zeros after a destroy or an init
    neap_stats total; ///< of all its lives: counts are summed, and peaks are the highest
    uint64_t peak;    ///< the highest that was read since the telemetry last cleared this
} neap_tally;

/// A zeroed tally that follows the probe's allocator; NULL if the table is full.
neap_tally *neap_tally_open(const void *watcher, neap_probe probe);
void neap_tally_close_all(const void *watcher);

void neap_tally_read(neap_tally *tally, neap_probe probe);

/// An allocator's destroy starts with the first, and region.c calls the second with the region's own name.
void neap_note_destroy(neap_probe probe);
void neap_note_init(const char *name);

#endif
