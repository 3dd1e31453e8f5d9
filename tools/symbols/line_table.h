// One unit's table of source lines.
//
// A linker that discards a function leaves its lines in the table, at addresses from 0 up, where they lie
// among those of the real code. libdw sorts all rows into one list, in which the two cannot be told apart. So
// the table is decoded here, a sequence of rows at a time.
#ifndef NEAP_TOOLS_LINE_TABLE_H
#define NEAP_TOOLS_LINE_TABLE_H

#include "symbols/spans.h"

#include <libelf.h>

typedef struct {
    uint64_t address;
    uint32_t file; ///< an index for dwarf_filesrc
    uint32_t line; ///< 0 for code that belongs to no one line
} line_row;

typedef struct line_table line_table;

/// Reads the little-endian table at `offset` in .debug_line, up to any damage. It leaves out the sequences
/// that do not lie within `code`. `section` may be NULL.
line_table *line_table_new(const Elf_Data *section, uint64_t offset, span code);
void line_table_free(line_table *table);

/// NULL if no sequence holds the address.
const line_row *line_table_find(const line_table *table, uint64_t address);

#endif
