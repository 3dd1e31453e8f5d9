// Walks a stack on x86-64 Linux, for src/trace and for the library that `neap record` preloads.
//
// libunwind does not suit a guest in someone else's process: it keeps a pipe open and writes to it even after
// the program has closed and reused the descriptors, and its fast path keeps the rules of unloaded modules.
#ifndef NEAP_SRC_TRACE_X86_64_UNWINDER_H
#define NEAP_SRC_TRACE_X86_64_UNWINDER_H

#include "../../core/atomic.h"
#include "../../os/recorder_hook.h"
#include "../../os/unwinding.h"

#if NEAP_HAS_OWN_UNWINDER
enum { RULE_SETS = 1 << 15, RECENT_RULES = 1 << 13, STACK_MEMOS = 32, MEMO_FRAMES = 128 };

/// rbp is read only by a frame that needs it, so a walk keeps the place where it was last saved.
typedef struct {
    uintptr_t sp, saved_bp;
} frame_registers;

typedef struct {
    frame_registers at;
    uintptr_t address; ///< the return address below at.sp
    uintptr_t bp;      ///< what at.saved_bp held, if the step to the caller needed it; else 0
    uint64_t sum;      ///< a hash of the addresses from the memo's first frame to this one
} memo_frame;

/// The stack of a thread's last call, outermost frame first.
typedef struct {
    alignas(64) uint32_t is_held;
    bool is_cut; ///< its first frame has callers
    unsigned count;
    uint64_t unloads;
    memo_frame frames[MEMO_FRAMES];
    memo_frame fresh[MEMO_FRAMES]; ///< those of the walk under way, innermost first
} stack_memo;

/// For all threads. All zeros at first.
typedef struct {
    uint64_t rules[RULE_SETS][2];
    uint64_t recent_rules[RECENT_RULES];
    stack_memo memos[STACK_MEMOS];
} unwinder_state;

/// What is known to be readable of a thread's stack. A fiber's stack can be anywhere, and hand-written code
/// can have wrong tables, so each page is tried once. All zeros at the thread's start.
typedef struct {
    uintptr_t low, high;
} stack_extent;

typedef struct {
    unwinder_state *state;
    stack_extent *readable; ///< the calling thread's
} stack_walker;

// A walk begins at `saved_bp`, where a function has pushed rbp below its return address.

/// Gives at most `most` return addresses from that one outwards, and returns their number. Stops at code
/// without unwind tables, and reads no memory that cannot be read.
unsigned neap_walk_stack(stack_walker walker, const void *saved_bp, uintptr_t *addresses, unsigned most);

/// A hash of the first MAX_STACK_DEPTH of those, in a fraction of the time. `thread` is any small number of
/// the thread's own, and `unloads` must change when a module has been unloaded.
uint64_t neap_hash_walk(stack_walker walker, const void *saved_bp, uint32_t thread, uint64_t unloads);

/// Call it for the addresses of a module that was unloaded.
void neap_forget_rules(unwinder_state *state, uintptr_t start, uintptr_t end);
#endif

#endif
