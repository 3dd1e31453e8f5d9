// Tells whether a recorded game ran on neap's own malloc.
#ifndef NEAP_TOOLS_ANALYSIS_NEAP_MALLOC_H
#define NEAP_TOOLS_ANALYSIS_NEAP_MALLOC_H

#include "trace/reader.h"

/// True under `neap run`, and for an executable that is linked with neap::malloc. The latter shows only while
/// the recorded file is in place, and for the static library only if it is not stripped.
bool ran_on_neap_malloc(const trace_reader *reader);

#endif
