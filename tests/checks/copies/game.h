#ifndef NEAP_TESTS_COPIES_GAME_H
#define NEAP_TESTS_COPIES_GAME_H

#include <neap/neap.h>

typedef struct {
    void (*start)(neap_arena *arena, const char *name);
    char *(*play_frame)(neap_arena *arena); ///< returns a pointer that is stale by then
    char *(*take)(neap_arena *arena);
    void (*quit)(neap_arena *arena);
} game_calls;

extern const game_calls game;

#endif
