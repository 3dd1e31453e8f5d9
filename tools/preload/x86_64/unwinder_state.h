// The unwinder's part of process_state.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_UNWINDER_STATE_H
#define NEAP_TOOLS_PRELOAD_X86_64_UNWINDER_STATE_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { RULE_SETS = 1 << 15, RECENT_RULES = 1 << 13, MEMOS = 32, MEMO_FRAMES = 128 };

/// rbp is read only by a frame that needs it, so a walk keeps the place where it was last saved.
typedef struct {
    uintptr_t sp, saved_bp;
} registers;

typedef struct {
    registers at;
    uintptr_t address; ///< the return address below at.sp
    uintptr_t bp;      ///< what at.saved_bp held, if the step to the caller needed it; else 0
    uint64_t sum;      ///< a hash of the addresses from the memo's first frame to this one
} memo_frame;

/// The stack of a thread's last call, outermost frame first.
typedef struct {
    alignas(64) atomic_bool is_held;
    bool is_cut; ///< its first frame has callers
    unsigned count;
    uint64_t unloads;
    memo_frame frames[MEMO_FRAMES];
    memo_frame fresh[MEMO_FRAMES]; ///< those of the walk under way, innermost first
} stack_memo;

typedef struct {
    _Atomic uint64_t rules[RULE_SETS][2];
    _Atomic uint64_t recent_rules[RECENT_RULES];
    stack_memo memos[MEMOS];
} unwinder_state;

#endif
