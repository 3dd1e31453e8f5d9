// neap's array and map on a frame's arena, and the standard's, Boost's and Abseil's on the same memory.
#include "harness/work.hpp"

#include <neap/array.h>
#include <neap/cpp/pmr.hpp>
#include <neap/map.h>
#include <unordered_map>
#if HAVE_BOOST_FLAT
#include <boost/unordered/unordered_flat_map.hpp>
#endif
#if HAVE_ABSEIL
#include <absl/container/flat_hash_map.h>
#endif

using namespace bench;

namespace {

constexpr size_t BYTES = 32 << 20, OPERATIONS = 100000;

// ---- Memory ----------------------------------------------------------------------------------------------

struct Arena {
    Pages pages{BYTES};
    neap::arena arena{pages.desc()};
    neap_allocator allocator = arena.as_parent();

    neap::arena &get() { return arena; }
    void end_frame() { arena.reset(); }
};

struct Monotonic {
    Pages pages{BYTES};
    std::pmr::monotonic_buffer_resource resource{pages.data, pages.size, std::pmr::null_memory_resource()};

    std::pmr::memory_resource *get() { return opaque<std::pmr::memory_resource>(&resource); }
    void end_frame() { resource.release(); }
};

// ---- Arrays ----------------------------------------------------------------------------------------------

struct Hit {
    uint32_t target;
    float damage;
    uint64_t time;
};

void granted(bool is_granted) {
    if (!is_granted)
        refused();
}

template <class T>
T item_of(uint32_t number) {
    if constexpr (std::is_same_v<T, Hit>)
        return {number, 1.5F, number};
    else
        return number;
}

template <class T>
uint32_t last_of(const T *items, size_t count) {
    return *reinterpret_cast<const uint32_t *>(opaque(items) + count - 1);
}

// Each of these is a function with a local array, which it fills from `numbers`. None gives its block back
// before the frame's end.

#define DEFINE_FILLING(Filling, name, T)                                                                     \
    NEAP_TYPED_ARRAY(name, T);                                                                               \
    struct Filling {                                                                                         \
        using Memory = Arena;                                                                                \
        static uint32_t fill(Memory &memory, const uint32_t *numbers, size_t count, bool reserves) {         \
            name array;                                                                                      \
            name##_init(&array, memory.allocator);                                                           \
            granted(!reserves || name##_reserve(&array, count));                                             \
            for (size_t i = 0; i < count; i++)                                                               \
                granted(name##_push(&array, item_of<T>(numbers[i])));                                        \
            return last_of(array.items, array.count);                                                        \
        }                                                                                                    \
    }

DEFINE_FILLING(FillingIds, id_list, uint32_t);
DEFINE_FILLING(FillingHits, hit_list, Hit);

template <class Vector, class Source>
struct FillingVector {
    using Memory = Source;
    static uint32_t fill(Memory &memory, const uint32_t *numbers, size_t count, bool reserves) {
        Vector vector(memory.get());
        if (reserves)
            vector.reserve(count);
        for (size_t i = 0; i < count; i++)
            vector.push_back(item_of<typename Vector::value_type>(numbers[i]));
        return last_of(vector.data(), vector.size());
    }
};

template <class Filling>
Body pushes(size_t length, bool reserves) {
    return [=](Run &run) {
        const std::vector<uint32_t> numbers = random_numbers(OPERATIONS, 0, 1000);
        auto *fill = as_library(&Filling::fill);
        typename Filling::Memory memory;
        while (run.again())
            run.time(OPERATIONS, [&] {
                uint64_t sum = 0;
                for (size_t first = 0; first < OPERATIONS; first += length) {
                    sum += fill(memory, &numbers[first], length, reserves);
                    memory.end_frame();
                }
                run.checksum = sum;
            });
    };
}

template <class Filling, class T>
void add_array_rows(Suite &suite, size_t length, const std::string &words) {
    const std::string size = std::to_string(sizeof(T));
    const std::string name = "containers/push/" + size + "B/" + std::to_string(length);
    suite.row(name, "Push " + words + " items of " + size + " bytes onto an empty array on an arena.")
        .add("neap array", pushes<Filling>(length, false))
        .add("std::pmr::vector", pushes<FillingVector<std::pmr::vector<T>, Monotonic>>(length, false))
        .unequal("Nothing else allocates meanwhile, so neap's array grows in place. A vector must copy.");
    suite.row(name + "/reserved", "The same, after one reserve.")
        .add("neap array", pushes<Filling>(length, true))
        .add("std::vector",
             pushes<FillingVector<std::vector<T, neap::arena_allocator<T>>, Arena>>(length, true));
}

// ---- Maps ------------------------------------------------------------------------------------------------

NEAP_TYPED_MAP(number_map, uint64_t, uint64_t);

// The wrappers are inlined, so that each map is called as it would be without them.
struct NeapMap {
    using Memory = Arena;
    number_map map;

    explicit NeapMap(Memory &memory) { number_map_init(&map, memory.allocator); }
    [[gnu::always_inline]] void put(uint64_t key, uint64_t value) {
        granted(number_map_put(&map, key, value) != nullptr);
    }
    [[gnu::always_inline]] const uint64_t *get(uint64_t key) const { return number_map_get(&map, key); }
    size_t size() const { return map.count; }
};

template <class Map, class Source>
struct PeerMap {
    using Memory = Source;
    Map map;

    explicit PeerMap(Memory &memory) : map(typename Map::allocator_type(memory.get())) {}
    [[gnu::always_inline]] void put(uint64_t key, uint64_t value) { map[key] = value; }
    [[gnu::always_inline]] const uint64_t *get(uint64_t key) const {
        auto found = map.find(key);
        return found != map.end() ? &found->second : nullptr;
    }
    size_t size() const { return map.size(); }
};

template <template <class...> class Map, template <class> class Hash>
using FlatMap = PeerMap<Map<uint64_t, uint64_t, Hash<uint64_t>, std::equal_to<uint64_t>,
                            neap::arena_allocator<std::pair<const uint64_t, uint64_t>>>,
                        Arena>;

std::vector<uint64_t> random_keys(unsigned seed) {
    std::mt19937_64 random(seed);
    std::vector<uint64_t> keys(OPERATIONS);
    for (uint64_t &key : keys)
        key = random();
    return keys;
}

// Each small map has keys of its own, so that the processor cannot learn its branches.
template <class Map>
void build(Run &run, size_t size) {
    const std::vector<uint64_t> keys = random_keys(1);
    typename Map::Memory memory;
    while (run.again())
        run.time(OPERATIONS, [&, size] {
            uint64_t sum = 0;
            for (const uint64_t *next = keys.data(), *end = next + OPERATIONS; next != end;) {
                {
                    Map map(memory);
                    for (const uint64_t *stop = next + size; next != stop; next++)
                        map.put(*next, sum);
                    sum += opaque(&map)->size();
                }
                memory.end_frame();
            }
            run.checksum = sum;
        });
}

// Small maps take turns, so that no hash's luck with one set of keys decides.
template <class Map, bool HITS>
void search(Run &run, size_t size) {
    const size_t map_count = std::min<size_t>(OPERATIONS / size, 50), share = OPERATIONS / map_count;
    const std::vector<uint64_t> keys = random_keys(1);
    const std::vector<uint32_t> order = shuffled(OPERATIONS);
    std::vector<uint64_t> wanted = random_keys(2);
    for (size_t i = 0; HITS && i < OPERATIONS; i++)
        wanted[i] = keys[i / share * size + order[i] % size];

    typename Map::Memory memory;
    std::deque<Map> maps;
    for (size_t i = 0; i < map_count * size; i++)
        (i % size == 0 ? maps.emplace_back(memory) : maps.back()).put(keys[i], i);
    while (run.again())
        run.time(OPERATIONS, [&, share] {
            uint64_t sum = 0;
            const uint64_t *next = wanted.data();
            for (const Map &map : maps)
                for (const uint64_t *stop = next + share; next != stop; next++)
                    if (const uint64_t *value = map.get(*next))
                        sum += *value + 1;
            run.checksum = sum;
        });
}

template <class Map>
void add_map(Row *const (&rows)[3], const std::string &name, size_t size) {
    rows[0]->add(name, [size](Run &run) { build<Map>(run, size); });
    rows[1]->add(name, [size](Run &run) { search<Map, true>(run, size); });
    rows[2]->add(name, [size](Run &run) { search<Map, false>(run, size); });
}

void add_map_rows(Suite &suite, size_t size, const std::string &words) {
    const std::string name = "containers/map/" + std::to_string(size);
    Row *const rows[] = {
        &suite.row(name + "/build", "Put " + words + " random 64-bit keys in an empty map on an arena."),
        &suite.row(name + "/hit", "Find those keys in a random order."),
        &suite.row(name + "/miss", "Look for keys that are not there.")};
    add_map<NeapMap>(rows, "neap map", size);
    add_map<PeerMap<std::pmr::unordered_map<uint64_t, uint64_t>, Monotonic>>(rows, "std::pmr::unordered_map",
                                                                             size);
#if HAVE_BOOST_FLAT
    add_map<FlatMap<boost::unordered_flat_map, boost::hash>>(rows, "boost::unordered_flat_map", size);
#else
    for (Row *row : rows)
        row->add_missing("boost::unordered_flat_map", "Boost 1.81 or later");
#endif
#if HAVE_ABSEIL
    add_map<FlatMap<absl::flat_hash_map, absl::Hash>>(rows, "absl::flat_hash_map", size);
#else
    for (Row *row : rows)
        row->add_missing("absl::flat_hash_map", "libabsl-dev");
#endif
}

} // namespace

void bench::define(Suite &suite) {
    add_array_rows<FillingIds, uint32_t>(suite, 100, "100");
    add_array_rows<FillingIds, uint32_t>(suite, 100000, "100,000");
    add_array_rows<FillingHits, Hit>(suite, 1000, "1,000");
    add_map_rows(suite, 100, "100");
    add_map_rows(suite, 100000, "100,000");
}
