// Two threads on one allocator. Each figure is the wall time for an alloc and a free.
#include "contenders.hpp"

#include <atomic>
#include <cmath>
#include <neap/pool.h>
#include <thread>

namespace bench {
namespace {

constexpr uint32_t LIVE = 1000, ITEM_SIZE = 64;
constexpr size_t STEPS = 1 << 16;

/// A shared pool behind function pointers, as the mallocs are. A process has one.
class CalledPool : public CalledHeap {
public:
    explicit CalledPool(Run &)
        : CalledHeap(Malloc{[](size_t) { return neap_pool_alloc(&pool); }, nullptr,
                            [](void *item, size_t) { neap_pool_free(&pool, item); }, nullptr, nullptr}) {
        neap_desc desc{};
        desc.flags = NEAP_SHARED | NEAP_HUGE_PAGES;
        require(neap_pool_init(&pool, neap_layout_of(ITEM_SIZE, 16), 1 << 15, &desc));
    }
    ~CalledPool() { neap_pool_destroy(&pool); }
    CalledPool(const CalledPool &) = delete;
    CalledPool &operator=(const CalledPool &) = delete;

protected:
    static inline neap_pool pool;
};

class InlinedPool : CalledPool {
public:
    using CalledPool::CalledPool;

    static void *alloc(size_t) { return use(neap_pool_alloc(&pool)); }
    static void free(void *item, size_t) { neap_pool_free(&pool, item); }
};

/// From 16 bytes to `largest`, as many in each doubling; or all ITEM_SIZE if that is the largest.
std::vector<uint32_t> sizes_up_to(uint32_t largest, unsigned seed) {
    std::vector<uint32_t> sizes = random_numbers(STEPS, 0, 65536, seed);
    for (uint32_t &size : sizes)
        size = largest == ITEM_SIZE ? largest : uint32_t(16 * std::pow(largest / 16.0, size / 65536.0));
    return sizes;
}

/// A count that one thread raises and another waits for.
class alignas(128) Progress {
public:
    void reach(size_t count) { count_.store(count, std::memory_order_release); }
    void await(size_t count) const {
        for (unsigned tries = 1; count_.load(std::memory_order_acquire) < count; tries++)
            if (tries % 4096 == 0) // the other may be waiting for this core
                std::this_thread::yield();
    }

private:
    std::atomic<size_t> count_{0};
};

/// Times passes in which this thread does `mine` while one other, always the same, does `theirs`.
template <class Mine, class Theirs>
void time_together(Run &run, size_t operations, Mine mine, Theirs theirs) {
    Progress begun, ended;
    bool is_over = false;
    std::thread partner([&] {
        pin_thread(1);
        for (size_t pass = 1; begun.await(pass), !is_over; pass++) {
            theirs();
            ended.reach(pass);
        }
    });
    pin_thread(0);
    size_t pass = 1;
    for (; run.again(); pass++)
        run.time(operations, [&] {
            begun.reach(pass);
            mine();
            ended.await(pass);
        });
    is_over = true;
    begun.reach(pass);
    partner.join();
}

/// Blocks that one thread at a time replaces at random. The first to do so allocates them.
class alignas(128) Lane {
public:
    Lane(uint32_t largest, unsigned seed)
        : victims_(random_numbers(STEPS, 0, LIVE - 1, seed + 100)), sizes_(sizes_up_to(largest, seed)) {}

    template <class Allocator>
    void replace(Allocator &allocator, size_t from, size_t count) {
        for (size_t i = 0; i < LIVE && !blocks_[i]; i++)
            blocks_[i] = allocator.alloc(sizes_[i]);
        const uint32_t *victims = victims_.data(), *sizes = sizes_.data();
        for (size_t step = from; step < from + count; step++) {
            void *&block = blocks_[victims[step]];
            opaque(&allocator)->free(block, 0);
            block = opaque(&allocator)->alloc(sizes[step]);
        }
    }

private:
    std::vector<uint32_t> victims_, sizes_;
    void *blocks_[LIVE] = {};
};

struct PrivateBlocks {
    template <class Allocator>
    static void measure(Run &run, Allocator &allocator, uint32_t largest) {
        Lane first(largest, 1), second(largest, 2);
        time_together(
            run, STEPS, [&] { first.replace(allocator, 0, STEPS); },
            [&] { second.replace(allocator, 0, STEPS); });
    }
};

struct ProducerAndConsumer {
    static constexpr size_t BATCH = 256, IN_FLIGHT = 16 * BATCH;

