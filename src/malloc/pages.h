// The program's heap, and the pages that it grows into.
//
//     base                                    top      mapped               capacity
//     | blocks and holes                       | ahead |  addresses only  ... | table of slabs |
//
// The heap is an ordinary one with NEAP_SHARED, whose parent grows it in place. Pages are mapped ahead of it
// in large steps, so most of its growth is only an entry in the budget.
#ifndef NEAP_SRC_MALLOC_PAGES_H
#define NEAP_SRC_MALLOC_PAGES_H

#include <neap/heap.h>

/// A heap of less than this stays on small pages, and has no keeper.
enum { SMALL_HEAP_BYTES = 4 << 20 };

#ifdef __ELF__
__attribute__((__visibility__("hidden")))
#endif
extern neap_heap neap_program_heap;

/// If the system has no addresses for the heap, it stays zeroed and refuses all.
void neap_pages_start(void);

static inline size_t offset_in_program_heap(const void *address) {
    return (uintptr_t)address - (uintptr_t)neap_program_heap.region.base;
}

static inline bool is_in_program_heap(const void *address) {
    return offset_in_program_heap(address) < neap_program_heap.region.size;
}

size_t neap_pages_mapped(void);

/// Maps the heap's first `size` bytes if it can, and returns how many are mapped.
size_t neap_pages_map(size_t size);

/// Makes mapped bytes resident, with the parts of the heap's tables that describe them.
bool neap_pages_prefault(size_t offset, size_t size);

/// The bytes at the heap's start that stay resident. The budget counts them, used or not.
size_t neap_pages_resident(void);
neap_result neap_pages_set_resident(size_t size);

/// For a fork, after the heap's lock.
void neap_pages_hold(void);
void neap_pages_release(void);

#endif
