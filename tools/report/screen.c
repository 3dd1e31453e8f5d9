#include "analysis/faults.h"
#include "analysis/reported.h"
#include "analysis/slow_frames.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "report/advice_screen.h"
#include "report/lines.h"
#include "report/outputs.h"

#include <stdlib.h>

enum { SCREEN_LINES = 40 };

typedef enum {
    SITES,
    SLOW_FRAMES,
    CROWDED_FRAMES,
    BURSTS,
    DRIVER_SITES,
    FAULT_PLACES,
    ALLOCATORS,
    LISTS
} list;

static const unsigned usual_rows[LISTS] = {
    [SITES] = 5,        [SLOW_FRAMES] = 3,  [CROWDED_FRAMES] = 2, [BURSTS] = 2,
    [DRIVER_SITES] = 2, [FAULT_PLACES] = 2, [ALLOCATORS] = 5};

// While the screen is too long, the lists are cut down to these lengths, in this order.
static const struct {
    list which;
    unsigned rows;
} cuts[] = {{SITES, 3},        {SLOW_FRAMES, 2}, {BURSTS, 1},       {DRIVER_SITES, 1}, {CROWDED_FRAMES, 1},
            {FAULT_PLACES, 1}, {SITES, 2},       {SLOW_FRAMES, 1},  {BURSTS, 0},       {DRIVER_SITES, 0},
            {SITES, 1},        {ALLOCATORS, 2},  {FAULT_PLACES, 0}, {ALLOCATORS, 1},   {CROWDED_FRAMES, 0}};

// What is found once, however often the screen is laid out.
typedef struct {
    const profile *run;
    unsigned top;
    unsigned rows[LISTS];
    next_step step;
    odd_frames frames;
    const program_plan *plan;
} screen;

// Fewer page faults than this in every frame, and than one in the average, are not worth lines of the screen.
enum { NOTABLE_FAULTS = 100 };

static void put_spread(FILE *out, const char *title, spread figure, words (*as)(double)) {
    fprintf(out, "  %-15s %10s %10s %10s", title, as((double)figure.median).text, as((double)figure.p99).text,
            as((double)figure.worst).text);
    if (figure.worst > figure.median)
        fprintf(out, "  %sin frame %u%s", style(out, STYLE_DIM), figure.worst_frame, style(out, STYLE_PLAIN));
    fputc('\n', out);
}

static void put_summary(const profile *run, FILE *out) {
    const frame_summary *summary = &run->summary;
    put_heading(out, "A frame", "               median        p99      worst");
    put_spread(out, "Allocations", summary->allocs, rate_words);
    if (summary->driver_allocs.total > 0) {
        put_spread(out, "  the game's", summary->game_allocs, rate_words);
        put_spread(out, "  the driver's", summary->driver_allocs, rate_words);
    }
    put_spread(out, "Bytes", summary->bytes, bytes_words);
    if (profile_has_allocator_time(run))
        put_spread(out, "Allocator time", summary->allocator_ns, time_words);
    put_spread(out, "Page faults", summary->page_faults, rate_words);
    put_spread(out, "Frame time", summary->ns, time_words);
    if (summary->cpu_ns.worst > 0)
        put_spread(out, "  on the CPU", summary->cpu_ns, time_words);
    if (summary->resident_bytes.worst > 0)
        put_spread(out, "Resident size", summary->resident_bytes, bytes_words);
    if (summary->stalls > 0)
        fprintf(out, "  Left out: %s in %s, too long to be the allocator's work.\n",
                AS_TIME(summary->stalled_ns), AS_COUNT_OF(summary->stalls, "heap call"));
    if (summary->ignored_allocs > 0)
        fprintf(out, "  Left out: %s allocations a frame that are ignored.\n",
                AS_RATE(per_frame(run, summary->ignored_allocs)));
    if (summary->blocks == 0)
        return;
    fprintf(out, "  %s of %s die in their frame.", AS_PERCENT(summary->died_in_frame, summary->blocks),
            AS_COUNT_OF(summary->blocks, "block"));
    if (!profile_has_allocator_time(run)) {
        fputs(" Reported blocks are not timed.\n", out);
        return;
    }
    fprintf(out, " The allocator takes %s of %s",
            AS_PERCENT(summary->work_heap_ns.total, summary->work_ns.total),
            summary->cpu_ns.worst > 0 ? "the frame thread's CPU time" : "the frame time");
    if (summary->driver_allocs.total > 0)
        fprintf(
            out, ", %s for the game",
            AS_PERCENT(summary->work_heap_ns.total - summary->work_driver_ns.total, summary->work_ns.total));
    fputs(".\n", out);
}

