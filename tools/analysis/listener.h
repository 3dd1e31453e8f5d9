// The one interface between a trace's events and the analyses. Each analysis is a file that defines a
// listener. measure.c keeps the live blocks, and calls the listeners in the order of its list.
#ifndef NEAP_TOOLS_LISTENER_H
#define NEAP_TOOLS_LISTENER_H

#include "analysis/profile.h"

/// A block keeps the stack and the site that made it, whoever resizes it.
typedef struct {
    uint64_t size;
    uint64_t serial; ///< counts all blocks from 1, in the order of their allocation; 0 once freed
    uint32_t stack, site;
    uint32_t frame, thread; ///< in which, and by which, it was allocated
    uint32_t align;
} live_block;

/// Where the reading stands. It stays at one address from a listener's `begin` to its `end`.
typedef struct {
    profile *run;       ///< has its survey, sites and start-up, and the frames before the open one
    site_stack *stacks; ///< by their numbers in the trace
    live_block *blocks; ///< by trace_event.block; moves as it grows
    uint32_t block_count;
    uint32_t frame;        ///< the open one; in the shutdown it equals `end`
    uint32_t end;          ///< the number of frames that are read
    frame_figures figures; ///< of the open frame or the shutdown: zeros, until the listeners fill them in
    bool is_startup, is_judged; ///< neither holds in the shutdown
} playback;

/// `self` is what the listener's `begin` returned.
typedef void block_handler(void *self, const trace_event *event, const live_block *block);

/// The handlers of events may be NULL.
typedef struct {
    /// Returns the listener's state, or NULL if it has nothing to do in this reading.
    void *(*begin)(playback *now);
    block_handler *alloc;
    block_handler *resize; ///< the block still has its old size, and the event has the new one
    block_handler *free;   ///< the block is still live
    /// The open frame ends. Afterwards, its figures are appended to the profile's frames.
    void (*frame)(void *self, const trace_frame *ended);
    /// Stores the results in the profile and frees the state, also if the reading has failed.
    void (*end)(void *self);
} listener;

extern const listener site_listener;      ///< site_meter.c: what each site allocates, and each frame
extern const listener live_listener;      ///< live_meter.c: who holds the live bytes
extern const listener allocator_listener; ///< allocator_meter.c: the program's own neap allocators
extern const listener history_listener;   ///< history.c: each stack in each frame, for the page
extern const listener stack_listener;     ///< stack_meter.c: what each stack allocates
extern const listener usage_listener;     ///< usage_meter.c: resident size and CPU time; after site_listener
extern const listener fault_listener;     ///< faults.c: where page faults happen

#endif
