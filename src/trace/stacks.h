// Writes each new stack and module into a trace of the program's own.
#ifndef NEAP_SRC_TRACE_STACKS_H
#define NEAP_SRC_TRACE_STACKS_H

#include "../os/tracing.h"
#include "numbers.h"
#include "unwind.h"

/// With the output's lock. `memory` is zeroed, and `executable` may be NULL.
void neap_stacks_start(void *memory, size_t size, const os_module *executable);

/// The number of the report's stack. It returns with the output's lock, or with false if no trace is open.
bool neap_stacks_enter(const neap_report *report, uint32_t *number);

/// Without the lock: forgets the stacks and modules if a module was unloaded, as another may get its
/// addresses.
void neap_stacks_heed_unloads(void);

#endif
