#include "analysis/advice.h"

#include "analysis/growth.h"
#include "analysis/reported.h"
#include "analysis/words.h"

enum { SMALL_ITEM = 64, SMALL_ARENA = 64 * 1024 };

static bool is_at_least(uint64_t part, unsigned percent, uint64_t whole) {
    return whole > 0 && (double)part * 100 >= (double)whole * percent;
}

uint64_t with_room(uint64_t bytes) {
    uint64_t wanted = 2 * MIN(bytes, UINT64_MAX / 8), step = 1024;
    while (wanted > 16 * step)
        step *= step == 64 * 1024 ? 16 : 2;
    return MAX((wanted + step - 1) / step, 1) * step;
}

static char *next_exception(advice *result) {
    g_assert(result->exception_count < MAX_EXCEPTIONS);
    return result->exceptions[result->exception_count++];
}

// A site that frees most of its blocks keeps its other advice, since those are a cost of their own.
static void add_growth(const site *which, advice *result) {
    holding held = which->live.held[LIVE_AFTER];
    char evidence[ADVICE_TEXT];
    SAY(evidence, "It holds %s more each frame, and %s in %s at the end", AS_BYTES(which->live.steady_rate),
        AS_BYTES(held.bytes), AS_COUNT_OF(held.blocks, "block"));
    if (saves_allocations(result) && 2 * which->figures.never_freed < which->figures.blocks) {
        SAY(next_exception(result), "%s: stop that growth first", evidence);
        return;
    }
    *result = (advice){
        .kind = ADVICE_GROWTH, .action = "Stop its growth", .own = result->own, .burst = result->burst};
    SAY(result->evidence, "%s", evidence);
}

// Each rule returns false, and leaves the advice alone, unless it applies.

static bool is_only_loading(const profile *run, const site *which, advice *result) {
    const site_figures *seen = &which->figures;
    if (seen->allocs == 0)
        SAY(result->evidence, "It allocates only in the start-up");
    else if (seen->active_frames > 2 && seen->last_frame - run->startup_frames < run->summary.frames / 10)
        SAY(result->evidence, "It stops in frame %u, as loading does", seen->last_frame);
    else
        return false;
    return true;
}

static bool only_bursts(const profile *run, const site *which, advice *result) {
    if (which->is_driver || result->burst.allocs == 0 ||
        !is_rare(run, which->figures.allocs - result->burst.allocs))
        return false;
    result->kind = ADVICE_BURST;
    SAY(result->action, "If it stutters, spread the work or do it at load");
    SAY(result->evidence, "%s", result->burst.summary);
    return true;
}

static bool is_out_of_reach(const site *which, advice *result) {
    own_call own = result->own;
    if (which->is_driver)
        SAY(result->evidence, "The graphics driver makes these; only fewer calls into it would help");
    else if (own.library && own.at)
        SAY(result->evidence, "%s makes these for itself; only fewer calls from %s would help",
            short_name(library_name(own.library)), short_name(call_name(own.at)));
    else if (own.library)
        SAY(result->evidence, "%s makes these for itself, with no call of yours on the stack",
            short_name(base_name(own.library->module)));
    else
        return false;
    return true;
}

static bool is_too_little(const profile *run, const site *which, advice *result) {
    const site_figures *seen = &which->figures;
    uint32_t frames = run->summary.frames;
    if (is_rare(run, seen->allocs))
        SAY(result->evidence, "Only %s in %s", AS_COUNT_OF(seen->allocs, "allocation"),
            AS_COUNT_OF(frames, "frame"));
    else if (are_few_frames(run, seen->active_frames))
        SAY(result->evidence, "It allocates in only %s, and at most %s times in one",
            AS_COUNT_OF(seen->active_frames, "frame"), AS_COUNT(seen->allocs_by_frame.highest[0]));
    else
        return false;
    return true;
}

static bool reserve(const site_figures *seen, advice *result) {
    if (!is_at_least(seen->growths, 40, seen->allocs))
        return false;
    result->kind = ADVICE_RESERVE;
    result->size = seen->max_size;
    SAY(result->action, "Reserve %s", AS_BYTES(seen->max_size));
    SAY(result->evidence, "%s of %s allocations grow a block, up to %s%s", AS_COUNT(seen->growths),
        AS_COUNT(seen->allocs), AS_COUNT_OF(seen->max_size, "byte"),
        is_at_least(seen->lifetimes[0], 99, seen->blocks) ? "; an arena would save the rest" : "");
    return true;
}

