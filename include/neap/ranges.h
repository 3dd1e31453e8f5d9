// Ranges: a heap of offsets into memory that neap never touches, such as a GPU heap or a file. One thread at
// a time, or any number with NEAP_LOCKED.
#ifndef NEAP_RANGES_H
#define NEAP_RANGES_H

#include <neap/detail/bins.h>
#include <neap/detail/handles.h>

NEAP_BEGIN_C_

/// The highest capacity. That of GPU ranges is half of it.
#define NEAP_RANGES_MAX_CAPACITY (UINT32_C(1) << 28)

/// A refusal is NEAP_NO_OFFSET with the null handle.
typedef struct {
    uint64_t offset;
    neap_handle handle;
} neap_range;

typedef struct neap_ranges {
    uint32_t *words; // the bins' heads and the nodes
    uint64_t used, peak;
    uint64_t quick_size; // requests below it may skip the general path; 0 closes the quick one
    neap_handles_ handles;
    neap_bins_ bins;
    uint64_t size, freed;
    size_t budget;       // the most bytes that the bookkeeping may take, or 0 for any
    neap_region_ region; // has the name, the handlers and the listener, but no memory
    neap_region_ bookkeeping;
    struct neap_ranges_gpu_ *gpu; // in the bookkeeping; NULL for plain ranges
} neap_ranges;

/// The bytes of bookkeeping that a buffer at any address needs; 0 if the capacity is 0 or too high.
NEAP_API_ size_t neap_ranges_bytes(uint32_t capacity);

/// Manages the offsets from 0 to `size`, for up to `capacity` live ranges. `size` may be 0 and be raised
/// later with neap_ranges_grow. `desc` says where the bookkeeping lives.
NEAP_API_ neap_result neap_ranges_init(neap_ranges *ranges, uint64_t size, uint32_t capacity,
                                       const neap_desc *desc);
NEAP_API_ void neap_ranges_destroy(neap_ranges *ranges);

/// Frees every range, and keeps the size, the capacity and the peak. It waits for no fence, and drops the
/// moves under way. O(n) in the most ranges that have been live.
NEAP_API_ void neap_ranges_reset(neap_ranges *ranges);

/// Takes `size` units at a multiple of `align`, which may be any number but 0. A size of 0 takes one unit.
/// Below the capacity, it always succeeds if some hole is at least 12.5% larger than `size + align`, or if
/// the last call freed such a range. Constant time.
NEAP_API_ neap_range neap_ranges_alloc(neap_ranges *ranges, uint64_t size, uint64_t align);

/// False, with nothing changed, if the handle is null or stale. Constant time.
NEAP_API_ bool neap_ranges_free(neap_ranges *ranges, neap_handle handle);

/// Moves the end of a range, and never its offset. False, with nothing changed, if the handle is null or
/// stale, or if the hole after it is too small, which counts as a refusal. Also false while a move of it is
/// planned, and for a smaller size until that move's fence is released. Constant time.
NEAP_API_ bool neap_ranges_resize(neap_ranges *ranges, neap_handle handle, uint64_t new_size);

/// Returns a range's offset, and sets `*size` unless that is NULL. They are NEAP_NO_OFFSET and 0 if the
/// handle is null or stale. Constant time.
NEAP_API_ uint64_t neap_ranges_get(const neap_ranges *ranges, neap_handle handle, uint64_t *size);

/// How many ranges are live.
NEAP_API_ uint32_t neap_ranges_count(const neap_ranges *ranges);

/// Adds units at the end, up to `size` in all. Offsets and handles stay. NEAP_BAD_ARGUMENT if that is fewer
/// than it has. Constant time.
NEAP_API_ neap_result neap_ranges_grow(neap_ranges *ranges, uint64_t size);

/// Raises the capacity to at least `capacity`, by copying the bookkeeping to a new block from the same parent
/// or the OS. Offsets and handles stay. NEAP_NO_MEMORY, with nothing changed, if there is no such block, it
/// would exceed `desc->size`, or the bookkeeping is in the caller's buffer.
NEAP_API_ neap_result neap_ranges_reserve(neap_ranges *ranges, uint32_t capacity);

/// The largest size that neap_ranges_alloc would grant now at an alignment of 1; 0 if none. Below the
/// capacity, it is at least 7/8 of the largest hole. Constant time.
NEAP_API_ uint64_t neap_ranges_largest_request(const neap_ranges *ranges);

/// 1 - largest request / free units: 0 when the free space is one hole, and near 1 when it is scattered.
/// Constant time.
NEAP_API_ double neap_ranges_fragmentation(const neap_ranges *ranges);

