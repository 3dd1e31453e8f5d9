#include "heap_requests.h"

#include "../core/call.h"
#include "../core/inlining.h"
#include "heap_blocks.h"
#include "heap_shared.h"

static void *own_address(const neap_heap *heap, const void *block) {
    return (void *)((uintptr_t)block + heap->shift);
}

static void *program_address(const neap_heap *heap, const void *own) {
    return (void *)((uintptr_t)own - heap->shift);
}

// A span's block reaches over the place of the next header, which is in the twin.
NEAP_MAYBE_UNUSED_ static neap_block describe_heap_block(const neap_heap *heap, const void *own,
                                                         size_t size) {
    return (neap_block){offset_of(&heap->region, program_address(heap, own)), size,
                        round_up(usable_in_heap(heap, own), SPAN_UNIT) - size};
}

static bool may_free_in_heap(const neap_heap *heap, const void *block) {
    return ASK(is_in_heap(heap, block), neap_ask_may_free, &heap->region, block);
}

static size_t heap_block_size(const neap_heap *heap, const void *block) {
    return ASK(is_in_heap(heap, block) ? usable_in_heap(heap, block) : 0, neap_ask_size_of, &heap->region,
               offset_of(&heap->region, block));
}

// ---- Alloc and free --------------------------------------------------------------------------------------

static void *leave_refusing(neap_heap *heap, size_t size, size_t align, bool lacks_room) {
    heap->shortfall.failures++;
    if (lacks_room && heap->capacity != 0 && neap_is_power_of_two(align))
        neap_blocks_count_missed(heap, size, align);
    leave_request(&heap->region, false, size, align);
    return NULL;
}

// What fits is granted, so the threads' caches give back what they hold before a request is refused.
static bool has_reclaimed(const neap_heap *heap, size_t size, size_t align) {
    return is_possible_request(heap, size, align) && align <= heap->capacity &&
           neap_shared_heap_reclaim(heap);
}

// Ends a request for which the heap has no room. `old` is NULL, or the fallback's block that is resized.
static NEVER_INLINE void *leave_past_budget(neap_heap *heap, void *old, size_t size, size_t align) {
    neap_region_ *region = &heap->region;
    uint64_t before = heap_bytes_in_use(heap);
    void *block = ask_fallback(region, old, size, align);
    if (!block)
        return leave_refusing(heap, size, align, true);
    uint64_t lacking = overflow_bytes(region) + overflow_count(region) * SPAN_LEAST + align;
    heap->shortfall.wanted = max_u64(heap->shortfall.wanted, heap_top(heap) - heap->spans.first + lacking);
    leave_grant(region, before, heap_bytes_in_use(heap), size, align);
    return block;
}

static bool may_try_again(const neap_heap *heap, size_t size, size_t align) {
    return is_possible_request(heap, size, align) && handler_made_room(&heap->region, size, align);
}

// The program's address of a new block, or NULL with nothing counted.
static inline void *try_request(neap_heap *heap, size_t size, size_t align) {
    size_t zone = red_zone(&heap->region);
    void *own = neap_blocks_alloc(heap, add_size(size, zone), align);
    if (!own && (zone != 0 || has_reclaimed(heap, size, align))) // with no red zone if need be
        own = neap_blocks_alloc(heap, size, align);
    if (NEAP_UNLIKELY_(!own))
        return NULL;
    neap_shared_heap_note(heap, own);
    TELL(neap_on_grant, &heap->region, describe_heap_block(heap, own, size));
    return program_address(heap, own);
}

void *neap_requests_alloc(neap_heap *heap, size_t size, size_t align) {
    enter_call(&heap->region);
    if (!may_grant(&heap->region))
        return leave_refusing(heap, size, align, false);
    do {
        uint64_t before = heap_bytes_in_use(heap);
        void *block = try_request(heap, size, align);
        if (NEAP_LIKELY_(block)) {
            leave_grant(&heap->region, before, heap_bytes_in_use(heap), size, align);
            return block;
        }
    } while (may_try_again(heap, size, align));
    return leave_past_budget(heap, NULL, size, align);
}

NEVER_INLINE void *neap_requests_alloc_cached(neap_heap *heap, size_t size, size_t align) {
    return heap->caches ? neap_shared_heap_alloc(heap, neap_shared_heap_join(heap), size, align)
                        : neap_requests_alloc(heap, size, align);
}

