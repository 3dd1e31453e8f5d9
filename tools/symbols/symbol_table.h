// A module's function symbols, by address.
#ifndef NEAP_TOOLS_SYMBOL_TABLE_H
#define NEAP_TOOLS_SYMBOL_TABLE_H

#include "symbols/debug_info.h"

#include <elfutils/libdwfl.h>
#include <stdbool.h>

/// What the symbols say of the function at an address.
typedef struct {
    uint64_t start;
    const char *name; ///< as intern_function gives it; NULL if no symbol's size reaches the address
    bool is_mangled;
    bool is_folded; ///< several functions share this code, and `name` lists them with FOLDED_SEPARATOR
} symbol_match;

typedef struct symbol_table symbol_table;

/// It lasts no longer than the module.
symbol_table *symbol_table_new(Dwfl_Module *module, bool has_debug_info);
void symbol_table_free(symbol_table *table);
unsigned symbol_table_size(const symbol_table *table);

/// `debug` may be NULL.
symbol_match symbol_table_find(const symbol_table *table, uint64_t address, debug_info *debug);

#endif
