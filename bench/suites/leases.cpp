// A fork/join job, in which every thread allocates and all is freed at the join.
#include "harness/work.hpp"

#include <algorithm>
#include <atomic>
#include <dlfcn.h>
#include <neap/atomic_arena.h>
#include <thread>

using namespace bench;

namespace {

constexpr size_t BLOCKS = 10000, ALIGN = 16, LARGEST = 256, THREAD_BYTES = BLOCKS * LARGEST;

using Sizes = std::vector<uint32_t>;

template <class T>
struct alignas(2 * NEAP_CACHE_LINE) Apart { // processors fetch lines in pairs
    T value{};
};

// The first thread calls these round each job, in which every thread calls its contender's `work`.
struct Steps {
    void fork() {}
    void join() {}
};

void fill(neap_cursor cursor, const Sizes &sizes) {
    neap_cursor local = cursor; // a parameter of this size lives in memory
    for (uint32_t size : sizes)
        use(neap_cursor_alloc(&local, size, ALIGN));
    neap_cursor_close(&local);
}

struct Direct : Steps {
    Pages pages;
    Apart<neap_atomic_arena> arena;

    Direct(Run &, unsigned threads) : pages(threads * THREAD_BYTES) {
        neap_desc desc = pages.desc();
        require(neap_atomic_arena_init(&arena.value, &desc));
    }
    void work(unsigned, const Sizes &sizes) {
        for (uint32_t size : sizes)
            use(neap_atomic_arena_alloc(&arena.value, size, ALIGN));
    }
    void join() { neap_atomic_arena_reset(&arena.value); }
};

struct Leases : Direct {
    using Direct::Direct;

    void work(unsigned, const Sizes &sizes) { fill(neap_atomic_arena_lease(&arena.value, 0), sizes); }
};

// Each reserves about nine tenths of what it will need, as a guess from the last frame would.
struct ReservedLeases : Direct {
    std::vector<neap_cursor> leases;

    ReservedLeases(Run &run, unsigned threads) : Direct(run, threads), leases(threads) {}
    void fork() {
        for (neap_cursor &lease : leases)
            lease = neap_atomic_arena_lease(&arena.value, THREAD_BYTES / 2);
    }
    void work(unsigned thread, const Sizes &sizes) { fill(leases[thread], sizes); }
};

struct PrivateArenas : Steps {
    Pages pages;
    std::vector<Apart<neap_arena>> arenas;

    PrivateArenas(Run &, unsigned threads) : pages(threads * THREAD_BYTES), arenas(threads) {
        for (unsigned i = 0; i < threads; i++) {
            neap_desc desc = pages.desc();
            desc.buffer = pages.data + i * THREAD_BYTES;
            desc.size = THREAD_BYTES;
            require(neap_arena_init(&arenas[i].value, &desc));
        }
    }
    void work(unsigned thread, const Sizes &sizes) {
        fill(neap_arena_cursor(&arenas[thread].value), sizes);
        neap_arena_reset(&arenas[thread].value);
    }
};

struct AtomicAdd : Steps {
    Pages pages;
    Apart<std::atomic<size_t>> top;

    AtomicAdd(Run &, unsigned threads) : pages(threads * THREAD_BYTES) {}
    void work(unsigned, const Sizes &sizes) {
        unsigned char *base = pages.data;
        size_t capacity = pages.size;
        for (uint32_t size : sizes) {
            size_t start = top.value.fetch_add(neap_align_up(size, ALIGN), std::memory_order_relaxed);
            use(start + size <= capacity ? base + start : nullptr);
        }
    }
    void join() { top.value = 0; }
};

// Each thread frees its own blocks, which is a malloc's best case.
struct Mallocs : Steps {
    Malloc malloc;
    std::vector<std::vector<void *>> blocks;

