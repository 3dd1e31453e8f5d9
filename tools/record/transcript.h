// Turns one process's messages into a trace.
#ifndef NEAP_TOOLS_RECORD_TRANSCRIPT_H
#define NEAP_TOOLS_RECORD_TRANSCRIPT_H

#include "frames.h"
#include "marks.h"
#include "trace/number_map.h"

typedef struct {
    trace_writer *writer;
    uint64_t frame_limit; ///< 0 for none
    mark_judge judge;
    frame_keeper frames;
    GByteArray *held; ///< the messages since the first mark that is in doubt

    uint64_t allocs;          ///< resizes included
    uint64_t allocs_at_start; ///< those of frame 0
    uint64_t allocs_in_play;  ///< those of the other frames
    char *executable;         ///< its path; NULL until known

    GHashTable *blind_spots; ///< the subjects of the gaps that were written
    char *inlined_allocator; ///< the subject of a gap, unless `sees_own_allocator`
    bool sees_own_allocator;
    bool has_kernel_events;

    GArray *reporters; ///< of neap_report: the name and the kind of blocks that each slot stands for

    // To the trace's numbers. After an unload the same module or stack comes again, under a new key.
    number_map modules_by_key, modules_by_content, stacks_by_key, stacks_by_content;
} transcript;

void transcript_init(transcript *text, trace_writer *writer, const mark_message *start, bool by_function,
                     uint64_t frame_limit);

/// Leaves the writer to the caller.
void transcript_destroy(transcript *text);

/// Whether it has reached its frame limit, after which it takes no more messages.
bool transcript_is_full(const transcript *text);

void transcript_add(transcript *text, const message *taken);

/// Writes it, unless its subject was written before.
void transcript_add_gap(transcript *text, trace_gap gap);

/// Writes what had to wait for the last message. A second call does nothing.
void transcript_end(transcript *text);

/// Fetches into the cache what a call that will soon be added needs.
void transcript_expect(const transcript *text, uint64_t address, uint64_t stack);

#endif
