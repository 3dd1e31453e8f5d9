// A module calls an allocator that is linked into it directly, and the loader has no part in that. Such a
// function is patched, which also leaves its address as it is.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_DIRECT_CALLS_H
#define NEAP_TOOLS_PRELOAD_LINUX_DIRECT_CALLS_H

#include "module.h"
#include "routes.h"

/// The code that goes with one module's patches. All zeros at first.
typedef struct {
    uint8_t *start;
    size_t used;
} stub_area;

/// Patches the module's heap functions, unless it calls them through the loader. Sends a blind spot for what
/// cannot be watched. None of its code may be running.
void patch_directly_called(const module *loaded, stub_area *stubs);

/// False, with the function as it was, if it cannot be patched.
bool patch_function(const module *loaded, stub_area *stubs, uintptr_t function, size_t size,
                    const hook *watched);

void free_stubs(const stub_area *stubs);

#endif
