// What `neap record` and the preloaded library share on Linux.
//
// Each process of the recorded command claims a channel, which holds a ring. All else, from compression to
// the file, is the recorder's work. So the program holds no file descriptor and no lock of ours, and what it
// logged outlives its crash.
//
// The memory is System V's, which counts who is attached: each side sees the other die, or exec.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_BOARD_H
#define NEAP_TOOLS_PRELOAD_LINUX_BOARD_H

#include "ring/ring.h"
#include "ticks.h"

/// Change it with anything in this file or in tools/ring.
#define BOARD_MAGIC UINT64_C(0x6e6561702f360a00)

enum { CHANNEL_COUNT = 64, MAX_FRAME_FUNCTION = 512 };

/// What the library keeps resident in a process besides its channel: one huge page.
enum { STATE_BYTES = 2 << 20 };

/// What a process says of itself. Only the first part is filled in when its channel opens.
typedef struct {
    int32_t pid;
    int32_t forked_from; ///< the pid of the recorded process that this is a copy of, or 0
    uint64_t pid_namespace;
    mark_message start;

    uint64_t end_ns; ///< when it last called exit or exec, or 0
    bool called_exit, called_exec;
    int32_t crash_signal; ///< from whose handler it called exit, or 0
} process_facts;

typedef struct {
    process_facts facts;
    atomic_bool closed;          ///< by either side: nothing more is read
    _Atomic uint32_t wants_room; ///< a futex, which the recorder clears once it has read
    ring ring;
} channel;

typedef enum { CHANNEL_FREE, CHANNEL_CLAIMED, CHANNEL_OPEN } channel_state;

/// Where a process finds a channel. NEAP_RECORDER_VARIABLE holds the id of its segment.
typedef struct {
    uint64_t magic;
    atomic_bool closed;  ///< the recording is over
    atomic_bool ran_out; ///< a process found no channel
    tick_scale ticks;
    char frame_function[MAX_FRAME_FUNCTION + 1];
    int segments[CHANNEL_COUNT];
    _Atomic channel_state states[CHANNEL_COUNT]; ///< a process attaches before it claims
} board;

#endif
