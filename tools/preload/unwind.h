// Walks the calling thread's stack, with the unwinder of the processor.
#ifndef NEAP_TOOLS_PRELOAD_UNWIND_H
#define NEAP_TOOLS_PRELOAD_UNWIND_H

#include "call.h"
#include "send.h"

static inline stack_walker this_walker(void) {
    return (stack_walker){&process->unwinder, &this_thread.readable};
}

/// Gives the return addresses from a frame's own, and returns their number.
static inline unsigned unwind(const void *frame, uintptr_t addresses[MAX_STACK_DEPTH]) {
    return neap_walk_stack(this_walker(), frame, addresses, MAX_STACK_DEPTH);
}

/// Whether the call was made from within the forward() that stored `outer`. The stack is asked, since an
/// exception, a longjmp or a switch of fibers leaves that function without a word.
bool is_inside(const hooked_call *call, uintptr_t outer);

#endif
