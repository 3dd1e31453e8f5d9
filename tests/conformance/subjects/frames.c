#include "conformance/subject.h"

#include <neap/frames.h>

enum { WORKERS = 3, IN_FLIGHT = 2, FRAME = 4 };

DEFINE_SUBJECT_BASICS(frames);
DEFINE_SUBJECT_OWNS(frames);

static size_t bytes(void) {
    return neap_frames_bytes(WORKERS, IN_FLIGHT, SUBJECT_BYTES);
}

static neap_result init(void *self, const neap_desc *desc) {
    neap_result result = neap_frames_init(self, WORKERS, IN_FLIGHT, SUBJECT_BYTES, desc);
    neap_frames_begin(self, FRAME);
    return result;
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    neap_arena *arena = neap_frames_arena(self, FRAME, WORKERS - 1);
    granted->address = arena ? neap_arena_alloc(arena, size, align) : NULL;
    return granted->address != NULL;
}

const conformance_subject subject = {
    SUBJECT_BASICS(frames), .owns = owns, .traits = OVERFLOWS | GRANTS_ITS_CAPACITY,
    .bytes = bytes,         .init = init, .alloc = alloc,
};
