// Reports malloc's blocks to a trace of the program's own. `neap record` sees them by itself.
//
// While there is such a trace the thread caches stay closed, so the inline paths need no test.
#ifndef NEAP_SRC_MALLOC_TRACED_H
#define NEAP_SRC_MALLOC_TRACED_H

#include "../core/atomic.h"
#include "../os/observers.h"

extern uint64_t neap_heap_listener; ///< a neap_report_listener *

static inline bool is_heap_traced(void) {
    return NEAP_UNLIKELY_(load_relaxed_u64(&neap_heap_listener) != 0);
}

/// Call it outside malloc's locks.
void neap_report_heap_block(neap_report_kind kind, const void *old, const void *block, uint64_t size);

#endif
