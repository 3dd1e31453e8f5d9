// The least Vulkan that can draw: each vertex sets one pixel of an image to a number. Nothing here is about
// neap. A canvas starts out zeroed, and is destroyed also if its making failed.
#ifndef CANVAS_H
#define CANVAS_H

#include "gpu.h"

enum { CANVAS_WIDTH = 256, CANVAS_HEIGHT = 32 };

typedef struct {
    float x, y;
    uint32_t value;
} canvas_vertex;

static inline canvas_vertex canvas_vertex_at(uint32_t column, uint32_t row, uint32_t value) {
    return (canvas_vertex){(float)(2 * column + 1) / CANVAS_WIDTH - 1,
                           (float)(2 * row + 1) / CANVAS_HEIGHT - 1, value};
}

typedef struct {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkShaderModule vertex_shader, fragment_shader;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} gpu_canvas;

VkResult canvas_create(const gpu_context *gpu, gpu_canvas *canvas);
void canvas_destroy(const gpu_context *gpu, const gpu_canvas *canvas);

/// Clears the pixels to 0. The draws that follow see what earlier copies wrote to `vertices`.
void canvas_begin(const gpu_canvas *canvas, VkCommandBuffer commands, VkBuffer vertices);

/// Copies the pixels to `picture`, row by row.
void canvas_end(const gpu_canvas *canvas, VkCommandBuffer commands, VkBuffer picture);

#endif
