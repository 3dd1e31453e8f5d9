// One reading of a trace from its start, with progress on a terminal and errors told to the user.
#ifndef NEAP_TOOLS_PASS_H
#define NEAP_TOOLS_PASS_H

#include "trace/reader.h"

/// Rewrites a line of progress on stderr, if that is a terminal.
void progress_show(const char *title, double share);
/// Takes the line away, if there is one.
void progress_clear(void);

typedef struct {
    trace_reader *reader;
    const char *title;
    uint64_t events; ///< read so far
    GError *error;
} trace_pass;

/// False, after a message, if the file is no trace or cannot be read more than once.
bool pass_begin(trace_pass *pass, const char *path, const trace_choice *choice, const char *title);

/// Closes the reader, unless the caller took it. False, after a message, if the pass stopped at damage.
bool pass_end(trace_pass *pass);

static inline bool pass_next(trace_pass *pass, trace_event *event) {
    if (!trace_next(pass->reader, event, &pass->error))
        return false;
    if (++pass->events % (1 << 20) == 0)
        progress_show(pass->title, trace_progress(pass->reader));
    return true;
}

#endif
