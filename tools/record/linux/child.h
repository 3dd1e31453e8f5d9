// Runs the command so that it, and whoever ran neap, can hardly tell that the recorder stands between them.
#ifndef NEAP_TOOLS_RECORD_LINUX_CHILD_H
#define NEAP_TOOLS_RECORD_LINUX_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    bool ended;
    int wait_status;
    bool has_descendants; ///< the command, or processes that it left behind
    int interruption;     ///< the signal that asked the recorder to end, or 0
} child;

/// Starts the command with the library preloaded. From here on signals only reach the recorder through
/// child_wait, and a write fails instead of raising one. False after a complaint, with `wait_status` set.
bool child_start(child *command, const char *const *words, const char *library, int board_segment);

/// Waits up to `ns` for a signal, passes it on, and notes who has ended.
void child_wait(child *command, long ns);

/// Returns the exit status in a wait status, or dies of its signal.
int child_pass_on_status(int wait_status);

#endif
