// What the subjects of ranges, plain, locked and for a GPU, have in common.
#ifndef NEAP_TESTS_RANGES_SUBJECT_H
#define NEAP_TESTS_RANGES_SUBJECT_H

#include "conformance/subject.h"

#include <neap/ranges.h>

DEFINE_SUBJECT_BASICS(ranges);

enum { CAPACITY = 2 * SUBJECT_ITEMS };

#ifndef RANGES_BYTES
#define RANGES_BYTES neap_ranges_bytes
#endif

static size_t bytes(void) {
    return RANGES_BYTES(CAPACITY);
}

static bool alloc(void *self, size_t size, size_t align, grant *granted) {
    neap_range range = neap_ranges_alloc(self, size, align);
    granted->offset = range.offset;
    granted->handle = range.handle;
    return !neap_handle_is_null(range.handle);
}

static void free_range(void *self, grant range) {
    neap_ranges_free(self, range.handle);
}

static bool get(const void *self, grant *range) {
    return neap_ranges_get(self, range->handle, NULL) != NEAP_NO_OFFSET;
}

// Only a size of 0 is rounded.
#define RANGES_TRAITS (GIVES_OFFSETS | GRANTS_ITS_CAPACITY | ROUNDS_SIZES)
#define RANGES_SUBJECT SUBJECT_BASICS(ranges), .bytes = bytes, .alloc = alloc, .free = free_range, .get = get

#endif
