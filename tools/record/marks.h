// Decides which of a process's marks end frames.
//
// One frame may be marked several times: by telemetry, by an OpenGL swap, and by the Vulkan present that the
// driver makes of that swap on a thread of its own. The highest source leads, and the others' marks repeat
// its frames. When it falls silent they end frames again, from the first that repeated nothing.
#ifndef NEAP_TOOLS_RECORD_MARKS_H
#define NEAP_TOOLS_RECORD_MARKS_H

#include "ring/messages.h"

/// All zeros at first, but for `by_function`.
typedef struct {
    bool by_function; ///< only the user's function ends frames
    bool has_frames;
    mark_message leader;  ///< the last mark of the leading source
    uint64_t rival;       ///< another telemetry, that has marked since the leading one last did
    unsigned repeats_due; ///< the leader's marks that no other has repeated yet
    unsigned doubts;      ///< marks in doubt since the leader's last
    unsigned most_doubts; ///< that were ever followed by a mark of the leader
} mark_judge;

typedef enum {
    MARK_ENDS_FRAME,
    MARK_REPEATS,
    MARK_IN_DOUBT ///< it ends a frame only if the leader has fallen silent
} mark_verdict;

mark_verdict judge_mark(mark_judge *judge, const mark_message *mark);

/// Whether the mark would be in doubt, or a repeat, because a higher source leads.
bool is_below_leader(const mark_judge *judge, const mark_message *mark);

/// Call it when the leader has fallen silent, and then judge the marks in doubt again.
void depose_leader(mark_judge *judge);

#endif
