// What neap::malloc keeps for each thread, and the paths that malloc, free, new and delete inline.
//
// They test nothing but the thread's cache. Whatever else needs attention, such as a first call or an open
// scope, gives the thread a closed cache, so that every call goes to blocks.h.
#ifndef NEAP_SRC_MALLOC_THREAD_H
#define NEAP_SRC_MALLOC_THREAD_H

#include "../fit/heap_shared.h"
#include "../os/for_malloc/for_malloc.h"
#include "blocks.h"
#include <neap/malloc.h>

typedef struct {
    thread_cache *cache;     ///< for the inline paths
    thread_cache *own_cache; ///< NULL until it has one, and after its exit has begun
    neap_malloc_scope scope; ///< the innermost; its owner is NULL for the program's heap
    uint64_t number;         ///< 0 until thread_number is asked
    bool has_joined, is_starting, is_forking, is_reporting;
} malloc_thread;

#ifdef __ELF__
#pragma GCC visibility push(hidden)
#endif
extern thread_cache neap_closed_cache;

/// A number that no other thread has had.
uint64_t neap_number_thread(malloc_thread *thread);

#ifdef NEAP_OS_WINDOWS
malloc_thread *neap_find_malloc_thread(void);
#define THIS_THREAD neap_find_malloc_thread()
#else
// A thread's first use of any other kind of thread-local may call malloc.
extern _Thread_local malloc_thread neap_malloc_thread __attribute__((__tls_model__("initial-exec")));
#define THIS_THREAD (&neap_malloc_thread)
#endif
#ifdef __ELF__
#pragma GCC visibility pop
#endif

static inline uint64_t thread_number(malloc_thread *thread) {
    return thread->number != 0 ? thread->number : neap_number_thread(thread);
}

static inline void set_scope(malloc_thread *thread, neap_malloc_scope scope) {
    thread->scope = scope;
    thread->cache = thread->own_cache && !scope.owner ? thread->own_cache : &neap_closed_cache;
}

/// A block aligned to 16, or NULL if the slow path must find one.
static inline void *take_cached(size_t size) {
    return shared_heap_take(THIS_THREAD->cache, size);
}

static inline void *alloc_block(size_t size) {
    void *block = take_cached(size);
    return NEAP_LIKELY_(block) ? block : neap_malloc_alloc(size, ANY_TYPE_ALIGN);
}

static inline void *alloc_aligned_block(size_t size, size_t align) {
    return align <= ANY_TYPE_ALIGN ? alloc_block(size) : neap_malloc_alloc(size, align);
}

static inline void free_block(void *block) {
    if (NEAP_UNLIKELY_(!shared_heap_give(THIS_THREAD->cache, block)))
        neap_malloc_free(block);
}

/// Gives the thread its cache, if it can have one. Once is enough.
void neap_join_thread(malloc_thread *thread, neap_heap *heap);

#endif
