// malloc and its kin, with glibc's answers to odd arguments. The parameters have the names that it gives
// them.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "../blocks.h"
#include "../giants.h"
#include "../keeper.h"
#include "../pages.h"
#include "../sanitizer.h"
#include "../statistics.h"
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/// Naming this to the linker brings the file in.
NEAP_API_ void neap_malloc_start_(void);

#ifdef HAS_SANITIZER_HEAP
static void count_block(const volatile void *block, size_t size) {
    (void)block, (void)size;
    neap_count_other_call(THIS_THREAD);
}

__attribute__((__constructor__)) void neap_malloc_start_(void) {
    hook_sanitizer_malloc(count_block);
}
#else

// The call goes to whichever malloc the loader has chosen. So of a linked and a preloaded copy, only one
// starts.
__attribute__((__constructor__(101))) void neap_malloc_start_(void) {
    size_t (*volatile ask)(void *) = malloc_usable_size;
    (void)ask(NULL);
    neap_keeper_allow();
}

// ---- The usual calls -------------------------------------------------------------------------------------

#define ENTRY NEAP_API_ __attribute__((__aligned__(NEAP_CACHE_LINE)))

ENTRY void *malloc(size_t size) {
    return alloc_block(size);
}

ENTRY void free(void *ptr) {
    free_block(ptr);
}

ENTRY void *calloc(size_t nmemb, size_t size) {
    size_t bytes = neap_array_size_(size, nmemb);
    void *block = take_cached(bytes);
    return NEAP_LIKELY_(block) ? memset(block, 0, bytes) : neap_malloc_alloc_zeroed(bytes);
}

// Strings and small arrays grow by realloc so often that it needs a short path too.
ENTRY void *realloc(void *ptr, size_t size) {
    if (!ptr)
        return alloc_block(size);
    size_t old_size = shared_heap_small_size(THIS_THREAD->cache, ptr);
    void *moved = old_size != 0 && size > old_size ? take_cached(size) : NULL;
    if (NEAP_LIKELY_(moved)) {
        moved = memcpy(moved, ptr, old_size);
        free_block(ptr);
        return moved;
    }
    if (size > old_size)
        return neap_malloc_resize(ptr, size);
    neap_count_other_call(THIS_THREAD);
    if (size != 0)
        return ptr;
    free_block(ptr);
    return NULL;
}

NEAP_API_ __attribute__((__weak__)) void *reallocarray(void *ptr, size_t nmemb, size_t size) {
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): it is the realloc above, which takes 0
    return realloc(ptr, neap_array_size_(size, nmemb));
}

NEAP_API_ size_t malloc_usable_size(void *ptr) {
    return neap_malloc_size(ptr);
}

// ---- Aligned blocks --------------------------------------------------------------------------------------

// It rounds any alignment up to a power of two.
NEAP_API_ void *memalign(size_t alignment, size_t size) {
    size_t align = 1;
    while (align != 0 && align < alignment)
        align *= 2;
    if (align != 0)
        return alloc_aligned_block(size, align);
    errno = EINVAL;
    return NULL;
}

NEAP_API_ void *aligned_alloc(size_t alignment, size_t size) {
    if (neap_is_power_of_two(alignment))
        return alloc_aligned_block(size, alignment);
    errno = EINVAL;
    return NULL;
}

NEAP_API_ int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (!neap_is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    int kept = errno;
    void *block = alloc_aligned_block(size, alignment);
    errno = kept;
    if (!block)
        return ENOMEM;
    *memptr = block;
    return 0;
}

NEAP_API_ void *valloc(size_t size) {
    return neap_malloc_alloc(size, neap_os_page_size(0));
}

// ---- Old names, and C23's --------------------------------------------------------------------------------

// NOLINTBEGIN(readability-redundant-declaration): only some C libraries declare them
NEAP_API_ void *pvalloc(size_t size);
NEAP_API_ void free_sized(void *ptr, size_t size);
NEAP_API_ void free_aligned_sized(void *ptr, size_t alignment, size_t size);
NEAP_API_ void cfree(void *ptr);
NEAP_API_ int malloc_trim(size_t pad);
// NOLINTEND(readability-redundant-declaration)

void *pvalloc(size_t size) {
    return neap_malloc_alloc(round_up(max_size(size, 1), neap_os_page_size(0)), neap_os_page_size(0));
}

__attribute__((__weak__)) void free_sized(void *ptr, size_t size) {
    (void)size;
    free_block(ptr);
}

__attribute__((__weak__)) void free_aligned_sized(void *ptr, size_t alignment, size_t size) {
    (void)alignment, (void)size;
    free_block(ptr);
}

__attribute__((__weak__)) void cfree(void *ptr) {
    free_block(ptr);
}

// ---- glibc's own would speak of a heap that is not in use ------------------------------------------------

int malloc_trim(size_t pad) {
    (void)pad;
    return neap_malloc_trim();
}

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
NEAP_API_ struct mallinfo2 mallinfo2(void) {
    size_t giants = (size_t)neap_giants_stats().used, mapped = neap_pages_mapped();
    size_t used = (size_t)neap_malloc_stats().used;
    used = min_size(used - min_size(used, giants), mapped);
    return (struct mallinfo2){.arena = mapped, .hblkhd = giants, .uordblks = used, .fordblks = mapped - used};
}
#endif
#endif
