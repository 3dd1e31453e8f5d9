// Finds binaries and debug files by what they are, whatever they are now called.
#ifndef NEAP_TOOLS_FILE_INDEX_H
#define NEAP_TOOLS_FILE_INDEX_H

#include "trace/trace.h"

#include <glib.h>

/// What tells the module from other builds: its build id, or else its fingerprint. Empty if it has neither.
const char *module_identity(trace_module module);

/// The same for a file. NULL if it is no linked ELF file. Free it with g_free.
char *file_identity(const char *path);

typedef struct file_index file_index;

file_index *file_index_new(void);
void file_index_free(file_index *index);

/// Adds a file, or the files in a folder and up to `depth` folders below it. A bundle of macOS counts as a
/// file. It follows no link to a folder, and reads none twice.
void file_index_add(file_index *index, const char *path, unsigned depth);

/// The paths of the files with that identity or that name, ending with NULL. They last as long as the index;
/// the list, until the next file_index_add.
const char *const *file_index_find(const file_index *index, const char *key);

#endif
