#include "analysis/slow_frames.h"

#include "analysis/call_path.h"
#include "analysis/faults.h"
#include "analysis/reported.h"
#include "analysis/words.h"

#include <string.h>

enum { CROWDED_FACTOR = 3, CROWDED_MARGIN = 100 };

static uint64_t above_median(uint64_t value, spread usual) {
    return value > usual.median ? value - usual.median : 0;
}

static bool is_crowded(const profile *run, uint32_t frame) {
    return profile_frame(run, frame)->allocs > CROWDED_FACTOR * run->summary.allocs.median + CROWDED_MARGIN;
}

static const char *preposition(culprit caller) {
    return caller.is_site ? "at" : "under";
}

static odd_frame explain_crowded(const profile *run, const notable_frame *notable) {
    odd_frame result = {.frame = notable->frame, .caller = find_culprit(run, notable, BY_ALLOCS)};
    words allocs = count_words(profile_frame(run, notable->frame)->allocs);
    if (!result.caller.function) {
        g_snprintf(result.crowding, sizeof result.crowding,
                   "%s allocations, and no one caller has most of the extra ones.", allocs.text);
        return result;
    }
    g_snprintf(result.crowding, sizeof result.crowding, "%s allocations, %s of the extra ones %s %s.",
               allocs.text, AS_PERCENT(result.caller.weight, result.caller.all), preposition(result.caller),
               short_name(call_name(result.caller.function)));
    return result;
}

// The code with the most page faults in a frame, or NULL.
static const call *busiest_toucher(const profile *run, uint32_t frame) {
    const fault_place *place =
        run->faults ? g_array_index(run->faults->frames, frame_faults, frame).top[0].place : NULL;
    return place && place->at.module ? &place->at : NULL;
}

static void explain_slow(const profile *run, const notable_frame *notable, odd_frame *slow) {
    slow->frame = notable->frame;
    const frame_figures *frame = profile_frame(run, slow->frame);
    uint64_t late = above_median(frame->ns, run->summary.ns);
    uint64_t allocator_ns = above_median(frame->allocator_ns, run->summary.allocator_ns);
    uint64_t cpu_ns = above_median(frame->cpu_ns, run->summary.cpu_ns);
    uint64_t faults = above_median(frame->page_faults, run->summary.page_faults);
    uint64_t fault_ns = MIN(faults, late) * FAULT_NS;
    char *text = slow->explanation;
    size_t size = sizeof slow->explanation;

    if (late <= run->summary.ns.median / 10) {
        slow->cause = CAUSE_NONE;
        g_strlcpy(text, "Within a tenth of the median.", size);
    } else if (allocator_ns + fault_ns < late / 2 && frame->cpu_ns && cpu_ns < late / 2) {
        slow->cause = CAUSE_OTHER;
        g_snprintf(text, size, "Its thread waited or was preempted for %s of its extra %s.",
                   AS_TIME(late - cpu_ns), AS_TIME(late));
    } else if (fault_ns < late / 2 && !profile_has_allocator_time(run)) {
        slow->cause = CAUSE_OTHER;
        g_snprintf(
            text, size, "Page faults (+%s) do not explain its extra %s. Allocations (+%s) were not timed.",
            AS_COUNT(faults), AS_TIME(late), AS_COUNT(above_median(frame->allocs, run->summary.allocs)));
    } else if (allocator_ns + fault_ns < late / 2) {
        slow->cause = CAUSE_OTHER;
        g_snprintf(text, size, "Neither allocations (+%s) nor page faults (+%s) explain its extra %s.",
                   AS_TIME(allocator_ns), AS_COUNT(faults), AS_TIME(late));
    } else if (allocator_ns >= fault_ns && allocator_ns > 0) {
        slow->cause = CAUSE_ALLOCATIONS;
        slow->caller = find_culprit(run, notable, BY_TIME);
        culprit busiest_site = {&profile_site(run, frame->slowest_site)->at, .is_site = true};
        culprit named = slow->caller.function ? slow->caller : busiest_site;
        g_snprintf(text, size, "Allocations explain %s of its extra %s, most %s %s.",
                   AS_TIME(MIN(allocator_ns, late)), AS_TIME(late), preposition(named),
                   short_name(call_name(named.function)));
    } else {
        slow->cause = CAUSE_PAGE_FAULTS;
        const call *toucher = busiest_toucher(run, slow->frame);
        g_snprintf(text, size, "Page faults (+%s) explain about %s of its extra %s%s%s.", AS_COUNT(faults),
                   AS_TIME(MIN(fault_ns, late)), AS_TIME(late), toucher ? ", most at " : "",
                   toucher ? short_name(call_name(toucher)) : "");
    }
    if (slow->cause == CAUSE_ALLOCATIONS || !is_crowded(run, slow->frame))
        return;
    odd_frame crowded = explain_crowded(run, notable);
    slow->caller = crowded.caller;
    memcpy(slow->crowding, crowded.crowding, sizeof slow->crowding);
}

odd_frames find_odd_frames(const profile *run) {
    odd_frames found = {0};
    const notable_frame *slowest = run->by_stack->slowest, *fullest = run->by_stack->fullest;
    for (unsigned i = 0; i < NOTABLE_FRAMES && slowest[i].shares; i++)
        explain_slow(run, &slowest[i], &found.slow[found.slow_count++]);
    for (unsigned i = 0; i < NOTABLE_FRAMES && fullest[i].shares && is_crowded(run, fullest[i].frame); i++)
        found.crowded[found.crowded_count++] = explain_crowded(run, &fullest[i]);
    return found;
}
