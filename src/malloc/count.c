// neap::count. Linked into an executable, these definitions come before the allocator's own; each counts the
// call and passes it on to the next definition, be that the C library's, jemalloc's or mimalloc's.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // for RTLD_NEXT
#endif

#include <neap/count.h>

#include "mangling.h"
#include "sanitizer.h"
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <neap/layout.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A thread's first use of any other kind of thread-local may call malloc.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

// ---- Counting --------------------------------------------------------------------------------------------
// One shared counter would slow the very calls that it measures. The first threads own one each, and need no
// atomic add; later ones take turns at the shared ones.

enum { OWNED_COUNTERS = 128, SHARED_COUNTERS = 64 };

static struct { alignas(NEAP_CACHE_LINE) _Atomic uint64_t calls; } counters[OWNED_COUNTERS + SHARED_COUNTERS];

static _Atomic uint64_t threads_seen;
static THREAD_LOCAL uint64_t thread_number;     // from 1
static THREAD_LOCAL bool counted_by_caller;     // the call that operator new or strdup makes is no second one
static THREAD_LOCAL volatile bool inside_dlsym; // its calls are this file's doing, not the program's

static void count_call(void) {
    if (NEAP_UNLIKELY_(inside_dlsym))
        return;
    if (counted_by_caller) {
        counted_by_caller = false;
        return;
    }
    if (NEAP_UNLIKELY_(thread_number == 0))
        thread_number = atomic_fetch_add(&threads_seen, 1) + 1;
    if (thread_number <= OWNED_COUNTERS) {
        _Atomic uint64_t *own = &counters[thread_number - 1].calls;
        atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + 1, memory_order_relaxed);
    } else {
        _Atomic uint64_t *shared = &counters[OWNED_COUNTERS + thread_number % SHARED_COUNTERS].calls;
        atomic_fetch_add_explicit(shared, 1, memory_order_relaxed);
    }
}

uint64_t neap_count_heap_calls(void) {
    uint64_t total = 0;
    for (size_t i = 0; i < OWNED_COUNTERS + SHARED_COUNTERS; i++)
        total += atomic_load_explicit(&counters[i].calls, memory_order_relaxed);
    return total;
}

// ---- Under a sanitizer -----------------------------------------------------------------------------------

#ifdef HAS_SANITIZER_HEAP
static void count_block(const volatile void *block, size_t size) {
    (void)block;
    (void)size;
    count_call();
}

__attribute__((constructor)) static void install_hooks(void) {
    hook_sanitizer_malloc(count_block);
}
#else

// ---- Passing calls on ------------------------------------------------------------------------------------

typedef void any_function(void);

// The next definition of `name`; NULL if there is none, or if dlsym itself is asking. Before glibc 2.34 it
// calls calloc, and copes with a refusal.
static any_function *find_next(_Atomic(any_function *) *cache, const char *name) {
    any_function *next = atomic_load_explicit(cache, memory_order_relaxed);
    if (NEAP_LIKELY_(next) || inside_dlsym)
        return next;
    inside_dlsym = true;
    void *symbol = dlsym(RTLD_NEXT, name);
    inside_dlsym = false;
    memcpy(&next, &symbol, sizeof next);
    atomic_store_explicit(cache, next, memory_order_relaxed);
    return next;
}

