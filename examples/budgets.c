// All of a game's memory on one screen. The roots name the tree, and their children follow by themselves.
#include <neap/neap.h>

typedef struct {
    float position[3], velocity[3];
} bullet;

static neap_budgets budgets;
static neap_arena level;
static neap_heap physics;
static neap_pool bullets;
static neap_frames frames;

static bool set_up(void) {
    if (neap_budgets_init(&budgets, 32, NULL) != NEAP_OK ||
        neap_arena_init(&level, &(neap_desc){.name = "level", .max_size = 64 << 20, .budgets = &budgets}) !=
            NEAP_OK)
        return false;
    neap_allocator in_level = neap_arena_allocator(&level);
    neap_desc for_physics = {
        .name = "physics", .size = 2 << 20, .parent = in_level, .fallback = neap_libc_allocator()};
    neap_desc for_bullets = {.name = "bullets", .parent = in_level};
    neap_desc for_frames = {.name = "frame", .budgets = &budgets};
    return neap_heap_init(&physics, &for_physics) == NEAP_OK &&
           neap_pool_init(&bullets, NEAP_LAYOUT(bullet), 4096, &for_bullets) == NEAP_OK &&
           neap_frames_init(&frames, 4, 2, 1 << 20, &for_frames) == NEAP_OK;
}

static bool play(void) {
    for (int i = 0; i < 1000; i++)
        if (!neap_pool_alloc(&bullets))
            return false;
    for (int i = 0; i < 10; i++) // more than the heap holds
        if (!neap_heap_alloc(&physics, 256 << 10, 16))
            return false;
    return neap_arena_alloc(neap_frames_arena(&frames, 0, 0), 100 << 10, 16) != NULL;
}

int main(void) {
    bool has_played = set_up() && play() && neap_budgets_print(&budgets, stdout);
    neap_frames_destroy(&frames);
    neap_pool_destroy(&bullets);
    neap_heap_destroy(&physics);
    neap_arena_destroy(&level);
    neap_budgets_destroy(&budgets);
    return has_played ? 0 : 1;
}
