// The library's start, and the process's end.
#include "connection.h"
#include "loader.h"
#include "module.h"
#include "routes.h"
#include "send.h"
#include "system.h"
#include "text.h"
#include "unwind.h"

#include <signal.h>

// ---- Ending ----------------------------------------------------------------------------------------------
// The recorder is not the parent of a game that a launcher started, and cannot otherwise tell an exit from a
// crash or an exec. Logging goes on, for the destructors that run later.

// As the kernel has it.
typedef struct {
    uintptr_t handler, flags, restorer, mask;
} signal_action;

// A stack ends where a handler returns to.
static bool is_in_handler(const hooked_call *call, const signal_action *action) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    unsigned depth = call ? unwind(frame_of(call), addresses) : 0;
    return depth > 0 && is_signal_return(addresses[depth - 1], action->restorer);
}

// A signal is blocked while its handler runs, but that says nothing of one that never had a handler, or if
// more of them are blocked. The `signal` of strict ISO C blocks nothing, and removes the handler as it runs.
static int32_t crash_being_handled(const hooked_call *call) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    uint64_t blocked = 0;
    SYSTEM_CALL(rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, sizeof blocked);
    int found = 0, count = 0;
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        signal_action action = {0};
        SYSTEM_CALL(rt_sigaction, crashes[i], 0, (long)&action, sizeof action.mask);
        if (blocked >> (crashes[i] - 1) & 1)
            found = action.flags || action.handler ? crashes[i] : 0, count++;
        else if (!action.handler && action.flags & SA_RESETHAND && is_in_handler(call, &action))
            return crashes[i];
    }
    return count == 1 ? found : 0;
}

// `call` may be NULL.
static bool watch_for_crash(hooked_call *call) {
    process_facts *facts = own_facts();
    if (facts && !facts->crash_signal)
        facts->crash_signal = crash_being_handled(call);
    return false;
}

__attribute__((destructor)) static void note_exit(void) {
    process_facts *facts = own_facts();
    if (!facts)
        return;
    facts->end_ns = mark_now().ns;
    facts->called_exit = true;
    watch_for_crash(NULL);
}

static bool watch_exit(hooked_call *call) {
    watch_for_crash(call);
    note_exit();
    return false;
}

static bool watch_exec(hooked_call *call) {
    (void)call;
    process_facts *facts = own_facts();
    if (facts) {
        facts->end_ns = mark_now().ns;
        facts->called_exec = true;
    }
    return false;
}

static const hook ending_hooks[] = {
    {.name = "exit", .handle = watch_for_crash}, {.name = "_exit", .handle = watch_exit},
    {.name = "_Exit", .handle = watch_exit},     {.name = "quick_exit", .handle = watch_exit},
    {.name = "execl", .handle = watch_exec},     {.name = "execle", .handle = watch_exec},
    {.name = "execlp", .handle = watch_exec},    {.name = "execv", .handle = watch_exec},
    {.name = "execve", .handle = watch_exec},    {.name = "execveat", .handle = watch_exec},
    {.name = "execvp", .handle = watch_exec},    {.name = "execvpe", .handle = watch_exec},
    {.name = "fexecve", .handle = watch_exec},   {0},
};

// ---- Starting --------------------------------------------------------------------------------------------

// -1 if there is none.
static int board_segment(char **environment) {
    const char *digits = NULL;
    while (*environment && !digits)
        digits = after_prefix(*environment++, NEAP_RECORDER_VARIABLE "=");
    if (!digits)
        return -1;
    unsigned segment = 0;
    for (; *digits >= '0' && *digits <= '9'; digits++)
        segment = segment * 10 + (unsigned)(*digits - '0');
    return (int)segment;
}

// glibc passes these to every constructor. Its own `environ` is not set yet.
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
    static char frame_function[MAX_FRAME_FUNCTION + 1];
    if (!environment || !find_recorder(board_segment(environment), frame_function))
        return;
    executable_name = argc > 0 ? argv[0] : "";
    if (!connect_to_recorder())
        return;
    add_frame_hooks(frame_function);
    add_heap_hooks();
    add_hooks("", ending_hooks);
    watch_loader();
}