typedef struct {
    uint64_t offset, size;
    neap_handle handle; ///< null for a hole
} neap_ranges_block;

/// Returns false to end the walk. It must not call the ranges.
typedef bool neap_ranges_visitor(const neap_ranges_block *block, void *user);

/// Visits every live range and every hole in the order of their offsets, but no units that are held for a
/// fence or a move. False if the visitor ended the walk. O(n) in the ranges.
NEAP_API_ bool neap_ranges_walk(const neap_ranges *ranges, neap_ranges_visitor *visit, void *user);

/// In units. `used` is the sum of the sizes, since what an alignment passes over stays a hole. It counts a
/// range until its fence is released, and a moving range once. `wanted` is in units too, so it does not show
/// that the capacity is too low: `failures` rises, and neap_ranges_largest_request is 0 with units to spare.
NEAP_API_ neap_stats neap_ranges_stats(const neap_ranges *ranges);
NEAP_API_ neap_probe neap_ranges_probe(const neap_ranges *ranges);
NEAP_API_ bool neap_ranges_validate(const neap_ranges *ranges);

// ---- GPU ranges: fences, user words and defragmenting ----------------------------------------------------
//
// These need more bookkeeping, and so an init of their own. On plain ranges they change nothing and do as
// for a stale handle or an empty plan, and NEAP_CHECK_CALLS reports them. A fence is any number that rises as
// the GPU gets on with its work, such as a frame's number or a timeline semaphore's value.

/// As neap_ranges_bytes and neap_ranges_init. Every call above works on GPU ranges too.
NEAP_API_ size_t neap_ranges_bytes_gpu(uint32_t capacity);
NEAP_API_ neap_result neap_ranges_init_gpu(neap_ranges *ranges, uint64_t size, uint32_t capacity,
                                           const neap_desc *desc);

/// Makes the handle stale now. The range keeps its units and its share of the capacity until a later
/// neap_ranges_release reaches `fence`. False, with nothing changed, if the handle is null or stale. Constant
/// time if fences come in order, and otherwise O(log n) in the ranges that wait.
NEAP_API_ bool neap_ranges_free_after(neap_ranges *ranges, neap_handle handle, uint64_t fence);

/// Frees everything that waits for `fence` or a lower one. O(log n) for each range that it frees.
NEAP_API_ void neap_ranges_release(neap_ranges *ranges, uint64_t fence);

/// How many units are neither live nor free: those of freed ranges that wait for a fence, and the second
/// place of each move under way.
NEAP_API_ uint64_t neap_ranges_held(const neap_ranges *ranges);

/// Each range has a word for the caller, which starts as 0. False or 0 if the handle is null or stale.
NEAP_API_ bool neap_ranges_set_user(neap_ranges *ranges, neap_handle handle, uint64_t user);
NEAP_API_ uint64_t neap_ranges_user(const neap_ranges *ranges, neap_handle handle);

/// Later plans leave a pinned range where it is. False if the handle is null or stale.
NEAP_API_ bool neap_ranges_pin(neap_ranges *ranges, neap_handle handle, bool is_pinned);

/// A copy for the caller to make. `to` keeps the range's alignment.
typedef struct {
    uint64_t from, to, size;
    neap_handle handle;
    uint64_t user;
} neap_ranges_move;

/// Writes up to `most` moves of up to `budget` units in all, and returns how many. Each goes to units that
/// were free, so the copies may run in any order. A range larger than `budget` stays. 0 means that it is
/// done, or waits for earlier moves to be committed and released. Each call goes on where the last one
/// stopped, in constant time for each range that it moves or passes.
NEAP_API_ uint32_t neap_ranges_defrag_plan(neap_ranges *ranges, uint64_t budget, neap_ranges_move *moves,
                                           uint32_t most);

/// Gives each range its new offset. The old place is held until `fence` is released, by when the copy and
/// every other use of that place must be over. A range that was freed since the plan stays freed. False if a
/// move is not planned, as when it comes twice; the others still count.
NEAP_API_ bool neap_ranges_defrag_commit(neap_ranges *ranges, const neap_ranges_move *moves, uint32_t count,
                                         uint64_t fence);

/// The same, but each range keeps its offset and may be planned again. The new place is free at once, so no
/// copy to it may be running.
NEAP_API_ bool neap_ranges_defrag_cancel(neap_ranges *ranges, const neap_ranges_move *moves, uint32_t count);

/// Whether no move is under way, and plans will find none until a hole opens or the budget rises.
NEAP_API_ bool neap_ranges_defrag_is_done(const neap_ranges *ranges);

NEAP_END_C_
#endif
