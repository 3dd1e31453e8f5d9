// The atomic arena and its leases.
//
// The top moves by compare-and-swap, and only to where a block fits. An atomic add would move it for a
// refusal too, and that cannot be undone: subtracting again can lower the top into another thread's block.
#include <neap/atomic_arena.h>

#include "../checks/checks.h"
#include "../core/atomic.h"
#include "atomic_arena_steps.h"
#include "lease.h"
#include <neap/detail/bytes.h>

static const neap_kind atomic_arena_kind = {
    .name = "atomic arena", .checks = NEAP_CHECK_ALL & ~NEAP_CHECK_FREES, .is_shared = true};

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

unsigned char *neap_atomic_arena_take(neap_atomic_arena *arena, size_t size, size_t align) {
    if (!neap_is_power_of_two(align) || !arena->region.base)
        return NULL;
    uint64_t top = load_relaxed_u64(&arena->top);
    for (;;) {
        size_t end = shared_end(arena, top, size, align);
        if (end > arena->region.size)
            return NULL;
        if (compare_swap_u64(&arena->top, &top, end))
            return arena->region.base + (end - size);
    }
}

void neap_atomic_arena_owe(neap_atomic_arena *arena, size_t size, size_t align) {
    if (neap_is_power_of_two(align) && arena->region.base) {
        size_t top = (size_t)(load_relaxed_u64(&arena->top) + load_relaxed_u64(&arena->owed));
        size_t padding = padding_for((uintptr_t)arena->region.base + top, align);
        add_saturating_u64(&arena->owed, add_size(padding, size));
    }
}

static void *shared_refuse(neap_atomic_arena *arena, size_t size, size_t align) {
    neap_atomic_arena_owe(arena, size, align);
    fetch_add_u64(&arena->failures, 1);
    neap_region_report_refusal(&arena->region, size, align);
    return NULL;
}

neap_result neap_atomic_arena_init(neap_atomic_arena *arena, const neap_desc *desc) {
    *arena = (neap_atomic_arena){0};
    neap_result result = neap_region_init_sized(&arena->region, &atomic_arena_kind, desc);
    if (IS_CHECKED(&arena->region))
        neap_check_hide_unused(arena->region.checker, arena->region.base, arena->region.size);
    return result;
}

void neap_atomic_arena_destroy(neap_atomic_arena *arena) {
    neap_note_destroy(neap_atomic_arena_probe(arena));
    if (IS_CHECKED(&arena->region))
        neap_checked_atomic_arena_inspect(arena);
    neap_region_destroy(&arena->region);
    *arena = (neap_atomic_arena){0};
}

void neap_atomic_arena_empty(neap_atomic_arena *arena) {
    neap_stats stats = neap_atomic_arena_stats(arena);
    arena->peak = stats.peak;
    arena->wanted = stats.wanted;
    arena->owed = 0;
    arena->top = 0;
}

void neap_atomic_arena_reset(neap_atomic_arena *arena) {
    if (IS_CHECKED(&arena->region))
        neap_checked_atomic_arena_reset(arena);
    else
        neap_atomic_arena_empty(arena);
}

void *neap_atomic_arena_alloc(neap_atomic_arena *arena, size_t size, size_t align) {
    if (IS_CHECKED(&arena->region))
        return neap_checked_atomic_arena_resize(arena, NULL, 0, size, align);
    void *block = neap_atomic_arena_take(arena, size, align);
    if (!block)
        return shared_refuse(arena, size, align);
    fetch_add_u64(&arena->allocs, 1);
    return block;
}

neap_window_ neap_atomic_arena_take_chunk(neap_atomic_arena *arena, size_t size) {
    size = round_up(size, NEAP_CACHE_LINE);
    unsigned char *chunk = size != 0 ? neap_atomic_arena_take(arena, size, NEAP_CACHE_LINE) : NULL;
    return chunk ? (neap_window_){.room = size, .limit = chunk + size} : (neap_window_){0};
}

neap_window_ neap_atomic_arena_reserve_(neap_atomic_arena *arena, size_t size) {
    if (IS_CHECKED(&arena->region))
        return neap_checked_lease_open(arena, size);
    return neap_atomic_arena_take_chunk(arena, size);
}

