// Frames: an arena for each worker in each frame that is in flight. No two of them share a cache line.
#ifndef NEAP_FRAMES_H
#define NEAP_FRAMES_H

#include <neap/arena.h>

NEAP_BEGIN_C_

typedef struct neap_frames {
    struct neap_frames_cell_ *cells; // in_flight rows of `workers` arenas
    neap_stats *probed;              // each row as the probe last saw it
    unsigned workers, in_flight;
    unsigned newest_row;
    bool is_checked; // whether any of the arenas is
    neap_region_ region;
} neap_frames;

/// The bytes that a buffer at any address needs; 0 if init would refuse these arguments.
NEAP_API_ size_t neap_frames_bytes(unsigned workers, unsigned in_flight, size_t arena_size);

/// Makes `workers` x `in_flight` arenas of `arena_size` bytes, named "NAME/WORKER". With `desc->max_size`,
/// each may grow to an equal share of it. They call `desc->fallback` one at a time, and the soft limit
/// applies to each arena on its own.
NEAP_API_ neap_result neap_frames_init(neap_frames *frames, unsigned workers, unsigned in_flight,
                                       size_t arena_size, const neap_desc *desc);
NEAP_API_ void neap_frames_destroy(neap_frames *frames);

/// Frees the blocks of every frame. Call it while nobody allocates.
NEAP_API_ void neap_frames_reset(neap_frames *frames);

/// Frees the blocks of frame `frame - in_flight` and touches no other frame's arenas, so a renderer may go
/// on allocating in `frame - 1` meanwhile. Call it before the frame's workers start.
NEAP_API_ void neap_frames_begin(neap_frames *frames, uint64_t frame);

/// That worker's arena in that frame, or NULL if there is no such worker. Any thread may ask.
NEAP_API_ neap_arena *neap_frames_arena(neap_frames *frames, uint64_t frame, unsigned worker);

/// Whether one of the arenas owns the address.
NEAP_API_ bool neap_frames_owns(const neap_frames *frames, const void *address);

/// Describes the fullest arena: `capacity` is that of one arena, the other amounts of bytes are the highest
/// of any arena, and the counts are totals. Call it while nobody allocates.
NEAP_API_ neap_stats neap_frames_stats(const neap_frames *frames);

/// The probe reads only the arenas of the frame last begun, so only that frame's workers need to be idle.
/// What is allocated in an older frame shows up when its arenas are next reused.
NEAP_API_ neap_probe neap_frames_probe(const neap_frames *frames);

NEAP_API_ bool neap_frames_validate(const neap_frames *frames);

NEAP_END_C_
#endif
