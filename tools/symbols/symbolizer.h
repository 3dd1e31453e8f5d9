// Names addresses in a module of Windows or macOS, which elfutils cannot read. One process of llvm-symbolizer
// answers for all of a module's addresses.
#ifndef NEAP_TOOLS_SYMBOLIZER_H
#define NEAP_TOOLS_SYMBOLIZER_H

#include "symbols/symbols.h"

typedef struct symbolizer symbolizer;

/// Takes the best of `paths`, which end with NULL, among those of the build `identity`. NULL if none is a PE
/// image, a PDB or a Mach-O file of that build.
symbolizer *symbolizer_open(const char *const *paths, const char *identity);
void symbolizer_close(symbolizer *names);

/// As module_symbols_describe and module_symbols_flaw.
void symbolizer_describe(symbolizer *names, uint64_t address, GArray *lines);
const char *symbolizer_flaw(const symbolizer *names);

#endif
