// The state of a recorded process, and how it sends messages.
#ifndef NEAP_TOOLS_PRELOAD_SEND_H
#define NEAP_TOOLS_PRELOAD_SEND_H

#include "platform.h"
#include "ring/writer.h"
#include "ticks.h"
#include "unwinder.h"

enum { RECENT_STACKS = 1 << 11, SENT_KEYS = 1 << 17, MODULE_FLAGS = 1 << 15 };

/// Resident from the start, so that it adds no page faults to a frame. A forked child finds it zeroed.
typedef struct {
    ring *ring; ///< NULL while the process is not recorded
    atomic_bool has_tried_to_connect;
    tick_scale ticks;
    _Atomic uint64_t unloads; ///< part of each stack's key, as addresses are used again
    alignas(64) unwinder_state unwinder;
    atomic_bool seen_modules[MODULE_FLAGS];         ///< by a hash of the loader's handle
    _Atomic uint64_t sent[SENT_KEYS];               ///< keys that the recorder is known to have
    _Atomic uint64_t recent_stacks[RECENT_STACKS];  ///< a few of those, where they stay in the cache
    _Atomic uint64_t reporter_keys[REPORTER_SLOTS]; ///< hashes of the names of allocators that report
    atomic_bool is_reporter_sent[REPORTER_SLOTS];
} process_state;

/// Set before any function is wrapped.
extern HIDDEN process_state *process;

typedef struct {
    ring_writer writer;
    stack_extent readable;
    uint32_t number; ///< 0 until it has taken a lane
} thread_state;

extern HIDDEN THREAD_LOCAL thread_state this_thread;

static inline bool is_recording(void) {
    return LIKELY(process->ring) || connect_to_recorder();
}

lane *take_another_lane(uint32_t cells);

/// A lane with room, to give up with lane_publish. NULL if the process is not recorded.
static inline lane *take_lane(uint32_t cells) {
    ring *shared = process->ring;
    if (LIKELY(shared && this_thread.number)) {
        lane *last = &shared->lanes[this_thread.writer.lane % LANE_COUNT];
        if (LIKELY(lane_try_take(last, cells)))
            return last;
    }
    return take_another_lane(cells);
}

static inline __attribute__((always_inline)) void send_call(message_kind kind, call_message sent,
                                                            uint64_t now) {
    lane *held = take_lane(1);
    if (!held)
        return;
    sent.thread = this_thread.number;
    lane_put_call(held, kind, sent);
    lane_publish(held, &this_thread.writer, 1, now);
}

/// Gives the thread a number if it has none.
uint32_t thread_number(void);

void send_message(message_kind kind, const void *body, size_t size);
void send_mark(mark_source source, const void *telemetry);

/// The subject is the words joined, up to a NULL.
void send_blind_spot(blind_spot_kind kind, const char *const *words);
#define SEND_BLIND_SPOT(kind, ...) send_blind_spot(kind, (const char *const[]){__VA_ARGS__, NULL})

/// Tells the system's id of this thread, if it has a number. A forked child has its parent's number.
void send_thread(void);

/// For a forked child, which has its parent's.
void resend_blind_spots(void);

#endif