static void give_frame_arena(const site_figures *seen, advice *result, unsigned in_flight) {
    result->kind = ADVICE_FRAME_ARENA;
    result->size = with_room(seen->peak_frame_bytes);
    result->in_flight = in_flight;
    if (in_flight == 1)
        SAY(result->action, "Frame arena of %s", AS_BYTES(result->size));
    else
        SAY(result->action, "%u frame arenas of %s", in_flight, AS_BYTES(result->size));
    if (seen->has_several_threads)
        SAY(next_exception(result),
            "Several threads allocate here: each needs its own arena, or all an atomic one");
    else if (seen->thread != 0)
        SAY(next_exception(result), "This is not the main thread: it must be done before its arena is reset");
}

static bool frame_arena(const site_figures *seen, advice *result, unsigned percent) {
    uint64_t died = seen->lifetimes[0];
    bool is_late = seen->freed_after_present > 0;
    if (is_late) // the blocks of the last frame had no next one to be freed in
        died += seen->freed_after_present + (seen->longest_life <= 1 ? seen->never_freed : 0);
    if (!is_at_least(died, percent, seen->blocks))
        return false;
    result->is_reset_late = is_late;
    if (died < seen->blocks)
        SAY(next_exception(result), "%s of %s outlived their frame", AS_COUNT(seen->blocks - died),
            AS_COUNT(seen->blocks));
    give_frame_arena(seen, result, 1);
    char hint[ADVICE_TEXT] = "";
    uint64_t with_marks = with_room(seen->peak_burst_bytes);
    if (is_late)
        SAY(hint, "; reset it after those frees");
    else if (result->size > SMALL_ARENA && with_marks <= result->size / 8)
        SAY(hint, "; with marks, %s would do", AS_BYTES(with_marks));
    SAY(result->evidence, "%s of %s die %s, at most %s a frame%s", AS_PERCENT(died, seen->blocks),
        AS_COUNT_OF(seen->blocks, "block"), is_late ? "by just after the present" : "in their frame",
        AS_BYTES(seen->peak_frame_bytes), hint);
    return true;
}

static bool frames_in_flight(const site_figures *seen, advice *result, unsigned most) {
    if (seen->blocks == 0 || seen->longest_life >= most ||
        !is_at_least(seen->blocks - seen->never_freed, 50, seen->blocks))
        return false;
    give_frame_arena(seen, result, seen->longest_life + 1);
    SAY(result->evidence, "No block lives more than %s past its own; at most %s a frame",
        AS_COUNT_OF(seen->longest_life, "frame"), AS_BYTES(seen->peak_frame_bytes));
    return true;
}

static bool is_never_freed(const profile *run, const site_figures *seen, advice *result) {
    if (!is_at_least(seen->never_freed, 90, seen->blocks))
        return false;
    if (run->summary.frames < GROWTH_PARTS) {
        result->kind = ADVICE_GROWTH;
        SAY(result->action, "Record for longer, to see whether it goes on growing");
    }
    SAY(result->evidence, "%s of %s were never freed: a leak, or data for an arena that lasts the level",
        AS_COUNT(seen->never_freed), AS_COUNT_OF(seen->blocks, "block"));
    return true;
}

static bool suits_a_pool(const site_figures *seen, uint64_t item) {
    return item <= SMALL_ITEM || item / 2 <= seen->min_size;
}

// The largest block, unless that is too wasteful: then the size that holds 99% of them, and the number of the
// rest.
static uint64_t item_size(const site_figures *seen, uint64_t *larger) {
    *larger = 0;
    if (suits_a_pool(seen, seen->largest_block) || seen->largest_block > seen->max_size)
        return seen->largest_block;
    unsigned bin = 0;
    uint64_t held = seen->sizes[0];
    while (!is_at_least(held, 99, seen->allocs))
        held += seen->sizes[++bin];
    *larger = seen->allocs - held;
    return seen->largest_of_bin[bin];
}

