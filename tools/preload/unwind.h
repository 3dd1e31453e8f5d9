// Walks the calling thread's stack. Each processor's folder implements it.
//
// libunwind does not suit a guest in someone else's process: it keeps a pipe open and writes to it even after
// the program has closed and reused the descriptors, and its fast path keeps the rules of unloaded modules.
#ifndef NEAP_TOOLS_PRELOAD_UNWIND_H
#define NEAP_TOOLS_PRELOAD_UNWIND_H

#include "call.h"

/// Gives the return addresses from the call's own, and returns their number. Stops at
/// code without unwind tables, and reads no memory that cannot be read.
unsigned unwind(const hooked_call *call, uintptr_t addresses[MAX_STACK_DEPTH]);

/// A hash of what unwind() would give, in a fraction of its time.
uint64_t hash_stack(const hooked_call *call);

/// Whether the call was made from within the forward() that stored `outer`. The stack is asked, since an
/// exception, a longjmp or a switch of fibers leaves that function without a word.
bool is_inside(const hooked_call *call, uintptr_t outer);

/// Call it for the addresses of a module that was unloaded.
void forget_rules(uintptr_t start, uintptr_t end);

#endif
