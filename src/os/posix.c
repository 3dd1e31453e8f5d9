// os.h on Linux, macOS and the BSDs.
#include "os.h"

#ifdef NEAP_OS_POSIX
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

size_t neap_os_page_size(unsigned flags) {
    return flags & NEAP_HUGE_PAGES ? HUGE_PAGE_SIZE : (size_t)sysconf(_SC_PAGESIZE);
}

// Pages that will be resident are charged at commit, so that a size the system cannot back fails there.
static void *map_inaccessible(void *at, size_t size, unsigned flags) {
    int mode = MAP_PRIVATE | MAP_ANONYMOUS;
    if (at)
        mode |= MAP_FIXED;
#ifdef MAP_NORESERVE
    if (flags & NEAP_LAZY_PAGES)
        mode |= MAP_NORESERVE;
#else
    (void)flags;
#endif
    void *pages = mmap(at, size, PROT_NONE, mode, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *neap_os_reserve(size_t size, unsigned flags) {
    return map_inaccessible(NULL, size, flags);
}

#ifdef __linux__
// Returns the error or 0, and leaves the caller's errno alone.
static int advise(void *pages, size_t size, int advice) {
    int kept = errno;
    int error = madvise(pages, size, advice) == 0 ? 0 : errno;
    errno = kept;
    return error;
}
#endif

static bool make_resident(void *pages, size_t size) {
#ifdef MADV_POPULATE_WRITE
    // Faster than faults, and gives these errors where they would kill. Any other is from Linux before 5.14,
    // or from a sandbox.
    int error = advise(pages, size, MADV_POPULATE_WRITE);
    if (error == ENOMEM || error == EFAULT || error == EHWPOISON)
        return false;
#endif
    touch_pages(pages, size); // also after a success, which QEMU reports without doing anything
    return true;
}

bool neap_os_commit(void *pages, size_t size, unsigned flags) {
    if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0)
        return false;
#ifdef MADV_HUGEPAGE
    if (flags & NEAP_HUGE_PAGES)
        (void)advise(pages, size, MADV_HUGEPAGE); // only a wish: small pages serve as well
#endif
    if (flags & NEAP_LAZY_PAGES || make_resident(pages, size))
        return true;
    (void)neap_os_decommit(pages, size, flags);
    return false;
}

bool neap_os_decommit(void *pages, size_t size, unsigned flags) {
    return map_inaccessible(pages, size, flags) != NULL;
}

bool neap_os_discard(void *pages, size_t size) {
#ifdef __linux__
    return advise(pages, size, MADV_DONTNEED) == 0;
#else // where that advice frees nothing until memory is short
    return mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == pages;
#endif
}

#ifdef __linux__
size_t neap_os_resident_bytes(const void *bytes, size_t size) {
    // Sized for the smallest pages, because QEMU answers for the host's, whatever size it says they have.
    enum { BYTES_A_CALL = 8 << 20 };
    unsigned char states[BYTES_A_CALL / 4096];
    size_t page_size = neap_os_page_size(0), resident = 0;
    uintptr_t from = (uintptr_t)bytes, to = from + size;
    int kept = errno;
    for (uintptr_t page = from - from % page_size; page < to;) {
        size_t length = to - page < BYTES_A_CALL ? to - page : BYTES_A_CALL;
        bool is_known = mincore((void *)page, length, states) == 0;
        for (size_t i = 0; i * page_size < length; i++, page += page_size)
            if (!is_known || states[i] & 1)
                resident += (to - page < page_size ? to : page + page_size) - (page < from ? from : page);
    }
    errno = kept;
    return resident;
}
#else
size_t neap_os_resident_bytes(const void *bytes, size_t size) {
    (void)bytes;
    return size;
}
#endif

void neap_os_release(void *pages, size_t size) {
    (void)munmap(pages, size);
}

static pthread_once_t thread_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static bool has_thread_key;
static _Thread_local os_thread *cached_thread; // the key's value, or NULL

#ifdef __ELF__ // LeakSanitizer must see the page, which may hold the only pointer to a buffer from malloc
extern void __lsan_register_root_region(const void *bytes, size_t size) __attribute__((__weak__));
extern void __lsan_unregister_root_region(const void *bytes, size_t size) __attribute__((__weak__));
#define TELL_LSAN(call, thread) ((call) ? (call)(thread, sizeof *(thread)) : (void)0)
#else
#define TELL_LSAN(call, thread) ((void)0)
#endif

static void end_thread(void *value) {
    os_thread *thread = cached_thread = value; // the key has let go of it
    if (thread->at_exit)
        thread->at_exit(&thread->scratch);
    if (thread->give_up_caches)
        thread->give_up_caches(thread);
    cached_thread = NULL;
    TELL_LSAN(__lsan_unregister_root_region, thread);
    neap_os_release(thread, sizeof *thread);
}

static void create_thread_key(void) {
    has_thread_key = pthread_key_create(&thread_key, end_thread) == 0;
}

// A thread that outlives a dlclose of this code must not call into it as it exits.
__attribute__((__destructor__)) static void delete_thread_key(void) {
    if (has_thread_key)
        (void)pthread_key_delete(thread_key);
}

static os_thread *find_thread(void) {
    if (pthread_once(&thread_key_once, create_thread_key) != 0 || !has_thread_key)
        return NULL;
    os_thread *thread = pthread_getspecific(thread_key);
    if (thread)
        return thread;
    thread = neap_os_reserve(sizeof *thread, 0);
    if (thread && neap_os_commit(thread, sizeof *thread, 0) && pthread_setspecific(thread_key, thread) == 0) {
        TELL_LSAN(__lsan_register_root_region, thread);
        return thread;
    }
    if (thread)
        neap_os_release(thread, sizeof *thread);
    return NULL;
}

os_thread *neap_os_thread(void) {
    if (NEAP_UNLIKELY_(!cached_thread))
        cached_thread = find_thread();
    return cached_thread;
}

void neap_os_let_others_run(void) {
    (void)sched_yield();
}

#ifdef __linux__
// A toolchain may lack <linux/futex.h>, and a unity build's <unistd.h> may have hidden syscall.
enum { PRIVATE_WAIT = 128, PRIVATE_WAKE = 129 };
extern long syscall(long, ...); // NOLINT(readability-redundant-declaration)

// A caller's errno survives, as it does a malloc or free that succeeds.
static void call_futex(const uint32_t *word, int operation, uint32_t value) {
    int error = errno;
    (void)syscall(SYS_futex, word, operation, value, NULL, NULL, 0);
    errno = error;
}

void neap_os_wait(const uint32_t *word, uint32_t seen) {
    call_futex(word, PRIVATE_WAIT, seen);
}

void neap_os_wake(const uint32_t *word) {
    call_futex(word, PRIVATE_WAKE, 1);
}

// From Linux 4.14.
enum { FENCE_OWN_THREADS = 1 << 3, REGISTER_FOR_FENCES = 1 << 4 };

static bool call_membarrier(int command) {
    int error = errno;
    bool has_worked = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = error;
    return has_worked;
}

bool neap_os_prepare_fence(void) {
    return call_membarrier(REGISTER_FOR_FENCES);
}

bool neap_os_fence_threads(void) {
    return call_membarrier(FENCE_OWN_THREADS);
}
#else
bool neap_os_prepare_fence(void) {
    return false;
}

bool neap_os_fence_threads(void) {
    return false;
}

// POSIX has no way to wait on a word, so a waiter naps.
void neap_os_wait(const uint32_t *word, uint32_t seen) {
    (void)word;
    (void)seen;
    (void)nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

void neap_os_wake(const uint32_t *word) {
    (void)word;
}
#endif

uint64_t neap_os_now_ns(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t neap_os_page_faults(void) {
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}
#endif
