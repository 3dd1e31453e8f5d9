// Every thread of a kernel allocates one block, tests it for NULL and writes a byte.
#include "harness/bench.hpp"

#include <neap/cuda.cuh>

using namespace bench;

namespace {

constexpr unsigned THREADS = 4 << 20, MALLOC_THREADS = 256 << 10, BLOCK = 256;
constexpr size_t LARGEST = 256, CAPACITY = THREADS * LARGEST;

enum Way { ANY_THREAD, BLOCK_WIDE, ATOMIC_ADD, DEVICE_MALLOC };

__device__ unsigned long long plain_top;
__device__ void *malloced[MALLOC_THREADS];

void check(cudaError_t error) {
    if (error != cudaSuccess)
        fail(std::string("CUDA: ") + cudaGetErrorString(error));
}

template <Way WAY>
__global__ void allocate(neap_device_arena arena, unsigned char *buffer) {
    unsigned thread = blockIdx.x * BLOCK + threadIdx.x;
    unsigned size = 16 + __umulhi(thread * 0x9E3779B9U, LARGEST - 15);
    void *block;
    if constexpr (WAY == ANY_THREAD) {
        block = neap_device_arena_alloc(arena, size, 16);
    } else if constexpr (WAY == BLOCK_WIDE) {
        block = neap_device_arena_alloc_block_wide(arena, size, 16);
    } else if constexpr (WAY == ATOMIC_ADD) {
        unsigned long long offset = atomicAdd(&plain_top, (size + 15) & ~15ULL);
        block = offset + size <= CAPACITY ? buffer + offset : nullptr;
    } else {
        block = malloced[thread] = malloc(size);
    }
    if (!block)
        __trap();
    *static_cast<volatile unsigned char *>(block) = 1;
}

__global__ void free_all() {
    free(malloced[blockIdx.x * BLOCK + threadIdx.x]);
}

// The process ends with the run, which frees all that it took.
template <Way WAY>
void measure(Run &run) {
    constexpr unsigned threads = WAY == DEVICE_MALLOC ? MALLOC_THREADS : THREADS;
    if (WAY == DEVICE_MALLOC)
        check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4 * MALLOC_THREADS * LARGEST));
    neap_desc desc = {};
    desc.size = CAPACITY;
    check(cudaMalloc(&desc.buffer, CAPACITY));
    neap_cuda_arena arena;
    check(neap_cuda_arena_init(&arena, 16, &desc));
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));

    while (run.again()) {
        const unsigned long long zero = 0;
        check(cudaMemcpyToSymbol(plain_top, &zero, sizeof zero));
        check(neap_cuda_arena_reset(&arena, nullptr));
        check(cudaEventRecord(start));
        allocate<WAY><<<threads / BLOCK, BLOCK>>>(neap_cuda_arena_on_device(&arena),
                                                  static_cast<unsigned char *>(desc.buffer));
        check(cudaEventRecord(end));
        if (WAY == DEVICE_MALLOC)
            free_all<<<threads / BLOCK, BLOCK>>>();
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
        float milliseconds;
        check(cudaEventElapsedTime(&milliseconds, start, end));
        run.record(milliseconds * 1e9 / threads);
    }
}

} // namespace

void bench::define(Suite &suite) {
    cudaDeviceProp card;
    bool has_gpu = cudaGetDeviceProperties(&card, 0) == cudaSuccess;
    std::string where = has_gpu ? std::string("on ") + card.name : "skipped, as there is no CUDA GPU";
    Row &row =
        suite.row("kernel", "4M threads (256K for malloc) take 16-256 B each; " + where, "ps a thread");
    const std::pair<const char *, Body> contenders[] = {{"neap, any thread", measure<ANY_THREAD>},
                                                        {"neap, block-wide", measure<BLOCK_WIDE>},
                                                        {"an atomicAdd a thread", measure<ATOMIC_ADD>},
                                                        {"device malloc", measure<DEVICE_MALLOC>}};
    for (const auto &[name, body] : contenders)
        has_gpu ? row.add(name, body) : row.add_missing(name, "a CUDA GPU");
}
