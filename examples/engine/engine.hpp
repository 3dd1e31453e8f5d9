// The engine: it owns all memory, and runs the frames.
#pragma once

#include "physics.hpp"
#include "renderer.hpp"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

inline void stop_when_full(const neap_refusal *request, void *) {
    std::fprintf(stderr, "\"%s\" has no room for %s.\n", request->name,
                 neap_size_as_text(request->size).text);
    std::_Exit(EXIT_FAILURE);
}

struct engine {
    // Members are destroyed from the last to the first, so each child goes before its parent.
    neap::budgets budgets{32};
    neap::arena root{neap::desc("root", 4 * MIB).budgets(budgets).on_refusal(stop_when_full)};
    neap::frames frames{WORKERS, IN_FLIGHT, 16 * KIB,
                        neap::desc("frame").budgets(budgets).fallback(neap_libc_allocator())};
    world now{"world", root.as_parent()};
    world snapshot{"snapshot", root.as_parent()};
    physics simulation;
    renderer graphics{now, root.as_parent()};
    neap::telemetry telemetry{600, 4, neap::desc("telemetry").parent(root.as_parent())};
    jobs workers;
    uint64_t frame = 0; // unlike the world's tick, it never goes back
    void *library = nullptr;
    decltype(game_update) *update = nullptr;

    explicit engine(size_t physics_budget) : simulation(now, physics_budget, root.as_parent()) {
        telemetry.watch(frames.probe());
        telemetry.watch(simulation.memory.probe());
        telemetry.watch(graphics.uploads.probe());
        telemetry.watch(now.entities.probe());
    }

    /// False if the library cannot be loaded, or if the old one would not go.
    bool reload_game(const char *path) {
        if (library && (dlclose(library) != 0 || dlopen(path, RTLD_NOW | RTLD_NOLOAD)))
            return false;
        library = dlopen(path, RTLD_NOW);
        update = library ? reinterpret_cast<decltype(update)>(dlsym(library, "game_update")) : nullptr;
        return update != nullptr;
    }

    void play_frame(float wind) {
        frames.begin(frame); // frees all that frame `frame - IN_FLIGHT` allocated
        update(now, frames.arena(frame).native(), wind);
        simulation.step();
        graphics.draw(frame, frames, workers);
        if (++now.tick % 30 == 0)
            take_snapshot();
        telemetry.end_frame();
        frame++;
    }

    // Both restart the physics, so that what follows a snapshot depends on nothing but the snapshot.
    void take_snapshot() {
        snapshot.copy_from(now);
        simulation.restart();
    }
    void roll_back() {
        now.copy_from(snapshot);
        simulation.restart();
    }
};
