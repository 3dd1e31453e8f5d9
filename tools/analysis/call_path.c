#include "analysis/call_path.h"

#include "analysis/ignore.h"
#include "analysis/roles.h"

#include <string.h>

enum { RECORDED_DEPTH = 64 }; // where `neap record` stops unwinding
enum { LONGEST_CYCLE = 4 };

static const call cut_off = {.source.function = "[stack too deep]", .module = ""};
static const call driver = {.source.function = "[graphics driver]", .module = "", .is_foreign = true};

bool is_same_function(const call *left, const call *right) {
    return left->module == right->module && left->source.function == right->source.function &&
           (left->source.function ? left->source.file == right->source.file : left->offset == right->offset);
}

// _start is the executable's, and nameless if that is stripped. Only it calls the C library from the very
// end.
static bool has_entry_point(const GPtrArray *calls) {
    if (calls->len < 2)
        return false;
    const call *last = g_ptr_array_index(calls, calls->len - 1),
               *called = g_ptr_array_index(calls, calls->len - 2);
    if (last->source.function)
        return g_str_equal(last->source.function, "_start");
    return is_c_library(called->module) && called->source.function &&
           g_str_has_prefix(called->source.function, "__libc_start_main");
}

static bool ends_in_a_repeat(const GPtrArray *path, unsigned period) {
    for (unsigned i = path->len; i-- > path->len - period;)
        if (!is_same_function(g_ptr_array_index(path, i), g_ptr_array_index(path, i - period)))
            return false;
    return true;
}

static void append(GPtrArray *path, const call *next) {
    g_ptr_array_add(path, (void *)next);
    for (unsigned period = 1; period <= MIN(LONGEST_CYCLE, path->len / 2); period++)
        if (ends_in_a_repeat(path, period)) {
            g_ptr_array_set_size(path, (int)(path->len - period));
            return;
        }
}

GPtrArray *call_path(const profile *run, site_stack stack) {
    g_autoptr(GPtrArray) calls = profile_stack(run, stack);
    GPtrArray *path = g_ptr_array_sized_new(calls->len + 2);
    bool is_whole = has_entry_point(calls);
    if (!is_whole && trace_get_stack(run->survey.reader, stack.number).depth == RECORDED_DEPTH)
        append(path, &cut_off);
    for (unsigned i = calls->len - is_whole; i-- > stack.site_depth + 1;) {
        const call *next = g_ptr_array_index(calls, i);
        if (next->role != ROLE_RUNTIME)
            append(path, next);
    }
    const site *owner = profile_site(run, stack.site);
    append(path, calls->len > 0 ? g_ptr_array_index(calls, stack.site_depth) : &owner->at);
    if (owner->is_driver)
        append(path, &driver);
    return path;
}

own_call own_call_of(const profile *run, site_stack stack) {
    const call *inner = NULL, *library = NULL;
    trace_stack places = trace_get_stack(run->survey.reader, stack.number);
    for (uint32_t i = 0, depth = 0; i < places.depth; i++) {
        const named_place *named = call_namer_name(run->namer, places.places[i]);
        for (const call *at = named->calls; at < named->calls + named->count; inner = at++, depth++) {
            if (inner && inner->is_foreign && !at->is_foreign && allocates_for_itself(inner))
                library = inner;
            if (!at->is_foreign && depth >= stack.site_depth &&
                (at->role == ROLE_CALLER || depth == stack.site_depth))
                return (own_call){at, library};
            if (depth == stack.site_depth)
                library = at;
        }
    }
    return (own_call){NULL, library};
}

// glibc's debug information knows regexec as __GI___regexec.
const char *library_name(const call *which) {
    const char *name = which->source.function;
    if (!name)
        return base_name(which->module);
    if (!is_c_library(which->module))
        return name;
    name += g_str_has_prefix(name, "__GI_") ? strlen("__GI_") : 0;
    return name + strspn(name, "_");
}

const char *short_name(const char *name) {
    g_autofree char *cut = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 50));
    return g_intern_string(cut);
}
