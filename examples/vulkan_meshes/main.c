// Meshes stream through one vertex buffer, which is defragmented while they are drawn. GPU ranges place each
// mesh in it, and a ring of offsets places each upload in a staging buffer. A frame's number is its fence.
// Each mesh draws one row of the picture, and every pixel of every frame is checked. It runs on any driver,
// Mesa's software one included.
#include "canvas.h"

#include <neap/neap.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = CANVAS_HEIGHT, IN_FLIGHT = 3, STREAMING_FRAMES = 80, STRIDE = sizeof(canvas_vertex) };
enum { VERTICES_SIZE = 96 << 10, STAGING_SIZE = 6 << 10, MOVED_A_FRAME = 8 << 10, MOST_MOVES = 16 };

// Mesh n is loaded in frame n. Mesh 0 is an empty row.
typedef struct {
    uint32_t number, first_vertex;
    neap_handle range;
} mesh;

typedef struct {
    gpu_batch batch;
    gpu_mapped picture;
    mesh drawn[ROWS];
    uint64_t ticket;
} frame;

static gpu_context gpu;
static gpu_canvas canvas;
static VkBuffer vertices;
static VkDeviceMemory memory;
static neap_ranges ranges; // of `vertices`; a range's user word is its mesh's row
static gpu_mapped staging;
static neap_ring ring; // of `staging`
static mesh meshes[ROWS];
static frame frames[IN_FLIGHT];
static uint32_t current = 1, finished; // the frame being recorded, and the last one that the GPU has finished
static uint32_t right_frames, move_count;

static uint32_t vertex_count_of(uint32_t number) {
    return number * 157 % CANVAS_WIDTH;
}

// No two vertices of all the meshes are alike, so any overlap shows.
static uint32_t pixel_of(uint32_t number, uint32_t column) {
    return column < vertex_count_of(number) ? number * CANVAS_WIDTH + column : 0;
}

static bool is_picture_right(const frame *done) {
    const uint32_t *pixel = done->picture.bytes;
    for (uint32_t row = 0; row < ROWS; row++)
        for (uint32_t column = 0; column < CANVAS_WIDTH; column++)
            if (*pixel++ != pixel_of(done->drawn[row].number, column))
                return false;
    return true;
}

static VkResult finish_oldest_frame(void) {
    const frame *oldest = &frames[++finished % IN_FLIGHT];
    GPU_TRY(gpu_wait(&gpu, &oldest->batch));
    neap_ring_release(&ring, oldest->ticket);
    neap_ranges_release(&ranges, finished);
    right_frames += is_picture_right(oldest);
    return VK_SUCCESS;
}

// This frame already draws from the new places. The old ones are held until it has finished.
static void defragment(VkCommandBuffer commands) {
    neap_ranges_move moves[MOST_MOVES];
    uint32_t count = neap_ranges_defrag_plan(&ranges, MOVED_A_FRAME, moves, MOST_MOVES);
    for (uint32_t i = 0; i < count; i++) {
        vkCmdCopyBuffer(commands, vertices, vertices, 1,
                        &(VkBufferCopy){moves[i].from, moves[i].to, moves[i].size});
        meshes[moves[i].user].first_vertex = (uint32_t)(moves[i].to / STRIDE);
    }
    neap_ranges_defrag_commit(&ranges, moves, count, current);
    move_count += count;
}

static VkResult upload(VkCommandBuffer commands, uint32_t row, VkBufferCopy copy) {
    while ((copy.srcOffset = neap_ring_alloc_offset(&ring, copy.size, STRIDE)) == NEAP_NO_OFFSET) {
        if (finished + 1 == current)
            return VK_ERROR_OUT_OF_DEVICE_MEMORY; // drained, and still too small
        GPU_TRY(finish_oldest_frame());
    }
    canvas_vertex *staged = (canvas_vertex *)staging.bytes + copy.srcOffset / STRIDE;
    for (uint32_t column = 0; column < copy.size / STRIDE; column++)
        staged[column] = canvas_vertex_at(column, row, pixel_of(current, column));
    vkCmdCopyBuffer(commands, staging.buffer, vertices, 1, &copy);
    return VK_SUCCESS;
}

// The last frame to draw the row's old mesh was the one before this.
static VkResult replace_mesh(VkCommandBuffer commands, uint32_t row) {
    neap_ranges_free_after(&ranges, meshes[row].range, current - 1);
    uint64_t size = (uint64_t)vertex_count_of(current) * STRIDE;
    neap_range range = neap_ranges_alloc(&ranges, size, STRIDE);
    if (range.offset == NEAP_NO_OFFSET)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    neap_ranges_set_user(&ranges, range.handle, row);
    meshes[row] = (mesh){current, (uint32_t)(range.offset / STRIDE), range.handle};
    return upload(commands, row, (VkBufferCopy){.dstOffset = range.offset, .size = size});
}

