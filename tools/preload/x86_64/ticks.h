// The processor's counter, which times heap calls and orders messages. It costs a third less than
// clock_gettime, and no preloaded library can stop it.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_TICKS_H
#define NEAP_TOOLS_PRELOAD_X86_64_TICKS_H

#include <stdint.h>

enum { TICK_FRACTION_BITS = 20 };

typedef struct {
    uint64_t ns_a_tick;  ///< in fixed point: a game may have asked to trap floating-point exceptions
    uint64_t idle_ticks; ///< what timing nothing would measure
} tick_scale;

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

/// Stops at `most`, and is 0 if the thread moved to a core whose counter lags.
static inline uint32_t ticks_to_ns(const tick_scale *scale, uint64_t elapsed, uint32_t most) {
    int64_t ticks = (int64_t)(elapsed - scale->idle_ticks);
    uint64_t scaled;
    if (__builtin_mul_overflow((uint64_t)(ticks > 0 ? ticks : 0), scale->ns_a_tick, &scaled) ||
        scaled >> TICK_FRACTION_BITS > most)
        return most;
    return (uint32_t)(scaled >> TICK_FRACTION_BITS);
}

#endif
