// Cursor: free space that a hot loop has borrowed from an arena, or leased from an atomic arena.
//
// A store to a block might change any arena that the compiler cannot see all of, so neap_arena_alloc reads
// and writes memory on each call. A cursor is a local variable, and stays in registers as long as its address
// goes to inline functions only.
#ifndef NEAP_CURSOR_H
#define NEAP_CURSOR_H

#include <neap/arena.h>

NEAP_BEGIN_C_

typedef struct neap_cursor {
    neap_window_ window;
    uint64_t allocs; // not yet in the source's statistics
    union {
        neap_arena *arena;
        struct neap_atomic_arena *shared;
    } source;
    uint32_t chunk; // what a lease takes next; 0 for an arena's cursor
    uint32_t loan;  // tells a cursor whose loan has ended from the one that borrowed next
} neap_cursor;

/// Borrows all of the arena's free space. Until neap_cursor_close, the arena refuses other requests, a second
/// cursor refuses every request, and the arena's statistics and marks do not know of the cursor's blocks. A
/// rewind or reset ends the loan, as does a refusal whose handler does not return. The cursor may then only
/// be closed.
static inline neap_cursor neap_arena_cursor(neap_arena *arena);

/// Works as neap_arena_alloc does. An arena's cursor gives the same addresses, growth and refusals as the
/// arena would.
static inline void *neap_cursor_alloc(neap_cursor *cursor, size_t size, size_t align);

/// As NEAP_NEW.
#define NEAP_CURSOR_NEW(cursor, T, count)                                                                    \
    NEAP_CAST_(T *, neap_cursor_alloc(cursor, neap_array_size_(sizeof(T), count), alignof(T)))

/// The blocks stay valid, and the cursor refuses every request from now on. An arena gets its unused space
/// back at once, and an atomic arena at its reset.
static inline void neap_cursor_close(neap_cursor *cursor);

// ---- Inline paths ----------------------------------------------------------------------------------------
// The slow paths get a copy: a cursor whose address left the function would have to live in memory.

NEAP_API_ void *neap_cursor_alloc_slow_(neap_cursor *cursor, size_t size, size_t align);
NEAP_API_ void neap_cursor_close_slow_(const neap_cursor *cursor);

static inline neap_cursor neap_cursor_closed_(void) {
    neap_cursor cursor = {{0, NULL}, 0, {NULL}, 0, 0};
    return cursor;
}

static inline neap_cursor neap_arena_cursor(neap_arena *arena) {
    neap_cursor cursor = neap_cursor_closed_();
    if (arena->lent)
        return cursor;
    cursor.window = arena->window;
    cursor.source.arena = arena;
    cursor.loan = ++arena->loan;
    arena->lent = true;
    if (arena->window.room != 0) {
        arena->window.limit -= arena->window.room;
        arena->window.room = 0;
    }
    return cursor;
}

static inline void *neap_cursor_alloc(neap_cursor *cursor, size_t size, size_t align) {
    if (NEAP_UNLIKELY_(!neap_window_fits_(&cursor->window, size, align))) {
        neap_cursor copy = *cursor;
        cursor->window.room = 0; // for a refusal's handler that does not return
        void *block = neap_cursor_alloc_slow_(&copy, size, align);
        *cursor = copy;
        return block;
    }
    cursor->allocs++;
    return neap_window_take_(&cursor->window, size, align);
}

static inline void neap_cursor_close(neap_cursor *cursor) {
    neap_cursor copy = *cursor;
    neap_cursor_close_slow_(&copy);
    *cursor = neap_cursor_closed_();
}

NEAP_END_C_
#endif
