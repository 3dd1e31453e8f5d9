// Heap: blocks of any size, freed in any order, inside one budget. One thread at a time, or any number with
// NEAP_SHARED or NEAP_LOCKED.
#ifndef NEAP_HEAP_H
#define NEAP_HEAP_H

#include <neap/detail/bytes.h>
#include <neap/detail/heap.h>
#include <neap/detail/region.h>

NEAP_BEGIN_C_

typedef struct neap_heap {
    size_t inline_size; // the inline alloc takes sizes up to this
    uint64_t allocs;
    uintptr_t origin;   // where the first slab would start
    size_t inline_span; // the inline free takes the blocks in this many bytes from the origin
    ptrdiff_t headroom; // the peak less `used`
    neap_slab_ *slabs;  // one for each 16 KiB from the origin
    size_t peak;
    struct neap_caches_ *caches;             // for NEAP_SHARED
    neap_slab_ *current[NEAP_SLAB_CLASSES_]; // the slab that each class allocates from, or its queue's head
    neap_spans_ spans;
    size_t slab_limit;  // the largest block that goes in a slab
    size_t kept_extent; // no slab that may stay while empty ends further than this from the origin
    size_t slab_extent; // nor has any slab since the last reset
    neap_slab_class_ classes[NEAP_SLAB_CLASSES_];
    size_t capacity;
    uintptr_t shift; // from the program's addresses to the spans': 0 except under checks
    neap_shortfall_ shortfall;
    neap_region_ region;
    neap_region_ slab_region; // holds `slabs` if the heap can grow
    neap_span_cache_ span_cache;
} neap_heap;

/// `desc->size` is the whole budget, bookkeeping included. On OS pages it may grow up to `desc->max_size`.
NEAP_API_ neap_result neap_heap_init(neap_heap *heap, const neap_desc *desc);
NEAP_API_ void neap_heap_destroy(neap_heap *heap);

/// Frees every block, and keeps the memory and the peak. Clears 32 bytes for each 16 KiB that were in use.
NEAP_API_ void neap_heap_reset(neap_heap *heap);

/// Gives the OS back the pages past the first `keep` bytes that hold no live block, and returns how many
/// bytes that was. Those above the last block are taken again with a system call, and those between blocks
/// with page faults. A heap on a buffer or a parent has none to give. O(n) in the holes of a page or more.
NEAP_API_ size_t neap_heap_trim(neap_heap *heap, size_t keep);

/// Returns `size` uninitialised bytes at a multiple of `align`, and of 16, or NULL if they do not fit. It
/// always succeeds if some hole is at least 12.5% larger than `size + align`, or if the last call freed such
/// a block. Constant time.
static inline void *neap_heap_alloc(neap_heap *heap, size_t size, size_t align);

/// Frees a live block. NULL, or an address that the heap does not own, does nothing. Constant time.
static inline void neap_heap_free(neap_heap *heap, void *block);

/// Gives a block a new size and keeps its contents, in place if there is room and it is aligned to `align`. A
/// NULL `block` allocates, and a size of 0 frees nothing. If it is refused, it returns NULL and leaves the
/// block unchanged. Shrinking an aligned block is never refused. Constant time, apart from the copy.
NEAP_API_ void *neap_heap_resize(neap_heap *heap, void *block, size_t new_size, size_t align);

/// How many bytes of a live block may be used. That is at least the size asked for, and exactly that size
/// under checks, ASan or Valgrind. 0 for NULL. Constant time.
NEAP_API_ size_t neap_heap_usable_size(const neap_heap *heap, const void *block);

/// Whether the address lies in the heap's memory, in use or not, or in a block that it has from its fallback.
NEAP_API_ bool neap_heap_owns(const neap_heap *heap, const void *address);

/// The largest size that neap_heap_alloc would grant now at an alignment of up to 16, counting on the OS for
/// any growth; 0 if none. It is at least 7/8 of the largest hole. Gives the empty slabs back first, as a
/// request would. Constant time.
NEAP_API_ size_t neap_heap_largest_request(neap_heap *heap);

/// 1 - largest request / free bytes: 0 when the free space is one hole, and near 1 when it is scattered.
/// Gives the empty slabs back first. Constant time.
NEAP_API_ double neap_heap_fragmentation(neap_heap *heap);

