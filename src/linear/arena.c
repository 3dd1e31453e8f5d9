// The slow paths of the arena: whatever its window turns away. That is an exact fit, the last 63 bytes, an
// alignment above 64, growth, and every refusal.
#include <neap/arena.h>

#include "../core/call.h"
#include "window.h"

static const neap_kind arena_kind = {.name = "arena", .grows = true, .checks = CHECKS_OF_STACKS};

// Opens the window at the new top, unless the arena has a listener.
static void set_top(neap_arena *arena, size_t used) {
    const neap_region_ *region = &arena->region;
    if (region->base)
        arena->window = window_at(region->base + used, HAS_LISTENER(region) ? 0 : region->committed - used);
}

// Call it before the top falls, which is the only time that the peak could be lost.
static void update_peak(neap_arena *arena) {
    size_t used = neap_arena_used_(arena);
    arena->peak = max_size(arena->peak, used);
    arena->wanted = max_u64(arena->wanted, add_u64(used, arena->refused_bytes));
}

// It also ends a cursor's loan.
static void lower_top(neap_arena *arena, size_t used, uint64_t refused_bytes) {
    update_peak(arena);
    arena->refused_bytes = refused_bytes;
    arena->lent = false;
    set_top(arena, used);
}

static void free_above(neap_arena *arena, size_t used, uint64_t refused_bytes) {
    TELL(neap_on_free, &arena->region, used, neap_arena_used_(arena) - used);
    lower_top(arena, used, refused_bytes);
}

static bool is_last_block(const neap_arena *arena, const void *block, size_t size) {
    size_t offset = offset_of(&arena->region, block), used = neap_arena_used_(arena);
    return block && !arena->lent && offset <= used &&
           extent_of(&arena->region, offset, size) == used - offset;
}

// Places a block at offset `from` or the next aligned address, and moves the top past it and as much of a red
// zone as fits.
static bool place_block(neap_arena *arena, size_t from, size_t size, size_t align, neap_block *block) {
    neap_region_ *region = &arena->region;
    if (arena->lent)
        return false;
    size_t start = add_size(from, padding_for((uintptr_t)region->base + from, align));
    size_t end = add_size(start, size);
    if (!neap_region_grow(region, end)) {
        // Its padding is that of the place where it would have lain, above the blocks refused before it.
        size_t padding = padding_for((uintptr_t)region->base + from + (size_t)arena->refused_bytes, align);
        end = add_size(add_size(from, padding), size);
        arena->refused_bytes = add_u64(arena->refused_bytes, end - min_size(end, neap_arena_used_(arena)));
        return false;
    }
    size_t zone = min_size(red_zone(region), region->size - end);
    *block = (neap_block){start, size, neap_region_grow(region, end + zone) ? zone : 0};
    update_peak(arena);
    set_top(arena, end + (size_t)block->zone);
    return true;
}

// A constructor may add cleanups that lie above its own object's, so the reach covers the earlier ones too.
void neap_arena_add_cleanup_(neap_arena *arena, neap_cleanup_ *cleanup) {
    cleanup->earlier = arena->cleanups;
    cleanup->earlier_reach = arena->cleanup_reach;
    arena->cleanups = cleanup;
    arena->cleanup_reach =
        max_size(arena->cleanup_reach, (uintptr_t)(cleanup + 1) - (uintptr_t)arena->region.base);
}

// Each is off the list before it runs, because it may use the arena.
static void run_cleanups_above(neap_arena *arena, size_t used) {
    while (arena->cleanup_reach > used) {
        neap_cleanup_ *cleanup = arena->cleanups;
        arena->cleanups = cleanup->earlier;
        arena->cleanup_reach = cleanup->earlier_reach;
        cleanup->run(cleanup);
    }
}

neap_result neap_arena_init(neap_arena *arena, const neap_desc *desc) {
    *arena = (neap_arena){0};
    neap_result result = neap_region_init_sized(&arena->region, &arena_kind, desc);
    set_top(arena, 0);
    return result;
}

void neap_arena_destroy(neap_arena *arena) {
    neap_note_destroy(neap_arena_probe(arena));
    run_cleanups_above(arena, 0);
    neap_region_announce_clear(&arena->region, true);
    neap_region_destroy(&arena->region);
    *arena = (neap_arena){0};
}

