#include "analysis/advice.h"
#include "analysis/faults.h"
#include "analysis/slow_frames.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "report/lines.h"
#include "report/outputs.h"

#include <stdlib.h>

enum { SCREEN_LINES = 40, SITES = 5, SLOW_FRAMES = 3, DRIVER_SITES = 2, ALLOCATORS = 5 };

// Fewer page faults than this in every frame, and than one in the average, are not worth lines of the screen.
enum { NOTABLE_FAULTS = 100, FAULT_PLACES = 2 };

#define INDENT "           "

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
    fprintf(out, "  %s of %s die in their frame. The allocator takes %s of %s",
            AS_PERCENT(summary->died_in_frame, summary->blocks), AS_COUNT_OF(summary->blocks, "block"),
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

static void put_slow_frames(const profile *run, FILE *out) {
    slow_frame slow[SLOW_FRAMES];
    put_heading(out, "Slowest frames", "");
    for (unsigned i = 0, count = find_slow_frames(run, slow, SLOW_FRAMES); i < count; i++) {
        bool is_heaps_doing = slow[i].cause == CAUSE_ALLOCATIONS || slow[i].cause == CAUSE_PAGE_FAULTS;
        fprintf(out, "%9u  %8s  %s%s%s\n", slow[i].frame, AS_TIME(profile_frame(run, slow[i].frame)->ns),
                style(out, is_heaps_doing ? STYLE_RED : STYLE_PLAIN), slow[i].explanation,
                style(out, STYLE_PLAIN));
    }
}

static void put_advice(const advice *given, FILE *out) {
    if (given->kind == ADVICE_LEAVE) {
        fprintf(out, INDENT "%s. %s.\n", given->action, given->evidence);
        return;
    }
    fprintf(out, INDENT "%s%s%s: saves %s.\n" INDENT "%s.\n", style(out, STYLE_GREEN), given->action,
            style(out, STYLE_PLAIN), given->saving, given->evidence);
    for (unsigned i = 0; i < given->exception_count; i++)
        fprintf(out, INDENT "%sBeware: %s.%s\n", style(out, STYLE_YELLOW), given->exceptions[i],
                style(out, STYLE_PLAIN));
}

// The sites that allocate after the start-up, in order. The caller unrefs the array.
static GPtrArray *sites_in_frames(const profile *run, bool of_driver) {
    GPtrArray *sites = g_ptr_array_new();
    for (unsigned i = 0; i < run->ranked->len; i++) {
        site *next = g_ptr_array_index(run->ranked, i);
        if (next->figures.allocs > 0 && next->is_driver == of_driver)
            g_ptr_array_add(sites, next);
    }
    return sites;
}

static bool lacks_line(const site *which) {
    return !which->at.source.file && g_path_is_absolute(which->at.module) &&
           !is_system_module(which->at.module);
}

// Lists `top` sites, or if that is 0, up to `room` that are not rare.
static void put_game_sites(const profile *run, unsigned top, unsigned room, FILE *out) {
    g_autoptr(GPtrArray) sites = sites_in_frames(run, false);
    unsigned advised = 0;
    double saved = 0;
    uint64_t unlisted = 0;
    unsigned listed = 0;
    put_heading(out, "Call sites", ", by allocations a frame");
    for (unsigned i = 0; i < sites->len; i++) {
        const site *next = g_ptr_array_index(sites, i);
        advice given = advise(run, next);
        advised += given.kind != ADVICE_LEAVE;
        saved += given.saved_allocs;
        if (top ? i < top : i < room && !is_rare(run, next)) {
            listed++;
            put_site_line(run, next, AS_RATE(per_frame(run, next->figures.allocs)), out);
            put_advice(&given, out);
        } else {
            unlisted += next->figures.allocs;
        }
    }
    if (unlisted > 0)
        fprintf(out, "%9s  at %s, which --top and --html show\n", AS_RATE(per_frame(run, unlisted)),
                AS_COUNT_OF(sites->len - listed, listed ? "more site" : "rare site"));
    if (advised == 0)
        fprintf(out, "  %sNothing to advise.%s\n", style(out, STYLE_GREEN), style(out, STYLE_PLAIN));
    else
        fprintf(out, "  The advice for %s would save %s of the game's %s allocations a frame.\n",
                AS_COUNT_OF(advised, "site"), AS_RATE(saved),
                AS_RATE(per_frame(run, run->summary.game_allocs.total)));
    const site *first = listed ? g_ptr_array_index(sites, 0) : NULL;
    if (first && lacks_line(first) && run->notes->len == 0) // a note may give another cause
        fprintf(out, "  For files and lines, record a build of %s with -g.\n", base_name(first->at.module));
}

static void put_driver_sites(const profile *run, unsigned top, FILE *out) {
    g_autoptr(GPtrArray) sites = sites_in_frames(run, true);
    if (sites->len == 0)
        return;
    uint64_t allocs = run->summary.driver_allocs.total;
    g_autofree char *detail =
        g_strdup_printf(": %s allocations a frame, %s of all", AS_RATE(per_frame(run, allocs)),
                        AS_PERCENT(allocs, run->summary.allocs.total));
    put_heading(out, "Graphics driver", detail);
    for (unsigned i = 0; i < MIN(sites->len, top ? top : DRIVER_SITES); i++) {
        const site *next = g_ptr_array_index(sites, i);
        put_site_line(run, next, AS_RATE(per_frame(run, next->figures.allocs)), out);
    }
}

static void put_fault_places(const profile *run, unsigned top, FILE *out) {
    spread faults = run->summary.page_faults;
    bool is_notable = faults.worst >= NOTABLE_FAULTS || faults.total >= run->summary.frames;
    if (faults.total == 0 || (!top && !(is_notable && run->faults)))
        return;
    put_heading(out, "Page faults", ", in all frames after the start-up");
    if (!run->faults)
        fprintf(out, "  %s\n", faults_have_no_places);
    for (unsigned i = 0; run->faults && i < MIN(run->faults->ranked->len, top ? top : FAULT_PLACES); i++) {
        const fault_place *next = g_ptr_array_index(run->faults->ranked, i);
        fprintf(out, "%9s  %s\n", AS_COUNT(next->count), next->label);
    }
}

static void put_startup_sites(const profile *run, unsigned top, FILE *out) {
    if (run->ranked->len > 0)
        put_heading(out, "Call sites", ", by allocations in the start-up");
    for (unsigned i = 0; i < MIN(run->ranked->len, top ? top : SITES); i++) {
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

static void put_allocators(const profile *run, unsigned top, FILE *out) {
    g_autoptr(GArray) sorted = g_array_copy(run->allocators);
    if (sorted->len == 0)
        return;
    g_array_sort(sorted, fuller);
    put_heading(out, "Allocators", ", by peak against capacity");
    unsigned listed = MIN(sorted->len, MAX(top, ALLOCATORS));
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

static void put_screen(const profile *run, unsigned top, unsigned room, FILE *out) {
    fprintf(out, "%s%s%s: %s", style(out, STYLE_BOLD), run->command, style(out, STYLE_PLAIN),
            AS_COUNT_OF(profile_played_frames(run), "frame"));
    if ((run->options.has_first || run->options.has_last) && run->summary.frames > 0)
        fprintf(out, ", of which %u to %u", run->startup_frames, run->frames->len - 1);
    fputc('\n', out);
    for (unsigned i = 0; i < run->notes->len; i++)
        fprintf(out, "%s%s%s\n", style(out, STYLE_YELLOW), (const char *)g_ptr_array_index(run->notes, i),
                style(out, STYLE_PLAIN));
    put_startup(run, out);
    if (run->summary.frames == 0) {
        put_live_summary(run, out);
        put_startup_sites(run, top, out);
        return;
    }
    put_summary(run, out);
    put_live_summary(run, out);
    put_slow_frames(run, out);
    put_game_sites(run, top, room, out);
    put_driver_sites(run, top, out);
    put_fault_places(run, top, out);
    put_allocators(run, top, out);
}

static bool fits_the_screen(const profile *run, unsigned sites) {
    char *text = NULL;
    size_t size = 0, lines = 0;
    FILE *trial = open_memstream(&text, &size);
    if (!trial)
        return true;
    put_screen(run, 0, sites, trial);
    fclose(trial);
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    free(text);
    return lines <= SCREEN_LINES;
}

void write_screen(const profile *run, unsigned top, FILE *out) {
    unsigned room = SITES;
    while (top == 0 && room > 1 && !fits_the_screen(run, room))
        room--;
    put_screen(run, top, room, out);
}
