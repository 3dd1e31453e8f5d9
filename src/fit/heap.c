// A heap's memory: its layout, its growth, and what can be asked about it. The region holds the bins' heads,
// the table of slabs and then the spans. heap_requests.c has the calls on blocks.
#include <neap/heap.h>

#include "../core/call.h"
#include "heap_blocks.h"
#include "heap_shared.h"

static const neap_kind heap_kind = {.name = "heap",
                                    .flags = NEAP_LOCKED | NEAP_SHARED,
                                    .grows = true,
                                    .overflows = true,
                                    .checks = CHECKS_OF_BLOCKS};

// Each class may have one slab that is nearly empty. A small heap has fewer classes, to bound their share.
enum { HEAP_BYTES_A_CLASS = 8 * SLAB_SIZE };

static size_t slab_table_bytes(size_t heap_bytes) {
    return (heap_bytes / SLAB_SIZE + 1) * sizeof(neap_slab_);
}

static size_t heap_padding(const neap_heap *heap) {
    return padding_for((uintptr_t)heap->region.base, NEAP_SLAB_ALIGN_);
}

// Where the last header lies when `bytes` of the region can be used.
static size_t heap_end_in(const neap_heap *heap, size_t bytes) {
    return neap_align_down(bytes - heap_padding(heap), SPAN_UNIT) - SPAN_WORD;
}

// Under a lock or checks the inline paths stay closed, and read nothing that changes.
static void open_heap_inline(neap_heap *heap) {
    if (is_guarded(&heap->region))
        return;
    heap->inline_size = heap->slab_limit;
    heap->inline_span = heap->spans.end - heap->spans.first;
}

// The table grows with the heap, so it needs addresses of its own.
static bool reserve_slab_table(neap_heap *heap) {
    static const neap_kind slab_table_kind = {.name = "slab table", .grows = true};
    neap_desc desc = {
        .size = slab_table_bytes(heap->region.committed),
        .max_size = slab_table_bytes(heap->region.size),
        .parent = heap->region.parent,
        .flags = heap->region.flags & NEAP_LAZY_PAGES,
    };
    bool is_reserved = neap_region_init_sized(&heap->slab_region, &slab_table_kind, &desc) == NEAP_OK;
    heap->slabs = (void *)heap->slab_region.base;
    return is_reserved;
}

static bool lay_heap_out(neap_heap *heap, bool is_zeroed) {
    neap_region_ *region = &heap->region;
    bool grows = region->committed < region->size;
    size_t table = round_up(spans_bookkeeping(region->size), NEAP_SLAB_ALIGN_);
    size_t table_bytes = grows ? 0 : slab_table_bytes(region->size);
    size_t origin = round_up(table + table_bytes + SPAN_WORD, NEAP_SLAB_ALIGN_);
    if (!neap_region_grow(region, heap_padding(heap) + origin + SPAN_LEAST))
        return false;

    unsigned char *base = region->base + heap_padding(heap);
    heap->spans.base = ASK(base, neap_ask_twin, region);
    if (!heap->spans.base)
        return false;
    heap->shift = (uintptr_t)heap->spans.base - (uintptr_t)base;
    heap->spans.first = origin - SPAN_WORD;
    heap->spans.end = heap_end_in(heap, region->committed);
    heap->origin = (uintptr_t)heap->spans.base + origin;
    heap->capacity = heap_end_in(heap, region->size) - heap->spans.first;
    if (grows)
        return reserve_slab_table(heap);
    heap->slabs = (void *)(heap->spans.base + table);
    if (!is_zeroed)
        memset(heap->slabs, 0, table_bytes);
    return true;
}

static void empty_heap(neap_heap *heap) {
    neap_spans_reset(&heap->spans, heap->capacity);
    neap_slabs_reset(heap);
    neap_span_cache_reset(heap);
    shortfall_reset(&heap->shortfall);
    heap->headroom = (ptrdiff_t)heap->peak;
}

neap_result neap_heap_init(neap_heap *heap, const neap_desc *desc) {
    *heap = (neap_heap){0};
    neap_result result = neap_region_init_sized(&heap->region, &heap_kind, desc);
    if (result != NEAP_OK)
        return result;
    if (!lay_heap_out(heap, neap_desc_is_on_pages(desc))) {
        neap_heap_destroy(heap);
        return neap_no_memory(desc, "desc.size is too small for a heap, or the system refused more pages");
    }
    size_t classes = min_size(heap->region.size / HEAP_BYTES_A_CLASS, NEAP_SLAB_CLASSES_);
    heap->slab_limit = classes > 0 ? slab_class_size(classes - 1) : 0;
    empty_heap(heap);
    open_heap_inline(heap);
    neap_shared_heap_init(heap);
    return NEAP_OK;
}

