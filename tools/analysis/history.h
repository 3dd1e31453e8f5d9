// What each stack did in each frame, from which the page works out any range of frames by itself.
#ifndef NEAP_TOOLS_HISTORY_H
#define NEAP_TOOLS_HISTORY_H

#include <glib.h>
#include <stdint.h>

/// What happened in one span of frames to the blocks that one stack made in another, or in the same one. A
/// span is named by its first frame.
typedef struct {
    uint32_t stack, frame, born;
    uint64_t allocs, bytes; ///< resizes included, at their own stack; 0 unless `born` is `frame`
    uint64_t ns;
    // These are differences modulo 2^64: read them as int64_t.
    uint64_t blocks, kept; ///< the blocks made less those freed, and the same in bytes
    uint64_t grown;        ///< the bytes that resizes added to the blocks
} history_row;

/// A span is one frame, and doubles whenever the rows become too many. So their number follows the stacks and
/// not the length of the trace. One span always begins where the start-up ends.
typedef struct {
    uint32_t span; ///< in frames
    GArray *rows;  ///< of history_row, by frame, stack and born; NULL unless the options asked for them
} stack_history;

#endif
