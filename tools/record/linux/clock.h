#ifndef NEAP_TOOLS_RECORD_LINUX_CLOCK_H
#define NEAP_TOOLS_RECORD_LINUX_CLOCK_H

#include "ticks.h"

typedef struct {
    uint64_t ticks, ns;
} instant;

/// The clock of a mark_message.
uint64_t monotonic_ns(void);

/// Takes about 0.1 ms.
tick_scale measure_ticks(void);

/// Turns times of CLOCK_MONOTONIC_RAW into ticks. All zeros at first.
typedef struct {
    instant anchor, latest; ///< the rate is measured between these
    double ticks_a_ns;
    uint64_t rate_span_ns; ///< over which that was measured
} raw_clock;

/// Reads both clocks, and returns the ticks.
uint64_t raw_clock_update(raw_clock *clock);

/// For a time near the last of two or more updates. It errs on the late side, by about 0.1 microseconds.
static inline uint64_t raw_clock_ticks(const raw_clock *clock, uint64_t ns) {
    return clock->latest.ticks +
           (uint64_t)(int64_t)((double)(int64_t)(ns - clock->latest.ns) * clock->ticks_a_ns);
}

#endif
