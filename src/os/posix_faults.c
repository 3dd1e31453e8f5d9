// Catches memory faults on Linux, macOS and the BSDs, beside the program's own handlers.
//
// A process may hold several copies of neap, and any of them may be unloaded. So they never chain to each
// other. They share one state, the handler of any one serves them all, and one that leaves hands that job on.
#include "os.h"

#if defined(NEAP_OS_POSIX) && NEAP_HAS_CHECKS
#include <signal.h>
#include <stdatomic.h>

// A handler that was there before neap's is called for every fault that is not neap's. One that came later
// may pass faults on to neap's, so calling it could go round in a circle. It is put back instead, the fault
// repeats, and it stays in front until neap_os_catch_faults is called again.
typedef struct {
    struct sigaction earlier, later;
    bool has_earlier;
    atomic_bool has_later;
} caught_signal;

typedef void fault_handler(int signal, siginfo_t *info, void *context);

typedef struct {
    fault_handler *_Atomic handler; // NULL if the place is free
    os_fault_judge *_Atomic judge;
} catching_copy;

enum { MOST_CATCHING_COPIES = 64 };

typedef struct {
    caught_signal signals[2];
    catching_copy copies[MOST_CATCHING_COPIES];
} fault_state;

static const int fault_signals[] = {SIGSEGV, SIGBUS}; // the second is what macOS sends for a protected page

// These flags mean nothing for a fault, but Linux keeps them, so they mark a handler as neap's. Called with
// signal 0, such a handler gives its state. A change to fault_state needs another mark.
#define HANDLER_MARK (SA_NOCLDSTOP | SA_NOCLDWAIT)

static fault_state *_Atomic shared_faults;
static catching_copy *own_place;

static os_access access_of(const void *context) {
#if defined(__linux__) && defined(__x86_64__)
    enum { ERROR_CODE = 19, TRAP_NUMBER = 20, PAGE_FAULT_TRAP = 14, WAS_WRITE = 2 };
    const long long *registers = (const void *)&((const ucontext_t *)context)->uc_mcontext;
    if (registers[TRAP_NUMBER] == PAGE_FAULT_TRAP && registers[ERROR_CODE] != 0)
        return registers[ERROR_CODE] & WAS_WRITE ? OS_WRITE : OS_READ;
#endif
    (void)context;
    return OS_ACCESS;
}

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool was_sent(const siginfo_t *info) {
#ifdef SI_LWP // FreeBSD's code for raise and pthread_kill
    if (info->si_code == SI_LWP)
        return true;
#endif
    return info->si_code <= 0 || info->si_code == SI_USER || info->si_code == SI_QUEUE;
}

// On return a real fault happens again by itself.
static void repeat_under(const struct sigaction *action, const siginfo_t *info) {
    (void)sigaction(info->si_signo, action, NULL);
    if (was_sent(info))
        (void)raise(info->si_signo);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    fault_state *state = shared_faults;
    if (signal == 0) {
        *(fault_state **)context = state;
        return;
    }
    for (size_t i = 0; i < MOST_CATCHING_COPIES && !was_sent(info); i++) {
        os_fault_judge *judge = state->copies[i].judge;
        if (judge)
            judge(info->si_addr, access_of(context));
    }

    caught_signal *caught = &state->signals[signal == SIGSEGV ? 0 : 1];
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

// The first copy with this handler, or for NULL the first that has any; NULL if there is none.
static fault_handler *find_copy(fault_handler *wanted) {
    for (size_t i = 0; i < MOST_CATCHING_COPIES; i++) {
        fault_handler *handler = shared_faults->copies[i].handler;
        if (handler && (!wanted || handler == wanted))
            return handler;
    }
    return NULL;
}

// The misuse handler may longjmp, which would leave the signal blocked.
static void install_handler(int signal, fault_handler *handler) {
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | HANDLER_MARK};
    sigemptyset(&action.sa_mask);
    (void)sigaction(signal, &action, NULL);
}

static void catch_signal(int signal, caught_signal *caught) {
    struct sigaction current;
    if (sigaction(signal, NULL, &current) != 0 || (is_function(&current) && find_copy(current.sa_sigaction)))
        return;
    bool is_later =
        caught->has_earlier && is_function(&current) && current.sa_handler != caught->earlier.sa_handler;
    *(is_later ? &caught->later : &caught->earlier) = current;
    caught->has_earlier = true;
    caught->has_later = is_later;
    install_handler(signal, on_fault);
}

static void join_other_copies(void) {
    fault_state *state = shared_faults;
    struct sigaction current;
    if (sigaction(SIGSEGV, NULL, &current) == 0 && is_function(&current) &&
        (current.sa_flags & (HANDLER_MARK | SA_SIGINFO)) == (HANDLER_MARK | SA_SIGINFO))
        current.sa_sigaction(0, NULL, &state);
    shared_faults = state = state ? state : neap_os_alloc_zeroed(sizeof *state);
    for (size_t i = 0; state && i < MOST_CATCHING_COPIES && !own_place; i++)
        if (atomic_compare_exchange_strong(&state->copies[i].handler, &(fault_handler *){NULL}, on_fault))
            own_place = &state->copies[i];
}

void neap_os_catch_faults(os_fault_judge *judge) {
    if (!own_place)
        join_other_copies();
    for (size_t i = 0; own_place && i < 2; i++) {
        own_place->judge = judge;
        catch_signal(fault_signals[i], &shared_faults->signals[i]);
    }
}

static void release_signal(int signal, caught_signal *caught) {
    struct sigaction current;
    if (sigaction(signal, NULL, &current) != 0 || current.sa_sigaction != on_fault)
        return;
    fault_handler *heir = find_copy(NULL);
    if (heir) {
        install_handler(signal, heir);
        return;
    }
    bool has_later = atomic_exchange(&caught->has_later, false);
    (void)sigaction(signal, has_later ? &caught->later : &caught->earlier, NULL);
    caught->has_earlier = has_later;
}

__attribute__((destructor)) void neap_os_release_faults(void) {
    if (!own_place)
        return;
    atomic_store(&own_place->judge, (os_fault_judge *)NULL);
    atomic_store(&own_place->handler, (fault_handler *)NULL);
    own_place = NULL;
    for (size_t i = 0; i < 2; i++)
        release_signal(fault_signals[i], &shared_faults->signals[i]);
}
#endif
