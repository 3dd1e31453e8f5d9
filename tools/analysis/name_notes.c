#include "analysis/name_notes.h"

#include "analysis/words.h"
#include "symbols/debuginfod.h"
#include "symbols/names.h"

#include <string.h>

// A trace from another machine has the same trouble with each of its libraries.
enum { MAX_MODULE_NOTES = 3 };

// Nobody rebuilds the system's libraries, so a flaw in their debug information is not worth a note.
static char *explain_module(const module_status *module) {
    if (is_vendors_module(module->path))
        return NULL;
    if (module->problem)
        return g_strdup_printf("%s %s, so calls in it are shown by offset. If you have the recorded build, "
                               "--debug-dir DIR says where.",
                               module->path, module->problem);
    if (module->is_unverified)
        return g_strdup_printf("%s has no build id, and the trace nothing else to know it by. If it has been "
                               "rebuilt since, its names are wrong: record again.",
                               module->path);
    if (module->has_old_names)
        return g_strdup_printf("The names in %s were cached by neap 0.1, and may be wrong if it was linked "
                               "with --gc-sections or --icf.",
                               module->path);
    if (module->flaw && !is_system_module(module->path))
        return g_strdup_printf("Calls in %s lack their files and lines: %s.", module->path, module->flaw);
    return NULL;
}

// Adds the paths of the modules that have a reason to lack names to `explained`.
static void add_module_notes(profile *run, GHashTable *explained) {
    unsigned count = 0;
    for (uint32_t i = 0; i < trace_get_info(run->survey.reader)->module_count; i++) {
        module_status module = call_namer_status(run->namer, i);
        // The kernel's vDSO has no file, and each build of a reloaded library has the same path.
        if (!module.path || !is_file_path(module.path) || g_hash_table_contains(explained, module.path))
            continue;
        g_autofree char *note = explain_module(&module);
        if (!note)
            continue;
        g_hash_table_add(explained, (void *)module.path);
        if (++count <= MAX_MODULE_NOTES)
            g_ptr_array_add(run->notes, g_steal_pointer(&note));
    }
    if (count > MAX_MODULE_NOTES)
        g_ptr_array_add(run->notes, g_strdup_printf("Names are also missing or in doubt in %s.",
                                                    AS_COUNT_OF(count - MAX_MODULE_NOTES, "more module")));
}

// The game's sites in the frames or, if it has none there, in the start-up. The caller unrefs the array.
static GPtrArray *sites_of_interest(const profile *run) {
    GPtrArray *sites = g_ptr_array_new();
    bool has_busy_site = false;
    for (unsigned i = 0; i < run->ranked->len; i++) {
        site *next = g_ptr_array_index(run->ranked, i);
        if (next->is_driver || (has_busy_site && next->figures.allocs == 0))
            continue;
        has_busy_site = next->figures.allocs > 0;
        g_ptr_array_add(sites, next);
    }
    return sites;
}

static void note_folding(profile *run, const GPtrArray *sites) {
    for (unsigned i = 0; i < sites->len; i++) {
        const call *at = &((const site *)g_ptr_array_index(sites, i))->at;
        if (!at->source.function || !strstr(at->source.function, FOLDED_SEPARATOR))
            continue;
        g_ptr_array_add(
            run->notes,
            g_strdup_printf("Identical functions in %s were folded into one, so the site \"%s\" has "
                            "no line. To part them, build without --icf and with -fno-ipa-icf.",
                            base_name(at->module), at->source.function));
        return;
    }
}

static void note_nameless(profile *run, const GPtrArray *sites, GHashTable *explained) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *module = NULL; // with the most nameless sites
    unsigned nameless = 0, most = 0;
    for (unsigned i = 0; i < sites->len; i++) {
        const call *at = &((const site *)g_ptr_array_index(sites, i))->at;
        if (at->source.function || !is_file_path(at->module) || is_vendors_module(at->module))
            continue;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, at->module)) + 1;
        g_hash_table_insert(counts, (void *)at->module, GUINT_TO_POINTER(count));
        module = count > most ? at->module : module;
        most = MAX(most, count);
        nameless++;
    }
    if (2 * nameless <= sites->len || g_hash_table_contains(explained, module))
        return;
    g_autofree char *way_out =
        is_system_module(module)
            ? g_strdup("install its debug package (on Debian, PACKAGE-dbgsym), or set DEBUGINFOD_URLS")
            : g_strdup_printf(
                  "record a build of %s with -g, or give --debug-dir DIR with its unstripped file",
                  base_name(module));
    g_ptr_array_add(run->notes,
                    g_strdup_printf("Most sites have no name, because %s is stripped. For names, %s.",
                                    base_name(module), way_out));
}

void add_name_notes(profile *run) {
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sites = sites_of_interest(run);
    if (debuginfod_has_stalled())
        g_ptr_array_add(run->notes, g_strdup("A server in DEBUGINFOD_URLS stalled and was given up, so names "
                                             "may be missing. DEBUGINFOD_TIMEOUT=SECONDS waits longer."));
    add_module_notes(run, explained);
    note_folding(run, sites);
    note_nameless(run, sites, explained);
}
