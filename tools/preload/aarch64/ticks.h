// The system's counter, which times heap calls and orders messages. All cores share it.
#ifndef NEAP_TOOLS_PRELOAD_AARCH64_TICKS_H
#define NEAP_TOOLS_PRELOAD_AARCH64_TICKS_H

#include "../tick_scale.h"

/// May be read a little early, while an instruction before it is still under way.
static inline uint64_t ticks_about_now(void) {
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}

static inline void wait_for_loads(void) {
    __asm__ volatile("dsb ishld\nisb" : : : "memory");
}

/// Waits for the instructions before it, as a stamp must, and then for the next tick. A tick may last 40 ns,
/// in which a block could pass between two threads, and their stamps must differ.
static inline uint64_t ticks_now(void) {
    wait_for_loads();
    uint64_t first = ticks_about_now(), now;
    do
        now = ticks_about_now();
    while (now == first);
    return now;
}

#endif
