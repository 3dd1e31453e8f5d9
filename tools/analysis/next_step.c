#include "analysis/next_step.h"

#include "analysis/call_tree.h"
#include "analysis/live.h"
#include "analysis/neap_malloc.h"
#include "analysis/slow_frames.h"
#include "analysis/words.h"

#include <inttypes.h>
#include <string.h>

// Less than this is not worth anyone's time: in the median frame, in the worst, and as growth in bytes a
// frame.
enum { USUAL_NS = 100000, WORST_NS = 1000000, NOTABLE_GROWTH = 1024 };

enum { MANY_FAULTS = 100, RESIDENT_STEP = 64 << 20 };

static bool is_notable(uint64_t heap_ns, uint64_t frame_ns) {
    return heap_ns >= USUAL_NS && heap_ns >= frame_ns / 100;
}

// The game's allocator time in the median frame, on the threads that do not end it; 0 unless that is notable.
// The frame's thread may well be waiting for them.
static uint64_t notable_worker_ns(const profile *run) {
    uint64_t *times = g_new(uint64_t, run->frames->len);
    for (uint32_t i = 0; i < run->frames->len; i++) {
        const frame_figures *frame = profile_frame(run, i);
        times[i] = frame->allocator_ns - frame->driver_ns - (frame->work_heap_ns - frame->work_driver_ns);
    }
    uint64_t median = spread_of(times, sizeof *times, run->startup_frames, run->frames->len).median;
    g_free(times);
    return is_notable(median, run->summary.ns.median) ? median : 0;
}

static void say_cost(const profile *run, uint64_t worker_ns, next_step *step) {
    const frame_summary *summary = &run->summary;
    spread heap = summary->work_heap_ns;
    if (summary->allocs.total == 0 && heap.total == 0)
        SAY(step->cost, "No frame calls the heap.");
    else if (summary->allocator_ns.total == 0)
        SAY(step->cost, "The trace does not say how long its allocations took.");
    else
        SAY(step->cost, "The heap takes %s of a usual frame (%s of its %s), and %s of its worst, frame %u.",
            AS_TIME(heap.median), AS_PERCENT(heap.median, summary->work_ns.median),
            summary->cpu_ns.worst > 0 ? "CPU time" : "time", AS_TIME(heap.worst), heap.worst_frame);
    size_t length = strlen(step->cost);
    if (worker_ns > 0)
        g_snprintf(step->cost + length, ADVICE_TEXT - length, " It usually takes %s more on other threads.",
                   AS_TIME(worker_ns));
}

// ---- A scope ----

// A library may keep a block in a cache of its own, also if it did not in this trace.
static bool suits_a_scope(const profile *run, uint32_t stack) {
    const stack_figures *seen = &run->by_stack->figures[stack];
    site_stack which = run->by_stack->stacks[stack];
    return !seen->outlives_frame && !seen->is_off_main_thread && seen->weights[BY_LIVE] == 0 &&
           !profile_site(run, which.site)->is_driver && !own_call_of(run, which).library;
}

// The user's function that has the most allocations below it, if they can all go to a frame arena. Of those
// with nearly as many it takes the innermost, which has the fewest paths that the recording did not see.
static uint32_t best_scope(const profile *run, const uint64_t *allocs) {
    const call_tree *tree = profile_call_tree(run);
    uint64_t *unsuited = g_new0(uint64_t, tree->nodes->len);
    for (uint32_t i = 0; i < run->by_stack->count; i++)
        unsuited[tree->node_of[i]] += tree->node_of[i] && !suits_a_scope(run, i);
    call_tree_add_up(tree, unsuited);
    uint64_t most = 0;
    uint32_t best = 0;
    for (uint32_t i = 1; i < tree->nodes->len; i++) {
        const call_node *node = tree_node(tree, i);
        if (unsuited[i] > 0 || node->function->is_foreign || !*node->function->module)
            continue;
        if (allocs[i] > most || (node->parent == best && allocs[i] >= most - most / 10))
            best = i;
        most = MAX(most, allocs[i]);
    }
    g_free(unsuited);
    return best;
}

// Each stack's busiest frame, as if they all came together.
static uint64_t scope_bytes(const profile *run, uint32_t node) {
    const call_tree *tree = profile_call_tree(run);
    uint64_t *bytes = g_new0(uint64_t, tree->nodes->len);
    for (uint32_t i = 0; i < run->by_stack->count; i++)
        bytes[tree->node_of[i]] += run->by_stack->figures[i].peak_scope_bytes;
    call_tree_add_up(tree, bytes);
    uint64_t sum = bytes[node];
    g_free(bytes);
    return sum;
}

static bool scope(const profile *run, unsigned least_percent, next_step *step) {
    const call_tree *tree = profile_call_tree(run);
    g_autofree uint64_t *allocs = call_tree_own_weights(run, tree, BY_ALLOCS);
    call_tree_add_up(tree, allocs);
    uint32_t node = best_scope(run, allocs);
    if (node == 0 || (double)allocs[node] * 100 < (double)allocs[0] * least_percent)
        return false;
    step->kind = STEP_SCOPE;
    step->scope_size = with_room(scope_bytes(run, node));
    // Its other callers may keep their blocks.
    const call *caller = tree_node(tree, tree_node(tree, node)->parent)->function;
    SAY(step->action, "Put a scope around %s%s%s: an arena of %s takes %s of the allocations.",
        short_name(call_name(tree_node(tree, node)->function)), caller ? " in " : "",
        caller ? short_name(call_name(caller)) : "", AS_BYTES(step->scope_size),
        AS_PERCENT(allocs[node], allocs[0]));
    return true;
}

