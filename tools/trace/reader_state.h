// What the two files of the reader share.
#ifndef NEAP_TOOLS_TRACE_READER_STATE_H
#define NEAP_TOOLS_TRACE_READER_STATE_H

#include "chunk.h"
#include "matcher.h"

#include <string.h>

typedef struct {
    block_matcher *matcher;
    GArray *events; // those of the last record, of which `given` have been handed on
    uint32_t given;
    uint64_t last_address;
    GArray *reporters, *markers, *members;
    GArray *samples; // for the next frame
    GHashTable *member_places;
} reported_state;

struct trace_reader {
    chunk_source source;
    uint64_t file_size; // 0 if not known
    column columns[COLUMN_COUNT];
    const char *fault; // what is wrong with this chunk; from then on every number read is 0
    bool ended;
    trace_info info;
    GStringChunk *texts;
    GPtrArray *command;
    GArray *modules, *stacks, *allocators; // of trace_module, trace_stack and trace_sample
    GArray *gaps;                          // of trace_gap
    GPtrArray *slabs;                      // hold the stacks' places
    trace_place *next_place;
    uint32_t places_left;
    bool skipped_vital_record, skips_stacks;
    uint32_t thread, thread_count;
    uint64_t frame_count;
    trace_frame frame;
    uint64_t resident_bytes, cpu_ns; // for the next frame
    GArray *faults, *next_faults;    // of trace_faults, for `frame` and for the next
    trace_sample samples[TRACE_MAX_ALLOCATORS];
    struct {
        uint64_t frame_count, count, peak;
    } overflows[TRACE_MAX_ALLOCATORS]; // of each sample, if it is for the frame that makes this count
    block_numbers numbers;
    bool gives_heap; // the events are those of the heap calls that `neap record` saw
    reported_state reports;
};

static inline uint64_t refuse(trace_reader *reader, const char *fault) {
    if (!reader->fault)
        reader->fault = fault;
    memset(reader->columns, 0, sizeof reader->columns);
    return 0;
}

static __attribute__((noinline, unused)) uint64_t get_long_number(trace_reader *reader, column *from) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && from->begin != from->end; shift += 7) {
        uint8_t byte = *from->begin++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return refuse(reader, "has a number with no end");
}

static inline uint64_t get_number(trace_reader *reader, column_name name) {
    column *from = &reader->columns[name];
    if ((uintptr_t)from->end - (uintptr_t)from->begin < 2)
        return get_long_number(reader, from);
    unsigned low = from->begin[0], high = from->begin[1];
    if (low & high & 0x80)
        return get_long_number(reader, from);
    unsigned has_high = low >> 7; // as often as not, so it gets no branch
    from->begin += 1 + has_high;
    return (low & 0x7f) | (high << 7) * has_high;
}

static inline uint32_t get_below(trace_reader *reader, column_name name, uint64_t limit) {
    uint64_t number = get_number(reader, name);
    return (uint32_t)(number < limit ? number : refuse(reader, "has a number out of range"));
}

// ---- read_reports.c --------------------------------------------------------------------------------------

void reported_state_init(reported_state *reports, trace_info *info);
void reported_state_clear(reported_state *reports);

/// False for a record that is not one of its own.
bool read_reported_record(trace_reader *reader, unsigned kind);

/// For the frame that has just been read.
void add_reported_samples(trace_reader *reader);

#endif
