// What the tests of records share.
#ifndef NEAP_TESTS_RECORDS_HELPERS_H
#define NEAP_TESTS_RECORDS_HELPERS_H

#include "support/fixtures.h"

#include <neap/records.h>

static inline void init_records(neap_records *records, size_t size) {
    require_ok(neap_records_init(records, &(neap_desc){.size = size}));
}

/// A record that must be granted, with every byte set to `fill`.
static inline unsigned char *add_filled(neap_records *records, size_t size, size_t align, int fill) {
    void *record = neap_records_add(records, size, align, NULL);
    require(record);
    return memset(record, fill, size);
}

/// Whether a record is live, and is `size` bytes of `fill` at a multiple of `align`.
static inline bool holds(const neap_records *records, uint32_t index, size_t size, size_t align, int fill) {
    size_t found;
    const void *record = neap_records_get(records, index, &found);
    return record && found == size && neap_is_aligned(record, align) && is_filled_with(record, size, fill);
}

#endif
