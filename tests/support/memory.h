// What the tests ask of the platform about memory. Where it cannot tell, the calling case does not apply.
#ifndef NEAP_TESTS_MEMORY_H
#define NEAP_TESTS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Never NULL. Windows has no aligned_alloc.
void *aligned_block(size_t size, size_t align);
void free_aligned_block(void *block);

size_t page_size(void);

/// How much of the `size` bytes from the page at `start` is in memory.
size_t resident_bytes(void *start, size_t size);

/// Whether the page is reserved or committed.
bool is_mapped(void *page);

#ifdef __cplusplus
}
#endif
#endif
