// A thread's end of the ring. To send a message, take a lane, put the message in it, and publish it.
#ifndef NEAP_TOOLS_RING_WRITER_H
#define NEAP_TOOLS_RING_WRITER_H

#include "ring.h"

#include <string.h>

// The reader had these lines last. Taking a lane waits for every store before it.
enum { PREFETCH_BYTES = 256 };

/// One for each thread. Threads do best to start in different lanes.
typedef struct {
    uint32_t lane;
    uint64_t stamp; ///< of its last message
} ring_writer;

static inline uint32_t lane_head(const lane *held) {
    return atomic_load_explicit(&held->head, memory_order_relaxed);
}

/// Takes the lane if it is free and has room.
static inline bool lane_try_take(lane *wanted, uint32_t cells) {
    if (atomic_exchange_explicit(&wanted->is_held, true, memory_order_acquire))
        return false;
    uint32_t end = lane_head(wanted) + cells;
    if (end - wanted->known_tail <= LANE_CELLS)
        return true;
    wanted->known_tail = atomic_load_explicit(&wanted->tail, memory_order_acquire);
    if (end - wanted->known_tail <= LANE_CELLS)
        return true;
    atomic_store_explicit(&wanted->is_held, false, memory_order_release);
    return false;
}

/// Takes some lane that has room. NULL if there is none until the reader has read.
static inline lane *ring_take_lane(ring *shared, ring_writer *writer, uint32_t cells) {
    for (int tries = 0; tries < LANE_COUNT; tries++) {
        lane *next = &shared->lanes[++writer->lane % LANE_COUNT];
        bool has_room = lane_head(next) + cells - atomic_load(&next->tail) <= LANE_CELLS;
        if (has_room && lane_try_take(next, cells))
            return next;
    }
    return NULL;
}

/// Takes one cell. Returns it, for cell_settle.
static inline cell *lane_put_call(lane *held, message_kind kind, call_message call) {
    cell *next = &held->cells[lane_head(held) % LANE_CELLS];
    __builtin_prefetch((const char *)next + PREFETCH_BYTES, 1);
    next->address = call.address;
    next->size = call.size;
    next->stack = call.stack;
    atomic_store_explicit(&next->ns, call.ns, memory_order_relaxed);
    next->label = kind | call.align_shift << KIND_BITS | call.thread << (KIND_BITS + ALIGN_SHIFT_BITS);
    return next;
}

/// Takes cells_for(size) cells.
static inline void lane_put(lane *held, message_kind kind, const void *body, size_t size) {
    uint32_t position = lane_head(held);
    lane_put_call(held, kind, (call_message){.size = size});
    for (size_t at = 0; at < size; at += sizeof(cell))
        memcpy(&held->cells[++position % LANE_CELLS], (const char *)body + at,
               size - at < sizeof(cell) ? size - at : sizeof(cell));
}

/// Gives up the lane. `now` was read after whatever the message must follow. Raising it to the lane's last
/// stamp keeps the true order, since that too was read before the message could be seen.
static inline void lane_publish(lane *held, ring_writer *writer, uint32_t cells, uint64_t now) {
    uint64_t last = atomic_load_explicit(&held->stamp, memory_order_relaxed);
    last = last > writer->stamp ? last : writer->stamp + 1;
    writer->stamp = now > last ? now : last;
    uint32_t head = lane_head(held);
    held->cells[head % LANE_CELLS].stamp = writer->stamp;
    atomic_store_explicit(&held->head, head + cells, memory_order_release);
    atomic_store_explicit(&held->stamp, writer->stamp, memory_order_release);
    atomic_store_explicit(&held->is_held, false, memory_order_release);
}

/// The `ns` for a call that is sent before it is made. It differs from that of the cell's next use.
static inline uint32_t lane_pending_ns(const lane *held) {
    return NS_PENDING | lane_head(held) / LANE_CELLS;
}

/// Fills in the duration, unless the reader could not wait and the cell was used again.
static inline void cell_settle(cell *sent, uint32_t pending, uint32_t ns) {
    atomic_compare_exchange_strong_explicit(&sent->ns, &pending, ns, memory_order_relaxed,
                                            memory_order_relaxed);
}

#endif
