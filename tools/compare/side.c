#include "compare/side.h"

#include "common/terminal.h"
#include "compare/stored_report.h"
#include "symbols/file_index.h"
#include "symbols/names.h"

static void side_init(side *result) {
    *result = (side){.sites = g_array_new(FALSE, FALSE, sizeof(side_site)),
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

static side_spread spread_in(spread figure) {
    return (side_spread){(double)figure.median, (double)figure.worst, (double)figure.total};
}

void side_of_profile(side *result, const profile *run) {
    const frame_summary *summary = &run->summary;
    side_init(result);
    result->frames = summary->frames;
    result->startup_frames = run->startup_frames;
    result->allocs = spread_in(summary->allocs);
    result->game_allocs = spread_in(summary->game_allocs);
    result->driver_allocs = spread_in(summary->driver_allocs);
    result->bytes = spread_in(summary->bytes);
    result->allocator_ns = spread_in(summary->allocator_ns);
    result->page_faults = spread_in(summary->page_faults);
    result->ns = spread_in(summary->ns);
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
    g_clear_pointer(&result->sites, g_array_unref);
    g_clear_pointer(&result->builds, g_hash_table_unref);
}
