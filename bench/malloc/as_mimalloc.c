// Makes mimalloc 3 a game's malloc, since conda-forge's build has only the mi_ functions. Preload both.
#include <stddef.h>

#define FORWARD(result, name, target, parameters, arguments)                                                 \
    result target parameters;                                                                                \
    result name parameters;                                                                                  \
    result name parameters {                                                                                 \
        return target arguments;                                                                             \
    }

// clang-format off
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming)
FORWARD(void *, malloc, mi_malloc, (size_t size), (size))
FORWARD(void *, calloc, mi_calloc, (size_t count, size_t size), (count, size))
FORWARD(void *, realloc, mi_realloc, (void *block, size_t size), (block, size))
FORWARD(void *, memalign, mi_memalign, (size_t align, size_t size), (align, size))
FORWARD(void *, aligned_alloc, mi_aligned_alloc, (size_t align, size_t size), (align, size))
FORWARD(int, posix_memalign, mi_posix_memalign, (void **block, size_t align, size_t size), (block, align, size))
FORWARD(void *, valloc, mi_valloc, (size_t size), (size))
FORWARD(void *, pvalloc, mi_pvalloc, (size_t size), (size))
FORWARD(size_t, malloc_usable_size, mi_usable_size, (const void *block), (block))
FORWARD(void *, _Znwm, mi_new, (size_t size), (size))
// clang-format on

void mi_free(void *block);
void free(void *block);
void free(void *block) {
    mi_free(block);
}

// operator delete, without and with a size
void _ZdlPv(void *block) __attribute__((alias("free")));
void _ZdlPvm(void *block) __attribute__((alias("free")));
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming)
