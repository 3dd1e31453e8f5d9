#include "step.h"

#include "unwind.h"

enum { ADDRESS_BITS = 47 };

// ---- Rules -----------------------------------------------------------------------------------------------

// One word, so that threads need no lock. The tag and the set's index together give the address.
typedef union {
    uint64_t bits;
    struct {
        frame_rule rule;
        uint32_t tag;
    };
} cached_rule;

static frame_rule cached_rule_for(uintptr_t address) {
    uintptr_t tag = address / RULE_SETS;
    _Atomic uint64_t *set = process->unwinder.rules[(address ^ tag) % RULE_SETS];
    for (int way = 0; way < 2; way++) {
        cached_rule entry = {atomic_load_explicit(&set[way], memory_order_relaxed)};
        if (entry.tag == tag)
            return entry.rule;
    }
    cached_rule entry = {.rule = find_frame_rule(address), .tag = (uint32_t)tag};
    atomic_store_explicit(&set[1], atomic_load_explicit(&set[0], memory_order_relaxed), memory_order_relaxed);
    atomic_store_explicit(&set[0], entry.bits, memory_order_relaxed);
    return entry.rule;
}

frame_rule rule_for(uintptr_t address) {
    if (address >> ADDRESS_BITS)
        return (frame_rule){CFA_UNKNOWN, 0, 0};
    frame_rule rule = cached_rule_for(address);
    uint64_t offset = (uint64_t)rule.offset * WORD;
    if (rule.base == CFA_FROM_RSP && offset > 0 && offset <= OFFSET_MASK && rule.rbp_depth <= DEPTH_MASK &&
        rule.rbp_depth <= rule.offset)
        atomic_store_explicit(recent_rule(address), address << ADDRESS_SHIFT | offset | rule.rbp_depth,
                              memory_order_relaxed);
    return rule;
}

void forget_rules(uintptr_t start, uintptr_t end) {
    unwinder_state *state = &process->unwinder;
    for (size_t i = 0; i < RECENT_RULES; i++)
        atomic_store_explicit(&state->recent_rules[i], 0, memory_order_relaxed);
    for (uintptr_t set = 0; set < RULE_SETS; set++)
        for (int way = 0; way < 2; way++) {
            cached_rule entry = {atomic_load_explicit(&state->rules[set][way], memory_order_relaxed)};
            uintptr_t address = (uintptr_t)entry.tag * RULE_SETS + (set ^ entry.tag) % RULE_SETS;
            if (address > start && address <= end)
                atomic_store_explicit(&state->rules[set][way], 0, memory_order_relaxed);
        }
}

// ---- Stepping --------------------------------------------------------------------------------------------

THREAD_LOCAL extent readable;

bool extend_readable(uintptr_t end) {
    while (readable.high < end && is_readable(readable.high))
        readable.high += PAGE;
    return readable.high >= end;
}

static registers caller_at(registers frame, uintptr_t cfa, uintptr_t saved_bp) {
    if (!on_stack(frame.sp, cfa) || saved_bp < frame.sp)
        return (registers){0};
    return (registers){cfa, saved_bp + WORD <= cfa ? saved_bp : frame.saved_bp};
}

registers caller_by_rule(registers frame, frame_rule rule) {
    uintptr_t bp = word_at(frame.saved_bp), offset = (uintptr_t)rule.offset * WORD;
    if (rule.base == CFA_FROM_RSP || rule.base == CFA_FROM_RBP) {
        uintptr_t cfa = (rule.base == CFA_FROM_RBP ? bp : frame.sp) + offset;
        return caller_at(frame, cfa, cfa - (uintptr_t)rule.rbp_depth * WORD);
    }
    if (rule.base == CFA_BELOW_RBP && bp >= frame.sp + offset && on_stack(frame.sp, bp + WORD))
        return caller_at(frame, word_at(bp - offset), bp);
    return (registers){0};
}
