// Advice on a terminal: a few sites for the first screen, and more with their lines of code for --advice.
#include "report/advice_screen.h"

#include "analysis/recipes.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "report/lines.h"
#include "report/outputs.h"

enum { SITES = 10 };

void put_next_step(const next_step *step, FILE *out) {
    bool is_settled = step->kind == STEP_NOTHING;
    fprintf(out, "\n%s\n%sNext step:%s %s%s%s\n", step->cost, style(out, STYLE_BOLD), style(out, STYLE_PLAIN),
            style(out, is_settled ? STYLE_GREEN : STYLE_PLAIN), step->action, style(out, STYLE_PLAIN));
}

static void put_entry_line(const profile *run, const plan_entry *entry, const char *figure, FILE *out) {
    site shown = *entry->site;
    if (entry->own.library && entry->own.at) {
        shown.at = *entry->own.at;
        shown.via = library_name(entry->own.library);
    }
    put_site_line(run, &shown, figure, out);
}

static void put_advice(const advice *given, FILE *out) {
    if (!saves_allocations(given)) {
        fprintf(out, INDENT "%s%s%s. %s.\n",
                style(out, given->kind == ADVICE_GROWTH ? STYLE_RED : STYLE_PLAIN), given->action,
                style(out, STYLE_PLAIN), given->evidence);
        return;
    }
    fprintf(out, INDENT "%s%s%s: saves %s.\n" INDENT "%s.\n", style(out, STYLE_GREEN), given->action,
            style(out, STYLE_PLAIN), given->saving, given->evidence);
    for (unsigned i = 0; i < given->exception_count; i++)
        fprintf(out, INDENT "%sBeware: %s.%s\n", style(out, STYLE_YELLOW), given->exceptions[i],
                style(out, STYLE_PLAIN));
}

static advice put_steady_entry(const profile *run, const plan_entry *entry, FILE *out) {
    advice given = advise_on_call(run, entry->site, entry->own);
    put_entry_line(run, entry, AS_RATE(per_frame(run, entry->allocs)), out);
    put_advice(&given, out);
    return given;
}

static bool is_worth_listing(const profile *run, const plan_entry *entry) {
    return !is_rare(run, entry->allocs) || entry->site->live.steady_rate > 0;
}

static bool lacks_line(const call *at) {
    return !at->source.file && is_file_path(at->module) && !is_system_module(at->module);
}

static void put_totals(const profile *run, const program_plan *plan, FILE *out) {
    uint64_t steady = 0;
    for (unsigned i = 0; i < plan->steady->len; i++)
        steady += g_array_index(plan->steady, plan_entry, i).allocs;
    if (plan->advised > 0)
        fprintf(out,
                "  The advice for %s would save %s of the game's %s allocations a frame%s; --advice has the "
                "code.\n",
                AS_COUNT_OF(plan->advised, "site"), AS_RATE(plan->saved_allocs),
                AS_RATE(per_frame(run, steady)), plan->bursts->len > 0 ? " outside bursts" : "");
    else if (plan->bursts->len == 0 && plan->growing == 0)
        fprintf(out, "  %sNothing to advise.%s\n", style(out, STYLE_GREEN), style(out, STYLE_PLAIN));
    if (plan->arena_sites > 1)
        fprintf(out, "  %s.\n", plan->arena.evidence);
}

void put_steady_sites(const profile *run, const program_plan *plan, unsigned count, bool with_rare,
                      FILE *out) {
    if (plan->steady->len == 0 && plan->bursts->len > 0)
        return;
    put_heading(out, "Call sites", ", by allocations a frame");
    const plan_entry *first = NULL;
    uint64_t unlisted = 0;
    unsigned listed = 0;
    for (unsigned i = 0; i < plan->steady->len; i++) {
        const plan_entry *next = &g_array_index(plan->steady, plan_entry, i);
        if (listed < count && (with_rare || is_worth_listing(run, next))) {
            first = listed++ ? first : next;
            put_steady_entry(run, next, out);
        } else {
            unlisted += next->allocs;
        }
    }
    if (unlisted > 0)
        fprintf(out, "%9s  at %s, which --top and --html show\n", AS_RATE(per_frame(run, unlisted)),
                AS_COUNT_OF(plan->steady->len - listed, listed ? "more site" : "rare site"));
    put_totals(run, plan, out);
    if (first && first->own.at && lacks_line(first->own.at) &&
        run->notes->len == 0) // a note may give another cause
        fprintf(out, "  For files and lines, record a build of %s with -g.\n",
                base_name(first->own.at->module));
}

void put_bursts(const profile *run, const program_plan *plan, unsigned count, FILE *out) {
    count = MIN(count, plan->bursts->len);
    if (count == 0)
        return;
    g_autofree char *detail =
        g_strdup_printf(" at %s, by allocations in one frame. If they stutter, spread the work or "
                        "do it at load.",
                        AS_COUNT_OF(plan->bursts->len, "site"));
    put_heading(out, "Bursts", detail);
    for (unsigned i = 0; i < count; i++) {
        const plan_entry *next = &g_array_index(plan->bursts, plan_entry, i);
        put_entry_line(run, next, AS_COUNT(next->allocs), out);
        fprintf(out, INDENT "%s.\n", burst_of(run, next->site).summary);
    }
}

// ---- --advice ----

// Frees the lines.
static void put_code(GStrv lines, const char *indent, FILE *out) {
    for (char **line = lines; *line; line++)
        fprintf(out, "%s    %s\n", indent, *line);
    g_strfreev(lines);
}

static void put_entries(const profile *run, const GPtrArray *entries, unsigned top, bool with_code,
                        FILE *out) {
    for (unsigned i = 0; i < MIN(entries->len, top); i++) {
        const plan_entry *next = g_ptr_array_index(entries, i);
        if (with_code) {
            advice given = put_steady_entry(run, next, out);
            put_code(recipe_for_advice(&given), INDENT, out);
        } else {
            put_entry_line(run, next, AS_RATE(per_frame(run, next->allocs)), out);
        }
    }
    if (entries->len > top)
        fprintf(out, INDENT "and %s, which --top shows\n", AS_COUNT_OF(entries->len - top, "more site"));
}

void write_advice(const profile *run, unsigned top, FILE *out) {
    put_title_line(run, out);
    top = top ? top : SITES;
    if (has_next_step(run)) {
        next_step step = find_next_step(run);
        put_next_step(&step, out);
        if (step.scope_size > 0)
            put_code(recipe_for_scope(step.scope_size), "", out);
    }

    g_autoptr(program_plan) plan = plan_new(run);
    g_autoptr(GPtrArray) sharing = g_ptr_array_new(), others = g_ptr_array_new();
    for (unsigned i = 0; i < plan->steady->len; i++) {
        plan_entry *next = &g_array_index(plan->steady, plan_entry, i);
        if (next->shares_arena && plan->arena_sites > 1)
            g_ptr_array_add(sharing, next);
        else if (advise_on_call(run, next->site, next->own).kind != ADVICE_LEAVE)
            g_ptr_array_add(others, next);
    }
    if (sharing->len > 0) {
        put_heading(out, plan->arena.evidence, ".");
        put_code(recipe_for_advice(&plan->arena), "", out);
        put_entries(run, sharing, top, false, out);
    }
    if (others->len > 0)
        put_heading(out, sharing->len > 0 ? "Other call sites" : "Call sites", ", by allocations a frame");
    put_entries(run, others, top, true, out);
    put_bursts(run, plan, top, out);
}
