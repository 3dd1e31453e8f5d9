// Offsets into memory that the allocator never touches, beside the Vulkan Memory Allocator's virtual blocks.
#include "churn.hpp"
#include "harness/vma.hpp"

#include <neap/ranges.h>

using namespace bench;

namespace bench {
void define_defrag_rows(Suite &suite);
}

namespace {

template <uint64_t ALIGN, auto INIT = neap_ranges_init>
class Neap {
public:
    using Block = neap_range;

    Neap(Run &, size_t bytes) {
        neap_desc desc{};
        desc.flags = NEAP_HUGE_PAGES;
        require(INIT(&ranges_, bytes, uint32_t(bytes / room_for_mixed(1)), &desc));
    }
    ~Neap() { neap_ranges_destroy(&ranges_); }
    Neap(const Neap &) = delete;
    Neap &operator=(const Neap &) = delete;

    Block alloc(size_t size) {
        neap_range range = neap_ranges_alloc(&ranges_, size, ALIGN);
        if (range.offset == NEAP_NO_OFFSET)
            refused();
        return range;
    }
    void free(Block range, size_t) { neap_ranges_free(&ranges_, range.handle); }
    static uint64_t offset_of(Block range) { return range.offset; }

private:
    neap_ranges ranges_;
};

/// What is left is the clock, and the caller's load of the handle that it frees, which may miss the cache.
struct NoAllocator {
    using Block = neap_range;

    NoAllocator(Run &, size_t) {}
    static Block alloc(size_t size) { return {size, neap_handle_null()}; }
    static void free(Block range, size_t) { keep(range.handle.index); }
};

#if HAVE_VMA
template <uint64_t ALIGN, VmaVirtualAllocationCreateFlags STRATEGY>
class Vma {
public:
    struct Block {
        VkDeviceSize offset;
        VmaVirtualAllocation allocation;
    };

    Vma(Run &, size_t bytes) {
        VmaVirtualBlockCreateInfo info{bytes, 0, nullptr};
        if (vmaCreateVirtualBlock(&info, &block_) != VK_SUCCESS)
            refused();
    }
    ~Vma() { vmaDestroyVirtualBlock(block_); }
    Vma(const Vma &) = delete;
    Vma &operator=(const Vma &) = delete;

    Block alloc(size_t size) {
        VmaVirtualAllocationCreateInfo info{size, ALIGN, STRATEGY, nullptr};
        Block range;
        if (vmaVirtualAllocate(block_, &info, &range.allocation, &range.offset) != VK_SUCCESS)
            refused();
        return range;
    }
    void free(Block range, size_t) { vmaVirtualFree(block_, range.allocation); }
    static uint64_t offset_of(Block range) { return range.offset; }

private:
    VmaVirtualBlock block_;
};
#endif

struct Mean {
    template <class Allocator>
    static constexpr auto body = churn_mean<Allocator>;
};

struct Worst {
    template <class Allocator>
    static void body(Run &run) {
        run.record_calls(time_each_call<Allocator>(run, true).ns);
    }
};

struct Extent {
    template <class Allocator>
    static constexpr auto body = churn_footprint<Allocator>;
};

const std::vector<std::string> VMAS = {"VMA", "VMA, least time", "VMA, least memory"};

template <class Work, uint64_t ALIGN>
Row &add_contenders(Row &row) {
    row.add("neap", Work::template body<Neap<ALIGN>>);
#if HAVE_VMA
    row.add(VMAS[0], Work::template body<Vma<ALIGN, 0>>);
    row.add(VMAS[1], Work::template body<Vma<ALIGN, VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT>>);
    row.add(VMAS[2], Work::template body<Vma<ALIGN, VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT>>);
#else
    for (const std::string &name : VMAS)
        row.add_missing(name, "bench/fetch-peers");
#endif
    return row;
}

} // namespace

void bench::define(Suite &suite) {
    const std::string terms =
        "VMA takes its nodes from malloc as it needs them, and neap has a fixed number.";
    add_contenders<Mean, 1>(
        suite.row("ranges/mean/unaligned",
                  "Free a random one of 10,000 ranges and allocate one. Sizes are from 16 B "
                  "to 64 KiB, as many in each doubling."))
        .unequal(terms);
    add_contenders<Mean, 16>(suite.row("ranges/mean/aligned", "The same at an alignment of 16."))
        .add("neap, GPU ranges", churn_mean<Neap<16, neap_ranges_init_gpu>>)
        .unequal(terms);
    add_contenders<Worst, 16>(suite.row("ranges/worst",
                                        "The slowest of 200,000 such calls, with one reading of "
                                        "the clock. Every contender's memory is resident."))
        .add("no allocator", Worst::body<NoAllocator>)
        .baseline("no allocator")
        .unequal(terms);
    add_contenders<Extent, 1>(
        suite.row("ranges/footprint/unaligned",
                  "The highest offset used in 1,000,000 calls, over the peak of live bytes.", "ratio"))
        .exact();
    add_contenders<Extent, 16>(
        suite.row("ranges/footprint/aligned", "The same at an alignment of 16.", "ratio"))
        .exact();
    suite.row("ranges/ten-times", "A free and an alloc at an alignment of 16, by the number of live ranges.")
        .add("1,000", churn_mean<Neap<16>, 1000>)
        .add("10,000", churn_mean<Neap<16>>)
        .add("100,000", churn_mean<Neap<16>, 100000>);
    define_defrag_rows(suite);
}
