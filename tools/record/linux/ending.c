#include "ending.h"

#include <signal.h>
#include <sys/wait.h>

// A shell exits with 128 more than the signal that ended its last command.
static int guess_signal(const child *command) {
    int status = command->wait_status;
    if (WIFEXITED(status) && WEXITSTATUS(status) > 128 && WEXITSTATUS(status) < 128 + NSIG)
        return WEXITSTATUS(status) - 128;
    return command->interruption;
}

// The ending of a game that ran until it was asked to stop is the user's doing.
static ending ending_while_running(const process *game, const child *command) {
    if (command->interruption && !game->gave_up)
        return (ending){TRACE_KILLED, command->interruption, false};
    return (ending){TRACE_CUT, 0, false};
}

ending ending_of(const process *game, const child *command) {
    const process_facts *facts = &game->facts;
    if (game->summary.reached_limit)
        return (ending){TRACE_FRAME_LIMIT, 0, false};
    if (game->channel_index >= 0 || game->gave_up)
        return ending_while_running(game, command);
    if (facts->crash_signal)
        return (ending){TRACE_KILLED, facts->crash_signal, false};

    // An exec that failed is followed by more messages.
    bool was_replaced = game->summary.was_replaced || (facts->called_exec && !facts->called_exit &&
                                                       facts->end_ns >= game->text.frames.last.ns);
    int status = command->wait_status;
    if (game->summary.pid == command->pid || process_wait_status(game, &status))
        return WIFSIGNALED(status) ? (ending){TRACE_KILLED, WTERMSIG(status), was_replaced}
                                   : (ending){TRACE_EXITED, 0, was_replaced};
    if (facts->called_exit || was_replaced)
        return (ending){TRACE_EXITED, 0, was_replaced};
    return (ending){TRACE_KILLED, guess_signal(command), false};
}
