// The recorder's end of the ring. It reads in rounds, and gives the messages in the order of their stamps.
#ifndef NEAP_TOOLS_RING_READER_H
#define NEAP_TOOLS_RING_READER_H

#include "ring.h"

typedef struct {
    uint64_t stamp; ///< of the message at `position`
    lane *lane;
    uint32_t position, end;
} lane_cursor;

typedef struct {
    lane_cursor queue[LANE_COUNT]; ///< a binary heap of the lanes that have messages, the earliest first
    uint32_t count;
    uint64_t horizon; ///< the last stamp of this round
    bool is_patient;  ///< the round ends at a call that is still under way
    unsigned rounds_waited;
    bool is_damaged; ///< the program wrote over the ring, and messages were lost
} ring_reader;

/// Begins a round on what has been sent so far. The last one, after the writers' end, leaves nothing unread.
void ring_begin_round(ring_reader *reader, ring *shared, bool is_last);

/// False at the round's end. A call that has not returned after many rounds, or when the ring is filling up,
/// is given with a duration of 0.
bool ring_read(ring_reader *reader, message *taken);

/// A cell that will probably be read soon, or NULL. It may hold anything.
const cell *ring_peek(const ring_reader *reader);

#endif
