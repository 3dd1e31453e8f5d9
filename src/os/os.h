// Everything that libneap asks of an operating system. The files of one platform answer it.
#ifndef NEAP_SRC_OS_OS_H
#define NEAP_SRC_OS_OS_H

#include "platform.h"

#include <neap/scratch.h>

enum { HUGE_PAGE_SIZE = 2 << 20 };

/// The `self` of neap_libc_allocator(), which is the same in every copy of neap.
#define LIBC_ALLOCATOR_SELF ((void *)UINTPTR_MAX)

// `flags` are a desc's. Addresses and sizes are multiples of neap_os_page_size(flags).

size_t neap_os_page_size(unsigned flags);

/// Address space that cannot be touched yet, at a multiple of neap_os_page_size(0); NULL if there is none.
void *neap_os_reserve(size_t size, unsigned flags);

/// Makes reserved pages usable and, unless lazy, resident. If it returns false they stay reserved.
bool neap_os_commit(void *pages, size_t size, unsigned flags);

/// Gives the memory back and keeps the addresses, which fault until they are committed again.
bool neap_os_decommit(void *pages, size_t size, unsigned flags);

/// Gives the memory of committed pages back. They stay usable, lose their contents, and fault when touched.
bool neap_os_discard(void *pages, size_t size);

/// How many of these bytes, which may lie at any address, are in memory; all where the system cannot tell.
size_t neap_os_resident_bytes(const void *bytes, size_t size);

/// Ends a whole reservation.
void neap_os_release(void *pages, size_t size);

#ifdef __GNUC__
#define UNSEEN_BY_ASAN __attribute__((no_sanitize_address))
#elif defined(_MSC_VER) && defined(__SANITIZE_ADDRESS__)
#define UNSEEN_BY_ASAN __declspec(no_sanitize_address)
#else
#define UNSEEN_BY_ASAN
#endif

/// Makes committed pages resident the way that works everywhere. After a trim, they are still hidden.
UNSEEN_BY_ASAN static inline void touch_pages(void *pages, size_t size) {
    size_t page_size = neap_os_page_size(0);
    for (size_t offset = 0; offset < size; offset += page_size)
        ((volatile unsigned char *)pages)[offset] = 0;
}

typedef struct os_thread {
    neap_scratch scratch;
    void (*at_exit)(neap_scratch *scratch); ///< if set, the thread calls it as it exits
    struct thread_cache *caches;
    void (*give_up_caches)(struct os_thread *thread); ///< likewise, after that
    uint64_t for_malloc[8];                           ///< what neap::malloc keeps, on Windows
    neap_arena *frame_arena;                          ///< what neap::this_frame allocates from
} os_thread;

/// The calling thread's own, zeroed at first; NULL if there is none to be had. It is on a page of its own,
/// because macOS, MinGW and emulated TLS free a thread's _Thread_local variables before neap hears of its
/// exit.
os_thread *neap_os_thread(void);

enum { NO_THREAD_ID = 1 };

/// A number that no other live thread has, and never 0; NO_THREAD_ID if there is none to be had.
static inline uintptr_t neap_os_thread_id(void) {
    uintptr_t id;
#if defined(__linux__) && defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__)
    __asm__("movq %%fs:0, %0" : "=r"(id));
#elif defined(__linux__) && defined(__GNUC__) && defined(__aarch64__)
    __asm__("mrs %0, tpidr_el0" : "=r"(id));
#else
    id = (uintptr_t)neap_os_thread() + NO_THREAD_ID;
#endif
    return id;
}

/// Whether neap_os_fence_threads can work here.
bool neap_os_prepare_fence(void);

/// Has every other thread of the process pass a full memory barrier before this returns.
bool neap_os_fence_threads(void);

void neap_os_let_others_run(void);

/// Sleeps if `*word` holds `seen`, until neap_os_wake. It may return early, so the caller looks again.
void neap_os_wait(const uint32_t *word, uint32_t seen);

/// Wakes one thread that waits on `word`, which need not exist any more.
void neap_os_wake(const uint32_t *word);

/// A monotonic clock; 0 if there is none.
uint64_t neap_os_now_ns(void);

/// The faults of all threads so far.
uint64_t neap_os_page_faults(void);

// ---- For checks alone ------------------------------------------------------------------------------------

/// Memory for a checker, from outside every allocator and if possible from outside malloc; NULL if there is
/// none.
void *neap_os_alloc_zeroed(size_t size);
void neap_os_free_zeroed(void *bytes, size_t size);

/// An environment variable; NULL if it is not set, or if the program has more privilege than its user.
const char *neap_os_trusted_variable(const char *name);

/// Writes a line to standard error, and takes no lock: the fault may have come from inside printf.
void neap_os_print_error(const char *line);

/// Commits the reserved pages at `to` and decommits those at `from`, or returns false and does neither.
bool neap_os_move(void *from, void *to, size_t size, unsigned flags);

typedef enum { OS_READ, OS_WRITE, OS_ACCESS } os_access;
typedef void os_fault_judge(const void *address, os_access access);

/// Shows each memory fault to `judge` first. If that returns, the fault goes on to the program's own handler.
/// Calls of these two must not overlap. Unloading this copy of neap releases the faults too.
void neap_os_catch_faults(os_fault_judge *judge);
void neap_os_release_faults(void);

#endif
