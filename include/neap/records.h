// Records: blocks of any size in one fixed buffer, numbered from 0, which can be packed to send or save.
//
// They lie upward from the start of the buffer in the order of their indices, and their table grows down from
// its end. Threads may add at once, and meanwhile call count, top and stats, and get a record whose add
// happened before: their own, or one handed over through a lock or a queue. Every other call needs the adds
// to be over, as after a join.
#ifndef NEAP_RECORDS_H
#define NEAP_RECORDS_H

#include <neap/detail/bytes.h>
#include <neap/detail/region.h>

NEAP_BEGIN_C_

typedef struct neap_records {
    alignas(8) uint64_t state; // the top, the count and the largest alignment, which change together
    size_t inline_size;        // the buffer's, if it is narrow, unchecked and for one thread; otherwise 0
    uint64_t failures, refused_bytes; // bytes refused since the last reset
    uint64_t allocs;                  // less the current count
    uint64_t peak, wanted;            // as of the last time that the top fell
    size_t width;                     // of each of an entry's two fields
    size_t align;                     // the buffer's own
    neap_region_ region;
} neap_records;

/// Packed records that have been checked. It points into their bytes, owns nothing, and may be copied.
typedef struct neap_records_view {
    const unsigned char *bytes, *table;
    uint32_t count, width;
} neap_records_view;

/// The largest `desc->size`: 2 GiB.
#define NEAP_RECORDS_MAX_SIZE 0x80000000U

/// Needs `desc->size`, and takes NEAP_ONE_THREAD. In a size of up to 32 KiB, each record costs 4 bytes beside
/// its own, and 8 are set aside for the packed header. In a larger size these are 8 and 16. If the largest
/// alignment is more than the header, that much is set aside instead.
NEAP_API_ neap_result neap_records_init(neap_records *records, const neap_desc *desc);
NEAP_API_ void neap_records_destroy(neap_records *records);

/// Removes every record, and numbers from 0 again. Keeps the memory and the peak. Constant time.
NEAP_API_ void neap_records_reset(neap_records *records);

/// Adds a record of `size` uninitialised bytes at a multiple of `align`, returns it, and sets `*index` unless
/// that is NULL. Returns NULL if it does not fit, or if `align` is no power of two or is above the buffer's
/// own alignment. That is a page for OS pages, 16 for a parent's block, and for your own buffer whatever its
/// address has. Constant time, and lock-free.
static inline void *neap_records_add(neap_records *records, size_t size, size_t align, uint32_t *index);

/// Returns a record and sets `*size` unless that is NULL; NULL and 0 if it was removed or never added.
/// Constant time.
NEAP_API_ void *neap_records_get(const neap_records *records, uint32_t index, size_t *size);

/// Moves `*index` up to the first live record at or after it, and gets that record; NULL if there is none.
///
///     for (uint32_t i = 0; (record = neap_records_next(&records, &i, &size)); i++)
NEAP_API_ void *neap_records_next(const neap_records *records, uint32_t *index, size_t *size);

/// How many indices have been given out since the last reset, those of removed records included.
NEAP_API_ uint32_t neap_records_count(const neap_records *records);

/// The offset from which the next record is placed.
NEAP_API_ size_t neap_records_top(const neap_records *records);

/// Removes a record, or returns false if there is none. Its bytes can be reused after the next compact, and
/// its index after the next reset. Constant time.
NEAP_API_ bool neap_records_remove(neap_records *records, uint32_t index);

/// Gives a record a new size and alignment, keeps its index and first bytes, and returns it. Later records
/// that are in the way move up, so get them again. Returns NULL and changes nothing if there is no such
/// record or no room above it. O(n) in the bytes that move.
NEAP_API_ void *neap_records_resize(neap_records *records, uint32_t index, size_t new_size, size_t align);

/// Slides the live records down over the gaps. Each keeps its index and its alignment. O(n).
NEAP_API_ void neap_records_compact(neap_records *records);

/// Whether the address lies in its memory, in use or not.
NEAP_API_ bool neap_records_owns(const neap_records *records, const void *address);

/// `used` is the size of buffer that the records need: the top, the table and what is kept for the header.
NEAP_API_ neap_stats neap_records_stats(const neap_records *records);
NEAP_API_ neap_probe neap_records_probe(const neap_records *records);
NEAP_API_ bool neap_records_validate(const neap_records *records);

// ---- The packed form, which docs/records-format.md describes ---------------------------------------------

/// The bytes that neap_records_pack would write. O(n) in the records.
NEAP_API_ size_t neap_records_packed_size(const neap_records *records);

