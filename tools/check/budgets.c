#include "check/budgets.h"

#include "analysis/faults.h"
#include "analysis/words.h"
#include "check/live.h"
#include "check/verdict.h"
#include "common/command.h"
#include "common/terminal.h"

enum { LISTED_FRAMES = 5, LISTED_SITES = 3 };

typedef struct {
    uint32_t frame;
    uint64_t amount;
} frame_amount;

typedef struct {
    const profile *run;
    const GArray *budgets;
    uint64_t allowed_frames;
    GHashTable *frames_over; // the set of those over any budget so far
} judge;

static int larger(const void *a, const void *b) {
    return compare_numbers(((const frame_amount *)b)->amount, ((const frame_amount *)a)->amount);
}

static int more_bytes(const void *a, const void *b) {
    return compare_numbers(((const site_share *)b)->bytes, ((const site_share *)a)->bytes);
}

static void put_fault_places(const profile *run, uint32_t frame) {
    if (!run->faults)
        return;
    const struct fault_share *top = g_array_index(run->faults->frames, frame_faults, frame).top;
    for (int i = 0; i < FRAME_FAULT_PLACES && top[i].place; i++)
        printf("%18s  %s\n", AS_COUNT(top[i].count), top[i].place->label);
}

static void put_sites(const profile *run, const frame_figures *frame, budget_kind kind) {
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(site_share));
    for (uint32_t i = 0; i < frame->share_count; i++) {
        site_share share = profile_share(run, frame, i);
        g_array_append_val(shares, share);
    }
    if (kind != BUDGET_ALLOCS)
        g_array_sort(shares, more_bytes);
    for (uint32_t i = 0; i < MIN(shares->len, LISTED_SITES); i++) {
        site_share share = g_array_index(shares, site_share, i);
        const site *from = profile_site(run, share.site);
        printf("%18s  %s\n", kind == BUDGET_ALLOCS ? AS_COUNT(share.allocs) : AS_BYTES(share.bytes),
               site_label(&from->at, from->is_driver));
    }
}

// `amounts` holds each frame in which the figure was measured, and is not empty.
static int judge_frames(const judge *gate, budget limit, const char *title, GArray *amounts) {
    g_array_sort(amounts, larger);
    uint32_t over = 0;
    while (over < amounts->len && g_array_index(amounts, frame_amount, over).amount > limit.limit)
        g_hash_table_add(gate->frames_over,
                         GUINT_TO_POINTER(g_array_index(amounts, frame_amount, over++).frame + 1));
    int status = put_verdict(over > gate->allowed_frames);
    printf("%s, budget %s a frame: ", title, AS_COUNT(limit.limit));
    if (over == 0) {
        printf("at most %s in %s\n", AS_COUNT(g_array_index(amounts, frame_amount, 0).amount),
               AS_COUNT_OF(amounts->len, "frame"));
        return 0;
    }
    printf("exceeded in %s of %s", AS_COUNT(over), AS_COUNT_OF(amounts->len, "frame"));
    if (gate->allowed_frames > 0)
        printf(", with %s allowed", AS_COUNT(gate->allowed_frames));
    putchar('\n');
    for (uint32_t i = 0; i < MIN(over, LISTED_FRAMES); i++) {
        frame_amount worst = g_array_index(amounts, frame_amount, i);
        printf("      frame %u: %s\n", worst.frame, AS_COUNT(worst.amount));
        if (limit.kind == BUDGET_FAULTS)
            put_fault_places(gate->run, worst.frame);
        else if (!limit.allocator)
            put_sites(gate->run, profile_frame(gate->run, worst.frame), limit.kind);
    }
    if (over > LISTED_FRAMES)
        printf("      and %s\n", AS_COUNT_OF(over - LISTED_FRAMES, "more frame"));
    if (limit.kind == BUDGET_FAULTS && !gate->run->faults)
        printf("      %s\n", faults_have_no_places);
    return status;
}

static uint64_t amount_in(const frame_figures *frame, budget_kind kind) {
    if (kind == BUDGET_ALLOCS)
        return frame->allocs;
    if (kind == BUDGET_BYTES)
        return frame->bytes;
    return frame->page_faults;
}

static int check_frames(const judge *gate, budget limit) {
    static const char *const titles[] = {
        [BUDGET_ALLOCS] = "allocations", [BUDGET_BYTES] = "bytes", [BUDGET_FAULTS] = "page faults"};
    const profile *run = gate->run;
    if (limit.kind == BUDGET_FAULTS && !run->survey.has_page_faults) {
        complain("the trace has no page fault, not even in the start-up, so the system that recorded it does "
                 "not count them.");
        return EXIT_UNUSABLE;
    }
    g_autoptr(GArray) amounts = g_array_new(FALSE, FALSE, sizeof(frame_amount));
    for (uint32_t i = run->startup_frames; i < run->frames->len; i++) {
        frame_amount next = {i, amount_in(profile_frame(run, i), limit.kind)};
        g_array_append_val(amounts, next);
    }
    return judge_frames(gate, limit, titles[limit.kind], amounts);
}

