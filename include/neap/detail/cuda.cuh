// How the threads of a kernel share an arena's top.
//
// A request costs the same wherever it lands, so a group of threads can add up its costs and take them with
// one atomicAdd, and a launch's total does not depend on the order or the grouping of its threads.
#ifndef NEAP_DETAIL_CUDA_CUH
#define NEAP_DETAIL_CUDA_CUH

#include <cuda_runtime.h>
#include <neap/common.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "neap/cuda.cuh needs compute capability 7.0: pass nvcc -arch=sm_70 or later"
#endif

namespace neap_cuda_ {

using u64 = unsigned long long; // the 64-bit type of CUDA's atomics

constexpr unsigned WARP = 32, ALL_LANES = ~0U;
constexpr unsigned TOP_BITS = 48;
constexpr u64 TOP_MASK = (1ULL << TOP_BITS) - 1, COUNT_LAP = 1ULL << (64 - TOP_BITS);
constexpr u64 MOST_CAPACITY = 1ULL << 44;

// The largest size and alignment that join a group. A block's costs then fit 32 bits, and those of all the
// threads that a GPU runs at once cannot carry the top out of its bits.
constexpr u64 MOST_GROUPED = 1 << 20;

// In device memory. All but `past` is since the last reset.
struct state {
    u64 word;   // the top, and above it the requests modulo COUNT_LAP
    u64 lapped; // the requests that have wrapped out of the word
    u64 failures;
    u64 refused_bytes; // the cost of refused requests that the top does not hold
    u64 has_refused_wrapped;
    neap_stats past;
};

struct arena {
    unsigned char *base;
    u64 capacity;
    unsigned granule;
    state *shared;
};

__host__ __device__ inline u64 most(u64 a, u64 b) {
    return a > b ? a : b;
}

__host__ __device__ inline u64 sum_saturating(u64 a, u64 b) {
    return b > ~a ? ~0ULL : a + b;
}

__host__ __device__ inline u64 padding(u64 value, u64 align) {
    return (0 - value) & (align - 1);
}

__host__ __device__ inline bool is_power_of_two(u64 align) {
    return align != 0 && (align & (align - 1)) == 0;
}

// The top starts at the first address that is a multiple of the granule, and stays on one.
__host__ __device__ inline state empty_state(arena from, neap_stats past) {
    return {padding(reinterpret_cast<uintptr_t>(from.base), from.granule), 0, 0, 0, 0, past};
}

__host__ __device__ inline neap_stats stats_of(arena from, const state &now) {
    u64 top = now.word & TOP_MASK;
    neap_stats stats = now.past;
    stats.capacity = from.capacity;
    stats.used = top < from.capacity ? top : from.capacity;
    stats.peak = most(stats.peak, stats.used);
    stats.allocs += (now.word >> TOP_BITS) + now.lapped - now.failures;
    stats.failures += now.failures;
    stats.wanted =
        now.has_refused_wrapped ? ~0ULL : most(stats.wanted, sum_saturating(top, now.refused_bytes));
    return stats;
}

static __global__ void reset(arena from) {
    *from.shared = empty_state(from, stats_of(from, *from.shared));
}

// ---- One request -----------------------------------------------------------------------------------------

__device__ inline bool joins_group(u64 size, u64 align) {
    return size <= MOST_GROUPED && align <= MOST_GROUPED && is_power_of_two(align);
}

// Whole granules, and the most padding that the alignment could need.
__device__ inline u64 cost_of(arena from, u64 size, u64 align) {
    return sum_saturating(size, padding(size, from.granule) + (most(align, from.granule) - from.granule));
}

__device__ inline unsigned cost_in_group(arena from, u64 size, u64 align) {
    return joins_group(size, align) ? static_cast<unsigned>(cost_of(from, size, align)) : 0;
}

// The block at the first aligned address from `offset`, if it ends within the capacity.
__device__ inline void *block_at(arena from, u64 offset, u64 size, u64 align) {
    offset += padding(reinterpret_cast<uintptr_t>(from.base) + offset, align);
    return offset <= from.capacity && size <= from.capacity - offset ? from.base + offset : nullptr;
}

__device__ inline void add_refused_bytes(arena from, u64 cost) {
    if (atomicAdd(&from.shared->refused_bytes, cost) > ~cost)
        atomicExch(&from.shared->has_refused_wrapped, 1ULL);
}

// For a request that is too large to add blindly.
__device__ inline void *take_alone(arena from, u64 size, u64 align) {
    if (!is_power_of_two(align))
        return nullptr;
    u64 cost = cost_of(from, size, align), seen = atomicAdd(&from.shared->word, 0ULL);
    while (void *block = align <= MOST_CAPACITY ? block_at(from, seen & TOP_MASK, size, align) : nullptr) {
        u64 found = atomicCAS(&from.shared->word, seen, seen + cost);
        if (found == seen)
            return block;
        seen = found;
    }
    add_refused_bytes(from, cost);
    return nullptr;
}

// `offset` is where the request's share of its group's bytes starts.
__device__ inline void *finish(arena from, u64 offset, u64 size, u64 align) {
    void *block =
        joins_group(size, align) ? block_at(from, offset, size, align) : take_alone(from, size, align);
    if (!block)
        atomicAdd(&from.shared->failures, 1ULL);
    return block;
}

// ---- A group of requests ---------------------------------------------------------------------------------

// Returns where the group's bytes start. One that starts past the capacity moves its cost from the top to
// `refused_bytes`, so that the top never wraps. That subtraction cannot free a byte: the add that first
// passed the capacity is never undone.
__device__ inline u64 take_together(arena from, unsigned cost, unsigned requests) {
    u64 before = atomicAdd(&from.shared->word, static_cast<u64>(requests) << TOP_BITS | cost);
    if ((before >> TOP_BITS) + requests >= COUNT_LAP)
        atomicAdd(&from.shared->lapped, COUNT_LAP);
    if ((before & TOP_MASK) > from.capacity) {
        atomicAdd(&from.shared->word, 0 - static_cast<u64>(cost));
        add_refused_bytes(from, cost);
    }
    return before & TOP_MASK;
}

// A block's warps hold consecutive threads in this order.
__device__ inline unsigned thread_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// -1 if there is none.
__device__ inline int last_lane_of(unsigned lanes) {
    return 31 - __clz(static_cast<int>(lanes));
}

// The sum of `value` over this lane and those below it, where `lanes` runs from lane 0 with no holes.
__device__ inline unsigned running_sum(unsigned lanes, unsigned lane, unsigned value) {
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        unsigned lower = __shfl_up_sync(lanes, value, distance);
        value += lane >= distance ? lower : 0;
    }
    return value;
}

