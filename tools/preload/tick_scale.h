// Turns the ticks of a processor's ticks.h into time.
#ifndef NEAP_TOOLS_PRELOAD_TICK_SCALE_H
#define NEAP_TOOLS_PRELOAD_TICK_SCALE_H

#include <stdint.h>

enum { TICK_FRACTION_BITS = 20 };

typedef struct {
    uint64_t ns_a_tick;  ///< in fixed point: a game may have asked to trap floating-point exceptions
    uint64_t idle_ticks; ///< what timing nothing would measure
} tick_scale;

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
