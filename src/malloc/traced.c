#include "traced.h"

#include "../core/inlining.h"
#include "../trace/encoding.h"
#include "../trace/listeners.h"
#include "pages.h"
#include "process.h"
#include "sanitizer.h"

alignas(8) uint64_t neap_heap_listener;

bool neap_malloc_trace_(neap_report_listener *listener) {
#ifdef HAS_SANITIZER_HEAP
    (void)listener;
    return false;
#else
    (void)neap_process_start(THIS_THREAD);
    store_release_u64(&neap_heap_listener, (uintptr_t)listener);
    neap_caches *caches = neap_program_heap.caches;
    if (caches) {
        neap_caches_hold(caches);
        caches->stays_closed = listener != NULL;
        neap_caches_release(caches, false);
    }
    return true;
#endif
}

static NEVER_INLINE void tell_heap_listener(neap_report_kind kind, const void *old, const void *block,
                                            uint64_t size) {
    neap_report_listener *listener = (neap_report_listener *)(uintptr_t)load_acquire_u64(&neap_heap_listener);
    if (listener)
        listener(&(neap_report){.kind = kind,
                                .name = GENERAL_HEAP,
                                .block = (uintptr_t)block,
                                .old = (uintptr_t)old,
                                .size = size,
                                FROM_CALLER});
}

// The command knows by this function's name that the stack begins inside neap. The listener's first use of a
// thread-local may call malloc.
NEVER_INLINE void neap_report_heap_block(neap_report_kind kind, const void *old, const void *block,
                                         uint64_t size) {
    malloc_thread *thread = THIS_THREAD;
    if (thread->is_reporting)
        return;
    thread->is_reporting = true;
    tell_heap_listener(kind, old, block, size);
    thread->is_reporting = false;
}