    template <class Allocator>
    static void measure(Run &run, Allocator &allocator, uint32_t largest) {
        std::vector<uint32_t> sizes = sizes_up_to(largest, 1);
        alignas(128) void *queue[IN_FLIGHT];
        Progress made, freed;
        auto produce = [&, done = size_t(0)]() mutable {
            for (size_t batch = 0; batch < STEPS / BATCH; batch++) {
                freed.await(std::max(done + BATCH, IN_FLIGHT) - IN_FLIGHT);
                for (size_t i = done; i < done + BATCH; i++)
                    queue[i % IN_FLIGHT] = allocator.alloc(sizes[i % STEPS]);
                made.reach(done += BATCH);
            }
        };
        auto consume = [&, done = size_t(0)]() mutable {
            for (size_t batch = 0; batch < STEPS / BATCH; batch++) {
                made.await(done + BATCH);
                for (size_t i = done; i < done + BATCH; i++) {
                    keep(*static_cast<unsigned char *>(queue[i % IN_FLIGHT]));
                    allocator.free(queue[i % IN_FLIGHT], 0);
                }
                freed.reach(done += BATCH);
            }
        };
        time_together(run, STEPS, produce, consume);
    }
};

struct HandedOn {
    static constexpr size_t STEPS_A_THREAD = STEPS / 8;

    template <class Allocator>
    static void measure(Run &run, Allocator &allocator, uint32_t largest) {
        Lane lanes[] = {{largest, 1}, {largest, 2}};
        auto work = [&](unsigned core, size_t from) {
            pin_thread(core);
            lanes[(core + from / STEPS_A_THREAD) % 2].replace(allocator, from, STEPS_A_THREAD);
        };
        core_count(); // read before any thread is pinned
        while (run.again())
            run.time(STEPS, [&] {
                for (size_t from = 0; from < STEPS; from += STEPS_A_THREAD) {
                    std::thread first(work, 0, from), second(work, 1, from);
                    first.join();
                    second.join();
                }
            });
    }
};

template <class Load, class Allocator>
Body body(uint32_t largest) {
    return [largest](Run &run) {
        Allocator allocator(run);
        Load::measure(run, allocator, largest);
    };
}

template <class Load>
void add_load(Suite &suite, const std::string &name, const std::string &work) {
    add_every_malloc(suite.row("malloc/threads/" + name,
                               work + " Sizes are from 16 B to 1 KiB, as many in each doubling."),
                     body<Load, PlainMalloc>(1024))
        .threads = 2;
    suite.row("malloc/pool/" + name, "The same with items of 64 bytes, and a pool with NEAP_SHARED.")
        .add("neap pool", body<Load, CalledPool>(ITEM_SIZE))
        .add("neap pool, inlined", body<Load, InlinedPool>(ITEM_SIZE))
        .add_mallocs(body<Load, PlainMalloc>(ITEM_SIZE))
        .unequal("\"neap pool, inlined\" is how a program uses it; the others are called through pointers.")
        .threads = 2;
}

} // namespace

void define_thread_rows(Suite &suite) {
    add_load<PrivateBlocks>(suite, "private",
                            "Each of two threads frees a random one of its 1,000 blocks and allocates one.");
    add_load<ProducerAndConsumer>(suite, "producer",
                                  "One thread allocates blocks, and another reads and frees them. They pass "
                                  "in batches of 256, and up to 4,096 are on their way.");
    add_load<HandedOn>(suite, "handed-on",
                       "As private, but each thread ends after 8,192 steps, and a new one on the other core "
                       "takes over its blocks. The time includes starting the threads.");
}

} // namespace bench