void neap_heap_destroy(neap_heap *heap) {
    neap_region_announce_clear(&heap->region, true);
    neap_note_destroy(neap_heap_probe(heap));
    neap_caches_destroy(heap->caches);
    neap_region_destroy(&heap->slab_region);
    neap_region_destroy(&heap->region);
    *heap = (neap_heap){0};
}

void neap_heap_reset(neap_heap *heap) {
    neap_region_announce_clear(&heap->region, false);
    drop_all_children(&heap->region);
    neap_overflow_free_from(&heap->region, 0);
    enter_call(&heap->region);
    TELL(neap_on_reset, &heap->region, 0, 0);
    neap_caches_forget(heap->caches);
    if (heap->capacity != 0)
        empty_heap(heap);
    leave_call(&heap->region);
}

void neap_heap_end_within(neap_heap *heap, size_t bytes) {
    neap_spans_set_end(&heap->spans, heap_end_in(heap, bytes));
    open_heap_inline(heap);
}

bool neap_heap_grow_top(neap_heap *heap, size_t size) {
    size_t top = heap_top(heap);
    if (size == 0 || size > heap_room_from(heap, top) ||
        !neap_region_grow(&heap->region, heap_padding(heap) + top + size + SPAN_WORD))
        return false;
    size_t end = heap_end_in(heap, heap->region.committed);
    if (heap->slab_region.base && !neap_region_grow(&heap->slab_region, slab_table_bytes(end)))
        return false;
    neap_heap_end_within(heap, heap->region.committed);
    return true;
}

// ---- Questions -------------------------------------------------------------------------------------------

bool neap_heap_owns(const neap_heap *heap, const void *address) {
    return region_owns(&heap->region, address);
}

static size_t largest_in_heap(neap_heap *heap) {
    if (heap->capacity == 0)
        return 0;
    neap_shared_heap_reclaim(heap);
    neap_slabs_release_empty(heap);
    neap_span_cache_empty(heap);
    size_t top = heap_room_from(heap, heap_top(heap));
    size_t span = max_size(neap_spans_largest(&heap->spans), top);
    return max_size(span >= SPAN_LEAST ? span - SPAN_WORD : 0, neap_slabs_largest(heap));
}

size_t neap_heap_largest_request(neap_heap *heap) {
    enter_call(&heap->region);
    size_t largest = largest_in_heap(heap);
    leave_call(&heap->region);
    return largest;
}

double neap_heap_fragmentation(neap_heap *heap) {
    enter_call(&heap->region);
    size_t largest = largest_in_heap(heap);
    double share = fragmentation_of(largest + SPAN_WORD, heap->capacity - heap_used(heap));
    leave_call(&heap->region);
    return share;
}

neap_stats neap_heap_stats(const neap_heap *heap) {
    enter_call(&heap->region);
    neap_stats stats =
        shortfall_stats(&heap->shortfall, heap->capacity, heap_used(heap), heap->peak, heap->allocs);
    neap_caches_correct(heap->caches, &stats);
    stats = neap_overflow_stats(&heap->region, stats, NEAP_BYTES);
    stats.wanted = max_u64(stats.wanted, stats.peak + stats.overflow_peak);
    // Size classes and slabs add up to an eighth to a block.
    if (heap->shortfall.wanted != 0)
        stats.wanted = add_u64(stats.wanted, stats.wanted / 8 + (heap->region.size - heap->capacity));
    leave_call(&heap->region);
    return stats;
}

static neap_stats probe_heap(const void *self) {
    neap_note_reading(&((const neap_heap *)self)->region);
    return neap_heap_stats(self);
}

neap_probe neap_heap_probe(const neap_heap *heap) {
    return (neap_probe){heap->region.name, NEAP_BYTES, probe_heap, heap};
}

static void *resize_in_heap(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    (void)old_size;
    return neap_heap_resize(self, block, new_size, align);
}

static void release_to_heap(void *self, void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    neap_heap_free(self, block);
}

neap_allocator neap_heap_allocator(neap_heap *heap) {
    return note_parent(HEAP_PARENT, offsetof(neap_heap, region),
                       (neap_allocator){resize_in_heap, release_to_heap, heap});
}
