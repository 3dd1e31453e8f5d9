// A program's own trace on its way out: a ring of chunks, which the program's threads fill under one lock and
// a thread of neap's writes. Where there are no threads, whoever fills a chunk writes it.
#ifndef NEAP_SRC_TRACE_OUTPUT_H
#define NEAP_SRC_TRACE_OUTPUT_H

#include "../core/lock.h"
#include "encoding.h"
#include <neap/trace.h>

enum {
    PART_SIZE = 64 << 10,
    LARGEST_VALUES = 2048, ///< of one record
    PART_HEADER_SIZE = 3
};

/// The columns that such a trace uses.
typedef enum { PART_RECORDS, PART_DETAILS, PART_REPORTS, PART_COUNT } chunk_part;

typedef struct {
    size_t sizes[PART_COUNT];
    unsigned char parts[PART_COUNT][PART_SIZE];
} output_chunk;

typedef struct {
    // Under the lock:
    alignas(NEAP_CACHE_LINE) uint32_t lock;
    bool is_open;
    unsigned char *ends[PART_COUNT]; ///< of what the open chunk holds
    unsigned char *limits[PART_COUNT];

    // Shared with the writer. The open chunk is number `sealed`, in the ring.
    alignas(NEAP_CACHE_LINE) uint32_t sealed;
    uint32_t written, is_writing, is_stopping, has_failed;
    alignas(8) uint64_t writing_thread; ///< while it is in the program's callback

    output_chunk *chunks;
    uint32_t chunk_count;
    bool has_thread;
    neap_trace_writer *write; ///< NULL for a file
    void *user;
    intptr_t file;
    char error[400];
} trace_output;

extern trace_output neap_output;

// ---- Without the lock, by one thread at a time -----------------------------------------------------------

/// Forgets the last failure, and creates the file unless there is a callback. `memory` holds two chunks or
/// more.
bool neap_output_open(const char *path, neap_trace_writer *write, void *user, void *memory, size_t size);

/// Writes what has been sealed, and closes the file.
void neap_output_close(void);

/// For a forked child, which has no writer: lets go of the parent's trace.
void neap_output_abandon(void);

/// Keeps the first failure, as these words joined up to a NULL. All further records are thrown away.
void neap_output_fail(const char *const *words);
#define FAIL_TRACE(...) neap_output_fail((const char *const[]){__VA_ARGS__, NULL})

// ---- With the lock ---------------------------------------------------------------------------------------

/// Hands the open chunk to the writer if it holds anything, and waits until the next one is free.
void neap_output_seal(void);

/// Begins a record, and returns where its values go. Give their end to end_output_record.
static inline unsigned char *begin_output_record(record_kind kind, chunk_part part) {
    trace_output *output = &neap_output;
    if (NEAP_UNLIKELY_(output->ends[part] > output->limits[part] ||
                       output->ends[PART_RECORDS] > output->limits[PART_RECORDS]))
        neap_output_seal();
    *output->ends[PART_RECORDS]++ = (unsigned char)kind;
    return output->ends[part];
}

static inline void end_output_record(chunk_part part, unsigned char *end) {
    neap_output.ends[part] = end;
}

/// Takes the lock, unless no trace is open.
static inline bool enter_output(void) {
    neap_lock_acquire(&neap_output.lock);
    if (NEAP_LIKELY_(neap_output.is_open))
        return true;
    neap_lock_release(&neap_output.lock);
    return false;
}

static inline void leave_output(void) {
    neap_lock_release(&neap_output.lock);
}

#endif
