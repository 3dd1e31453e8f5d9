// The program can write anywhere in the ring, so no position or size in it is trusted.
#include "reader.h"

#include <string.h>

enum { MAX_ROUNDS_WAITED = 50, LOOK_AHEAD = 12 };

static const cell *cell_at(const lane_cursor *cursor, uint32_t ahead) {
    return &cursor->lane->cells[(cursor->position + ahead) % LANE_CELLS];
}

static void sift_down(ring_reader *reader, uint32_t at) {
    lane_cursor *queue = reader->queue;
    for (uint32_t child; (child = 2 * at + 1) < reader->count; at = child) {
        child += child + 1 < reader->count && queue[child + 1].stamp < queue[child].stamp;
        if (queue[at].stamp <= queue[child].stamp)
            return;
        lane_cursor later = queue[at];
        queue[at] = queue[child];
        queue[child] = later;
    }
}

// Whatever a message must follow was published before its stamp was read from the clock. So heads that are
// loaded after the horizon include all that the messages up to the horizon must follow.
void ring_begin_round(ring_reader *reader, ring *shared, bool is_last) {
    reader->horizon = is_last ? UINT64_MAX : 0;
    for (lane *each = shared->lanes; each < shared->lanes + LANE_COUNT; each++) {
        uint64_t stamp = atomic_load_explicit(&each->stamp, memory_order_acquire);
        reader->horizon = stamp > reader->horizon ? stamp : reader->horizon;
    }

    uint32_t cells = reader->count = 0;
    for (lane *each = shared->lanes; each < shared->lanes + LANE_COUNT; each++) {
        lane_cursor cursor = {.lane = each, .position = each->tail, .end = each->head};
        if (cursor.end - cursor.position > LANE_CELLS) {
            reader->is_damaged = true;
            each->tail = cursor.end;
        } else if (cursor.position != cursor.end) {
            cursor.stamp = cell_at(&cursor, 0)->stamp;
            reader->queue[reader->count++] = cursor;
            cells += cursor.end - cursor.position;
        }
    }
    for (uint32_t at = reader->count / 2; at-- > 0;)
        sift_down(reader, at);
    reader->is_patient = !is_last && cells < RING_CELLS / 4 && ++reader->rounds_waited < MAX_ROUNDS_WAITED;
}

static void consume(ring_reader *reader, uint32_t cells) {
    lane_cursor *first = &reader->queue[0];
    first->position += cells;
    atomic_store_explicit(&first->lane->tail, first->position, memory_order_release);
    if (first->position == first->end)
        *first = reader->queue[--reader->count];
    else
        first->stamp = cell_at(first, 0)->stamp;
    sift_down(reader, 0);
    reader->rounds_waited = 0;
}

static bool copy_body(const lane_cursor *cursor, uint64_t size, message *taken) {
    if (taken->kind > MESSAGE_BLIND_SPOT || size < sizeof(uint64_t) || size > sizeof taken->body ||
        cells_for((size_t)size) > cursor->end - cursor->position)
        return false;
    taken->size = (uint32_t)size;
    for (uint32_t at = 0, index = 1; at < size; at += sizeof(cell), index++)
        memcpy((char *)&taken->body + at, cell_at(cursor, index),
               size - at < sizeof(cell) ? (size_t)size - at : sizeof(cell));
    return true;
}

bool ring_read(ring_reader *reader, message *taken) {
    for (const lane_cursor *first = reader->queue; reader->count && first->stamp <= reader->horizon;) {
        const cell *next = cell_at(first, 0);
        uint32_t label = next->label, ns = atomic_load_explicit(&next->ns, memory_order_relaxed);
        if (ns >= NS_PENDING && reader->is_patient)
            return false;
        taken->stamp = first->stamp;
        taken->kind = label % (1U << KIND_BITS);
        if (is_one_cell(taken->kind)) {
            taken->size = sizeof(call_message);
            taken->body.call = (call_message){.address = next->address,
                                              .size = next->size,
                                              .stack = next->stack,
                                              .ns = ns < NS_PENDING ? ns : 0,
                                              .thread = label >> (KIND_BITS + ALIGN_SHIFT_BITS),
                                              .align_shift = (label >> KIND_BITS) % (1U << ALIGN_SHIFT_BITS)};
            consume(reader, 1);
            return true;
        }
        if (copy_body(first, next->size, taken)) {
            consume(reader, cells_for(taken->size));
            return true;
        }
        reader->is_damaged = true;
        consume(reader, first->end - first->position);
    }
    reader->rounds_waited = 0;
    return false;
}

const cell *ring_peek(const ring_reader *reader) {
    const lane_cursor *first = reader->queue;
    return reader->count && first->end - first->position > LOOK_AHEAD ? cell_at(first, LOOK_AHEAD) : NULL;
}
