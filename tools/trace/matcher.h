// Turns the blocks that a program reported, which go by their addresses, into events with numbered blocks.
#ifndef NEAP_TOOLS_TRACE_MATCHER_H
#define NEAP_TOOLS_TRACE_MATCHER_H

#include "../../src/os/recorder_hook.h"
#include "trace/reader.h"

struct trace_choice {
    char *pattern;
    bool is_name;        ///< the pattern has no wildcards, and is no list
    GHashTable *holders; ///< the blocks that others come to lie in, by their place among the chosen ones
    bool is_learning;    ///< of those, in a reading that gives no events
};

typedef struct block_matcher block_matcher;

/// It keeps `info` up to date, and appends to `events`.
block_matcher *matcher_new(trace_info *info, GArray *events);
void matcher_free(block_matcher *matcher);

/// Before the first name. NULL, as at first, is the general heap.
void matcher_choose(block_matcher *matcher, const trace_choice *choice);

/// The index in trace_info.reporters of this name, which must last and be the same pointer each time.
uint32_t matcher_name(block_matcher *matcher, const char *name);

/// `call` has the stack and the thread for the events.
void matcher_take(block_matcher *matcher, uint32_t reporter, const neap_report *report, trace_event call);

/// Whether a chosen reporter has a live block at this address.
bool matcher_has(const block_matcher *matcher, uint32_t reporter, uint64_t address);

#endif
