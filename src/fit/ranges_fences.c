// The life of a GPU range: the caller's word on it, its free, and the wait for a fence.
#include "ranges_gpu.h"

// ---- The queue -------------------------------------------------------------------------------------------

void neap_ranges_enqueue(ranges_gpu *gpu, uint32_t index, uint64_t fence) {
    uint32_t at = gpu->queued++;
    for (; at > 0 && fence < gpu->queue[(at - 1) / 2].fence; at = (at - 1) / 2)
        gpu->queue[at] = gpu->queue[(at - 1) / 2];
    gpu->queue[at] = (range_wait){fence, index};
}

// Takes out the index with the lowest fence.
static uint32_t dequeue_range(ranges_gpu *gpu) {
    range_wait *queue = gpu->queue;
    uint32_t first = queue[0].index, count = --gpu->queued, at = 0;
    range_wait last = queue[count];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && queue[child + 1].fence < queue[child].fence;
        if (last.fence <= queue[child].fence)
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return first;
}

// ---- Freeing ---------------------------------------------------------------------------------------------

static void remove_freed_range(neap_ranges *ranges, uint32_t index) {
    uint32_t node = node_of_range(ranges, index);
    ranges->gpu->freed_count--;
    ranges->gpu->freed_units -= node_size(ranges, node_at(ranges, node));
    neap_handles_remove(&ranges->handles, handle_of_range(ranges, index));
    sweep_note_hole(ranges, remove_swept_node(ranges, node, true));
}

// The rest of a free, once the range has no twin. Until then a copy may be using both of its places.
static void continue_free(neap_ranges *ranges, uint32_t index) {
    const range_record *record = &ranges->gpu->records[index];
    if (record->life == RANGE_WAITING)
        neap_ranges_enqueue(ranges->gpu, index, record->fence);
    else if (record->life == RANGE_FREED)
        remove_freed_range(ranges, index);
}

void neap_ranges_begin_free(neap_ranges *ranges, uint32_t index, range_life life, uint64_t fence) {
    range_record *record = &ranges->gpu->records[index];
    record->life = (uint8_t)life;
    record->fence = fence;
    ranges->gpu->freed_count++;
    ranges->gpu->freed_units += node_size(ranges, node_at(ranges, node_of_range(ranges, index)));
    if (record->twin == NO_TWIN)
        continue_free(ranges, index);
}

void neap_ranges_end_move(neap_ranges *ranges, uint32_t index) {
    uint32_t twin = twin_of(ranges, index);
    ranges->gpu->twin_units -= node_size(ranges, node_at(ranges, twin));
    ranges->gpu->records[index].twin = NO_TWIN;
    sweep_note_listed(ranges, remove_swept_node(ranges, twin, false));
    continue_free(ranges, index);
}

bool neap_ranges_free_after(neap_ranges *ranges, neap_handle handle, uint64_t fence) {
    if (!enter_gpu_call(ranges))
        return false;
    bool is_live = is_live_range(ranges, handle);
    if (is_live) {
        tell_range_freed(ranges, node_of_range(ranges, handle.index));
        neap_ranges_begin_free(ranges, handle.index, RANGE_WAITING, fence);
    }
    leave_call(&ranges->region);
    return is_live;
}

void neap_ranges_release(neap_ranges *ranges, uint64_t fence) {
    if (!enter_gpu_call(ranges))
        return;
    ranges_gpu *gpu = ranges->gpu;
    while (gpu->queued > 0 && gpu->queue[0].fence <= fence) {
        uint32_t index = dequeue_range(gpu);
        if (gpu->records[index].twin == TWIN_WAITING)
            neap_ranges_end_move(ranges, index);
        else
            remove_freed_range(ranges, index);
    }
    leave_call(&ranges->region);
}

uint64_t neap_ranges_held(const neap_ranges *ranges) {
    if (!enter_gpu_call(ranges))
        return 0;
    uint64_t held = ranges->gpu->freed_units + ranges->gpu->twin_units;
    leave_call(&ranges->region);
    return held;
}

// ---- The caller's word -----------------------------------------------------------------------------------

bool neap_ranges_set_user(neap_ranges *ranges, neap_handle handle, uint64_t user) {
    if (!enter_gpu_call(ranges))
        return false;
    bool is_live = is_live_range(ranges, handle);
    if (is_live)
        ranges->gpu->records[handle.index].user = user;
    leave_call(&ranges->region);
    return is_live;
}

uint64_t neap_ranges_user(const neap_ranges *ranges, neap_handle handle) {
    if (!enter_gpu_call(ranges))
        return 0;
    uint64_t user = is_live_range(ranges, handle) ? ranges->gpu->records[handle.index].user : 0;
    leave_call(&ranges->region);
    return user;
}
