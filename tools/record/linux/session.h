// One run of the command: listens to all its processes, picks the game among them, and sees it to its end.
#ifndef NEAP_TOOLS_RECORD_LINUX_SESSION_H
#define NEAP_TOOLS_RECORD_LINUX_SESSION_H

#include "process.h"

typedef struct {
    bool started;
    int wait_status;        ///< the command's
    const char *executable; ///< the name of the recorded process; NULL if there was none
    uint64_t frames, allocs;
    trace_ending ending;
    int signal;
    unsigned gaps;                   ///< things that the trace cannot vouch for
    const char *why_no_fault_places; ///< NULL if the trace says where its page faults happen
} session_result;

session_result session_run(const recording_plan *plan, const char *library, output *out);

#endif
