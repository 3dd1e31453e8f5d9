// Blocks that are freed together at the end of a frame.
#include "harness/work.hpp"

#include <memory_resource>
#include <neap/cursor.h>
#include <obstack.h>
#include <unordered_map>
#include <utility>
#if HAVE_APR
#include <apr_allocator.h>
#include <apr_general.h>
#include <apr_pools.h>
#endif
#if HAVE_FOONATHAN
#include <foonathan/memory/memory_stack.hpp>
#endif

using namespace bench;

namespace {

constexpr size_t REGION = 32 << 20;

// A contender is asked to begin a frame, which allocates; `end` then frees all of its blocks. One that
// frees each block itself says so with FREES.

template <class Allocator>
struct ThroughMemory {
    static constexpr bool FREES = false;
    Allocator *self;

    void *alloc(size_t size) { return self->alloc(size); }
    void free(void *, size_t) {}
    void end() { self->reset(); }
};

struct Neap {
    Pages pages{REGION};
    neap_arena arena;

    explicit Neap(Run &) {
        neap_desc desc = pages.desc();
        require(neap_arena_init(&arena, &desc));
    }
    ThroughMemory<Neap> begin() { return {opaque(this)}; }
    void *alloc(size_t size) { return neap_arena_alloc(&arena, size, 16); }
    void reset() { neap_arena_reset(&arena); }
};

struct NeapCursor : Neap {
    using Neap::Neap;

    struct Frame {
        static constexpr bool FREES = false;
        neap_arena *arena;
        neap_cursor cursor;

        void *alloc(size_t size) { return neap_cursor_alloc(&cursor, size, 16); }
        void free(void *, size_t) {}
        void end() {
            neap_cursor_close(&cursor);
            neap_arena_reset(arena);
        }
    };
    Frame begin() { return {&arena, neap_arena_cursor(opaque(&arena))}; }
};

// The floor: the same addresses from a pointer in a register, with no limit, no count and no refusal.
struct NoAllocator {
    Pages pages{REGION};

    struct Frame {
        static constexpr bool FREES = false;
        unsigned char *top;

        void *alloc(size_t size) { return std::exchange(top, top + neap_align_up(size, 16)); }
        void free(void *, size_t) {}
        void end() {}
    };
    explicit NoAllocator(Run &) {}
    Frame begin() const { return {opaque(pages.data)}; }
};

struct Pmr {
    struct Direct final : std::pmr::monotonic_buffer_resource {
        using monotonic_buffer_resource::do_allocate;
        using monotonic_buffer_resource::monotonic_buffer_resource;
    };
    Pages pages{REGION};
    Direct resource{pages.data, pages.size, std::pmr::null_memory_resource()};

    explicit Pmr(Run &) {}
    ThroughMemory<Pmr> begin() { return {opaque(this)}; }
    void *alloc(size_t size) { return resource.do_allocate(size, 16); }
    void reset() { resource.release(); }
};

struct Obstack {
    Pages pages{REGION};
    obstack stack;
    void *bottom;

    explicit Obstack(Run &) {
        auto take = [](void *from, long) -> void * { return static_cast<Pages *>(from)->data; };
        auto give_back = [](void *, void *) {};
        _obstack_begin_1(&stack, REGION, 16, take, give_back, &pages);
        bottom = alloc(0);
    }
    ThroughMemory<Obstack> begin() { return {opaque(this)}; }
    void *alloc(size_t size) { return obstack_alloc(&stack, int(size)); }
    void reset() { obstack_free(&stack, bottom); }
};

#if HAVE_FOONATHAN
struct Foonathan {
    struct Source {
        unsigned char *data;
        void *allocate_node(size_t, size_t) const { return data; }
        void deallocate_node(void *, size_t, size_t) const noexcept {}
    };
    Pages pages{REGION};
    foonathan::memory::memory_stack<Source> stack{REGION, Source{pages.data}};
    decltype(stack)::marker bottom = stack.top();

    explicit Foonathan(Run &) {}
    ThroughMemory<Foonathan> begin() { return {opaque(this)}; }
    void *alloc(size_t size) { return stack.allocate(size, 16); }
    void reset() { stack.unwind(bottom); }
};
#endif

#if HAVE_APR
// APR takes no buffer and aligns to 8 only. Its allocator keeps the blocks from frame to frame.
struct Apr {
    apr_pool_t *pool = nullptr;

    explicit Apr(Run &) {
        if (apr_initialize() != APR_SUCCESS || apr_pool_create_unmanaged(&pool) != APR_SUCCESS)
            fail("cannot set APR up");
    }
    ThroughMemory<Apr> begin() { return {opaque(this)}; }
    void *alloc(size_t size) const { return apr_palloc(pool, size); }
    void reset() const { apr_pool_clear(pool); }
};
#endif

struct Heap {
    static constexpr bool FREES = true;
    Malloc malloc;

    explicit Heap(Run &run) : malloc(run.malloc) {}
    Heap begin() const { return *this; }
    void *alloc(size_t size) const { return malloc.alloc(size); }
    void free(void *block, size_t size) const { malloc.free(block, size); }
    void end() {}
};

// An arena that is called as a malloc is: through a pointer, with no state in the caller's registers.
struct CalledNeap : Neap {
    static inline neap_arena *current;
    void *(*take)(size_t) = as_library(+[](size_t size) { return neap_arena_alloc(current, size, 16); });

