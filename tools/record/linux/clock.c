#include "clock.h"

#include <time.h>

enum { TRIES = 200, SPAN_NS = 100000 };

typedef struct {
    uint64_t ticks, ns;
} instant;

uint64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// Reads both clocks, and keeps the try that was least disturbed.
static instant read_both(void) {
    instant best = {0};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        instant now;
        now.ticks = ticks_now();
        now.ns = monotonic_ns();
        uint64_t took = ticks_now() - now.ticks;
        if (took < least) {
            least = took;
            best = now;
        }
    }
    return best;
}

tick_scale measure_ticks(void) {
    tick_scale scale = {.idle_ticks = UINT64_MAX};
    instant first = read_both();
    // Bounded, since a preloaded library may have stopped the clock.
    for (int i = 0; i < SPAN_NS && (i < TRIES || monotonic_ns() - first.ns < SPAN_NS); i++) {
        uint64_t start = ticks_now();
        uint64_t ticks = ticks_about_now() - start;
        scale.idle_ticks = ticks < scale.idle_ticks ? ticks : scale.idle_ticks;
    }
    instant last = read_both();
    scale.ns_a_tick = ((last.ns - first.ns) << TICK_FRACTION_BITS) / ((last.ticks - first.ticks) | 1);
    return scale;
}
