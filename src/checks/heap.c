// The heap under checks. It runs unchanged in a twin of its region, and the program gets the same offsets in
// the region itself. So no header or link lies where a stray write can reach it, and every byte outside a
// live block can be hidden. A block's twin holds the size that was asked for, and the rest of its extent, up
// to the next multiple of 16, is its red zone.
#include "heap.h"
#include "checker.h"

#include "../fit/heap_blocks.h"
#include "../os/os.h"

enum { GRANULE = SPAN_UNIT };

typedef enum { NEVER_GRANTED, LIVE_START, LIVE_BODY, FREED_START, FREED_BODY } granule_state;

typedef struct {
    neap_region_ twin;
    size_t hidden;          ///< bytes of the region that were hidden when it got them
    size_t ever_used;       ///< no granule from this one on has been granted
    unsigned char states[]; ///< a granule_state for each 16 bytes from the base
} heap_side;

// Bytes of the region.
typedef struct {
    unsigned char *from, *to;
} heap_stretch;

static heap_side *heap_side_of(const neap_heap *heap) {
    return neap_check_side(heap->region.checker, 0);
}

static unsigned char *twin_of(const neap_heap *heap, const void *block) {
    return (unsigned char *)((uintptr_t)block + heap->shift);
}

static unsigned char *block_of_twin(const neap_heap *heap, const void *twin) {
    return (unsigned char *)((uintptr_t)twin - heap->shift);
}

static size_t granule_of(const neap_heap *heap, const void *address) {
    return (size_t)(twin_of(heap, address) - heap->spans.base) / GRANULE;
}

static unsigned char *granule_address(const neap_heap *heap, size_t granule) {
    return block_of_twin(heap, heap->spans.base + granule * GRANULE);
}

static size_t stretch_size(heap_stretch bytes) {
    return (size_t)(bytes.to - bytes.from);
}

static heap_stretch extent_of(const neap_heap *heap, unsigned char *block) {
    return (heap_stretch){block, block + round_up(usable_in_heap(heap, twin_of(heap, block)), GRANULE)};
}

static size_t size_asked_for(const neap_heap *heap, const void *block) {
    size_t size;
    memcpy(&size, twin_of(heap, block), sizeof size);
    return size;
}

// ---- Set-up ----------------------------------------------------------------------------------------------

bool neap_checked_heap_grow(neap_heap *heap) {
    const neap_region_ *region = &heap->region;
    heap_side *side = neap_check_side(region->checker, sizeof *side + region->committed / GRANULE + 1);
    if (!side || !neap_region_grow(&side->twin, region->committed))
        return false;
    neap_check_hide_unused(region->checker, region->base + side->hidden, region->committed - side->hidden);
    side->hidden = region->committed;
    return true;
}

static void *alloc_twin(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    (void)self, (void)block, (void)old_size, (void)align;
    return neap_os_alloc_zeroed(new_size);
}

static void free_twin(void *self, void *block, size_t size, size_t align) {
    (void)self, (void)align;
    neap_os_free_zeroed(block, size);
}

// It grows with the heap where there are OS pages, and is taken whole where there are none.
static bool init_twin(neap_region_ *twin, size_t size) {
    static const neap_kind twin_kind = {.name = "twin", .grows = true};
    neap_desc on_pages = {.max_size = size, .flags = NEAP_LAZY_PAGES};
    neap_desc whole = {.size = size, .parent = {alloc_twin, free_twin, NULL}};
    return neap_region_init_sized(twin, &twin_kind, &on_pages) == NEAP_OK ||
           neap_region_init_sized(twin, &twin_kind, &whole) == NEAP_OK;
}

bool neap_checked_heap_init(neap_heap *heap) {
    heap_side *side = neap_check_side(heap->region.checker, sizeof *side);
    if (!side || !init_twin(&side->twin, heap->region.size))
        return false;
    heap->shift = (uintptr_t)side->twin.base - (uintptr_t)heap->spans.base;
    heap->spans.base = side->twin.base;
    return neap_checked_heap_grow(heap);
}

// ---- Granules --------------------------------------------------------------------------------------------

static void set_granules(const neap_heap *heap, heap_stretch bytes, granule_state start, granule_state body) {
    heap_side *side = heap_side_of(heap);
    size_t first = granule_of(heap, bytes.from), count = stretch_size(bytes) / GRANULE;
    memset(side->states + first, (int)body, count);
    side->states[first] = (unsigned char)start;
    side->ever_used = max_size(side->ever_used, first + count);
}

