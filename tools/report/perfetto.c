#include "analysis/json.h"
#include "report/outputs.h"

// Takes over `fields` and `args`. Times are in microseconds.
static void put_event(FILE *out, const char *phase, const char *name, json_t *fields, json_t *args) {
    json_auto_t *event =
        json_pack("{ss ss si si so}", "ph", phase, "name", name, "pid", 1, "tid", 1, "args", args);
    json_object_update_new(event, fields);
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static void put_counter(FILE *out, const char *name, const char *unit, uint64_t ns, uint64_t value) {
    fputs(",\n", out);
    put_event(out, "C", name, json_pack("{sf}", "ts", (double)ns / 1000),
              json_pack("{sI}", unit, json_count(value)));
}

static json_t *sites_of(const profile *run, const frame_figures *frame) {
    json_t *sites = json_array();
    for (uint32_t i = 0; i < frame->share_count; i++) {
        site_share share = profile_share(run, frame, i);
        const call *at = &profile_site(run, share.site)->at;
        g_autofree char *text = g_strdup_printf("%u: %s %s", share.allocs, call_name(at), call_source(at));
        json_array_append_new(sites, json_string(g_strchomp(text)));
    }
    return sites;
}

static void put_frame(FILE *out, const profile *run, uint32_t number, uint64_t start) {
    const frame_figures *frame = profile_frame(run, number);
    fputs(",\n", out);
    put_event(out, "X", number < run->startup_frames ? "start-up" : "frame",
              json_pack("{sf sf}", "ts", (double)start / 1000, "dur", (double)frame->ns / 1000),
              json_pack("{sI sI so}", "frame", json_count(number), "allocs", json_count(frame->allocs),
                        "sites", sites_of(run, frame)));
    put_counter(out, "allocations", "count", start, frame->allocs);
    put_counter(out, "allocated", "bytes", start, frame->bytes);
    put_counter(out, "allocator time", "ns", start, frame->allocator_ns);
    put_counter(out, "page faults", "count", start, frame->page_faults);
    if (frame->cpu_ns)
        put_counter(out, "CPU time", "ns", start, frame->cpu_ns);
    if (frame->resident_bytes)
        put_counter(out, "resident size", "bytes", start, frame->resident_bytes);
}

void write_perfetto(const profile *run, FILE *out) {
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", out);
    put_event(out, "M", "process_name", json_object(), json_pack("{ss}", "name", run->command));

    uint64_t *starts = g_new0(uint64_t, run->frames->len + 1);
    for (uint32_t i = 0; i < run->frames->len; i++) {
        put_frame(out, run, i, starts[i]);
        starts[i + 1] = starts[i] + profile_frame(run, i)->ns;
    }
    for (uint32_t i = 0; i < run->allocators->len; i++) {
        const allocator_figures *allocator = &g_array_index(run->allocators, allocator_figures, i);
        const char *unit = allocator->unit == NEAP_BYTES ? "bytes used" : "items used";
        for (uint32_t j = 0; j < allocator->samples->len; j++) {
            allocator_sample sample = g_array_index(allocator->samples, allocator_sample, j);
            put_counter(out, allocator->name, unit, starts[sample.frame + 1], sample.used);
        }
    }
    g_free(starts);
    fputs("]}\n", out);
}
