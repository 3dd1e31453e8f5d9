// Equal items that are freed in any order, as a scene's projectiles are.
#include "harness/work.hpp"

#include <algorithm>
#include <memory_resource>
#include <neap/pool_cursor.h>
#if HAVE_BOOST
#include <boost/pool/pool.hpp>
#endif
#if HAVE_FOONATHAN
#include <foonathan/memory/memory_pool.hpp>
#endif

using namespace bench;

namespace {

constexpr size_t ITEM = 64, LIVE = 2870, CAPACITY = 4096, OPERATIONS = 16384, BATCH = 64;

// The calls that a pool without batch forms offers for a batch.
template <class Pool>
struct OneByOne : Pool {
    using Pool::Pool;

    void alloc_many(void **items, size_t count) {
        for (size_t i = 0; i < count; i++)
            items[i] = use(this->alloc());
    }
    void free_many(void *const *items, size_t count) {
        for (size_t i = 0; i < count; i++)
            this->free(items[i]);
    }
};

struct Neap {
    Pages pages{ITEM * CAPACITY};
    neap_pool pool;

    explicit Neap(Run &) {
        neap_desc desc = pages.desc();
        require(neap_pool_init(&pool, neap_layout_of(ITEM, 16), CAPACITY, &desc));
    }
    void *alloc() { return neap_pool_alloc(&pool); }
    void free(void *item) { neap_pool_free(&pool, item); }
    void alloc_many(void **items, size_t count) {
        if (!neap_pool_alloc_many(&pool, items, count))
            refused();
        for (size_t i = 0; i < count; i++)
            use(items[i]);
    }
    void free_many(void *const *items, size_t count) { neap_pool_free_many(&pool, items, count); }
};

// Gives a peer's own blocks the pages that neap has.
std::pmr::memory_resource &page_resource() {
    static Pages pages(16 * ITEM * CAPACITY);
    static std::pmr::monotonic_buffer_resource resource(pages.data, pages.size,
                                                        std::pmr::null_memory_resource());
    return resource;
}

struct Pmr {
    std::pmr::unsynchronized_pool_resource pool{{CAPACITY, ITEM}, &page_resource()};

    explicit Pmr(Run &) {}
    void *alloc() { return pool.allocate(ITEM, 16); }
    void free(void *item) { pool.deallocate(item, ITEM, 16); }
};

#if HAVE_BOOST
struct Boost {
    struct Source {
        using size_type = size_t;
        using difference_type = ptrdiff_t;
        static char *malloc(size_t size) { return static_cast<char *>(page_resource().allocate(size, ITEM)); }
        static void free(const char *) {}
    };
    boost::pool<Source> pool{ITEM, CAPACITY};

    explicit Boost(Run &) {}
    void *alloc() { return pool.malloc(); }
    void free(void *item) { pool.free(item); }
};
#endif

#if HAVE_FOONATHAN
struct Foonathan {
    struct Source {
        static void *allocate_node(size_t size, size_t align) {
            return page_resource().allocate(size, align);
        }
        static void deallocate_node(void *, size_t, size_t) noexcept {}
    };
    foonathan::memory::memory_pool<foonathan::memory::node_pool, Source> pool{ITEM, ITEM *(CAPACITY + 1)};

    explicit Foonathan(Run &) {}
    void *alloc() { return pool.allocate_node(); }
    void free(void *item) { pool.deallocate_node(item); }
};
#endif

struct Heap {
    Malloc malloc;

    explicit Heap(Run &run) : malloc(run.malloc) {}
    void *alloc() const { return malloc.alloc(ITEM); }
    void free(void *item) const { malloc.free(item, ITEM); }
};

// A pool that is called as a malloc is: through pointers, an item at a time.
struct CalledNeap : Neap {
    static inline neap_pool *current;
    void *(*take)() = as_library(+[] { return neap_pool_alloc(current); });
    void (*give)(void *) = as_library(+[](void *item) { neap_pool_free(current, item); });

