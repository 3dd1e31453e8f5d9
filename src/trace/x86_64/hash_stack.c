// Most of a stack is as it was at the thread's last call. A walk is a chain of loads that each wait for the
// one before, but the frames of a memo can all be checked at once. So only the frames that changed are
// walked.
#include "step.h"

#if NEAP_HAS_OWN_UNWINDER
// A walk goes further than it must, so that the memo also serves a stack that has become a little shallower.
enum { LONGEST_WALK = MAX_STACK_DEPTH + 32 };

// ---- The hash --------------------------------------------------------------------------------------------
// A polynomial, so that the outer frames of a stack that is too deep can be taken out again.

#define STACK_FACTOR UINT64_C(0xd1342543de82ef95)

static inline uint64_t hash_frame(uint64_t sum, uintptr_t address) {
    uint64_t spread = address * UINT64_C(0x9e3779b97f4a7c15);
    return sum * STACK_FACTOR + (spread << 32 | spread >> 32);
}

static inline uint64_t hash_of_memo(const stack_memo *memo) {
    uint64_t shift = STACK_FACTOR;
    for (int power = 1; power < MAX_STACK_DEPTH; power *= 2)
        shift *= shift;
    const memo_frame *end = memo->frames + memo->count;
    if (memo->count <= MAX_STACK_DEPTH)
        return memo->count ? end[-1].sum : 0;
    return end[-1].sum - end[-1 - MAX_STACK_DEPTH].sum * shift;
}

static __attribute__((__noinline__)) uint64_t hash_without_memo(stack_walker walker, const void *saved_bp) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    uint64_t sum = 0;
    for (unsigned depth = neap_walk_stack(walker, saved_bp, addresses, MAX_STACK_DEPTH); depth > 0; depth--)
        sum = hash_frame(sum, addresses[depth - 1]);
    return sum;
}

// ---- The memo --------------------------------------------------------------------------------------------

// How many of its frames, from the outermost, still have the words that the walk through them read.
static inline unsigned count_unchanged(const stack_memo *memo, stack_extent readable, uintptr_t sp) {
    if (memo->frames[0].at.sp > readable.high)
        return 0;
    const memo_frame *each = memo->frames, *end = each + memo->count;
    while (each < end && each->at.sp >= sp && word_at(each->at.sp - WORD_BYTES) == each->address &&
           (NEAP_LIKELY_(!each->bp) ||
            (each->at.saved_bp >= readable.low && word_at(each->at.saved_bp) == each->bp)))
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
static inline unsigned walk_to_memo(stack_walker walker, stack_memo *memo, frame_registers now,
                                    unsigned *kept) {
    const memo_frame *above = memo->frames + *kept;
    memo_frame *fresh = memo->fresh;
    for (uintptr_t address; fresh < memo->fresh + LONGEST_WALK && (address = word_at(now.sp - WORD_BYTES));) {
        while (above > memo->frames && above[-1].at.sp < now.sp)
            above--;
        if (above > memo->frames && above[-1].at.sp == now.sp && above[-1].at.saved_bp == now.saved_bp) {
            *kept = (unsigned)(above - memo->frames);
            return (unsigned)(fresh - memo->fresh);
        }
        memo_frame *frame = fresh++;
        frame->at = now, frame->address = address, frame->bp = 0;
        if (step_quickly(walker, &now, address))
            continue;
        frame_rule rule = neap_rule_for(walker.state, address);
        frame->bp = bp_of(frame, rule.base);
        now = neap_caller_by_rule(walker.readable, now, rule);
        if (!now.sp)
            break;
    }
    *kept = 0;
    memo->is_cut = fresh == memo->fresh + LONGEST_WALK;
    return (unsigned)(fresh - memo->fresh);
}

static inline void update_memo(stack_walker walker, stack_memo *memo, frame_registers start,
                               uint64_t unloads) {
    unsigned kept = memo->unloads == unloads ? count_unchanged(memo, *walker.readable, start.sp) : 0, fresh;
    for (;; kept = 0) {
        fresh = walk_to_memo(walker, memo, start, &kept);
        if (kept + fresh <= MEMO_FRAMES && (kept + fresh >= MAX_STACK_DEPTH || !memo->is_cut))
            break;
    }
    uint64_t sum = kept ? memo->frames[kept - 1].sum : 0;
    for (; fresh > 0; kept++) {
        const memo_frame *frame = &memo->fresh[--fresh];
        sum = hash_frame(sum, frame->address);
        memo->frames[kept] = (memo_frame){frame->at, frame->address, frame->bp, sum};
    }
    memo->count = kept;
    memo->unloads = unloads;
}

uint64_t neap_hash_walk(stack_walker walker, const void *saved_bp, uint32_t thread, uint64_t unloads) {
    stack_memo *memo = &walker.state->memos[thread % STACK_MEMOS];
    if (__atomic_exchange_n(&memo->is_held, true, __ATOMIC_ACQUIRE))
        return hash_without_memo(walker, saved_bp);
    update_memo(walker, memo, registers_of(walker.readable, saved_bp), unloads);
    uint64_t hash = hash_of_memo(memo);
    store_release_u32(&memo->is_held, false);
    return hash;
}
#endif
