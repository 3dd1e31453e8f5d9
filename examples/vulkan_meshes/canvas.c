#include "canvas.h"

#include <points_frag.h>
#include <points_vert.h>
#include <stddef.h>

static const VkFormat pixel_format = VK_FORMAT_R32_UINT;
static const VkRect2D whole_canvas = {.extent = {CANVAS_WIDTH, CANVAS_HEIGHT}};

// The image has memory of its own, so the buffer-image granularity does not concern it.
static VkResult create_image(const gpu_context *gpu, gpu_canvas *canvas) {
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = pixel_format,
        .extent = {CANVAS_WIDTH, CANVAS_HEIGHT, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    };
    GPU_TRY_CREATE(vkCreateImage, gpu->device, &image, gpu->host, &canvas->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, canvas->image, &needs);
    GPU_TRY(gpu_allocate(gpu, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &canvas->memory));
    GPU_TRY(vkBindImageMemory(gpu->device, canvas->image, canvas->memory, 0));
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = canvas->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = pixel_format,
        .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1},
    };
    GPU_TRY_CREATE(vkCreateImageView, gpu->device, &view, gpu->host, &canvas->view);
    return VK_SUCCESS;
}

// A pass waits for the copy of the last picture, and the next copy waits for it.
static VkResult create_pass(const gpu_context *gpu, gpu_canvas *canvas) {
    const VkSubpassDependency dependencies[] = {
        {.srcSubpass = VK_SUBPASS_EXTERNAL,
         .srcStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
         .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
         .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT},
        {.dstSubpass = VK_SUBPASS_EXTERNAL,
         .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
         .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
         .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
         .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT},
    };
    const VkAttachmentDescription attachment = {
        .format = pixel_format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    };
    const VkAttachmentReference target = {.layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){.colorAttachmentCount = 1, .pColorAttachments = &target},
        .dependencyCount = 2,
        .pDependencies = dependencies,
    };
    GPU_TRY_CREATE(vkCreateRenderPass, gpu->device, &pass, gpu->host, &canvas->pass);
    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = canvas->pass,
        .attachmentCount = 1,
        .pAttachments = &canvas->view,
        .width = CANVAS_WIDTH,
        .height = CANVAS_HEIGHT,
        .layers = 1,
    };
    GPU_TRY_CREATE(vkCreateFramebuffer, gpu->device, &framebuffer, gpu->host, &canvas->framebuffer);
    return VK_SUCCESS;
}

static VkResult create_shader(const gpu_context *gpu, const uint32_t *code, size_t size,
                              VkShaderModule *shader) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = size,
        .pCode = code,
    };
    GPU_TRY_CREATE(vkCreateShaderModule, gpu->device, &info, gpu->host, shader);
    return VK_SUCCESS;
}

static VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule shader) {
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = shader,
        .pName = "main",
    };
}

static VkResult create_pipeline(const gpu_context *gpu, gpu_canvas *canvas) {
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(VK_SHADER_STAGE_VERTEX_BIT, canvas->vertex_shader),
        stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, canvas->fragment_shader),
    };
    const VkVertexInputAttributeDescription attributes[] = {
        {.location = 0, .format = VK_FORMAT_R32G32_SFLOAT, .offset = offsetof(canvas_vertex, x)},
        {.location = 1, .format = VK_FORMAT_R32_UINT, .offset = offsetof(canvas_vertex, value)},
    };
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = sizeof(canvas_vertex)},
        .vertexAttributeDescriptionCount = 2,
        .pVertexAttributeDescriptions = attributes,
    };
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    };
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){.width = CANVAS_WIDTH, .height = CANVAS_HEIGHT, .maxDepth = 1},
        .scissorCount = 1,
        .pScissors = &whole_canvas,
    };
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    const VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = VK_COLOR_COMPONENT_R_BIT},
    };
    VkGraphicsPipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = canvas->layout,
        .renderPass = canvas->pass,
    };
    return vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, gpu->host, &canvas->pipeline);
}

VkResult canvas_create(const gpu_context *gpu, gpu_canvas *canvas) {
    GPU_TRY(create_image(gpu, canvas));
    GPU_TRY(create_pass(gpu, canvas));
    GPU_TRY(create_shader(gpu, points_vert, sizeof points_vert, &canvas->vertex_shader));
    GPU_TRY(create_shader(gpu, points_frag, sizeof points_frag, &canvas->fragment_shader));
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    GPU_TRY_CREATE(vkCreatePipelineLayout, gpu->device, &layout, gpu->host, &canvas->layout);
    return create_pipeline(gpu, canvas);
}

void canvas_destroy(const gpu_context *gpu, const gpu_canvas *canvas) {
    vkDestroyPipeline(gpu->device, canvas->pipeline, gpu->host);
    vkDestroyPipelineLayout(gpu->device, canvas->layout, gpu->host);
    vkDestroyShaderModule(gpu->device, canvas->fragment_shader, gpu->host);
    vkDestroyShaderModule(gpu->device, canvas->vertex_shader, gpu->host);
    vkDestroyFramebuffer(gpu->device, canvas->framebuffer, gpu->host);
    vkDestroyRenderPass(gpu->device, canvas->pass, gpu->host);
    vkDestroyImageView(gpu->device, canvas->view, gpu->host);
    vkDestroyImage(gpu->device, canvas->image, gpu->host);
    vkFreeMemory(gpu->device, canvas->memory, gpu->host);
}

void canvas_begin(const gpu_canvas *canvas, VkCommandBuffer commands, VkBuffer vertices) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = canvas->pass,
        .framebuffer = canvas->framebuffer,
        .renderArea = whole_canvas,
        .clearValueCount = 1,
        .pClearValues = &(VkClearValue){.color.uint32 = {0}},
    };
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, canvas->pipeline);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices, &(VkDeviceSize){0});
}

void canvas_end(const gpu_canvas *canvas, VkCommandBuffer commands, VkBuffer picture) {
    vkCmdEndRenderPass(commands);
    VkBufferImageCopy copy = {
        .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
        .imageExtent = {CANVAS_WIDTH, CANVAS_HEIGHT, 1},
    };
    vkCmdCopyImageToBuffer(commands, canvas->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, picture, 1, &copy);
}
