// Packing and unpacking 100,000 rows, beside a memcpy of as many bytes as the rows have.
#include "suites/handles.hpp"

#include <neap/components.h>
#include <neap/slots.h>

using namespace bench;

namespace {

constexpr uint32_t ROWS = 100000;
constexpr size_t PACKED_ROOM = 8 << 20;

NEAP_TYPED_SLOTS(particle_slots, Particle);
#define WHOLE(X) X(Particle, particle)
NEAP_TYPED_TABLE(particle_table, WHOLE);
NEAP_TYPED_COMPONENTS(particle_components, WHOLE, particle_slots_handle);

// How a container came by its rows: `slots` adds, perhaps as many removes and adds at random, and then
// removes at random down to ROWS.
struct History {
    uint32_t slots;
    bool is_churned;
    unsigned flags;
};

// A container and the calls that the work needs.
#define CALLS_OF(name)                                                                                       \
    name all;                                                                                                \
    using Handle = name##_handle;                                                                            \
    static constexpr auto pack = name##_pack;                                                                \
    static constexpr auto unpack = name##_unpack

neap_desc desc_on(const Pages &pages, unsigned flags) {
    neap_desc desc = pages.desc();
    desc.flags = flags;
    return desc;
}

struct Slots {
    Pages pages;
    CALLS_OF(particle_slots);

    explicit Slots(History history) : pages(particle_slots_bytes(history.slots)) {
        neap_desc desc = desc_on(pages, history.flags);
        require(particle_slots_init(&all, history.slots, &desc));
    }
    Handle add(Particle particle) {
        Handle added = particle_slots_add(&all);
        *particle_slots_get(&all, added) = particle;
        return added;
    }
    void remove(Handle handle) { particle_slots_remove(&all, handle); }
};

struct Table {
    Pages pages;
    CALLS_OF(particle_table);

    explicit Table(History history) : pages(particle_table_bytes(history.slots)) {
        neap_desc desc = desc_on(pages, history.flags);
        require(particle_table_init(&all, history.slots, &desc));
    }
    Handle add(Particle particle) { return particle_table_add(&all, {particle}); }
    void remove(Handle handle) { particle_table_remove(&all, handle); }
};

struct Components {
    Slots entities;
    Pages pages;
    CALLS_OF(particle_components);

    explicit Components(History history)
        : entities(history), pages(particle_components_bytes(history.slots, history.slots)) {
        neap_desc desc = pages.desc();
        require(particle_components_init(&all, history.slots, particle_slots_keys(&entities.all), &desc));
    }
    Handle add(Particle particle) {
        Handle entity = entities.add(particle);
        particle_components_add(&all, entity, {particle});
        return entity;
    }
    void remove(Handle entity) { entities.remove(entity); }
};

template <class Store>
void live_through(Store &store, History history) {
    std::vector<typename Store::Handle> handles;
    handles.reserve(history.slots);
    for (uint32_t i = 0; i < history.slots; i++)
        handles.push_back(store.add(particle_number(i)));
    for (uint32_t i : shuffled(history.is_churned ? history.slots : 0, 1)) {
        store.remove(handles[i]);
        handles[i] = store.add(particle_number(i));
    }
    std::vector<uint32_t> order = shuffled(history.slots, 2);
    for (uint32_t i = ROWS; i < history.slots; i++)
        store.remove(handles[order[i]]);
}

enum class Way { PACK, UNPACK };

template <class Store>
Body work_of(History history, Way way) {
    return [=](Run &run) {
        Store world(history);
        live_through(world, history);
        Pages packed(PACKED_ROOM);
        size_t size = 0;
        require(Store::pack(&world.all, packed.data, packed.size, &size));
        while (run.again())
            run.time(ROWS, [&] {
                require(way == Way::PACK ? Store::pack(&world.all, packed.data, packed.size, &size)
                                         : Store::unpack(&world.all, packed.data, size));
            });
    };
}

void copy_rows(Run &run) {
    Pages from(ROWS * sizeof(Particle)), to(PACKED_ROOM);
    while (run.again())
        run.time(ROWS, [&] { std::memcpy(opaque(to.data), from.data, ROWS * sizeof(Particle)); });
}

void add_rows(Suite &suite, const std::string &suffix, History history, const std::string &which) {
    for (Way way : {Way::PACK, Way::UNPACK}) {
        bool packs = way == Way::PACK;
        Row &row =
            suite.row((packs ? "saves/pack" : "saves/unpack") + suffix,
                      (packs ? "Pack" : "Unpack") + (" 100,000 rows of 28 B " + which) + "; for each row.");
        row.processes = 6;
        row.add("memcpy", copy_rows).baseline("memcpy");
        row.add("neap slots", work_of<Slots>(history, way)).add("neap table", work_of<Table>(history, way));
        if (history.flags == 0)
            row.add("neap components", work_of<Components>(history, way));
        row.unequal(
            "memcpy copies only the rows. neap also takes their handles, and sums and checks all the bytes.");
    }
}

} // namespace

void bench::define(Suite &suite) {
    add_rows(suite, "", {ROWS, false, 0}, "in the order of their adds");
    add_rows(suite, "-churned", {ROWS, true, 0}, "that were each removed and added again in a random order");
    add_rows(suite, "-holes", {ROWS + ROWS / 4, true, 0}, "between 25,000 slots that were freed at random");
    add_rows(suite, "-ages", {ROWS, true, NEAP_RECYCLE_OLDEST},
             "with NEAP_RECYCLE_OLDEST, and ages in a random order");
}
