// The parts of platform.h that only ask the kernel or the loader.
#include "system.h"

#include "platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/resource.h>
#include <time.h>

mark_message mark_now(void) {
    struct rusage usage = {0};
    struct timespec now = {0};
    SYSTEM_CALL(getrusage, RUSAGE_SELF, (long)&usage);
    SYSTEM_CALL(clock_gettime, CLOCK_MONOTONIC, (long)&now);
    return (mark_message){.ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                          .page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt)};
}

// The kernel copies the signal set in before it finds that `how` is invalid, and changes nothing.
bool is_readable(uintptr_t address) {
    return SYSTEM_CALL(rt_sigprocmask, -1, (long)address, 0, sizeof(uint64_t)) == -EINVAL;
}

bool is_own(uintptr_t address) {
    extern HIDDEN const char __ehdr_start[], __etext[];
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

module_place find_module(uintptr_t address) {
    vector_registers saved;
    struct dl_find_object found;
    save_vector_registers(&saved);
    int failure = _dl_find_object((void *)address, &found);
    restore_vector_registers(&saved);
    if (failure)
        return (module_place){0};
    return (module_place){found.dlfo_link_map, found.dlfo_link_map->l_addr, (uintptr_t)found.dlfo_map_start,
                          (uintptr_t)found.dlfo_map_end, found.dlfo_eh_frame};
}
