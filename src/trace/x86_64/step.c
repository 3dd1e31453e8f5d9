#include "step.h"

#if NEAP_HAS_OWN_UNWINDER
enum { USER_ADDRESS_BITS = 47 };

// ---- Rules -----------------------------------------------------------------------------------------------

// One word, so that threads need no lock. The tag and the set's index together give the address.
typedef union {
    uint64_t bits;
    struct {
        frame_rule rule;
        uint32_t tag;
    };
} cached_rule;

static frame_rule cached_rule_for(unwinder_state *state, uintptr_t address) {
    uintptr_t tag = address / RULE_SETS;
    uint64_t *set = state->rules[(address ^ tag) % RULE_SETS];
    for (int way = 0; way < 2; way++) {
        cached_rule entry = {load_relaxed_u64(&set[way])};
        if (entry.tag == tag)
            return entry.rule;
    }
    cached_rule entry = {.rule = neap_find_frame_rule(address), .tag = (uint32_t)tag};
    store_relaxed_u64(&set[1], load_relaxed_u64(&set[0]));
    store_relaxed_u64(&set[0], entry.bits);
    return entry.rule;
}

frame_rule neap_rule_for(unwinder_state *state, uintptr_t address) {
    if (address >> USER_ADDRESS_BITS)
        return (frame_rule){CFA_UNKNOWN, 0, 0};
    frame_rule rule = cached_rule_for(state, address);
    uint64_t offset = (uint64_t)rule.offset * WORD_BYTES;
    if (rule.base == CFA_FROM_RSP && offset > 0 && offset <= OFFSET_MASK && rule.rbp_depth <= DEPTH_MASK &&
        rule.rbp_depth <= rule.offset)
        store_relaxed_u64(recent_rule(state, address), address << ADDRESS_SHIFT | offset | rule.rbp_depth);
    return rule;
}

void neap_forget_rules(unwinder_state *state, uintptr_t start, uintptr_t end) {
    for (size_t i = 0; i < RECENT_RULES; i++)
        store_relaxed_u64(&state->recent_rules[i], 0);
    for (uintptr_t set = 0; set < RULE_SETS; set++)
        for (int way = 0; way < 2; way++) {
            cached_rule entry = {load_relaxed_u64(&state->rules[set][way])};
            uintptr_t address = (uintptr_t)entry.tag * RULE_SETS + (set ^ entry.tag) % RULE_SETS;
            if (address > start && address <= end)
                store_relaxed_u64(&state->rules[set][way], 0);
        }
}

// ---- Stepping --------------------------------------------------------------------------------------------

bool neap_extend_readable(stack_extent *readable, uintptr_t end) {
    while (readable->high < end && neap_os_is_readable(readable->high))
        readable->high += PROBED_PAGE;
    return readable->high >= end;
}

static frame_registers caller_at(stack_extent *readable, frame_registers frame, uintptr_t cfa,
                                 uintptr_t saved_bp) {
    if (!on_stack(readable, frame.sp, cfa) || saved_bp < frame.sp)
        return (frame_registers){0};
    return (frame_registers){cfa, saved_bp + WORD_BYTES <= cfa ? saved_bp : frame.saved_bp};
}

frame_registers neap_caller_by_rule(stack_extent *readable, frame_registers frame, frame_rule rule) {
    uintptr_t bp = word_at(frame.saved_bp), offset = (uintptr_t)rule.offset * WORD_BYTES;
    if (rule.base == CFA_FROM_RSP || rule.base == CFA_FROM_RBP) {
        uintptr_t cfa = (rule.base == CFA_FROM_RBP ? bp : frame.sp) + offset;
        return caller_at(readable, frame, cfa, cfa - (uintptr_t)rule.rbp_depth * WORD_BYTES);
    }
    if (rule.base == CFA_BELOW_RBP && bp >= frame.sp + offset &&
        on_stack(readable, frame.sp, bp + WORD_BYTES))
        return caller_at(readable, frame, word_at(bp - offset), bp);
    return (frame_registers){0};
}

unsigned neap_walk_stack(stack_walker walker, const void *saved_bp, uintptr_t *addresses, unsigned most) {
    frame_registers now = registers_of(walker.readable, saved_bp);
    unsigned depth = 0;
    for (uintptr_t address; depth < most && (address = word_at(now.sp - WORD_BYTES));) {
        addresses[depth++] = address;
        if (!step_to_caller(walker, &now, address))
            break;
    }
    return depth;
}
#endif