// What the inline path leaves of the lease's chunk: an exact fit, or an alignment above 64.
static void *lease_take_rest(neap_window_ *window, size_t size, size_t align) {
    size_t padding = padding_for(neap_window_top_(window), align);
    if (window->room == 0 || add_size(padding, size) > window->room)
        return NULL;
    window->room -= padding + size;
    return window->limit - window->room - size;
}

static void *lease_refill(neap_cursor *lease, size_t size, size_t align) {
    neap_atomic_arena *arena = lease->source.shared;
    size_t free_bytes = arena->region.size - (size_t)load_relaxed_u64(&arena->top);
    size_t chunk = min_size(lease->chunk, free_bytes / CHUNKS_IN_FREE_SPACE);
    if (max_size(size, align) > chunk / BLOCKS_IN_CHUNK)
        return NULL;
    neap_window_ window = neap_atomic_arena_take_chunk(arena, chunk);
    if (window.room == 0)
        return NULL;
    lease->window = window;
    return lease_take_rest(&lease->window, size, align);
}

unsigned char *neap_lease_take(neap_cursor *lease, size_t size, size_t align) {
    if (!neap_is_power_of_two(align))
        return NULL;
    void *block = lease_take_rest(&lease->window, size, align);
    if (!block)
        block = lease_refill(lease, size, align);
    if (!block)
        block = neap_atomic_arena_take(lease->source.shared, size, align);
    if (block)
        lease->chunk = 2 * (uint32_t)min_size(lease->chunk, LARGEST_CHUNK / 2);
    return block;
}

void *neap_lease_alloc(neap_cursor *lease, size_t size, size_t align) {
    if (IS_CHECKED(&lease->source.shared->region))
        return neap_checked_lease_alloc(lease, size, align);
    void *block = neap_lease_take(lease, size, align);
    if (!block)
        return shared_refuse(lease->source.shared, size, align);
    lease->allocs++;
    return block;
}

void neap_lease_close(const neap_cursor *lease) {
    fetch_add_u64(&lease->source.shared->allocs, lease->allocs);
}

neap_stats neap_atomic_arena_stats(const neap_atomic_arena *arena) {
    uint64_t used = load_relaxed_u64(&arena->top);
    return (neap_stats){
        .capacity = arena->region.size,
        .used = used,
        .peak = max_u64(arena->peak, used),
        .allocs = load_relaxed_u64(&arena->allocs),
        .failures = load_relaxed_u64(&arena->failures),
        .wanted = max_u64(arena->wanted, add_u64(used, load_relaxed_u64(&arena->owed))),
    };
}

static neap_stats probe_atomic_arena(const void *self) {
    return neap_atomic_arena_stats(self);
}

neap_probe neap_atomic_arena_probe(const neap_atomic_arena *arena) {
    return (neap_probe){arena->region.name, NEAP_BYTES, probe_atomic_arena, arena};
}

bool neap_atomic_arena_validate(const neap_atomic_arena *arena) {
    if (IS_CHECKED(&arena->region) && !neap_checked_atomic_arena_inspect(arena))
        return false;
    return load_relaxed_u64(&arena->top) <= arena->region.size && arena->peak <= arena->region.size &&
           arena->peak <= arena->wanted;
}

bool neap_atomic_arena_extend(neap_atomic_arena *arena, const void *block, size_t old_size, size_t new_size) {
    size_t start = (uintptr_t)block - (uintptr_t)arena->region.base;
    uint64_t end = start + old_size;
    return new_size <= old_size || (add_size(start, new_size) <= arena->region.size &&
                                    compare_swap_u64(&arena->top, &end, start + new_size));
}

static void *resize_in_atomic_arena(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    neap_atomic_arena *arena = self;
    if (IS_CHECKED(&arena->region))
        return neap_checked_atomic_arena_resize(arena, block, old_size, new_size, align);
    if (block && arena->region.base && neap_is_power_of_two(align) && neap_is_aligned(block, align) &&
        neap_atomic_arena_extend(arena, block, old_size, new_size))
        return block;
    void *moved = neap_atomic_arena_alloc(arena, new_size, align);
    return moved && block ? memcpy(moved, block, min_size(old_size, new_size)) : moved;
}

static void release_to_atomic_arena(void *self, void *block, size_t size, size_t align) {
    (void)self, (void)block, (void)size, (void)align;
}

neap_allocator neap_atomic_arena_allocator(neap_atomic_arena *arena) {
    return (neap_allocator){resize_in_atomic_arena, release_to_atomic_arena, arena};
}
