// The processes that run below the recorder, as /proc lists them, whether they can be recorded or not.
#ifndef NEAP_TOOLS_RECORD_LINUX_DESCENDANTS_H
#define NEAP_TOOLS_RECORD_LINUX_DESCENDANTS_H

#include "record/choice.h"

/// An array of candidates with only `pid`, `name` and `start_ns`, which may be a clock tick late. It reads a
/// file for every process of the system.
GArray *list_descendants(void);

#endif
