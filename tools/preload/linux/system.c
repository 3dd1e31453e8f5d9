// The parts of platform.h that only ask the kernel or the loader.
#include "system.h"

#include "platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/resource.h>
#include <time.h>

static uint64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    SYSTEM_CALL(clock_gettime, clock, (long)&now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

mark_message mark_now(void) {
    mark_message mark = {.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID)};
    struct rusage usage = {0};
    SYSTEM_CALL(getrusage, RUSAGE_SELF, (long)&usage);
    mark.page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    mark.ns = read_clock(CLOCK_MONOTONIC);
    return mark;
}

uint32_t system_thread_id(void) {
    return (uint32_t)SYSTEM_CALL(gettid, 0);
}

// The kernel copies the signal set in before it finds that `how` is invalid, and changes nothing.
bool neap_os_is_readable(uintptr_t address) {
    return SYSTEM_CALL(rt_sigprocmask, -1, (long)address, 0, sizeof(uint64_t)) == -EINVAL;
}

uintptr_t page_bytes(void) {
    return PAGE_BYTES;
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

const void *neap_os_unwind_index(uintptr_t address) {
    return find_module(address).unwind_index;
}
