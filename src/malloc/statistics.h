// The counts that the program's heap does not keep for itself.
#ifndef NEAP_SRC_MALLOC_STATISTICS_H
#define NEAP_SRC_MALLOC_STATISTICS_H

#include "thread.h"

/// Counts a call for which the heap counts neither a grant nor a refusal.
void neap_count_other_call(malloc_thread *thread);

/// Takes back a refusal that the heap has counted, since the request is tried again.
void neap_count_retry(void);

/// Call it before a giant shrinks or goes.
void neap_note_peak(void);

#endif
