// One process of the command, from its fork or exec to its exit or its next exec. Its trace is kept in memory
// until it is known whether it is the game.
#ifndef NEAP_TOOLS_RECORD_LINUX_PROCESS_H
#define NEAP_TOOLS_RECORD_LINUX_PROCESS_H

#include "channels.h"
#include "kernel_watch.h"
#include "record/choice.h"
#include "record/merger.h"
#include "record/output.h"
#include "ring/reader.h"

typedef struct {
    const char *const *command;
    uint64_t frame_limit;       ///< 0 for none
    const char *frame_function; ///< or NULL
} recording_plan;

typedef struct {
    candidate summary;   ///< as of the last read
    process_facts facts; ///< likewise
    uint64_t last_heard_ns;
    int descriptor;    ///< a pidfd, or -1
    int channel_index; ///< -1 once the process is gone and all its messages are read
    bool gave_up;      ///< it stopped waiting for the recorder
    ring_reader reader;
    transcript text;
    kernel_watch *watch;
    merger *merge;     ///< NULL without the kernel's events, and once the process is gone
    int resident_file; ///< for resident_bytes
    FILE *stream;
    GByteArray *spool; ///< all of the trace so far, or NULL
    output *out;       ///< where the trace goes as well, or NULL
} process;

process *process_new(const channel_set *channels, int index, const recording_plan *plan, kernel_watch *watch);

/// Writes the end of the trace, and frees the process.
void process_finish(process *recorded, trace_ending ending, int signal);

/// Transcribes what has come. Returns the number of messages. `is_last` ends the transcript also if the
/// process runs on.
uint64_t process_read(process *recorded, channel_set *channels, bool is_last);

/// The wait status of a process that another has waited for. False if the system does not tell.
bool process_wait_status(const process *recorded, int *status);

/// Replaces the file's content with this trace, and keeps it up to date.
void process_take_output(process *recorded, output *out);

#endif
