// The numbers of docs/trace-format.md, and the encoding that a program's own trace shares with `neap record`.
#ifndef NEAP_SRC_TRACE_ENCODING_H
#define NEAP_SRC_TRACE_ENCODING_H

#include "../os/recorder_hook.h"
#include <neap/detail/bytes.h>

#define FORMAT_MAGIC "\x89NEAP\r\n\x1a"
#define GENERAL_HEAP "malloc"

enum { FORMAT_VERSION = 2, MAGIC_SIZE = 8, MAX_NUMBER_SIZE = 10 };

/// Values of one kind lie together, where they compress best.
typedef enum {
    COLUMN_RECORDS,
    COLUMN_STACKS,
    COLUMN_SIZES,
    COLUMN_BLOCKS,
    COLUMN_TIMES,
    COLUMN_DETAILS,
    COLUMN_OVERFLOWS, ///< the first that a chunk may lack
    COLUMN_USAGE,
    COLUMN_REPORTS,
    COLUMN_COUNT
} column_name;

typedef enum {
    RECORD_ALLOC,
    RECORD_ALIGNED_ALLOC,
    RECORD_RESIZE,
    RECORD_FREE,
    RECORD_FRAME,
    RECORD_THREAD,
    RECORD_STACK,
    RECORD_MODULE,
    RECORD_ALLOCATOR,
    RECORD_ARGUMENT,
    RECORD_END, ///< the last of version 1
    RECORD_GAP,
    RECORD_SHUTDOWN,
    RECORD_OVERFLOW,
    RECORD_USAGE,
    RECORD_FAULTS,
    RECORD_KERNEL_EVENTS,
    RECORD_REPORTER = 32,
    RECORD_REPORTED_ALLOC, ///< this and the next five are in the order of neap_report_kind
    RECORD_REPORTED_RESIZE,
    RECORD_REPORTED_FREE,
    RECORD_REPORTED_RANGE,
    RECORD_MARKER,
    RECORD_PARENT,
    RECORD_SAMPLE,
    RECORD_FIRST_VITAL = 128, ///< to skip a record from here up is to miss heap calls or frames
    RECORD_OWN_TRACE = RECORD_FIRST_VITAL + RECORD_REPORTER
} record_kind;

// Each of these writes at `at`, and returns the end of what it wrote.

static inline unsigned char *encode_number(unsigned char *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *at++ = (unsigned char)(number | 0x80);
    *at = (unsigned char)number;
    return at + 1;
}

static inline unsigned char *encode_text(unsigned char *at, const char *text, size_t length) {
    at = encode_number(at, length);
    memcpy(at, text, length);
    return at + length;
}

/// An address is its distance from the last one, with the sign in the lowest bit.
static inline unsigned char *encode_address(unsigned char *at, uint64_t *last, uint64_t address) {
    uint64_t distance = address - *last;
    *last = address;
    return encode_number(at, distance << 1 ^ (0 - (distance >> 63)));
}

static inline uint64_t decode_address(uint64_t *last, uint64_t number) {
    return *last += number >> 1 ^ (0 - (number & 1));
}

static inline bool is_about_blocks(const neap_report *report) {
    return report->kind <= REPORT_FREE_RANGE;
}

static inline bool takes_stack(const neap_report *report) {
    return report->kind <= REPORT_RESIZE;
}

static inline record_kind record_of_report(const neap_report *report) {
    return (record_kind)(RECORD_REPORTED_ALLOC + report->kind);
}

/// The values of a report that is about blocks.
static inline unsigned char *encode_blocks(unsigned char *at, uint64_t *last_address,
                                           const neap_report *report, uint32_t reporter, uint32_t stack) {
    at = encode_number(at, reporter);
    if (takes_stack(report))
        at = encode_number(at, stack);
    if (report->kind == REPORT_RESIZE)
        at = encode_address(at, last_address, report->old);
    at = encode_address(at, last_address, report->block);
    return report->kind == REPORT_FREE ? at : encode_number(at, report->size);
}

/// The values of a marker or a parent, whose names have been cut.
static inline unsigned char *encode_names(unsigned char *at, const neap_report *report) {
    at = encode_text(at, report->name, neap_text_length_(report->name));
    if (report->kind == REPORT_MARKER)
        return at;
    return encode_number(encode_text(at, report->parent, neap_text_length_(report->parent)), report->size);
}

#endif
