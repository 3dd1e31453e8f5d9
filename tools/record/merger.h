// Merges the kernel's events into a process's messages, on their way to its transcript. It finds the code and
// the block of each page fault, and takes the time for which a thread was preempted out of its heap calls.
#ifndef NEAP_TOOLS_RECORD_MERGER_H
#define NEAP_TOOLS_RECORD_MERGER_H

#include "block_index.h"
#include "code_map.h"
#include "transcript.h"

/// No page fault and no switch of threads fits into a shorter call.
enum { SHORTEST_INTERRUPTED_NS = 250 };

typedef struct {
    transcript *text;
    kernel_events *events;
    tick_scale scale;
    bool has_begun;         ///< faults before the first module belong to no frame
    unsigned next_fault;    ///< in `events`
    GArray *placed;         ///< faults since the last mark, which may yet prove to lie inside a heap call
    number_map thread_ids;  ///< the system's, by the messages' numbers
    number_map sent_stacks; ///< a set of keys
    block_index blocks;
    code_map code;
} merger;

merger *merger_new(transcript *text, kernel_events *events, tick_scale scale);
void merger_free(merger *merge);

/// The kernel's events must have been read up to the message's stamp, and to the end of a free.
void merger_add(merger *merge, message *taken);

/// Takes the faults up to a stamp before which no message will come, or 0, and removes the used events.
void merger_end_round(merger *merge, uint64_t stamp);

#endif