static void inspect_freed_granules(const neap_heap *heap, size_t first, size_t limit) {
    if (!neap_check_is_on(heap->region.checker, NEAP_CHECK_FREES))
        return;
    const unsigned char *states = heap_side_of(heap)->states;
    for (size_t granule = first; granule < limit;) {
        size_t start = granule++;
        if (states[start] != FREED_START && states[start] != FREED_BODY)
            continue;
        while (granule < limit && states[granule] == FREED_BODY)
            granule++;
        neap_check_inspect_freed(heap->region.checker, granule_address(heap, start),
                                 (granule - start) * GRANULE);
    }
}

static void inspect_freed_in(const neap_heap *heap, heap_stretch bytes) {
    inspect_freed_granules(heap, granule_of(heap, bytes.from), granule_of(heap, bytes.to));
}

static void revoke_stretch(const neap_heap *heap, heap_stretch bytes) {
    if (bytes.from >= bytes.to)
        return;
    neap_check_revoke(heap->region.checker, bytes.from, stretch_size(bytes));
    set_granules(heap, bytes, FREED_START, FREED_BODY);
}

// The first live block from `*granule` on, which it steps past; or NULL.
static unsigned char *next_live_block(const neap_heap *heap, size_t *granule) {
    const heap_side *side = heap_side_of(heap);
    while (*granule < side->ever_used)
        if (side->states[(*granule)++] == LIVE_START)
            return granule_address(heap, *granule - 1);
    return NULL;
}

// ---- Blocks ----------------------------------------------------------------------------------------------

// Makes a block live. Its first `kept` bytes have their contents already.
static void *grant_heap_block(neap_heap *heap, heap_stretch extent, size_t size, size_t kept) {
    neap_checker *checker = heap->region.checker;
    memcpy(twin_of(heap, extent.from), &size, sizeof size);
    set_granules(heap, extent, LIVE_START, LIVE_BODY);
    neap_check_grant(checker, extent.from + kept, size - kept);
    neap_check_hide(checker, extent.from + size, stretch_size(extent) - size);
    neap_check_arm_zone(checker, extent.from, size, stretch_size(extent) - size);
    return extent.from;
}

static void inspect_heap_block(const neap_heap *heap, unsigned char *block) {
    size_t size = size_asked_for(heap, block);
    neap_check_inspect_zone(heap->region.checker, block, size, stretch_size(extent_of(heap, block)) - size);
}

static void revoke_heap_block(const neap_heap *heap, unsigned char *block) {
    inspect_heap_block(heap, block);
    revoke_stretch(heap, extent_of(heap, block));
}

static bool is_live_heap_block(const neap_heap *heap, const void *block) {
    return is_in_heap(heap, twin_of(heap, block)) && neap_is_aligned(block, GRANULE) &&
           heap_side_of(heap)->states[granule_of(heap, block)] == LIVE_START;
}

// A free that would damage an unchecked heap is misuse even if only a tool asked for the checker.
static void note_no_heap_block(const neap_heap *heap, const void *address) {
    neap_checker *checker = heap->region.checker;
    if (is_in_heap(heap, twin_of(heap, address))) {
        granule_state state = heap_side_of(heap)->states[granule_of(heap, address)];
        bool is_live = state == LIVE_START || state == LIVE_BODY;
        neap_check_note_bad_free(checker, is_live ? FREE_OF_INTERIOR : FREE_OF_FREED, address);
    } else if (address && neap_check_is_on(checker, NEAP_CHECK_FREES)) {
        neap_check_note_bad_free(checker, FREE_OF_FOREIGN, address);
    }
}

// What fits is granted, so a block goes without its red zone rather than be refused.
void *neap_checked_heap_alloc(neap_heap *heap, size_t size, size_t align) {
    size_t zone = neap_check_zone_size(heap->region.checker);
    void *twin = neap_blocks_alloc(heap, add_size(size, zone), align);
    if (!twin && zone != 0)
        twin = neap_blocks_alloc(heap, size, align);
    if (!twin)
        return NULL;
    heap_stretch extent = extent_of(heap, block_of_twin(heap, twin));
    inspect_freed_in(heap, extent);
    return grant_heap_block(heap, extent, size, 0);
}

