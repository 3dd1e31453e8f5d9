// Runs `neap record` in a scratch folder, and loads the trace.
#ifndef NEAP_TESTS_RECORD_RECORDING_H
#define NEAP_TESTS_RECORD_RECORDING_H

#include "support/test.h"
#include "trace/reader.h"

#include <string.h>
#include <sys/wait.h>

typedef struct {
    trace_event event;
    unsigned frame;
} recorded_call;

typedef struct {
    uint64_t ns, page_faults;
    char *samples; ///< a line for each
    uint64_t resident_bytes, cpu_ns;
} recorded_frame;

typedef struct {
    int wait_status;
    char *out, *err;
    trace_reader *reader; ///< NULL if there is no trace
    const trace_info *info;
    recorded_call *calls;
    recorded_frame *frames;
    size_t call_count, frame_count;
} recording;

/// For cmocka_run_group_tests: make a scratch folder the current one, and remove it.
int enter_scratch(void **state);
int leave_scratch(void **state);

/// The path by which a trace knows one of the programs.
const char *program_path(const char *name);

/// Runs a line of sh, where $NEAP is the command and $P the programs' folder, then loads t.neap if it is
/// there. The result lasts until the next recording.
const recording *run_line(const char *line);

/// Runs `neap record -o t.neap ARGUMENTS`.
const recording *record(const char *arguments);

/// Loads t.neap again.
const recording *reload(void);

/// The frame's calls, each followed by a space: "+SIZE", "+SIZE@ALIGN", "OLD>NEW" or "-SIZE". The text lasts
/// until the next call.
const char *calls_in(const recording *run, unsigned frame);

/// The subjects of the trace's gaps, a line each. The text lasts until the next call.
const char *gaps_of(const recording *run);

size_t count_calls(const recording *run, trace_event_kind kind, uint64_t size);

/// The stack of the first alloc of this size.
trace_stack stack_of(const recording *run, uint64_t size);

#define assert_exited(run, status)                                                                           \
    ((run)->wait_status == W_EXITCODE(status, 0)                                                             \
         ? (void)0                                                                                           \
         : assert_string_equal((run)->err, "an exit status of " #status))

#define assert_contains(text, part) (strstr(text, part) ? (void)0 : assert_string_equal(text, part))

#endif
