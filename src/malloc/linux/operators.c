// Every operator new and delete, in C, so that a C program loads no C++ library for them.
//
// Four of them do the work. The others call those by name, as the standard says, so a program that replaces
// only some still has pairs that match. All are weak, so that the program's own win.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // for dladdr and RTLD_NEXT
#endif

#include "../mangling.h"
#include "../sanitizer.h"
#include "../thread.h"
#include <dlfcn.h>
#include <stdlib.h>

#ifndef HAS_SANITIZER_HEAP
typedef void any_function(void);
typedef any_function *handler_getter(void);

#define GET_NEW_HANDLER "_ZSt15get_new_handlerv"
#define THROW_BAD_ALLOC "_ZSt17__throw_bad_allocv"

#ifdef NEAP_MALLOC_IS_SHARED
static bool is_own(uintptr_t function) {
    extern const char __ehdr_start[] __attribute__((__visibility__("hidden")));
    extern const char __etext[] __attribute__((__visibility__("hidden")));
    return function - (uintptr_t)__ehdr_start < (uintptr_t)__etext - (uintptr_t)__ehdr_start;
}

static void *find_foreign(void *module, const char *symbol) {
    void *address = dlsym(module, symbol);
    return is_own((uintptr_t)address) ? NULL : address;
}

// The C++ library may have come with a plug-in, and then only that plug-in's own look-ups see it.
static any_function *find_in_library(const char *symbol, const void *caller) {
    void *address = find_foreign(RTLD_NEXT, symbol), *module;
    Dl_info info;
    if (!address)
        address = find_foreign(RTLD_DEFAULT, symbol);
    if (!address && dladdr(caller, &info) && (module = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD))) {
        address = find_foreign(module, symbol);
        (void)dlclose(module);
    }
    any_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static any_function *new_handler(const void *caller) {
    handler_getter *get = (handler_getter *)find_in_library(GET_NEW_HANDLER, caller);
    return get ? get() : NULL;
}

static void throw_bad_alloc(const void *caller) {
    any_function *throw_it = find_in_library(THROW_BAD_ALLOC, caller);
    if (throw_it)
        throw_it();
    neap_os_say("neap: operator new has no memory, and finds no C++ library to throw std::bad_alloc.\n");
}
#else // The linker takes this file only for a program that names an operator, and so has a C++ library.
any_function *library_new_handler(void) __asm__(GET_NEW_HANDLER);
void library_throw_bad_alloc(void) __asm__(THROW_BAD_ALLOC);
#define new_handler(caller) ((void)(caller), library_new_handler())
#define throw_bad_alloc(caller) library_throw_bad_alloc()
#endif

__attribute__((__noinline__)) static void *new_slowly(size_t size, size_t align, const void *caller) {
    for (;;) {
        void *block = neap_is_power_of_two(align) ? neap_malloc_alloc(size, align) : NULL;
        if (NEAP_LIKELY_(block))
            return block;
        any_function *handler = new_handler(caller);
        if (!handler)
            break;
        handler();
    }
    throw_bad_alloc(caller);
    abort();
}

#define OPERATOR(result, name, symbol, parameters)                                                           \
    NEAP_API_ __attribute__((__weak__)) result name parameters __asm__(symbol);                              \
    result name parameters

#define ENTRY __attribute__((__aligned__(NEAP_CACHE_LINE)))

OPERATOR(ENTRY void *, new_one, "_Znw" SIZE_T, (size_t size)) {
    void *block = take_cached(size);
    return NEAP_LIKELY_(block) ? block : new_slowly(size, 1, __builtin_return_address(0));
}

OPERATOR(void *, new_aligned, "_Znw" SIZE_T ALIGNED, (size_t size, size_t align)) {
    return new_slowly(size, align, __builtin_return_address(0));
}

OPERATOR(ENTRY void, delete_one, "_ZdlPv", (void *block)) {
    free_block(block);
}

OPERATOR(void, delete_aligned, "_ZdlPv" ALIGNED, (void *block, size_t align)) {
    (void)align;
    free_block(block);
}

#define FORWARD_NEW(name, symbol, parameters, call)                                                          \
    OPERATOR(void *, name, symbol, parameters) {                                                             \
        return call;                                                                                         \
    }

#define FORWARD_DELETE(name, symbol, parameters, call)                                                       \
    OPERATOR(void, name, symbol, parameters) {                                                               \
        call;                                                                                                \
    }

#define UNUSED __attribute__((__unused__))

FORWARD_NEW(new_array, "_Zna" SIZE_T, (size_t size), new_one(size))
FORWARD_NEW(new_aligned_array, "_Zna" SIZE_T ALIGNED, (size_t size, size_t align), new_aligned(size, align))
FORWARD_DELETE(delete_array, "_ZdaPv", (void *block), delete_one(block))
FORWARD_DELETE(delete_aligned_array, "_ZdaPv" ALIGNED, (void *block, size_t align),
               delete_aligned(block, align))

#define DELETE_FORMS(prefix, plain, aligned)                                                                 \
    FORWARD_DELETE(plain##_sized, prefix SIZE_T, (void *block, UNUSED size_t size), plain(block))            \
    FORWARD_DELETE(plain##_nothrow, prefix NOTHROW, (void *block, UNUSED const void *tag), plain(block))     \
    FORWARD_DELETE(aligned##_sized, prefix SIZE_T ALIGNED, (void *block, UNUSED size_t size, size_t align),  \
                   aligned(block, align))                                                                    \
    FORWARD_DELETE(aligned##_nothrow, prefix ALIGNED NOTHROW,                                                \
                   (void *block, size_t align, UNUSED const void *tag), aligned(block, align))

DELETE_FORMS("_ZdlPv", delete_one, delete_aligned)
DELETE_FORMS("_ZdaPv", delete_array, delete_aligned_array)

// ---- new (std::nothrow) ----------------------------------------------------------------------------------
// It calls the throwing form and catches, which C cannot. A static link leaves it to the C++ library. A
// shared library must define it, or that of another allocator in the program would be next. It hands over to
// the C++ library's only if there may be something to catch: from a new-handler, or from the program's own
// new.

#ifdef NEAP_MALLOC_IS_SHARED
#define NEW_NOTHROW(name, symbol, parameters, arguments, align, throwing, throwing_call, base)               \
    OPERATOR(void *, name, symbol, parameters) {                                                             \
        const void *caller = __builtin_return_address(0);                                                    \
        if (is_own((uintptr_t)(throwing)) && is_own((uintptr_t)(base))) {                                    \
            void *block = neap_is_power_of_two(align) ? alloc_aligned_block(size, align) : NULL;             \
            if (block || !new_handler(caller))                                                               \
                return block;                                                                                \
        }                                                                                                    \
        any_function *next = find_in_library(symbol, caller);                                                \
        return next ? ((__typeof__(name) *)next)arguments : throwing throwing_call;                          \
    }

#define NOTHROW_FORMS(prefix, plain, aligned)                                                                \
    NEW_NOTHROW(plain##_nothrow, prefix SIZE_T NOTHROW, (size_t size, const void *tag), (size, tag), 1,      \
                plain, (size), new_one)                                                                      \
    NEW_NOTHROW(aligned##_nothrow, prefix SIZE_T ALIGNED NOTHROW,                                            \
                (size_t size, size_t align, const void *tag), (size, align, tag), align, aligned,            \
                (size, align), new_aligned)

NOTHROW_FORMS("_Znw", new_one, new_aligned)
NOTHROW_FORMS("_Zna", new_array, new_aligned_array)
#endif
#endif
