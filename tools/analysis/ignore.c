#include "analysis/ignore.h"

#include "analysis/pass.h"
#include "symbols/names.h"

#include <string.h>

// The whole of `text`, or its end from just after any `separator`.
static bool matches_tail(const char *pattern, const char *text, const char *separator) {
    while (text && !g_pattern_match_simple(pattern, text)) {
        text = strstr(text, separator);
        text = text ? text + strlen(separator) : NULL;
    }
    return text != NULL;
}

bool pattern_names_call(const char *pattern, const call *which) {
    if (matches_tail(pattern, which->source.function, "::") || matches_tail(pattern, which->source.file, "/"))
        return true;
    // Only a pattern that is meant for a place, so that "load*" leaves "loader+0x1a2b" alone.
    const char *place = *call_source(which) ? call_source(which) : call_name(which);
    return strpbrk(pattern, "+:") && g_pattern_match_simple(pattern, place);
}

bool pattern_names_library(const char *pattern, const char *path) {
    if (strchr(pattern, '/'))
        return matches_tail(pattern, path, "/");
    g_autofree char *wanted = g_ascii_strdown(pattern, -1), *name = g_ascii_strdown(base_name(path), -1);
    for (;;) {
        if (g_pattern_match_simple(wanted, name) ||
            (g_str_has_prefix(name, "lib") && g_pattern_match_simple(wanted, name + strlen("lib"))))
            return true;
        char *suffix = strrchr(name, '.');
        if (!suffix && (!(suffix = strrchr(name, '-')) || !g_ascii_isdigit(suffix[1])))
            return false;
        *suffix = '\0';
    }
}

// One pattern on its way through a trace. Stacks share most of their places, so each verdict is kept.
typedef struct {
    const char *pattern;
    const profile *run;
    bool *libraries;      // by module
    GHashTable *verdicts; // by named_place
} matcher;

static bool names_place(matcher *m, trace_place place) {
    named_place *named = call_namer_name(m->run->namer, place);
    void *known;
    if (g_hash_table_lookup_extended(m->verdicts, named, NULL, &known))
        return known != NULL;
    bool is_named = false;
    for (unsigned i = 0; i < named->count && !is_named; i++)
        is_named = pattern_names_call(m->pattern, &named->calls[i]);
    g_hash_table_insert(m->verdicts, named, is_named ? named : NULL);
    return is_named;
}

bool is_c_library(const char *path) {
    static const char *const starters[] = {"libc.so", "ntdll.dll", "kernel32.dll", "libsystem_pthread.",
                                           "dyld"};
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
        if (g_ascii_strncasecmp(base_name(path), starters[i], strlen(starters[i])) == 0)
            return true;
    return false;
}

// The depth without the outermost places that are the C library's, or _start below them.
static uint32_t depth_above_entry(const trace_reader *reader, trace_stack stack) {
    uint32_t depth = stack.depth;
    for (; depth > 0; depth--) {
        uint32_t module = stack.places[depth - 1].module;
        bool may_be_start = module == 0 && depth == stack.depth;
        if (!may_be_start &&
            (module == TRACE_NO_MODULE || !is_c_library(trace_get_module(reader, module).path)))
            break;
    }
    return depth;
}

static bool names_stack(matcher *m, trace_stack stack) {
    for (uint32_t i = depth_above_entry(m->run->survey.reader, stack); i-- > 0;)
        if (stack.places[i].module != TRACE_NO_MODULE && m->libraries[stack.places[i].module])
            return true;
    for (uint32_t i = 0; i < stack.depth; i++)
        if (names_place(m, stack.places[i]))
            return true;
    return false;
}

// Moves the stacks that match to the site `ignored`. False if there are none.
static bool apply_pattern(const profile *run, const char *pattern, site_stack *stacks, uint32_t ignored) {
    const trace_survey *survey = &run->survey;
    uint32_t module_count = trace_get_info(survey->reader)->module_count;
    bool *libraries = g_new0(bool, module_count);
    for (uint32_t i = 1; i < module_count; i++) // module 0 is the executable
        libraries[i] = pattern_names_library(pattern, trace_get_module(survey->reader, i).path);
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    matcher m = {pattern, run, libraries, verdicts};

    bool has_match = false;
    for (uint32_t i = 0; i < survey->stacks->len; i++) {
        if (i % 1024 == 1023)
            progress_show("Matching --ignore", (double)i / survey->stacks->len);
        if (g_array_index(survey->stacks, stack_use, i).allocs > 0 &&
            names_stack(&m, trace_get_stack(survey->reader, i))) {
            stacks[i].site = ignored;
            has_match = true;
        }
    }
    progress_clear();
    g_free(libraries);
    return has_match;
}

static bool keeps_an_allocation(const trace_survey *survey, const site_stack *stacks, uint32_t ignored) {
    for (uint32_t i = 0; i < survey->stacks->len; i++)
        if (g_array_index(survey->stacks, stack_use, i).allocs > 0 && stacks[i].site != ignored)
            return true;
    return false;
}

void ignore_stacks(profile *run, const profile_options *options, site_stack *stacks) {
    uint32_t ignored = run->sites->len;
    g_array_append_vals(run->sites, &(site){.is_ignored = true}, 1);
    for (uint32_t i = 0; options->ignores_driver && i < run->survey.stacks->len; i++)
        if (profile_site(run, stacks[i].site)->is_driver)
            stacks[i].site = ignored;
    for (unsigned i = 0; options->ignores && i < options->ignores->len; i++) {
        const char *pattern = g_ptr_array_index(options->ignores, i);
        if (!apply_pattern(run, pattern, stacks, ignored))
            g_ptr_array_add(
                run->notes,
                g_strdup_printf("--ignore \"%s\" matches nothing: no allocation's stack has such a "
                                "function, file or library. * and ? are wildcards.",
                                intern_printable(pattern)));
    }
    if (run->survey.allocs > 0 && !keeps_an_allocation(&run->survey, stacks, ignored))
        g_ptr_array_add(run->notes, g_strdup("Every allocation is ignored, the start-up's too."));
}
