// The part of os.h that only checks need, with a C library and no operating system.
#include "os.h"

#if defined(NEAP_OS_NONE) && NEAP_HAS_CHECKS
#include <stdio.h>
#include <stdlib.h>

void *neap_os_alloc_zeroed(size_t size) {
    return calloc(1, size);
}

void neap_os_free_zeroed(void *bytes, size_t size) {
    (void)size;
    free(bytes);
}

const char *neap_os_trusted_variable(const char *name) {
    return getenv(name);
}

void neap_os_print_error(const char *line) {
    (void)fprintf(stderr, "%s\n", line);
}

// With no pages there are none to move, and no fault to catch.
bool neap_os_move(void *from, void *to, size_t size, unsigned flags) {
    (void)from, (void)to, (void)size, (void)flags;
    return false;
}

void neap_os_catch_faults(os_fault_judge *judge) {
    (void)judge;
}

void neap_os_release_faults(void) {}
#endif
