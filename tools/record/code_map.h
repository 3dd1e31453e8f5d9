// Knows where a process's modules lie, and follows the few words of stack that come with a page fault.
#ifndef NEAP_TOOLS_RECORD_CODE_MAP_H
#define NEAP_TOOLS_RECORD_CODE_MAP_H

#include "kernel_events.h"
#include "ring/messages.h"
#include "trace/number_map.h"

#include <elfutils/libdw.h>

typedef struct {
    message description; ///< a MESSAGE_MODULE
    bool is_transcribed;
    bool has_tried_file;
    Elf *file;
    Dwarf_CFI *tables; ///< NULL if they cannot be had
} mapped_module;

typedef struct {
    GPtrArray *modules; ///< of mapped_module, by address
    number_map rules;   ///< for getting from an address to its caller
    uint64_t changes;   ///< counts the modules that were added
} code_map;

void code_map_init(code_map *map);
void code_map_destroy(code_map *map);

/// Takes a MESSAGE_MODULE or a MESSAGE_MAPPING. The module replaces those that lay at its addresses.
void code_map_add(code_map *map, const message *described);

/// In lower-case hexadecimal; empty if it has none. Free it with g_free.
char *build_id_of(const module_message *module);

/// NULL for an address in no module.
mapped_module *code_map_find(const code_map *map, uint64_t address);

/// Gives the faulting instruction's address plus 1, and then the return addresses. Returns their number.
unsigned code_map_unwind(code_map *map, const page_fault *fault, uint64_t addresses[FAULT_STACK_WORDS + 1]);

#endif
