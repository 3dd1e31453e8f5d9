// Scratch: temporary memory that never aliases the arena a function returns its result in.
//
//     neap_arena *temporary = neap_scratch_arena(scratch, result_arena);
//     neap_mark mark = neap_arena_mark(temporary);
//     ...
//     neap_arena_rewind(temporary, mark);
#ifndef NEAP_SCRATCH_H
#define NEAP_SCRATCH_H

#include <neap/arena.h>

NEAP_BEGIN_C_

/// Keep one for each thread or fiber.
typedef struct neap_scratch {
    neap_arena arenas[2];
    neap_region_ region;
} neap_scratch;

/// Makes two arenas, each with half of `desc->size` and of `desc->max_size`.
NEAP_API_ neap_result neap_scratch_init(neap_scratch *scratch, const neap_desc *desc);
NEAP_API_ void neap_scratch_destroy(neap_scratch *scratch);
NEAP_API_ void neap_scratch_reset(neap_scratch *scratch);

/// Returns one of the two arenas that is not `avoid`, which may be NULL. Mark it, use it and rewind it.
static inline neap_arena *neap_scratch_arena(neap_scratch *scratch, const neap_arena *avoid) {
    return &scratch->arenas[avoid == &scratch->arenas[0] ? 1 : 0];
}

/// Whether one of the two arenas owns the address.
NEAP_API_ bool neap_scratch_owns(const neap_scratch *scratch, const void *address);

/// The amounts of bytes are those of the fuller arena, and the counts are totals of both.
NEAP_API_ neap_stats neap_scratch_stats(const neap_scratch *scratch);
NEAP_API_ neap_probe neap_scratch_probe(const neap_scratch *scratch);

NEAP_API_ bool neap_scratch_validate(const neap_scratch *scratch);

/// The calling thread's own scratch, destroyed when the thread exits. Unless neap_thread_scratch_init came
/// first, it starts empty and grows on OS pages to 2 GiB. Where addresses are scarce, as in a 32-bit process
/// or on iOS, it grows to 64 MiB. Never NULL: without memory its arenas refuse every request. A fiber that
/// can move between threads needs a scratch of its own.
NEAP_API_ neap_scratch *neap_thread_scratch(void);

/// Sets up the calling thread's scratch from `desc`, say with resident pages for a thread that must not
/// fault. NEAP_BAD_ARGUMENT if it is set up already.
NEAP_API_ neap_result neap_thread_scratch_init(const neap_desc *desc);

NEAP_END_C_
#endif
