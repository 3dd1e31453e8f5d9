// A loaded ELF module, as it lies in memory.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_MODULE_H
#define NEAP_TOOLS_PRELOAD_LINUX_MODULE_H

#include "platform.h"

#include <link.h>
#include <stddef.h>

typedef struct {
    const struct link_map *map;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments, *segments_end;
    uintptr_t start, end;
    bool is_relocated;
} module;

/// The executable's first argument, as the loader has no name for it.
extern HIDDEN const char *executable_name;

/// False if its ELF header is not in memory. The module need not be relocated.
bool module_open(const struct link_map *map, module *opened);

static inline bool is_executable(const struct link_map *map) {
    return !*map->l_name;
}

/// Its file's name, without the folder.
const char *module_name(const struct link_map *map);

/// The value of an entry in the dynamic section, or 0.
uintptr_t dynamic_value(const struct link_map *map, int64_t tag);

typedef struct {
    const Elf64_Sym *begin, *end;
    const char *names;
} symbol_table;

symbol_table dynamic_symbols(const module *loaded);

typedef void relocation_visitor(const module *loaded, const Elf64_Rela *relocation, const Elf64_Sym *symbol,
                                const char *name, void *context);

/// Visits those that name a symbol.
void each_relocation(const module *loaded, relocation_visitor *visit, void *context);

/// Writes also where the module is read-only. False if the system does not allow it.
bool module_write(const module *loaded, uintptr_t address, const void *bytes, size_t size);

#endif
