#include "clock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { TRIES = 200, SPAN_NS = 100000, RAW_TRIES = 3, RATE_SPAN_NS = 100000000 };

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

// It asks the kernel itself, past any preloaded library, since the kernel's events have the true time.
uint64_t raw_clock_update(raw_clock *clock) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < RAW_TRIES; i++) {
        struct timespec now = {0};
        uint64_t before = ticks_now();
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC_RAW, &now);
        uint64_t after = ticks_now();
        if (after - before < least) {
            least = after - before;
            clock->latest = (instant){after, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec};
        }
    }
    if (!clock->anchor.ticks)
        clock->anchor = clock->latest;
    uint64_t span = clock->latest.ns - clock->anchor.ns;
    if (span > clock->rate_span_ns || span >= RATE_SPAN_NS) {
        clock->ticks_a_ns = (double)(clock->latest.ticks - clock->anchor.ticks) / (double)span;
        clock->rate_span_ns = span;
    }
    if (span >= RATE_SPAN_NS) // a suspended machine stops only one of the clocks
        clock->anchor = clock->latest;
    return clock->latest.ticks;
}
