// What the heap's subjects, for one thread, locked and shared, have in common.
#ifndef NEAP_TESTS_HEAP_SUBJECT_H
#define NEAP_TESTS_HEAP_SUBJECT_H

#include "conformance/subject.h"

#include <neap/heap.h>

DEFINE_SUBJECT_BASICS(heap);
DEFINE_SUBJECT_OWNS(heap);

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    granted->address = neap_heap_alloc(self, size, align);
    return granted->address != NULL;
}

static void free_block(void *self, grant block) {
    neap_heap_free(self, block.address);
}

static bool resize(void *self, grant *block, size_t new_size, size_t align) {
    block->address = neap_heap_resize(self, block->address, new_size, align);
    return block->address != NULL;
}

static neap_allocator allocator(void *self) {
    return neap_heap_allocator(self);
}

#define HEAP_SUBJECT                                                                                         \
    SUBJECT_BASICS(heap), .owns = owns, .alloc = alloc, .free = free_block, .resize = resize,                \
                          .allocator = allocator

#endif
