// The calls of trace.h. Each makes a report, and hands it to whoever listens.
#include <neap/trace.h>

#include "../core/inlining.h"
#include "../core/name.h"
#include "../os/observers.h"
#include "encoding.h"
#include "listeners.h"
#include "own_trace.h"

uint32_t neap_trace_listeners = RECORDER_MAY_LISTEN;

static NEVER_INLINE void report_to_recorder(const neap_report *report) {
    const neap_report_hook *recorder = neap_recorder_of_reports();
    if (recorder)
        recorder->report(report);
    else
        set_trace_listener(RECORDER_MAY_LISTEN, false);
}

void neap_trace_report(const neap_report *report) {
    uint32_t listeners = load_acquire_u32(&neap_trace_listeners);
    if (listeners & RECORDER_MAY_LISTEN)
        report_to_recorder(report);
    if (listeners & OWN_TRACE_LISTENS)
        neap_own_trace_add(report);
}

#define REPORT_BLOCKS(report_kind, allocator, ...)                                                           \
    neap_trace_report(&(neap_report){                                                                        \
        .kind = (report_kind), .name = (allocator) ? (allocator) : GENERAL_HEAP, __VA_ARGS__})

// Those that take a stack are never inlined, since it begins at their own return address.

NEVER_INLINE void neap_trace_alloc(const char *allocator, const void *block, size_t size) {
    if (may_be_traced() && block)
        REPORT_BLOCKS(REPORT_ALLOC, allocator, .block = (uintptr_t)block, .size = size, FROM_CALLER);
}

void neap_trace_free(const char *allocator, const void *block) {
    if (may_be_traced() && block)
        REPORT_BLOCKS(REPORT_FREE, allocator, .block = (uintptr_t)block);
}

NEVER_INLINE void neap_trace_resize(const char *allocator, const void *old, const void *block, size_t size) {
    if (!may_be_traced())
        return;
    if (block)
        REPORT_BLOCKS(old ? REPORT_RESIZE : REPORT_ALLOC, allocator, .block = (uintptr_t)block,
                      .old = (uintptr_t)old, .size = size, FROM_CALLER);
    else if (size == 0)
        neap_trace_free(allocator, old);
}

void neap_trace_free_range(const char *allocator, const void *bytes, size_t size) {
    if (may_be_traced())
        REPORT_BLOCKS(REPORT_FREE_RANGE, allocator, .block = (uintptr_t)bytes, .size = size);
}

void neap_trace_free_all(const char *allocator) {
    if (may_be_traced())
        REPORT_BLOCKS(REPORT_FREE_RANGE, allocator, .size = UINT64_MAX);
}

NEVER_INLINE void neap_trace_alloc_offset(const char *allocator, uint64_t offset, uint64_t size) {
    if (may_be_traced() && offset != NEAP_NO_OFFSET)
        REPORT_BLOCKS(REPORT_ALLOC, allocator, .is_offset = true, .block = offset, .size = size, FROM_CALLER);
}

void neap_trace_free_offset(const char *allocator, uint64_t offset) {
    if (may_be_traced() && offset != NEAP_NO_OFFSET)
        REPORT_BLOCKS(REPORT_FREE, allocator, .is_offset = true, .block = offset);
}

void neap_trace_marker(const char *name) {
    if (!may_be_traced() || !name)
        return;
    char cut[NEAP_NAME_SIZE];
    name_copy(cut, sizeof cut, name);
    neap_trace_report(&(neap_report){.kind = REPORT_MARKER, .name = cut});
}

void neap_trace_end_frame(void) {
    if (may_be_traced())
        neap_trace_report(&(neap_report){.kind = REPORT_END_FRAME, .name = ""});
}
