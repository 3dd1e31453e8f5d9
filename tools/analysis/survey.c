#include "analysis/survey.h"

#include "analysis/pass.h"
#include "analysis/spread.h"

enum { MAX_STARTUP_FRAMES = 300, LOADING_FACTOR = 3, LOADING_MARGIN = 20 };

// Counts it as the shutdown's, until a frame ends.
static void on_allocation(trace_survey *survey, const trace_event *event) {
    if (event->stack >= survey->stacks->len)
        g_array_set_size(survey->stacks, event->stack + 1);
    stack_use *use = &g_array_index(survey->stacks, stack_use, event->stack);
    use->min_size = use->allocs++ ? MIN(use->min_size, event->size) : event->size;
    use->max_size = MAX(use->max_size, event->size);
    survey->allocs++;
    survey->shutdown_allocs++;
}

static void on_frame(trace_survey *survey, const trace_frame *frame) {
    survey->play_ns += survey->frame_allocs->len > 0 ? frame->ns : 0;
    survey->has_page_faults |= frame->page_faults > 0;
    g_array_append_val(survey->frame_allocs, survey->shutdown_allocs);
    survey->shutdown_allocs = 0;
}

bool survey_read(trace_survey *survey, const char *path, trace_choice *choice) {
    *survey = (trace_survey){.choice = choice,
                             .stacks = g_array_new(FALSE, TRUE, sizeof(stack_use)),
                             .frame_allocs = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    trace_pass pass;
    if (!pass_begin(&pass, path, choice, "Reading the stacks"))
        return false;

    for (trace_event event; pass_next(&pass, &event);) {
        switch (event.kind) {
        case TRACE_ALLOC:
        case TRACE_RESIZE:
            on_allocation(survey, &event);
            break;
        case TRACE_FRAME:
            on_frame(survey, event.frame);
            break;
        case TRACE_FREE:
            break;
        }
    }
    survey->events = pass.events;
    survey->reader = g_steal_pointer(&pass.reader);
    return pass_end(&pass);
}

void survey_clear(trace_survey *survey) {
    g_clear_pointer(&survey->reader, trace_close);
    g_clear_pointer(&survey->choice, trace_choice_free);
    g_clear_pointer(&survey->stacks, g_array_unref);
    g_clear_pointer(&survey->frame_allocs, g_array_unref);
}

uint32_t survey_startup_frames(const trace_survey *survey) {
    uint32_t count = survey->frame_allocs->len;
    if (count < 2)
        return 0;
    const uint64_t *allocs = &g_array_index(survey->frame_allocs, uint64_t, 0);
    uint32_t frames = CLAMP(count / 10, 1, MAX_STARTUP_FRAMES);
    uint64_t busy = spread_of(allocs, sizeof *allocs, frames, count).p99 * LOADING_FACTOR + LOADING_MARGIN;
    while (frames > 1 && allocs[frames - 1] <= busy)
        frames--;
    return frames;
}
