// Makes game_play's calls on the real heap, for any recorder to watch. Its argument is the number of
// allocations, and each frame ends with sched_yield.
#include "game.h"

#include <glib.h>
#include <sched.h>
#include <stdlib.h>

enum { LEVELS = 6 }; // of four calls each, for 4,096 stacks

typedef void *step(void *block, size_t size, unsigned path, unsigned levels);
static step north, east, south, west;

#define STEP(name)                                                                                           \
    __attribute__((noinline)) static void *name(void *block, size_t size, unsigned path, unsigned levels) {  \
        static step *const next[] = {north, east, south, west};                                              \
        block = levels > 0 ? next[path % 4](block, size, path / 4, levels - 1) : realloc(block, size);       \
        __asm__ volatile("# " #name : : "r"(block)); /* so that the call stays on the stack */               \
        return block;                                                                                        \
    }
STEP(north)
STEP(east)
STEP(south)
STEP(west)

static void make_call(game_action action, uint32_t number, uint64_t size, void *context) {
    static unsigned calls;
    GPtrArray *blocks = context;
    if (action == GAME_FRAME) {
        sched_yield();
        return;
    }
    if (number >= blocks->len)
        g_ptr_array_set_size(blocks, (int)number + 1);
    void **block = &blocks->pdata[number];
    if (action == GAME_FREE)
        g_clear_pointer(block, free);
    else
        *block = north(action == GAME_RESIZE ? *block : NULL, MAX(size, 1), (unsigned)size * 8 + calls++ % 8,
                       LEVELS);
}

int main(int argc, char **argv) {
    if (argc != 2)
        g_error("give the number of allocations");
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    game_play(strtoull(argv[1], NULL, 10), make_call, blocks);
}
