// The work that the heap and ranges share: blocks of 16 B to 64 KiB, replaced at random.
#pragma once

#include "harness/work.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

/// Sizes from 16 B to 64 KiB, as many in each doubling; the same in every process.
inline std::vector<uint32_t> mixed_sizes(size_t count, unsigned seed) {
    std::vector<uint32_t> sizes = random_numbers(count, 0, 12 << 16, seed);
    for (uint32_t &size : sizes)
        size = uint32_t(16 * std::exp2(size / 65536.0));
    return sizes;
}

/// Room for `live` such blocks, with a half to spare.
constexpr size_t room_for_mixed(size_t live) {
    return live * 12000;
}

/// The highest end of any block, over the peak of live bytes.
class Footprint {
public:
    void add(uint64_t offset, uint64_t size) {
        live_ += size;
        peak_ = std::max(peak_, live_);
        top_ = std::max(top_, offset + size);
    }
    void remove(uint64_t size) { live_ -= size; }
    uint64_t peak() const { return peak_; }
    double ratio() const { return double(top_) / double(peak_); }

private:
    uint64_t live_ = 0, peak_ = 0, top_ = 0;
};

struct TimedCalls {
    std::vector<double> ns;
    uint64_t page_faults;
};

/// Keeps `live` blocks of an allocator, which has `Block alloc(size)` and `free(block, size)`.
template <class Allocator>
class Churn {
public:
    Churn(Allocator &allocator, size_t live) : allocator_(allocator) {
        for (uint32_t size : mixed_sizes(live, 0))
            slots_.push_back({allocator.alloc(size), size});
    }
    ~Churn() {
        for (const Slot &slot : slots_)
            allocator_.free(slot.block, slot.size);
    }
    Churn(const Churn &) = delete;
    Churn &operator=(const Churn &) = delete;

    /// Chooses the next steps. They are new each time, so that neither a branch predictor nor a cache of
    /// freed blocks can learn them.
    void plan(size_t steps) {
        victims_ = random_numbers(steps, 0, uint32_t(slots_.size() - 1), ++seed_);
        sizes_ = mixed_sizes(steps, ++seed_);
    }

    /// Frees a block and allocates another for each step. Each call goes through `around`.
    template <class Around>
    void step(Around around) {
        Allocator *allocator = opaque(&allocator_);
        Slot *slots = slots_.data();
        const uint32_t *size = sizes_.data();
        for (uint32_t victim : victims_) {
            Slot &slot = slots[victim];
            around([&] { allocator->free(slot.block, slot.size); });
            opaque(allocator); // or the compiler merges the free with the alloc
            around([&] { slot = {allocator->alloc(*size), *size}; });
            size++;
        }
    }

    void step_untimed(size_t steps) {
        plan(steps);
        step([](auto call) { call(); });
    }

    /// The mean of a step, once every block has been replaced a few times.
    void time_mean(Run &run) {
        constexpr size_t STEPS = 50000;
        step_untimed(4 * slots_.size());
        while (run.again()) {
            plan(STEPS);
            run.time(STEPS, [&] { step([](auto call) { call(); }); });
        }
    }

    /// The time of each of 200,000 calls, with one reading of the clock, and the page faults that they took.
    TimedCalls time_calls() {
        constexpr size_t STEPS = 100000;
        TimedCalls calls{std::vector<double>(2 * STEPS, 1), 0};
        double *next = calls.ns.data();
        step_untimed(100); // these two bring in the pages of code
        keep(Clock::now().time_since_epoch().count());
        plan(STEPS);
        uint64_t faults_before = page_faults();
        step([&](auto call) {
            Clock::time_point start = Clock::now();
            call();
            *next++ = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
        });
        calls.page_faults = page_faults() - faults_before;
        return calls;
    }

private:
    struct Slot {
        typename Allocator::Block block;
        uint32_t size;
    };

    Allocator &allocator_;
    std::vector<Slot> slots_;
    std::vector<uint32_t> victims_, sizes_;
    unsigned seed_ = 0;
};

/// An allocator that keeps its footprint. It needs `offset_of(block)`.
template <class Allocator>
struct Measured : Allocator {
    using Allocator::Allocator;
    using Block = typename Allocator::Block;
    Footprint footprint;

    Block alloc(size_t size) {
        Block block = Allocator::alloc(size);
        footprint.add(this->offset_of(block), size);
        return block;
    }
    void free(Block block, size_t size) {
        footprint.remove(size);
        Allocator::free(block, size);
    }
};

// Bodies, for an allocator that is made from the run and its number of bytes.

template <class Allocator, size_t LIVE = 10000>
void churn_mean(Run &run) {
    Allocator allocator(run, room_for_mixed(LIVE));
    Churn<Allocator>(allocator, LIVE).time_mean(run);
}

/// With `is_resident`, the process's malloc first gets more resident memory than the work needs.
template <class Allocator>
TimedCalls time_each_call(Run &run, bool is_resident) {
    if (is_resident)
        make_resident(run.malloc, 2 * room_for_mixed(10000));
    Allocator allocator(run, room_for_mixed(10000));
    return Churn<Allocator>(allocator, 10000).time_calls();
}

template <class Allocator>
void churn_footprint(Run &run) {
    Measured<Allocator> allocator(run, room_for_mixed(10000));
    Churn<Measured<Allocator>>(allocator, 10000).step_untimed(500000);
    run.record(allocator.footprint.ratio());
}

} // namespace bench