typedef enum {
    NEAP_HEAP_LIVE, ///< allocated
    NEAP_HEAP_HOLE, ///< free for any request
    NEAP_HEAP_SPARE ///< a free block in a slab, for one request of up to its size
} neap_heap_state;

typedef struct {
    void *address;
    size_t size; ///< usable
    neap_heap_state state;
} neap_heap_block;

/// Returns false to end the walk. It must not call the heap.
typedef bool neap_heap_visitor(const neap_heap_block *block, void *user);

/// Visits every block, live or free, in address order, but none from the fallback. Returns false if the
/// visitor ended the walk. O(n) in the blocks.
NEAP_API_ bool neap_heap_walk(const neap_heap *heap, neap_heap_visitor *visit, void *user);

/// `used` counts each block's usable size and, outside slabs, its header. After a refusal, `wanted` is a
/// `desc->size`, so it allows for the bookkeeping and for holes too.
NEAP_API_ neap_stats neap_heap_stats(const neap_heap *heap);
NEAP_API_ neap_probe neap_heap_probe(const neap_heap *heap);
NEAP_API_ bool neap_heap_validate(const neap_heap *heap);

/// The heap as a neap_allocator. It ignores the old sizes that it is given, since it knows them.
NEAP_API_ neap_allocator neap_heap_allocator(neap_heap *heap);

// ---- Inline paths ----------------------------------------------------------------------------------------

NEAP_API_ void *neap_heap_alloc_small_(neap_heap *heap, size_t size, size_t align);
NEAP_API_ void *neap_heap_alloc_slow_(neap_heap *heap, size_t size, size_t align);
NEAP_API_ void neap_heap_free_slow_(neap_heap *heap, void *block);

// Where the last byte of a block would be with its size rounded up to `align`, so that its class's size is a
// multiple of `align` too. It is past any slab limit if the size is 0 or no slab can give the alignment.
static inline size_t neap_heap_last_byte_(size_t size, size_t align) {
    return (align & (align - 1)) == 0 && align <= NEAP_SLAB_ALIGN_ ? (size - 1) | (align - 1) : SIZE_MAX;
}

static inline void neap_heap_add_used_(neap_heap *heap, size_t bytes) {
    heap->headroom -= (ptrdiff_t)bytes;
    if (NEAP_UNLIKELY_(heap->headroom < 0)) {
        heap->peak -= (size_t)heap->headroom;
        heap->headroom = 0;
    }
}

static inline void *neap_heap_alloc(neap_heap *heap, size_t size, size_t align) {
    size_t last = neap_heap_last_byte_(size, align);
    if (NEAP_LIKELY_(last < heap->inline_size)) {
        NEAP_ASSUME_(last < NEAP_SLAB_LARGEST_); // or gcc warns of the look-up for a constant size above it
        neap_slab_ *slab = heap->current[neap_slab_class_of_(last)];
        void *block = slab->free_list;
        if (NEAP_LIKELY_(block != NULL)) {
            void *next;
            memcpy(&next, block, sizeof next);
            slab->free_list = next;
            slab->inline_frees++;
            heap->allocs++;
            neap_heap_add_used_(heap, slab->block_size);
            return block;
        }
        return neap_heap_alloc_small_(heap, size, align);
    }
    return neap_heap_alloc_slow_(heap, size, align);
}

static inline bool neap_heap_free_in_slab_(neap_heap *heap, size_t offset, void *block) {
    neap_slab_ *slab = &heap->slabs[offset >> NEAP_SLAB_BITS_];
    if (NEAP_UNLIKELY_(slab->inline_frees == 0))
        return false;
    void *next = slab->free_list;
    slab->inline_frees--;
    slab->free_list = block;
    heap->headroom += slab->block_size;
    NEAP_ASSUME_(block != NULL);
    memcpy(block, &next, sizeof next);
    return true;
}

static inline void neap_heap_free(neap_heap *heap, void *block) {
    size_t offset = (uintptr_t)block - heap->origin;
    if (NEAP_UNLIKELY_(offset >= heap->inline_span || !neap_heap_free_in_slab_(heap, offset, block)))
        neap_heap_free_slow_(heap, block);
}

NEAP_END_C_
#endif
