#include "analysis/attribute.h"

#include "analysis/pass.h"
#include "analysis/reported.h"
#include "analysis/wrappers.h"

// What a walk outward along a stack has found so far.
typedef struct {
    const call *at, *via;
    const call *driver; // its outermost call
    uint32_t depth;     // of `at`
} finding;

static void choose(finding *found, const call *at, const call *inner, uint32_t depth) {
    found->at = at;
    found->via = inner;
    found->depth = depth;
}

// The site is the first call that is no wrapper's. Libraries may work for the driver, as LLVM does, so the
// walk goes on to the executable in search of one. The site of a driver's allocation is the call that led
// into it.
static finding walk(call_namer *namer, trace_stack stack) {
    finding found = {0}, innermost = {0};
    const call *inner = NULL;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const named_place *named = call_namer_name(namer, stack.places[i]);
        bool is_executable = named->place.module == 0;
        for (const call *at = named->calls; at < named->calls + named->count; inner = at++, depth++) {
            if (at->role == ROLE_DRIVER) {
                found = (finding){.driver = at};
                innermost = (finding){.at = at, .driver = at, .depth = depth};
            } else if (at->role == ROLE_CALLER && !found.at &&
                       (!found.driver || is_executable || at->source.function)) {
                choose(&found, at, inner, depth);
            } else if (!innermost.at) {
                innermost.at = at;
            }
        }
        if (found.at && is_executable)
            break;
    }
    return found.at ? found : innermost;
}

static site site_of(finding found) {
    static const call nowhere = {.source.function = "[no stack]", .module = ""};
    site result = {.at = found.at ? *found.at : nowhere, .is_driver = found.driver != NULL};
    if (found.driver && found.driver != found.at)
        result.via = g_intern_string(base_name(found.driver->module));
    else if (found.via)
        result.via = found.via->source.function;
    return result;
}

site site_of_stack(const trace_survey *survey, call_namer *namer, uint32_t stack) {
    finding found = walk(namer, trace_get_stack(survey->reader, stack));
    site result = site_of(found);
    result.stacks[result.stack_count++] = (site_stack){.number = stack, .site_depth = found.depth};
    return result;
}

// What makes a site. Copies of one line, as inlining and unrolling make them, are one. The strings are
// interned, so keys can be compared as bytes.
static GBytes *key_of(const site *which) {
    const call *at = &which->at;
    uint64_t key[] = {(uintptr_t)at->module,      (uintptr_t)at->source.function,
                      (uintptr_t)at->source.file, at->source.line ? at->source.line : at->offset,
                      (uintptr_t)which->via,      which->is_driver};
    return g_bytes_new(key, sizeof key);
}

site_stack *attribute_stacks(const trace_survey *survey, call_namer *namer, GArray *sites) {
    mark_neaps_calls(survey, namer);
    mark_wrappers(survey, namer);
    uint32_t count = survey->stacks->len;
    site_stack *stacks = g_new0(site_stack, count);
    g_autoptr(GHashTable) indices =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (i % 1024 == 1023)
            progress_show("Naming the call sites", (double)i / count);
        if (g_array_index(survey->stacks, stack_use, i).allocs == 0)
            continue;
        finding found = walk(namer, trace_get_stack(survey->reader, i));
        site candidate = site_of(found);
        g_autoptr(GBytes) key = key_of(&candidate);
        void *index;
        if (!g_hash_table_lookup_extended(indices, key, NULL, &index)) {
            index = GUINT_TO_POINTER(sites->len);
            g_hash_table_insert(indices, g_steal_pointer(&key), index);
            g_array_append_val(sites, candidate);
        }
        stacks[i] = (site_stack){.number = i, .site = GPOINTER_TO_UINT(index), .site_depth = found.depth};
    }
    progress_clear();
    return stacks;
}
