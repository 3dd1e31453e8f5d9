// The part of os.h that only checks need, on Linux, macOS and the BSDs.
#include "os.h"

#if defined(NEAP_OS_POSIX) && NEAP_HAS_CHECKS
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

void *neap_os_alloc_zeroed(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void neap_os_free_zeroed(void *bytes, size_t size) {
    neap_os_release(bytes, size);
}

const char *neap_os_trusted_variable(const char *name) {
#ifdef __linux__
    bool is_privileged = getauxval(AT_SECURE) != 0;
#else
    bool is_privileged = issetugid() != 0;
#endif
    return is_privileged ? NULL : getenv(name);
}

void neap_os_print_error(const char *line) {
    struct iovec parts[] = {{(void *)line, strlen(line)}, {(void *)"\n", 1}};
    ssize_t written = writev(STDERR_FILENO, parts, 2);
    (void)written; // there is nowhere left to complain
}

void neap_os_let_others_run(void) {
    (void)sched_yield();
}

bool neap_os_move(void *from, void *to, size_t size, unsigned flags) {
    bool has_pages = false;
#ifdef MREMAP_DONTUNMAP // Linux 5.7: moves the pages themselves, and leaves no gap for another thread to map
    has_pages = mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != MAP_FAILED;
    if (!has_pages)
        (void)neap_os_decommit(to, size, flags); // a failed mremap may have unmapped it
#endif
    if (!has_pages && !neap_os_commit(to, size, flags))
        return false;
    (void)neap_os_decommit(from, size, flags);
    return true;
}

// ---- Faults ----------------------------------------------------------------------------------------------

// A handler that was there before neap's is called for every fault that is not neap's. One that came later
// may pass faults on to neap's, so calling it could go round in a circle. It is put back instead, the fault
// repeats, and it stays in front until neap_os_catch_faults is called again.
typedef struct {
    struct sigaction earlier, later;
    int signal;
    bool has_earlier;
    atomic_bool has_later;
} caught_signal;

static caught_signal caught_signals[] = {
    {.signal = SIGSEGV}, {.signal = SIGBUS}, // what macOS sends for a protected page
};
static os_fault_judge *_Atomic fault_judge;

static os_access access_of(const void *context) {
#if defined(__linux__) && defined(__x86_64__)
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    enum { PAGE_FAULT_TRAP = 14, WAS_WRITE = 2 };
    if (registers[REG_TRAPNO] == PAGE_FAULT_TRAP && registers[REG_ERR] != 0)
        return registers[REG_ERR] & WAS_WRITE ? OS_WRITE : OS_READ;
#endif
    (void)context;
    return OS_ACCESS;
}

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool was_sent(const siginfo_t *info) {
    return info->si_code <= 0 || info->si_code == SI_USER || info->si_code == SI_QUEUE;
}

// On return a real fault happens again by itself.
static void repeat_under(const struct sigaction *action, const siginfo_t *info) {
    (void)sigaction(info->si_signo, action, NULL);
    if (was_sent(info))
        (void)raise(info->si_signo);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    caught_signal *caught = &caught_signals[signal == SIGSEGV ? 0 : 1];
    if (!was_sent(info))
        fault_judge(info->si_addr, access_of(context));

    const struct sigaction *earlier = &caught->earlier;
    if (atomic_exchange(&caught->has_later, false)) {
        repeat_under(&caught->later, info);
    } else if (!is_function(earlier) || (unsigned)earlier->sa_flags & SA_RESETHAND) {
        repeat_under(earlier, info);
    } else {
        sigset_t mask = earlier->sa_mask;
        if (!(earlier->sa_flags & SA_NODEFER))
            sigaddset(&mask, signal);
        (void)pthread_sigmask(SIG_BLOCK, &mask, NULL); // until this handler returns
        if (earlier->sa_flags & SA_SIGINFO)
            earlier->sa_sigaction(signal, info, context);
        else
            earlier->sa_handler(signal);
    }
}

static bool is_ours(const struct sigaction *action) {
    return action->sa_flags & SA_SIGINFO && action->sa_sigaction == on_fault;
}

static void catch_signal(caught_signal *caught) {
    struct sigaction current;
    if (sigaction(caught->signal, NULL, &current) != 0 || is_ours(&current))
        return;
    bool is_later =
        caught->has_earlier && is_function(&current) && current.sa_handler != caught->earlier.sa_handler;
    *(is_later ? &caught->later : &caught->earlier) = current;
    caught->has_earlier = true;
    caught->has_later = is_later;
    // The misuse handler may longjmp, which would leave the signal blocked.
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigemptyset(&ours.sa_mask);
    (void)sigaction(caught->signal, &ours, NULL);
}

void neap_os_catch_faults(os_fault_judge *judge) {
    fault_judge = judge;
    catch_signal(&caught_signals[0]);
    catch_signal(&caught_signals[1]);
}

static void release_signal(caught_signal *caught) {
    struct sigaction current;
    if (sigaction(caught->signal, NULL, &current) != 0 || !is_ours(&current))
        return;
    bool has_later = atomic_exchange(&caught->has_later, false);
    (void)sigaction(caught->signal, has_later ? &caught->later : &caught->earlier, NULL);
    caught->has_earlier = has_later;
}

void neap_os_release_faults(void) {
    release_signal(&caught_signals[0]);
    release_signal(&caught_signals[1]);
}
#endif
