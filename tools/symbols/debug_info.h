// Looks addresses up in DWARF. It indexes units and functions itself: libdw's own look-ups need
// .debug_aranges, which clang does not write, and walk a whole unit for each address.
#ifndef NEAP_TOOLS_DEBUG_INFO_H
#define NEAP_TOOLS_DEBUG_INFO_H

#include "symbols/symbols.h"

#include <elfutils/libdw.h>

typedef struct debug_info debug_info;

/// `bias` is how far the module's addresses lie above those in `dwarf`.
debug_info *debug_info_new(Dwarf *dwarf, uint64_t bias);
void debug_info_free(debug_info *info);

/// As module_symbols_describe, but appends nothing for an address outside every unit. `entry` is where the
/// symbols say that its function starts, or 0. False, with nothing appended, if the unit's .dwo file is
/// missing.
bool debug_info_describe(debug_info *info, uint64_t address, uint64_t entry, GArray *lines);

/// Whether the function at `from`, which only jumps to `to`, is what gcc leaves of one that it folded into
/// that. Unlike a tail call in the source, it has no code in the debug information.
bool debug_info_shows_folding(debug_info *info, uint64_t from, uint64_t to);

#endif
