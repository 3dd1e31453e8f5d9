// CUDA arena: device memory that the threads of a kernel allocate from, and that the host resets between
// launches. Needs compute capability 7.0, and does not need libneap.
#ifndef NEAP_CUDA_CUH
#define NEAP_CUDA_CUH

#include <neap/detail/cuda.cuh>

/// What a kernel takes, by value. It lasts as long as its arena.
using neap_device_arena = neap_cuda_::arena;

/// The host's side. Its calls answer with CUDA's errors, which may be those of earlier launches.
struct neap_cuda_arena {
    neap_device_arena device;
    bool owns_buffer;
    neap_stats last_read;
    char name[NEAP_NAME_SIZE];
};

// ---- In a kernel -----------------------------------------------------------------------------------------

/// Returns `size` uninitialised bytes at a multiple of `align`, or NULL if their end passes the capacity or
/// `align` is no power of two. Any thread may call it, from divergent code too; the lanes of a warp that
/// arrive together share one atomic. An arena that has overflowed refuses until it is reset.
__device__ inline void *neap_device_arena_alloc(neap_device_arena arena, size_t size, size_t align) {
    using namespace neap_cuda_;
    if (!arena.shared)
        return nullptr;
    return finish(arena, take_in_warp(arena, cost_in_group(arena, size, align)), size, align);
}

/// The same with one atomic for the whole thread block. As with __syncthreads, every thread of the block must
/// make the call, and with the same arena; one that needs nothing asks for 0 bytes.
__device__ inline void *neap_device_arena_alloc_block_wide(neap_device_arena arena, size_t size,
                                                           size_t align) {
    using namespace neap_cuda_;
    if (!arena.shared)
        return nullptr;
    return finish(arena, take_in_block(arena, cost_in_group(arena, size, align)), size, align);
}

// ---- On the host -----------------------------------------------------------------------------------------

/// No kernel may be using the arena.
static inline void neap_cuda_arena_destroy(neap_cuda_arena *arena) {
    if (arena->owns_buffer)
        cudaFree(arena->device.base);
    if (arena->device.shared)
        cudaFree(arena->device.shared);
    *arena = {};
}

// NULL if there is none.
static inline const char *neap_cuda_arena_mistake_(size_t granule, const neap_desc *desc) {
    if (!neap_is_power_of_two(granule) || granule > 256)
        return "the granule is not a power of two up to 256";
    if (!desc || desc->size == 0 || desc->size > neap_cuda_::MOST_CAPACITY)
        return "desc.size is 0 or too large for a GPU arena";
    if (desc->max_size != 0 && desc->max_size != desc->size)
        return "desc.max_size is set, but a GPU arena cannot grow";
    if (desc->parent.resize || desc->parent.release || desc->flags || desc->fail_at || desc->on_refusal)
        return "a GPU arena takes no desc.parent, flags, fail_at or on_refusal";
    if (desc->fallback.resize || desc->fallback.release || desc->make_room || desc->soft_limit ||
        desc->on_soft_limit || desc->budgets)
        return "a GPU arena takes no desc.fallback, make_room, soft limit or budgets";
    return nullptr;
}

static inline cudaError_t neap_cuda_arena_take_memory_(neap_cuda_arena *arena, const neap_desc *desc) {
    void *base = desc->buffer, *shared = nullptr;
    if (cudaError_t error = base ? cudaSuccess : cudaMalloc(&base, desc->size))
        return error;
    arena->device.base = static_cast<unsigned char *>(base);
    arena->owns_buffer = !desc->buffer;
    if (cudaError_t error = cudaMalloc(&shared, sizeof(neap_cuda_::state)))
        return error;
    arena->device.shared = static_cast<neap_cuda_::state *>(shared);
    neap_cuda_::state empty = neap_cuda_::empty_state(arena->device, {});
    arena->last_read = neap_cuda_::stats_of(arena->device, empty);
    if (cudaError_t error = cudaMemcpyAsync(shared, &empty, sizeof empty, cudaMemcpyHostToDevice, nullptr))
        return error;
    return cudaStreamSynchronize(nullptr); // so that any stream may use it at once
}

/// Makes an arena of `desc->size` bytes on the current device, or in `desc->buffer`, which the device must be
/// able to reach. A block costs its size rounded up to `granule`, a power of two up to 256, plus what its
/// alignment is above that: pass the usual alignment. cudaErrorInvalidValue for a desc that it cannot honour.
static inline cudaError_t neap_cuda_arena_init(neap_cuda_arena *arena, size_t granule,
                                               const neap_desc *desc) {
    *arena = {};
    if (const char *mistake = neap_cuda_arena_mistake_(granule, desc)) {
        if (desc && desc->why)
            *desc->why = mistake;
        return cudaErrorInvalidValue;
    }
    const char *name = desc->name ? desc->name : "cuda arena";
    size_t length = 0;
    for (; name[length] != '\0' && length < NEAP_NAME_SIZE - 1; length++)
        arena->name[length] = name[length];
    while (length > 0 && (name[length] & 0xC0) == 0x80) // cut inside a UTF-8 character
        arena->name[--length] = '\0';
    arena->device.capacity = desc->size;
    arena->device.granule = static_cast<unsigned>(granule);
    cudaError_t error = neap_cuda_arena_take_memory_(arena, desc);
    if (error != cudaSuccess)
        neap_cuda_arena_destroy(arena);
    if (error != cudaSuccess && desc->why)
        *desc->why = "CUDA could not set up its memory; the result says why";
    return error;
}

/// The value to pass to a kernel.
static inline neap_device_arena neap_cuda_arena_on_device(const neap_cuda_arena *arena) {
    return arena->device;
}

/// Frees every block once the stream's earlier work is done, and does not wait. Keeps the peak and `wanted`.
static inline cudaError_t neap_cuda_arena_reset(neap_cuda_arena *arena, cudaStream_t stream) {
    void *arguments[] = {&arena->device};
    return arena->device.shared ? cudaLaunchKernel(neap_cuda_::reset, 1, 1, arguments, 0, stream)
                                : cudaSuccess;
}

/// Waits for the stream, and reads the statistics; no other stream may be using the arena. `wanted` is a size
/// that would have served all the requests between any two resets, in any order.
static inline cudaError_t neap_cuda_arena_read_stats(neap_cuda_arena *arena, cudaStream_t stream,
                                                     neap_stats *stats) {
    *stats = arena->last_read;
    if (!arena->device.shared)
        return cudaSuccess;
    neap_cuda_::state now;
    if (cudaError_t error =
            cudaMemcpyAsync(&now, arena->device.shared, sizeof now, cudaMemcpyDeviceToHost, stream))
        return error;
    if (cudaError_t error = cudaStreamSynchronize(stream))
        return error;
    *stats = arena->last_read = neap_cuda_::stats_of(arena->device, now);
    return cudaSuccess;
}

/// Shows telemetry the statistics that were read last, and so never waits for the GPU.
static inline neap_probe neap_cuda_arena_probe(const neap_cuda_arena *arena) {
    return {arena->name, NEAP_BYTES,
            [](const void *self) { return static_cast<const neap_cuda_arena *>(self)->last_read; }, arena};
}

#endif
