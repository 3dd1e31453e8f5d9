// Gathers the allocators' samples and the page faults of each frame, and writes the frames.
#ifndef NEAP_TOOLS_RECORD_FRAMES_H
#define NEAP_TOOLS_RECORD_FRAMES_H

#include "ring/messages.h"
#include "trace/number_map.h"
#include "trace/writer.h"

#include <glib.h>

typedef struct {
    uint64_t count;
    mark_message last;  ///< where the open frame began
    GArray *ends_ns;    ///< a uint64_t for each frame
    GArray *allocators; ///< those sampled in the open frame or the one before, oldest first
    unsigned last_sampled;
    GArray *faults;           ///< of trace_faults, in the open frame
    number_map fault_indices; ///< one more than an index into those, by a hash of the place
    uint64_t own_faults;      ///< the recorder's
    bool has_lost_faults;
} frame_keeper;

void frames_init(frame_keeper *frames, const mark_message *start);
void frames_destroy(frame_keeper *frames);
void frames_add_sample(frame_keeper *frames, const sample_message *sent);
/// The stacks are the message's, by their numbers in the trace.
void frames_add_faults(frame_keeper *frames, const faults_message *sent, uint32_t stack,
                       uint32_t block_stack);
void frames_end(frame_keeper *frames, const mark_message *mark, trace_writer *writer);

/// How many frames had ended by that time.
uint64_t frames_before(const frame_keeper *frames, uint64_t ns);

#endif
