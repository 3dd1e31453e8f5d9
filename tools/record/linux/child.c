#include "child.h"

#include "launch/library.h"
#include "launch/program.h"
#include "recorder_hook.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Job control and faults are left to act on the recorder itself.
static sigset_t awaited_signals(void) {
    static const int others[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        sigdelset(&set, others[i]);
    return set;
}

static void set_environment(const char *library, int board_segment) {
    g_autofree char *id = g_strdup_printf("%d", board_segment);
    setenv(NEAP_RECORDER_VARIABLE, id, true);
    prepend_to_variable("LD_PRELOAD", library);
    // A program built with gcc's AddressSanitizer would refuse to start behind a preloaded library.
    prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

// Returns 0 or an errno. The pipe closes at a successful exec.
static int spawn(child *command, const char *const *words, const char *library, int board_segment) {
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    sigset_t awaited = awaited_signals(), old_mask;
    sigprocmask(SIG_BLOCK, &awaited, &old_mask);
    sighandler_t old_handler = signal(SIGCHLD, SIG_DFL); // if ignored, there would be no status to wait for
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    command->pid = fork();
    int failure = command->pid < 0 ? errno : 0;
    if (command->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be passed on
        signal(SIGCHLD, old_handler);
        sigprocmask(SIG_SETMASK, &old_mask, NULL);
        set_environment(library, board_segment);
        execvp(words[0], (char *const *)words);
        _exit(write(report[1], &errno, sizeof errno) < 0);
    }
    close(report[1]);
    if (!failure && read(report[0], &failure, sizeof failure) < 0)
        failure = errno;
    close(report[0]);
    return failure;
}

bool child_start(child *command, const char *const *words, const char *library, int board_segment) {
    *command = (child){.has_descendants = true};
    int failure = spawn(command, words, library, board_segment);
    if (!failure) {
        // Or the recorder would take the core from the game each time that it wakes.
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
        return true;
    }
    command->wait_status = W_EXITCODE(program_failed(words[0], failure), 0);
    return false;
}

// The terminal signals the whole process group, but for a hang-up, which goes to the session's leader. What
// the command sends to its group it has too, and SIGPIPE and SIGXFSZ come from the recorder's own writes.
static bool is_for_command(const child *command, const siginfo_t *info) {
    if (info->si_signo == SIGCHLD)
        return false;
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGHUP && getsid(0) == getpid();
    return info->si_pid != command->pid && info->si_pid != getpid();
}

void child_wait(child *command, long ns) {
    sigset_t awaited = awaited_signals();
    siginfo_t info;
    int number = sigtimedwait(&awaited, &info, &(struct timespec){.tv_nsec = ns});
    if (number < 0)
        return;
    if (!command->ended && is_for_command(command, &info))
        kill(command->pid, number);
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
        command->interruption = number;

    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == command->pid) {
            command->ended = true;
            command->wait_status = status;
        }
    command->has_descendants = pid == 0;
}

int child_pass_on_status(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); // a core of the recorder could overwrite the program's
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
