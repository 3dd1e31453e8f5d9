#include "unwind.h"

#include "cfi.h"
#include "send.h"

enum { WORD = 8, PAGE = 4096, ADDRESS_BITS = 47, MAX_NESTING_BYTES = 1 << 20 };

// ---- Rules, cached by return address ---------------------------------------------------------------------

// One word, so that threads need no lock. The tag and the set's index together give the address.
typedef union {
    uint64_t bits;
    struct {
        frame_rule rule;
        uint32_t tag;
    };
} cached_rule;

static __attribute__((noinline)) frame_rule learn_rule(_Atomic uint64_t set[2], uintptr_t address) {
    cached_rule entry = {.rule = find_frame_rule(address), .tag = (uint32_t)(address / RULE_SETS)};
    atomic_store_explicit(&set[1], atomic_load_explicit(&set[0], memory_order_relaxed), memory_order_relaxed);
    atomic_store_explicit(&set[0], entry.bits, memory_order_relaxed);
    return entry.rule;
}

static inline frame_rule rule_for(process_state *state, uintptr_t address) {
    uintptr_t tag = address / RULE_SETS;
    _Atomic uint64_t *set = state->rules[(address ^ tag) % RULE_SETS];
    for (int way = 0; way < 2; way++) {
        cached_rule entry = {atomic_load_explicit(&set[way], memory_order_relaxed)};
        if (__builtin_expect(entry.tag == tag, 1))
            return entry.rule;
    }
    return address >> ADDRESS_BITS ? (frame_rule){CFA_UNKNOWN, 0, 0} : learn_rule(set, address);
}

void forget_rules(uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < GUESSES; i++)
        atomic_store_explicit(&process->guesses[i], 0, memory_order_relaxed);
    for (uintptr_t set = 0; set < RULE_SETS; set++)
        for (int way = 0; way < 2; way++) {
            cached_rule entry = {atomic_load_explicit(&process->rules[set][way], memory_order_relaxed)};
            uintptr_t address = (uintptr_t)entry.tag * RULE_SETS + (set ^ entry.tag) % RULE_SETS;
            if (address > start && address <= end)
                atomic_store_explicit(&process->rules[set][way], 0, memory_order_relaxed);
        }
}

// ---- Guesses, cached by stack pointer --------------------------------------------------------------------
// Most of a stack is as it was at the last call. A rule that is found by the stack pointer loads at the same
// time as the return address that confirms it, and from lines that lie together.

// A guess holds a rule's rbp_depth, its offset in bytes and its base, below the return address.
enum { DEPTH_MASK = WORD - 1, BASE_SHIFT = 16, FROM_RSP = 1 << BASE_SHIFT, OFFSET_MASK = FROM_RSP - WORD };

// A thread has a window of the guesses, with one for each word of its stack, round and round.
enum { WINDOW_GUESSES = 2048, WINDOWS = GUESSES / WINDOW_GUESSES };

// 0 for a rule that does not fit, or that makes no sense.
static inline uint64_t to_guess(uintptr_t address, frame_rule rule) {
    uint64_t offset = (uint64_t)rule.offset * WORD;
    if ((rule.base != CFA_FROM_RSP && rule.base != CFA_FROM_RBP) || rule.rbp_depth > DEPTH_MASK ||
        offset > OFFSET_MASK || offset == 0 || rule.rbp_depth > rule.offset)
        return 0;
    return address << (BASE_SHIFT + 1) | (rule.base == CFA_FROM_RSP ? FROM_RSP : 0) | offset | rule.rbp_depth;
}

static inline bool is_guess_for(uint64_t guess, uintptr_t address, bool from_rsp) {
    return guess >> BASE_SHIFT == 2 * address + from_rsp;
}

// ---- The stack's extent ----------------------------------------------------------------------------------
// A fiber's stack can be anywhere, and hand-written code can have wrong tables. So each page is tried once.

static THREAD_LOCAL struct { uintptr_t low, high; } readable;

static __attribute__((noinline)) bool extend_readable(uintptr_t end) {
    while (readable.high < end && is_readable(readable.high))
        readable.high += PAGE;
    return readable.high >= end;
}

// Whether the word below `end` is on the stack, at or above `sp`.
static inline bool on_stack(uintptr_t sp, uintptr_t end) {
    return end >= sp + WORD && (end <= readable.high || extend_readable(end));
}