    explicit CalledNeap(Run &run) : Neap(run) { current = &arena; }
    ThroughMemory<CalledNeap> begin() { return {opaque(this)}; }
    void *alloc(size_t size) const { return take(size); }
};

// What happens in each frame, in the order of the sizes. A malloc also frees each block, before the
// allocation whose number is `before`.
struct Workload {
    struct Free {
        uint32_t block, before;
    };
    struct Frame {
        std::vector<uint32_t> sizes;
        std::vector<Free> frees;
    };
    std::vector<Frame> frames;
};

Workload random_sizes() {
    constexpr uint32_t COUNT = 10000;
    Workload::Frame frame{random_numbers(COUNT, 16, 256), {}};
    for (uint32_t block = 0; block < COUNT; block++)
        frame.frees.push_back({block, COUNT});
    return {{frame}};
}

// The blocks that die in their frame, after the 30 frames of start-up. A resize counts as a new block.
Workload frame_local_blocks(const std::string &trace) {
    Workload work{{{}}};
    std::unordered_map<uint32_t, uint32_t> numbers;
    for (const trace_event &event : read_trace(trace)) {
        Workload::Frame &frame = work.frames.back();
        auto next = uint32_t(frame.sizes.size());
        if (event.action == TRACE_END_FRAME) {
            work.frames.emplace_back();
            numbers.clear();
        } else if (event.dies_in_frame && work.frames.size() > 30) {
            if (event.action != TRACE_ALLOC)
                frame.frees.push_back({numbers.at(event.block), next});
            if (event.action != TRACE_FREE) {
                numbers[event.block] = next;
                frame.sizes.push_back(uint32_t(std::max<uint64_t>(event.size, 1)));
            }
        }
    }
    work.frames.erase(work.frames.begin(), work.frames.begin() + 30);
    return work;
}

template <class Frame>
void play(Frame &&allocator, const Workload::Frame &frame, void **blocks) {
    if constexpr (std::decay_t<Frame>::FREES) {
        const uint32_t *sizes = frame.sizes.data();
        uint32_t next = 0;
        for (Workload::Free free : frame.frees) {
            for (; next < free.before; next++)
                blocks[next] = use(allocator.alloc(sizes[next]));
            allocator.free(blocks[free.block], sizes[free.block]);
        }
    } else {
        for (uint32_t size : frame.sizes)
            use(allocator.alloc(size));
    }
    allocator.end();
}

using MakeWorkload = std::function<Workload()>;

template <class Allocator>
Body on(const MakeWorkload &make) {
    return [make](Run &run) {
        Workload work = make();
        size_t count = 0;
        for (const Workload::Frame &frame : work.frames)
            count += frame.sizes.size();
        std::vector<void *> blocks(count);
        Allocator allocator(run);
        while (run.again())
            run.time(count, [&] {
                for (const Workload::Frame &frame : work.frames)
                    play(allocator.begin(), frame, blocks.data());
            });
    };
}

void add_inlined(Row &row, const MakeWorkload &make) {
    row.add("neap arena", on<Neap>(make)).add("neap cursor", on<NeapCursor>(make));
    row.add("no allocator", on<NoAllocator>(make)).baseline("no allocator");
    row.add("pmr monotonic", on<Pmr>(make)).add("obstack", on<Obstack>(make));
#if HAVE_FOONATHAN
    row.add("foonathan", on<Foonathan>(make));
#else
    row.add_missing("foonathan", "libfoonathan-memory-dev");
#endif
    row.unequal("The cursor keeps its position in a register, and the others in memory.");
}

void add_called(Row &row, const MakeWorkload &make) {
    row.add("neap arena", on<CalledNeap>(make));
#if HAVE_APR
    row.add("APR", on<Apr>(make));
#else
    row.add_missing("APR", "libapr1-dev");
#endif
    row.add_mallocs(on<Heap>(make))
        .unequal(
            "A malloc frees each block and serves any thread. An arena frees all at once, for one thread.");
}

void add_rows(Suite &suite, const std::string &name, const std::string &work, const MakeWorkload &make) {
    add_inlined(suite.row(name, work + "; for each block. All are inlined."), make);
    add_called(suite.row(name + "/called", "The same, with every contender called as a library is."), make);
}

// The span of addresses that unaligned blocks take, beyond their sizes.
void measure_overhead(Run &run) {
    std::vector<uint32_t> sizes = random_numbers(10000, 16, 256);
    Pages pages(256 * sizes.size());
    neap_desc desc = pages.desc();
    neap_arena arena;
    require(neap_arena_init(&arena, &desc));
    size_t asked = 0;
    unsigned char *end = pages.data;
    for (uint32_t size : sizes) {
        end = static_cast<unsigned char *>(use(neap_arena_alloc(&arena, size, 1))) + size;
        asked += size;
    }
    run.record(double(size_t(end - pages.data) - asked) / double(sizes.size()));
}

} // namespace

void bench::define(Suite &suite) {
    add_rows(suite, "arena/16-256", "10,000 blocks of 16-256 B, then free them all", random_sizes);
    add_rows(suite, "arena/love", "LÖVE's blocks that die in their frame",
             [] { return frame_local_blocks("love"); });
    suite.row("arena/memory", "What a block takes beside its own bytes, at alignment 1.", "bytes")
        .add("neap", measure_overhead)
        .exact();
}