void neap_arena_reset(neap_arena *arena) {
    run_cleanups_above(arena, 0);
    enter_call(&arena->region);
    size_t used = neap_arena_used_(arena);
    lower_top(arena, 0, 0);
    TELL(neap_on_reset, &arena->region, used, 0);
    set_top(arena, 0); // at the base as it is now
    leave_call(&arena->region);
}

static void *resize_arena_block(neap_arena *arena, void *old, size_t old_size, size_t size, size_t align) {
    neap_region_ *region = &arena->region;
    neap_block block;
    if (!may_grant(region) || !neap_is_power_of_two(align) || !region->base)
        return NULL;
    if (is_last_block(arena, old, old_size)) {
        size_t offset = offset_of(region, old);
        bool fits = place_block(arena, offset, size, align, &block);
        return fits ? move_block(region, offset, old_size, block) : NULL;
    }
    if (old && size <= old_size && neap_is_aligned(old, align))
        return old;
    if (!place_block(arena, neap_arena_used_(arena), size, align, &block))
        return NULL;
    return grant_copy(region, block, old, old_size);
}

static void *request_from_arena(neap_arena *arena, void *old, size_t old_size, size_t size, size_t align) {
    enter_call(&arena->region);
    void *block = resize_arena_block(arena, old, old_size, size, align);
    arena->allocs += block && block != old;
    arena->failures += !block;
    leave_request(&arena->region, block != NULL, size, align);
    return block;
}

void *neap_arena_alloc_slow_(neap_arena *arena, size_t size, size_t align) {
    return request_from_arena(arena, NULL, 0, size, align);
}

void *neap_arena_alloc_zeroed(neap_arena *arena, size_t size, size_t align) {
    void *block = neap_arena_alloc(arena, size, align);
    return block ? memset(block, 0, size) : NULL;
}

void *neap_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size, size_t align) {
    return block ? request_from_arena(arena, block, old_size, new_size, align)
                 : neap_arena_alloc(arena, new_size, align);
}

void neap_arena_rewind_slow_(neap_arena *arena, const neap_mark *mark) {
    if (mark->arena == arena)
        run_cleanups_above(arena, mark->used);
    enter_call(&arena->region);
    neap_rewind request = {0, mark->arena == arena, mark->epoch, mark->used, neap_arena_used_(arena)};
    if (may_rewind(&arena->region, request))
        free_above(arena, mark->used, mark->refused_bytes);
    leave_call(&arena->region);
}

size_t neap_arena_trim(neap_arena *arena, size_t keep) {
    if (arena->lent)
        return 0;
    size_t used = neap_arena_used_(arena);
    size_t trimmed = neap_region_trim(&arena->region, max_size(used, keep));
    set_top(arena, used);
    return trimmed;
}

neap_stats neap_arena_stats(const neap_arena *arena) {
    size_t used = neap_arena_used_(arena);
    size_t peak = max_size(arena->peak, used);
    return (neap_stats){
        .capacity = arena->region.size,
        .used = used,
        .peak = peak,
        .allocs = arena->allocs,
        .failures = arena->failures,
        .wanted = max_u64(max_u64(arena->wanted, peak), add_u64(used, arena->refused_bytes)),
    };
}

static neap_stats probe_arena(const void *self) {
    neap_note_reading(&((const neap_arena *)self)->region);
    return neap_arena_stats(self);
}

neap_probe neap_arena_probe(const neap_arena *arena) {
    return (neap_probe){arena->region.name, NEAP_BYTES, probe_arena, arena};
}

bool neap_arena_validate(const neap_arena *arena) {
    const neap_region_ *region = &arena->region;
    if (!passes_checks(region))
        return false;
    size_t used = neap_arena_used_(arena);
    return used <= region->committed && arena->window.room <= region->committed - used &&
           region->committed <= region->size && arena->peak <= region->size &&
           (arena->window.room == 0 || neap_is_aligned(arena->window.limit, NEAP_WINDOW_ALIGN_));
}

static void *resize_in_arena(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return neap_arena_resize(self, block, old_size, new_size, align);
}

// Any other block stays as it is: a release may come after a rewind, when its bytes are another block's.
static void release_to_arena(void *self, void *block, size_t size, size_t align) {
    neap_arena *arena = self;
    (void)align;
    enter_call(&arena->region);
    if (is_last_block(arena, block, size))
        free_above(arena, offset_of(&arena->region, block), arena->refused_bytes);
    leave_call(&arena->region);
}

neap_allocator neap_arena_allocator(neap_arena *arena) {
    return (neap_allocator){resize_in_arena, release_to_arena, arena};
}
