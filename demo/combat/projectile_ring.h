// The malloc version's layout of projectiles: a block for each, and a ring of pointers, oldest first.
#ifndef NEAP_DEMO_PROJECTILE_RING_H
#define NEAP_DEMO_PROJECTILE_RING_H

#include "simulation.h"

typedef struct {
    projectile *items[PROJECTILE_CAPACITY];
    size_t first, count;
} projectile_ring;

/// Writes the whole ring, so that no frame takes a page fault on it.
static inline void ring_init(projectile_ring *ring) {
    *ring = (projectile_ring){0};
}

static inline projectile **ring_at(projectile_ring *ring, size_t index) {
    return &ring->items[(ring->first + index) % PROJECTILE_CAPACITY];
}

/// If the ring is full, puts `shot` in the oldest's block, which becomes the newest, and returns true.
static inline bool ring_recycle(projectile_ring *ring, projectile shot) {
    if (ring->count < PROJECTILE_CAPACITY)
        return false;
    **ring_at(ring, 0) = shot;
    ring->first++;
    return true;
}

static inline void ring_add(projectile_ring *ring, projectile *block, projectile shot) {
    *block = shot;
    *ring_at(ring, ring->count++) = block;
}

/// Moves them all, and hands the blocks of the spent ones to `release`.
static inline void ring_fly(projectile_ring *ring, void (*release)(void *block)) {
    size_t kept = 0;
    for (size_t i = 0; i < ring->count; i++) {
        projectile *shot = *ring_at(ring, i);
        if (fly(&shot->flight))
            *ring_at(ring, kept++) = shot;
        else
            release(shot);
    }
    ring->count = kept;
}

static inline uint32_t ring_damage_of(const flight *shot) {
    return ((const projectile *)shot)->damage; // its first member
}

#endif
