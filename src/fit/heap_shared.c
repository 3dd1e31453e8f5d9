#include "heap_shared.h"

#include "../core/call.h"
#include "heap_blocks.h"
#include "heap_requests.h"

// Bin n is for class n - 1. The first 32 classes are the slabs', and the rest are spans, 8 to each doubling.
// The other bins have no limit, and so send a free to the locked heap.
enum {
    BIN_OF_NONE,
    CLASS_COUNT = 96,
    BIN_OF_SEVERAL, // blocks of several sizes may start in this KiB, until it becomes part of a slab
    BIN_OF_NONE_FOR_EVER,
    SHARED_BIN_COUNT
};

NEAP_STATIC_ASSERT_((int)SHARED_BIN_COUNT <= MOST_BINS, "a cache has every bin");

// What a thread may cache of one class. A batch is small, so that the call that moves it is short.
enum {
    HEAP_BYTES_A_BIN_BYTE = 512,
    MOST_SLAB_BIN_BYTES = 64 << 10,
    MOST_SLAB_BIN_BLOCKS = 2048,
    MOST_SPAN_BIN_BYTES = 512 << 10,
    MOST_SPAN_BIN_BLOCKS = 16,
    BATCH_BYTES = 4096,
    MOST_BATCH_BLOCKS = 32
};

static size_t bin_block_size(size_t bin) {
    size_t index = bin - 1;
    return index < 8 ? bin * 16 : (9 + index % 8) << (index / 8 + 3);
}

static bool is_slab_bin(size_t bin) {
    return bin - 1 < NEAP_SLAB_CLASSES_;
}

static bin_rule rule_for_bin(const neap_heap *heap, size_t bin) {
    size_t size = bin_block_size(bin);
    bool is_slab = is_slab_bin(bin);
    size_t bytes =
        min_size(heap->capacity / HEAP_BYTES_A_BIN_BYTE, is_slab ? MOST_SLAB_BIN_BYTES : MOST_SPAN_BIN_BYTES);
    size_t limit = min_size(bytes / size, is_slab ? MOST_SLAB_BIN_BLOCKS : MOST_SPAN_BIN_BLOCKS);
    if (limit < 2 || min_size(size, NEAP_SLAB_LARGEST_) > heap->slab_limit)
        return (bin_rule){0};
    size_t batch = is_slab ? min_size(min_size(BATCH_BYTES / size, MOST_BATCH_BLOCKS), limit / 2) : 1;
    return (bin_rule){(uint32_t)limit, (uint32_t)batch, is_slab ? size : span_size_for(size)};
}

static unsigned char *address_entry(const neap_heap *heap, const void *block) {
    return &heap->caches->tables[SIZE_TABLE_BYTES + ((uintptr_t)block - heap->origin) / ADDRESS_TABLE_STEP];
}

// BIN_OF_NONE unless it has a limit.
static size_t cached_bin_of(const neap_heap *heap, const void *block) {
    size_t bin = (uintptr_t)block - heap->origin < heap->capacity
                     ? load_relaxed_u8(address_entry(heap, block))
                     : BIN_OF_NONE;
    return heap->caches->rules[bin].limit != 0 ? bin : BIN_OF_NONE;
}

static void release_heap_list(void *heap, void *block) {
    for (void *next; block; block = next) {
        next = next_in_list(block);
        if (!neap_heap_free_in_slab_(heap, (uintptr_t)block - ((neap_heap *)heap)->origin, block))
            neap_blocks_free(heap, block);
    }
}

thread_cache *neap_shared_heap_join(neap_heap *heap) {
    thread_cache *cache = find_cache(heap->caches, neap_os_thread_id());
    return NEAP_LIKELY_(cache) ? cache : neap_caches_join(heap->caches, release_heap_list);
}