static void put_startup(const profile *run, FILE *out) {
    const frame_figures *startup = &run->startup;
    if (run->frames->len == 0)
        fprintf(out, "The whole run: ");
    else if (run->startup_frames > 0)
        fprintf(out, "%s, shown apart: %s in %s, with %s, ",
                run->options.has_first ? "Before the range" : "Start-up",
                AS_COUNT_OF(run->startup_frames, "frame"), AS_TIME(startup->ns),
                AS_COUNT_OF(startup->page_faults, "page fault"));
    else
        return;
    fprintf(out, "%s, %s.\n", AS_COUNT_OF(startup->allocs, "allocation"), AS_BYTES(startup->bytes));
}

static void put_frame_line(const profile *run, uint32_t frame, text_style look, const char *text, FILE *out) {
    fprintf(out, "%9u  %8s  %s%s%s\n", frame, AS_TIME(profile_frame(run, frame)->ns), style(out, look), text,
            style(out, STYLE_PLAIN));
}

static void put_odd_frames(const screen *view, FILE *out) {
    const odd_frames *odd = &view->frames;
    const odd_frame *slow_end = odd->slow + MIN(odd->slow_count, view->rows[SLOW_FRAMES]);
    put_heading(out, "Slowest frames", odd->crowded_count > 0 ? ", and the most crowded" : "");
    for (const odd_frame *slow = odd->slow; slow < slow_end; slow++) {
        bool is_heaps_doing = slow->cause == CAUSE_ALLOCATIONS || slow->cause == CAUSE_PAGE_FAULTS;
        put_frame_line(view->run, slow->frame, is_heaps_doing ? STYLE_RED : STYLE_PLAIN, slow->explanation,
                       out);
        if (*slow->crowding)
            fprintf(out, "%21s%s\n", "", slow->crowding);
    }
    for (unsigned i = 0; i < MIN(odd->crowded_count, view->rows[CROWDED_FRAMES]); i++) {
        bool is_listed = false;
        for (const odd_frame *slow = odd->slow; slow < slow_end; slow++)
            is_listed |= slow->frame == odd->crowded[i].frame;
        if (!is_listed)
            put_frame_line(view->run, odd->crowded[i].frame, STYLE_PLAIN, odd->crowded[i].crowding, out);
    }
}

static void put_driver_sites(const profile *run, unsigned rows, FILE *out) {
    if (run->summary.driver_allocs.total == 0 || rows == 0)
        return;
    uint64_t allocs = run->summary.driver_allocs.total;
    g_autofree char *detail =
        g_strdup_printf(": %s allocations a frame, %s of all", AS_RATE(per_frame(run, allocs)),
                        AS_PERCENT(allocs, run->summary.allocs.total));
    put_heading(out, "Graphics driver", detail);
    for (unsigned i = 0; i < run->ranked->len && rows > 0; i++) {
        const site *next = g_ptr_array_index(run->ranked, i);
        if (next->is_driver && next->figures.allocs > 0) {
            put_site_line(run, next, AS_RATE(per_frame(run, next->figures.allocs)), out);
            rows--;
        }
    }
}

static void put_fault_places(const profile *run, unsigned rows, bool is_asked_for, FILE *out) {
    spread faults = run->summary.page_faults;
    bool is_notable = faults.worst >= NOTABLE_FAULTS || faults.total >= run->summary.frames;
    if (faults.total == 0 || rows == 0 || (!is_asked_for && !(is_notable && run->faults)))
        return;
    put_heading(out, "Page faults", ", in all frames after the start-up");
    if (!run->faults)
        fprintf(out, "  %s\n", faults_have_no_places);
    for (unsigned i = 0; run->faults && i < MIN(run->faults->ranked->len, rows); i++) {
        const fault_place *next = g_ptr_array_index(run->faults->ranked, i);
        fprintf(out, "%9s  %s\n", AS_COUNT(next->count), next->label);
    }
}

static void put_startup_sites(const profile *run, unsigned rows, FILE *out) {
    if (run->ranked->len > 0)
        put_heading(out, "Call sites", ", by allocations in the start-up");
    for (unsigned i = 0; i < MIN(run->ranked->len, rows); i++) {
        const site *next = g_ptr_array_index(run->ranked, i);
        put_site_line(run, next, AS_COUNT(next->figures.startup_allocs), out);
    }
}

