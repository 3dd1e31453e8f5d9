// Reads from a module's .eh_frame how to get from one x86-64 stack frame to its caller's.
#ifndef NEAP_SRC_TRACE_X86_64_CFI_H
#define NEAP_SRC_TRACE_X86_64_CFI_H

#include "../../os/unwinding.h"

#if NEAP_HAS_OWN_UNWINDER
enum { WORD_BYTES = 8 };

/// How to find the CFA: the caller's stack pointer, just above the return address.
typedef enum {
    CFA_UNKNOWN,  ///< the stack ends here, or cannot be followed
    CFA_FROM_RSP, ///< rsp + offset
    CFA_FROM_RBP, ///< rbp + offset
    CFA_BELOW_RBP ///< stored at rbp - offset, and the caller's rbp at rbp: gcc's realigned frames
} cfa_base;

/// Distances are in words of 8 bytes.
typedef struct {
    uint32_t base : 2;      ///< a cfa_base
    uint32_t rbp_depth : 8; ///< the caller's rbp is this far below the CFA; 0 if it is still in the register
    uint32_t offset : 22;
} frame_rule;

/// The rule of a thread's or a fiber's first function, where the stack is known to end.
#define LAST_FRAME ((frame_rule){CFA_UNKNOWN, 0, 1})

static inline bool is_last_frame(frame_rule rule) {
    return rule.base == CFA_UNKNOWN && rule.offset == LAST_FRAME.offset;
}

/// The rule for the frame that will go on at `return_address`.
frame_rule neap_find_frame_rule(uintptr_t return_address);
#endif

#endif
