#include "symbols/symbols.h"

#include "symbols/debug_info.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_file.h"
#include "symbols/file_index.h"
#include "symbols/symbol_table.h"
#include "symbols/symbolizer.h"
#include "trace/fingerprint.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FOLDER_DEPTH = 64 };

struct symbol_search {
    const GPtrArray *paths;
    char *home; // the executable's folder
    char *trace_folder;
    file_index *index; // NULL until it is needed
    bool may_download;
    char *debug_path; // libdwfl's list of folders in which to follow a debug link
    Dwfl_Callbacks callbacks;
};

struct module_symbols {
    symbolizer *foreign; // for a module that is no ELF file, and then the rest is unused
    Dwfl *session;
    symbol_table *functions;
    debug_info *debug; // NULL if there is none that can be trusted
    Dwarf *shared;     // dwz's file, if libdw did not find it itself
    int shared_descriptor;
    const char *flaw;
};

symbol_search *symbol_search_new(const GPtrArray *paths, const char *executable, const char *trace,
                                 bool may_download) {
    GString *debug_path = g_string_new(":.debug:/usr/lib/debug");
    for (unsigned i = 0; paths && i < paths->len; i++) {
        g_autofree char *folder = g_canonicalize_filename(paths->pdata[i], NULL);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR))
            g_string_append_printf(debug_path, ":%s", folder);
    }
    symbol_search *search = g_new(symbol_search, 1);
    *search = (symbol_search){
        .paths = paths,
        .home = g_path_get_dirname(executable),
        .trace_folder = g_path_get_dirname(trace),
        .may_download = may_download,
        .debug_path = g_string_free(debug_path, FALSE),
        .callbacks = {.find_debuginfo = find_local_debug_file, .debuginfo_path = &search->debug_path}};
    return search;
}

void symbol_search_free(symbol_search *search) {
    if (search->index)
        file_index_free(search->index);
    g_free(search->home);
    g_free(search->trace_folder);
    g_free(search->debug_path);
    g_free(search);
}

static file_index *index_of(symbol_search *search) {
    if (!search->index) {
        search->index = file_index_new();
        for (unsigned i = 0; search->paths && i < search->paths->len; i++)
            file_index_add(search->index, search->paths->pdata[i], MAX_FOLDER_DEPTH);
    }
    return search->index;
}

static bool has_shared_file(symbol_search *search, module_symbols *symbols, Dwarf *dwarf) {
    g_autofree char *build_id = missing_shared_file(dwarf);
    if (!build_id)
        return true;
    g_autofree char *path = g_strdup(*file_index_find(index_of(search), build_id));
    if (!path && search->may_download)
        path = debuginfod_fetch(build_id);
    symbols->shared_descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    symbols->shared = path ? dwarf_begin(symbols->shared_descriptor, DWARF_C_READ) : NULL;
    if (symbols->shared)
        dwarf_setalt(dwarf, symbols->shared);
    return symbols->shared != NULL;
}

// libdw decompresses these in place, and goes on without one that it cannot.
static bool has_compressed_rest(Elf *elf) {
    static const char *const needed[] = {".debug_info",     ".debug_abbrev",   ".debug_line",
                                         ".debug_str",      ".debug_line_str", ".debug_str_offsets",
                                         ".debug_rnglists", ".debug_ranges",   ".debug_addr"};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        GElf_Shdr header;
        if (gelf_getshdr(elf_find_section(elf, needed[i]), &header) && header.sh_flags & SHF_COMPRESSED)
            return true;
    }
    return false;
}

static const char *find_flaw(symbol_search *search, module_symbols *symbols, Dwfl_Module *module,
                             Dwarf *dwarf) {
    Dwarf_Addr bias;
    Elf *elf = dwarf ? dwarf_getelf(dwarf) : dwfl_module_getelf(module, &bias);
    const char *debug_file = NULL;
    GElf_Word checksum;
    dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
    if (dwarf ? has_compressed_rest(elf) : debug_file || elf_find_section(elf, ".debug_info"))
        return "its debug information cannot be read. If that is compressed with zstd, use -gz=zlib";
    if (!dwarf && dwelf_elf_gnu_debuglink(elf, &checksum))
        return "its separate debug file is missing or from another build. --debug-dir DIR says where it is";
    if (dwarf && elf_find_section(elf, ".debug_sup"))
        return "a part of its debug information is in a DWARF 5 supplementary file. Run dwz without "
               "--dwarf-5";
    if (dwarf && !has_shared_file(search, symbols, dwarf))
        return "the file that dwz shares with it is missing or from another build. --debug-dir DIR says "
               "where "
               "it is";
    return NULL;
}

