// The slow paths of the arena: whatever its window turns away. That is an exact fit, the last 63 bytes, an
// alignment above 64, growth, and every refusal.
#include <neap/arena.h>

#include "../checks/checks.h"
#include "../core/arithmetic.h"
#include "arena_steps.h"
#include "window.h"
#include <neap/detail/bytes.h>

static const neap_kind arena_kind = {
    .name = "arena", .grows = true, .checks = NEAP_CHECK_ALL & ~NEAP_CHECK_FREES};

static void *refuse_in_arena(neap_arena *arena, size_t size, size_t align) {
    arena->failures++;
    neap_region_report_refusal(&arena->region, size, align);
    return NULL;
}

bool neap_arena_ends_with(const neap_arena *arena, const void *block, size_t size) {
    return !arena->lent && size <= neap_arena_used_(arena) &&
           (uintptr_t)block + size == neap_window_top_(&arena->window);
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
    neap_arena_set_top(arena, 0);
    if (IS_CHECKED(&arena->region))
        neap_check_hide_unused(arena->region.checker, arena->region.base, arena->region.committed);
    return result;
}

void neap_arena_destroy(neap_arena *arena) {
    neap_note_destroy(neap_arena_probe(arena));
    run_cleanups_above(arena, 0);
    if (IS_CHECKED(&arena->region))
        neap_checked_arena_inspect(arena);
    neap_region_destroy(&arena->region);
    *arena = (neap_arena){0};
}

void neap_arena_reset(neap_arena *arena) {
    run_cleanups_above(arena, 0);
    if (IS_CHECKED(&arena->region))
        neap_checked_arena_reset(arena);
    else
        neap_arena_fall_to(arena, 0, 0);
}

void *neap_arena_alloc_slow_(neap_arena *arena, size_t size, size_t align) {
    if (IS_CHECKED(&arena->region))
        return neap_checked_arena_resize(arena, NULL, 0, size, align);
    void *block = neap_arena_place(arena, neap_arena_used_(arena), size, align);
    if (!block)
        return refuse_in_arena(arena, size, align);
    arena->allocs++;
    return block;
}

void *neap_arena_alloc_zeroed(neap_arena *arena, size_t size, size_t align) {
    void *block = neap_arena_alloc(arena, size, align);
    return block ? memset(block, 0, size) : NULL;
}

void *neap_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size, size_t align) {
    if (!block)
        return neap_arena_alloc(arena, new_size, align);
    if (IS_CHECKED(&arena->region))
        return neap_checked_arena_resize(arena, block, old_size, new_size, align);
    if (!neap_is_power_of_two(align) || !arena->region.base)
        return refuse_in_arena(arena, new_size, align);

    void *resized = block;
    if (neap_arena_ends_with(arena, block, old_size))
        resized = neap_arena_place(arena, neap_arena_used_(arena) - old_size, new_size, align);
    else if (new_size > old_size || !neap_is_aligned(block, align))
        resized = neap_arena_place(arena, neap_arena_used_(arena), new_size, align);

    if (!resized)
        return refuse_in_arena(arena, new_size, align);
    if (resized != block) {
        memmove(resized, block, min_size(old_size, new_size)); // a last block may slide up over itself
        arena->allocs++;
    }
    return resized;
}

void neap_arena_rewind_slow_(neap_arena *arena, const neap_mark *mark) {
    if (mark->arena == arena)
        run_cleanups_above(arena, mark->used);
    if (IS_CHECKED(&arena->region))
        neap_checked_arena_rewind(arena, mark);
    else if (mark->arena == arena && mark->used <= neap_arena_used_(arena))
        neap_arena_fall_to(arena, mark->used, mark->owed);
}

size_t neap_arena_trim(neap_arena *arena, size_t keep) {
    if (arena->lent)
        return 0;
    size_t used = neap_arena_used_(arena);
    size_t trimmed = neap_region_trim(&arena->region, max_size(used, keep));
    neap_arena_set_top(arena, used);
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
        .wanted = max_u64(max_u64(arena->wanted, peak), add_u64(used, arena->owed)),
    };
}

static neap_stats probe_arena(const void *self) {
    return neap_arena_stats(self);
}

neap_probe neap_arena_probe(const neap_arena *arena) {
    return (neap_probe){arena->region.name, NEAP_BYTES, probe_arena, arena};
}

bool neap_arena_validate(const neap_arena *arena) {
    const neap_region_ *region = &arena->region;
    if (IS_CHECKED(region) && !neap_checked_arena_inspect(arena))
        return false;
    size_t used = neap_arena_used_(arena);
    return used <= region->committed && arena->window.room <= region->committed - used &&
           region->committed <= region->size && arena->peak <= region->size &&
           (arena->window.room == 0 || neap_is_aligned(arena->window.limit, NEAP_WINDOW_ALIGN_));
}

static void *resize_in_arena(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return neap_arena_resize(self, block, old_size, new_size, align);
}

static void release_to_arena(void *self, void *block, size_t size, size_t align) {
    neap_arena *arena = self;
    (void)align;
    if (IS_CHECKED(&arena->region))
        neap_checked_arena_release(arena, block, size);
    else if (block && neap_arena_ends_with(arena, block, size))
        neap_arena_fall_to(arena, neap_arena_used_(arena) - size, arena->owed);
}

neap_allocator neap_arena_allocator(neap_arena *arena) {
    return (neap_allocator){resize_in_arena, release_to_arena, arena};
}
