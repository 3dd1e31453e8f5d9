// The processor's counter, which times heap calls and orders messages. It costs a third less than
// clock_gettime, and no preloaded library can stop it.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_TICKS_H
#define NEAP_TOOLS_PRELOAD_X86_64_TICKS_H

#include "../tick_scale.h"

/// May be read a little early, while a load before it is still under way. It takes half the time.
static inline uint64_t ticks_about_now(void) {
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

static inline void wait_for_loads(void) {
    __asm__ volatile("lfence" : : : "memory");
}

/// Waits for the instructions before it, as a stamp must.
static inline uint64_t ticks_now(void) {
    wait_for_loads();
    return ticks_about_now();
}

#endif
