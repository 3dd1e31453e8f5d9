// The standard containers on neap's standard allocators and memory resources, and on the standard's own.
#include "harness/work.hpp"

#include <list>
#include <neap/cpp/pmr.hpp>
#include <unordered_map>

using namespace bench;

namespace {

constexpr size_t BYTES = 8 << 20, LIVE = 2048, OPERATIONS = 8192, NODE = 32;

// ---- Memory: each has allocator(), and end_pass() for when its containers are gone ------------------------

struct Memory {
    Pages pages{BYTES};

    void end_pass() {}
};

struct Arena : Memory {
    neap::arena source{pages.desc()};

    neap::arena_allocator<int> allocator() { return source; }
    void end_pass() { source.reset(); }
};

struct Heap : Memory {
    neap::heap source{pages.desc()};

    neap::heap_allocator<int> allocator() { return source; }
};

struct Pool : Memory {
    Heap larger;
    neap::block_pool source{neap_layout_of(NODE, 16), 2 * LIVE, pages.desc(), larger.source.as_parent()};

    neap::pool_allocator<int> allocator() { return source; }
};

// The compiler must not see which resource it is, as it cannot in a program that passes them around.
std::pmr::polymorphic_allocator<int> polymorphic(std::pmr::memory_resource &resource) {
    return opaque(&resource);
}

template <class Base, class Resource>
struct AsResource : Base {
    Resource resource{this->source};

    auto allocator() { return polymorphic(resource); }
};

struct Monotonic : Memory {
    std::pmr::monotonic_buffer_resource resource{pages.data, pages.size, std::pmr::null_memory_resource()};

    auto allocator() { return polymorphic(resource); }
    void end_pass() { resource.release(); }
};

// It pools every size that the work asks for, and so takes nothing from upstream after the first pass.
struct PmrPool : Memory {
    std::pmr::monotonic_buffer_resource upstream{pages.data, pages.size, std::pmr::null_memory_resource()};
    std::pmr::unsynchronized_pool_resource resource{{2 * LIVE, 32 << 10}, &upstream};

    auto allocator() { return polymorphic(resource); }
};

Malloc process_malloc;

// What std::allocator does, less its call of operator new, which mimalloc 3 does not replace.
template <class T>
struct OnMalloc {
    using value_type = T;
    static constexpr size_t SIZE = sizeof(T); // NOLINT(bugprone-sizeof-expression): buckets are pointers

    OnMalloc() = default;
    template <class Other>
    OnMalloc(const OnMalloc<Other> &) {}

    static T *allocate(size_t count) {
        void *block = process_malloc.alloc(count * SIZE);
        if (!block)
            refused();
        return static_cast<T *>(block);
    }
    static void deallocate(T *block, size_t count) { process_malloc.free(block, count * SIZE); }
    bool operator==(const OnMalloc &) const { return true; }
    bool operator!=(const OnMalloc &) const { return false; }
};

struct Mallocs {
    static OnMalloc<int> allocator() { return {}; }
    void end_pass() {}
};

// ---- Work: each makes its containers, uses them for OPERATIONS steps, and destroys them -------------------

template <class Allocator, class T>
using Rebound = typename std::allocator_traits<Allocator>::template rebind_alloc<T>;

struct Vectors {
    std::vector<uint32_t> lengths = random_numbers(OPERATIONS, 1, 16);

    template <class Allocator>
    uint64_t operator()(Allocator allocator) const {
        uint64_t sum = 0;
        for (uint32_t length : lengths) {
            std::vector<int, Allocator> vector(allocator);
            for (uint32_t i = 0; i < length; i++)
                vector.push_back(int(i));
            sum += uint64_t(*opaque(&vector.back()));
        }
        return sum;
    }
};

struct List {
    std::vector<uint32_t> coins = random_numbers(OPERATIONS, 0, 1);

    template <class Allocator>
    uint64_t operator()(Allocator allocator) const {
        std::list<int, Allocator> list(allocator);
        uint64_t sum = 0;
        for (uint32_t coin : coins) {
            if (list.size() == LIVE) {
                sum += uint64_t(list.front());
                list.pop_front();
            }
            list.insert(coin ? list.begin() : list.end(), int(list.size() + coin));
        }
        return sum;
    }
};

struct Map {
    std::vector<uint32_t> keys = shuffled(OPERATIONS);

    template <class Allocator>
    uint64_t operator()(Allocator allocator) const {
        using Pairs = Rebound<Allocator, std::pair<const uint32_t, size_t>>;
        std::unordered_map<uint32_t, size_t, std::hash<uint32_t>, std::equal_to<>, Pairs> map(LIVE,
                                                                                              allocator);
        uint64_t erased = 0;
        for (size_t i = 0; i < OPERATIONS; i++) {
            if (i >= LIVE)
                erased += map.erase(keys[i - LIVE]);
            map.emplace(keys[i], i);
        }
        return erased + map.begin()->second;
    }
};

template <class Work, class Source>
void measure(Run &run) {
    process_malloc = run.malloc;
    Work work;
    Source memory;
    while (run.again())
        run.time(OPERATIONS, [&] {
            run.checksum = work(opaque(&memory)->allocator());
            memory.end_pass();
        });
}

template <class Work>
void add_rows(Suite &suite, const std::string &name, const std::string &work) {
    const std::string terms =
        "neap's allocators are inlined. Its resources, like the standard's, take a virtual call.";
    suite.row("cpp/" + name + "/arena", work)
        .add("neap::arena_allocator", measure<Work, Arena>)
        .add("neap::arena_resource", measure<Work, AsResource<Arena, neap::arena_resource>>)
        .add("pmr monotonic", measure<Work, Monotonic>)
        .unequal(terms);
    suite.row("cpp/" + name + "/freeing", "The same, on allocators that take each block back.")
        .add("neap::pool_allocator", measure<Work, Pool>)
        .add("neap::pool_resource", measure<Work, AsResource<Pool, neap::pool_resource>>)
        .add("neap::heap_allocator", measure<Work, Heap>)
        .add("neap::heap_resource", measure<Work, AsResource<Heap, neap::heap_resource>>)
        .add("pmr pool", measure<Work, PmrPool>)
        .add_mallocs(measure<Work, Mallocs>)
        .unequal(terms)
        .unequal("Only the mallocs serve any thread.");
}

} // namespace

void bench::define(Suite &suite) {
    add_rows<Vectors>(suite, "vector", "Grow a std::vector to 1-16 ints by push_back, and destroy it.");
    add_rows<List>(suite, "list", "Pop the front of a std::list of 2,048 ints, and add one at a random end.");
    add_rows<Map>(suite, "unordered_map",
                  "Erase the oldest of 2,048 keys in a std::unordered_map, and add one.");
}
