#include <neap/telemetry.h>

#include "../core/name.h"
#include "../core/plan.h"
#include "../core/region.h"
#include "../os/observers.h"
#include "../os/os.h"
#include "../trace/listeners.h"
#include "../trace/own_trace.h"
#include "measures.h"

static const neap_kind telemetry_kind = {.name = "telemetry", .is_member = true, .has_no_blocks = true};

struct neap_watched_ {
    neap_probe probe;
    neap_tally tally;
    uint32_t last_trace;
    char name[NEAP_NAME_SIZE];
};

typedef struct {
    neap_layout whole;
    size_t reports, samples, watched; // offsets
} telemetry_plan;

static telemetry_plan plan_telemetry(uint32_t history, unsigned max_watched) {
    telemetry_plan plan = {.whole = history ? plan_empty() : plan_invalid()};
    plan.reports = plan_add(&plan.whole, NEAP_LAYOUT(neap_frame_report), history);
    plan.samples = plan_add(&plan.whole, NEAP_LAYOUT(neap_sample), neap_array_size_(history, max_watched));
    plan.watched = plan_add(&plan.whole, NEAP_LAYOUT(struct neap_watched_), max_watched);
    return plan;
}

size_t neap_telemetry_bytes(uint32_t history, unsigned max_watched) {
    return plan_bytes(plan_telemetry(history, max_watched).whole);
}

neap_result neap_telemetry_init(neap_telemetry *telemetry, uint32_t history, unsigned max_watched,
                                const neap_desc *desc) {
    neap_tally_close_all(telemetry); // of one at this address that was never destroyed
    *telemetry = (neap_telemetry){0};
    if (history == 0)
        return neap_bad_argument(desc, "history is 0");
    telemetry_plan plan = plan_telemetry(history, max_watched);
    neap_result result = neap_region_init_planned(&telemetry->region, &telemetry_kind, desc, plan.whole);
    if (result != NEAP_OK)
        return result;
    // Touches every page, so that those of a buffer or a parent do not fault in the frames being measured.
    unsigned char *base = memset(telemetry->region.base, 0, plan.whole.size);
    telemetry->reports = (void *)(base + plan.reports);
    telemetry->samples = (void *)(base + plan.samples);
    telemetry->watched = (void *)(base + plan.watched);
    telemetry->history = history;
    telemetry->max_watched = max_watched;
    (void)neap_recorder(&(bool){0}); // looked for now, and not in the first frame
    neap_telemetry_begin_frame(telemetry);
    return NEAP_OK;
}

void neap_telemetry_destroy(neap_telemetry *telemetry) {
    neap_tally_close_all(telemetry);
    neap_region_destroy(&telemetry->region);
    *telemetry = (neap_telemetry){0};
}

void neap_telemetry_reset(neap_telemetry *telemetry) {
    telemetry->kept = 0;
    neap_telemetry_begin_frame(telemetry);
}

static neap_sample take_sample(const neap_telemetry *telemetry, struct neap_watched_ *watched) {
    neap_tally *tally = &watched->tally;
    neap_stats before = tally->total;
    neap_tally_read(tally, telemetry, watched->probe);
    neap_stats now = tally->total;
    neap_sample sample = {
        .name = watched->name,
        .used = now.used,
        .peak = tally->peak,
        .failures = now.failures - before.failures,
        .evictions = now.evictions - before.evictions,
        .overflows = now.overflows - before.overflows,
    };
    tally->peak = 0;
    return sample;
}

neap_result neap_telemetry_watch(neap_telemetry *telemetry, neap_probe probe) {
    if (!probe.name || !probe.stats)
        return NEAP_BAD_ARGUMENT;
    if (telemetry->watched_count == telemetry->max_watched)
        return NEAP_NO_MEMORY;
    struct neap_watched_ *watched = &telemetry->watched[telemetry->watched_count++];
    watched->probe = probe;
    (void)take_sample(telemetry, watched);
    name_copy(watched->name, sizeof watched->name, probe.name);
    return NEAP_OK;
}

void neap_telemetry_listen(neap_telemetry *telemetry, neap_frame_handler *on_frame, void *user) {
    telemetry->on_frame = on_frame;
    telemetry->user = user;
}

void neap_telemetry_begin_frame(neap_telemetry *telemetry) {
    telemetry->start.ns = neap_os_now_ns();
    telemetry->start.page_faults = neap_os_page_faults();
    (void)neap_counted_heap_calls(&telemetry->start.heap_calls);
}

static void tell_family(struct neap_watched_ *watched) {
    const char *kind;
    tree_member member = {.region = neap_region_of_probe(watched->probe, &kind)};
    if (!member.region || member.region->name[0] == '\0' || !neap_trace_is_new(&watched->last_trace))
        return;
    name_copy(member.kind, sizeof member.kind, kind);
    neap_trace_family(member.region, neap_memory_of(member.region, kind),
                      neap_measure_member(&member).budget);
}