static bool has_overflow_budget(const judge *gate, const char *name) {
    for (unsigned i = 0; i < gate->budgets->len; i++) {
        budget limit = g_array_index(gate->budgets, budget, i);
        if (limit.kind == BUDGET_OVERFLOWS && g_pattern_match_simple(limit.allocator, name))
            return true;
    }
    return false;
}

static uint64_t sum_of(uint64_t a, uint64_t b) {
    return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

// A fallback must not hide that a budget did not hold, so overflows are refusals unless they have a budget.
static int check_misses(const judge *gate, budget limit, const allocator_figures *allocator) {
    bool has_refusals = limit.kind == BUDGET_REFUSALS;
    bool has_overflows =
        !has_refusals || (allocator->overflows > 0 && !has_overflow_budget(gate, allocator->name));
    g_autoptr(GArray) amounts = g_array_new(FALSE, FALSE, sizeof(frame_amount));
    for (uint32_t i = 0; i < allocator->samples->len; i++) {
        allocator_sample sample = g_array_index(allocator->samples, allocator_sample, i);
        frame_amount next = {
            sample.frame, sum_of(has_refusals ? sample.refusals : 0, has_overflows ? sample.overflows : 0)};
        if (sample.frame < gate->run->startup_frames)
            continue;
        frame_amount *last = amounts->len ? &g_array_index(amounts, frame_amount, amounts->len - 1) : NULL;
        if (last && last->frame == next.frame) // allocators may share a name
            last->amount = sum_of(last->amount, next.amount);
        else
            g_array_append_val(amounts, next);
    }
    const char *what = !has_overflows ? "refusals" : has_refusals ? "refusals and overflows" : "overflows";
    g_autofree char *title = g_strdup_printf("%s of \"%s\"", what, allocator->name);
    return judge_frames(gate, limit, title, amounts);
}

static uint64_t whole_peak(const allocator_sample *sample) {
    return sum_of(sample->peak, sample->overflow_peak);
}

static int check_peak(const judge *gate, budget limit, const allocator_figures *allocator) {
    const allocator_sample *samples = &g_array_index(allocator->samples, allocator_sample, 0),
                           *highest = NULL;
    for (const allocator_sample *next = samples; next < samples + allocator->samples->len; next++)
        if (next->frame >= gate->run->startup_frames && (!highest || whole_peak(next) > whole_peak(highest)))
            highest = next;
    g_assert(highest);
    bool is_over = whole_peak(highest) > limit.limit;
    int status = put_verdict(is_over);
    printf("peak of \"%s\", budget %s: %s", allocator->name, AS_COUNT(limit.limit),
           AS_COUNT_OF(whole_peak(highest), allocator->unit == NEAP_BYTES ? "byte" : "item"));
    if (highest->overflow_peak > 0)
        printf(", with %s in its fallback", AS_COUNT(highest->overflow_peak));
    if (is_over) {
        const allocator_sample *first = samples;
        while (whole_peak(first) <= limit.limit)
            first++;
        printf(", first exceeded in frame %u", first->frame);
    }
    putchar('\n');
    return status;
}

static int check_allocators(const judge *gate, budget limit) {
    const profile *run = gate->run;
    int status = -1;
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < run->allocators->len; i++) {
        const allocator_figures *allocator = &g_array_index(run->allocators, allocator_figures, i);
        if (g_array_index(allocator->samples, allocator_sample, allocator->samples->len - 1).frame <
            run->startup_frames)
            continue;
        g_string_append_printf(names, "%s\"%s\"", names->len ? ", " : "", allocator->name);
        if (!g_pattern_match_simple(limit.allocator, allocator->name))
            continue;
        int verdict = limit.kind == BUDGET_PEAK ? check_peak(gate, limit, allocator)
                                                : check_misses(gate, limit, allocator);
        status = MAX(status, verdict);
    }
    if (status >= 0)
        return status;
    complain("the frames have no allocator named \"%s\". They have %s.", limit.allocator,
             names->len ? names->str : "none: a program names its allocators with neap_telemetry_watch");
    return EXIT_UNUSABLE;
}

static int check_budget(const judge *gate, budget limit) {
    if (limit.kind == BUDGET_LIVE)
        return check_max_live(gate->run, limit.limit);
    if (limit.kind == BUDGET_GROWTH)
        return check_max_growth(gate->run, limit.limit);
    return limit.allocator ? check_allocators(gate, limit) : check_frames(gate, limit);
}

int check_budgets(const profile *run, const GArray *budgets, uint64_t allowed_frames) {
    g_autoptr(GHashTable) frames_over = g_hash_table_new(NULL, NULL);
    judge gate = {run, budgets, allowed_frames, frames_over};
    int status = 0;
    for (unsigned i = 0; i < budgets->len; i++) {
        budget limit = g_array_index(budgets, budget, i);
        int verdict = check_budget(&gate, limit);
        status = MAX(status, verdict);
    }
    if (status != 0 || g_hash_table_size(frames_over) <= allowed_frames)
        return status;
    status = put_verdict(true);
    printf("the budgets together: exceeded in %s, with %s allowed\n",
           AS_COUNT_OF(g_hash_table_size(frames_over), "frame"), AS_COUNT(allowed_frames));
    return status;
}
