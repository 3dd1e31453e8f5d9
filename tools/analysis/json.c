#include "analysis/json.h"

#include "analysis/advice_json.h"
#include "analysis/faults.h"
#include "analysis/live.h"
#include "analysis/reported.h"
#include "symbols/file_index.h"
#include "symbols/names.h"

#include <string.h>

enum { DUMP_FLAGS = JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(6) };

static void set_count(json_t *object, const char *key, uint64_t value) {
    json_object_set_new_nocheck(object, key, json_integer(json_count(value)));
}

// ---- Sites ----

json_t *call_json(const call *which) {
    json_t *line = which->source.line ? json_integer(which->source.line) : NULL;
    return json_pack("{ss? ss? so? ss sI}", "function", which->source.function, "file", which->source.file,
                     "line", line, "module", which->module, "offset", json_count(which->offset));
}

static json_t *stacks_json(const profile *run, const site *which) {
    json_t *stacks = json_array();
    for (const site_stack *stack = which->stacks; stack < which->stacks + which->stack_count; stack++) {
        g_autoptr(GPtrArray) calls = profile_stack(run, *stack);
        json_t *list = json_array();
        for (unsigned i = 0; i < calls->len; i++)
            json_array_append_new(list, call_json(g_ptr_array_index(calls, i)));
        json_array_append_new(stacks, json_pack("{sI sI sI so}", "allocs", json_count(stack->allocs),
                                                "startup_allocs", json_count(stack->startup_allocs),
                                                "site_depth", json_count(stack->site_depth), "calls", list));
    }
    return stacks;
}

// The bins that are not empty, with their bounds narrowed to the values that were seen.
static json_t *histogram_json(const uint64_t *counts, unsigned bins, uint64_t least, uint64_t most) {
    json_t *list = json_array();
    for (unsigned bin = 0; bin < bins; bin++) {
        uint64_t min = (1ULL << bin) / 2, max = bin == bins - 1 ? most : (1ULL << bin) - 1;
        if (counts[bin] > 0)
            json_array_append_new(list,
                                  json_pack("{sI sI sI}", "min", json_count(MAX(min, least)), "max",
                                            json_count(MIN(max, most)), "count", json_count(counts[bin])));
    }
    return list;
}

static json_t *site_json(const profile *run, const site *which) {
    const site_figures *seen = &which->figures;
    json_t *object = call_json(&which->at);
    json_object_update_new(object, json_pack("{ss? ss? sb}", "via", which->via, "under",
                                             profile_named_caller(run, which), "driver", which->is_driver));
    set_count(object, "allocs", seen->allocs);
    set_count(object, "bytes", seen->bytes);
    set_count(object, "allocator_ns", seen->allocator_ns);
    set_count(object, "startup_allocs", seen->startup_allocs);
    set_count(object, "active_frames", seen->active_frames);
    set_count(object, "min_size", seen->min_size);
    set_count(object, "max_size", seen->max_size);
    set_count(object, "blocks", seen->blocks);
    set_count(object, "died_in_frame", seen->lifetimes[0]);
    set_count(object, "never_freed", seen->never_freed);
    set_count(object, "peak_live", seen->peak_live);
    set_count(object, "bytes_at_peak", which->live.held[LIVE_PEAK].bytes);
    json_object_set_new(object, "growth_bytes", json_integer(live_growth(&which->live)));
    json_object_set_new(object, "steady_bytes_per_frame", json_real(which->live.steady_rate));
    set_count(object, "slack_bytes", which->live.slack);
    json_object_set_new(object, "sizes",
                        histogram_json(seen->sizes, SIZE_BINS, seen->min_size, seen->max_size));
    json_object_set_new(object, "lifetimes",
                        histogram_json(seen->lifetimes, LIFETIME_BINS, 0, seen->longest_life));
    add_site_advice(object, run, which);
    json_object_set_new(object, "stacks", stacks_json(run, which));
    return object;
}

// ---- Page faults ----

