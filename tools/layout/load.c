#include "layout/load.h"

#include "common/terminal.h"
#include "layout/binary.h"
#include "layout/reader.h"

#include <string.h>
#include <unistd.h>

// A line on a terminal that counts, once the work has taken half a second.
typedef struct {
    const char *stage;
    gint64 next_time;
    size_t done;
    bool is_wanted, is_shown;
} progress;

static void advance(void *context) {
    progress *meter = context;
    meter->done++;
    if (!meter->is_wanted || g_get_monotonic_time() < meter->next_time)
        return;
    fprintf(stderr, "\r\033[K%s: %zu", meter->stage, meter->done);
    meter->next_time = g_get_monotonic_time() + G_USEC_PER_SEC / 10;
    meter->is_shown = true;
}

static void begin_stage(progress *meter, const char *stage) {
    meter->stage = stage;
    meter->done = 0;
}

// Without "." and "..". A relative path, as -ffile-prefix-map leaves it, stays relative.
static char *tidy_path(const char *directory, const char *name) {
    g_autofree char *whole =
        directory && !g_path_is_absolute(name) ? g_build_filename(directory, name, NULL) : g_strdup(name);
    g_autofree char *tidy = g_canonicalize_filename(whole, "/");
    return g_strdup(tidy + !g_path_is_absolute(whole));
}

// dwarf_decl_file takes file 0 for none, but since DWARF 5 it is the unit's own.
static char *source_file(reader *from, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    const char *name = dwarf_filesrc(files, index, NULL, NULL),
               *directory = dialect_of(from, &unit)->directory;
    if (!name)
        return NULL;
    // libdw has already put the directory before a name that lies directly in it.
    bool is_joined = directory && g_str_has_prefix(name, directory) && name[strlen(directory)] == '/';
    return tidy_path(is_joined ? NULL : directory, name);
}

static bool is_system_file(const char *file) {
    static const char *const folders[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                          "/usr/lib64/",   "/include/c++/",       "/lib/gcc/",
                                          "/lib/clang/",   "<built-in>"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    return false;
}

// A program that uses neap, in whichever form, cannot reorder its types.
static bool is_from_neap(const char *name, const char *file) {
    return g_str_has_prefix(name, "neap_") || g_str_has_prefix(name, "neap::") ||
           (file && g_str_has_suffix(file, "/neap.c"));
}

// A lambda's closure or a coroutine's frame, whose members no one can reorder.
static bool is_made_up(reader *from, record *type) {
    if (dwarf_hasattr(&type->die, DW_AT_artificial) || g_str_has_suffix(type->name, ".Frame"))
        return true;
    if (!type->is_cpp || type->own_name)
        return false;
    FOR_EACH_CHILD (from, child, &type->die) {
        const char *name = dwarf_diename(&child);
        if (name && (g_str_has_prefix(name, "operator()") || strstr(name, "<lambda")))
            return true;
    }
    // clang leaves out the call operator, but gives each capture the line of its use and the closure a
    // function.
    entry *outer = entry_of(from, &type->die)->parent;
    return dwarf_tag(&type->die) == DW_TAG_class_type && (!outer || !is_record_tag(dwarf_tag(&outer->die)));
}

static void describe(reader *from, record *type) {
    g_autofree char *file = source_file(from, &type->die);
    type->file = file ? catalog_printable(from->types, file) : NULL;
    bool is_built_in = g_str_has_suffix(type->name, "__va_list_tag") || strcmp(type->name, "__va_list") == 0;
    type->is_own = !(file && is_system_file(file)) && !is_built_in && !is_from_neap(type->name, file) &&
                   !is_made_up(from, type);
    if (!from->is_brief || !record_is_dense(type))
        spell_record(from, type);
}

static void add_alias(reader *from, entry *alias) {
    Dwarf_Die target = alias->die;
    if (alias->parent && is_record_tag(dwarf_tag(&alias->parent->die)))
        return;
    for (int steps = 0; dwarf_tag(&target) == DW_TAG_typedef || is_qualifier_tag(dwarf_tag(&target)); steps++)
        if (steps == MAX_DEPTH || !type_of(from, &target, &target))
            return;
    record *type = is_record_tag(dwarf_tag(&target)) ? measure_record(from, entry_of(from, &target)) : NULL;
    const char *name = type ? qualified_name(from, alias) : NULL;
    if (type && name != type->name && !g_ptr_array_find(type->aliases, name, NULL))
        g_ptr_array_add(type->aliases, (gpointer)name);
}

static void read_types(reader *from, const binary *file, progress *meter) {
    begin_stage(meter, "Reading units");
    for (size_t i = 0; i < file->dwarfs->len; i++)
        index_dwarf(from, file->dwarfs->pdata[i], advance, meter);
    index_finish(from);
    if (!from->has_types && from->other_language)
        binary_refuse(&from->error, "it is written in %s. `neap layout` reads only C and C++ types.",
                      from->other_language);
    if (!from->has_types)
        binary_refuse(&from->error,
                      "its debug information has no C or C++ types. Build it with -g, not with -g1 "
                      "or -gline-tables-only.");

    size_t first_new = from->types->records->len;
    begin_stage(meter, "Measuring types");
    for (size_t i = 0; i < from->records->len && !from->error; i++, advance(meter))
        measure_record(from, from->records->pdata[i]);
    for (size_t i = 0; i < from->typedefs->len && !from->error; i++)
        add_alias(from, from->typedefs->pdata[i]);
    begin_stage(meter, "Describing types");
    for (size_t i = first_new; i < from->types->records->len && !from->error; i++, advance(meter))
        describe(from, from->types->records->pdata[i]);
}

// Returns the language of a unit that was left out, or NULL.
static const char *read_binary(catalog *types, const binary *file, bool is_brief, GError **error) {
    g_autoptr(GHashTable) dialects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) definitions = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    g_autoptr(GPtrArray) typedefs = g_ptr_array_new();
    g_autoptr(GPtrArray) spare_drafts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    reader from = {.types = types,
                   .dialects = dialects,
                   .entries = entries,
                   .definitions = definitions,
                   .blocks = blocks,
                   .records = records,
                   .typedefs = typedefs,
                   .spare_drafts = spare_drafts,
                   .is_brief = is_brief};
    progress meter = {.next_time = g_get_monotonic_time() + G_USEC_PER_SEC / 2,
                      .is_wanted = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
    read_types(&from, file, &meter);
    if (meter.is_shown)
        fputs("\r\033[K", stderr);
    g_free(from.shapes);
    *error = from.error;
    return from.other_language;
}

bool load_binary(catalog *types, const char *path, bool is_brief) {
    g_autoptr(GError) error = NULL;
    g_autoptr(binary) file = binary_open(path, &error);
    const char *other_language = file ? read_binary(types, file, is_brief, &error) : NULL;
    const char *name = catalog_printable(types, path);
    if (error)
        complain("%s: %s", name, catalog_printable(types, error->message));
    else if (file && file->without)
        complain("%s: left out %u of its %u objects, which have no debug information.", name, file->without,
                 file->without + file->dwarfs->len);
    if (!error && other_language)
        complain("%s: left out what is written in %s. `neap layout` reads only C and C++ types.", name,
                 other_language);
    return !error;
}
