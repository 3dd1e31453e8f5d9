// for_malloc.h on Linux.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "for_malloc.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void restore_errno(const int *kept) {
    errno = *kept;
}

#define KEEP_ERRNO const int kept_errno __attribute__((__cleanup__(restore_errno), __unused__)) = errno

// ---- Memory ----------------------------------------------------------------------------------------------

enum { POPULATE_WRITE = 23 }; // older headers lack it

uint64_t neap_os_physical_bytes(void) {
    KEEP_ERRNO;
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (uint64_t)pages * neap_os_page_size(0) : UINT64_MAX;
}

uint64_t neap_os_address_limit(void) {
    KEEP_ERRNO;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : UINT64_MAX;
}

static unsigned char *map_near(void *wish, size_t size, int protection) {
    void *pages = mmap(wish, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

// The kernel grants a wish if those addresses are free.
static bool map_exactly(void *at, size_t size, int protection) {
    void *pages = map_near(at, size, protection);
    if (pages && pages != at)
        (void)munmap(pages, size);
    return pages == at;
}

static unsigned char *map_aligned(size_t size, size_t align, int protection) {
    size_t slack = align > neap_os_page_size(0) ? align - neap_os_page_size(0) : 0;
    unsigned char *pages = size <= SIZE_MAX - slack ? map_near(NULL, size + slack, protection) : NULL;
    if (!pages)
        return NULL;
    size_t lead = (0 - (uintptr_t)pages) & (align - 1);
    if (lead != 0)
        (void)munmap(pages, lead);
    if (lead != slack)
        (void)munmap(pages + lead + size, slack - lead);
    return pages + lead;
}

// The kernel hands addresses out from near the top downwards, or from a third of the way upwards. A program
// lies at the bottom, or at two thirds. So five eighths of the next address are far from all, and as random.
// That is also above the lower half, all over which V8 maps at random: one page of its would end the heap's
// growth. Where there are too few addresses to fit below the program, a quarter has to do.
static unsigned char *find_quiet_addresses(size_t size) {
    size_t page_size = neap_os_page_size(0);
    unsigned char *next = map_near(NULL, page_size, PROT_NONE);
    if (!next)
        return NULL;
    (void)munmap(next, page_size);
    uintptr_t eighth = (uintptr_t)next / 8 & ~(uintptr_t)(HUGE_PAGE_SIZE - 1);
    unsigned char *quiet = (unsigned char *)(eighth * (size <= eighth / 4 ? 5 : 2));
    if (NEAP_HAS_FEW_ADDRESSES || size > 2 * eighth || !map_exactly(quiet, page_size, PROT_NONE))
        return NULL;
    (void)munmap(quiet, page_size);
    return quiet;
}

os_range neap_os_find_range(size_t size) {
    KEEP_ERRNO;
    unsigned char *quiet = find_quiet_addresses(size);
    return quiet ? (os_range){quiet, false} : (os_range){map_aligned(size, HUGE_PAGE_SIZE, PROT_NONE), true};
}

bool neap_os_map_in_range(os_range range, size_t offset, size_t size) {
    KEEP_ERRNO;
    return range.is_reserved ? mprotect(range.base + offset, size, PROT_READ | PROT_WRITE) == 0
                             : map_exactly(range.base + offset, size, PROT_READ | PROT_WRITE);
}

void *neap_os_map(size_t size, size_t align) {
    KEEP_ERRNO;
    return map_aligned(size, align, PROT_READ | PROT_WRITE);
}

void neap_os_unmap(void *pages, size_t size) {
    KEEP_ERRNO;
    (void)munmap(pages, size);
}

void *neap_os_remap(void *pages, size_t old_size, size_t new_size) {
    KEEP_ERRNO;
    void *moved = mremap(pages, old_size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void neap_os_prefer_huge_pages(void *pages, size_t size) {
    KEEP_ERRNO;
    (void)madvise(pages, size, MADV_HUGEPAGE);
}

void neap_os_avoid_huge_pages(void *pages, size_t size) {
    KEEP_ERRNO;
    (void)madvise(pages, size, MADV_NOHUGEPAGE);
}

bool neap_os_prefault(void *pages, size_t size) {
    KEEP_ERRNO;
    if (madvise(pages, size, POPULATE_WRITE) == 0)
        return true;
    // Linux before 5.14 does not know that advice. Locking faults pages in too, as far as RLIMIT_MEMLOCK
    // goes.
    enum { LEAST_LOCK_LIMIT = 64 << 10 };
    bool is_resident = errno == EINVAL;
    for (size_t done = 0; is_resident && done < size; done += LEAST_LOCK_LIMIT) {
        size_t step = size - done < LEAST_LOCK_LIMIT ? size - done : LEAST_LOCK_LIMIT;
        is_resident = mlock((char *)pages + done, step) == 0 && munlock((char *)pages + done, step) == 0;
    }
    return is_resident;
}

bool neap_os_wipe(void *pages, size_t size) {
    return neap_os_discard(pages, size);
}

bool neap_os_free_foreign(void *block) {
    (void)block;
    return false;
}

// ---- Threads and processes -------------------------------------------------------------------------------

static void (*helper_work)(void);

static void *run_helper(void *unused) {
    (void)pthread_setname_np(pthread_self(), "neap-malloc");
    // Waking such a thread never takes the core from the one that wakes it.
    (void)pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    helper_work();
    return unused;
}

bool neap_os_start_helper(void (*run)(void)) {
    KEEP_ERRNO;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    helper_work = run;
    // glibc takes the program's thread-locals out of the stack, and answers EINVAL if they do not fit.
    int error = EINVAL;
    for (size_t stack = 256 << 10; error == EINVAL && stack <= 256 << 20; stack *= 4) {
        pthread_t thread;
        (void)pthread_attr_setstacksize(&attributes, stack);
        error = pthread_create(&thread, &attributes, run_helper, NULL);
    }
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    return error == 0;
}

void neap_os_nap(const uint32_t *word, unsigned milliseconds) {
    enum { PRIVATE_WAIT = 128 };
    KEEP_ERRNO;
    const long timeout[] = {(long)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    (void)syscall(SYS_futex, word, PRIVATE_WAIT, 0, timeout, NULL, 0);
}

void neap_os_end_nap(const uint32_t *word) {
    neap_os_wake(word);
}

static void (*hear_of_exit)(void);

static void tell_of_exit(void *unused) {
    (void)unused;
    hear_of_exit();
}

void neap_os_at_own_exit(void (*hear)(void)) {
    static pthread_key_t key;
    if (!hear_of_exit && pthread_key_create(&key, tell_of_exit) != 0)
        return;
    hear_of_exit = hear;
    (void)pthread_setspecific(key, &key);
}

// glibc's fork locks the list of streams after the handlers, while a thread may hold that lock and wait for
// malloc. So it is taken first, as glibc does for its own malloc. It is recursive.
extern void _IO_list_lock(void) __attribute__((__weak__));
extern void _IO_list_unlock(void) __attribute__((__weak__));
extern void _IO_list_resetlock(void) __attribute__((__weak__));

static void (*before_fork)(void), (*after_fork)(void);

static void prepare_fork(void) {
    if (_IO_list_lock)
        _IO_list_lock();
    before_fork();
}

static void resume_parent(void) {
    after_fork();
    if (_IO_list_unlock)
        _IO_list_unlock();
}

static void resume_child(void) {
    after_fork();
    if (_IO_list_resetlock)
        _IO_list_resetlock();
}

void neap_os_around_fork(void (*before)(void), void (*after)(void)) {
    KEEP_ERRNO;
    before_fork = before;
    after_fork = after;
    (void)pthread_atfork(prepare_fork, resume_parent, resume_child);
}

uint64_t neap_os_process_id(void) {
    return (uint64_t)getpid();
}

// ---- The user --------------------------------------------------------------------------------------------

// A program's .preinit_array runs before glibc sets `environ`. The first stack starts with argc, argv and it.
static char **first_environment(void) {
#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__))
    extern char **__libc_stack_end;
    return __libc_stack_end + (uintptr_t)__libc_stack_end[0] + 2;
#else
    return NULL;
#endif
}

void neap_os_with_environment(void (*work)(void)) {
    KEEP_ERRNO;
    bool is_early = environ == NULL;
    if (is_early)
        environ = first_environment();
    work();
    if (is_early)
        environ = NULL;
}

const char *neap_os_setting(const char *name) {
    KEEP_ERRNO;
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

// Not write, at which a thread may be cancelled.
void neap_os_say(const char *text) {
    KEEP_ERRNO;
    (void)syscall(SYS_write, STDERR_FILENO, text, strlen(text));
}
