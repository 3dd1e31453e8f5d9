// Gets from one stack frame to its caller's, with the rules of cfi.h behind two caches.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_STEP_H
#define NEAP_TOOLS_PRELOAD_X86_64_STEP_H

#include "call.h"
#include "cfi.h"
#include "send.h"

enum { WORD = 8, PAGE = 4096 };

// ---- Rules, cached by return address ---------------------------------------------------------------------

/// From the large cache, or else from the module's tables.
frame_rule rule_for(uintptr_t address);

// The small cache has the recent rules that count from rsp, as nearly all do. Its entries hold a rule's
// rbp_depth and its offset in bytes, below the return address.
enum { DEPTH_MASK = WORD - 1, ADDRESS_SHIFT = 16, OFFSET_MASK = (1 << ADDRESS_SHIFT) - WORD };

static inline _Atomic uint64_t *recent_rule(uintptr_t address) {
    return &process->unwinder.recent_rules[address % RECENT_RULES];
}

// ---- The stack's extent ----------------------------------------------------------------------------------
// A fiber's stack can be anywhere, and hand-written code can have wrong tables. So each page is tried once.

typedef struct {
    uintptr_t low, high;
} extent;

extern HIDDEN THREAD_LOCAL extent readable;

bool extend_readable(uintptr_t end);

// Whether the word below `end` is on the stack, at or above `sp`.
static inline bool on_stack(uintptr_t sp, uintptr_t end) {
    return end >= sp + WORD && (end <= readable.high || extend_readable(end));
}

static inline uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

// ---- Stepping --------------------------------------------------------------------------------------------

static inline registers registers_of(const hooked_call *call) {
    registers caller = {.sp = (uintptr_t)(call + 1), .saved_bp = (uintptr_t)&call->rbp};
    if (caller.sp < readable.low || caller.sp > readable.high)
        readable.low = readable.high = caller.saved_bp / PAGE * PAGE;
    return caller;
}

/// Moves to the caller of the frame that goes on at `address`. False, with the frame as it was, if the small
/// cache does not have the rule.
static inline bool step_quickly(registers *frame, uintptr_t address) {
    uint64_t entry = atomic_load_explicit(recent_rule(address), memory_order_relaxed);
    uintptr_t cfa = frame->sp + (entry & OFFSET_MASK);
    if (!LIKELY(entry >> ADDRESS_SHIFT == address && cfa <= readable.high))
        return false;
    *frame = (registers){cfa, entry & DEPTH_MASK ? cfa - (entry & DEPTH_MASK) * WORD : frame->saved_bp};
    return true;
}

/// The caller's frame by any rule. Its `sp` is 0 where the stack ends or cannot be followed.
registers caller_by_rule(registers frame, frame_rule rule);

static inline bool step(registers *frame, uintptr_t address) {
    return step_quickly(frame, address) || (*frame = caller_by_rule(*frame, rule_for(address))).sp;
}

#endif
