// What is asked of an ELF file, and of the separate files that hold its debug information.
#ifndef NEAP_TOOLS_ELF_FILE_H
#define NEAP_TOOLS_ELF_FILE_H

#include "symbols/spans.h"

#include <elfutils/libdwfl.h>

/// The section of that name, if it has contents. ".debug_info" also finds ".zdebug_info".
Elf_Scn *elf_find_section(Elf *elf, const char *name);

/// From the start of the first section of code to the end of the last.
span elf_code_span(Elf *elf);

/// In lower-case hexadecimal; empty if there is none. Free it with g_free.
char *elf_build_id(Elf *elf);

/// The build id of the file to which dwz moved a part of `dwarf`, or NULL if there is no such part or if
/// libdw has found that very file. libdw itself takes any file of the right name. Free it with g_free.
char *missing_shared_file(Dwarf *dwarf);

/// libdwfl's search for a separate debug file, for Dwfl_Callbacks. It asks no server, and takes no file that
/// neither a build id nor a checksum vouches for.
int find_local_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                          const char *path, const char *link, GElf_Word checksum, char **found);

#endif
