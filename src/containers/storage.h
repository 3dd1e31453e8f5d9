// What arrays, strings and maps ask of their allocator.
#ifndef NEAP_SRC_CONTAINERS_STORAGE_H
#define NEAP_SRC_CONTAINERS_STORAGE_H

#include "../core/arithmetic.h"
#include <neap/detail/storage.h>
#include <neap/detail/window.h>

enum { FIRST_STORAGE_BYTES = 64 };

/// A size above PTRDIFF_MAX is not asked for, because an allocator might round it up past zero.
static inline void *storage_request(const neap_allocator *allocator, void *block, size_t old_size,
                                    size_t size, size_t align) {
    if (!allocator->resize || size > PTRDIFF_MAX)
        return NULL;
    return allocator->resize(allocator->self, block, old_size, size, align);
}

static inline size_t storage_next_capacity(size_t capacity, size_t needed, size_t item_size) {
    return max_size(needed, capacity != 0 ? 2 * capacity : FIRST_STORAGE_BYTES / item_size);
}

#endif
