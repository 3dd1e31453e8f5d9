// Carries messages from any number of threads to one reader, which may be in another process.
//
// The ring is many small queues, its lanes. A writer holds one lane for the few instructions that a message
// takes, and goes to the next lane if its own is held or full. So no thread waits for another, wherever that
// one is stopped; threads on different cores soon share no cache line; a signal handler may write; and a
// thread owns nothing that it must give back when it ends.
//
// Each message has a stamp from a clock that all threads share, and the reader merges the lanes by stamp.
#ifndef NEAP_TOOLS_RING_RING_H
#define NEAP_TOOLS_RING_RING_H

#include "messages.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>

enum { LANE_COUNT = 256, LANE_CELLS = 512, RING_CELLS = LANE_COUNT * LANE_CELLS };

enum { KIND_BITS = 4, ALIGN_SHIFT_BITS = 7 };

/// A cell's `ns` is at least this while its call is under way.
#define NS_PENDING UINT32_C(0xff000000)

/// A call is one cell. Any other message is a cell with its stamp, size and kind, then cells of its bytes.
typedef struct {
    uint64_t stamp;
    uint64_t address, size, stack;
    _Atomic uint32_t ns;
    uint32_t label; ///< from the low bits up: the kind, the alignment's shift, the thread
} cell;

typedef struct {
    alignas(64) atomic_bool is_held;
    uint32_t known_tail;               ///< the writers' copy, which spares them the reader's cache line
    _Atomic uint32_t head;             ///< the next position to write
    _Atomic uint64_t stamp;            ///< of the last message; none is below the one before it
    alignas(64) _Atomic uint32_t tail; ///< the next position to read
    alignas(64) cell cells[LANE_CELLS];
} lane;

/// All zeros is an empty ring.
typedef struct {
    lane lanes[LANE_COUNT];
} ring;

static inline uint32_t cells_for(size_t body_size) {
    return (uint32_t)(1 + (body_size + sizeof(cell) - 1) / sizeof(cell));
}

#endif