// ---- The other steps ----

// Interned.
static const char *holder_name(const profile *run, const site *holder) {
    const call *own = advise(run, holder).own.at;
    g_autofree char *name = g_strconcat(holder->is_driver ? "the driver under " : "",
                                        short_name(call_name(own ? own : &holder->at)), NULL);
    return g_intern_string(name);
}

// It comes before whatever makes the heap faster.
static void put_growth_first(const profile *run, next_step *step) {
    bool has_other_step = step->kind > STEP_GROWTH;
    g_autoptr(GPtrArray) growing = live_holders(run, LIVE_STEADY);
    bool is_slight = run->live.steady_rate < NOTABLE_GROWTH;
    if (growing->len == 0 || (is_slight && (has_other_step || do_others_shrink(run))))
        return;
    const site *first = g_ptr_array_index(growing, 0);
    char then[ADVICE_TEXT] = "";
    if (has_other_step)
        SAY(then, " Then %c%s", g_ascii_tolower(step->action[0]), step->action + 1);
    step->kind = STEP_GROWTH;
    SAY(step->action, "Find out why %s holds %s more each frame.%s", holder_name(run, first),
        AS_BYTES(first->live.steady_rate), then);
}

// A leak that is rare, or that began late, looks like loading in a recording this short.
static bool may_leak(const profile *run, const site *which) {
    const site_figures *seen = &which->figures;
    int64_t growth = live_growth(&which->live);
    return growth >= (int64_t)NOTABLE_GROWTH * run->summary.frames && live_growth(&run->live) >= growth / 2 &&
           seen->active_frames >= 3 && 10 * seen->never_freed >= 9 * seen->blocks &&
           run->frames->len - seen->last_frame <= run->summary.frames / 3;
}

static void doubt_growth(const profile *run, next_step *step) {
    g_autoptr(GPtrArray) grown = live_holders(run, LIVE_GROWTH);
    for (unsigned i = 0; i < grown->len && step->kind == STEP_NOTHING; i++) {
        const site *next = g_ptr_array_index(grown, i);
        if (!may_leak(run, next))
            continue;
        step->kind = STEP_GROWTH;
        SAY(step->action,
            "Record for longer, to tell whether %s leaks: it gained %s, and was still at it near the end.",
            holder_name(run, next), AS_BYTES(live_growth(&next->live)));
    }
}

static void neap_run(const profile *run, next_step *step) {
    step->kind = STEP_RUN;
    if (run->summary.page_faults.worst < WORST_NS / FAULT_NS) {
        SAY(step->action, "Try `neap run -- GAME`, a faster malloc that needs no change to the game.");
        return;
    }
    uint64_t peak = run->live.held[LIVE_RUN_PEAK].bytes;
    uint64_t resident = (peak + peak / 4) / RESIDENT_STEP * RESIDENT_STEP + RESIDENT_STEP;
    SAY(step->action,
        "Try `neap run --resident %" PRIu64 "M -- GAME`: a faster malloc, with its pages ready for the peak.",
        resident >> 20);
}

static void make_faster(const profile *run, bool is_usually_slow, next_step *step) {
    bool has_neap = ran_on_neap_malloc(run->survey.reader);
    if (is_usually_slow && scope(run, has_neap ? 25 : 60, step))
        return;
    if (!has_neap) {
        neap_run(run, step);
        return;
    }
    step->kind = STEP_PORT;
    SAY(step->action, "Allocate less, since this is neap's malloc already. --advice says where.");
}

// Without the kernel's events, a long time in no more calls than usual may be a thread that was descheduled.
static bool has_slow_frame(const profile *run) {
    const frame_summary *usual = &run->summary;
    bool is_time_true = trace_get_info(run->survey.reader)->has_kernel_events;
    for (uint32_t i = run->startup_frames; i < run->frames->len; i++) {
        const frame_figures *frame = profile_frame(run, i);
        bool is_busy = MAX(frame->allocs, frame->frees) > 2 * usual->allocs.median ||
                       frame->page_faults >= 2 * usual->page_faults.median + MANY_FAULTS;
        if (frame->work_heap_ns >= WORST_NS && (is_time_true || is_busy))
            return true;
    }
    return false;
}

next_step find_next_step(const profile *run) {
    const frame_summary *summary = &run->summary;
    next_step step = {0};
    uint64_t worker_ns = notable_worker_ns(run);
    say_cost(run, worker_ns, &step);
    spread heap = summary->work_heap_ns;
    bool is_usually_slow = is_notable(heap.median, summary->work_ns.median);
    if (is_usually_slow || worker_ns > 0 || has_slow_frame(run)) {
        make_faster(run, is_usually_slow, &step);
    } else if (run->doubts->len > 0 || (summary->allocs.total > 0 && summary->allocator_ns.total == 0)) {
        SAY(step.action, "This trace cannot tell whether anything needs doing.");
    } else {
        step.kind = STEP_NOTHING;
        SAY(step.action, "Nothing.%s",
            heap.worst >= WORST_NS
                ? " That worst frame is no busier than others, so its thread probably had to wait."
            : summary->allocs.total ? " No player would feel that."
                                    : "");
    }
    put_growth_first(run, &step);
    doubt_growth(run, &step);
    return step;
}
