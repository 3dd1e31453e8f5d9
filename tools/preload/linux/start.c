// The library's start, and the process's end.
#include "connection.h"
#include "loader.h"
#include "module.h"
#include "routes.h"
#include "send.h"
#include "system.h"
#include "text.h"

#include <signal.h>

// ---- Ending ----------------------------------------------------------------------------------------------
// The recorder is not the parent of a game that a launcher started, and cannot otherwise tell an exit from a
// crash or an exec. Logging goes on, for the destructors that run later.

// A signal is blocked while its handler runs. With more of them blocked, that says nothing.
static int32_t crash_being_handled(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    uint64_t blocked = 0;
    SYSTEM_CALL(rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, sizeof blocked);
    int found = 0, count = 0;
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (blocked >> (crashes[i] - 1) & 1)
            found = crashes[i], count++;
    return count == 1 ? found : 0;
}

__attribute__((destructor)) static void note_exit(void) {
    process_facts *facts = own_facts();
    if (!facts)
        return;
    facts->end_ns = mark_now().ns;
    facts->called_exit = true;
    facts->crash_signal = crash_being_handled();
}

static bool watch_exit(hooked_call *call) {
    (void)call;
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
    {.name = "_exit", .handle = watch_exit},
    {.name = "_Exit", .handle = watch_exit},
    {.name = "quick_exit", .handle = watch_exit},
    {.name = "execl", .handle = watch_exec},
    {.name = "execle", .handle = watch_exec},
    {.name = "execlp", .handle = watch_exec},
    {.name = "execv", .handle = watch_exec},
    {.name = "execve", .handle = watch_exec},
    {.name = "execveat", .handle = watch_exec},
    {.name = "execvp", .handle = watch_exec},
    {.name = "execvpe", .handle = watch_exec},
    {.name = "fexecve", .handle = watch_exec},
    {0},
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
