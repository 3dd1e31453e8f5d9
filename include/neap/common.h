// What all allocators share: results, descriptions and statistics.
//
// Every allocator is a struct that the caller places, and that is never copied or moved after init. Its
// fields are private, as is every name that ends in an underscore. One that is zeroed, destroyed, or whose
// init failed refuses every request and may be destroyed again. Each has a `validate`, which is O(n) in its
// blocks and returns false if its bookkeeping has been damaged.
#ifndef NEAP_COMMON_H
#define NEAP_COMMON_H

#include <neap/layout.h>

#define NEAP_VERSION_MAJOR 0
#define NEAP_VERSION_MINOR 2
#define NEAP_VERSION_PATCH 0

NEAP_BEGIN_C_

typedef enum { NEAP_OK, NEAP_NO_MEMORY, NEAP_BAD_ARGUMENT, NEAP_BAD_DATA } neap_result;

/// Returns a short English description, as a static string.
NEAP_API_ const char *neap_result_text(neap_result result);

/// An interface to any allocator, for use as a parent, as a fallback or under a container. `resize` allocates
/// when `block` is NULL. It returns NULL only to refuse, and must then leave the old block unchanged. An
/// allocator that never takes blocks back may leave `release` NULL.
typedef struct {
    void *(*resize)(void *self, void *block, size_t old_size, size_t new_size, size_t align);
    void (*release)(void *self, void *block, size_t size, size_t align);
    void *self;
} neap_allocator;

#if __STDC_HOSTED__
/// The C library's malloc, at any alignment and for any thread. Free its blocks with its own `release`.
NEAP_API_ neap_allocator neap_libc_allocator(void);
#endif

/// What a request for an offset returns when it is refused.
#define NEAP_NO_OFFSET UINT64_MAX

/// A request that was not granted.
typedef struct {
    const char *name; ///< the allocator's
    uint64_t size, align;
} neap_refusal;

/// Called for each refusal, on the thread that asked and after the statistics have counted it. It may log,
/// abort or longjmp.
typedef void neap_refusal_handler(const neap_refusal *refusal, void *user);

/// Called when a request does not fit, before the fallback is asked. It runs on the thread that asked,
/// with no lock held, so it may free blocks, though not one that is being resized. If it returns true, the
/// request is tried again, and the handler is called again if it still does not fit. So return false once
/// nothing is left to free.
typedef bool neap_room_handler(const neap_refusal *request, void *user);

/// Called with what a check found; see checks.h. If it returns, the allocator goes on without the faulty
/// call, except that a stale pointer ends the program. Without a handler, neap prints the message and aborts.
typedef struct neap_misuse neap_misuse;
typedef void neap_misuse_handler(const neap_misuse *misuse, void *user);

/// The most bytes of a name that are kept, with its terminator. A longer name is cut between two UTF-8
/// characters.
#define NEAP_NAME_SIZE 48

/// An allocator's settings, and where its memory comes from. Zero is the default for every field, and a NULL
/// desc is all defaults. Init returns NEAP_BAD_ARGUMENT for a setting that the allocator cannot honour, and
/// NEAP_NO_MEMORY if `size` is too small or the source has no memory.
typedef struct {
    const char *name;      ///< copied; shown in telemetry and in every diagnosis
    size_t size;           ///< its whole budget in bytes; may be 0 if init takes a capacity
    size_t max_size;       ///< arenas, frames, scratch and heaps on OS pages: grow in place up to here
    void *buffer;          ///< the caller's own `size` bytes, at any address, or ...
    neap_allocator parent; ///< ... one block from another allocator; with neither, OS pages
    unsigned flags;        ///< those below, joined with |
    unsigned checks;       ///< NEAP_CHECK_ flags, to which the environment may add
    uint64_t fail_at;      ///< refuse the n-th request, counted from 1, to test the caller's own error path
    neap_refusal_handler *on_refusal;
    neap_misuse_handler *on_misuse;
    void *user;       ///< passed to handlers
    const char **why; ///< if init fails, it sets `*why` to a static string that names the cause
    uint32_t seed;    ///< slots, tables and ranges: each seed gives other handles; pass a level's number

    // For arenas, frames, scratch, pools and heaps:
    neap_allocator fallback; ///< gives what does not fit, and gets it back; it must outlive this allocator
    neap_room_handler *make_room;
    uint64_t soft_limit;                 ///< whenever a request takes the bytes or items in use past this ...
    neap_refusal_handler *on_soft_limit; ///< ... it is still granted, and this is called

    struct neap_budgets *budgets; ///< a tree to show it in, with its children; see budgets.h
} neap_desc;

/// For neap_desc.flags.
enum {
    NEAP_RECYCLE_OLDEST = 1 << 0, ///< slots and tables: a full add replaces the oldest live item
    NEAP_LAZY_PAGES = 1 << 1,     ///< OS pages: resident at first touch, which is a page fault, not at init
    NEAP_HUGE_PAGES = 1 << 2,     ///< OS pages: 2 MiB pages where the system has them to give
    NEAP_ONE_THREAD = 1 << 3,     ///< double stacks and records: one thread at a time, so no atomics
    NEAP_LOCKED = 1 << 4,         ///< heaps and ranges: each call takes a lock, so any thread may use it
    NEAP_SHARED = 1 << 5,         ///< heaps and pools: any thread may use it, and most calls take no lock
    NEAP_TRACED = 1 << 6          ///< all but tables: it reports its blocks to a trace; see trace.h
};

/// An allocator's statistics. The amounts are bytes, or items for pools, slots and tables.
typedef struct {
    uint64_t capacity;  ///< the most that it can hold, growth included
    uint64_t used;      ///< now, with alignment padding
    uint64_t peak;      ///< the highest `used` since init
    uint64_t allocs;    ///< blocks granted since init; a resize counts if it moves the block
    uint64_t failures;  ///< requests refused since init
    uint64_t evictions; ///< live items recycled since init
    uint64_t wanted;    ///< a capacity that would have served every request; at least the peak
    uint64_t overflows; ///< blocks that the fallback has granted since init, which `allocs` counts too
    uint64_t overflow_used, overflow_peak; ///< in the fallback: now, and the highest since init
} neap_stats;

typedef enum { NEAP_BYTES, NEAP_ITEMS } neap_unit;

/// Lets telemetry read an allocator. Each neap_X_probe returns one. Fill one in to watch an allocator of your
/// own.
typedef struct {
    const char *name;
    neap_unit unit;
    neap_stats (*stats)(const void *self);
    const void *self;
} neap_probe;

NEAP_END_C_
#endif
