// What the pool's two subjects, for one thread and shared, have in common.
#ifndef NEAP_TESTS_POOL_SUBJECT_H
#define NEAP_TESTS_POOL_SUBJECT_H

#include "conformance/subject.h"

#include <neap/pool.h>

DEFINE_SUBJECT_BASICS(pool);
DEFINE_SUBJECT_OWNS(pool);

static size_t bytes(void) {
    return neap_pool_bytes(neap_layout_of(ITEM_SIZE, ITEM_ALIGN), SUBJECT_ITEMS);
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    (void)size, (void)align;
    granted->address = neap_pool_alloc(self);
    return granted->address != NULL;
}

static void free_item(void *self, grant item) {
    neap_pool_free(self, item.address);
}

static neap_allocator allocator(void *self) {
    return neap_pool_allocator(self);
}

#define POOL_SUBJECT                                                                                         \
    SUBJECT_BASICS(pool), .owns = owns, .bytes = bytes, .alloc = alloc, .free = free_item,                   \
                          .allocator = allocator

#endif
