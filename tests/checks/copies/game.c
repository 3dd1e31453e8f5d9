// A game's library with a copy of neap of its own. The host keeps its allocators.
#include "game.h"

static void start(neap_arena *arena, const char *name) {
    (void)neap_arena_init(arena, &(neap_desc){.name = name, .size = 1 << 16, .checks = NEAP_CHECK_ALL});
}

static char *play_frame(neap_arena *arena) {
    char *block = neap_arena_alloc(arena, 9, 1);
    neap_arena_reset(arena);
    return block;
}

static char *take(neap_arena *arena) {
    return neap_arena_alloc(arena, 9, 1);
}

static bool start_world(game_world *world, unsigned checks) {
    neap_desc sized = {.size = 1 << 20, .checks = checks}, counted = {.checks = checks};
    neap_desc shared = {.size = 1 << 20, .checks = checks, .flags = NEAP_SHARED};
    neap_layout item = NEAP_LAYOUT(int);
    return neap_atomic_arena_init(&world->atomic_arena, &sized) == NEAP_OK &&
           neap_double_stack_init(&world->double_stack, &sized) == NEAP_OK &&
           neap_frames_init(&world->frames, 1, 1, 4096, &counted) == NEAP_OK &&
           neap_records_init(&world->records, &sized) == NEAP_OK &&
           neap_ring_init(&world->ring, &sized) == NEAP_OK &&
           neap_slots_init(&world->slots, item, 64, &counted) == NEAP_OK &&
           neap_table_init(&world->table, &item, 1, 64, &counted) == NEAP_OK &&
           neap_heap_init(&world->heap, &shared) == NEAP_OK &&
           neap_pool_init(&world->pool, item, 64, &shared) == NEAP_OK;
}

// Frees what the last call took, whichever copy that was in, and takes it again.
static bool play_world(game_world *world) {
    neap_atomic_arena_reset(&world->atomic_arena);
    neap_double_stack_reset(&world->double_stack);
    neap_frames_begin(&world->frames, 0);
    neap_records_reset(&world->records);
    neap_ring_reset(&world->ring);
    neap_slots_reset(&world->slots);
    neap_table_reset(&world->table);
    neap_heap_free(&world->heap, world->block);
    neap_pool_free(&world->pool, world->item);
    world->block = neap_heap_alloc(&world->heap, 9, 1);
    world->item = neap_pool_alloc(&world->pool);
    return world->block && world->item && neap_atomic_arena_alloc(&world->atomic_arena, 9, 1) &&
           neap_double_stack_alloc(&world->double_stack, NEAP_HIGH, 9, 1) &&
           take(neap_frames_arena(&world->frames, 0, 0)) && neap_records_add(&world->records, 9, 1, NULL) &&
           neap_ring_alloc(&world->ring, 9, 1) && !neap_handle_is_null(neap_slots_add(&world->slots)) &&
           !neap_handle_is_null(neap_table_add(&world->table));
}

static void quit_world(game_world *world) {
    neap_atomic_arena_destroy(&world->atomic_arena);
    neap_double_stack_destroy(&world->double_stack);
    neap_frames_destroy(&world->frames);
    neap_records_destroy(&world->records);
    neap_ring_destroy(&world->ring);
    neap_slots_destroy(&world->slots);
    neap_table_destroy(&world->table);
    neap_heap_destroy(&world->heap);
    neap_pool_destroy(&world->pool);
}

const game_calls game = {
    .start = start,
    .play_frame = play_frame,
    .take = take,
    .quit = neap_arena_destroy,
    .start_world = start_world,
    .play_world = play_world,
    .quit_world = quit_world,
    .watch = neap_telemetry_watch,
    .end_frame = neap_telemetry_end_frame,
};