#define COUNT_MALLOC(result, name, parameters, arguments, refusal)                                           \
    NEAP_API_ result name parameters {                                                                       \
        static _Atomic(any_function *) cache;                                                                \
        __typeof__(name) *next = (__typeof__(name) *)find_next(&cache, #name);                               \
        if (!next)                                                                                           \
            return refusal;                                                                                  \
        count_call();                                                                                        \
        return next arguments;                                                                               \
    }

// The parameters have the names that the C library gives them.
COUNT_MALLOC(void *, malloc, (size_t size), (size), NULL)
COUNT_MALLOC(void *, calloc, (size_t nmemb, size_t size), (nmemb, size), NULL)
COUNT_MALLOC(void *, realloc, (void *ptr, size_t size), (ptr, size), NULL)
COUNT_MALLOC(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
COUNT_MALLOC(void *, memalign, (size_t alignment, size_t size), (alignment, size), NULL)
COUNT_MALLOC(void *, valloc, (size_t size), (size), NULL)
#ifdef __GLIBC__
COUNT_MALLOC(void *, pvalloc, (size_t size), (size), NULL)
#endif
COUNT_MALLOC(int, posix_memalign, (void **memptr, size_t alignment, size_t size), (memptr, alignment, size),
             ENOMEM)

// The C library builds these on malloc and realloc, but another allocator may have its own. Weak, so that a
// program's own definition wins.
#define COUNT_WRAPPER(result, name, parameters, arguments)                                                   \
    NEAP_API_ __attribute__((weak)) result name parameters {                                                 \
        static _Atomic(any_function *) cache;                                                                \
        __typeof__(name) *next = (__typeof__(name) *)find_next(&cache, #name);                               \
        if (!next)                                                                                           \
            return NULL;                                                                                     \
        count_call();                                                                                        \
        counted_by_caller = true;                                                                            \
        result block = next arguments;                                                                       \
        counted_by_caller = false;                                                                           \
        return block;                                                                                        \
    }

COUNT_WRAPPER(void *, reallocarray, (void *ptr, size_t nmemb, size_t size), (ptr, nmemb, size))
COUNT_WRAPPER(char *, strdup, (const char *s), (s))
COUNT_WRAPPER(char *, strndup, (const char *string, size_t n), (string, n))

// ---- operator new ----------------------------------------------------------------------------------------
// The standard libraries' forms call malloc, but those of jemalloc, mimalloc and tcmalloc do not.

void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv") __attribute__((weak));

// Stands in for a C++ library linked statically, whose own operator new these definitions displaced.
static void *new_from_malloc(size_t size, size_t align, bool throws) {
    void *block = align ? memalign(align, size) : malloc(size ? size : 1);
    if (block || !throws)
        return block;
    if (throw_bad_alloc)
        throw_bad_alloc();
    abort();
}

// Weak, so that a program's own operator new wins.
#define COUNT_NEW(name, symbol, parameters, arguments, align, throws)                                        \
    NEAP_API_ __attribute__((weak)) void *name parameters __asm__(symbol);                                   \
    void *name parameters {                                                                                  \
        static _Atomic(any_function *) cache;                                                                \
        static atomic_bool is_last;                                                                          \
        __typeof__(name) *next = is_last ? NULL : (__typeof__(name) *)find_next(&cache, symbol);             \
        if (!next) {                                                                                         \
            if (!is_last)                                                                                    \
                is_last = true;                                                                              \
            return new_from_malloc(size, align, throws);                                                     \
        }                                                                                                    \
        count_call();                                                                                        \
        counted_by_caller = true;                                                                            \
        void *block = next arguments;                                                                        \
        counted_by_caller = false;                                                                           \
        return block;                                                                                        \
    }

#define COUNT_NEW_FORMS(name, prefix)                                                                        \
    COUNT_NEW(name, prefix SIZE_T, (size_t size), (size), 0, true)                                           \
    COUNT_NEW(name##_nothrow, prefix SIZE_T NOTHROW, (size_t size, const void *tag), (size, tag), 0, false)  \
    COUNT_NEW(name##_aligned, prefix SIZE_T ALIGNED, (size_t size, size_t align), (size, align), align,      \
              true)                                                                                          \
    COUNT_NEW(name##_aligned_nothrow, prefix SIZE_T ALIGNED NOTHROW,                                         \
              (size_t size, size_t align, const void *tag), (size, align, tag), align, false)

COUNT_NEW_FORMS(operator_new, "_Znw")
COUNT_NEW_FORMS(operator_new_array, "_Zna")
#endif
