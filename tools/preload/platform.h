// What the files of this folder need from a system's folder and a processor's. The processor's also has
// call.h and ticks.h, and unwinder.h unless that is in src/trace.
//
// The library calls no function of libc but _dl_find_object, and on AArch64 getauxval and pthread_once. So it
// changes no errno, takes no lock, and runs none of the program's replacements for such functions.
#ifndef NEAP_TOOLS_PRELOAD_PLATFORM_H
#define NEAP_TOOLS_PRELOAD_PLATFORM_H

#include "ring/messages.h"
#include "unwinding.h"

/// A thread's first use of any other kind of thread-local may call malloc.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define HIDDEN __attribute__((visibility("hidden")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/// Tries to get a ring for this process, if it has not tried yet. A forked child has not.
bool connect_to_recorder(void);

/// Sleeps until the recorder has read from the ring, or for a short time. `waits` starts at 0 for each
/// message. False if the recorder is gone or stuck: the recording is then over.
bool wait_for_room(unsigned *waits);

/// A mark with its times and page faults filled in.
mark_message mark_now(void);

/// The number by which the system knows the calling thread.
uint32_t system_thread_id(void);

uintptr_t page_bytes(void);

/// Whether the address is in this library's code.
bool is_own(uintptr_t address);

typedef struct {
    const void *handle; ///< the loader's; NULL for an address in no module
    uintptr_t bias, start, end;
    const void *unwind_index; ///< its .eh_frame_hdr, or NULL
} module_place;

/// Takes no lock. A module is not found until it is relocated.
module_place find_module(uintptr_t address);

/// Fills in all but the key.
void describe_module(const void *handle, module_message *description);

#endif
