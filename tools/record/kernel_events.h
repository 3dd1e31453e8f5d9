// What the system tells of one process from the outside. Stamps are the processor's ticks, as in the ring.
#ifndef NEAP_TOOLS_RECORD_KERNEL_EVENTS_H
#define NEAP_TOOLS_RECORD_KERNEL_EVENTS_H

#include "ticks.h"

#include <glib.h>
#include <stdbool.h>

/// Enough to get from memset to its caller, and often a call or two further.
enum { FAULT_STACK_WORDS = 16 };

typedef struct {
    uint64_t stamp;
    uint32_t thread_id; ///< the system's
    bool is_in_free;
    uint8_t word_count;
    uint64_t address;
    uint64_t ip, sp, bp;
    uint64_t link;                     ///< on AArch64, the register that holds a return address
    uint64_t words[FAULT_STACK_WORDS]; ///< from `sp` up
} page_fault;

typedef enum { THREAD_RUNS, THREAD_WAITS, THREAD_IS_PREEMPTED } thread_change;

typedef struct {
    uint64_t stamp;
    uint32_t thread_id;
    thread_change change;
} thread_switch;

typedef struct {
    GArray *faults, *switches;      ///< each in the order of its stamps; the reader removes what it has used
    uint64_t lost_from, lost_until; ///< events in this time may be missing; both are 0 if none are
} kernel_events;

// These two undo and repeat what ticks_to_ns did in the game, so that an error in the scale cancels out.

static inline uint64_t ticks_of_call(const tick_scale *scale, uint32_t ns) {
    return ((uint64_t)ns << TICK_FRACTION_BITS) / MAX(scale->ns_a_tick, 1) + scale->idle_ticks;
}

static inline uint64_t ns_of_ticks(const tick_scale *scale, uint64_t ticks) {
    return ticks * scale->ns_a_tick >> TICK_FRACTION_BITS;
}

#endif
