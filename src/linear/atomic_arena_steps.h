// The steps that the atomic arena and its leases share with their checked paths.
#ifndef NEAP_SRC_LINEAR_ATOMIC_ARENA_STEPS_H
#define NEAP_SRC_LINEAR_ATOMIC_ARENA_STEPS_H

#include <neap/atomic_arena.h>

// Each takes the bytes if they fit, and counts nothing.
unsigned char *neap_atomic_arena_take(neap_atomic_arena *arena, size_t size, size_t align);
neap_window_ neap_atomic_arena_take_chunk(neap_atomic_arena *arena, size_t size);
unsigned char *neap_lease_take(neap_cursor *lease, size_t size, size_t align);

/// Whether the block now has `new_size` bytes where it is.
bool neap_atomic_arena_extend(neap_atomic_arena *arena, const void *block, size_t old_size, size_t new_size);

/// Raises `wanted` by a block that did not fit.
void neap_atomic_arena_owe(neap_atomic_arena *arena, size_t size, size_t align);

/// Folds in the peak, and lowers the top to 0.
void neap_atomic_arena_empty(neap_atomic_arena *arena);

void *neap_checked_atomic_arena_resize(neap_atomic_arena *arena, void *block, size_t old_size,
                                       size_t new_size, size_t align);
void neap_checked_atomic_arena_reset(neap_atomic_arena *arena);
bool neap_checked_atomic_arena_inspect(const neap_atomic_arena *arena);
neap_window_ neap_checked_lease_open(neap_atomic_arena *arena, size_t reserve);
void *neap_checked_lease_alloc(neap_cursor *lease, size_t size, size_t align);

#endif
