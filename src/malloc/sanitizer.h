// A sanitizer calls malloc before instrumented code can run, so nothing may stand in for that. It has hooks.
#ifndef NEAP_SRC_MALLOC_SANITIZER_H
#define NEAP_SRC_MALLOC_SANITIZER_H

#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HAS_SANITIZER_HEAP
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define HAS_SANITIZER_HEAP
#endif
#endif

#if defined(HAS_SANITIZER_HEAP) && !defined(__cplusplus)
typedef void sanitizer_malloc_hook(const volatile void *block, size_t size);
int __sanitizer_install_malloc_and_free_hooks(sanitizer_malloc_hook *on_malloc,
                                              void (*on_free)(const volatile void *block));

static inline void ignore_block(const volatile void *block) {
    (void)block;
}

static inline void hook_sanitizer_malloc(sanitizer_malloc_hook *on_malloc) {
    __sanitizer_install_malloc_and_free_hooks(on_malloc, ignore_block);
}
#endif

#endif