void neap_requests_free(neap_heap *heap, void *block) {
    if (is_overflow(&heap->region, block)) {
        neap_overflow_free(&heap->region, block);
        return;
    }
    enter_call(&heap->region);
    if (may_free_in_heap(heap, block)) {
        void *own = own_address(heap, block);
        TELL(neap_on_free, &heap->region, offset_of(&heap->region, block),
             describe_heap_block(heap, own, 0).zone);
        // Empty slabs go first. If the next request's try with a red zone released them, their holes could
        // hide this one from the try without.
        if (red_zone(&heap->region) != 0 && slab_at(heap, own)->block_size == 0)
            neap_slabs_release_empty(heap);
        neap_blocks_free(heap, own);
    }
    leave_call(&heap->region);
}

NEVER_INLINE void neap_requests_free_cached(neap_heap *heap, void *block) {
    if (heap->caches)
        neap_shared_heap_free(heap, neap_shared_heap_join(heap), block);
    else
        neap_requests_free(heap, block);
}

// ---- Resize ----------------------------------------------------------------------------------------------

void *neap_heap_resize(neap_heap *heap, void *block, size_t new_size, size_t align) {
    if (!block)
        return neap_heap_alloc(heap, new_size, align);
    if (heap->caches)
        return neap_shared_heap_resize(heap, neap_shared_heap_join(heap), block, new_size, align);
    return neap_requests_resize(heap, block, new_size, align);
}

static void *try_resize(neap_heap *heap, void *block, size_t old_size, size_t new_size, size_t align) {
    void *old = own_address(heap, block);
    size_t padded = add_size(new_size, red_zone(&heap->region));
    if (new_size <= old_size) // so that it stays in place
        padded = min_size(padded, usable_in_heap(heap, old));
    void *own = neap_blocks_resize(heap, old, padded, align);
    if (!own && (padded != new_size || has_reclaimed(heap, new_size, align)))
        own = neap_blocks_resize(heap, old, new_size, align);
    if (!own)
        return NULL;
    neap_shared_heap_note(heap, own);
    TELL(neap_on_resize, &heap->region, offset_of(&heap->region, block), old_size,
         describe_heap_block(heap, own, new_size));
    return program_address(heap, own);
}

static void *finish_move(neap_heap *heap, void *moved, void *old, size_t kept) {
    if (moved) {
        memcpy(moved, old, kept);
        neap_requests_free(heap, old);
    }
    return moved;
}

// The block comes home if there is room for it now.
static NEVER_INLINE void *resize_from_fallback(neap_heap *heap, void *block, size_t size, size_t align) {
    size_t old_size = overflow_header(block)->size;
    enter_call(&heap->region);
    if (size > old_size && !may_grant(&heap->region))
        return leave_refusing(heap, size, align, false);
    do {
        uint64_t before = heap_bytes_in_use(heap);
        void *moved = try_request(heap, size, align);
        if (moved) {
            leave_grant(&heap->region, before, heap_bytes_in_use(heap) - old_size, size, align);
            return finish_move(heap, moved, block, min_size(size, old_size));
        }
    } while (size > old_size && may_try_again(heap, size, align));
    return leave_past_budget(heap, block, size, align);
}

void *neap_requests_resize(neap_heap *heap, void *block, size_t new_size, size_t align) {
    if (is_overflow(&heap->region, block))
        return resize_from_fallback(heap, block, new_size, align);
    enter_call(&heap->region);
    if (!may_free_in_heap(heap, block))
        return leave_refusing(heap, new_size, align, false);
    size_t old_size = heap_block_size(heap, block);
    if (new_size > old_size && !may_grant(&heap->region))
        return leave_refusing(heap, new_size, align, false);
    do {
        uint64_t before = heap_bytes_in_use(heap);
        void *resized = try_resize(heap, block, old_size, new_size, align);
        if (NEAP_LIKELY_(resized)) {
            leave_grant(&heap->region, before, heap_bytes_in_use(heap), new_size, align);
            return resized;
        }
    } while (may_try_again(heap, new_size, align));
    return finish_move(heap, leave_past_budget(heap, NULL, new_size, align), block,
                       min_size(new_size, old_size));
}

size_t neap_heap_usable_size(const neap_heap *heap, const void *block) {
    if (is_overflow(&heap->region, block))
        return overflow_header(block)->size;
    size_t size = heap->caches ? neap_shared_heap_size(heap, block) : 0;
    if (size != 0)
        return size;
    enter_call(&heap->region);
    size = heap_block_size(heap, block);
    leave_call(&heap->region);
    return size;
}