static int fuller(const void *a, const void *b) {
    const allocator_figures *left = a, *right = b;
    if (left->refusals != right->refusals)
        return compare_numbers(right->refusals, left->refusals);
    if (left->overflows != right->overflows)
        return compare_numbers(right->overflows, left->overflows);
    double difference =
        (double)right->peak * (double)left->capacity - (double)left->peak * (double)right->capacity;
    return (difference > 0) - (difference < 0);
}

static void put_allocators(const profile *run, unsigned rows, FILE *out) {
    g_autoptr(GArray) sorted = g_array_copy(run->allocators);
    if (sorted->len == 0)
        return;
    g_array_sort(sorted, fuller);
    put_heading(out, "Allocators", ", by peak against capacity");
    unsigned listed = MIN(sorted->len, rows);
    for (unsigned i = 0; i < listed; i++) {
        const allocator_figures *next = &g_array_index(sorted, allocator_figures, i);
        words (*as)(double) = next->unit == NEAP_BYTES ? bytes_words : rate_words;
        fprintf(out, "%9s  %s: %s of %s", AS_PERCENT(next->peak, next->capacity), next->name,
                as((double)next->peak).text, as((double)next->capacity).text);
        if (next->refusals > 0)
            fprintf(out, ", %s%s%s", style(out, STYLE_RED), AS_COUNT_OF(next->refusals, "refusal"),
                    style(out, STYLE_PLAIN));
        if (next->overflows > 0)
            fprintf(out, ", %s%s%s", style(out, STYLE_RED), AS_COUNT_OF(next->overflows, "overflow"),
                    style(out, STYLE_PLAIN));
        if (next->refusals > 0 || next->overflows > 0)
            fprintf(out, "; it wanted %s", as((double)next->wanted).text);
        if (next->evictions > 0)
            fprintf(out, ", %s", AS_COUNT_OF(next->evictions, "eviction"));
        fputc('\n', out);
    }
    if (listed < sorted->len)
        fprintf(out, INDENT "and %u more, which --top and --html show\n", sorted->len - listed);
}

static void put_screen(const screen *view, FILE *out) {
    const profile *run = view->run;
    put_title_line(run, out);
    for (unsigned i = 0; i < run->notes->len; i++)
        fprintf(out, "%s%s%s\n", style(out, STYLE_YELLOW), (const char *)g_ptr_array_index(run->notes, i),
                style(out, STYLE_PLAIN));
    put_startup(run, out);
    if (run->summary.frames == 0) {
        put_live_summary(run, out);
        put_startup_sites(run, view->rows[SITES], out);
        return;
    }
    if (has_next_step(run))
        put_next_step(&view->step, out);
    put_summary(run, out);
    put_live_summary(run, out);
    put_odd_frames(view, out);
    put_steady_sites(run, view->plan, view->rows[SITES], view->top > 0, out);
    put_bursts(run, view->plan, view->rows[BURSTS], out);
    put_driver_sites(run, view->rows[DRIVER_SITES], out);
    put_fault_places(run, view->rows[FAULT_PLACES], view->top > 0, out);
    put_allocators(run, view->rows[ALLOCATORS], out);
}

static bool fits(const screen *view) {
    char *text = NULL;
    size_t size = 0, lines = 0;
    FILE *trial = open_memstream(&text, &size);
    if (!trial)
        return true;
    put_screen(view, trial);
    fclose(trial);
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    free(text);
    return lines <= SCREEN_LINES;
}

// The last cut may have made more room than was needed. The first lists get that back.
static void make_it_fit(screen *view) {
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++)
        while (view->rows[cuts[i].which] > cuts[i].rows && !fits(view))
            view->rows[cuts[i].which]--;
    for (list which = 0; which < LISTS; which++) {
        while (view->rows[which] < usual_rows[which]) {
            view->rows[which]++;
            if (!fits(view)) {
                view->rows[which]--;
                break;
            }
        }
    }
}

void write_screen(const profile *run, unsigned top, FILE *out) {
    g_autoptr(program_plan) plan = plan_new(run);
    screen view = {run, top, .frames = find_odd_frames(run), .plan = plan};
    if (has_next_step(run))
        view.step = find_next_step(run);
    for (list which = 0; which < LISTS; which++) {
        bool is_of_sites = which != SLOW_FRAMES && which != CROWDED_FRAMES && which != ALLOCATORS;
        view.rows[which] = top && is_of_sites ? top : MAX(top, usual_rows[which]);
    }
    if (top == 0)
        make_it_fit(&view);
    put_screen(&view, out);
}
