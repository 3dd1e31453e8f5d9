// Writes and reads the format of docs/records-format.md: a header, the records, and their table.
#include <neap/records.h>

#include "records_table.h"
#include <neap/detail/bytes.h>

// The header starts with these bytes, then has the width, and then two fields: the count and the whole size.
static const unsigned char packed_signature[] = {'n', 'r', 1};

enum { PACKED_WIDTH_AT = sizeof packed_signature, PACKED_FIELDS_AT };

static size_t packed_header_size(size_t width) {
    return PACKED_FIELDS_AT + 2 * width;
}

// ---- Writing ---------------------------------------------------------------------------------------------

typedef struct {
    size_t width, size;
} packed_shape;

static uint64_t packed_size_at(const neap_records *records, size_t width) {
    records_state state = records_state_now(records);
    uint64_t end = packed_header_size(width);
    if (state.align_log == 0) { // no padding, so no record waits for the end of the one before
        for (uint32_t i = 0; i < state.count; i++)
            end += record_entry_load(records, i).size;
    } else {
        for (uint32_t i = 0; i < state.count; i++) {
            record_entry entry = record_entry_load(records, i);
            if (record_is_live(entry))
                end = record_offset_from(end, entry.align) + entry.size;
        }
    }
    return end + (uint64_t)state.count * 2 * width;
}

static packed_shape packed_shape_of(const neap_records *records) {
    uint64_t size = packed_size_at(records, RECORDS_NARROW);
    if (size <= UINT16_MAX)
        return (packed_shape){RECORDS_NARROW, (size_t)size};
    return (packed_shape){RECORDS_WIDE, (size_t)packed_size_at(records, RECORDS_WIDE)};
}

// Records that touch both in the buffer and in the output, and so are copied together.
typedef struct {
    size_t from, to, size;
} packed_run;

static void packed_copy(unsigned char *out, const unsigned char *base, packed_run run) {
    if (run.size != 0)
        memcpy(out + run.to, base + run.from, run.size);
}

static void packed_write(const neap_records *records, unsigned char *out, packed_shape shape) {
    uint32_t count = records_state_now(records).count;
    memcpy(out, packed_signature, sizeof packed_signature);
    out[PACKED_WIDTH_AT] = (unsigned char)shape.width;
    record_store_pair(out + PACKED_FIELDS_AT, shape.width, count, shape.size);

    const unsigned char *base = records->region.base;
    size_t width = records->width, entry_at = records->region.size;
    unsigned char *end = out + shape.size;
    packed_run run = {.to = packed_header_size(shape.width)};
    for (unsigned char *at = end - (size_t)count * 2 * shape.width; at < end; at += 2 * shape.width) {
        entry_at -= 2 * width;
        record_entry entry = record_entry_decode(base + entry_at, width);
        if (!record_is_live(entry)) {
            record_store_pair(at, shape.width, 0, 0);
            continue;
        }
        size_t offset = run.to + run.size, padding = padding_for(offset, entry.align);
        if (NEAP_UNLIKELY_(padding != 0 || entry.offset != run.from + run.size)) {
            packed_copy(out, base, run);
            memset(out + offset, 0, padding);
            offset += padding;
            run = (packed_run){entry.offset, offset, 0};
        }
        run.size += entry.size;
        record_store_pair(at, shape.width, offset, entry.size);
    }
    packed_copy(out, base, run);
}

static bool packed_overlaps(const neap_region_ *region, const void *out, size_t size) {
    uintptr_t base = (uintptr_t)region->base, start = (uintptr_t)out;
    return start - base < region->size || base - start < size;
}

size_t neap_records_packed_size(const neap_records *records) {
    return packed_shape_of(records).size;
}

neap_result neap_records_pack(const neap_records *records, void *out, size_t out_size, size_t *written) {
    packed_shape shape = packed_shape_of(records);
    if (written)
        *written = 0;
    if (shape.size > out_size)
        return NEAP_NO_MEMORY;
    if (!out || packed_overlaps(&records->region, out, shape.size))
        return NEAP_BAD_ARGUMENT;
    packed_write(records, out, shape);
    if (written)
        *written = shape.size;
    return NEAP_OK;
}

// ---- Reading ---------------------------------------------------------------------------------------------

static bool packed_read_header(neap_records_view *view, const unsigned char *bytes, size_t size) {
    if (!bytes || size < PACKED_FIELDS_AT || memcmp(bytes, packed_signature, sizeof packed_signature) != 0)
        return false;
    uint32_t width = bytes[PACKED_WIDTH_AT];
    if ((width != RECORDS_NARROW && width != RECORDS_WIDE) || size < packed_header_size(width))
        return false;
    neap_records_pair_ header = neap_records_load_pair_(bytes + PACKED_FIELDS_AT, width);
    uint32_t count = header.first;
    uint64_t table_size = (uint64_t)count * 2 * width;
    if (header.second != size || table_size > size - packed_header_size(width))
        return false;
    *view = (neap_records_view){bytes, bytes + (size - (size_t)table_size), count, width};
    return true;
}

// Ends never fall, so if the last is where the table starts, none is beyond. Any other count fails that test.
static inline bool packed_table_is_sound(const neap_records_view *view, size_t width) {
    uint64_t end = packed_header_size(width);
    for (size_t i = 0; i < view->count; i++) {
        neap_records_pair_ entry = neap_records_load_pair_(view->table + i * 2 * width, width);
        if (NEAP_LIKELY_(entry.first >= end))
            end = (uint64_t)entry.first + entry.second;
        else if (entry.first != 0 || entry.second != 0)
            return false;
    }
    return end == (uintptr_t)view->table - (uintptr_t)view->bytes;
}

neap_result neap_records_open(neap_records_view *view, const void *bytes, size_t size) {
    if (packed_read_header(view, bytes, size) &&
        (view->width == RECORDS_NARROW ? packed_table_is_sound(view, RECORDS_NARROW)
                                       : packed_table_is_sound(view, RECORDS_WIDE)))
        return NEAP_OK;
    *view = (neap_records_view){0};
    return NEAP_BAD_DATA;
}

const void *neap_records_view_next(const neap_records_view *view, uint32_t *index, size_t *size) {
    const void *record;
    while (!(record = neap_records_view_get(view, *index, size)) && *index < view->count)
        ++*index;
    return record;
}

neap_result neap_records_view_read(const neap_records_view *view, uint32_t index, void *out, size_t out_size,
                                   size_t *size) {
    size_t length;
    const void *record = neap_records_view_get(view, index, &length);
    if (size)
        *size = length;
    if (!record)
        return NEAP_BAD_ARGUMENT;
    if (length > out_size)
        return NEAP_NO_MEMORY;
    if (length > 0)
        memcpy(out, record, length);
    return NEAP_OK;
}
