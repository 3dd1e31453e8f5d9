#include <neap/cursor.h>

#include "../core/hooks.h"
#include "lease.h"

static bool is_lease(const neap_cursor *cursor) {
    return cursor->chunk != 0;
}

// False if the loan has ended already.
static bool end_loan(const neap_cursor *cursor) {
    neap_arena *arena = cursor->source.arena;
    if (!arena || !arena->lent || arena->loan != cursor->loan)
        return false;
    arena->window = cursor->window;
    arena->lent = false;
    return true;
}

// Hands the window back for one request, so that growth and refusals have the arena's own rules.
static void *alloc_from_lender(neap_cursor *cursor, size_t size, size_t align) {
    if (!end_loan(cursor)) {
        if (cursor->source.arena)
            TELL(neap_on_mistake, &cursor->source.arena->region, ENDED_CURSOR, 0);
        return NULL;
    }
    void *block = neap_arena_alloc_slow_(cursor->source.arena, size, align);
    neap_cursor renewed = neap_arena_cursor(cursor->source.arena);
    renewed.allocs = cursor->allocs;
    *cursor = renewed;
    return block;
}

void *neap_cursor_alloc_slow_(neap_cursor *cursor, size_t size, size_t align) {
    return is_lease(cursor) ? neap_lease_alloc(cursor, size, align) : alloc_from_lender(cursor, size, align);
}

void neap_cursor_close_slow_(const neap_cursor *cursor) {
    if (is_lease(cursor)) {
        neap_lease_close(cursor);
    } else if (cursor->source.arena) {
        cursor->source.arena->allocs += cursor->allocs;
        (void)end_loan(cursor);
    }
}