    explicit CalledNeap(Run &run) : Neap(run) { current = &pool; }
    void *alloc() const { return take(); }
    void free(void *item) const { give(item); }
};

template <class Pool>
std::vector<void *> scattered_items(Pool &pool) {
    std::vector<void *> in_order(LIVE), live;
    pool.alloc_many(in_order.data(), LIVE);
    for (uint32_t index : shuffled(LIVE))
        live.push_back(in_order[index]);
    return live;
}

// Frees a random live item and allocates another.
struct Churn {
    template <class Pool>
    static void run(Run &run) {
        Pool owner(run);
        std::vector<uint32_t> victims = random_numbers(OPERATIONS, 0, LIVE - 1);
        std::vector<void *> live(LIVE);
        owner.alloc_many(live.data(), LIVE);
        while (run.again())
            run.time(OPERATIONS, [&] {
                Pool *pool = opaque(&owner);
                void **items = live.data();
                for (uint32_t victim : victims) {
                    pool->free(items[victim]);
                    opaque(pool); // or the compiler cancels the free against the alloc
                    items[victim] = use(pool->alloc());
                }
            });
    }
};

void churn_with_cursor(Run &run) {
    Neap owner(run);
    std::vector<uint32_t> victims = random_numbers(OPERATIONS, 0, LIVE - 1);
    std::vector<void *> live(LIVE);
    owner.alloc_many(live.data(), LIVE);
    while (run.again())
        run.time(OPERATIONS, [&] {
            neap_pool_cursor cursor = neap_pool_cursor_open(&opaque(&owner)->pool);
            void **items = live.data();
            for (uint32_t victim : victims) {
                neap_pool_cursor_free(&cursor, items[victim]);
                cursor.free_list = opaque(cursor.free_list); // as above
                items[victim] = use(neap_pool_cursor_alloc(&cursor));
            }
            neap_pool_cursor_close(&cursor);
        });
}

// Frees a batch that lies scattered over the pool, and allocates another.
struct Batches {
    template <class Pool>
    static void run(Run &run) {
        Pool owner(run);
        std::vector<uint32_t> starts = random_numbers(OPERATIONS / BATCH, 0, LIVE - BATCH);
        std::vector<void *> live = scattered_items(owner);
        while (run.again())
            run.time(OPERATIONS, [&] {
                Pool *pool = opaque(&owner);
                for (uint32_t start : starts) {
                    pool->free_many(&live[start], BATCH);
                    opaque(pool);
                    pool->alloc_many(&live[start], BATCH);
                }
            });
    }
};

// A frame in which a batch expires and another is spawned, with single items coming and going before each.
struct Mixed {
    static constexpr size_t SINGLES = 8, FRAMES = 200;

    template <class Pool>
    static void run(Run &run) {
        Pool owner(run);
        std::vector<uint32_t> starts = random_numbers(FRAMES, 0, LIVE / 2 - BATCH);
        std::vector<uint32_t> victims = random_numbers(FRAMES * 2 * SINGLES, LIVE / 2, LIVE - 1);
        std::vector<void *> live = scattered_items(owner);
        while (run.again())
            run.time(FRAMES * (BATCH + 2 * SINGLES), [&] {
                Pool *pool = opaque(&owner);
                void **items = live.data();
                const uint32_t *victim = victims.data();
                auto replace_singles = [&] {
                    for (size_t i = 0; i < SINGLES; i++, victim++) {
                        pool->free(items[*victim]);
                        opaque(pool);
                        items[*victim] = use(pool->alloc());
                    }
                };
                for (uint32_t start : starts) {
                    replace_singles();
                    pool->free_many(&items[start], BATCH);
                    replace_singles();
                    pool->alloc_many(&items[start], BATCH);
                }
            });
    }
};

// The span of a full pool's addresses, beyond its items.
void measure_overhead(Run &run) {
    Neap owner(run);
    std::vector<void *> items(CAPACITY);
    owner.alloc_many(items.data(), CAPACITY);
    auto *last = static_cast<unsigned char *>(*std::max_element(items.begin(), items.end()));
    run.record(double(last + ITEM - owner.pages.data) / CAPACITY - ITEM);
}

template <class Work>
Row &add_inlined(Row &row) {
    row.add("neap", Work::template run<Neap>);
#if HAVE_BOOST
    row.add("boost::pool", Work::template run<OneByOne<Boost>>);
#else
    row.add_missing("boost::pool", "libboost-dev");
#endif
#if HAVE_FOONATHAN
    row.add("foonathan", Work::template run<OneByOne<Foonathan>>);
#else
    row.add_missing("foonathan", "libfoonathan-memory-dev");
#endif
    return row.unequal(
        "neap keeps statistics and tests that a freed item is its own; boost::pool does neither.");
}

template <class Work>
void add_called(Row &row) {
    row.add("neap", Work::template run<OneByOne<CalledNeap>>)
        .add("pmr pool", Work::template run<OneByOne<Pmr>>)
        .add_mallocs(Work::template run<OneByOne<Heap>>)
        .unequal("The mallocs and the pmr pool take any size, and the mallocs serve any thread.");
}

} // namespace

void bench::define(Suite &suite) {
    const std::string called = "The same, with every contender called as a library is, an item at a time.";
    const std::string batches =
        "Only neap has calls for a batch; the peers' single calls are inlined in a loop.";
    add_inlined<Churn>(
        suite.row("pool/single",
                  "Free a random one of 2,870 items of 64 B, and allocate one. All are inlined."))
        .add("neap cursor", churn_with_cursor)
        .unequal("The cursor keeps its free list in a register, and the others in memory.");
    add_called<Churn>(suite.row("pool/single/called", called));
    add_inlined<Batches>(
        suite.row("pool/batches", "Free 64 scattered items, and allocate 64; for each item."))
        .unequal(batches);
    add_inlined<Mixed>(suite.row("pool/mixed",
                                 "Such batches, with 8 single frees and allocs before each batch "
                                 "call; for each item."))
        .unequal(batches);
    add_called<Mixed>(suite.row("pool/mixed/called", called));
    suite.row("pool/memory", "What an item takes beside its own bytes.", "bytes")
        .add("neap", measure_overhead)
        .exact();
}