static bool pool(const site_figures *seen, advice *result) {
    uint64_t larger, size = item_size(seen, &larger);
    if (seen->blocks == 0 || !suits_a_pool(seen, size))
        return false;
    result->kind = ADVICE_POOL;
    result->size = MAX(size, 1);
    result->capacity = seen->peak_live + (seen->peak_live + 1) / 2;
    SAY(result->action, "Pool of %s x %s B", AS_COUNT(result->capacity), AS_COUNT(result->size));
    SAY(result->evidence, "%s block is %s%s, and at most %s live at once", larger ? "Nearly every" : "Every",
        seen->min_size == size ? "" : "at most ", AS_COUNT_OF(size, "byte"), AS_COUNT(seen->peak_live));
    if (larger > 0)
        SAY(next_exception(result), "%s of %s were larger, up to %s", AS_COUNT(larger),
            AS_COUNT(seen->allocs), AS_COUNT_OF(seen->max_size, "byte"));
    if (seen->largest_in_startup > result->size)
        SAY(next_exception(result), "The start-up made larger blocks here, up to %s",
            AS_COUNT_OF(seen->largest_in_startup, "byte"));
    if (seen->has_several_threads || seen->is_freed_by_others)
        SAY(next_exception(result), "Several threads allocate or free these: a pool needs a lock");
    if (is_at_least(seen->never_freed, 25, seen->blocks))
        SAY(next_exception(result), "%s of %s were still live at the end: longer play may need more",
            AS_COUNT(seen->never_freed), AS_COUNT(seen->blocks));
    return true;
}

static bool ring(const site_figures *seen, advice *result) {
    uint64_t in_order = seen->blocks - seen->out_of_order;
    if (!is_at_least(in_order, 99, seen->blocks) || seen->allocs != seen->blocks)
        return false;
    result->kind = ADVICE_RING;
    result->size = with_room(seen->peak_live_bytes);
    SAY(result->action, "Ring of %s", AS_BYTES(result->size));
    SAY(result->evidence, "%s of %s go oldest first, with at most %s live at once",
        AS_PERCENT(in_order, seen->blocks), AS_COUNT_OF(seen->blocks, "block"),
        AS_BYTES(seen->peak_live_bytes));
    if (seen->out_of_order > 0)
        SAY(next_exception(result), "%s of %s outlived a younger block", AS_COUNT(seen->out_of_order),
            AS_COUNT(seen->blocks));
    if (seen->has_several_threads)
        SAY(next_exception(result), "Several threads allocate here: each needs its own ring");
    return true;
}

static void add_saving(const profile *run, const site_figures *seen, advice *result) {
    uint64_t saved = result->kind == ADVICE_RESERVE ? seen->growths : seen->allocs;
    if (result->burst.allocs > 0) {
        saved =
            (uint64_t)((double)saved * (double)(seen->allocs - result->burst.allocs) / (double)seen->allocs);
        SAY(next_exception(result), "%s; the saving leaves those out", result->burst.summary);
    }
    result->saved_allocs = per_frame(run, saved);
    result->saved_ns = per_frame(run, seen->allocator_ns) * (double)saved / (double)seen->allocs;
    bool is_timed = profile_has_allocator_time(run);
    SAY(result->saving, "%s allocation%s%s%s a frame", AS_RATE(result->saved_allocs),
        saved == run->summary.frames ? "" : "s", is_timed ? " and " : "",
        is_timed ? AS_TIME(result->saved_ns) : "");
}

advice advise_on_call(const profile *run, const site *which, own_call own) {
    const site_figures *seen = &which->figures;
    advice result = {.kind = ADVICE_LEAVE, .action = "Leave it", .own = own, .burst = burst_of(run, which)};
    bool is_decided = is_only_loading(run, which, &result) || only_bursts(run, which, &result) ||
                      is_out_of_reach(which, &result) || is_too_little(run, which, &result) ||
                      reserve(seen, &result) || frame_arena(seen, &result, 99) ||
                      is_never_freed(run, seen, &result) || frames_in_flight(seen, &result, 2) ||
                      pool(seen, &result) || ring(seen, &result) || frames_in_flight(seen, &result, 4) ||
                      frame_arena(seen, &result, 90);
    if (!is_decided)
        SAY(result.evidence, "%s; a neap_heap would bound its time",
            seen->blocks ? "Its sizes and lifetimes follow no pattern"
                         : "It only resizes other sites' blocks");
    if (which->live.steady_rate > 0)
        add_growth(which, &result);
    if (saves_allocations(&result))
        add_saving(run, seen, &result);
    return result;
}

advice advise(const profile *run, const site *which) {
    return advise_on_call(run, which,
                          which->stack_count ? own_call_of(run, which->stacks[0]) : (own_call){0});
}
