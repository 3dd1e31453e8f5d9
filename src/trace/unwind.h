// Takes the calling thread's stack.
#ifndef NEAP_SRC_TRACE_UNWIND_H
#define NEAP_SRC_TRACE_UNWIND_H

#include "../os/recorder_hook.h"

/// Gets what the next two would have to get at their first call.
void neap_prepare_stacks(void);

/// Gives the return addresses from the report's own, and returns their number.
unsigned neap_take_stack(const neap_report *report, uintptr_t addresses[MAX_STACK_DEPTH]);

/// A hash of those.
uint64_t neap_hash_stack(const neap_report *report);

#endif
