// What an allocator needs to check itself, and to show its blocks to ASan and Valgrind.
//
// A region has a checker if any check is on for it, or one of those tools is running. Its allocator then
// keeps the inline path closed, and the slow path hands over to its file in this folder. Code outside this
// folder calls into it only under `if (IS_CHECKED(region))`, so that NEAP_NO_CHECKS can leave the folder out.
// Unoptimised, clang drops the dead call only if that test comes first, and not from a ?: that gives a
// struct.
//
// A checked call runs between neap_check_enter and neap_check_leave, and never nests. Misuse that it finds is
// noted, and goes to the handler in neap_check_leave, when the allocator is whole again.
#ifndef NEAP_SRC_CHECKS_CHECKS_H
#define NEAP_SRC_CHECKS_CHECKS_H

#include "../core/region.h"
#include "../os/platform.h"
#include <neap/checks.h>

#define IS_CHECKED(region) (NEAP_HAS_CHECKS && NEAP_UNLIKELY_((region)->checker != NULL))

typedef struct neap_checker_ neap_checker;

enum { RED_ZONE_SIZE = 16 };

// ---- Set-up: for region.c --------------------------------------------------------------------------------

/// The checks that the desc and the environment ask of an allocator of this kind.
unsigned neap_checks_wanted(const neap_kind *kind, const neap_desc *desc);

/// Gives the region a checker if it needs one. False if there is no memory for it.
bool neap_checker_create(neap_region_ *region, const neap_kind *kind, const neap_desc *desc);

/// Once the region has its memory.
void neap_checker_start(neap_region_ *region);

/// Takes back all that it told the tools of the region's memory.
void neap_checker_destroy(neap_region_ *region);

// ---- A call ----------------------------------------------------------------------------------------------

/// Callers of a shared allocator wait for each other here. For any other, finding one inside is misuse.
void neap_check_enter(neap_checker *checker);

/// Passes noted misuse to the handler, which need not return. True if there was none.
bool neap_check_leave(neap_checker *checker);

/// Notes misuse, unless this call has noted some already. `format` says what happened, without a full stop.
void neap_check_note(neap_checker *checker, unsigned check, const void *address, const char *way_out,
                     const char *format, ...) NEAP_PRINTF_(5, 6);

/// Counts a request; true for the one that the desc or the environment wants refused.
bool neap_check_injects_failure(neap_checker *checker);

/// What the next neap_check_injects_failure will answer.
bool neap_check_will_inject_failure(const neap_checker *checker);

static inline bool is_failure_due(const neap_region_ *region) {
    if (IS_CHECKED(region))
        return neap_check_will_inject_failure(region->checker);
    return false;
}

/// Zeroed memory for the allocator's checked state, which lasts as long as the checker; NULL if there is
/// none. A later call with a larger size may move it, and keeps its bytes.
void *neap_check_side(neap_checker *checker, size_t size);

// ---- Blocks ----------------------------------------------------------------------------------------------
// Bytes that belong to no block are hidden from the program. To touch them, expose them and hide them again.

void neap_check_hide(neap_checker *checker, const void *bytes, size_t size);
void neap_check_expose(neap_checker *checker, const void *bytes, size_t size);

/// neap_check_hide for memory that was never granted. It stops at 64 MiB, since ASan's shadow is resident.
void neap_check_hide_unused(neap_checker *checker, const void *bytes, size_t size);

/// Exposes a new block as uninitialised, and fills it.
void neap_check_grant(neap_checker *checker, void *block, size_t size);

/// Hides freed bytes, and fills them.
void neap_check_revoke(neap_checker *checker, void *bytes, size_t size);

/// Makes the `zone` bytes after a block its red zone, and notes if they have been written to since.
void neap_check_arm_zone(neap_checker *checker, void *block, size_t size, size_t zone);
void neap_check_inspect_zone(neap_checker *checker, const void *block, size_t size, size_t zone);

/// Notes if revoked bytes have been written to since.
void neap_check_inspect_freed(neap_checker *checker, const void *block, size_t size);

typedef enum { FREE_OF_FOREIGN, FREE_OF_INTERIOR, FREE_OF_FREED } bad_free;
void neap_check_note_bad_free(neap_checker *checker, bad_free what, const void *address);

/// For destroy: notes `count` live blocks, if there are any and leaks are checked.
void neap_check_note_leaks(neap_checker *checker, uint64_t count, const void *first);

/// Whether the desc allows for a plan that red zones have made larger.
bool neap_check_has_room_for(const neap_desc *desc, neap_layout plan);

/// For a container of items: `item` with room for a red zone, if overruns are checked and the desc allows for
/// that. `other_bytes` is what its plan takes beside the items. So its capacity holds on any buffer.
neap_layout neap_check_item_with_zone(const neap_kind *kind, const neap_desc *desc, neap_layout item,
                                      uint32_t capacity, size_t other_bytes);

// ---- Stacks ----------------------------------------------------------------------------------------------
// For blocks that are freed together. A checker has two stacks, for the two ends of a double stack. A level
// is the bytes used at that end. The epoch steps on whenever the level falls, and a mark carries both.

/// Arms a block's red zone and remembers it, with the level that takes in both.
void neap_check_stack_push(neap_checker *checker, unsigned stack, void *block, size_t size, size_t zone,
                           uint64_t level);

/// The red zone of `block` if that is the newest block, and otherwise 0.
size_t neap_check_stack_last_zone(const neap_checker *checker, unsigned stack, const void *block,
                                  size_t size);

/// Inspects and forgets the red zones that reach above `level`.
void neap_check_stack_drop(neap_checker *checker, unsigned stack, uint64_t level);

/// Inspects every red zone.
void neap_check_stack_inspect(neap_checker *checker, unsigned stack);

/// Whether a mark is live. If not, it notes that when marks are checked.
bool neap_check_stack_takes_mark(neap_checker *checker, unsigned stack, bool is_own, uint64_t epoch,
                                 uint64_t level);

/// A rewind to that mark, which ends those taken after it; 0, 0 for a reset. Returns the new epoch.
uint64_t neap_check_stack_rewind(neap_checker *checker, unsigned stack, uint64_t epoch, uint64_t level);

/// The newest block shrank or was released, which ends no mark. Returns the new epoch.
uint64_t neap_check_stack_shrink(neap_checker *checker, unsigned stack);

// ---- Stale pointers --------------------------------------------------------------------------------------

/// For region.c: how many times over to reserve the region's addresses.
size_t neap_check_lap_count(const neap_checker *checker);

/// For a reset: moves the region's committed pages on to fresh addresses, hidden, and makes the old ones
/// fault. False, with nothing moved, if stale pointers are not checked or nothing has been granted since.
/// The frame steps on by one either way.
bool neap_check_move_on(neap_region_ *region);

/// For callers that number frames themselves: the frame that new blocks belong to, and the newest begun.
void neap_check_set_frame(neap_checker *checker, uint64_t frame);
void neap_check_set_now(neap_checker *checker, uint64_t frame);

#endif
