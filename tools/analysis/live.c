#include "analysis/live.h"

#include "analysis/growth.h"
#include "analysis/json.h"

double live_amount(const live_figures *live, live_measure measure) {
    if (measure == LIVE_STEADY)
        return live->steady_rate;
    return measure == LIVE_GROWTH ? (double)live_growth(live) : (double)live->held[measure].bytes;
}

static int holds_more(const void *a, const void *b, void *measure) {
    double left = live_amount(&(*(site *const *)a)->live, *(live_measure *)measure),
           right = live_amount(&(*(site *const *)b)->live, *(live_measure *)measure);
    return (right > left) - (right < left);
}

GPtrArray *live_holders(const profile *run, live_measure measure) {
    GPtrArray *holders = g_ptr_array_new();
    for (uint32_t i = 0; i < run->sites->len; i++)
        if (live_amount(&profile_site(run, i)->live, measure) > 0)
            g_ptr_array_add(holders, profile_site(run, i));
    g_ptr_array_sort_with_data(holders, holds_more, &measure);
    return holders;
}

void live_mark_listed(const profile *run, bool *is_listed) {
    static const live_measure listed[] = {LIVE_PEAK,        LIVE_RUN_PEAK, LIVE_KEPT,  LIVE_FREED,
                                          LIVE_NEVER_FREED, LIVE_GROWTH,   LIVE_STEADY};
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
        g_autoptr(GPtrArray) holders = live_holders(run, listed[i]);
        for (unsigned j = 0; j < MIN(holders->len, LIVE_LISTED); j++)
            is_listed[(site *)g_ptr_array_index(holders, j) - profile_site(run, 0)] = true;
    }
}

static json_t *amount_json(const live_figures *live, live_measure measure) {
    if (measure == LIVE_STEADY)
        return json_pack("{sf}", "bytes_per_frame", live->steady_rate);
    if (measure == LIVE_GROWTH)
        return json_pack("{sI}", "bytes", (json_int_t)live_growth(live));
    return json_pack("{sI sI}", "bytes", json_count(live->held[measure].bytes), "blocks",
                     json_count(live->held[measure].blocks));
}

static json_t *measure_json(const profile *run, live_measure measure, bool is_known) {
    if (!is_known)
        return json_null();
    g_autoptr(GPtrArray) holders = live_holders(run, measure);
    json_t *object = amount_json(&run->live, measure), *sites = json_array();
    for (unsigned i = 0; i < MIN(holders->len, LIVE_LISTED); i++) {
        const site *holder = g_ptr_array_index(holders, i);
        json_t *entry = amount_json(&holder->live, measure);
        json_object_set_new(entry, "site", json_integer(holder->rank));
        json_array_append_new(sites, entry);
    }
    if (measure == LIVE_PEAK || measure == LIVE_RUN_PEAK)
        json_object_set_new(object, "frame", json_integer(run->peak_frames[measure]));
    json_object_set_new(object, "sites", sites);
    return object;
}

json_t *live_json(const profile *run) {
    bool has_frames = run->summary.frames > 0;
    json_t *live = json_object();
    json_object_set_new(live, "peak", measure_json(run, LIVE_PEAK, has_frames));
    json_object_set_new(live, "run_peak", measure_json(run, LIVE_RUN_PEAK, true));
    json_object_set_new(live, "growth", measure_json(run, LIVE_GROWTH, has_frames));
    json_object_set_new(live, "steady_growth",
                        measure_json(run, LIVE_STEADY, run->summary.frames >= GROWTH_PARTS));
    json_object_set_new(live, "kept", measure_json(run, LIVE_KEPT, has_frames));
    json_object_set_new(live, "freed", measure_json(run, LIVE_FREED, has_frames));
    json_object_set_new(live, "never_freed", measure_json(run, LIVE_NEVER_FREED, run->has_exit));
    return live;
}
