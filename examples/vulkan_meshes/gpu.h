// The least Vulkan that can copy between buffers. Nothing here is about neap. Every struct starts out zeroed,
// and is closed or destroyed also if its making failed.
#ifndef GPU_H
#define GPU_H

#include <vulkan/vulkan_core.h>

/// Returns from the calling function if a call fails.
#define GPU_TRY(call)                                                                                        \
    do {                                                                                                     \
        VkResult tried = (call);                                                                             \
        if (tried != VK_SUCCESS)                                                                             \
            return tried;                                                                                    \
    } while (0)

/// A call that fails leaves its handle undefined, and only a null one is safe to destroy.
#define GPU_TRY_CREATE(call, parent, info, host, handle)                                                     \
    do {                                                                                                     \
        VkResult created = call(parent, info, host, handle);                                                 \
        if (created != VK_SUCCESS) {                                                                         \
            *(handle) = VK_NULL_HANDLE;                                                                      \
            return created;                                                                                  \
        }                                                                                                    \
    } while (0)

typedef struct {
    const VkAllocationCallbacks *host; ///< for every object; NULL for the driver's own
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
} gpu_context;

/// Takes the first device. VK_ERROR_INCOMPATIBLE_DRIVER if there is none.
VkResult gpu_open(gpu_context *gpu);
void gpu_close(gpu_context *gpu);

/// A buffer to copy to and from and to draw, with no memory yet, and what it needs.
VkResult gpu_create_buffer(const gpu_context *gpu, VkDeviceSize size, VkBuffer *buffer,
                           VkMemoryRequirements *needs);
VkResult gpu_allocate(const gpu_context *gpu, const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags,
                      VkDeviceMemory *memory);

/// A buffer that the CPU can read and write.
typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *bytes;
} gpu_mapped;

VkResult gpu_create_mapped(const gpu_context *gpu, VkDeviceSize size, gpu_mapped *mapped);
void gpu_destroy_mapped(const gpu_context *gpu, const gpu_mapped *mapped);

/// Commands, and the fence that signals when they are done. They see what earlier batches wrote, and after
/// the wait the CPU sees what they wrote.
typedef struct {
    VkCommandBuffer commands;
    VkFence fence;
} gpu_batch;

VkResult gpu_create_batch(const gpu_context *gpu, gpu_batch *batch);
void gpu_destroy_batch(const gpu_context *gpu, const gpu_batch *batch);
VkResult gpu_begin(const gpu_batch *batch);
VkResult gpu_submit(const gpu_context *gpu, const gpu_batch *batch);
VkResult gpu_wait(const gpu_context *gpu, const gpu_batch *batch);

#endif
