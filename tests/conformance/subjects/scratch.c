#include "conformance/subject.h"

#include <neap/scratch.h>

DEFINE_SUBJECT_BASICS(scratch);
DEFINE_SUBJECT_OWNS(scratch);

static size_t bytes(void) {
    return 2 * SUBJECT_BYTES;
}

static neap_result init(void *self, const neap_desc *desc) {
    return neap_scratch_init(self, desc);
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    neap_arena *result = neap_scratch_arena(self, NULL);
    granted->address = neap_arena_alloc(neap_scratch_arena(self, result), size, align);
    return granted->address != NULL;
}

const conformance_subject subject = {
    SUBJECT_BASICS(scratch), .owns = owns, .traits = OVERFLOWS | GRANTS_ITS_CAPACITY,
    .bytes = bytes,          .init = init, .alloc = alloc,
};
