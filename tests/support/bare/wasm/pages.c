// WebAssembly has no OS pages. So that the many tests which let an allocator find its own memory still run,
// the linker sends their requests here, to plain memory. tests/os/no_pages.c is linked without this.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_SIZE = 4096, MOST_BYTES = 1 << 29 };

void *__wrap_neap_os_reserve(size_t size, unsigned flags);
bool __wrap_neap_os_commit(void *pages, size_t size, unsigned flags);
bool __wrap_neap_os_decommit(void *pages, size_t size, unsigned flags);
void __wrap_neap_os_release(void *pages, size_t size);

void *__wrap_neap_os_reserve(size_t size, unsigned flags) {
    (void)flags;
    return size <= MOST_BYTES ? aligned_alloc(PAGE_SIZE, size) : NULL;
}

bool __wrap_neap_os_commit(void *pages, size_t size, unsigned flags) {
    (void)flags;
    memset(pages, 0, size);
    return true;
}

bool __wrap_neap_os_decommit(void *pages, size_t size, unsigned flags) {
    return __wrap_neap_os_commit(pages, size, flags);
}

void __wrap_neap_os_release(void *pages, size_t size) {
    (void)size;
    free(pages);
}
