#include "compare/side.h"

#include "analysis/live.h"
#include "common/terminal.h"
#include "compare/stored_report.h"
#include "symbols/file_index.h"
#include "symbols/names.h"

static void side_init(side *result) {
    *result = (side){.sites = g_array_new(FALSE, FALSE, sizeof(side_site)),
                     .holders = g_array_new(FALSE, FALSE, sizeof(side_holder)),
                     .loaders = g_hash_table_new(NULL, NULL),
                     .builds = g_hash_table_new(NULL, NULL)};
}

static side_site site_of(const profile *run, const site *which) {
    const site_figures *seen = &which->figures;
    side_site result = {.at = which->at,
                        .is_driver = which->is_driver,
                        .allocs = per_frame(run, seen->allocs),
                        .bytes = per_frame(run, seen->bytes),
                        .min_size = seen->min_size,
                        .max_size = seen->max_size,
                        .active_frames = seen->active_frames,
                        .steady_allocs = tally_steady_part(&seen->allocs_by_frame, run->summary.frames),
                        .steady_bytes = tally_steady_part(&seen->bytes_by_frame, run->summary.frames),
                        .startup_allocs = (double)seen->startup_allocs,
                        .startup_bytes = (double)seen->startup_bytes,
                        .thread = seen->thread};
    g_autoptr(GPtrArray) calls = profile_stack(run, which->stacks[0]);
    for (unsigned i = 0; i < MIN(calls->len, PATH_DEPTH); i++)
        result.path[i] = call_key(g_ptr_array_index(calls, i));
    return result;
}

side_spread side_spread_of(const uint64_t *values, size_t stride, uint32_t first, uint32_t end) {
    spread whole = spread_of(values, stride, first, end);
    side_spread result = {
        .median = (double)whole.median, .worst = (double)whole.worst, .total = (double)whole.total};
    for (uint64_t i = 0; i < STRETCHES && first < end; i++) {
        uint32_t from = first + (uint32_t)(i * (end - first) / STRETCHES);
        uint32_t to = first + (uint32_t)((i + 1) * (end - first) / STRETCHES);
        spread part = spread_of(values, stride, from, MAX(to, from + 1));
        result.medians[i] = (double)part.median;
        result.worsts[i] = (double)part.worst;
    }
    return result;
}

static void add_spreads(side *result, const profile *run) {
    const frame_figures *frames = profile_frame(run, 0);
    uint32_t first = run->startup_frames, end = run->frames->len;
    result->allocs = side_spread_of(&frames->allocs, sizeof *frames, first, end);
    result->game_allocs = side_spread_of(&frames->game_allocs, sizeof *frames, first, end);
    result->driver_allocs = side_spread_of(&frames->driver_allocs, sizeof *frames, first, end);
    result->bytes = side_spread_of(&frames->bytes, sizeof *frames, first, end);
    result->allocator_ns = side_spread_of(&frames->allocator_ns, sizeof *frames, first, end);
    result->page_faults = side_spread_of(&frames->page_faults, sizeof *frames, first, end);
    result->ns = side_spread_of(&frames->ns, sizeof *frames, first, end);
    result->cpu_ns = side_spread_of(&frames->cpu_ns, sizeof *frames, first, end);
}

static void take_amounts(double amounts[], const live_figures *live) {
    amounts[HELD_AT_PEAK] = live_amount(live, LIVE_PEAK);
    amounts[HELD_GROWTH] = live_amount(live, LIVE_GROWTH);
    amounts[HELD_STEADY_RATE] = live_amount(live, LIVE_STEADY);
    amounts[HELD_SLACK] = (double)live->slack;
}

// Only the sites that a report lists, so that a trace and its report compare alike.
static void add_holders(side *result, const profile *run) {
    result->has_live = true;
    take_amounts(result->live, &run->live);
    for (unsigned i = 0; i < run->ranked->len; i++) {
        const site *which = g_ptr_array_index(run->ranked, i);
        side_holder next = {.at = which->at, .is_driver = which->is_driver};
        take_amounts(next.amounts, &which->live);
        g_array_append_val(result->holders, next);
    }
    g_autoptr(GPtrArray) at_peak = live_holders(run, LIVE_PEAK);
    if (at_peak->len >= LIVE_LISTED)
        result->unlisted_at_peak = live_amount(&((site *)at_peak->pdata[LIVE_LISTED - 1])->live, LIVE_PEAK);
}

void side_of_profile(side *result, const profile *run) {
    side_init(result);
    result->frames = run->summary.frames;
    result->command = run->command;
    result->startup_frames = run->startup_frames;
    if (result->frames == 0)
        return;
    add_spreads(result, run);
    add_holders(result, run);
    for (unsigned i = 0; i < run->sites->len; i++) {
        const site *which = profile_site(run, i);
        if (which->figures.allocs == 0 && !which->is_ignored)
            side_add_loader(result, &which->at, which->figures.startup_allocs);
    }
    for (unsigned i = 0; i < run->ranked->len; i++) {
        const site *which = g_ptr_array_index(run->ranked, i);
        if (which->figures.allocs == 0)
            continue;
        side_site next = site_of(run, which);
        g_array_append_val(result->sites, next);
    }
    for (uint32_t i = 0; i < trace_get_info(run->survey.reader)->module_count; i++) {
        trace_module module = trace_get_module(run->survey.reader, i);
        if (*module_identity(module))
            g_hash_table_insert(result->builds, (void *)intern_printable(module.path),
                                (void *)intern_printable(module_identity(module)));
    }
}

static bool read_trace(side *result, const char *path, const profile_options *options) {
    g_autoptr(profile) run = profile_read(path, options);
    if (!run)
        return false;
    for (unsigned i = 0; i < run->notes->len; i++)
        complain("%s: %s", intern_printable(path), (const char *)g_ptr_array_index(run->notes, i));
    side_of_profile(result, run);
    return true;
}

bool side_read(side *result, const char *path, const profile_options *options) {
    *result = (side){0};
    bool is_trace = trace_is_file(path);
    if (!is_trace)
        side_init(result);
    if (!(is_trace ? read_trace : read_stored_report)(result, path, options))
        return false;
    if (result->frames == 0)
        complain("%s has no frames to compare.", intern_printable(path));
    return result->frames > 0;
}

void side_add_loader(side *result, const call *at, uint64_t allocs) {
    void *name = (void *)call_name(at);
    allocs += GPOINTER_TO_SIZE(g_hash_table_lookup(result->loaders, name));
    g_hash_table_insert(result->loaders, name, GSIZE_TO_POINTER(allocs));
}

void side_clear(side *result) {
    g_clear_pointer(&result->loaders, g_hash_table_unref);
    g_clear_pointer(&result->holders, g_array_unref);
    g_clear_pointer(&result->sites, g_array_unref);
    g_clear_pointer(&result->builds, g_hash_table_unref);
}