// The same for any lanes. A shuffle may read none outside them, so each follows a link that doubles in reach.
__device__ inline unsigned running_sum_over_holes(unsigned lanes, unsigned lane, unsigned value) {
    int link = last_lane_of(lanes & ((1U << lane) - 1));
    for (int reach = 1; reach < __popc(lanes); reach *= 2) {
        int source = link < 0 ? static_cast<int>(lane) : link;
        unsigned lower = __shfl_sync(lanes, value, source);
        value += link < 0 ? 0 : lower;
        link = __shfl_sync(lanes, link, source);
    }
    return value;
}

// The last lane, whose running sum is the total, takes for all.
__device__ inline u64 take_for_lanes(arena from, unsigned lanes, unsigned lane, unsigned sum,
                                     unsigned requests) {
    int last = last_lane_of(lanes);
    u64 start = static_cast<int>(lane) == last ? take_together(from, sum, requests) : 0;
    return __shfl_sync(lanes, start, last);
}

__device__ inline u64 take_in_warp(arena from, unsigned cost) {
    // Whichever lanes happen to be here together, and are using this arena.
    unsigned lanes =
        __match_any_sync(__activemask(), static_cast<u64>(reinterpret_cast<uintptr_t>(from.shared)));
    unsigned lane = thread_in_block() % WARP;
    unsigned sum =
        lanes == ALL_LANES ? running_sum(ALL_LANES, lane, cost) : running_sum_over_holes(lanes, lane, cost);
    return take_for_lanes(from, lanes, lane, sum, static_cast<unsigned>(__popc(lanes))) + (sum - cost);
}

// Each array is written before one barrier and read before the other, so calls may follow each other at once.
__device__ inline u64 take_in_block(arena from, unsigned cost) {
    __shared__ unsigned warp_costs[WARP];
    __shared__ u64 warp_starts[WARP];
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned warp = thread_in_block() / WARP, lane = thread_in_block() % WARP;
    unsigned rest = threads - warp * WARP, lanes = rest < WARP ? (1U << rest) - 1 : ALL_LANES;

    unsigned sum = running_sum(lanes, lane, cost);
    if (static_cast<int>(lane) == last_lane_of(lanes))
        warp_costs[warp] = sum;
    __syncthreads();
    if (warp == 0) { // which has a lane for each warp
        unsigned warp_cost = lane * WARP < threads ? warp_costs[lane] : 0;
        unsigned warps_sum = running_sum(lanes, lane, warp_cost);
        warp_starts[lane] = take_for_lanes(from, lanes, lane, warps_sum, threads) + (warps_sum - warp_cost);
    }
    __syncthreads();
    return warp_starts[warp] + (sum - cost);
}

} // namespace neap_cuda_

#endif