/// Writes the live records under their indices, with zeroed padding and no removed bytes. `desc->size` bytes
/// always suffice. Writes nothing and answers NEAP_NO_MEMORY if `out_size` is too small, or NEAP_BAD_ARGUMENT
/// if `out` is NULL or overlaps the records' buffer. Sets `*written` unless that is NULL.
NEAP_API_ neap_result neap_records_pack(const neap_records *records, void *out, size_t out_size,
                                        size_t *written);

/// Checks exactly `size` packed bytes at any address, and copies nothing. O(n) in the records.
/// They must not change while the view is in use. NEAP_BAD_DATA leaves a view of no records.
NEAP_API_ neap_result neap_records_open(neap_records_view *view, const void *bytes, size_t size);

/// These work as count, get and next above do. A record is aligned only if the sender aligned it and `bytes`
/// is aligned too.
static inline uint32_t neap_records_view_count(const neap_records_view *view);
static inline const void *neap_records_view_get(const neap_records_view *view, uint32_t index, size_t *size);
NEAP_API_ const void *neap_records_view_next(const neap_records_view *view, uint32_t *index, size_t *size);

/// Copies a record to `out`, and sets `*size` as get does. Copies nothing and answers NEAP_BAD_ARGUMENT if
/// there is no such record, or NEAP_NO_MEMORY if it is longer than `out_size`.
NEAP_API_ neap_result neap_records_view_read(const neap_records_view *view, uint32_t index, void *out,
                                             size_t out_size, size_t *size);

// ---- Inline paths ----------------------------------------------------------------------------------------

// Two little-endian fields of `width` bytes each, which is 2 or 4.
typedef struct {
    uint32_t first, second;
} neap_records_pair_;

static inline uint32_t neap_records_load_u32_(const unsigned char *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline void neap_records_store_u32_(unsigned char *at, uint32_t word) {
    unsigned char bytes[] = {(unsigned char)word, (unsigned char)(word >> 8), (unsigned char)(word >> 16),
                             (unsigned char)(word >> 24)};
    memcpy(at, bytes, sizeof bytes);
}

static inline neap_records_pair_ neap_records_load_pair_(const unsigned char *at, size_t width) {
    uint32_t word = neap_records_load_u32_(at);
    neap_records_pair_ halves = {word & 0xFFFF, word >> 16};
    if (width != 2) {
        halves.first = word;
        halves.second = neap_records_load_u32_(at + 4);
    }
    return halves;
}

// The state has the logarithm of the largest alignment in its low bits, then the count, then the top.
#define NEAP_RECORDS_ALIGN_BITS_ 5
#define NEAP_RECORDS_COUNT_BITS_ 28
#define NEAP_RECORDS_TOP_AT_ (NEAP_RECORDS_ALIGN_BITS_ + NEAP_RECORDS_COUNT_BITS_)

NEAP_API_ void *neap_records_add_slow_(neap_records *records, size_t size, size_t align, uint32_t *index);

// For a packet, whose entries are 4 bytes. The last few bytes and each new largest alignment go out of line.
static inline void *neap_records_add(neap_records *records, size_t size, size_t align, uint32_t *index) {
    size_t capacity = records->inline_size;
    if (NEAP_UNLIKELY_(size >= capacity))
        return neap_records_add_slow_(records, size, align, index);
    uint64_t state = records->state;
    size_t largest = (size_t)1 << (state & ((1U << NEAP_RECORDS_ALIGN_BITS_) - 1));
    size_t top = (size_t)(state >> NEAP_RECORDS_TOP_AT_), offset = neap_align_up(top, align);
    uint32_t count = (uint32_t)state >> NEAP_RECORDS_ALIGN_BITS_;
    size_t table = 4 * ((size_t)count + 1);
    if (NEAP_UNLIKELY_(!neap_is_power_of_two(align) || align > largest ||
                       offset + size + table + 8 + largest > capacity))
        return neap_records_add_slow_(records, size, align, index);
    unsigned char *base = records->region.base;
    neap_records_store_u32_(base + capacity - table, (uint32_t)((2 * offset + align) | size << 16));
    records->state =
        state + ((uint64_t)(offset + size - top) << NEAP_RECORDS_TOP_AT_) + (1U << NEAP_RECORDS_ALIGN_BITS_);
    if (index)
        *index = count;
    return base + offset;
}

static inline uint32_t neap_records_view_count(const neap_records_view *view) {
    return view->count;
}

static inline const void *neap_records_view_get(const neap_records_view *view, uint32_t index, size_t *size) {
    neap_records_pair_ entry = {0, 0};
    if (NEAP_LIKELY_(index < view->count))
        entry = neap_records_load_pair_(view->table + (size_t)index * 2 * view->width, view->width);
    if (size)
        *size = entry.second;
    return entry.first != 0 ? view->bytes + entry.first : NULL;
}

NEAP_END_C_
#endif
