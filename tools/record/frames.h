// Gathers the allocators' samples for each frame, and writes the frames.
#ifndef NEAP_TOOLS_RECORD_FRAMES_H
#define NEAP_TOOLS_RECORD_FRAMES_H

#include "ring/messages.h"
#include "trace/writer.h"

#include <glib.h>

typedef struct {
    uint64_t count;
    mark_message last;  ///< where the open frame began
    GArray *ends_ns;    ///< a uint64_t for each frame
    GArray *allocators; ///< those sampled in the open frame or the one before, oldest first
    unsigned last_sampled;
} frame_keeper;

void frames_init(frame_keeper *frames, const mark_message *start);
void frames_destroy(frame_keeper *frames);
void frames_add_sample(frame_keeper *frames, const sample_message *sent);
void frames_end(frame_keeper *frames, const mark_message *mark, trace_writer *writer);

/// How many frames had ended by that time.
uint64_t frames_before(const frame_keeper *frames, uint64_t ns);

#endif
