#include "analysis/attribute.h"

#include "analysis/pass.h"
#include "analysis/wrappers.h"

#include <string.h>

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

static const call *site_call(finding found) {
    static const call nowhere = {.source.function = "[no stack]", .module = ""};
    return found.at ? found.at : &nowhere;
}

static const char *via_name(finding found) {
    if (found.driver && found.driver != found.at)
        return g_intern_string(base_name(found.driver->module));
    return found.via ? found.via->source.function : NULL;
}

static site site_of(finding found) {
    return (site){.at = *site_call(found), .via = via_name(found), .is_driver = found.driver != NULL};
}

site site_of_stack(const trace_survey *survey, call_namer *namer, uint32_t stack) {
    finding found = walk(namer, trace_get_stack(survey->reader, stack));
    site result = site_of(found);
    result.stacks[result.stack_count++] = (site_stack){.number = stack, .site_depth = found.depth};
    return result;
}

// What makes a site. Copies of one line, as inlining and unrolling make them, are one. The strings are
// interned, so keys can be compared as bytes.
typedef struct {
    uint64_t parts[6];
} site_key;

static site_key key_of(finding found) {
    const call *at = site_call(found);
    return (site_key){{(uintptr_t)at->module, (uintptr_t)at->source.function, (uintptr_t)at->source.file,
                       at->source.line ? at->source.line : at->offset, (uintptr_t)via_name(found),
                       found.driver != NULL}};
}

static unsigned hash_key(const void *data) {
    const site_key *key = data;
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->parts); i++)
        hash = hash * 31 + key->parts[i];
    return (unsigned)hash;
}

static gboolean is_same_key(const void *left, const void *right) {
    return memcmp(left, right, sizeof(site_key)) == 0;
}

site_stack *attribute_stacks(const trace_survey *survey, call_namer *namer, GArray *sites) {
    mark_wrappers(survey, namer);
    uint32_t count = survey->stacks->len;
    site_stack *stacks = g_new0(site_stack, count);
    g_autoptr(GHashTable) indices = g_hash_table_new_full(hash_key, is_same_key, g_free, NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (i % 1024 == 1023)
            progress_show("Naming the call sites", (double)i / count);
        if (g_array_index(survey->stacks, stack_use, i).allocs == 0)
            continue;
        finding found = walk(namer, trace_get_stack(survey->reader, i));
        site_key key = key_of(found);
        void *index;
        if (!g_hash_table_lookup_extended(indices, &key, NULL, &index)) {
            index = GUINT_TO_POINTER(sites->len);
            g_hash_table_insert(indices, g_memdup2(&key, sizeof key), index);
            site added = site_of(found);
            g_array_append_val(sites, added);
        }
        stacks[i] = (site_stack){.number = i, .site = GPOINTER_TO_UINT(index), .site_depth = found.depth};
    }
    progress_clear();
    return stacks;
}
