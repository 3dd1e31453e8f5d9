#include "unwind.h"

#include "step.h"

enum { MAX_NESTING_BYTES = 1 << 20, WALKS_KEPT = 32 };

// Where the walk cannot get as far as `outer`, a return address that is still in its place has to do.
static __attribute__((noinline)) bool leads_to(const hooked_call *call, uintptr_t outer) {
    stack_walker walker = this_walker();
    frame_registers now = registers_of(walker.readable, frame_of(call));
    if (outer - now.sp > MAX_NESTING_BYTES || !on_stack(walker.readable, now.sp - WORD_BYTES, outer) ||
        word_at(outer - WORD_BYTES) != (uintptr_t)forward_return)
        return false;
    while (now.sp < outer) {
        uintptr_t address = word_at(now.sp - WORD_BYTES);
        if (!address)
            return false;
        if (!step_to_caller(walker, &now, address))
            return !is_last_frame(neap_rule_for(walker.state, address));
    }
    return now.sp == outer;
}

// Nearly all such calls are the same few, as of malloc from operator new. One from the same place at the same
// distance needs no second walk.
bool is_inside(const hooked_call *call, uintptr_t outer) {
    static THREAD_LOCAL uint64_t walked[WALKS_KEPT];
    uintptr_t sp = (uintptr_t)(call + 1);
    if (sp == outer)
        return call->return_address == (uintptr_t)forward_return;
    uint64_t walk = key_add(key_add(KEY_SEED, call->return_address), outer - sp);
    if (walked[walk % WALKS_KEPT] == walk && sp >= this_thread.readable.low &&
        outer <= this_thread.readable.high)
        return word_at(outer - WORD_BYTES) == (uintptr_t)forward_return;
    if (!leads_to(call, outer))
        return false;
    walked[walk % WALKS_KEPT] = walk;
    return true;
}
