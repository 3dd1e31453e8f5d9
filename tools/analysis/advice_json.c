#include "analysis/advice_json.h"

#include "analysis/json.h"
#include "analysis/next_step.h"
#include "analysis/plan.h"
#include "analysis/recipes.h"
#include "analysis/slow_frames.h"

// Frees the lines, which may be NULL.
static json_t *code_json(GStrv lines) {
    json_t *list = json_array();
    for (char **line = lines; line && *line; line++)
        json_array_append_new(list, json_string(*line));
    g_strfreev(lines);
    return list;
}

static json_t *advice_json(const advice *given) {
    static const char *const kinds[] = {[ADVICE_LEAVE] = "leave",
                                        [ADVICE_BURST] = "burst",
                                        [ADVICE_GROWTH] = "growth",
                                        [ADVICE_RESERVE] = "reserve",
                                        [ADVICE_FRAME_ARENA] = "frame_arena",
                                        [ADVICE_POOL] = "pool",
                                        [ADVICE_RING] = "ring"};
    json_t *exceptions = json_array();
    for (unsigned i = 0; i < given->exception_count; i++)
        json_array_append_new(exceptions, json_string(given->exceptions[i]));
    json_t *object = json_pack("{ss ss ss so ss? sf sf so}", "kind", kinds[given->kind], "action",
                               given->action, "evidence", given->evidence, "exceptions", exceptions, "saving",
                               *given->saving ? given->saving : NULL, "saved_allocs", given->saved_allocs,
                               "saved_ns", given->saved_ns, "code", code_json(recipe_for_advice(given)));
    if (saves_allocations(given))
        json_object_set_new(object, "size", json_integer(json_count(given->size)));
    if (given->kind == ADVICE_POOL)
        json_object_set_new(object, "capacity", json_integer(json_count(given->capacity)));
    if (given->kind == ADVICE_FRAME_ARENA)
        json_object_set_new(object, "in_flight", json_integer(given->in_flight));
    return object;
}

void add_site_advice(json_t *object, const profile *run, const site *which) {
    advice given = advise(run, which);
    json_object_set_new(object, "advice", advice_json(&given));
    json_t *burst = json_null();
    if (given.burst.allocs > 0)
        burst =
            json_pack("{sI sI sI sI ss}", "frames", json_count(given.burst.frames), "allocs",
                      json_count(given.burst.allocs), "worst", json_count(given.burst.most), "worst_frame",
                      json_count(which->figures.busiest_frame), "summary", given.burst.summary);
    json_object_set_new(object, "burst", burst);
    json_object_set_new(object, "own_call",
                        given.own.library && given.own.at && !which->is_driver ? call_json(given.own.at)
                                                                               : json_null());
}

static json_t *verdict_json(const profile *run) {
    static const char *const kinds[] = {
        [STEP_UNKNOWN] = "unknown", [STEP_NOTHING] = "nothing", [STEP_GROWTH] = "growth",
        [STEP_RUN] = "run",         [STEP_SCOPE] = "scope",     [STEP_PORT] = "port"};
    if (!has_next_step(run))
        return json_null();
    next_step step = find_next_step(run);
    return json_pack("{ss ss ss so}", "cost", step.cost, "next_step", kinds[step.kind], "action", step.action,
                     "code", code_json(step.scope_size > 0 ? recipe_for_scope(step.scope_size) : NULL));
}

static json_t *shared_arena_json(const profile *run) {
    g_autoptr(program_plan) plan = plan_new(run);
    if (plan->arena_sites < 2)
        return json_null();
    json_t *sites = json_array();
    for (unsigned i = 0; i < plan->steady->len; i++) {
        plan_entry next = g_array_index(plan->steady, plan_entry, i);
        if (next.shares_arena)
            json_array_append_new(sites, json_integer(next.site->rank));
    }
    const advice *arena = &plan->arena;
    return json_pack("{so sI sf sf ss so}", "sites", sites, "size", json_count(arena->size), "saved_allocs",
                     arena->saved_allocs, "saved_ns", arena->saved_ns, "summary", arena->evidence, "code",
                     code_json(recipe_for_advice(arena)));
}

static json_t *frame_json(const odd_frame *odd, const char *explanation) {
    json_t *caller = NULL;
    if (odd->caller.function) {
        caller = call_json(odd->caller.function);
        json_object_del(caller, "line"); // of any one of its calls
        json_object_set_new(caller, "share", json_real((double)odd->caller.weight / (double)odd->caller.all));
    }
    return json_pack("{sI ss so?}", "frame", json_count(odd->frame), "explanation", explanation, "caller",
                     caller);
}

void add_report_advice(json_t *report, const profile *run) {
    static const char *const causes[] = {[CAUSE_NONE] = "none",
                                         [CAUSE_ALLOCATIONS] = "allocations",
                                         [CAUSE_PAGE_FAULTS] = "page_faults",
                                         [CAUSE_OTHER] = "other"};
    odd_frames odd = find_odd_frames(run);
    json_t *slowest = json_array(), *crowded = json_array();
    for (const odd_frame *next = odd.slow; next < odd.slow + odd.slow_count; next++) {
        json_t *frame = frame_json(next, next->explanation);
        json_object_set_new(frame, "cause", json_string(causes[next->cause]));
        json_array_append_new(slowest, frame);
    }
    for (const odd_frame *next = odd.crowded; next < odd.crowded + odd.crowded_count; next++)
        json_array_append_new(crowded, frame_json(next, next->crowding));
    json_object_update_new(report, json_pack("{so so so so}", "verdict", verdict_json(run), "shared_arena",
                                             shared_arena_json(run), "slowest", slowest, "crowded", crowded));
}
