// Reads a process's resident size from the outside, as the game itself would need a descriptor for that.
#ifndef NEAP_TOOLS_RECORD_LINUX_RESIDENT_H
#define NEAP_TOOLS_RECORD_LINUX_RESIDENT_H

#include <stdint.h>

/// A descriptor for resident_bytes, or -1.
int resident_open(int32_t pid);

/// Without the recorder's own memory in that process. 0 if it is not known, as after the process's end.
uint64_t resident_bytes(int descriptor);

#endif
