#include "analysis/doubts.h"

#include "analysis/words.h"
#include "symbols/names.h"

#include <signal.h>

enum {
    LISTED_GAPS = 10,
    // What tells play that nobody marked from an ordinary shutdown.
    BUSY_ALLOCS = 100,
    LONG_NS = 2000000000,
    UNTIMED_FACTOR = 9
};

// Takes over `sentence`.
static void add(profile *run, char *sentence, bool is_doubt) {
    if (is_doubt)
        g_ptr_array_add(run->doubts, g_strdup(sentence));
    g_ptr_array_add(run->notes, sentence);
}

static void add_ending(profile *run, const trace_info *info, bool is_judged) {
    words frames = count_of_words(profile_played_frames(run), "frame");
    bool is_users_wish = info->signal == SIGINT || info->signal == SIGTERM;
    if (info->ending == TRACE_KILLED && info->signal)
        add(run,
            g_strdup_printf("The trace was cut after %s, by signal %d (%s).", frames.text, info->signal,
                            intern_printable(g_strsignal(info->signal))),
            is_judged && !is_users_wish);
    else if (trace_was_cut(info->ending))
        add(run,
            g_strdup_printf("The trace was cut after %s: a crash, a kill or a full disk ended the recording.",
                            frames.text),
            is_judged);
}

static const char *lead_in(trace_gap_cause cause) {
    switch (cause) {
    case TRACE_GAP_LOST_DATA:
        return "calls were lost: ";
    case TRACE_GAP_ALLOCATOR:
        return "an allocator could not be watched: ";
    case TRACE_GAP_MODULE:
        return "a module's calls were not seen: ";
    case TRACE_GAP_THREAD:
        return "a thread's calls were not seen: ";
    case TRACE_GAP_PROCESS:
        return "a process was left out: ";
    case TRACE_GAP_FRAMES:
        return "frames were not marked: ";
    case TRACE_GAP_OTHER:
        break;
    }
    return "";
}

static void add_gaps(profile *run, const trace_info *info, uint64_t last) {
    bool rest_is_judged = false;
    for (uint32_t i = 0; i < info->gap_count; i++) {
        const trace_gap *gap = &info->gaps[i];
        bool is_judged = gap->frame <= last;
        if (i >= LISTED_GAPS)
            rest_is_judged |= is_judged;
        else
            add(run,
                g_strdup_printf("The trace is incomplete from frame %s: %s%s.", AS_COUNT(gap->frame),
                                lead_in(gap->cause), intern_printable(gap->subject)),
                is_judged);
    }
    if (info->gap_count > LISTED_GAPS)
        add(run, g_strdup_printf("It has %s.", AS_COUNT_OF(info->gap_count - LISTED_GAPS, "more gap")),
            rest_is_judged);
}

// Frame 0 is the loading, and no play. Version 1 has no time for the shutdown, so there the calls must tell.
static bool is_mostly_unmarked(const trace_survey *survey, uint64_t shutdown_ns) {
    uint64_t unmarked = survey->shutdown_allocs, marked = survey->allocs - unmarked;
    if (shutdown_ns == 0)
        return unmarked >= BUSY_ALLOCS && unmarked / UNTIMED_FACTOR > marked;
    marked -= g_array_index(survey->frame_allocs, uint64_t, 0);
    bool is_busy = unmarked >= BUSY_ALLOCS && unmarked > marked;
    return shutdown_ns > survey->play_ns && (is_busy || (unmarked > 0 && shutdown_ns >= LONG_NS));
}

static void add_unmarked_play(profile *run, uint64_t shutdown_ns, bool is_judged) {
    if (profile_played_frames(run) == 0 || !is_mostly_unmarked(&run->survey, shutdown_ns))
        return;
    add(run,
        g_strdup_printf(
            "The trace is incomplete: most of the play came after the last frame mark, with %s%s%s. "
            "See `neap record --help` on where a frame ends.",
            AS_COUNT_OF(run->survey.shutdown_allocs, "allocation"), shutdown_ns ? " in " : "",
            shutdown_ns ? AS_TIME(shutdown_ns) : ""),
        is_judged);
}

void add_doubts(profile *run, uint64_t last) {
    const trace_info *info = trace_get_info(run->survey.reader);
    bool judges_the_end = last >= profile_played_frames(run);
    add_ending(run, info, judges_the_end);
    add_gaps(run, info, last);
    add_unmarked_play(run, info->shutdown_ns, judges_the_end);
    // A program that reports neap allocators may well have no other.
    if (run->survey.allocs == 0 && run->allocators->len == 0 && run->doubts->len == 0 &&
        !run->survey.choice && !info->system)
        add(run,
            g_strdup(
                "The trace is incomplete: no heap call was seen, not even in the start-up. The program may "
                "have an allocator of its own."),
            true);
}
