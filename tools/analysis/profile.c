#include "analysis/profile.h"

#include "analysis/attribute.h"
#include "analysis/doubts.h"
#include "analysis/faults.h"
#include "analysis/ignore.h"
#include "analysis/live.h"
#include "analysis/measure.h"
#include "analysis/name_notes.h"
#include "analysis/reported.h"
#include "analysis/stack_meter.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "symbols/names.h"

#include <string.h>

enum { STARTUP_SITES = 20 };

static void add_figures(frame_figures *sum, const frame_figures *frame) {
    sum->ns += frame->ns;
    sum->page_faults += frame->page_faults;
    sum->allocs += frame->allocs;
    sum->bytes += frame->bytes;
    sum->frees += frame->frees;
    sum->allocator_ns += frame->allocator_ns;
    sum->driver_allocs += frame->driver_allocs;
}

static void summarise(profile *run) {
    if (run->frames->len == 0) {
        run->startup = run->shutdown;
        run->shutdown = (frame_figures){0};
        return;
    }
    for (uint32_t i = 0; i < run->startup_frames; i++)
        add_figures(&run->startup, profile_frame(run, i));

    const frame_figures *frames = profile_frame(run, 0);
    uint32_t first = run->startup_frames, end = run->frames->len;
    frame_summary *summary = &run->summary;
    summary->frames = end - first;
    summary->ns = spread_of(&frames->ns, sizeof *frames, first, end);
    summary->page_faults = spread_of(&frames->page_faults, sizeof *frames, first, end);
    summary->allocs = spread_of(&frames->allocs, sizeof *frames, first, end);
    summary->bytes = spread_of(&frames->bytes, sizeof *frames, first, end);
    summary->allocator_ns = spread_of(&frames->allocator_ns, sizeof *frames, first, end);
    summary->driver_allocs = spread_of(&frames->driver_allocs, sizeof *frames, first, end);
    summary->live_bytes = spread_of(&frames->live_bytes, sizeof *frames, first, end);
    summary->game_allocs = spread_of(&frames->game_allocs, sizeof *frames, first, end);
    summary->resident_bytes = spread_of_known(&frames->resident_bytes, sizeof *frames, first, end);
    summary->cpu_ns = spread_of_known(&frames->cpu_ns, sizeof *frames, first, end);
    summary->work_ns = spread_of(&frames->work_ns, sizeof *frames, first, end);
    summary->work_heap_ns = spread_of(&frames->work_heap_ns, sizeof *frames, first, end);
    summary->work_driver_ns = spread_of(&frames->work_driver_ns, sizeof *frames, first, end);
    for (uint32_t i = first; i < end; i++) {
        summary->driver_ns += frames[i].driver_ns;
        summary->ignored_allocs += frames[i].ignored_allocs;
    }
    for (uint32_t i = 0; i < run->sites->len; i++) {
        if (profile_site(run, i)->is_ignored)
            continue;
        summary->blocks += profile_site(run, i)->figures.blocks;
        summary->died_in_frame += profile_site(run, i)->figures.lifetimes[0];
    }
}

static bool is_busier(const site_stack *left, const site_stack *right) {
    return left->allocs != right->allocs ? left->allocs > right->allocs
                                         : left->startup_allocs > right->startup_allocs;
}

static void offer_stack(const profile *run, site_stack stack) {
    if (stack.allocs == 0 && stack.startup_allocs == 0)
        return;
    site *owner = profile_site(run, stack.site);
    owner->stack_count = MIN(owner->stack_count + 1, SITE_STACKS);
    for (site_stack *kept = owner->stacks; kept < owner->stacks + SITE_STACKS; kept++) {
        if (is_busier(&stack, kept)) {
            site_stack displaced = *kept;
            *kept = stack;
            stack = displaced;
        }
    }
}

static void choose_stacks(const profile *run, const site_stack *stacks) {
    for (uint32_t i = 0; i < run->survey.stacks->len; i++)
        offer_stack(run, stacks[i]);
    // A site that allocates only in the shutdown may still hold the peak, or leak.
    for (uint32_t i = 0; i < run->survey.stacks->len; i++) {
        site *owner = profile_site(run, stacks[i].site);
        if (owner->stack_count == 0 && g_array_index(run->survey.stacks, stack_use, i).allocs > 0)
            owner->stacks[owner->stack_count++] = stacks[i];
    }
}

static int busier_in_startup(const void *a, const void *b) {
    const site *left = *(site *const *)a, *right = *(site *const *)b;
    return compare_numbers(right->figures.startup_allocs, left->figures.startup_allocs);
}

static int busier(const void *a, const void *b) {
    const site *left = *(site *const *)a, *right = *(site *const *)b;
    return compare_numbers(right->figures.allocs, left->figures.allocs);
}

static void rank_sites(profile *run) {
    if (run->sites->len == 0)
        return;
    bool *is_mentioned = g_new0(bool, run->sites->len);
    for (uint32_t i = 0; i < run->shares->len; i++)
        is_mentioned[g_array_index(run->shares, site_share, i).site] = true;
    live_mark_listed(run, is_mentioned);

    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (uint32_t i = 0; i < run->sites->len; i++)
        if (!profile_site(run, i)->is_ignored)
            g_ptr_array_add(all, profile_site(run, i));
    g_ptr_array_sort(all, busier_in_startup);
    for (uint32_t i = 0; i < all->len; i++) {
        site *next = g_ptr_array_index(all, i);
        bool leads_startup = i < STARTUP_SITES && next->figures.startup_allocs > 0;
        if (leads_startup || next->figures.allocs > 0 || is_mentioned[next - profile_site(run, 0)])
            g_ptr_array_add(run->ranked, next);
    }
    g_free(is_mentioned);
    g_ptr_array_sort(run->ranked, busier); // stable
    for (uint32_t i = 0; i < run->ranked->len; i++)
        ((site *)g_ptr_array_index(run->ranked, i))->rank = i;
}

