#include "gpu.h"

// A family that can draw can also copy. UINT32_MAX if there is none.
static uint32_t drawing_family(VkPhysicalDevice physical) {
    VkQueueFamilyProperties families[16];
    uint32_t count = sizeof families / sizeof *families;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return i;
    return UINT32_MAX;
}

static VkResult open_device(gpu_context *gpu) {
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    GPU_TRY_CREATE(vkCreateDevice, gpu->physical, &device, gpu->host, &gpu->device);
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = gpu->family,
    };
    GPU_TRY_CREATE(vkCreateCommandPool, gpu->device, &pool, gpu->host, &gpu->pool);
    return VK_SUCCESS;
}

VkResult gpu_open(gpu_context *gpu) {
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance opened;
    GPU_TRY(vkCreateInstance(&instance, gpu->host, &opened));
    gpu->instance = opened;
    uint32_t count = 1;
    VkResult result = vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical);
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return result;
    gpu->family = result >= VK_SUCCESS && count > 0 ? drawing_family(gpu->physical) : UINT32_MAX;
    return gpu->family != UINT32_MAX ? open_device(gpu) : VK_ERROR_INCOMPATIBLE_DRIVER;
}

void gpu_close(gpu_context *gpu) {
    if (gpu->device)
        vkDestroyCommandPool(gpu->device, gpu->pool, gpu->host);
    vkDestroyDevice(gpu->device, gpu->host);
    vkDestroyInstance(gpu->instance, gpu->host);
    *gpu = (gpu_context){0};
}

VkResult gpu_create_buffer(const gpu_context *gpu, VkDeviceSize size, VkBuffer *buffer,
                           VkMemoryRequirements *needs) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
    };
    GPU_TRY_CREATE(vkCreateBuffer, gpu->device, &info, gpu->host, buffer);
    vkGetBufferMemoryRequirements(gpu->device, *buffer, needs);
    return VK_SUCCESS;
}

VkResult gpu_allocate(const gpu_context *gpu, const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags,
                      VkDeviceMemory *memory) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &properties);
    for (uint32_t i = 0; i < properties.memoryTypeCount; i++) {
        if (!(needs->memoryTypeBits >> i & 1) || (properties.memoryTypes[i].propertyFlags & flags) != flags)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = needs->size,
            .memoryTypeIndex = i,
        };
        GPU_TRY_CREATE(vkAllocateMemory, gpu->device, &info, gpu->host, memory);
        return VK_SUCCESS;
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VkResult gpu_create_mapped(const gpu_context *gpu, VkDeviceSize size, gpu_mapped *mapped) {
    VkMemoryPropertyFlags flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements needs;
    GPU_TRY(gpu_create_buffer(gpu, size, &mapped->buffer, &needs));
    GPU_TRY(gpu_allocate(gpu, &needs, flags, &mapped->memory));
    GPU_TRY(vkBindBufferMemory(gpu->device, mapped->buffer, mapped->memory, 0));
    return vkMapMemory(gpu->device, mapped->memory, 0, VK_WHOLE_SIZE, 0, &mapped->bytes);
}

void gpu_destroy_mapped(const gpu_context *gpu, const gpu_mapped *mapped) {
    vkDestroyBuffer(gpu->device, mapped->buffer, gpu->host);
    vkFreeMemory(gpu->device, mapped->memory, gpu->host);
}

VkResult gpu_create_batch(const gpu_context *gpu, gpu_batch *batch) {
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu->pool,
        .commandBufferCount = 1,
    };
    GPU_TRY(vkAllocateCommandBuffers(gpu->device, &commands, &batch->commands));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    GPU_TRY_CREATE(vkCreateFence, gpu->device, &fence, gpu->host, &batch->fence);
    return VK_SUCCESS;
}

void gpu_destroy_batch(const gpu_context *gpu, const gpu_batch *batch) {
    vkDestroyFence(gpu->device, batch->fence, gpu->host);
    vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &batch->commands);
}

VkResult gpu_begin(const gpu_batch *batch) {
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    return vkBeginCommandBuffer(batch->commands, &info);
}

VkResult gpu_submit(const gpu_context *gpu, const gpu_batch *batch) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL,
                         0, NULL);
    GPU_TRY(vkEndCommandBuffer(batch->commands));
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &batch->commands,
    };
    return vkQueueSubmit(gpu->queue, 1, &info, batch->fence);
}

VkResult gpu_wait(const gpu_context *gpu, const gpu_batch *batch) {
    GPU_TRY(vkWaitForFences(gpu->device, 1, &batch->fence, VK_TRUE, UINT64_MAX));
    return vkResetFences(gpu->device, 1, &batch->fence);
}