void neap_shared_heap_init(neap_heap *heap) {
    size_t table_bytes = SIZE_TABLE_BYTES + heap->capacity / ADDRESS_TABLE_STEP + 1;
    if (!(heap->region.flags & NEAP_SHARED) || HAS_LISTENER(&heap->region) ||
        !(heap->caches = neap_caches_create(heap, &heap->region, SHARED_BIN_COUNT, table_bytes)))
        return;
    neap_caches *caches = heap->caches;
    if (!(heap->region.flags & NEAP_LAZY_PAGES))
        memset(caches->tables, 0,
               min_size(table_bytes, SIZE_TABLE_BYTES + heap->region.committed / ADDRESS_TABLE_STEP));
    for (size_t bin = 1, from = 0; bin <= CLASS_COUNT; from = bin_block_size(bin++)) {
        caches->rules[bin] = rule_for_bin(heap, bin);
        memset(caches->tables + from / 16, (int)bin, (bin_block_size(bin) - from) / 16);
    }
    caches->largest = LARGEST_CACHED;
    caches->origin = heap->origin;
    caches->span = heap->capacity;
    neap_shared_heap_join(heap);
}

// ---- With the lock held ----------------------------------------------------------------------------------

static size_t bin_for_block(const neap_heap *heap, const void *block) {
    size_t slab_size = slab_at(heap, block)->block_size;
    if (slab_size != 0)
        return neap_slab_class_of_(slab_size - 1) + 1;
    size_t span = usable_in_heap(heap, block) + SPAN_WORD, size = span - SPAN_UNIT;
    if (size <= NEAP_SLAB_LARGEST_)
        return BIN_OF_SEVERAL;
    size_t bin = size <= LARGEST_CACHED ? heap->caches->tables[(size - 1) / 16] : BIN_OF_NONE;
    return heap->caches->rules[bin].cost == span ? bin : BIN_OF_NONE;
}

// Other threads read the table, so a line of it is written only if it has to be.
static void set_entry(unsigned char *entry, size_t bin) {
    if (*entry != bin && *entry != BIN_OF_NONE_FOR_EVER && (*entry != BIN_OF_SEVERAL || is_slab_bin(bin)))
        store_relaxed_u8(entry, (unsigned char)bin);
}

// For a block in a slab it enters the whole slab.
static size_t note_block(const neap_heap *heap, const void *block) {
    size_t bin = bin_for_block(heap, block);
    if (!is_slab_bin(bin)) {
        set_entry(address_entry(heap, block), bin);
        return bin;
    }
    unsigned char *entries = address_entry(heap, slab_blocks(heap, slab_at(heap, block))),
                  wanted[SLAB_SIZE / ADDRESS_TABLE_STEP];
    if (memcmp(entries, memset(wanted, (int)bin, sizeof wanted), sizeof wanted) != 0)
        for (size_t i = 0; i < sizeof wanted; i++)
            set_entry(&entries[i], bin);
    return bin;
}

void neap_shared_heap_note(const neap_heap *heap, const void *block) {
    if (heap->caches)
        note_block(heap, block);
}

bool neap_shared_heap_reclaim(const neap_heap *heap) {
    return heap->caches && neap_caches_reclaim(heap->caches, release_heap_list);
}

// Links more of the current slab's free blocks on after `block`, and returns the length of that list.
// A list of freed blocks is taken whole, since walking it would wait for each block's cache line.
static size_t take_rest_of_slab(neap_heap *heap, size_t bin, void *block) {
    neap_slab_ *slab = heap->current[bin - 1];
    neap_slab_class_ *group = &heap->classes[bin - 1];
    bin_rule rule = heap->caches->rules[bin];
    size_t size = slab->block_size, fresh = (size_t)(group->fresh_limit - group->fresh) / size;
    size_t count = SLAB_ROOM / size - fresh - slab_live_blocks(slab);
    if (count != 0 && count < rule.limit) {
        set_next_in_list(block, slab->free_list);
        slab->free_list = NULL;
    } else {
        for (count = 0; count + 1 < rule.batch && (slab->free_list || group->fresh != group->fresh_limit);
             count++) {
            void *next = slab->free_list ? pop_slab_block(slab) : (group->fresh += size) - size;
            set_next_in_list(block, next);
            block = next;
        }
        set_next_in_list(block, NULL);
    }
    slab->inline_frees += (uint32_t)count;
    heap->allocs += count;
    neap_heap_add_used_(heap, count * size);
    return count + 1;
}

// A heap that is short may answer with a block of another kind, which may lack the class's alignment.
static void *refill_from_heap(neap_heap *heap, thread_cache *cache, size_t bin) {
    void *block = neap_blocks_alloc(heap, bin_block_size(bin), SPAN_UNIT);
    if (block && note_block(heap, block) != bin) {
        neap_blocks_free(heap, block);
        heap->allocs--;
        return NULL;
    }
    return block && is_slab_bin(bin)
               ? neap_cache_refill(cache, bin, block, take_rest_of_slab(heap, bin, block))
               : block;
}

