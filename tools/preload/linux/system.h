// Small helpers around system calls.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_SYSTEM_H
#define NEAP_TOOLS_PRELOAD_LINUX_SYSTEM_H

#include "../../../src/core/arithmetic.h"
#include "linux_abi.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>

/// The address that a system call returned, or NULL if it failed.
static inline void *as_pointer(long result) {
    return result < 0 ? NULL : (void *)result;
}

/// At `address`, unless that is 0. NULL if it fails or the address is in use.
static inline void *map_anonymous(uintptr_t address, size_t size, int protection) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0);
    void *area = as_pointer(SYSTEM_CALL(mmap, (long)address, (long)size, protection, flags, -1));
    if (!area || !address || (uintptr_t)area == address)
        return area;
    SYSTEM_CALL(munmap, (long)area,
                (long)size); // Linux before 4.17 takes the address as a hint, as QEMU does
    return NULL;
}

static inline uintptr_t round_down(uintptr_t value, uintptr_t step) {
    return value / step * step;
}

#endif
