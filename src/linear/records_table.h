// The state of records, and the entries of their table. In memory and packed, an entry is two little-endian
// fields of 2 or 4 bytes each.
#ifndef NEAP_SRC_LINEAR_RECORDS_TABLE_H
#define NEAP_SRC_LINEAR_RECORDS_TABLE_H

#include "../core/atomic.h"
#include <neap/records.h>

/// neap_records.state, taken apart.
typedef struct {
    uint64_t top;
    uint32_t count;
    unsigned align_log; // of the largest alignment
} records_state;

static inline records_state records_state_of(uint64_t word) {
    return (records_state){
        .top = word >> NEAP_RECORDS_TOP_AT_,
        .count = (uint32_t)(word >> NEAP_RECORDS_ALIGN_BITS_) & ((1U << NEAP_RECORDS_COUNT_BITS_) - 1),
        .align_log = (unsigned)word & ((1U << NEAP_RECORDS_ALIGN_BITS_) - 1),
    };
}

static inline uint64_t records_word_of(records_state state) {
    return (state.top << NEAP_RECORDS_COUNT_BITS_ | state.count) << NEAP_RECORDS_ALIGN_BITS_ |
           state.align_log;
}

static inline records_state records_state_now(const neap_records *records) {
    return records_state_of(load_relaxed_u64(&records->state));
}

enum { RECORDS_NARROW = 2, RECORDS_WIDE = 4 };

static inline void record_store_pair(unsigned char *at, size_t width, size_t first, size_t second) {
    if (width == RECORDS_NARROW) {
        neap_records_store_u32_(at, (uint32_t)(first | second << 16));
    } else {
        neap_records_store_u32_(at, (uint32_t)first);
        neap_records_store_u32_(at + 4, (uint32_t)second);
    }
}

/// Where a record lies. A removed one is all zeros.
typedef struct {
    size_t offset, size, align;
} record_entry;

static inline unsigned char *record_entry_at(const neap_records *records, uint32_t index) {
    return records->region.base + records->region.size - ((size_t)index + 1) * 2 * records->width;
}

// In memory, the first field is twice the offset plus the alignment. As the offset is a multiple of the
// alignment, that is the field's lowest set bit.

static inline record_entry record_entry_decode(const unsigned char *at, size_t width) {
    neap_records_pair_ pair = neap_records_load_pair_(at, width);
    uint32_t align = pair.first & (0U - pair.first);
    return (record_entry){(pair.first - align) / 2, pair.second, align};
}

static inline record_entry record_entry_load(const neap_records *records, uint32_t index) {
    return record_entry_decode(record_entry_at(records, index), records->width);
}

/// All zeros for an index that has not been given out.
static inline record_entry record_entry_find(const neap_records *records, uint32_t index) {
    return index < records_state_now(records).count ? record_entry_load(records, index) : (record_entry){0};
}

static inline void record_entry_store(const neap_records *records, uint32_t index, record_entry entry) {
    record_store_pair(record_entry_at(records, index), records->width, 2 * entry.offset + entry.align,
                      entry.size);
}

static inline bool record_is_live(record_entry entry) {
    return entry.align != 0;
}

/// The first multiple of `align` at or above `offset`, in 64 bits, where no sum of a buffer's sizes
/// overflows.
static inline uint64_t record_offset_from(uint64_t offset, size_t align) {
    return offset + padding_for((uintptr_t)offset, align);
}

#endif