static json_t *fault_place_json(const profile *run, const fault_place *place) {
    static const char *const kinds[] = {[FAULT_BY_TOUCH] = "touch",
                                        [FAULT_IN_ALLOCATOR] = "allocator",
                                        [FAULT_IN_SYSTEM_CALL] = "system_call",
                                        [FAULT_LOST] = "lost"};
    const site *owner = place->site == NO_BLOCK_SITE ? NULL : profile_site(run, place->site);
    bool is_listed = owner && profile_ranks(run, owner);
    return json_pack("{sI sI ss so? so? so? ss}", "count", json_count(place->count), "frames",
                     json_count(place->frames), "kind", kinds[place->kind], "at",
                     place->at.module ? call_json(&place->at) : NULL, "block",
                     place->block.module ? call_json(&place->block) : NULL, "site",
                     is_listed ? json_integer(owner->rank) : NULL, "label", place->label);
}

static json_t *faults_json(const profile *run) {
    if (!run->faults)
        return json_null();
    json_t *list = json_array();
    for (unsigned i = 0; i < run->faults->ranked->len; i++)
        json_array_append_new(list, fault_place_json(run, g_ptr_array_index(run->faults->ranked, i)));
    return list;
}

static void add_frame_faults(json_t *object, const frame_faults *frame) {
    if (!frame->top[0].place)
        return;
    json_t *list = json_array();
    for (int i = 0; i < FRAME_FAULT_PLACES && frame->top[i].place; i++)
        json_array_append_new(
            list, json_pack("[II]", json_count(frame->top[i].place->rank), json_count(frame->top[i].count)));
    json_object_set_new(object, "faults", list);
}

// ---- Frames ----

static void set_if_known(json_t *object, const char *key, bool is_known, uint64_t value) {
    json_object_set_new_nocheck(object, key, is_known ? json_integer(json_count(value)) : json_null());
}

static json_t *heap_calls_json(const frame_figures *frame) {
    json_t *object = json_object();
    set_count(object, "allocs", frame->allocs);
    set_count(object, "bytes", frame->bytes);
    set_count(object, "frees", frame->frees);
    set_count(object, "allocator_ns", frame->allocator_ns);
    set_count(object, "driver_allocs", frame->driver_allocs);
    return object;
}

static json_t *figures_json(const frame_figures *frame) {
    json_t *object = heap_calls_json(frame);
    set_count(object, "ns", frame->ns);
    set_count(object, "page_faults", frame->page_faults);
    return object;
}

static json_t *frame_json(const profile *run, const frame_figures *frame) {
    json_t *object = figures_json(frame), *shares = json_array();
    for (uint32_t i = 0; i < frame->share_count; i++) {
        site_share share = profile_share(run, frame, i);
        json_array_append_new(shares, json_pack("[III]", json_count(profile_site(run, share.site)->rank),
                                                json_count(share.allocs), json_count(share.bytes)));
    }
    set_count(object, "live_bytes", frame->live_bytes);
    set_count(object, "peak_live_bytes", frame->peak_live_bytes);
    json_object_set_new(object, "sites", shares);
    set_if_known(object, "resident_bytes", frame->resident_bytes, frame->resident_bytes);
    set_if_known(object, "cpu_ns", frame->cpu_ns, frame->cpu_ns);
    set_if_known(object, "frame_thread_allocator_ns", frame->cpu_ns, frame->work_heap_ns);
    return object;
}

static json_t *spread_json(spread figure) {
    json_t *object = json_object();
    set_count(object, "median", figure.median);
    set_count(object, "p99", figure.p99);
    set_count(object, "worst", figure.worst);
    set_count(object, "worst_frame", figure.worst_frame);
    set_count(object, "total", figure.total);
    return object;
}

static json_t *summary_json(const frame_summary *summary) {
    json_t *object = json_object();
    set_count(object, "frames", summary->frames);
    set_count(object, "blocks", summary->blocks);
    set_count(object, "died_in_frame", summary->died_in_frame);
    set_count(object, "ignored_allocs", summary->ignored_allocs);
    json_object_set_new(object, "allocs", spread_json(summary->allocs));
    json_object_set_new(object, "bytes", spread_json(summary->bytes));
    json_object_set_new(object, "allocator_ns", spread_json(summary->allocator_ns));
    json_object_set_new(object, "game_allocs", spread_json(summary->game_allocs));
    json_object_set_new(object, "driver_allocs", spread_json(summary->driver_allocs));
    json_object_set_new(object, "ns", spread_json(summary->ns));
    json_object_set_new(object, "page_faults", spread_json(summary->page_faults));
    json_object_set_new(object, "live_bytes", spread_json(summary->live_bytes));
    json_object_set_new(object, "resident_bytes",
                        summary->resident_bytes.worst ? spread_json(summary->resident_bytes) : json_null());
    json_object_set_new(object, "cpu_ns", summary->cpu_ns.worst ? spread_json(summary->cpu_ns) : json_null());
    set_count(object, "stalled_ns", summary->stalled_ns);
    return object;
}

