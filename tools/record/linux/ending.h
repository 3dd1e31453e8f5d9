// Works out how the game ended. The recorder is its parent only if no launcher stands between them.
#ifndef NEAP_TOOLS_RECORD_LINUX_ENDING_H
#define NEAP_TOOLS_RECORD_LINUX_ENDING_H

#include "child.h"
#include "process.h"

typedef struct {
    trace_ending kind;
    int signal;        ///< 0 if there was none, or it is not known
    bool was_replaced; ///< by an exec, so that the run went on without it
} ending;

ending ending_of(const process *game, const child *command);

#endif
