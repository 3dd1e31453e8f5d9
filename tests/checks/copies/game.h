#ifndef NEAP_TESTS_COPIES_GAME_H
#define NEAP_TESTS_COPIES_GAME_H

#include <neap/neap.h>

/// One allocator of each kind that holds memory, and a live block from those that free them singly.
typedef struct {
    neap_atomic_arena atomic_arena;
    neap_double_stack double_stack;
    neap_frames frames;
    neap_records records;
    neap_ring ring;
    neap_slots slots;
    neap_table table;
    neap_heap heap;
    neap_pool pool;
    void *block, *item;
} game_world;

typedef struct {
    void (*start)(neap_arena *arena, const char *name);
    char *(*play_frame)(neap_arena *arena); ///< returns a pointer that is stale by then
    char *(*take)(neap_arena *arena);
    void (*quit)(neap_arena *arena);
    bool (*start_world)(game_world *world, unsigned checks); ///< its heap and pool are shared
    bool (*play_world)(game_world *world);
    void (*quit_world)(game_world *world);
    neap_result (*watch)(neap_telemetry *telemetry, neap_probe probe);
    const neap_frame_report *(*end_frame)(neap_telemetry *telemetry);
} game_calls;

extern const game_calls game;

#endif
