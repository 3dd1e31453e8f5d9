// Tells a heap call whose thread was descheduled from one that was slow, in a trace that does not say.
//
// An allocator's slow paths take time in line with memory: with the block that it clears, copies or unmaps,
// and with the freed blocks that it merges or gives back to the system. A call that took far longer than all
// of that is a stall.
#ifndef NEAP_TOOLS_STALLS_H
#define NEAP_TOOLS_STALLS_H

#include "trace/reader.h"

enum {
    STALL_NS = 1000000, ///< any call may take this long
    NS_A_BYTE = 1,
    NS_A_BLOCK = 100
};

/// All zeros at first.
typedef struct {
    /// What tidying up could take: for the memory that was freed, and neither used again nor tidied since.
    uint64_t backlog_ns;
} stall_judge;

static inline uint64_t ns_for_block(uint64_t size) {
    return MIN(size, UINT32_MAX) * NS_A_BYTE + NS_A_BLOCK;
}

/// Takes each heap call in turn. `old_size` is the block's before the call, and is not read for an alloc.
static inline bool is_stall(stall_judge *judge, const trace_event *event, uint64_t old_size) {
    uint64_t taken = event->kind == TRACE_FREE ? 0 : ns_for_block(event->size);
    judge->backlog_ns += event->kind == TRACE_ALLOC ? 0 : ns_for_block(old_size);
    if (event->ns <= STALL_NS) {
        judge->backlog_ns -= MIN(judge->backlog_ns, taken);
        return false;
    }
    if (event->ns > STALL_NS + judge->backlog_ns + taken)
        return true;
    judge->backlog_ns -= MIN(judge->backlog_ns, MAX(taken, event->ns - STALL_NS));
    return false;
}

/// Memory that was freed long ago has been dealt with, and must not excuse every later stall.
static inline void stall_judge_end_frame(stall_judge *judge) {
    judge->backlog_ns /= 2;
}

#endif
