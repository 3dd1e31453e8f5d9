// The program's malloc. Link the executable with neap::malloc (pkg-config: neap-malloc), and neap serves
// malloc, free and every operator new and delete; on Windows, the operators alone. That takes no call from
// this header, which is for limits, statistics and scopes. Any thread may make these calls.
#ifndef NEAP_MALLOC_H
#define NEAP_MALLOC_H

#include <neap/arena.h>
#include <neap/heap.h>

NEAP_BEGIN_C_

/// From now on malloc refuses a request that would take more than `max` bytes from the system in all, and
/// says so the first time. 0 is no limit. This overrules the variable NEAP_MALLOC_MAX.
NEAP_API_ void neap_malloc_set_max(size_t max);

/// Makes the heap's first `size` bytes resident now, and keeps them so. With 0, malloc starts no thread, and
/// so neither prepares pages nor gives them back. NEAP_BAD_ARGUMENT if `size` is above the maximum, and
/// NEAP_NO_MEMORY if the system refuses. This overrules the variable NEAP_MALLOC_RESIDENT.
NEAP_API_ neap_result neap_malloc_set_resident(size_t size);

/// The whole program's blocks, except those of scopes. `capacity` is the maximum, if there is one.
NEAP_API_ neap_stats neap_malloc_stats(void);
NEAP_API_ neap_probe neap_malloc_probe(void);

// ---- Scopes ----------------------------------------------------------------------------------------------
// Between a begin and its end, this thread's malloc and new take their blocks from the given allocator, and
// fail when it is full. Any thread may free them, also after the end. Scopes nest, and end in reverse order.
// Destroy an allocator that has been in a scope before its struct or its memory is put to another use.
//
// If the allocator's fallback is neap_libc_allocator() or a heap, what does not fit comes from there, and
// lasts until it is freed. With any other fallback, the scope refuses every request and says why.

/// What a scope's end needs: where the thread's blocks came from before.
typedef struct neap_malloc_scope {
    struct neap_scope_owner_ *owner;
    uint32_t serial;
} neap_malloc_scope;

/// Begins a scope on a heap. One without NEAP_SHARED or NEAP_LOCKED now belongs to this thread, until another
/// begins a scope on it. Other threads' frees wait for this thread's next malloc or free on it, or for a
/// reset. NULL means the program's own heap, for what must outlive an outer scope.
NEAP_API_ neap_malloc_scope neap_malloc_begin_heap(neap_heap *heap);

/// Begins a scope on an arena. Each block takes 16 bytes more than its size, and free gives nothing back:
/// rewind or reset the arena.
NEAP_API_ neap_malloc_scope neap_malloc_begin_arena(neap_arena *arena);

NEAP_API_ void neap_malloc_end(neap_malloc_scope scope);

NEAP_END_C_
#endif