void neap_checked_heap_free(neap_heap *heap, void *block) {
    if (!is_live_heap_block(heap, block)) {
        note_no_heap_block(heap, block);
        return;
    }
    revoke_heap_block(heap, block);
    // Kept slabs go first. If they gave way to the next request's try with a red zone, their holes could hide
    // this one from the try without.
    if (neap_check_zone_size(heap->region.checker) != 0 &&
        slab_at(heap, twin_of(heap, block))->block_size == 0)
        neap_slabs_give_way(heap);
    neap_blocks_free(heap, twin_of(heap, block));
}

// What of `bytes` lies before `other`, and what after. Either may come out with its ends crossed.

static heap_stretch stretch_before(heap_stretch bytes, heap_stretch other) {
    return (heap_stretch){bytes.from, bytes.to < other.from ? bytes.to : other.from};
}

static heap_stretch stretch_after(heap_stretch bytes, heap_stretch other) {
    return (heap_stretch){bytes.from > other.to ? bytes.from : other.to, bytes.to};
}

static void expose_stretch(const neap_heap *heap, heap_stretch bytes) {
    if (bytes.from < bytes.to)
        neap_check_expose(heap->region.checker, bytes.from, stretch_size(bytes));
}

// The two may overlap. Exposing the source would make Valgrind forget which of its bytes are initialised.
static void move_stretch(const neap_heap *heap, heap_stretch source, unsigned char *to) {
    heap_stretch target = {to, to + stretch_size(source)};
    expose_stretch(heap, stretch_before(target, source));
    expose_stretch(heap, stretch_after(target, source));
    memmove(to, source.from, stretch_size(source));
}

static void *resize_twin(neap_heap *heap, void *twin, size_t size, size_t align) {
    size_t padded = add_size(size, neap_check_zone_size(heap->region.checker));
    if (size <= size_asked_for(heap, block_of_twin(heap, twin))) // so that it stays in place
        padded = min_size(padded, usable_in_heap(heap, twin));
    void *resized = neap_blocks_resize(heap, twin, padded, align);
    return resized || padded == size ? resized : neap_blocks_resize(heap, twin, size, align);
}

void *neap_checked_heap_resize(neap_heap *heap, void *block, size_t size, size_t align) {
    if (!is_live_heap_block(heap, block)) {
        note_no_heap_block(heap, block);
        return NULL;
    }
    inspect_heap_block(heap, block);
    heap_stretch old = extent_of(heap, block);
    size_t kept = min_size(size, size_asked_for(heap, block));
    void *twin = resize_twin(heap, twin_of(heap, block), size, align);
    if (!twin)
        return NULL;
    heap_stretch extent = extent_of(heap, block_of_twin(heap, twin));
    inspect_freed_in(heap, extent);
    if (extent.from != old.from)
        move_stretch(heap, (heap_stretch){old.from, old.from + kept}, extent.from);
    revoke_stretch(heap, stretch_before(old, extent));
    revoke_stretch(heap, stretch_after(old, extent));
    return grant_heap_block(heap, extent, size, kept);
}

size_t neap_checked_heap_size(const neap_heap *heap, const void *block) {
    return is_live_heap_block(heap, block) ? size_asked_for(heap, block) : 0;
}

// ---- All blocks ------------------------------------------------------------------------------------------

void neap_checked_heap_reset(neap_heap *heap) {
    size_t granule = 0;
    for (unsigned char *block; (block = next_live_block(heap, &granule));)
        revoke_heap_block(heap, block);
}

void neap_checked_heap_inspect(const neap_heap *heap) {
    size_t granule = 0;
    for (unsigned char *block; (block = next_live_block(heap, &granule));)
        inspect_heap_block(heap, block);
    inspect_freed_granules(heap, 0, granule);
}

static void note_heap_leaks(const neap_heap *heap) {
    size_t granule = 0;
    const void *first = next_live_block(heap, &granule);
    uint64_t count = first != NULL;
    while (next_live_block(heap, &granule))
        count++;
    neap_check_note_leaks(heap->region.checker, count, first);
}

void neap_checked_heap_destroy(neap_heap *heap) {
    if (!heap_side_of(heap)) // init ended before it came here
        return;
    neap_check_enter(heap->region.checker);
    neap_checked_heap_inspect(heap);
    note_heap_leaks(heap);
    neap_check_leave(heap->region.checker);
    neap_region_destroy(&heap_side_of(heap)->twin);
}
