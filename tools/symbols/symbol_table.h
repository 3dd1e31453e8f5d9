// A module's function symbols, by address.
#ifndef NEAP_TOOLS_SYMBOL_TABLE_H
#define NEAP_TOOLS_SYMBOL_TABLE_H

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/// What the symbols say of the function at an address.
typedef struct {
    uint64_t start;
    const char *name; ///< as intern_function gives it; NULL if no symbol's size reaches the address
    bool is_mangled;
    bool is_folded; ///< several functions share this code, and `name` lists them with FOLDED_SEPARATOR
} symbol_match;

/// Free it with g_array_unref. It lasts no longer than the module.
GArray *symbol_table_read(Dwfl_Module *module);

symbol_match symbol_table_find(GArray *table, uint64_t address);

#endif
