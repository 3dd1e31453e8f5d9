// Items behind handles, at addresses that never change.
#include "suites/handles.hpp"

#include <neap/slots.h>

using namespace bench;

namespace {

constexpr uint32_t COUNT = 10000;

NEAP_TYPED_SLOTS(particle_slots, Particle);

struct Neap {
    using Handle = particle_slots_handle;
    Pages pages;
    particle_slots particles;

    explicit Neap(uint32_t capacity) : pages(neap_slots_bytes(NEAP_LAYOUT(Particle), capacity)) {
        neap_desc desc = pages.desc();
        require(particle_slots_init(&particles, capacity, &desc));
    }
    Handle create(Particle particle) {
        Handle handle = particle_slots_add(&particles);
        Particle *item = particle_slots_get(&particles, handle);
        if (!item)
            refused();
        *item = particle;
        return handle;
    }
    void destroy(Handle handle) { particle_slots_remove(&particles, handle); }
    const float *life(Handle handle) const {
        const Particle *particle = particle_slots_get(&particles, handle);
        return particle ? &particle->life : nullptr;
    }
    void step_all() const {
        Handle at{};
        while (Particle *particle = particle_slots_next(&particles, &at))
            step(*particle);
    }
};

Row &add_row(Suite &suite, const std::string &name, const std::string &work, Phase timed) {
    Row &row = suite.row(name, work).add("neap", phase_of<Neap>(COUNT, timed));
    add_entt(row, Addresses::STAY, COUNT, timed);
    return add_entt(row, Addresses::MOVE, COUNT, timed)
        .unequal(
            "neap and \"EnTT, in place\" never move an item. \"EnTT\" moves one at each destroy, and so has "
            "no holes to pass over.");
}

neap_result try_init(uint32_t capacity, const neap_desc &desc) {
    particle_slots particles;
    neap_result result = particle_slots_init(&particles, capacity, &desc);
    neap_slots_destroy(&particles.slots);
    return result;
}

} // namespace

void bench::define(Suite &suite) {
    add_row(suite, "slots/create", "Add and fill 10,000 items of 28 B, in slots freed at random.",
            Phase::CREATE)
        .unequal(ENTT_DOES_MORE);
    add_row(suite, "slots/look-up", "Check each handle and read a field, in a random order.", Phase::LOOK_UP)
        .unequal(ENTT_DOES_MORE);
    add_row(suite, "slots/iterate", "Move each particle one step, with every slot in use.", Phase::ITERATE);
    add_row(suite, "slots/iterate-half", "The same after a random half are destroyed; for each one left.",
            Phase::ITERATE_HALF);
    add_row(suite, "slots/destroy", "Remove each by its handle, in a random order.", Phase::DESTROY)
        .unequal(ENTT_DOES_MORE);
    suite.row("slots/memory", "What a slot takes beside its item.", "bytes")
        .add("neap", overhead_of(0, try_init))
        .add("neap, recycling", overhead_of(NEAP_RECYCLE_OLDEST, try_init))
        .exact();
}
