// The part of os.h that only checks need, on Linux, macOS and the BSDs.
#include "os.h"

#if defined(NEAP_OS_POSIX) && NEAP_HAS_CHECKS
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#include <sys/syscall.h>
#endif

void *neap_os_alloc_zeroed(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void neap_os_free_zeroed(void *bytes, size_t size) {
    neap_os_release(bytes, size);
}

const char *neap_os_trusted_variable(const char *name) {
#ifdef __linux__
    bool is_privileged = getauxval(AT_SECURE) != 0;
#else
    bool is_privileged = issetugid() != 0;
#endif
    return is_privileged ? NULL : getenv(name);
}

void neap_os_print_error(const char *line) {
    struct iovec parts[] = {{(void *)line, strlen(line)}, {(void *)"\n", 1}};
    ssize_t written = writev(STDERR_FILENO, parts, 2);
    (void)written; // there is nowhere left to complain
}

bool neap_os_move(void *from, void *to, size_t size, unsigned flags) {
    bool has_pages = false;
#ifdef __linux__ // from 5.7: moves the pages themselves, and leaves no gap for another thread to map
    enum { MAY_MOVE = 1, TO_FIXED = 2, DO_NOT_UNMAP = 4 }; // their macros need _GNU_SOURCE
    has_pages = syscall(SYS_mremap, from, size, size, (long)(MAY_MOVE | TO_FIXED | DO_NOT_UNMAP), to) != -1;
    if (!has_pages)
        (void)neap_os_decommit(to, size, flags); // a failed mremap may have unmapped it
#endif
    if (!has_pages && !neap_os_commit(to, size, flags))
        return false;
    (void)neap_os_decommit(from, size, flags);
    return true;
}
#endif
