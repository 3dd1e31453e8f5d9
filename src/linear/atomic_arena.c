// The atomic arena and its leases.
//
// The top moves by compare-and-swap, and only to where a block fits. An atomic add would move it for a
// refusal too, and that cannot be undone: subtracting again can lower the top into another thread's block.
#include <neap/atomic_arena.h>

#include "../core/atomic.h"
#include "../core/call.h"
#include "lease.h"

static const neap_kind atomic_arena_kind = {
    .name = "atomic arena", .checks = CHECKS_OF_STACKS, .is_shared = true};

// A lease's chunks double, so that a short job strands little and a long one seldom meets the other threads.
// They shrink again as the arena fills, so that a thread is not refused while others sit on much of it.
enum {
    LARGEST_CHUNK = 64 << 10,
    CHUNKS_IN_FREE_SPACE = 16, // at the least
    BLOCKS_IN_CHUNK = 4        // at the least; a larger block comes straight from the arena
};

NEAP_STATIC_ASSERT_(NEAP_CACHE_LINE % NEAP_WINDOW_ALIGN_ == 0, "a chunk's end is a window's limit");

// Where a block would end, if the top were at `top`; SIZE_MAX if that overflows.
static size_t shared_end(const neap_atomic_arena *arena, uint64_t top, size_t size, size_t align) {
    size_t padding = padding_for((uintptr_t)arena->region.base + (size_t)top, align);
    return add_size(add_size((size_t)top, padding), size);
}

static inline unsigned char *shared_take(neap_atomic_arena *arena, size_t size, size_t align) {
    uint64_t top = load_relaxed_u64(&arena->top);
    for (;;) {
        size_t end = shared_end(arena, top, size, align);
        if (end > arena->region.size)
            return NULL;
        if (compare_swap_u64(&arena->top, &top, end))
            return arena->region.base + (end - size);
    }
}

// Whether the block ends at the top, and now has `size` bytes.
static bool shared_extend(neap_atomic_arena *arena, size_t offset, size_t old_size, size_t size) {
    uint64_t end = offset + old_size;
    return add_size(offset, size) <= arena->region.size &&
           compare_swap_u64(&arena->top, &end, offset + max_size(size, old_size));
}

neap_result neap_atomic_arena_init(neap_atomic_arena *arena, const neap_desc *desc) {
    *arena = (neap_atomic_arena){0};
    return neap_region_init_sized(&arena->region, &atomic_arena_kind, desc);
}

void neap_atomic_arena_destroy(neap_atomic_arena *arena) {
    neap_note_destroy(neap_atomic_arena_probe(arena));
    neap_region_destroy(&arena->region);
    *arena = (neap_atomic_arena){0};
}

void neap_atomic_arena_reset(neap_atomic_arena *arena) {
    drop_all_children(&arena->region);
    enter_call(&arena->region);
    neap_stats stats = neap_atomic_arena_stats(arena);
    arena->peak = stats.peak;
    arena->wanted = stats.wanted;
    arena->refused_bytes = 0;
    arena->top = 0;
    TELL(neap_on_reset, &arena->region, (size_t)stats.used, 0);
    leave_call(&arena->region);
}

// ---- Chunks ----------------------------------------------------------------------------------------------

static neap_window_ take_chunk(neap_atomic_arena *arena, size_t size) {
    size = round_up(size, NEAP_CACHE_LINE);
    unsigned char *chunk = size != 0 && arena->region.base ? shared_take(arena, size, NEAP_CACHE_LINE) : NULL;
    return chunk ? (neap_window_){.room = size, .limit = chunk + size} : (neap_window_){0};
}

neap_window_ neap_atomic_arena_reserve_(neap_atomic_arena *arena, size_t size) {
    enter_call(&arena->region);
    neap_window_ window = take_chunk(arena, size);
    TELL(neap_on_lease, &arena->region, &window);
    leave_call(&arena->region);
    return window;
}

// Also takes what the inline path leaves: an exact fit, or an alignment above 64.
static void *take_from_chunk(neap_window_ *chunk, size_t size, size_t align) {
    size_t padding = padding_for(neap_window_top_(chunk), align);
    if (chunk->room == 0 || add_size(padding, size) > chunk->room)
        return NULL;
    chunk->room -= padding + size;
    return chunk->limit - chunk->room - size;
}

// Where a block comes from: the arena itself if `lease` is NULL.
typedef struct {
    neap_cursor *lease;
    neap_window_ *chunk;
} shared_source;

static unsigned char *lease_take(neap_atomic_arena *arena, shared_source from, size_t size, size_t align) {
    unsigned char *block = take_from_chunk(from.chunk, size, align);
    if (block)
        return block;
    size_t free_bytes = arena->region.size - (size_t)load_relaxed_u64(&arena->top);
    size_t chunk_size = min_size(from.lease->chunk, free_bytes / CHUNKS_IN_FREE_SPACE);
    bool is_small = max_size(size, align) <= chunk_size / BLOCKS_IN_CHUNK;
    neap_window_ chunk = take_chunk(arena, is_small ? chunk_size : 0);
    if (chunk.room != 0)
        *from.chunk = chunk;
    block = chunk.room != 0 ? take_from_chunk(from.chunk, size, align) : shared_take(arena, size, align);
    if (block)
        from.lease->chunk = 2 * (uint32_t)min_size(from.lease->chunk, LARGEST_CHUNK / 2);
    return block;
}

