// The arena under checks. Blocks lie where they would without, but for a red zone after each where it fits.
#include "../core/arithmetic.h"
#include "../linear/arena_steps.h"
#include "checker.h"
#include <string.h>

static size_t offset_in(const neap_arena *arena, const void *block) {
    return (uintptr_t)block - (uintptr_t)arena->region.base;
}

static bool is_newest(const neap_arena *arena, const void *block, size_t size) {
    if (!block)
        return false;
    size_t zone = neap_check_stack_last_zone(arena->region.checker, 0, block, size);
    return neap_arena_ends_with(arena, block, add_size(size, zone));
}

// Places a block and as much of a red zone as fits, and hides what the region grew by.
static unsigned char *place_with_zone(neap_arena *arena, size_t from, size_t size, size_t align) {
    neap_region_ *region = &arena->region;
    size_t committed = region->committed;
    unsigned char *block = neap_arena_place(arena, from, size, align);
    if (!block)
        return NULL;
    size_t end = offset_in(arena, block) + size;
    size_t zone = min_size(neap_check_zone_size(region->checker), region->size - end);
    if (neap_region_grow(region, end + zone))
        neap_arena_set_top(arena, end + zone);
    if (region->committed > committed)
        neap_check_hide_unused(region->checker, region->base + committed, region->committed - committed);
    return block;
}

static void push_zone(neap_arena *arena, unsigned char *block, size_t size) {
    size_t used = neap_arena_used_(arena);
    neap_check_stack_push(arena->region.checker, 0, block, size, used - offset_in(arena, block) - size, used);
}

static void *alloc_and_copy(neap_arena *arena, const void *old, size_t kept, size_t size, size_t align) {
    unsigned char *block = place_with_zone(arena, neap_arena_used_(arena), size, align);
    if (!block)
        return NULL;
    neap_check_grant(arena->region.checker, block, size);
    push_zone(arena, block, size);
    return old ? memcpy(block, old, kept) : block;
}

static void *resize_newest(neap_arena *arena, unsigned char *old, size_t old_size, size_t size,
                           size_t align) {
    neap_checker *checker = arena->region.checker;
    size_t old_used = neap_arena_used_(arena);
    unsigned char *block = place_with_zone(arena, offset_in(arena, old), size, align);
    if (!block)
        return NULL;
    neap_check_stack_drop(checker, 0, offset_in(arena, old));

    size_t kept = min_size(old_size, size);
    unsigned char *old_end = old + old_size, *end = block + size;
    if (end > old_end)
        neap_check_grant(checker, old_end, (size_t)(end - old_end));
    memmove(block, old, kept);
    if (offset_in(arena, end) < old_used)
        neap_check_revoke(checker, end, old_used - offset_in(arena, end));
    if (neap_arena_used_(arena) < old_used)
        arena->epoch = neap_check_stack_shrink(checker, 0);
    push_zone(arena, block, size);
    return block;
}

static void *resize_any(neap_arena *arena, void *block, size_t old_size, size_t new_size, size_t align) {
    if (neap_check_injects_failure(arena->region.checker) || !neap_is_power_of_two(align))
        return NULL;
    if (is_newest(arena, block, old_size))
        return resize_newest(arena, block, old_size, new_size, align);
    if (block && new_size <= old_size && neap_is_aligned(block, align))
        return block;
    return alloc_and_copy(arena, block, min_size(old_size, new_size), new_size, align);
}

void *neap_checked_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size,
                                size_t align) {
    neap_check_enter(arena->region.checker);
    void *resized = resize_any(arena, block, old_size, new_size, align);
    if (!resized)
        arena->failures++;
    else if (resized != block)
        arena->allocs++;
    neap_check_leave(arena->region.checker);
    if (!resized)
        neap_region_report_refusal(&arena->region, new_size, align);
    return resized;
}

static void revoke_above(neap_arena *arena, size_t level) {
    neap_check_stack_drop(arena->region.checker, 0, level);
    neap_check_revoke(arena->region.checker, arena->region.base + level, neap_arena_used_(arena) - level);
}

// Any other block stays as it is: a release may come after a rewind, when its bytes are another block's.
void neap_checked_arena_release(neap_arena *arena, void *block, size_t size) {
    neap_checker *checker = arena->region.checker;
    neap_check_enter(checker);
    if (is_newest(arena, block, size)) {
        revoke_above(arena, offset_in(arena, block));
        neap_arena_fall_to(arena, offset_in(arena, block), arena->owed);
        arena->epoch = neap_check_stack_shrink(checker, 0);
    }
    neap_check_leave(checker);
}

void neap_checked_arena_rewind(neap_arena *arena, const neap_mark *mark) {
    neap_checker *checker = arena->region.checker;
    neap_check_enter(checker);
    if (neap_check_stack_takes_mark(checker, 0, mark->arena == arena, mark->epoch, mark->used) &&
        mark->used <= neap_arena_used_(arena)) {
        revoke_above(arena, mark->used);
        neap_arena_fall_to(arena, mark->used, mark->owed);
        arena->epoch = neap_check_stack_rewind(checker, 0, mark->epoch, mark->used);
    }
    neap_check_leave(checker);
}

void neap_checked_arena_reset(neap_arena *arena) {
    neap_checker *checker = arena->region.checker;
    neap_check_enter(checker);
    size_t used = neap_arena_used_(arena);
    neap_check_stack_drop(checker, 0, 0);
    neap_arena_fall_to(arena, 0, 0);
    if (neap_check_move_on(&arena->region))
        neap_arena_set_top(arena, 0);
    else
        neap_check_revoke(checker, arena->region.base, used);
    arena->epoch = neap_check_stack_rewind(checker, 0, 0, 0);
    neap_check_leave(checker);
}

bool neap_checked_arena_inspect(const neap_arena *arena) {
    neap_check_enter(arena->region.checker);
    neap_check_stack_inspect(arena->region.checker, 0);
    return neap_check_leave(arena->region.checker);
}
