// The first reading of a trace: enough to tell which stacks are one call site, and where the start-up ends.
#ifndef NEAP_TOOLS_SURVEY_H
#define NEAP_TOOLS_SURVEY_H

#include "trace/reader.h"

/// The allocations and resizes of one stack in the whole trace.
typedef struct {
    uint64_t allocs, min_size, max_size;
} stack_use;

typedef struct {
    trace_reader *reader; ///< at its end
    trace_choice *choice; ///< for each further reading; NULL for the general heap
    GArray *stacks;       ///< of stack_use, by number, up to the last that is used
    GArray *frame_allocs; ///< of uint64_t
    uint64_t events;
    uint64_t allocs, shutdown_allocs; ///< of the whole trace, and of what follows its last frame
    uint64_t play_ns;                 ///< of the frames after the first
    bool has_page_faults;
} trace_survey;

/// False, after a message, for an unusable trace. It takes over `choice`. survey_clear is due either way.
bool survey_read(trace_survey *survey, const char *path, trace_choice *choice);
void survey_clear(trace_survey *survey);

/// How many frames at the start look like loading: frame 0, and up to the last early frame that allocates far
/// more than the later ones.
uint32_t survey_startup_frames(const trace_survey *survey);

#endif