// A recorder that knows nothing of overflows hears of them as refusals, so that they pass no gate.
static void tell_traces(const neap_telemetry *telemetry, const neap_sample *samples) {
    bool is_first_version = false;
    const neap_recorder_hook *recorder = neap_recorder(&is_first_version);
    bool has_own_trace = load_acquire_u32(&neap_trace_listeners) & OWN_TRACE_LISTENS;
    if (!recorder && !has_own_trace)
        return;
    for (unsigned i = 0; i < telemetry->watched_count; i++) {
        struct neap_watched_ *watched = &telemetry->watched[i];
        neap_recorder_sample sample = {
            .unit = watched->probe.unit,
            .used = watched->tally.total.used,
            .capacity = watched->tally.total.capacity,
            .peak = samples[i].peak,
            .wanted = watched->tally.total.wanted,
            .failures = samples[i].failures,
            .evictions = samples[i].evictions,
            .overflows = samples[i].overflows,
            .overflow_peak = watched->tally.total.overflow_peak,
        };
        tell_family(watched);
        if (has_own_trace)
            neap_own_trace_add_sample(i, watched->name, &sample);
        sample.failures += is_first_version ? sample.overflows : 0;
        if (recorder)
            recorder->sample(telemetry, i, watched->name, &sample);
    }
    if (recorder)
        recorder->end_frame(telemetry);
    if (has_own_trace)
        neap_own_trace_end_frame(true);
}

const neap_frame_report *neap_telemetry_end_frame(neap_telemetry *telemetry) {
    if (telemetry->history == 0)
        return NULL;
    neap_frame_report start = telemetry->start;
    neap_telemetry_begin_frame(telemetry);
    telemetry->start.frame++;

    size_t place = (size_t)(start.frame % telemetry->history);
    neap_sample *samples = telemetry->samples + place * telemetry->max_watched;
    for (unsigned i = 0; i < telemetry->watched_count; i++)
        samples[i] = take_sample(telemetry, &telemetry->watched[i]);
    tell_traces(telemetry, samples);

    neap_frame_report *report = &telemetry->reports[place];
    *report = (neap_frame_report){
        .frame = start.frame,
        .ns = telemetry->start.ns - start.ns,
        .page_faults = telemetry->start.page_faults - start.page_faults,
        .heap_calls = telemetry->start.heap_calls - start.heap_calls,
        .samples = samples,
        .sample_count = telemetry->watched_count,
    };
    if (telemetry->kept < telemetry->history)
        telemetry->kept++;
    if (telemetry->on_frame)
        telemetry->on_frame(report, telemetry->user);
    return report;
}

const neap_frame_report *neap_telemetry_frame(const neap_telemetry *telemetry, uint32_t index) {
    if (index >= telemetry->kept)
        return NULL;
    return &telemetry->reports[(telemetry->start.frame - telemetry->kept + index) % telemetry->history];
}

// `field` is the offset of a uint64_t in neap_frame_report.
static uint64_t field_of(const neap_frame_report *report, size_t field) {
    uint64_t value;
    memcpy(&value, (const unsigned char *)report + field, sizeof value);
    return value;
}

// Bisects on the value, which needs no memory to sort in.
static uint64_t p99_of(const neap_telemetry *telemetry, size_t field, uint64_t worst) {
    uint64_t low = 0;
    uint64_t high = worst;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint32_t above = 0;
        for (uint32_t i = 0; i < telemetry->kept; i++)
            above += field_of(neap_telemetry_frame(telemetry, i), field) > middle;
        if (above <= telemetry->kept / 100)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static neap_spread spread_of(const neap_telemetry *telemetry, size_t field) {
    neap_spread spread = {0};
    uint64_t total = 0;
    for (uint32_t i = 0; i < telemetry->kept; i++) {
        const neap_frame_report *report = neap_telemetry_frame(telemetry, i);
        uint64_t value = field_of(report, field);
        total += value;
        if (i == 0 || value > spread.worst) {
            spread.worst = value;
            spread.worst_frame = report->frame;
        }
    }
    spread.mean = telemetry->kept ? (double)total / telemetry->kept : 0;
    spread.p99 = p99_of(telemetry, field, spread.worst);
    return spread;
}

neap_summary neap_telemetry_summary(const neap_telemetry *telemetry) {
    uint64_t total;
    return (neap_summary){
        .frames = telemetry->kept,
        .counts_heap_calls = neap_counted_heap_calls(&total),
        .ns = spread_of(telemetry, offsetof(neap_frame_report, ns)),
        .page_faults = spread_of(telemetry, offsetof(neap_frame_report, page_faults)),
        .heap_calls = spread_of(telemetry, offsetof(neap_frame_report, heap_calls)),
    };
}

bool neap_telemetry_advice(const neap_telemetry *telemetry, unsigned index, neap_advice *advice) {
    if (index >= telemetry->watched_count)
        return false;
    const struct neap_watched_ *watched = &telemetry->watched[index];
    neap_stats stats = watched->tally.total;
    *advice =
        (neap_advice){watched->name, watched->probe.unit, stats, advice_for(watched->probe, stats.wanted)};
    return true;
}
