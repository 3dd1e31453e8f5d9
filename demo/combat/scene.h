// A version of the scene: the simulation, and the memory that it runs in.
#ifndef NEAP_DEMO_SCENE_H
#define NEAP_DEMO_SCENE_H

#include "simulation.h"
#include <neap/telemetry.h>

enum { FIRST_PAIR_CAPACITY = 512 }; ///< every version doubles it as needed

typedef struct {
    void (*start)(neap_telemetry *telemetry);
    /// On the main thread: begins a frame, and updates the projectiles and the labels.
    void (*update)(world *battle);
    /// On every worker at once. The output stays valid until the next update.
    frame_output (*work)(const world *battle, unsigned worker);
    damage_lookup *damage_of;
    void (*stop)(world *battle);
} scene;

extern const scene scene_with_malloc, scene_with_mimalloc, scene_with_neap_pointers, scene_with_neap;

#endif
