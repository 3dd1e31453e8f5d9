// How telemetry and trace.h reach the library that `neap record` preloads. A program and the recorder may
// come from different versions of neap, so a change to these types needs a new symbol.
#ifndef NEAP_SRC_OS_RECORDER_HOOK_H
#define NEAP_SRC_OS_RECORDER_HOOK_H

#include <stdint.h>

#define NEAP_RECORDER_VARIABLE "NEAP_RECORDER"        ///< in the environment of a recorded program
#define NEAP_RECORDER_SYMBOL "neap_recorder_v2"       ///< a neap_recorder_hook
#define NEAP_FIRST_RECORDER_SYMBOL "neap_recorder_v1" ///< one whose samples end before `overflows`

enum { MAX_STACK_DEPTH = 64 };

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

#define NEAP_REPORT_SYMBOL "neap_recorder_report_v1" ///< a neap_report_hook

typedef enum {
    REPORT_ALLOC,
    REPORT_RESIZE,
    REPORT_FREE,
    REPORT_FREE_RANGE, ///< of the blocks that end in `size` bytes from `block`
    REPORT_MARKER,
    REPORT_PARENT, ///< the allocator has `size` bytes from `parent`, which is empty for a root
    REPORT_END_FRAME
} neap_report_kind;

#define REPORT_SAME_SIZE                                                                                     \
    UINT64_MAX ///< of a resize: the block only gets another address, and no call is counted

/// One call of trace.h.
typedef struct {
    uint32_t kind; ///< a neap_report_kind
    uint32_t is_offset;
    const char *name, *parent;
    uint64_t block, old, size;
    const void *return_address, *frame; ///< of the function that the program called, where a stack begins
} neap_report;

typedef struct {
    void (*report)(const neap_report *report);
} neap_report_hook;

#endif
