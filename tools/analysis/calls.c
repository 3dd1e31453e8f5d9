#include "analysis/calls.h"

#include "analysis/roles.h"
#include "common/out_of_memory.h"
#include "symbols/file_index.h"
#include "symbols/name_cache.h"
#include "symbols/names.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    module_status status;
    module_symbols *symbols;
    name_cache *cache;
    const char *problem; // why there are no symbols
    bool is_foreign;
} module_names;

enum { RECENT_BITS = 14 };

struct call_namer {
    const trace_reader *reader;
    const GPtrArray *wrappers;
    symbol_search *search;
    module_names *modules;
    uint32_t module_count;
    GHashTable *places;   // a set of named_place, found by the trace_place that each begins with
    named_place **recent; // in front of that: a call tree asks for each place of each stack
};

static unsigned hash_place(const void *key) {
    const trace_place *place = key;
    return (unsigned)place->offset * 31 + place->module;
}

static gboolean is_same_place(const void *a, const void *b) {
    const trace_place *left = a, *right = b;
    return left->module == right->module && left->offset == right->offset;
}

call_namer *call_namer_new(const trace_reader *reader, const GPtrArray *wrappers,
                           const GPtrArray *debug_paths, const char *trace, bool may_download) {
    call_namer *namer = g_new(call_namer, 1);
    uint32_t count = trace_get_info(reader)->module_count;
    symbol_search *search =
        symbol_search_new(debug_paths, count ? trace_get_module(reader, 0).path : "", trace, may_download);
    *namer = (call_namer){reader,
                          wrappers,
                          search,
                          g_new0(module_names, count),
                          count,
                          g_hash_table_new_full(hash_place, is_same_place, g_free, NULL),
                          g_new0(named_place *, 1 << RECENT_BITS)};
    return namer;
}

void call_namer_free(call_namer *namer) {
    if (!namer)
        return;
    for (uint32_t i = 0; i < namer->module_count; i++) {
        module_symbols_close(namer->modules[i].symbols);
        name_cache_close(namer->modules[i].cache);
    }
    g_free(namer->modules);
    symbol_search_free(namer->search);
    g_hash_table_unref(namer->places);
    g_free((void *)namer->recent);
    g_free(namer);
}

// Fills the empty `lines` with what is known of the address, which may be nothing. Returns the module's path.
static const char *look_up(call_namer *namer, uint32_t number, uint64_t address, GArray *lines) {
    if (number == TRACE_NO_MODULE)
        return g_intern_static_string("[generated code]");
    module_names *module = &namer->modules[number];
    if (!module->status.path) {
        trace_module recorded = trace_get_module(namer->reader, number);
        module->status.path = intern_printable(recorded.path);
        module->is_foreign =
            number > 0 && is_foreign_library(recorded.path, trace_get_module(namer->reader, 0).path);
        errno = 0;
        module->symbols = module_symbols_open(namer->search, recorded, &module->problem);
        give_up_if_out_of_memory();
        module->cache = name_cache_open(module_identity(recorded));
        module->status.is_unverified = module->symbols && !*module_identity(recorded);
    }
    if (module->symbols) {
        errno = 0;
        module_symbols_describe(module->symbols, address, lines);
        give_up_if_out_of_memory();
        name_cache_put(module->cache, address, lines);
    }
    // The file that stands in for the recorded one may be a stripped copy, and know less than the cache.
    cache_result cached = CACHE_MISS;
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(source_line));
    if (module->problem && (!lines->len || !g_array_index(lines, source_line, 0).file))
        cached = name_cache_get(module->cache, address, kept);
    if (cached != CACHE_MISS)
        g_array_append_vals(g_array_set_size(lines, 0), kept->data, kept->len);
    module->status.has_old_names |= cached == CACHE_OLD_HIT;
    if (!lines->len)
        module->status.problem = module->problem;
    else if (module->symbols && !g_array_index(lines, source_line, 0).file)
        module->status.flaw = module_symbols_flaw(module->symbols);
    return module->status.path;
}

static named_place *find_or_name(call_namer *namer, trace_place place) {
    named_place *named = g_hash_table_lookup(namer->places, &place);
    if (named)
        return named;
    g_autoptr(GArray) lines = g_array_new(FALSE, TRUE, sizeof(source_line));
    uint64_t offset = MAX(place.offset, 1) - 1;
    const char *module = look_up(namer, place.module, offset, lines);
    g_array_set_size(lines, MAX(lines->len, 1));

    named = g_malloc(sizeof *named + lines->len * sizeof(call));
    named->place = place;
    named->count = lines->len;
    for (unsigned i = 0; i < lines->len; i++) {
        named->calls[i] = (call){g_array_index(lines, source_line, i), module, offset, ROLE_CALLER,
                                 place.module != TRACE_NO_MODULE && namer->modules[place.module].is_foreign};
        named->calls[i].role = role_of_call(&named->calls[i], namer->wrappers);
        if (place.module == 0 && named->calls[i].role == ROLE_DRIVER) // the executable, whatever its name
            named->calls[i].role = ROLE_CALLER;
    }
    g_hash_table_add(namer->places, named);
    return named;
}

named_place *call_namer_name(call_namer *namer, trace_place place) {
    named_place **recent = &namer->recent[hash_place(&place) * 0x9e3779b9U >> (32 - RECENT_BITS)];
    if (!*recent || !is_same_place(*recent, &place))
        *recent = find_or_name(namer, place);
    return *recent;
}

module_status call_namer_status(const call_namer *namer, uint32_t module) {
    return namer->modules[module].status;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_system_module(const char *path) {
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]))
            return !g_str_has_prefix(path, "/usr/local/");
    return is_vendors_module(path);
}

bool is_vendors_module(const char *path) {
    return (*path && g_ascii_strncasecmp(path + 1, ":/windows/", strlen(":/windows/")) == 0) ||
           g_str_has_prefix(path, "/System/") ||
           (g_str_has_prefix(path, "/usr/lib/") &&
            (g_str_has_suffix(path, ".dylib") || g_str_has_suffix(path, "/dyld")));
}

static const char *address_of(const call *which) {
    g_autofree char *text = g_strdup_printf("%s+0x%" PRIx64, base_name(which->module), which->offset);
    return g_intern_string(text);
}

const char *call_name(const call *which) {
    return which->source.function ? which->source.function : address_of(which);
}

const char *call_source(const call *which) {
    if (which->source.file && !which->source.line)
        return g_intern_string(base_name(which->source.file));
    if (!which->source.file)
        return which->source.function && *which->module ? address_of(which) : "";
    g_autofree char *text = g_strdup_printf("%s:%u", base_name(which->source.file), which->source.line);
    return g_intern_string(text);
}
