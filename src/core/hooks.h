// The hooks: what an allocator tells its listener, and asks of it. src/checks answers them.
//
// A region has a listener if a check is on for it, if it is traced, or if ASan or Valgrind is running. Its
// allocator then keeps the inline paths closed, and every slow path has one shape:
//
//     enter_call(region);                    // call.h
//     ... the operation, as without a listener ...
//     TELL(neap_on_grant, region, block);    // or what it resized, or freed
//     leave_call(region);
//
// The hooks are bound when neap is linked, and not through pointers: an allocator may outlive the copy of
// neap that set it up, as when a game's library is reloaded.
#ifndef NEAP_SRC_CORE_HOOKS_H
#define NEAP_SRC_CORE_HOOKS_H

#include "../os/platform.h"
#include "region.h"
#include <neap/checks.h>
#include <neap/detail/window.h>

#define HAS_LISTENER(region) (NEAP_HAS_CHECKS && NEAP_UNLIKELY_((region)->listener != NULL))

/// Calls `hook(region, ...)` if the region has a listener, and otherwise evaluates no other argument.
#define TELL(hook, ...) ASK((void)0, hook, __VA_ARGS__)

/// The same for a hook with an answer, which is `otherwise` without a listener.
#if NEAP_HAS_CHECKS
#define ASK(otherwise, hook, ...)                                                                            \
    (HAS_LISTENER(FIRST_ARGUMENT(__VA_ARGS__, 0)) ? hook(__VA_ARGS__) : (otherwise))
#else // an unoptimised build may keep a call that it never makes, and then fail to link
#define ASK(otherwise, hook, ...) ((void)sizeof((void)hook(__VA_ARGS__), 0), (otherwise))
#endif

#define FIRST_ARGUMENT(first, ...) first

enum { RED_ZONE_SIZE = 16 };

/// For neap_kind.checks.
enum {
    CHECKS_OF_STACKS = NEAP_CHECK_ALL & ~NEAP_CHECK_FREES,
    CHECKS_OF_OFFSETS = NEAP_CHECK_CALLS | NEAP_CHECK_THREADS | NEAP_CHECK_LEAKS,
    CHECKS_OF_BLOCKS = CHECKS_OF_OFFSETS | NEAP_CHECK_FREES | NEAP_CHECK_OVERRUNS | NEAP_CHECK_FILL
};

/// A block, counted from the region's base. Its zone is what was taken for it beyond the size asked for.
typedef struct {
    uint64_t offset, size, zone;
} neap_block;

// ---- Set-up ----------------------------------------------------------------------------------------------

/// As neap_ask_zone, for an allocator that lays its items out before it has a region.
size_t neap_ask_planned_zone(const neap_kind *kind, const neap_desc *desc);

/// Gives the region a listener if it needs one. False if there is no memory for it.
bool neap_on_init(neap_region_ *region, const neap_kind *kind, const neap_desc *desc);

/// How many times over to reserve the region's addresses.
size_t neap_ask_aliases(const neap_region_ *region);

/// The region has its memory.
void neap_on_start(neap_region_ *region);

/// These bytes are for blocks, and none has been granted from them. False if the listener has no memory.
bool neap_on_space(const neap_region_ *region, size_t offset, size_t size);

/// Memory of the region's size that grows with it, out of the program's reach; NULL if there is none. An
/// allocator that keeps links or headers among its blocks keeps them there instead.
unsigned char *neap_ask_twin(const neap_region_ *region);

/// Inspects every block, counts the leaks, and takes the listener away.
void neap_on_destroy(neap_region_ *region);

// ---- A call ----------------------------------------------------------------------------------------------

/// A ring takes one thread in each of its two roles at once.
typedef enum { ROLE_ANY, ROLE_ALLOCATING, ROLE_RELEASING } neap_role;

/// Calls never nest. Misuse goes to the handler as the call leaves, when the allocator is whole again.
void neap_on_enter(const neap_region_ *region, neap_role role);
void neap_on_leave(const neap_region_ *region);

