// neap::malloc in the life of a process: its start, its settings, and fork.
#ifndef NEAP_SRC_MALLOC_PROCESS_H
#define NEAP_SRC_MALLOC_PROCESS_H

#include "thread.h"

/// Sets the heap up, unless that is done. False only inside that set-up, when the C library calls malloc.
bool neap_process_start(malloc_thread *thread);

/// Whether a call has set the heap up.
bool neap_process_has_started(void);

/// A forking thread holds every lock. If another fork handler calls malloc, it lets go of them for that call.
void neap_process_hold(void);
void neap_process_release(void);

#endif
