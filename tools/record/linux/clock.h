#ifndef NEAP_TOOLS_RECORD_LINUX_CLOCK_H
#define NEAP_TOOLS_RECORD_LINUX_CLOCK_H

#include "ticks.h"

/// The clock of a mark_message.
uint64_t monotonic_ns(void);

/// Takes about 0.1 ms.
tick_scale measure_ticks(void);

#endif
