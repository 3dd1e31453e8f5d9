// A heap's whole answer to a call: the lock and the checks, then heap_blocks.h, and if that has no room the
// threads' caches, the handler and the fallback. Addresses here are the program's.
#ifndef NEAP_SRC_FIT_HEAP_REQUESTS_H
#define NEAP_SRC_FIT_HEAP_REQUESTS_H

#include <neap/heap.h>

/// The public alloc, free and resize, past any thread's cache.
void *neap_requests_alloc(neap_heap *heap, size_t size, size_t align);
void neap_requests_free(neap_heap *heap, void *block);
void *neap_requests_resize(neap_heap *heap, void *block, size_t new_size, size_t align);

/// The same, through the calling thread's cache if the heap has caches.
void *neap_requests_alloc_cached(neap_heap *heap, size_t size, size_t align);
void neap_requests_free_cached(neap_heap *heap, void *block);

#endif
