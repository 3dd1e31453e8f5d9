// The work that slots and tables do beside EnTT: the life of seven-float particles behind handles.
#pragma once

#include "harness/work.hpp"

#include <algorithm>
#include <cstring>
#include <memory_resource>
#if HAVE_ENTT
#include <entt/entity/storage.hpp>
#endif

namespace bench {

struct Particle {
    float x, y, z, vx, vy, vz, life;
};

constexpr float DT = 1.0F / 64;

inline Particle particle_number(uint32_t number) {
    return {0, 0, 0, 1, 2, 3, float(number)};
}

inline void step(Particle &particle) {
    particle.x += particle.vx * DT;
    particle.y += particle.vy * DT;
    particle.z += particle.vz * DT;
    particle.life -= DT;
}

inline uint32_t bits_of(const float *value) {
    if (__builtin_expect(value == nullptr, 0))
        refused();
    uint32_t bits;
    std::memcpy(&bits, value, sizeof bits);
    return bits;
}

#if HAVE_ENTT
inline void *take_pages(size_t bytes) {
    static Pages pages(8 << 20);
    static std::pmr::monotonic_buffer_resource resource(pages.data, pages.size,
                                                        std::pmr::null_memory_resource());
    return resource.allocate(bytes, NEAP_CACHE_LINE);
}

/// Gives EnTT the pages that neap has.
template <class T>
struct OnPages {
    using value_type = T;

    OnPages() = default;
    template <class Other>
    OnPages(const OnPages<Other> &) {}

    static T *allocate(size_t count) {
        return static_cast<T *>(
            take_pages(count * sizeof(T))); // NOLINT(bugprone-sizeof-expression): of pages
    }
    static void deallocate(T *, size_t) {}
    bool operator==(const OnPages &) const { return true; }
    bool operator!=(const OnPages &) const { return false; }
};

/// A particle that EnTT never moves, as slots never do.
struct PinnedParticle : Particle {
    static constexpr bool in_place_delete = true;
};

/// Two storages with no registry over them and their room reserved. It erases without testing the handle.
template <class Item>
struct Entt {
    using Handle = entt::entity;
    entt::basic_storage<Handle, Handle, OnPages<Handle>> entities;
    entt::basic_storage<Item, Handle, OnPages<Item>> particles;

    explicit Entt(uint32_t capacity) {
        entities.reserve(capacity);
        particles.reserve(capacity);
    }
    Handle create(Particle particle) {
        Handle handle = entities.generate();
        particles.emplace(handle, Item{particle});
        return handle;
    }
    void destroy(Handle handle) {
        particles.erase(handle);
        entities.erase(handle);
    }
    const float *life(Handle handle) const {
        return particles.contains(handle) ? &particles.get(handle).life : nullptr;
    }
    // A page at a time, which is faster than its iterators.
    void step_all() {
        using Traits = entt::component_traits<Item>;
        const Handle *owners = particles.data();
        for (size_t first = 0, size = particles.size(); first < size; first += Traits::page_size) {
            Item *page = particles.raw()[first / Traits::page_size];
            for (size_t i = 0, end = std::min(size - first, Traits::page_size); i < end; i++)
                if (!Traits::in_place_delete || owners[first + i] != entt::tombstone)
                    step(page[i]);
        }
    }
};
#endif

enum class Phase { CREATE, LOOK_UP, ITERATE, ITERATE_HALF, DESTROY };

/// Each pass takes `count` particles through all the phases, and times one. Look-ups and destroys come in a
/// random order, so from the second pass on the free handles are in no order either.
template <class Store>
void run_phase(Run &run, uint32_t count, Phase timed) {
    Store owner(count);
    std::vector<typename Store::Handle> handles(count), mixed(count);
    std::vector<uint32_t> order = shuffled(count);
    uint64_t sum = 0;
    auto phase = [&](Phase which, auto work) {
        Run untimed({}, {});
        size_t items = which == Phase::ITERATE_HALF ? count / 2 : count;
        (which == timed && run.checksum ? run : untimed).time(items, [&] { work(opaque(&owner)); });
    };
    while (run.again()) {
        phase(Phase::CREATE, [count, out = handles.data()](Store *store) {
            for (uint32_t i = 0, end = count; i < end; i++)
                out[i] = store->create(particle_number(i));
        });
        for (uint32_t i = 0; i < count; i++)
            mixed[i] = handles[order[i]];
        phase(Phase::ITERATE, [](Store *store) { store->step_all(); });
        phase(Phase::LOOK_UP, [&](Store *store) {
            uint64_t total = 0;
            for (auto handle : mixed)
                total += bits_of(store->life(handle));
            sum = total;
        });
        uint32_t destroyed = 0;
        if (timed == Phase::ITERATE_HALF) {
            for (; destroyed < count / 2; destroyed++)
                owner.destroy(mixed[destroyed]);
            phase(Phase::ITERATE_HALF, [](Store *store) { store->step_all(); });
        }
        phase(Phase::DESTROY, [first = mixed.data() + destroyed, end = mixed.data() + count](Store *store) {
            for (auto *handle = first; handle != end; handle++)
                store->destroy(*handle);
        });
        run.checksum = sum;
    }
}

template <class Store>
Body phase_of(uint32_t count, Phase timed) {
    return [=](Run &run) { run_phase<Store>(run, count, timed); };
}

enum class Addresses { MOVE, STAY };

inline Row &add_entt(Row &row, Addresses addresses, [[maybe_unused]] uint32_t count,
                     [[maybe_unused]] Phase timed) {
    const char *name = addresses == Addresses::STAY ? "EnTT, in place" : "EnTT";
#if HAVE_ENTT
    return row.add(name, addresses == Addresses::STAY ? phase_of<Entt<PinnedParticle>>(count, timed)
                                                      : phase_of<Entt<Particle>>(count, timed));
#else
    return row.add_missing(name, "bench/fetch-peers");
#endif
}

/// What a row that makes, finds or destroys items says about EnTT.
constexpr const char *ENTT_DOES_MORE = "EnTT can grow, and keeps its entities apart from their components so "
                                       "that one entity can have several.";

/// The bytes that one more item costs beside its own, from the least `desc.size` that `init` accepts for a
/// capacity. It leaves out what a container costs once.
template <class Init>
Body overhead_of(unsigned flags, Init init) {
    auto least_size = [=](uint32_t capacity) {
        size_t refused_size = 0, size = size_t(capacity) * 1024;
        while (size - refused_size > 1) {
            neap_desc desc{};
            desc.flags = flags | NEAP_LAZY_PAGES;
            desc.size = (refused_size + size) / 2;
            (init(capacity, desc) == NEAP_OK ? size : refused_size) = desc.size;
        }
        return double(size);
    };
    return [=](Run &run) { run.record((least_size(2 * 8192) - least_size(8192)) / 8192 - sizeof(Particle)); };
}

} // namespace bench
