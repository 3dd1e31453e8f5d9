// Owners: the heaps and arenas that have been in a scope, and the addresses by which free finds them.
//
// An owner outlives its allocator, as a dead one, so that a late free of one of its blocks does nothing. It
// is forgotten when malloc learns that those addresses have another use, or needs its place in the table.
#ifndef NEAP_SRC_MALLOC_OWNERS_H
#define NEAP_SRC_MALLOC_OWNERS_H

#include "../core/atomic.h"
#include <neap/malloc.h>

typedef struct neap_scope_owner_ {
    alignas(NEAP_CACHE_LINE) uint32_t serial; ///< steps on as it dies, which makes its open scopes refuse
    uint32_t has_inner;                       ///< whether another owner's memory has been inside its own
    neap_region_ *region;                     ///< NULL once it is dead
    neap_heap *heap;                          ///< one of these two
    neap_arena *arena;
    bool is_shared, is_checked;

    // For a heap that takes one thread at a time. Threads are known by thread_number.
    uint32_t lock;              ///< keeps `home` as it is
    alignas(8) uint64_t home;   ///< the thread that last began a scope on it
    alignas(8) uint64_t holder; ///< of the lock
    alignas(8) uint64_t queue;  ///< a list of the blocks that other threads have freed
} scope_owner;

/// A scope on one of the two. If the allocator has no memory, or the table no room, the scope refuses all.
neap_malloc_scope neap_owners_enter(neap_heap *heap, neap_arena *arena);

/// The innermost owner, dead or alive, whose memory holds this block; NULL if there is none. It takes no
/// lock.
scope_owner *neap_owners_find(const void *block);

/// Whether any owner's memory has ever been a block of the program's heap.
bool neap_owners_may_be_in_heap(void);

/// Forgets the owners whose memory starts in these bytes, which have been freed.
void neap_owners_forget(const void *bytes, size_t size);

/// Forgets the owners that had any of these bytes, which have been newly mapped.
void neap_owners_note_mapping(const void *bytes, size_t size);

/// Any thread may queue a block. The thread that may call the heap frees them.
void neap_owner_queue(scope_owner *owner, void *block);
void neap_owner_free_queue(scope_owner *owner);

/// For a fork, before the heap's lock.
void neap_owners_hold(void);
void neap_owners_release(void);

#endif
