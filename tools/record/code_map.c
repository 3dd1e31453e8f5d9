#include "code_map.h"

#include "symbols/elf_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// ---- Modules ---------------------------------------------------------------------------------------------

static void free_module(void *item) {
    mapped_module *module = item;
    if (module->tables)
        dwarf_cfi_end(module->tables);
    elf_end(module->file);
    g_free(module);
}

void code_map_init(code_map *map) {
    *map = (code_map){.modules = g_ptr_array_new_with_free_func(free_module)};
    number_map_init(&map->rules);
}

void code_map_destroy(code_map *map) {
    g_ptr_array_unref(map->modules);
    number_map_destroy(&map->rules);
}

static const module_message *module_at(const code_map *map, unsigned index) {
    return &((const mapped_module *)map->modules->pdata[index])->description.body.module;
}

// The index of the first module that ends above the address.
static unsigned first_above(const code_map *map, uint64_t address) {
    unsigned low = 0;
    for (unsigned high = map->modules->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (module_at(map, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mapped_module *code_map_find(const code_map *map, uint64_t address) {
    unsigned index = first_above(map, address);
    return index < map->modules->len && module_at(map, index)->start <= address ? map->modules->pdata[index]
                                                                                : NULL;
}

void code_map_add(code_map *map, const message *described) {
    const module_message *sent = &described->body.module;
    if (described->size <= offsetof(module_message, path) || sent->start >= sent->end)
        return;
    unsigned index = first_above(map, sent->start);
    while (index < map->modules->len && module_at(map, index)->start < sent->end)
        g_ptr_array_remove_index(map->modules, index);
    mapped_module *added = g_new0(mapped_module, 1);
    memcpy(&added->description, described, offsetof(message, body) + described->size);
    added->description.kind = MESSAGE_MODULE;
    added->description.body.module.path[sizeof sent->path - 1] = '\0';
    added->is_transcribed = described->kind == MESSAGE_MODULE;
    g_ptr_array_insert(map->modules, (int)index, added);
    map->changes++;
    number_map_destroy(&map->rules);
    number_map_init(&map->rules);
}

static bool is_same_build(Elf *file, const module_message *module) {
    g_autofree char *found = elf_build_id(file), *loaded = build_id_of(module);
    return strcmp(found, loaded) == 0;
}

char *build_id_of(const module_message *module) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(module->build_id_size, sizeof module->build_id); i++)
        g_string_append_printf(text, "%02x", module->build_id[i]);
    return g_string_free(text, FALSE);
}

// The tables are read, not mapped: a game may copy a new build over the file.
static Dwarf_CFI *tables_of(mapped_module *module) {
    const module_message *described = &module->description.body.module;
    bool may_open = !module->has_tried_file && g_file_test(described->path, G_FILE_TEST_IS_REGULAR);
    module->has_tried_file = true;
    int descriptor = may_open ? open(described->path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return module->tables;
    elf_version(EV_CURRENT);
    module->file = elf_begin(descriptor, ELF_C_READ, NULL);
    if (module->file && is_same_build(module->file, described))
        module->tables = dwarf_getcfi_elf(module->file);
    elf_cntl(module->file, ELF_C_FDDONE);
    close(descriptor);
    return module->tables;
}

// ---- Unwinding -------------------------------------------------------------------------------------------

// The registers, as DWARF numbers them. AArch64 may keep a signature above the bits of a return address.
#ifdef __aarch64__
enum { BP = 29, SP = 31, RETURN_ADDRESS = 30, HAS_LINK_REGISTER = true, ADDRESS_BITS = 48 };
#else
enum { BP = 6, SP = 7, RETURN_ADDRESS = 16, HAS_LINK_REGISTER = false, ADDRESS_BITS = 57 };
#endif
enum { WORD = 8 };

// The CFA is the caller's stack pointer. Distances are in words.
typedef union {
    uint32_t bits;
    struct {
        bool can_follow : 1, is_from_bp : 1;
        uint8_t return_depth; // as bp_depth
        uint8_t cfa;          // above sp or bp
        uint8_t bp_depth;     // the caller's bp is this far below the CFA; 0 if it is still in the register
    };
} frame_rule;

// How many words below the CFA the register is saved; 0 if it is not.
static uint8_t depth_of(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *steps;
    size_t count;
    bool is_saved = dwarf_frame_register(frame, number, room, &steps, &count) == 0 && count == 2 &&
                    steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst;
    return is_saved && -steps[1].number / WORD <= UINT8_MAX ? (uint8_t)(-steps[1].number / WORD) : 0;
}

static frame_rule read_rule(mapped_module *module, uint64_t address) {
    Dwarf_CFI *tables = module ? tables_of(module) : NULL;
    Dwarf_Frame *frame;
    frame_rule rule = {0};
    if (!tables || dwarf_cfi_addrframe(tables, address - module->description.body.module.bias, &frame) != 0)
        return rule;
    Dwarf_Op *cfa;
    size_t count;
    if (dwarf_frame_cfa(frame, &cfa, &count) == 0 && count == 1 && cfa->atom == DW_OP_bregx &&
        (cfa->number == SP || cfa->number == BP) && cfa->number2 / WORD <= UINT8_MAX) {
        rule.return_depth = depth_of(frame, RETURN_ADDRESS);
        rule.can_follow = HAS_LINK_REGISTER || rule.return_depth == 1;
        rule.is_from_bp = cfa->number == BP;
        rule.cfa = (uint8_t)(cfa->number2 / WORD);
        rule.bp_depth = depth_of(frame, BP);
    }
    free(frame);
    return rule;
}

static frame_rule rule_for(code_map *map, uint64_t return_address) {
    const number_slot *known = number_map_find(&map->rules, return_address);
    if (known->key)
        return (frame_rule){known->number};
    frame_rule rule = read_rule(code_map_find(map, return_address - 1), return_address - 1);
    number_map_set(&map->rules, return_address, rule.bits);
    return rule;
}

// Leaves `word` as it is if the address is not among those that came with the fault.
static bool read_word(const page_fault *fault, uint64_t address, uint64_t *word) {
    uint64_t index = (address - fault->sp) / WORD;
    if (index < fault->word_count)
        *word = fault->words[index];
    return index < fault->word_count;
}

unsigned code_map_unwind(code_map *map, const page_fault *fault, uint64_t addresses[FAULT_STACK_WORDS + 1]) {
    uint64_t address = fault->ip + 1, sp = fault->sp, bp = fault->bp;
    unsigned depth = 0;
    while (address && depth <= FAULT_STACK_WORDS) {
        addresses[depth++] = address;
        frame_rule rule = rule_for(map, address);
        uint64_t cfa = (rule.is_from_bp ? bp : sp) + (uint64_t)rule.cfa * WORD;
        if (rule.can_follow && !rule.return_depth && depth == 1)
            address = fault->link;
        else if (!rule.return_depth || !rule.can_follow || cfa <= sp ||
                 !read_word(fault, cfa - (uint64_t)rule.return_depth * WORD, &address))
            break;
        address &= (UINT64_C(1) << ADDRESS_BITS) - 1;
        if (rule.bp_depth)
            read_word(fault, cfa - (uint64_t)rule.bp_depth * WORD, &bp);
        sp = cfa;
    }
    return depth;
}
