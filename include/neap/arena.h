// Arena: a bump allocator, for blocks of any size that are freed together. One thread at a time.
//
// Rewind, reset and destroy also run the destructors of the C++ objects from make_owned that they free. The
// times given here leave those out.
#ifndef NEAP_ARENA_H
#define NEAP_ARENA_H

#include <neap/detail/region.h>
#include <neap/detail/window.h>

NEAP_BEGIN_C_

// Heads a block whose object has a destructor; see make_owned in <neap/neap.hpp>.
typedef struct neap_cleanup_ {
    void (*run)(struct neap_cleanup_ *self);
    struct neap_cleanup_ *earlier;
    size_t earlier_reach;
} neap_cleanup_;

typedef struct neap_arena {
    neap_window_ window;
    uint64_t allocs;        // not beside window.room: gcc would merge their two stores into a slower one
    size_t peak;            // as of the last time that the top fell
    uint64_t refused_bytes; // bytes refused or overflowed that would still be live
    uint64_t wanted, failures;
    bool lent;     // a cursor has the window ...
    uint32_t loan; // ... under this number
    neap_region_ region;
    size_t cleanup_reach;    // a rewind to below this runs ...
    neap_cleanup_ *cleanups; // ... the newest of these
} neap_arena;

/// A point in an arena to rewind to.
typedef struct neap_mark {
    const neap_arena *arena;
    size_t used;
    uint64_t refused_bytes, epoch;
} neap_mark;

/// Needs `desc->size`, `desc->max_size` or both. The arena keeps no bookkeeping in that memory.
NEAP_API_ neap_result neap_arena_init(neap_arena *arena, const neap_desc *desc);
NEAP_API_ void neap_arena_destroy(neap_arena *arena);

/// Frees every block, and keeps the memory and the peak. Constant time.
NEAP_API_ void neap_arena_reset(neap_arena *arena);

/// Returns `size` uninitialised bytes at a multiple of `align`, or NULL if they do not fit or `align` is no
/// power of two. Constant time; inline for alignments up to 64.
static inline void *neap_arena_alloc(neap_arena *arena, size_t size, size_t align);

/// neap_arena_alloc, with the bytes set to zero.
NEAP_API_ void *neap_arena_alloc_zeroed(neap_arena *arena, size_t size, size_t align);

/// Return a `T *` to `count` items, uninitialised or zeroed; NULL if they do not fit or their size overflows.
#define NEAP_NEW(arena, T, count)                                                                            \
    NEAP_CAST_(T *, neap_arena_alloc(arena, neap_array_size_(sizeof(T), count), alignof(T)))
#define NEAP_NEW_ZEROED(arena, T, count)                                                                     \
    NEAP_CAST_(T *, neap_arena_alloc_zeroed(arena, neap_array_size_(sizeof(T), count), alignof(T)))

/// Returns a block of `new_size` bytes that starts with the old one's bytes. If that is refused, it returns
/// NULL and leaves the old block unchanged. If a block is aligned to `align`, it shrinks in place, and the
/// arena's last block also grows in place. Any other is copied. A NULL `block` allocates. Rewinding to a mark
/// taken before a resize frees what the resize added. A block from the fallback is different: it is returned
/// to the fallback when it moves, and the new block lives as long as the old one would have.
NEAP_API_ void *neap_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size,
                                  size_t align);

/// Rewinding frees every block allocated since the mark. Marks nest: a rewind also ends the marks taken after
/// its own. You may rewind to one mark many times. A mark from another arena, or one past the bytes now in
/// use, does nothing. Constant time.
static inline neap_mark neap_arena_mark(neap_arena *arena);
static inline void neap_arena_rewind(neap_arena *arena, neap_mark mark);

/// Gives the OS back the pages that lie past both the live blocks and the first `keep` bytes, and returns how
/// many bytes that was. The arena takes them again, with a system call, when it needs them. For an arena on a
/// buffer or a parent, it returns 0.
NEAP_API_ size_t neap_arena_trim(neap_arena *arena, size_t keep);

/// Whether the address lies in the arena's memory, in use or not, or in a block that it has from its
/// fallback.
NEAP_API_ bool neap_arena_owns(const neap_arena *arena, const void *address);

NEAP_API_ neap_stats neap_arena_stats(const neap_arena *arena);
NEAP_API_ neap_probe neap_arena_probe(const neap_arena *arena);
NEAP_API_ bool neap_arena_validate(const neap_arena *arena);

/// The arena as a neap_allocator. Releasing the last block, or one from the fallback, frees it. Any other
/// block stays until a rewind or reset.
NEAP_API_ neap_allocator neap_arena_allocator(neap_arena *arena);

// ---- Inline paths ----------------------------------------------------------------------------------------

NEAP_API_ void *neap_arena_alloc_slow_(neap_arena *arena, size_t size, size_t align);
NEAP_API_ void neap_arena_rewind_slow_(neap_arena *arena, const neap_mark *mark);

// Has `cleanup`, which lies in a live block, run before a rewind, reset or destroy frees that block.
NEAP_API_ void neap_arena_add_cleanup_(neap_arena *arena, neap_cleanup_ *cleanup);

static inline size_t neap_arena_used_(const neap_arena *arena) {
    return neap_window_top_(&arena->window) - (uintptr_t)arena->region.base;
}

static inline void *neap_arena_alloc(neap_arena *arena, size_t size, size_t align) {
    if (NEAP_UNLIKELY_(!neap_window_fits_(&arena->window, size, align)))
        return neap_arena_alloc_slow_(arena, size, align);
    void *block = neap_window_take_(&arena->window, size, align);
    NEAP_COUNT_AFTER_(arena->allocs, arena->window.room);
    return block;
}

static inline neap_mark neap_arena_mark(neap_arena *arena) {
    neap_mark mark = {arena, neap_arena_used_(arena), arena->refused_bytes, arena->region.epoch};
    return mark;
}

static inline void neap_arena_rewind(neap_arena *arena, neap_mark mark) {
    size_t used = neap_arena_used_(arena);
    if (NEAP_UNLIKELY_(arena->window.room == 0 || arena->refused_bytes != 0 || mark.arena != arena ||
                       mark.used > used || mark.used < arena->region.rewind_reach)) {
        neap_mark copy = mark; // so that the mark itself can stay in registers
        neap_arena_rewind_slow_(arena, &copy);
        return;
    }
    if (used > arena->peak)
        arena->peak = used;
    arena->window.room += used - mark.used;
}

NEAP_END_C_
#endif
