// Takes the calling thread's stack: with neap's own unwinder where there is one, and else with the system's.
#ifndef NEAP_SRC_TRACE_UNWIND_H
#define NEAP_SRC_TRACE_UNWIND_H

#include "../os/platform.h"
#include "../os/recorder_hook.h"
#include <stdbool.h>

/// Call it before the others. It may allocate. With `is_resident`, they take no page faults later.
void neap_prepare_stacks(bool is_resident);

/// Gives at most `most` return addresses from the report's own outwards, and returns their number.
unsigned neap_take_stack(const neap_report *report, uintptr_t *addresses, unsigned most);

/// A hash of the first MAX_STACK_DEPTH of those. `unloads` changes with each call of the next.
uint64_t neap_hash_stack(const neap_report *report, uint64_t unloads);

/// Call it once a module has been unloaded.
void neap_forget_unwinding(void);

#endif