static void add_notes(profile *run) {
    const profile_options *options = &run->options;
    words frames = count_of_words(profile_played_frames(run), "frame");
    add_reported_notes(run);
    add_doubts(run, options->has_last ? options->last : UINT64_MAX);
    if (run->frames->len == 0)
        g_ptr_array_add(
            run->notes,
            g_strdup(
                "No frame was seen. Mark the end of each with "
                "neap_trace_end_frame or neap_telemetry_end_frame, or name a function that ends one: see "
                "`neap record --help`."));
    else if (run->summary.frames == 0)
        g_ptr_array_add(run->notes, g_strdup_printf("No frame is left after the start-up: the trace has %s. "
                                                    "Record more, or give a lower --skip or --range.",
                                                    frames.text));
    else if (options->has_last && options->last >= run->frames->len)
        g_ptr_array_add(run->notes, g_strdup_printf("--range ends at frame %s, but the trace's last is %s.",
                                                    AS_COUNT(options->last), AS_COUNT(run->frames->len - 1)));
    add_name_notes(run);
}

static void clear_allocator(void *allocator) {
    g_clear_pointer(&((allocator_figures *)allocator)->samples, g_array_unref);
}

static profile *profile_new(void) {
    profile *run = g_new0(profile, 1);
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->doubts = g_ptr_array_new_with_free_func(g_free);
    run->ranked = g_ptr_array_new();
    run->frames = g_array_new(FALSE, FALSE, sizeof(frame_figures));
    run->sites = g_array_new(FALSE, FALSE, sizeof(site));
    run->shares = g_array_new(FALSE, FALSE, sizeof(site_share));
    run->allocators = g_array_new(FALSE, TRUE, sizeof(allocator_figures));
    g_array_set_clear_func(run->allocators, clear_allocator);
    return run;
}

profile *profile_read(const char *path, const profile_options *options) {
    g_autoptr(profile) run = profile_new();
    if (!survey_read(&run->survey, path, choose_allocators(path, options)))
        return NULL;
    const trace_info *info = trace_get_info(run->survey.reader);
    g_autofree char *command = g_strjoinv(" ", (char **)info->command);
    run->command = intern_printable(command);
    run->options = *options;
    options = &run->options;
    if (!choice_has_matched(info, options) || !find_marked_range(info, &run->options))
        return NULL;
    run->was_cut = trace_was_cut(info->ending);
    uint32_t end = profile_played_frames(run);
    if (options->has_last && options->last < end)
        end = (uint32_t)options->last + 1;
    uint64_t startup = options->has_skip || options->has_first ? MAX(options->skip, options->first)
                                                               : survey_startup_frames(&run->survey);
    run->startup_frames = (uint32_t)MIN(MAX(startup, options->least_startup), end);

    run->namer = call_namer_new(run->survey.reader, options->wrappers, options->debug_paths, path, true);
    g_autofree site_stack *stacks = attribute_stacks(&run->survey, run->namer, run->sites);
    ignore_stacks(run, options, stacks);
    if (!measure_profile(run, path, stacks, end))
        return NULL;
    choose_stacks(run, stacks);
    summarise(run);
    rank_sites(run);
    add_notes(run);
    return g_steal_pointer(&run);
}

void profile_free(profile *run) {
    stack_table_free(run->by_stack);
    fault_places_free(run->faults);
    call_namer_free(run->namer);
    survey_clear(&run->survey);
    g_ptr_array_unref(run->notes);
    g_ptr_array_unref(run->doubts);
    g_ptr_array_unref(run->ranked);
    g_array_unref(run->frames);
    g_array_unref(run->sites);
    g_array_unref(run->shares);
    g_clear_pointer(&run->history.rows, g_array_unref);
    g_array_unref(run->allocators);
    g_free(run);
}

void profile_warn(const profile *run) {
    for (unsigned i = 0; i < run->notes->len; i++)
        complain("%s", (const char *)g_ptr_array_index(run->notes, i));
}

GPtrArray *profile_stack(const profile *run, site_stack stack) {
    trace_stack places = trace_get_stack(run->survey.reader, stack.number);
    GPtrArray *calls = g_ptr_array_sized_new(places.depth);
    for (uint32_t i = 0; i < places.depth; i++) {
        named_place *named = call_namer_name(run->namer, places.places[i]);
        for (unsigned j = 0; j < named->count; j++)
            g_ptr_array_add(calls, &named->calls[j]);
    }
    return calls;
}

const char *profile_named_caller(const profile *run, const site *which) {
    if (which->at.source.function)
        return NULL;
    g_autoptr(GPtrArray) calls = profile_stack(run, which->stacks[0]);
    for (unsigned i = which->stacks[0].site_depth; i < calls->len; i++) {
        const call *caller = g_ptr_array_index(calls, i);
        if (caller->source.function && caller->role == ROLE_CALLER)
            return strcmp(caller->source.function, "main") != 0 ? caller->source.function : NULL;
    }
    return NULL;
}
