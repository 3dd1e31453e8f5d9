// The CUDA arena, on a GPU or in the emulator. Only the latter can count atomics and fail a cudaMalloc.
#include <algorithm>
#include <neap/cuda.cuh>
#include <random>
#include <vector>

#include "support/test.h"

namespace {

constexpr size_t MEBIBYTE = 1 << 20;

enum Form { ANY_THREAD, BLOCK_WIDE };
constexpr Form FORMS[] = {ANY_THREAD, BLOCK_WIDE};

struct Request {
    size_t size = 0, align = 1;
    bool is_skipped = false; ///< for ANY_THREAD
    unsigned arena = 0;      ///< likewise
    unsigned char *block = nullptr;
};

using Requests = std::vector<Request>;

// Each thread makes every `threads`-th request, and stamps both ends of its block.
__global__ void serve(neap_device_arena first, neap_device_arena second, Form form, Request *requests,
                      unsigned count, unsigned threads) {
    unsigned thread =
        threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * (threadIdx.z + blockDim.z * blockIdx.x));
    for (unsigned i = thread; i < count; i += threads) {
        Request &it = requests[i];
        if (it.is_skipped)
            continue;
        it.block = static_cast<unsigned char *>(
            form == BLOCK_WIDE ? neap_device_arena_alloc_block_wide(first, it.size, it.align)
                               : neap_device_arena_alloc(it.arena ? second : first, it.size, it.align));
        if (it.block && it.size != 0)
            it.block[0] = it.block[it.size - 1] = static_cast<unsigned char>(i);
    }
}

void succeeds(cudaError_t error) {
    if (error != cudaSuccess)
        fail_msg("%s", cudaGetErrorString(error));
}

// In managed memory, so that the host can read the stamps.
struct Arena {
    unsigned char *memory = nullptr, *start;
    size_t size;
    neap_cuda_arena arena;

    Arena(size_t bytes, size_t granule, size_t misalignment = 0) : size(bytes) {
        succeeds(cudaMallocManaged(&memory, size + misalignment));
        neap_desc desc = {};
        desc.buffer = start = memory + misalignment;
        desc.size = size;
        succeeds(neap_cuda_arena_init(&arena, granule, &desc));
    }
    Arena(const Arena &) = delete;
    ~Arena() {
        neap_cuda_arena_destroy(&arena);
        cudaFree(memory);
    }
    neap_stats stats(cudaStream_t stream = nullptr) {
        neap_stats now;
        succeeds(neap_cuda_arena_read_stats(&arena, stream, &now));
        return now;
    }
};

Requests launch(Form form, unsigned blocks, dim3 block, Requests requests, const neap_cuda_arena &first,
                const neap_cuda_arena &second = {}) {
    neap_device_arena arenas[] = {neap_cuda_arena_on_device(&first), neap_cuda_arena_on_device(&second)};
    unsigned count = unsigned(requests.size()), threads = blocks * block.x * block.y * block.z;
    Request *shared = nullptr;
    succeeds(cudaMallocManaged(&shared, count * sizeof *shared));
    std::copy(requests.begin(), requests.end(), shared);
    void *arguments[] = {&arenas[0], &arenas[1], &form, &shared, &count, &threads};
    succeeds(cudaLaunchKernel(serve, blocks, block, arguments, 0, nullptr));
    succeeds(cudaStreamSynchronize(nullptr));
    requests.assign(shared, shared + count);
    succeeds(cudaFree(shared));
    return requests;
}

// The blocks are aligned, inside, apart and stamped, and a fresh arena has counted them. Returns the
// refusals.
size_t refusals_after_checks(Arena &arena, const Requests &requests, unsigned which = 0) {
    std::vector<std::pair<unsigned char *, size_t>> blocks;
    size_t refusals = 0;
    for (size_t i = 0; i < requests.size(); i++) {
        const Request &it = requests[i];
        if (it.is_skipped || it.arena != which)
            continue;
        refusals += !it.block;
        if (!it.block)
            continue;
        blocks.emplace_back(it.block, it.size);
        assert_true(neap_is_aligned(it.block, it.align));
        assert_true(it.block >= arena.start && it.block + it.size <= arena.start + arena.size);
        assert_true(it.size == 0 || (it.block[0] == i % 256 && it.block[it.size - 1] == i % 256));
    }
    std::sort(blocks.begin(), blocks.end());
    for (size_t i = 1; i < blocks.size(); i++)
        assert_true(blocks[i - 1].first + blocks[i - 1].second <= blocks[i].first);
    assert_int_equal(arena.stats().allocs, blocks.size());
    assert_int_equal(arena.stats().failures, refusals);
    return refusals;
}

Requests mixed_requests(size_t count) {
    std::minstd_rand chance(count);
    Requests requests(count);
    for (Request &it : requests)
        it = {chance() % 8 ? chance() % 300 : 0, size_t(1) << chance() % 10};
    return requests;
}

