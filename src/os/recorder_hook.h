// How telemetry reaches the library that `neap record` preloads. A program and the recorder may come from
// different versions of neap, so a change to these types needs a new symbol.
#ifndef NEAP_SRC_OS_RECORDER_HOOK_H
#define NEAP_SRC_OS_RECORDER_HOOK_H

#include <stdint.h>

#define NEAP_RECORDER_VARIABLE "NEAP_RECORDER"        ///< in the environment of a recorded program
#define NEAP_RECORDER_SYMBOL "neap_recorder_v2"       ///< a neap_recorder_hook
#define NEAP_FIRST_RECORDER_SYMBOL "neap_recorder_v1" ///< one whose samples end before `overflows`

typedef struct {
    uint64_t unit; ///< a neap_unit
    uint64_t used, capacity, peak, wanted;
    uint64_t failures, evictions, overflows; ///< in this frame
    uint64_t overflow_peak;
} neap_recorder_sample;

/// `telemetry` only tells one caller from another. A frame's samples come before its end.
typedef struct {
    void (*sample)(const void *telemetry, unsigned index, const char *name,
                   const neap_recorder_sample *sample);
    void (*end_frame)(const void *telemetry);
} neap_recorder_hook;

#endif
