// All that a thread's cache does not settle. A block lies in one of three places:
//
//     the program's heap (pages.h)    a giant (giants.h)    a scope's heap or arena (scopes.h)
//
// A refusal returns NULL and sets errno to ENOMEM. Nothing else changes errno.
#ifndef NEAP_SRC_MALLOC_BLOCKS_H
#define NEAP_SRC_MALLOC_BLOCKS_H

#include <neap/common.h>

/// `align` is a power of two.
void *neap_malloc_alloc(size_t size, size_t align);
void *neap_malloc_alloc_zeroed(size_t size);

void neap_malloc_free(void *block);

/// `block` is not NULL, and `size` is not 0.
void *neap_malloc_resize(void *block, size_t size);

size_t neap_malloc_size(const void *block);

/// Gives back now all that the keeper would in time. Returns whether that was anything.
bool neap_malloc_trim(void);

#endif
