// Who hears of reports: `neap record`, a trace of the program's own, or both. The rest of neap reports
// through this file.
#ifndef NEAP_SRC_TRACE_LISTENERS_H
#define NEAP_SRC_TRACE_LISTENERS_H

#include "../core/atomic.h"
#include "../os/recorder_hook.h"
#include <neap/detail/region.h>

enum { RECORDER_MAY_LISTEN = 1, OWN_TRACE_LISTENS = 2 };

/// The first bit is set until the first report has looked for a recorder and found none.
extern uint32_t neap_trace_listeners;

static inline bool may_be_traced(void) {
    return NEAP_UNLIKELY_(load_relaxed_u32(&neap_trace_listeners) != 0);
}

static inline void set_trace_listener(uint32_t listener, bool is_on) {
    uint32_t seen = load_relaxed_u32(&neap_trace_listeners);
    while (!compare_swap_u32(&neap_trace_listeners, &seen, is_on ? seen | listener : seen & ~listener)) {
    }
}

// The stack of a report begins in the caller of the function that has these among the report's fields.
#if defined(__wasm__)
#define FROM_CALLER .frame = NULL
#elif defined(_MSC_VER)
#define FROM_CALLER .return_address = _ReturnAddress()
void *_ReturnAddress(void);
#else
#define FROM_CALLER .return_address = __builtin_return_address(0), .frame = __builtin_frame_address(0)
#endif

/// `report->name` is not NULL.
void neap_trace_report(const neap_report *report);

/// True once for each trace. `*last_trace` is 0 at first.
bool neap_trace_is_new(uint32_t *last_trace);

/// Reports the parent and the size of an allocator, and of its ancestors. `memory` holds its block.
void neap_trace_family(const neap_region_ *region, const neap_region_ *memory, uint64_t bytes);

#endif
