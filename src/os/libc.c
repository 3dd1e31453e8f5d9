// The C library's malloc as a neap_allocator.
#include "os.h"

#include <neap/malloc.h>

#if __STDC_HOSTED__
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <malloc.h>

// Windows frees an aligned block with a function of its own, so here every block is an aligned one.
enum { REALLOC_ALIGN = 0 };

static void *alloc_aligned_in_libc(size_t size, size_t align) {
    return _aligned_malloc(size, align);
}

static void free_in_libc(void *block) {
    _aligned_free(block);
}
#else
enum { REALLOC_ALIGN = alignof(max_align_t) };

static void *alloc_aligned_in_libc(size_t size, size_t align) {
#if defined(__APPLE__) || defined(__ANDROID__) // whose older versions have no aligned_alloc
    void *block;
    return posix_memalign(&block, align, size) == 0 ? block : NULL;
#else
    return aligned_alloc(align, neap_align_up(size, align));
#endif
}

static void free_in_libc(void *block) {
    free(block);
}
#endif

static void *resize_with_malloc(void *block, size_t old_size, size_t new_size, size_t align) {
    if (!neap_is_power_of_two(align) || new_size > PTRDIFF_MAX || align > PTRDIFF_MAX - new_size)
        return NULL;
    // realloc would free for a size of 0, and some mallocs align a tiny block to no more than its size.
    size_t size = new_size > align ? new_size : align;
    if (align <= (size_t)REALLOC_ALIGN)
        return realloc(block, size);
    void *moved = alloc_aligned_in_libc(size, align);
    if (moved && block) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        free_in_libc(block);
    }
    return moved;
}

#if defined(NEAP_OS_POSIX) && defined(__linux__)
#pragma weak neap_malloc_begin_heap
#pragma weak neap_malloc_end
#endif

// A block that went to an open scope of neap::malloc would end with that scope's arena, under its owner's
// feet.
static void *resize_in_libc(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    (void)self;
#if defined(NEAP_OS_POSIX) && defined(__linux__)
    if (neap_malloc_begin_heap) {
        neap_malloc_scope scope = neap_malloc_begin_heap(NULL);
        void *resized = resize_with_malloc(block, old_size, new_size, align);
        neap_malloc_end(scope);
        return resized;
    }
#endif
    return resize_with_malloc(block, old_size, new_size, align);
}

static void release_to_libc(void *self, void *block, size_t size, size_t align) {
    (void)self, (void)size, (void)align;
    free_in_libc(block);
}

neap_allocator neap_libc_allocator(void) {
    return (neap_allocator){resize_in_libc, release_to_libc, LIBC_ALLOCATOR_SELF};
}
#endif
