// Turns addresses in one executable or shared library into functions, files and lines.
#ifndef NEAP_TOOLS_SYMBOLS_H
#define NEAP_TOOLS_SYMBOLS_H

#include "trace/trace.h"

#include <glib.h>

/// The strings are printable and interned, as names.h describes.
typedef struct {
    const char *function; ///< NULL if unknown
    const char *file;     ///< NULL if unknown
    unsigned line;        ///< 0 if unknown
} source_line;

/// Where to look for a module's file and its debug information, besides the usual places.
typedef struct symbol_search symbol_search;

/// `paths` are folders, with all below them, and files; it may be NULL, and outlasts the search. They are
/// read when first needed. `executable` is the recorded program's path, and `trace` that of its trace.
symbol_search *symbol_search_new(const GPtrArray *paths, const char *executable, const char *trace,
                                 bool may_download);
void symbol_search_free(symbol_search *search);

/// Whether a module's path names a file, on any system: "/games/a" or "C:/games/a.exe", but not the vDSO.
bool is_file_path(const char *path);

typedef struct module_symbols module_symbols;

/// Opens the best file of the very build that was recorded; NULL if there is none. `*problem` says what has
/// become of the file at the recorded path, and is NULL if that is still the one. A module without an
/// identity is taken on trust, by its name.
module_symbols *module_symbols_open(symbol_search *search, trace_module module, const char **problem);
void module_symbols_close(module_symbols *symbols);

/// Appends to `lines` at least one source_line for the instruction at `address`, as the file itself numbers
/// them: the innermost inlined function first, then each that it was inlined into.
void module_symbols_describe(module_symbols *symbols, uint64_t address, GArray *lines);

/// Why debug information that it was built with could not be used, and the way out; or NULL.
const char *module_symbols_flaw(const module_symbols *symbols);

#endif