// ---- Requests --------------------------------------------------------------------------------------------

static inline bool shared_may_grant(const neap_atomic_arena *arena, size_t align) {
    return may_grant(&arena->region) && neap_is_power_of_two(align) && arena->region.base;
}

// Takes a block, with its red zone if that fits too.
static inline bool shared_place(neap_atomic_arena *arena, shared_source from, size_t size, size_t align,
                                neap_block *block) {
    for (size_t zone = red_zone(&arena->region);; zone = 0) {
        size_t extent = add_size(size, zone);
        void *bytes = from.lease ? lease_take(arena, from, extent, align) : shared_take(arena, extent, align);
        *block = (neap_block){offset_of(&arena->region, bytes), size, zone};
        if (bytes)
            return true;
        if (zone == 0)
            break;
    }
    size_t top = (size_t)(load_relaxed_u64(&arena->top) + load_relaxed_u64(&arena->refused_bytes));
    add_saturating_u64(&arena->refused_bytes,
                       add_size(padding_for((uintptr_t)arena->region.base + top, align), size));
    return false;
}

static inline void *shared_leave(neap_atomic_arena *arena, void *block, size_t size, size_t align) {
    if (!block)
        fetch_add_u64(&arena->failures, 1);
    leave_request(&arena->region, block != NULL, size, align);
    return block;
}

static bool shared_grow_in_place(neap_atomic_arena *arena, const void *old, size_t old_size, size_t size) {
    neap_region_ *region = &arena->region;
    size_t offset = offset_of(region, old), old_extent = extent_of(region, offset, old_size);
    size_t zone = add_size(size, red_zone(region)) <= region->size - offset ? red_zone(region) : 0;
    if (!shared_extend(arena, offset, old_extent, size + zone))
        return false;
    move_block(region, offset, old_size, (neap_block){offset, size, zone});
    return true;
}

static inline void *shared_resize(neap_atomic_arena *arena, void *old, size_t old_size, size_t size,
                                  size_t align) {
    neap_block block;
    if (!shared_may_grant(arena, align))
        return NULL;
    if (old && neap_is_aligned(old, align) &&
        (size <= old_size || shared_grow_in_place(arena, old, old_size, size)))
        return old;
    if (!shared_place(arena, (shared_source){0}, size, align, &block))
        return NULL;
    fetch_add_u64(&arena->allocs, 1);
    return grant_copy(&arena->region, block, old, old_size);
}

void *neap_atomic_arena_alloc(neap_atomic_arena *arena, size_t size, size_t align) {
    enter_call(&arena->region);
    return shared_leave(arena, shared_resize(arena, NULL, 0, size, align), size, align);
}

void *neap_lease_alloc(neap_cursor *lease, size_t size, size_t align) {
    neap_atomic_arena *arena = lease->source.shared;
    enter_call(&arena->region);
    shared_source from = {lease, ASK(&lease->window, neap_ask_lease, &arena->region, lease->window)};
    neap_block block;
    bool is_granted =
        from.chunk && shared_may_grant(arena, align) && shared_place(arena, from, size, align, &block);
    lease->allocs += is_granted;
    return shared_leave(arena, is_granted ? grant_copy(&arena->region, block, NULL, 0) : NULL, size, align);
}

void neap_lease_close(const neap_cursor *lease) {
    fetch_add_u64(&lease->source.shared->allocs, lease->allocs);
}

bool neap_atomic_arena_owns(const neap_atomic_arena *arena, const void *address) {
    return is_in_region(&arena->region, address);
}

neap_stats neap_atomic_arena_stats(const neap_atomic_arena *arena) {
    uint64_t used = load_relaxed_u64(&arena->top);
    return (neap_stats){
        .capacity = arena->region.size,
        .used = used,
        .peak = max_u64(arena->peak, used),
        .allocs = load_relaxed_u64(&arena->allocs),
        .failures = load_relaxed_u64(&arena->failures),
        .wanted = max_u64(arena->wanted, add_u64(used, load_relaxed_u64(&arena->refused_bytes))),
    };
}

static neap_stats probe_atomic_arena(const void *self) {
    neap_note_reading(&((const neap_atomic_arena *)self)->region);
    return neap_atomic_arena_stats(self);
}

neap_probe neap_atomic_arena_probe(const neap_atomic_arena *arena) {
    return (neap_probe){arena->region.name, NEAP_BYTES, probe_atomic_arena, arena};
}

bool neap_atomic_arena_validate(const neap_atomic_arena *arena) {
    if (!passes_checks(&arena->region))
        return false;
    return load_relaxed_u64(&arena->top) <= arena->region.size && arena->peak <= arena->region.size &&
           arena->peak <= arena->wanted;
}

static void *resize_in_atomic_arena(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    neap_atomic_arena *arena = self;
    enter_call(&arena->region);
    return shared_leave(arena, shared_resize(arena, block, old_size, new_size, align), new_size, align);
}

static void release_to_atomic_arena(void *self, void *block, size_t size, size_t align) {
    (void)self, (void)block, (void)size, (void)align;
}

neap_allocator neap_atomic_arena_allocator(neap_atomic_arena *arena) {
    return note_parent(ATOMIC_PARENT, offsetof(neap_atomic_arena, region),
                       (neap_allocator){resize_in_atomic_arena, release_to_atomic_arena, arena});
}