    Mallocs(Run &run, unsigned threads) : malloc(run.malloc), blocks(threads, std::vector<void *>(BLOCKS)) {}
    void work(unsigned thread, const Sizes &sizes) {
        void **mine = blocks[thread].data();
        for (size_t i = 0; i < BLOCKS; i++)
            mine[i] = use(malloc.alloc(sizes[i]));
        for (size_t i = 0; i < BLOCKS; i++)
            malloc.free(mine[i], sizes[i]);
    }
};

template <class Function>
Function *entry(const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

// mimalloc's own way to free many blocks together. Version 3 is fastest through a heap's thread-local part.
struct MimallocHeaps : Steps {
    void *(*create)() = entry<void *()>("mi_heap_new");
    void *(*local_part)(void *) = entry<void *(void *)>("mi_heap_theap");
    void *(*alloc)(void *, size_t) = entry<void *(void *, size_t)>(local_part ? "mi_theap_malloc_small"
                                                                              : "mi_heap_malloc_small");
    void (*destroy)(void *) = entry<void(void *)>("mi_heap_destroy");

    MimallocHeaps(Run &, unsigned) {}
    void work(unsigned, const Sizes &sizes) const {
        void *heap = create(), *source = local_part ? local_part(heap) : heap;
        for (uint32_t size : sizes)
            use(alloc(source, size));
        destroy(heap);
    }
};

// The workers spin between jobs, so that no wake-up is timed, unless they have to share cores.
template <class Contender>
void run_jobs(Run &run, unsigned threads) {
    Contender contender(run, threads);
    Apart<std::atomic<uint64_t>> started, finished;
    std::atomic<bool> is_over{false};
    auto await = [crowded = threads > core_count()](const std::atomic<uint64_t> &count, uint64_t least) {
        while (count.load(std::memory_order_acquire) < least)
            if (crowded)
                std::this_thread::yield();
    };
    auto serve = [&](unsigned thread) {
        pin_thread(thread);
        Sizes sizes = random_numbers(BLOCKS, 16, LARGEST, thread + 1);
        for (uint64_t job = 1; await(started.value, job), !is_over; job++) {
            contender.work(thread, sizes);
            finished.value++;
        }
    };

    std::vector<std::thread> workers;
    for (unsigned thread = 1; thread < threads; thread++)
        workers.emplace_back(serve, thread);
    pin_thread(0);
    Sizes sizes = random_numbers(BLOCKS, 16, LARGEST);
    while (run.again())
        run.time(BLOCKS, [&] {
            contender.fork();
            uint64_t job = ++started.value;
            contender.work(0, sizes);
            await(finished.value, job * (threads - 1));
            contender.join();
        });
    is_over = true;
    started.value++;
    for (std::thread &worker : workers)
        worker.join();
}

template <class Contender>
Body on(unsigned threads) {
    return [threads](Run &run) { run_jobs<Contender>(run, threads); };
}

// Under mimalloc, the faster of its two ways counts. Each has a time budget of its own.
Body best_of_malloc(unsigned threads) {
    return [threads](Run &run) {
        Run with_heaps = run;
        run_jobs<Mallocs>(run, threads);
        if (entry<void *()>("mi_heap_new")) {
            run_jobs<MimallocHeaps>(with_heaps, threads);
            run.record(with_heaps.least.value_or(0));
        }
    };
}

void add_row(Suite &suite, unsigned threads) {
    Row &row = suite.row("leases/" + std::to_string(threads),
                         "Each of " + std::to_string(threads) +
                             " threads takes 10,000 blocks of 16-256 B, then all are freed; for each of a "
                             "thread's blocks. mimalloc has the faster of mi_free and mi_heap_destroy.");
    row.threads = threads;
    row.add("neap lease", on<Leases>(threads))
        .add("neap lease, reserved", on<ReservedLeases>(threads))
        .add("neap, no lease", on<Direct>(threads))
        .add("neap, an arena each", on<PrivateArenas>(threads))
        .add("atomic add", on<AtomicAdd>(threads))
        .add_mallocs(best_of_malloc(threads))
        .unequal(
            "neap is inlined, and the mallocs are called. \"atomic add\" is one fetch-and-add, which can "
            "neither align beyond 16 nor take a refused request back.");
}

} // namespace

void bench::define(Suite &suite) {
    for (unsigned threads = 2; threads < core_count(); threads *= 2)
        add_row(suite, threads);
    add_row(suite, std::max(2U, core_count()));
}
