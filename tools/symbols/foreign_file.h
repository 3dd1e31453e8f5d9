// Tells which build a file of Windows or macOS belongs to: a PE image, a PDB, or a Mach-O file.
#ifndef NEAP_TOOLS_FOREIGN_FILE_H
#define NEAP_TOOLS_FOREIGN_FILE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { FOREIGN_PE, FOREIGN_PDB, FOREIGN_MACH_O } foreign_format;

typedef struct {
    foreign_format format;
    char identity[41]; ///< the build id that docs/trace-format.md gives for its system
    bool has_dwarf, has_symbols;
    char pdb_name[256];    ///< the PDB that a PE image names, without its folders; or empty
    const char *processor; ///< of a Mach-O file, as LLVM names it
} foreign_file;

enum { MAX_SLICES = 4 };

/// Returns how many builds the file holds: 0 for another format, and more than 1 for a universal binary.
size_t foreign_file_read(const char *path, foreign_file found[MAX_SLICES]);

/// False unless the file holds that build.
bool foreign_file_find(const char *path, const char *identity, foreign_file *found);

#endif