size_t cost_of(const Requests &requests, size_t granule) {
    size_t cost = 0;
    for (const Request &it : requests)
        cost += neap_align_up(it.size, granule) + (it.align > granule ? it.align - granule : 0);
    return cost;
}

TEST(any_sizes_and_alignments_in_blocks_of_any_shape) {
    const dim3 shapes[] = {1, 7, 32, 33, {5, 3, 7}, 1024};
    for (Form form : FORMS) {
        for (dim3 shape : shapes) {
            unsigned threads = shape.x * shape.y * shape.z, blocks = threads == 1024 ? 1 : 2;
            Requests requests = mixed_requests(2 * blocks * threads); // two calls in a row
            size_t granule = size_t(1) << threads % 6, cost = cost_of(requests, granule);
            Arena arena(cost + 1, granule);
            assert_int_equal(refusals_after_checks(arena, launch(form, blocks, shape, requests, arena.arena)),
                             0);
            assert_int_equal(arena.stats().used, cost);
        }
    }
}

TEST(divergent_lanes_may_use_different_arenas) {
    std::minstd_rand chance;
    Requests requests = mixed_requests(1500);
    for (size_t i = 0; i < requests.size(); i++) {
        requests[i].is_skipped = chance() % 8 < i / 200; // ever fewer lanes
        requests[i].arena = chance() % 4 == 0;
    }
    Arena first(MEBIBYTE, 16), second(MEBIBYTE, 4, 3);
    requests = launch(ANY_THREAD, 5, 100, requests, first.arena, second.arena);
    assert_int_equal(refusals_after_checks(first, requests, 0), 0);
    assert_int_equal(refusals_after_checks(second, requests, 1), 0);
}

TEST(a_request_is_refused_just_when_its_end_passes_the_capacity) {
    for (Form form : FORMS) {
        for (size_t size : {size_t(10 * 16 + 13), size_t(10 * 16 + 14)}) {
            Arena arena(size, 16);
            Requests served = launch(form, 1, 32, Requests(32, {14, 16}), arena.arena);
            assert_int_equal(32 - refusals_after_checks(arena, served), size % 16 == 14 ? 11 : 10);
        }
    }
}

TEST(wanted_is_the_size_that_serves_the_launch) {
    for (Form form : FORMS) {
        Requests requests = mixed_requests(600);
        requests[77] = {3 * MEBIBYTE, 64};
        requests[501] = {5, 2 * MEBIBYTE};
        Arena small(20000, 8, 5);
        assert_in_range(refusals_after_checks(small, launch(form, 3, 100, requests, small.arena)), 300, 590);
        assert_int_equal(small.stats().wanted, 3 + cost_of(requests, 8));
        Arena grown(small.stats().wanted, 8, 5);
        assert_int_equal(refusals_after_checks(grown, launch(form, 2, 75, requests, grown.arena)), 0);
        assert_int_equal(grown.stats().used, grown.size);
    }
}

TEST(an_overflowed_arena_refuses_until_its_reset) {
    Arena arena(1000, 1);
    assert_int_equal(refusals_after_checks(arena, launch(ANY_THREAD, 1, 3, Requests(3, {400}), arena.arena)),
                     1);
    assert_null(launch(ANY_THREAD, 1, 1, {{0}}, arena.arena)[0].block);
    cudaStream_t stream;
    succeeds(cudaStreamCreate(&stream));
    succeeds(neap_cuda_arena_reset(&arena.arena, stream));
    assert_int_equal(arena.stats(stream).used, 0);
    succeeds(cudaStreamDestroy(stream));
    assert_ptr_equal(launch(BLOCK_WIDE, 1, 1, {{30}}, arena.arena)[0].block, arena.start);
    const neap_stats expected = {1000, 30, 1000, 3, 2, 0, 1200, 0, 0, 0}, read = arena.stats();
    neap_probe probe = neap_cuda_arena_probe(&arena.arena);
    const neap_stats probed = probe.stats(probe.self);
    assert_memory_equal(&read, &expected, sizeof expected);
    assert_memory_equal(&probed, &expected, sizeof expected);
}

TEST(absurd_requests_cost_their_neighbours_nothing) {
    const Request absurd[] = {
        {SIZE_MAX, 1}, {SIZE_MAX - 20, 16}, {(size_t(1) << 32) + 8, 8}, {size_t(1) << 48}, {8, 0},
        {8, 24},       {8, size_t(1) << 63}};
    for (Form form : FORMS) {
        Requests requests(70, {16, 16});
        for (size_t i = 0; i < COUNT_OF(absurd); i++)
            requests[i * 10] = absurd[i];
        Arena arena(63 * 16, 16);
        assert_int_equal(refusals_after_checks(arena, launch(form, 1, 70, requests, arena.arena)), 7);
        assert_int_equal(arena.stats().wanted, UINT64_MAX);
    }
}

