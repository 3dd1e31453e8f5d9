#include "thread.h"

thread_cache neap_closed_cache;

#ifdef NEAP_OS_WINDOWS
NEAP_STATIC_ASSERT_(sizeof(malloc_thread) <= sizeof((os_thread *)0)->for_malloc, "os_thread has room for it");

malloc_thread *neap_find_malloc_thread(void) {
    static malloc_thread without_memory = {.cache = &neap_closed_cache, .has_joined = true};
    os_thread *own = neap_os_thread();
    malloc_thread *thread = own ? (void *)own->for_malloc : &without_memory;
    if (NEAP_UNLIKELY_(!thread->cache))
        thread->cache = &neap_closed_cache;
    return thread;
}
#else
_Thread_local malloc_thread neap_malloc_thread = {.cache = &neap_closed_cache};
#endif

uint64_t neap_number_thread(malloc_thread *thread) {
    static alignas(8) uint64_t last_number;
    return thread->number = fetch_add_u64(&last_number, 1) + 1;
}

// The destructors that run later than this take the heap's lock for each call.
static void lose_cache(void) {
    malloc_thread *thread = THIS_THREAD;
    thread->own_cache = NULL;
    set_scope(thread, thread->scope);
}

// The C library may call malloc to follow the thread, and that block must not land in a scope.
void neap_join_thread(malloc_thread *thread, neap_heap *heap) {
    neap_malloc_scope scope = thread->scope;
    thread->has_joined = true;
    set_scope(thread, (neap_malloc_scope){0});
    thread->own_cache = heap->caches ? neap_shared_heap_join(heap) : NULL;
    if (thread->own_cache)
        thread->own_cache->at_leave = lose_cache;
    set_scope(thread, scope);
}
