#include "marks.h"

// A driver queues a few presents at most.
enum { MAX_REPEATS_DUE = 3 };

// A Vulkan present on the thread that swaps is the game's own: the driver's would be inside the swap.
bool is_below_leader(const mark_judge *judge, const mark_message *mark) {
    return mark->source < judge->leader.source &&
           (judge->leader.source == MARK_TELEMETRY || mark->thread != judge->leader.thread);
}

static mark_verdict judge_lower(mark_judge *judge) {
    if (judge->repeats_due == 0) {
        judge->doubts++;
        return MARK_IN_DOUBT;
    }
    judge->repeats_due--;
    return MARK_REPEATS;
}

// One telemetry takes over from another by marking twice in a row.
static bool is_new_rival(mark_judge *judge, const mark_message *mark) {
    bool is_new = mark->source == MARK_TELEMETRY && judge->leader.source == MARK_TELEMETRY &&
                  mark->telemetry != judge->leader.telemetry && mark->telemetry != judge->rival;
    judge->rival = is_new ? mark->telemetry : 0;
    return is_new;
}

mark_verdict judge_mark(mark_judge *judge, const mark_message *mark) {
    if (judge->by_function || mark->source >= MARK_FUNCTION)
        return judge->by_function && mark->source == MARK_FUNCTION ? MARK_ENDS_FRAME : MARK_REPEATS;
    if (is_below_leader(judge, mark))
        return judge_lower(judge);
    if (mark->source < judge->leader.source)
        return MARK_ENDS_FRAME;
    if (is_new_rival(judge, mark))
        return MARK_REPEATS;

    // When a higher source takes over, the old leader has just ended this frame.
    mark_message old = judge->leader;
    judge->leader = *mark;
    bool has_just_ended = judge->has_frames && is_below_leader(judge, &old);
    judge->has_frames = true;
    judge->repeats_due += judge->repeats_due < MAX_REPEATS_DUE;
    judge->most_doubts = judge->doubts > judge->most_doubts ? judge->doubts : judge->most_doubts;
    judge->doubts = 0;
    return has_just_ended ? MARK_REPEATS : MARK_ENDS_FRAME;
}

void depose_leader(mark_judge *judge) {
    *judge = (mark_judge){0};
}
