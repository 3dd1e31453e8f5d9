// Most of a stack is as it was at the thread's last call. A walk is a chain of loads that each wait for the
// one before, but the frames of a memo can all be checked at once. So only the frames that changed are
// walked.
#include "step.h"
#include "unwind.h"

// A walk goes further than it must, so that the memo also serves a stack that has become a little shallower.
enum { LONGEST_WALK = MAX_STACK_DEPTH + 32 };

// ---- The hash --------------------------------------------------------------------------------------------
// A polynomial, so that the outer frames of a stack that is too deep can be taken out again.

#define FACTOR UINT64_C(0xd1342543de82ef95)

static inline uint64_t add_frame(uint64_t sum, uintptr_t address) {
    return sum * FACTOR + key_add(KEY_SEED, address);
}

static inline uint64_t hash_of_memo(const stack_memo *memo) {
    uint64_t shift = FACTOR;
    for (int power = 1; power < MAX_STACK_DEPTH; power *= 2)
        shift *= shift;
    const memo_frame *end = memo->frames + memo->count;
    if (memo->count <= MAX_STACK_DEPTH)
        return memo->count ? end[-1].sum : 0;
    return end[-1].sum - end[-1 - MAX_STACK_DEPTH].sum * shift;
}

static __attribute__((noinline)) uint64_t hash_without_memo(const hooked_call *call) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    uint64_t sum = 0;
    for (unsigned depth = unwind(call, addresses); depth > 0; depth--)
        sum = add_frame(sum, addresses[depth - 1]);
    return sum;
}

// ---- The memo --------------------------------------------------------------------------------------------

// How many of its frames, from the outermost, still have the words that the walk through them read.
static inline unsigned count_unchanged(const stack_memo *memo, uintptr_t sp) {
    if (memo->unloads != process->unloads || memo->frames[0].at.sp > readable.high)
        return 0;
    const memo_frame *each = memo->frames, *end = each + memo->count;
    while (
        each < end && each->at.sp >= sp && word_at(each->at.sp - WORD) == each->address &&
        (LIKELY(!each->bp) || (each->at.saved_bp >= readable.low && word_at(each->at.saved_bp) == each->bp)))
        each++;
    return (unsigned)(each - memo->frames);
}

// A step that read more than rbp cannot be checked, so it gets a value that rbp never had.
static uintptr_t bp_of(const memo_frame *frame, unsigned base) {
    if (base == CFA_FROM_RSP || base == CFA_UNKNOWN)
        return 0;
    uintptr_t bp = word_at(frame->at.saved_bp);
    return base == CFA_FROM_RBP && bp ? bp : UINTPTR_MAX;
}

// Walks until it meets one of the first `*kept` frames, and leaves in `*kept` how many of them it has above
// it. Returns the number of fresh frames.
static inline unsigned walk_to_memo(stack_memo *memo, registers now, unsigned *kept) {
    const memo_frame *above = memo->frames + *kept;
    memo_frame *fresh = memo->fresh;
    for (uintptr_t address; fresh < memo->fresh + LONGEST_WALK && (address = word_at(now.sp - WORD));) {
        while (above > memo->frames && above[-1].at.sp < now.sp)
            above--;
        if (above > memo->frames && above[-1].at.sp == now.sp && above[-1].at.saved_bp == now.saved_bp) {
            *kept = (unsigned)(above - memo->frames);
            return (unsigned)(fresh - memo->fresh);
        }
        memo_frame *frame = fresh++;
        frame->at = now, frame->address = address, frame->bp = 0;
        if (step_quickly(&now, address))
            continue;
        frame_rule rule = rule_for(address);
        frame->bp = bp_of(frame, rule.base);
        now = caller_by_rule(now, rule);
        if (!now.sp)
            break;
    }
    *kept = 0;
    memo->is_cut = fresh == memo->fresh + LONGEST_WALK;
    return (unsigned)(fresh - memo->fresh);
}

static inline void update_memo(stack_memo *memo, registers start) {
    unsigned kept = count_unchanged(memo, start.sp), fresh;
    for (;; kept = 0) {
        fresh = walk_to_memo(memo, start, &kept);
        if (kept + fresh <= MEMO_FRAMES && (kept + fresh >= MAX_STACK_DEPTH || !memo->is_cut))
            break;
    }
    uint64_t sum = kept ? memo->frames[kept - 1].sum : 0;
    for (; fresh > 0; kept++) {
        const memo_frame *frame = &memo->fresh[--fresh];
        sum = add_frame(sum, frame->address);
        memo->frames[kept] = (memo_frame){frame->at, frame->address, frame->bp, sum};
    }
    memo->count = kept;
    memo->unloads = process->unloads;
}

uint64_t hash_stack(const hooked_call *call) {
    stack_memo *memo = &process->unwinder.memos[this_thread.number % MEMOS];
    if (atomic_exchange_explicit(&memo->is_held, true, memory_order_acquire))
        return hash_without_memo(call);
    update_memo(memo, registers_of(call));
    uint64_t hash = hash_of_memo(memo);
    atomic_store_explicit(&memo->is_held, false, memory_order_release);
    return hash;
}
