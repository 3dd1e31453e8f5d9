// Keeps a watched allocator's statistics across its destroy and its next init, both of which zero its struct.
//
// A destroy leaves its last statistics in a static table, where the next reading collects them. Nothing
// points into that table and it follows no pointer out of it. So an allocator, its telemetry and this copy of
// neap may go away in any order. With no telemetry, a destroy or an init pays one load.
#ifndef NEAP_SRC_CORE_TALLY_H
#define NEAP_SRC_CORE_TALLY_H

#include <neap/detail/region.h>

typedef struct {
    neap_stats last;  ///< what was read last
    neap_stats total; ///< of all its lives: counts are summed, and peaks are the highest
    uint64_t peak;    ///< the highest that was read since the telemetry last cleared this
} neap_tally;

/// Adds what has happened since the last reading. From then on this copy of neap notes the allocator's
/// destroys and inits for the tally, if the table has room, until neap_tally_close_all for its `watcher`.
void neap_tally_read(neap_tally *tally, const void *watcher, neap_probe probe);
void neap_tally_close_all(const void *watcher);

/// An allocator's destroy starts with the first, and region.c calls the second with the region's own name.
void neap_note_destroy(neap_probe probe);
void neap_note_init(const char *name);

/// An allocator's probe starts with this, which notices an init that another copy of neap made.
void neap_note_reading(const neap_region_ *region);

#endif
