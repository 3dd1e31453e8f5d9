// Finds what may be linked or loaded beside neap: neap::count, neap::malloc and `neap record`.
#ifndef NEAP_SRC_OS_OBSERVERS_H
#define NEAP_SRC_OS_OBSERVERS_H

#include "platform.h"

#include "recorder_hook.h"
#include <neap/common.h>

/// Reads neap::count's total; false if the program does not link it.
bool neap_counted_heap_calls(uint64_t *total);

/// NULL unless `neap record` runs the program. Only the first call looks.
const neap_recorder_hook *neap_recorder(bool *is_first_version);

/// Likewise, and also NULL under a recorder from before trace.h.
const neap_report_hook *neap_recorder_of_reports(void);

typedef void neap_report_listener(const neap_report *report);

/// Has neap::malloc report its blocks to `listener` from now on, or to none for NULL. False if it is not the
/// program's heap.
bool neap_listen_to_heap(neap_report_listener *listener);

/// neap::malloc's side of that. Windows has no weak references, so there it enters itself at its start.
NEAP_API_ bool neap_malloc_trace_(neap_report_listener *listener);
extern bool (*neap_malloc_tracer)(neap_report_listener *listener);

#endif
