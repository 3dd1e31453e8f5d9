// Gets from one stack frame to its caller's, with the rules of cfi.h behind two caches.
#ifndef NEAP_SRC_TRACE_X86_64_STEP_H
#define NEAP_SRC_TRACE_X86_64_STEP_H

#include "cfi.h"
#include "unwinder.h"

#if NEAP_HAS_OWN_UNWINDER
enum { PROBED_PAGE = 4096 };

// ---- Rules, cached by return address ---------------------------------------------------------------------

/// From the large cache, or else from the module's tables.
frame_rule neap_rule_for(unwinder_state *state, uintptr_t address);

// The small cache has the recent rules that count from rsp, as nearly all do. Its entries hold a rule's
// rbp_depth and its offset in bytes, below the return address.
enum { DEPTH_MASK = WORD_BYTES - 1, ADDRESS_SHIFT = 16, OFFSET_MASK = (1 << ADDRESS_SHIFT) - WORD_BYTES };

static inline uint64_t *recent_rule(unwinder_state *state, uintptr_t address) {
    return &state->recent_rules[address % RECENT_RULES];
}

// ---- The stack's extent ----------------------------------------------------------------------------------

bool neap_extend_readable(stack_extent *readable, uintptr_t end);

// Whether the word below `end` is on the stack, at or above `sp`.
static inline bool on_stack(stack_extent *readable, uintptr_t sp, uintptr_t end) {
    return end >= sp + WORD_BYTES && (end <= readable->high || neap_extend_readable(readable, end));
}

typedef uintptr_t any_word __attribute__((__may_alias__, __aligned__(1)));

// To a sanitizer it may be another function's red zone by now, or a variable that another thread writes.
__attribute__((__no_sanitize__("address", "thread"))) static inline uintptr_t word_at(uintptr_t address) {
    return *(const any_word *)address;
}

// ---- Stepping --------------------------------------------------------------------------------------------

static inline frame_registers registers_of(stack_extent *readable, const void *saved_bp) {
    frame_registers caller = {.sp = (uintptr_t)saved_bp + 2 * (uintptr_t)WORD_BYTES,
                              .saved_bp = (uintptr_t)saved_bp};
    if (caller.sp < readable->low || caller.sp > readable->high)
        readable->low = readable->high = caller.saved_bp / PROBED_PAGE * PROBED_PAGE;
    return caller;
}

/// Moves to the caller of the frame that goes on at `address`. False, with the frame as it was, if the small
/// cache does not have the rule.
static inline bool step_quickly(stack_walker walker, frame_registers *frame, uintptr_t address) {
    uint64_t entry = load_relaxed_u64(recent_rule(walker.state, address));
    uintptr_t cfa = frame->sp + (entry & OFFSET_MASK);
    if (!NEAP_LIKELY_(entry >> ADDRESS_SHIFT == address && cfa <= walker.readable->high))
        return false;
    *frame = (frame_registers){cfa, entry & DEPTH_MASK ? cfa - (entry & DEPTH_MASK) * WORD_BYTES
                                                       : frame->saved_bp};
    return true;
}

/// The caller's frame by any rule. Its `sp` is 0 where the stack ends or cannot be followed.
frame_registers neap_caller_by_rule(stack_extent *readable, frame_registers frame, frame_rule rule);

static inline bool step_to_caller(stack_walker walker, frame_registers *frame, uintptr_t address) {
    return step_quickly(walker, frame, address) ||
           (*frame = neap_caller_by_rule(walker.readable, *frame, neap_rule_for(walker.state, address))).sp;
}
#endif

#endif