// ---- Calls -----------------------------------------------------------------------------------------------

void *neap_shared_heap_alloc(neap_heap *heap, thread_cache *cache, size_t size, size_t align) {
    size_t last = neap_heap_last_byte_(max_size(size, 1), align);
    bool has_class = last < (align <= SPAN_UNIT ? LARGEST_CACHED : NEAP_SLAB_LARGEST_);
    size_t bin = cache && has_class ? heap->caches->tables[last / 16] : BIN_OF_NONE;
    if (bin == BIN_OF_NONE || heap->caches->rules[bin].limit == 0)
        return neap_requests_alloc(heap, size, align);
    void *block = shared_heap_take(cache, last + 1);
    if (NEAP_LIKELY_(block) || (block = neap_cache_take(cache, bin)))
        return block;
    enter_call(&heap->region);
    uint64_t before = heap_bytes_in_use(heap);
    block = bin_pop(cache, bin);
    block = block ? block : refill_from_heap(heap, cache, bin);
    leave_grant(&heap->region, before, heap_bytes_in_use(heap), size, align);
    return block ? block : neap_requests_alloc(heap, size, align);
}

void neap_shared_heap_free(neap_heap *heap, thread_cache *cache, void *block) {
    if (cache && NEAP_LIKELY_(shared_heap_give(cache, block)))
        return;
    size_t bin = cached_bin_of(heap, block);
    if (cache && bin != BIN_OF_NONE)
        neap_cache_give(cache, bin, block, release_heap_list);
    else if (block)
        neap_requests_free(heap, block);
}

size_t neap_shared_heap_size(const neap_heap *heap, const void *block) {
    size_t bin = cached_bin_of(heap, block);
    return heap->caches->rules[bin].cost - (bin == BIN_OF_NONE || is_slab_bin(bin) ? 0 : SPAN_WORD);
}

// A span may grow where it is, which only the locked heap can do.
void *neap_shared_heap_resize(neap_heap *heap, thread_cache *cache, void *block, size_t size, size_t align) {
    size_t bin = cached_bin_of(heap, block);
    if (!is_slab_bin(bin) || !neap_is_power_of_two(align))
        return neap_requests_resize(heap, block, size, align);
    size_t old_size = bin_block_size(bin);
    if (size <= old_size && neap_is_aligned(block, align))
        return block;
    void *moved = neap_shared_heap_alloc(heap, cache, size, align);
    if (moved) {
        memcpy(moved, block, min_size(size, old_size));
        neap_shared_heap_free(heap, cache, block);
    }
    return moved;
}

// The furthest back that the block around these bytes may start, if it is of a size that is cached.
static const unsigned char *earliest_start(const neap_heap *heap, const unsigned char *bytes) {
    size_t offset = (uintptr_t)bytes - heap->origin, reach = slab_at(heap, bytes)->block_size;
    if (reach != 0)
        return bytes - min_size(reach, offset % SLAB_SIZE);
    while (reach < min_size(LARGEST_CACHED, offset) && slab_at(heap, bytes - reach - 1)->block_size == 0)
        reach += (offset - reach - 1) % ADDRESS_TABLE_STEP + 1;
    return bytes - reach;
}

// A slab's other blocks would enter it in the table again, and so would a span that starts in the last KiB.
void neap_shared_heap_uncache(neap_heap *heap, const void *bytes, size_t size) {
    enter_call(&heap->region);
    bool is_slab = slab_at(heap, bytes)->block_size != 0;
    unsigned char *last = address_entry(heap, (const unsigned char *)bytes + max_size(size, 1) - 1);
    for (unsigned char *entry = address_entry(heap, earliest_start(heap, bytes)); entry <= last; entry++)
        if (is_slab)
            store_relaxed_u8(entry, BIN_OF_NONE_FOR_EVER);
        else if (*entry <= CLASS_COUNT)
            store_relaxed_u8(entry, entry == last ? BIN_OF_SEVERAL : BIN_OF_NONE);
    leave_call(&heap->region);
}
