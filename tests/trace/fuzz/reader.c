// Takes each input as a whole file, and again as the columns of a chunk, to get past the checksum.
#include "trace/reader.h"
#include "../support/describe.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static trace_reader *open_input(const uint8_t *bytes, size_t size) {
    return trace_open_stream(fmemopen((void *)bytes, size, "r"), "FILE", NULL);
}

// A program's own trace has no checksum, so changes to one reach the matching of addresses. Whatever they
// are, the events must keep the promises of reader.h.
static void read_all_reporters(const uint8_t *bytes, size_t size) {
    g_autoptr(trace_choice) choice = trace_choice_new("*", false);
    g_autoptr(trace_reader) learner = open_input(bytes, size), reader = open_input(bytes, size);
    if (!reader)
        return;
    trace_choice_learn(choice, learner);
    trace_choose(reader, choice);
    g_autoptr(GByteArray) is_live = g_byte_array_new();
    for (trace_event event; trace_next(reader, &event, NULL);) {
        if (event.kind == TRACE_FRAME)
            continue;
        if (event.kind == TRACE_ALLOC && event.block == is_live->len)
            g_byte_array_append(is_live, &(uint8_t){false}, 1);
        if (event.block >= is_live->len || is_live->data[event.block] != (event.kind != TRACE_ALLOC) ||
            event.stack >= trace_get_info(reader)->stack_count)
            abort();
        is_live->data[event.block] = event.kind != TRACE_FREE;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_free(describe(bytes, size));
    read_all_reporters(bytes, size);

    // Byte i goes to one of the columns in turn, so that every column has something to give.
    g_autofree uint8_t *dealt = g_malloc(COLUMN_COUNT * size + 1);
    column columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        columns[i].begin = columns[i].end = dealt + i * size;
    for (size_t i = 0; i < size; i++) {
        size_t name = i % 16 >= 14 ? COLUMN_OVERFLOWS + i % 2 : MIN(i % 16, COLUMN_DETAILS);
        *columns[name].end++ = name == COLUMN_RECORDS ? bytes[i] % (RECORD_KERNEL_EVENTS + 2) : bytes[i];
    }
    g_free(describe_columns(columns));
    return 0;
}
