#include "conformance/subject.h"

#include <neap/cursor.h>

DEFINE_SUBJECT_BASICS(arena);
DEFINE_SUBJECT_OWNS(arena);

static neap_result init(void *self, const neap_desc *desc) {
    return neap_arena_init(self, desc);
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    neap_cursor cursor = neap_arena_cursor(self);
    granted->address = neap_cursor_alloc(&cursor, size, align);
    neap_cursor_close(&cursor);
    return granted->address != NULL;
}

const conformance_subject subject = {
    SUBJECT_BASICS(arena), .owns = owns,   .traits = OVERFLOWS | PACKS_A_BUFFER | GRANTS_ITS_CAPACITY,
    .init = init,          .alloc = alloc,
};