static module_symbols *open_file(symbol_search *search, const char *path, bool wants_lines) {
    Dwfl *session = dwfl_begin(&search->callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    Dwarf_Addr bias;
    if (!module || !dwfl_module_getelf(module, &bias)) {
        dwfl_end(session);
        return NULL;
    }
    module_symbols *symbols = g_new(module_symbols, 1);
    *symbols = (module_symbols){.session = session, .shared_descriptor = -1};
    Dwarf *dwarf = wants_lines ? dwfl_module_getdwarf(module, &bias) : NULL;
    symbols->flaw = wants_lines ? find_flaw(search, symbols, module, dwarf) : NULL;
    symbols->debug = dwarf && !symbols->flaw ? debug_info_new(dwarf, bias) : NULL;
    symbols->functions = symbol_table_new(module, symbols->debug != NULL);
    return symbols;
}

void module_symbols_close(module_symbols *symbols) {
    if (!symbols)
        return;
    if (symbols->foreign) {
        symbolizer_close(symbols->foreign);
        g_free(symbols);
        return;
    }
    if (symbols->debug)
        debug_info_free(symbols->debug);
    symbol_table_free(symbols->functions);
    dwfl_end(symbols->session);
    dwarf_end(symbols->shared);
    if (symbols->shared_descriptor >= 0)
        close(symbols->shared_descriptor);
    g_free(symbols);
}

static bool has_lines(const module_symbols *symbols) {
    return symbols && symbols->debug;
}

// Returns the one of `best` and the file at `path` that knows more, and closes the other.
static module_symbols *try_file(symbol_search *search, module_symbols *best, const char *path) {
    module_symbols *other = path && !has_lines(best) ? open_file(search, path, true) : NULL;
    bool is_better = other && (!best || other->debug ||
                               symbol_table_size(other->functions) > symbol_table_size(best->functions));
    module_symbols_close(is_better ? best : other);
    return is_better ? other : best;
}

static bool has_drive(const char *path) {
    return g_ascii_isalpha(path[0]) && path[1] == ':' && path[2] == '/';
}

bool is_file_path(const char *path) {
    return g_path_is_absolute(path) || has_drive(path);
}

static module_symbols *open_foreign_file(symbol_search *search, const char *identity) {
    symbolizer *foreign = symbolizer_open(file_index_find(index_of(search), identity), identity);
    module_symbols *symbols = foreign ? g_new0(module_symbols, 1) : NULL;
    if (symbols)
        symbols->foreign = foreign;
    return symbols;
}

static const char *check_recorded_file(trace_module module) {
    if (has_drive(module.path))
        return "is not beside the trace";
    if (!g_file_test(module.path, G_FILE_TEST_IS_REGULAR))
        return "is gone";
    g_autofree char *found =
        *module.fingerprint ? fingerprint_of_file(module.path) : file_identity(module.path);
    if (!found)
        return "cannot be read";
    const char *wanted = module_identity(module);
    return !*wanted || strcmp(found, wanted) == 0 ? NULL : "has been rebuilt since the recording";
}

module_symbols *module_symbols_open(symbol_search *search, trace_module module, const char **problem) {
    const char *identity = module_identity(module);
    *problem = check_recorded_file(module);
    // Every stack passes through glibc. Nobody acts on its lines, and they take long to unpack.
    bool wants_lines = !g_str_has_suffix(module.path, "/libc.so.6") && !strstr(module.path, "/ld-linux");
    module_symbols *best = *problem ? NULL : open_file(search, module.path, wants_lines);
    if (has_lines(best) || (best && (!*identity || !wants_lines)) || !is_file_path(module.path))
        return best;

    // A game that reloads a library often loads a copy, and removes that.
    g_autofree char *folder = g_path_get_dirname(module.path), *name = g_path_get_basename(module.path);
    if (!best && *identity) {
        file_index_add(index_of(search), folder, 0);
        file_index_add(index_of(search), search->home, 0);
    }
    if (!best)
        file_index_add(index_of(search), search->trace_folder, 0);
    module_symbols *foreign = best ? NULL : open_foreign_file(search, identity);
    if (foreign)
        return foreign;
    for (const char *const *path = file_index_find(index_of(search), *identity ? identity : name); *path;
         path++)
        best = try_file(search, best, *path);
    if (!has_lines(best) && *module.build_id && search->may_download && !has_drive(module.path)) {
        g_autofree char *fetched = debuginfod_fetch(module.build_id);
        best = try_file(search, best, fetched);
    }
    if (!best && !*problem)
        *problem = "cannot be read";
    else if (!best && has_drive(module.path) && *file_index_find(index_of(search), name))
        *problem = "is here only from another build";
    return best;
}

void module_symbols_describe(module_symbols *symbols, uint64_t address, GArray *lines) {
    if (symbols->foreign) {
        symbolizer_describe(symbols->foreign, address, lines);
        return;
    }
    unsigned first = lines->len;
    symbol_match symbol = symbol_table_find(symbols->functions, address, symbols->debug);
    if (symbols->debug && !symbol.is_folded &&
        !debug_info_describe(symbols->debug, address, symbol.start, lines))
        symbols->flaw = "its .dwo files are missing or from another build. Put them back (a .dwp file will "
                        "not do), or build without -gsplit-dwarf";
    if (lines->len == first)
        g_array_append_vals(lines, &(source_line){0}, 1);
    // DWARF leaves the scope out of the name of a C++ function with internal linkage; its symbol has it.
    source_line *outermost = &g_array_index(lines, source_line, lines->len - 1);
    if (symbol.name && (!outermost->function || symbol.is_mangled))
        outermost->function = symbol.name;
}

const char *module_symbols_flaw(const module_symbols *symbols) {
    return symbols->foreign ? symbolizer_flaw(symbols->foreign) : symbols->flaw;
}
