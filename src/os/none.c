// os.h where there is no operating system to ask, as in WebAssembly or on a console that hands over a region.
// There are no pages, so allocators live on buffers and parents.
#include "os.h"

#ifdef NEAP_OS_NONE
#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#elif __STDC_HOSTED__
#include <time.h>
#endif

size_t neap_os_page_size(unsigned flags) {
    return flags & NEAP_HUGE_PAGES ? HUGE_PAGE_SIZE : 4096;
}

void *neap_os_reserve(size_t size, unsigned flags) {
    (void)size, (void)flags;
    return NULL;
}

bool neap_os_commit(void *pages, size_t size, unsigned flags) {
    (void)pages, (void)size, (void)flags;
    return false;
}

bool neap_os_decommit(void *pages, size_t size, unsigned flags) {
    (void)pages, (void)size, (void)flags;
    return false;
}

bool neap_os_discard(void *pages, size_t size) {
    (void)pages, (void)size;
    return false;
}

size_t neap_os_resident_bytes(const void *bytes, size_t size) {
    (void)bytes;
    return size;
}

void neap_os_release(void *pages, size_t size) {
    (void)pages, (void)size;
}

// Nothing tells of a thread's exit, and its scratch holds no pages that would have to go back.
os_thread *neap_os_thread(void) {
#if __STDC_HOSTED__
    static _Thread_local os_thread thread;
    return &thread;
#else
    return NULL;
#endif
}

bool neap_os_prepare_fence(void) {
    return false;
}

bool neap_os_fence_threads(void) {
    return false;
}

void neap_os_let_others_run(void) {}

// A waiter spins.
void neap_os_wait(const uint32_t *word, uint32_t seen) {
    (void)word, (void)seen;
}

void neap_os_wake(const uint32_t *word) {
    (void)word;
}

uint64_t neap_os_now_ns(void) {
#ifdef __EMSCRIPTEN__
    return (uint64_t)(emscripten_get_now() * 1e6);
#elif defined(CLOCK_MONOTONIC)
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#else
    return 0;
#endif
}

uint64_t neap_os_page_faults(void) {
    return 0;
}
#endif
