// Compilers and linkers fold functions with identical code into one. That then has all their symbols, or,
// where each needs an address of its own, the others jump to it. Which of them a call meant cannot be told.
#include "symbols/symbol_table.h"

#include "symbols/names.h"
#include "symbols/spans.h"

#include <string.h>

enum { MOST_LISTED = 3 };

typedef struct {
    span addresses;
    const char *name;
    unsigned binding; // an STB_ constant
} function_symbol;

// A function that does nothing but jump.
typedef struct {
    span target;
    function_symbol from;
} jump;

struct symbol_table {
    GArray *functions, *jumps;
};

// Where a function of x86-64 jumps to, if that is all it does; otherwise 0.
static uint64_t jump_target(Dwfl_Module *module, span function) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    enum { SHORT_JUMP = 0xeb, SHORT_SIZE = 2, NEAR_JUMP = 0xe9, NEAR_SIZE = 5 };
    Dwarf_Addr offset = function.start, size = function.end - function.start, bias;
    GElf_Ehdr header;
    if (size > sizeof endbr64 + NEAR_SIZE || !gelf_getehdr(dwfl_module_getelf(module, &bias), &header) ||
        header.e_machine != EM_X86_64)
        return 0;
    const Elf_Data *section = elf_getdata(dwfl_module_address_section(module, &offset, &bias), NULL);
    if (!section || !section->d_buf || offset > section->d_size || size > section->d_size - offset)
        return 0;
    const uint8_t *code = (const uint8_t *)section->d_buf + offset;
    if (size > sizeof endbr64 && memcmp(code, endbr64, sizeof endbr64) == 0)
        code += sizeof endbr64, size -= sizeof endbr64;
    if (size == SHORT_SIZE && *code == SHORT_JUMP)
        return function.end + (uint64_t)(int8_t)code[1];
    if (size != NEAR_SIZE || *code != NEAR_JUMP)
        return 0;
    int32_t distance;
    memcpy(&distance, code + 1, sizeof distance);
    return function.end + (uint64_t)distance;
}

// libdwfl's own look-up scans every symbol, and settles for the nearest.
symbol_table *symbol_table_new(Dwfl_Module *module, bool has_debug_info) {
    symbol_table *table = g_new(symbol_table, 1);
    table->functions = g_array_new(FALSE, FALSE, sizeof(function_symbol));
    table->jumps = g_array_new(FALSE, FALSE, sizeof(jump));
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 ||
            section == SHN_UNDEF)
            continue;
        function_symbol function = {{address, address + symbol.st_size}, name, GELF_ST_BIND(symbol.st_info)};
        g_array_append_val(table->functions, function);
        uint64_t target = has_debug_info ? jump_target(module, function.addresses) : 0;
        if (target)
            g_array_append_vals(table->jumps, &(jump){{target, target + 1}, function}, 1);
    }
    spans_sort(table->functions);
    spans_sort(table->jumps);
    return table;
}

void symbol_table_free(symbol_table *table) {
    g_array_unref(table->functions);
    g_array_unref(table->jumps);
    g_free(table);
}

unsigned symbol_table_size(const symbol_table *table) {
    return table->functions->len;
}

// C libraries give a function further names, which are weak or start with an underscore. So does g++, in an
// older mangling that can no longer be read. 0 is for a name that is none of these.
static int alias_rank(const function_symbol *symbol) {
    if (is_mangled(symbol->name))
        return is_mangled(intern_function(symbol->name));
    return 2 * (*symbol->name == '_') + (symbol->binding == STB_WEAK);
}

// Of two symbols that are shown by one name: whether they are overloads, or static functions of two files.
// Otherwise they come from the same lines, as a constructor's variants and a template's instances do.
static bool are_namesakes(const function_symbol *a, const function_symbol *b) {
    if (strcmp(a->name, b->name) == 0)
        return a->binding == STB_LOCAL && b->binding == STB_LOCAL;
    return are_overloads(a->name, b->name);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *list_of(GPtrArray *names) {
    g_ptr_array_sort(names, by_text);
    g_autoptr(GString) text = g_string_new(names->pdata[0]);
    unsigned listed = names->len > MOST_LISTED ? MOST_LISTED - 1 : names->len;
    for (unsigned i = 1; i < listed; i++)
        g_string_append_printf(text, FOLDED_SEPARATOR "%s", (const char *)names->pdata[i]);
    if (listed < names->len)
        g_string_append_printf(text, FOLDED_SEPARATOR "%u others", names->len - listed);
    return g_intern_string(text->str);
}

// The symbols of the function at `address`, and of those that were folded into it.
static GPtrArray *symbols_at(const symbol_table *table, uint64_t address, debug_info *debug) {
    GPtrArray *found = g_ptr_array_new();
    function_symbol *symbol = spans_find(table->functions, address);
    if (!symbol)
        return found;
    uint64_t start = symbol->addresses.start;
    for (; symbol; symbol = spans_next_alike(table->functions, symbol))
        if (address < symbol->addresses.end)
            g_ptr_array_add(found, symbol);
    for (jump *next = debug ? spans_find(table->jumps, start) : NULL; next;
         next = spans_next_alike(table->jumps, next))
        if (debug_info_shows_folding(debug, next->from.addresses.start, start))
            g_ptr_array_add(found, &next->from);
    return found;
}

symbol_match symbol_table_find(const symbol_table *table, uint64_t address, debug_info *debug) {
    g_autoptr(GPtrArray) symbols = symbols_at(table, address, debug);
    if (symbols->len == 0)
        return (symbol_match){0};
    const function_symbol *first = symbols->pdata[0], *best = first;
    for (unsigned i = 1; i < symbols->len; i++)
        if (alias_rank(symbols->pdata[i]) < alias_rank(best))
            best = symbols->pdata[i];

    symbol_match match = {first->addresses.start, intern_function(best->name), is_mangled(best->name), false};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)match.name);
    for (unsigned i = 0; i < symbols->len; i++) {
        const function_symbol *other = symbols->pdata[i];
        if (other == best || alias_rank(other) > 0)
            continue;
        const char *name = intern_function(other->name);
        match.is_folded = match.is_folded || name != match.name || are_namesakes(best, other);
        if (!g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    if (match.is_folded && names->len == 1)
        g_ptr_array_add(names, (void *)match.name);
    if (match.is_folded)
        match.name = list_of(names);
    return match;
}
