// A trace of the program's own: turns reports into records. Blocks go by their addresses, which the command
// matches up, so nothing here grows.
#ifndef NEAP_SRC_TRACE_OWN_TRACE_H
#define NEAP_SRC_TRACE_OWN_TRACE_H

#include "../os/recorder_hook.h"
#include <stdbool.h>

/// Each does nothing if no such trace is under way.
void neap_own_trace_add(const neap_report *report);
void neap_own_trace_add_sample(unsigned index, const char *name, const neap_recorder_sample *sample);

/// Telemetry ends frames only until the program has called neap_trace_end_frame.
void neap_own_trace_end_frame(bool is_telemetry);

/// Counts the starts, so that what is said once in a trace can be said again in the next.
uint32_t neap_own_trace_number(void);

#endif