TEST(large_requests_race_for_the_last_bytes) {
    Arena arena(9 * MEBIBYTE, 16);
    Requests served = launch(ANY_THREAD, 1, 96, Requests(96, {2 * MEBIBYTE, 16}), arena.arena);
    assert_int_equal(refusals_after_checks(arena, served), 92);
}

// As that many calls would have left it.
void set_word(Arena &arena, unsigned long long requests, unsigned long long top) {
    unsigned long long word = requests << neap_cuda_::TOP_BITS | top;
    succeeds(cudaMemcpy(arena.arena.device.shared, &word, sizeof word, cudaMemcpyHostToDevice));
}

TEST(the_count_outgrows_its_bits_and_the_top_never_does) {
    for (Form form : FORMS) {
        Arena arena(1000, 1);
        set_word(arena, 65500, 0);
        launch(form, 1, 100, Requests(100, {1}), arena.arena);
        assert_int_equal(arena.stats().allocs, 65600);
        assert_int_equal(arena.stats().used, 100);

        unsigned long long top = neap_cuda_::TOP_MASK - 3 * MEBIBYTE;
        set_word(arena, 0, top);
        for (const Request &it : launch(form, 1, 2, Requests(20, {MEBIBYTE}), arena.arena))
            assert_null(it.block);
        assert_int_equal(arena.stats().wanted, top + 20 * MEBIBYTE);
    }
}

TEST(init_refuses_what_it_cannot_honour_and_the_arena_then_refuses_all) {
    neap_cuda_arena arena;
    neap_desc good = {};
    good.size = 100;
    good.name = "ééééééééééééééééééééééééé";
    neap_desc bad[] = {good, good, good, good};
    bad[0].size = 0;
    bad[1].size = SIZE_MAX;
    bad[2].max_size = 200;
    bad[3].flags = NEAP_LAZY_PAGES;
    for (const neap_desc &desc : bad)
        assert_int_equal(neap_cuda_arena_init(&arena, 16, &desc), cudaErrorInvalidValue);
    for (size_t granule : {0U, 24U, 512U})
        assert_int_equal(neap_cuda_arena_init(&arena, granule, &good), cudaErrorInvalidValue);
    assert_int_equal(neap_cuda_arena_init(&arena, 16, nullptr), cudaErrorInvalidValue);
    succeeds(neap_cuda_arena_reset(&arena, nullptr));
    for (Form form : FORMS)
        assert_null(launch(form, 1, 1, {{0}}, arena)[0].block);

    succeeds(neap_cuda_arena_init(&arena, 16, &good));
    assert_string_equal(neap_cuda_arena_probe(&arena).name, good.name + 4);
    assert_non_null(launch(ANY_THREAD, 1, 1, {{100, 256}}, arena)[0].block);
    neap_cuda_arena_destroy(&arena);
    neap_cuda_arena_destroy(&arena);
}

#ifndef __CUDACC__
TEST(a_warp_or_a_block_makes_one_atomic) {
    emulator::splits_warps = false;
    for (Form form : FORMS) {
        Arena arena(MEBIBYTE, 16);
        emulator::atomics = 0;
        launch(form, 2, 100, mixed_requests(200), arena.arena);
        assert_int_equal(emulator::atomics, form == BLOCK_WIDE ? 2 : 2 * 4);
    }
    emulator::splits_warps = true;
}

TEST(a_failed_init_keeps_no_memory) {
    neap_cuda_arena arena;
    neap_desc desc = {};
    desc.size = 100;
    for (int successes = 0; successes < 2; successes++) {
        emulator::mallocs_until_failure = successes;
        assert_int_equal(neap_cuda_arena_init(&arena, 16, &desc), cudaErrorMemoryAllocation);
        assert_int_equal(emulator::live_mallocs, 0);
    }
}
#endif

} // namespace

int main() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        print_message("skipped: there is no CUDA GPU\n");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sizes_and_alignments_in_blocks_of_any_shape),
        cmocka_unit_test(divergent_lanes_may_use_different_arenas),
        cmocka_unit_test(a_request_is_refused_just_when_its_end_passes_the_capacity),
        cmocka_unit_test(wanted_is_the_size_that_serves_the_launch),
        cmocka_unit_test(an_overflowed_arena_refuses_until_its_reset),
        cmocka_unit_test(absurd_requests_cost_their_neighbours_nothing),
        cmocka_unit_test(large_requests_race_for_the_last_bytes),
        cmocka_unit_test(the_count_outgrows_its_bits_and_the_top_never_does),
        cmocka_unit_test(init_refuses_what_it_cannot_honour_and_the_arena_then_refuses_all),
#ifndef __CUDACC__
        cmocka_unit_test(a_warp_or_a_block_makes_one_atomic),
        cmocka_unit_test(a_failed_init_keeps_no_memory),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
