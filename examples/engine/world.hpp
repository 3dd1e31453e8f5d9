// All that a save holds. The engine owns it, and the game's library changes it.
#pragma once

#include <neap/neap.hpp>

constexpr size_t KIB = 1024, MIB = 1024 * KIB;
constexpr uint32_t MOST_ENTITIES = 256;

// These are saved as bytes, so they have no pointers and no padding.
struct entity {
    uint32_t last_tick;
};
using entity_id = neap::handle<entity>;

struct vec3 {
    float x, y, z;
};
struct body {
    vec3 position, velocity;
};
struct chaser {
    entity_id target;
};

template <class T>
using component = neap::components<entity_id, T>;

struct world {
    neap::arena memory;
    neap::slots<entity> entities{MOST_ENTITIES, neap::desc("entities").parent(memory.as_parent())};
    component<body> bodies{MOST_ENTITIES, entities.keys(), neap::desc("bodies").parent(memory.as_parent())};
    component<chaser> chasers{64, entities.keys(), neap::desc("chasers").parent(memory.as_parent())};
    uint32_t tick = 0;

    world(const char *name, neap_allocator parent) : memory(neap::desc(name, 32 * KIB).parent(parent)) {}

    bool copy_from(const world &other) {
        tick = other.tick;
        return entities.copy_from(other.entities) == NEAP_OK && bodies.copy_from(other.bodies) == NEAP_OK &&
               chasers.copy_from(other.chasers) == NEAP_OK;
    }
};

/// What the game's library exports. `wind` is the player's input.
extern "C" [[gnu::visibility("default")]] void game_update(world &now, neap_arena *frame, float wind);
