// Gets the page faults and thread switches of the command's processes from perf_event_open. The game takes no
// part in it, and holds no descriptor for it.
#ifndef NEAP_TOOLS_RECORD_LINUX_KERNEL_WATCH_H
#define NEAP_TOOLS_RECORD_LINUX_KERNEL_WATCH_H

#include "record/kernel_events.h"

typedef struct kernel_watch kernel_watch;

/// Watches the programs that this process starts from now on, with all their threads and descendants. If the
/// system refuses, the watch never has an event.
kernel_watch *kernel_watch_new(void);
void kernel_watch_free(kernel_watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_watch, kernel_watch_free)

/// Why the system refused, as the end of a sentence; or NULL. Interned.
const char *kernel_watch_refusal(const kernel_watch *watch);

/// Hands the events up to that stamp, and maybe later ones, to their processes.
void kernel_watch_read(kernel_watch *watch, uint64_t until);

/// The events of a process, also those that were read since the last kernel_watch_drop_unclaimed. Each claim
/// needs a release.
kernel_events *kernel_watch_claim(kernel_watch *watch, int32_t pid);
void kernel_watch_release(kernel_events *events);
void kernel_watch_drop_unclaimed(kernel_watch *watch);

#endif
