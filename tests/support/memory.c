#include "support/memory.h"
#include "support/test.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>

#include <psapi.h>

#define aligned_alloc(align, size) _aligned_malloc(size, align)
#define free _aligned_free

size_t page_size(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

static bool is_resident(void *page) {
    PSAPI_WORKING_SET_EX_INFORMATION about = {.VirtualAddress = page};
    require(K32QueryWorkingSetEx(GetCurrentProcess(), &about, sizeof about));
    return about.VirtualAttributes.Valid;
}

bool is_mapped(void *page) {
    MEMORY_BASIC_INFORMATION about;
    require(VirtualQuery(page, &about, sizeof about));
    return about.State != MEM_FREE;
}

#elif defined(__wasm__)

size_t page_size(void) {
    only_if(false);
}

static bool is_resident(void *page) {
    return is_mapped(page);
}

bool is_mapped(void *page) {
    (void)page;
    only_if(false);
}

#else
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool is_resident(void *page) {
    unsigned char flags = 0;
    require(is_mapped(page));
    return mincore(page, 1, &flags) == 0 && flags & 1; // QEMU refuses to look at an inaccessible page
}

bool is_mapped(void *page) {
    return msync(page, 1, MS_ASYNC) == 0 || errno != ENOMEM;
}
#endif

size_t resident_bytes(void *start, size_t size) {
    size_t bytes = 0;
    for (size_t offset = 0; offset < size; offset += page_size())
        bytes += is_resident((char *)start + offset) ? page_size() : 0;
    return bytes;
}

void *aligned_block(size_t size, size_t align) {
    align = align < sizeof(void *) ? sizeof(void *) : align;
    void *block = aligned_alloc(align, (size + align - 1) / align * align);
    require(block);
    return block;
}

void free_aligned_block(void *block) {
    free(block);
}
