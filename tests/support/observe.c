#include "support/observe.h"
#include "support/test.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MARKER = SIGUSR1 };

static void do_nothing(void *context) {
    (void)context;
}

static _Noreturn void run_between_markers(observed_work *volatile work, void *context) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(1);
    pid_t self = getpid();
    kill(self, MARKER);
    work(context);
    kill(self, MARKER);
    _exit(0);
}

// How often the child traps between its two markers when it is resumed with `request`.
static uint64_t count_traps(enum __ptrace_request request, observed_work *work, void *context) {
    pid_t child = fork();
    require(child >= 0);
    if (child == 0)
        run_between_markers(work, context);

    uint64_t traps = 0;
    int markers = 0;
    for (int status; markers < 2 && waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
        int signal = WSTOPSIG(status);
        markers += signal == MARKER;
        traps += signal == SIGTRAP;
        bool is_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGABRT;
        if (markers == 2 || is_fault)
            kill(child, SIGKILL);
        else
            ptrace(markers == 1 ? request : PTRACE_CONT, child, NULL, NULL);
    }
    waitpid(child, NULL, 0);
    assert_int_equal(markers, 2);
    return traps;
}

static uint64_t count_extra_traps(enum __ptrace_request request, observed_work *work, void *context) {
    only_if(!NEAP_SANITIZED);
    return count_traps(request, work, context) - count_traps(request, do_nothing, NULL);
}

uint64_t count_system_calls(observed_work *work, void *context) {
    return count_extra_traps(PTRACE_SYSCALL, work, context) / 2; // on the way in, and out
}

uint64_t count_instructions(observed_work *work, void *context) {
    return count_extra_traps(PTRACE_SINGLESTEP, work, context);
}

static uint64_t faults_so_far(void) {
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_THREAD, &usage), 0);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

uint64_t count_page_faults(observed_work *work, void *context) {
    only_if(!NEAP_SANITIZED);
    uint64_t before = faults_so_far();
    work(context);
    return faults_so_far() - before;
}
