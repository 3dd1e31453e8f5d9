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

const game_calls game = {start, play_frame, take, neap_arena_destroy};