/// Counts a request. False for the one that is to be refused on purpose, and on a copy of the allocator.
bool neap_on_request(const neap_region_ *region);

/// What the next neap_on_request will answer.
bool neap_ask_next_request(const neap_region_ *region);

// ---- Blocks: inside a call -------------------------------------------------------------------------------

/// The bytes to leave after a new block if they fit: RED_ZONE_SIZE or 0.
size_t neap_ask_zone(const neap_region_ *region);

/// What a live block was granted with; 0 for anything else.
size_t neap_ask_zone_of(const neap_region_ *region, uint64_t offset, uint64_t size);
size_t neap_ask_size_of(const neap_region_ *region, uint64_t offset);

/// Whether a live block starts here. If not, that is misuse.
bool neap_ask_may_free(const neap_region_ *region, const void *block);

void neap_on_grant(const neap_region_ *region, neap_block block);

/// A block has become `block`. The listener moves its bytes, since it may have hidden their new place.
void neap_on_resize(neap_region_ *region, uint64_t old_offset, uint64_t old_size, neap_block block);

/// Every block that ends in these bytes is free.
void neap_on_free(neap_region_ *region, uint64_t offset, uint64_t size);

/// Every block is free. A stack says how many bytes it held at each end. This may move the region's base.
void neap_on_reset(neap_region_ *region, size_t low_bytes, size_t high_bytes);

/// The allocator takes free bytes for its own use.
void neap_on_bookkeeping(const neap_region_ *region, size_t offset, size_t size);

/// Free bytes, whole pages, are about to go back to the OS. Their twins go too.
void neap_on_discard(const neap_region_ *region, size_t offset, size_t size);

/// These bytes hold no row any more, but a vector loop may still touch them.
void neap_on_vacate(const neap_region_ *region, size_t offset, size_t size);

/// A rewind of one end of a stack, which holds `used` bytes, to a mark taken at `epoch` and `level`.
typedef struct {
    unsigned end;
    bool is_own;
    uint64_t epoch, level, used;
} neap_rewind;

/// False if the mark has ended, which is misuse.
bool neap_on_rewind(const neap_region_ *region, neap_rewind rewind);

/// Keeps a lease's window, and replaces it with a closed one that stands for it.
void neap_on_lease(const neap_region_ *region, neap_window_ *window);

/// The window that `closed` stands for; NULL if the lease may not be used, which is misuse.
neap_window_ *neap_ask_lease(const neap_region_ *region, neap_window_ closed);

// ---- Outside a call --------------------------------------------------------------------------------------

/// Inspects every block. False if it found misuse.
bool neap_on_validate(const neap_region_ *region);

void neap_on_refusal(const neap_region_ *region, uint64_t size, uint64_t align);

/// The fallback has granted this block, which its own checks watch over.
void neap_on_overflow(const neap_region_ *region, void *block, size_t size);

/// Misuse that an allocator sees for itself. `number` is the ticket or the worker.
typedef enum { ENDED_CURSOR, FOREIGN_TICKET, NO_SUCH_WORKER, PLAIN_RANGES } neap_mistake;
void neap_on_mistake(const neap_region_ *region, neap_mistake mistake, uint64_t number);

/// A frame has begun; `is_own` if the region's new blocks belong to it.
void neap_on_frame(const neap_region_ *region, uint64_t frame, bool is_own);

/// From now on any thread may call the allocator, since it has been in a scope of neap::malloc.
void neap_on_share(const neap_region_ *region);

/// A scope has lent these bytes of a stack to a caller of malloc, who should free them before they go.
void neap_on_lend(const neap_region_ *region, const void *block, size_t size);

/// Whether such a block starts here, which any thread may ask. If not, that is misuse.
bool neap_ask_loan(const neap_region_ *region, const void *block, bool ends_it);

/// Before its destroy, a table says how many rows are live, since its blocks are whole columns.
void neap_on_last_rows(const neap_region_ *region, uint64_t count);

#endif
