// for_malloc.h on Windows 7 and later.
#include "for_malloc.h"

#ifdef NEAP_OS_WINDOWS
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// ---- Memory ----------------------------------------------------------------------------------------------

uint64_t neap_os_physical_bytes(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : UINT64_MAX;
}

uint64_t neap_os_address_limit(void) {
    return UINT64_MAX;
}

static unsigned char *reserve_aligned(size_t size, size_t align) {
    unsigned char *pages = size <= SIZE_MAX - align ? neap_os_reserve(size + align, 0) : NULL;
    return pages ? pages + ((0 - (uintptr_t)pages) & (align - 1)) : NULL;
}

os_range neap_os_find_range(size_t size) {
    return (os_range){reserve_aligned(size, HUGE_PAGE_SIZE), true};
}

bool neap_os_map_in_range(os_range range, size_t offset, size_t size) {
    return neap_os_commit(range.base + offset, size, NEAP_LAZY_PAGES);
}

void *neap_os_map(size_t size, size_t align) {
    void *pages = reserve_aligned(size, align);
    if (!pages || neap_os_commit(pages, size, NEAP_LAZY_PAGES))
        return pages;
    neap_os_unmap(pages, size);
    return NULL;
}

void neap_os_unmap(void *pages, size_t size) {
    MEMORY_BASIC_INFORMATION mapping;
    if (VirtualQuery(pages, &mapping, sizeof mapping) != 0)
        neap_os_release(mapping.AllocationBase, size);
}

void *neap_os_remap(void *pages, size_t old_size, size_t new_size) {
    return new_size == old_size ? pages : NULL;
}

// Large pages need a privilege that games do not have.
void neap_os_prefer_huge_pages(void *pages, size_t size) {
    (void)pages, (void)size;
}

void neap_os_avoid_huge_pages(void *pages, size_t size) {
    (void)pages, (void)size;
}

// This writes 0 only where 0 is, in one step.
bool neap_os_prefault(void *pages, size_t size) {
    size_t page_size = neap_os_page_size(0);
    for (size_t offset = 0; offset < size; offset += page_size)
        (void)InterlockedCompareExchange((volatile LONG *)((char *)pages + offset), 0, 0);
    return true;
}

// Only decommitting gives zeros, and then the system may refuse to commit the pages again.
bool neap_os_wipe(void *pages, size_t size) {
    (void)pages, (void)size;
    return false;
}

// A DLL has its own operator new, which takes blocks from the C library.
bool neap_os_free_foreign(void *block) {
    free(block);
    return true;
}

// ---- Threads and processes -------------------------------------------------------------------------------

static void (*helper_work)(void);
static HANDLE end_of_nap;

static DWORD WINAPI run_helper(void *unused) {
    (void)unused;
    helper_work();
    return 0;
}

bool neap_os_start_helper(void (*run)(void)) {
    helper_work = run;
    end_of_nap = CreateEventW(NULL, FALSE, FALSE, NULL);
    HANDLE thread = end_of_nap ? CreateThread(NULL, 0, run_helper, NULL, 0, NULL) : NULL;
    return thread && CloseHandle(thread);
}

void neap_os_nap(const uint32_t *word, unsigned milliseconds) {
    if (*(const volatile uint32_t *)word == 0)
        (void)WaitForSingleObject(end_of_nap, milliseconds);
}

void neap_os_end_nap(const uint32_t *word) {
    (void)word;
    (void)SetEvent(end_of_nap);
}

// The loader's own threads keep a process alive too, so a program here ends itself with ExitProcess.
void neap_os_at_own_exit(void (*hear)(void)) {
    (void)hear;
}

void neap_os_around_fork(void (*before)(void), void (*after)(void)) {
    (void)before, (void)after;
}

uint64_t neap_os_process_id(void) {
    return GetCurrentProcessId();
}

// ---- The user --------------------------------------------------------------------------------------------

void neap_os_with_environment(void (*work)(void)) {
    work();
}

const char *neap_os_setting(const char *name) {
    return getenv(name);
}

void neap_os_say(const char *text) {
    DWORD written;
    (void)WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
    OutputDebugStringA(text);
}
#endif
