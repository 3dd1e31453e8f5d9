// The steps that the ring's slow paths are made of, and the checked paths that are made of them too.
#ifndef NEAP_SRC_LINEAR_RING_STEPS_H
#define NEAP_SRC_LINEAR_RING_STEPS_H

#include <neap/ring.h>

bool neap_ring_has_room(const neap_ring *ring, uint64_t size, uint64_t align);

/// Takes a block, counts it and returns its offset. If it does not fit, raises `wanted` and returns
/// NEAP_NO_OFFSET.
uint64_t neap_ring_place(neap_ring *ring, uint64_t size, uint64_t align);

/// Moves the tail to the ticket, if that lies between it and the head.
void neap_ring_move_tail(neap_ring *ring, uint64_t ticket);

/// A request that is not valid is refused, but counts towards `fail_at`.
uint64_t neap_checked_ring_place(neap_ring *ring, bool is_valid, uint64_t size, uint64_t align);
void neap_checked_ring_release(neap_ring *ring, uint64_t ticket);
bool neap_checked_ring_inspect(const neap_ring *ring);
void neap_checked_ring_destroy(const neap_ring *ring);

#endif