static json_t *allocator_json(const allocator_figures *figures) {
    json_t *object =
        json_pack("{ss ss}", "name", figures->name, "unit", figures->unit == NEAP_BYTES ? "bytes" : "items");
    set_count(object, "capacity", figures->capacity);
    set_count(object, "peak", figures->peak);
    set_count(object, "wanted", figures->wanted);
    set_count(object, "refusals", figures->refusals);
    set_count(object, "evictions", figures->evictions);
    set_count(object, "overflows", figures->overflows);
    set_count(object, "overflow_peak", figures->overflow_peak);
    json_t *frames = json_array(), *used = json_array();
    for (uint32_t i = 0; i < figures->samples->len; i++) {
        allocator_sample sample = g_array_index(figures->samples, allocator_sample, i);
        json_array_append_new(frames, json_integer(sample.frame));
        json_array_append_new(used, json_integer(json_count(sample.used)));
    }
    json_object_set_new(object, "frames", frames);
    json_object_set_new(object, "used", used);
    return object;
}

static json_t *texts_json(const GPtrArray *texts) {
    json_t *list = json_array();
    for (unsigned i = 0; texts && i < texts->len; i++)
        json_array_append_new(list, json_string(intern_printable(g_ptr_array_index(texts, i))));
    return list;
}

static json_t *builds_json(const trace_reader *reader) {
    json_t *builds = json_object();
    for (uint32_t i = 0; i < trace_get_info(reader)->module_count; i++) {
        trace_module module = trace_get_module(reader, i);
        if (*module_identity(module))
            json_object_set_new(builds, intern_printable(module.path), json_string(module_identity(module)));
    }
    return builds;
}

// All of the report but its `frames`.
static json_t *profile_to_json(const profile *run) {
    json_t *allocators = json_array(), *sites = json_array();
    for (unsigned i = 0; i < run->allocators->len; i++)
        json_array_append_new(allocators,
                              allocator_json(&g_array_index(run->allocators, allocator_figures, i)));
    for (unsigned i = 0; i < run->ranked->len; i++)
        json_array_append_new(sites, site_json(run, g_ptr_array_index(run->ranked, i)));
    json_t *startup = figures_json(&run->startup);
    set_count(startup, "frames", run->startup_frames);
    return json_pack("{si ss sb so so sI so sb so so so so so so}", "version", REPORT_JSON_VERSION, "command",
                     run->command, "cut", run->was_cut, "notes", texts_json(run->notes), "incomplete",
                     texts_json(run->doubts), "played_frames", json_count(profile_played_frames(run)),
                     "ignore", texts_json(run->options.ignores), "ignore_driver", run->options.ignores_driver,
                     "builds", builds_json(run->survey.reader), "summary", summary_json(&run->summary),
                     "startup", startup, "shutdown", heap_calls_json(&run->shutdown), "allocators",
                     allocators, "sites", sites);
}

static void put_text(const char *text, json_dump_callback_t put, void *data) {
    put(text, strlen(text), data);
}

void profile_dump_json(const profile *run, json_dump_callback_t put, void *data) {
    json_auto_t *head = profile_to_json(run);
    add_report_advice(head, run);
    json_object_set_new(head, "live", live_json(run));
    json_object_set_new(head, "faults", faults_json(run));
    add_reported_json(run, head);
    put_text("{", put, data);
    json_dump_callback(head, put, data, DUMP_FLAGS);
    put_text(",\"frames\":[", put, data);
    for (uint32_t i = 0; i < run->frames->len; i++) {
        json_auto_t *frame = frame_json(run, profile_frame(run, i));
        if (run->faults)
            add_frame_faults(frame, &g_array_index(run->faults->frames, frame_faults, i));
        put_text(i ? ",\n" : "\n", put, data);
        json_dump_callback(frame, put, data, JSON_COMPACT);
    }
    put_text("]}\n", put, data);
}
