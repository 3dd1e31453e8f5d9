#include "choice.h"

#include <inttypes.h>

#define SECOND_NS UINT64_C(1000000000)

// Whether `a` is more likely than `b` to be the game. Among processes with frames, a program beats the
// launcher that it replaced, and otherwise more frames win. Without frames, the busiest that has not called
// exec wins.
bool is_likelier(const candidate *a, const candidate *b) {
    if (a->reached_limit != b->reached_limit)
        return a->reached_limit;
    if (a->frames && b->frames && a->pid && a->pid == b->pid)
        return a->start_ns > b->start_ns;
    if (a->frames || b->frames)
        return a->frames > b->frames;
    if (a->was_replaced != b->was_replaced)
        return b->was_replaced;
    return a->allocs > b->allocs;
}

// A shorter splash that never allocated after its first frame could not have changed a verdict.
static bool played(const candidate *other, const candidate *game) {
    return other->frames > 1 && (other->allocs_in_play > 0 || other->frames >= game->frames);
}

// A copy of the game that allocates through most of its frames does the game's work.
static bool worked_alongside(const candidate *other, const candidate *game, const frame_keeper *frames) {
    if (!game->pid || other->forked_from != game->pid)
        return false;
    uint64_t shared = frames_before(frames, other->end_ns) - frames_before(frames, other->start_ns);
    return shared > game->frames / 2 && shared > 1 && other->allocs >= shared / 2;
}

// Then the frames may have been a splash, and the game one that marks none.
static bool outlasted(const candidate *other, const candidate *game, const frame_keeper *frames) {
    uint64_t play_ns = frames->last.ns - game->start_ns;
    return game->frames > 0 && (other->is_unrecorded || other->allocs > game->allocs) &&
           other->start_ns > game->start_ns &&
           other->end_ns > MAX(frames->last.ns, other->start_ns) + MAX(play_ns, SECOND_NS);
}

void note_left_out(const candidate *other, const candidate *game, transcript *text) {
    g_autofree char *subject = NULL;
    if (played(other, game))
        subject =
            g_strdup_printf("%s, which ended %" PRIu64 " frames of its own", other->name, other->frames);
    else if (worked_alongside(other, game, &text->frames))
        subject = g_strdup_printf("a forked copy of %s, which allocated while the game played", other->name);
    else if (outlasted(other, game, &text->frames))
        subject = g_strdup_printf("%s, which %sran on long after the last frame", other->name,
                                  other->is_unrecorded ? "could not be recorded and " : "");
    if (subject)
        transcript_add_gap(text, (trace_gap){TRACE_GAP_PROCESS, subject, 0});
}
