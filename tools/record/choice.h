// Which of the command's processes is the game, and what leaving out the others may hide.
#ifndef NEAP_TOOLS_RECORD_CHOICE_H
#define NEAP_TOOLS_RECORD_CHOICE_H

#include "transcript.h"

/// A process, from its fork or exec to its exit or its next exec.
typedef struct {
    int32_t pid, forked_from; ///< 0 if not known
    uint64_t start_ns, end_ns;
    bool was_replaced; ///< by an exec
    bool reached_limit;
    bool is_unrecorded; ///< so its frames and allocations are not known
    uint64_t frames, allocs, allocs_in_play;
    const char *name; ///< an interned string
} candidate;

/// Whether `a` is likelier to be the game than `b`.
bool is_likelier(const candidate *a, const candidate *b);

/// Writes a gap to the game's transcript if the other process may have had a part in the play.
void note_left_out(const candidate *other, const candidate *game, transcript *text);

#endif