// It moves before it uploads, so that no copy reads what another of the same frame writes.
static VkResult submit_frame(void) {
    if (current - finished > IN_FLIGHT)
        GPU_TRY(finish_oldest_frame());
    frame *next = &frames[current % IN_FLIGHT];
    VkCommandBuffer commands = next->batch.commands;
    GPU_TRY(gpu_begin(&next->batch));
    defragment(commands);
    if (current <= STREAMING_FRAMES)
        GPU_TRY(replace_mesh(commands, current * 2654435761U / 65536 % ROWS));
    canvas_begin(&canvas, commands, vertices);
    for (uint32_t row = 0; row < ROWS; row++)
        vkCmdDraw(commands, vertex_count_of(meshes[row].number), 1, meshes[row].first_vertex, 0);
    canvas_end(&canvas, commands, next->picture.buffer);
    memcpy(next->drawn, meshes, sizeof meshes);
    next->ticket = neap_ring_ticket(&ring);
    current++;
    return gpu_submit(&gpu, &next->batch);
}

static VkResult set_up(void) {
    VkMemoryRequirements needs;
    GPU_TRY(gpu_create_buffer(&gpu, VERTICES_SIZE, &vertices, &needs));
    GPU_TRY(gpu_allocate(&gpu, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &memory));
    GPU_TRY(vkBindBufferMemory(gpu.device, vertices, memory, 0));
    GPU_TRY(gpu_create_mapped(&gpu, STAGING_SIZE, &staging));
    GPU_TRY(canvas_create(&gpu, &canvas));
    for (int i = 0; i < IN_FLIGHT; i++) {
        GPU_TRY(gpu_create_batch(&gpu, &frames[i].batch));
        GPU_TRY(gpu_create_mapped(&gpu, sizeof(uint32_t) * CANVAS_WIDTH * ROWS, &frames[i].picture));
    }
    // A mesh that waits for its fence still takes up capacity.
    if (neap_ranges_init_gpu(&ranges, VERTICES_SIZE, ROWS + IN_FLIGHT, &(neap_desc){.name = "meshes"}) !=
            NEAP_OK ||
        neap_ring_init_offsets(&ring, STAGING_SIZE, &(neap_desc){.name = "staging"}) != NEAP_OK)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return VK_SUCCESS;
}

static VkResult stream(void) {
    GPU_TRY(set_up());
    while (current <= STREAMING_FRAMES || neap_ranges_held(&ranges) != 0 ||
           !neap_ranges_defrag_is_done(&ranges))
        GPU_TRY(submit_frame());
    while (finished + 1 < current)
        GPU_TRY(finish_oldest_frame());
    printf("%u of %u frames were drawn right, during %u moves; %.0f%% of the free bytes are now one hole\n",
           right_frames, finished, move_count, 100 * (1 - neap_ranges_fragmentation(&ranges)));
    return VK_SUCCESS;
}

static void tear_down(void) {
    vkDeviceWaitIdle(gpu.device);
    for (int i = 0; i < IN_FLIGHT; i++) {
        gpu_destroy_batch(&gpu, &frames[i].batch);
        gpu_destroy_mapped(&gpu, &frames[i].picture);
    }
    canvas_destroy(&gpu, &canvas);
    gpu_destroy_mapped(&gpu, &staging);
    vkDestroyBuffer(gpu.device, vertices, NULL);
    vkFreeMemory(gpu.device, memory, NULL);
    neap_ring_destroy(&ring);
    neap_ranges_reset(&ranges);
    neap_ranges_destroy(&ranges);
}

int main(void) {
    VkResult result = gpu_open(&gpu);
    bool is_packed = false;
    if (result == VK_SUCCESS) {
        result = stream();
        is_packed = move_count > 0 && neap_ranges_fragmentation(&ranges) < 0.05;
        tear_down();
    }
    gpu_close(&gpu);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        fprintf(stderr,
                "There is no Vulkan device. Debian's mesa-vulkan-drivers has one that needs no GPU.\n");
        return 77;
    }
    if (result != VK_SUCCESS)
        fprintf(stderr, "Failed with VkResult %d.\n", result);
    return result == VK_SUCCESS && right_frames == finished && is_packed ? 0 : 1;
}
