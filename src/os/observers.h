// Finds the two things that may be watching a program on Linux: neap::count and `neap record`.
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

#endif