static inline uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

// ---- Walking ---------------------------------------------------------------------------------------------

// rbp is read only by a frame that needs it, so the walk keeps the place where it was last saved.
typedef struct {
    uintptr_t sp, saved_bp;
} registers;

static inline bool move_to_caller(registers *frame, uintptr_t cfa, uintptr_t saved_bp) {
    if (!on_stack(frame->sp, cfa) || saved_bp < frame->sp)
        return false;
    *frame = (registers){cfa, saved_bp + WORD <= cfa ? saved_bp : frame->saved_bp};
    return true;
}

static inline bool step_from(registers *frame, uintptr_t base, uintptr_t offset, uintptr_t rbp_depth) {
    return move_to_caller(frame, base + offset, base + offset - rbp_depth * WORD);
}

static inline __attribute__((always_inline)) bool step_out(_Atomic uint64_t *slot, registers *frame,
                                                           uintptr_t address) {
    uintptr_t bp = word_at(frame->saved_bp);
    uint64_t guess = atomic_load_explicit(slot, memory_order_relaxed);
    if (is_guess_for(guess, address, false))
        return step_from(frame, bp, guess & OFFSET_MASK, guess & DEPTH_MASK);

    frame_rule rule = rule_for(process, address);
    atomic_store_explicit(slot, to_guess(address, rule), memory_order_relaxed);
    uintptr_t offset = (uintptr_t)rule.offset * WORD;
    if (rule.base == CFA_FROM_RSP || rule.base == CFA_FROM_RBP)
        return step_from(frame, rule.base == CFA_FROM_RBP ? bp : frame->sp, offset, rule.rbp_depth);
    return rule.base == CFA_BELOW_RBP && bp >= frame->sp + offset && on_stack(frame->sp, bp + WORD) &&
           move_to_caller(frame, word_at(bp - offset), bp);
}

static inline registers registers_of(const hooked_call *call) {
    registers caller = {.sp = (uintptr_t)(call + 1), .saved_bp = (uintptr_t)&call->rbp};
    if (caller.sp < readable.low || caller.sp > readable.high)
        readable.low = readable.high = caller.saved_bp / PAGE * PAGE;
    return caller;
}

static inline _Atomic uint64_t *own_window(void) {
    return &process->guesses[key_add(KEY_SEED, (uintptr_t)&readable) % WINDOWS * WINDOW_GUESSES];
}

// Moves to the caller of the frame that goes on at `address`.
static inline __attribute__((always_inline)) bool step(_Atomic uint64_t *window, registers *frame,
                                                       uintptr_t address) {
    _Atomic uint64_t *slot = &window[frame->sp / WORD % WINDOW_GUESSES];
    uint64_t guess = atomic_load_explicit(slot, memory_order_relaxed);
    uintptr_t cfa = frame->sp + (guess & OFFSET_MASK);
    if (!LIKELY(is_guess_for(guess, address, true) && cfa <= readable.high))
        return step_out(slot, frame, address);
    *frame = (registers){cfa, guess & DEPTH_MASK ? cfa - (guess & DEPTH_MASK) * WORD : frame->saved_bp};
    return true;
}

unsigned unwind(const hooked_call *call, uintptr_t addresses[MAX_STACK_DEPTH], uint64_t *key) {
    registers now = registers_of(call);
    _Atomic uint64_t *window = own_window();
    uintptr_t *next = addresses;
    uint64_t sum = *key;
    for (uintptr_t address; (address = word_at(now.sp - WORD));) {
        *next++ = address;
        sum = key_add(sum, address);
        if (next == addresses + MAX_STACK_DEPTH || !step(window, &now, address))
            break;
    }
    *key = sum;
    return (unsigned)(next - addresses);
}

// Where the walk cannot get as far as `outer`, a return address that is still in its place has to do.
bool is_inside(const hooked_call *call, uintptr_t outer) {
    registers now = registers_of(call);
    if (outer - now.sp > MAX_NESTING_BYTES || !on_stack(now.sp - WORD, outer) ||
        word_at(outer - WORD) != (uintptr_t)forward_return)
        return false;
    while (now.sp < outer) {
        uintptr_t address = word_at(now.sp - WORD);
        if (!address)
            return false;
        if (!step(own_window(), &now, address))
            return !is_last_frame(rule_for(process, address));
    }
    return now.sp == outer;
}
