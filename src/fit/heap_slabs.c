#include "heap_slabs.h"

static inline void queue_slab(neap_slab_ *queue, neap_slab_ *slab) {
    slab->next = queue;
    slab->previous = queue->previous;
    queue->previous->next = slab;
    queue->previous = slab;
}

static void clear_current(neap_heap *heap, size_t index) {
    neap_slab_class_ *group = &heap->classes[index];
    heap->current[index] = &group->queue;
    group->fresh = group->fresh_limit = NULL;
}

static void close_slab(neap_heap *heap, neap_slab_ *slab) {
    if (slab->next)
        unqueue_slab(slab);
    else
        clear_current(heap, slab_class(slab));
    *slab = (neap_slab_){0};
    neap_spans_give(&heap->spans, heap->spans.first + slab_offset(heap, slab));
}

void neap_slabs_reset(neap_heap *heap) {
    memset(heap->slabs, 0, heap->slab_extent / SLAB_SIZE * sizeof *heap->slabs);
    heap->slab_extent = heap->kept_extent = 0;
    for (size_t index = 0; index < NEAP_SLAB_CLASSES_; index++) {
        neap_slab_ *queue = &heap->classes[index].queue;
        *queue = (neap_slab_){.next = queue, .previous = queue};
        clear_current(heap, index);
    }
}

void *neap_slabs_open(neap_heap *heap, size_t index, size_t span) {
    unsigned char *blocks = span_block(&heap->spans, span);
    neap_slab_ *slab = slab_at(heap, blocks);
    size_t size = slab_class_size(index);
    slab->block_size = (uint16_t)size;
    make_current(heap, index, slab, 1);
    heap->classes[index].fresh = blocks + size;
    heap->classes[index].fresh_limit = blocks + SLAB_ROOM / size * size;
    heap->slab_extent = max_size(heap->slab_extent, slab_offset(heap, slab) + SLAB_SIZE);
    return blocks;
}

void neap_slabs_give(neap_heap *heap, neap_slab_ *slab, void *block) {
    set_next_in_list(block, slab->free_list);
    slab->free_list = block;
    if (slab->inline_frees != 0) {
        slab->inline_frees--;
    } else if (slab->withheld > 1) {
        set_live_blocks(slab, slab->withheld - 1U, false);
        queue_slab(&heap->classes[slab_class(slab)].queue, slab);
    } else {
        close_slab(heap, slab);
        slabs_release_far(heap, 0);
    }
}

static bool is_kept_slab(const neap_slab_ *current) {
    return current->block_size != 0 && current->withheld == 0;
}

void neap_slabs_release_beyond(neap_heap *heap, size_t limit) {
    heap->kept_extent = 0;
    for (size_t index = 0; index < NEAP_SLAB_CLASSES_; index++) {
        neap_slab_ *slab = heap->current[index];
        if (!is_kept_slab(slab))
            continue;
        size_t extent = slab_offset(heap, slab) + SLAB_SIZE;
        if (extent <= limit)
            heap->kept_extent = max_size(heap->kept_extent, extent);
        else if (slab->inline_frees == 0)
            close_slab(heap, slab);
        else
            set_live_blocks(slab, slab->inline_frees, false);
    }
}

void neap_slabs_release_empty(neap_heap *heap) {
    for (size_t index = 0; index < NEAP_SLAB_CLASSES_; index++)
        if (is_kept_slab(heap->current[index]) && heap->current[index]->inline_frees == 0)
            close_slab(heap, heap->current[index]);
}

size_t neap_slabs_largest(const neap_heap *heap) {
    for (size_t index = NEAP_SLAB_CLASSES_; index-- > 0;) {
        const neap_slab_class_ *group = &heap->classes[index];
        if (heap->current[index]->free_list || group->fresh != group->fresh_limit ||
            group->queue.next != &group->queue)
            return slab_class_size(index);
    }
    return 0;
}
