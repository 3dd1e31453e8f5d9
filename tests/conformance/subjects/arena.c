#include "conformance/subject.h"

#include <neap/arena.h>

DEFINE_SUBJECT_BASICS(arena);
DEFINE_SUBJECT_OWNS(arena);

static neap_result init(void *self, const neap_desc *desc) {
    return neap_arena_init(self, desc);
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    granted->address = neap_arena_alloc(self, size, align);
    return granted->address != NULL;
}

static bool resize(void *self, grant *block, size_t new_size, size_t align) {
    block->address = neap_arena_resize(self, block->address, block->size, new_size, align);
    return block->address != NULL;
}

static neap_allocator allocator(void *self) {
    return neap_arena_allocator(self);
}

const conformance_subject subject = {
    SUBJECT_BASICS(arena),  .owns = owns,   .traits = OVERFLOWS | PACKS_A_BUFFER | GRANTS_ITS_CAPACITY,
    .init = init,           .alloc = alloc, .resize = resize,
    .allocator = allocator,
};
