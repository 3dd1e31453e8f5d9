// Compilers and linkers fold functions with identical code into one, which then has all their symbols. Which
// of them a call meant cannot be told from its address.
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

// libdwfl's own look-up scans every symbol, and settles for the nearest.
GArray *symbol_table_read(Dwfl_Module *module) {
    GArray *table = g_array_new(FALSE, FALSE, sizeof(function_symbol));
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 ||
            section == SHN_UNDEF)
            continue;
        function_symbol function = {{address, address + symbol.st_size}, name, GELF_ST_BIND(symbol.st_info)};
        g_array_append_val(table, function);
    }
    spans_sort(table);
    return table;
}

// C libraries give a function further names, which are weak or start with an underscore. 0 is for a name that
// is neither.
static int alias_rank(const function_symbol *symbol) {
    if (is_mangled(symbol->name))
        return 0;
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

symbol_match symbol_table_find(GArray *table, uint64_t address) {
    const function_symbol *first = spans_find(table, address);
    if (!first)
        return (symbol_match){0};
    const function_symbol *best = first, *end = first,
                          *last = &g_array_index(table, function_symbol, table->len - 1);
    for (; end <= last && end->addresses.start == first->addresses.start; end++)
        if (address < end->addresses.end && alias_rank(end) < alias_rank(best))
            best = end;

    symbol_match match = {first->addresses.start, intern_function(best->name), is_mangled(best->name), false};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)match.name);
    for (const function_symbol *other = first; other < end; other++) {
        if (other == best || address >= other->addresses.end || alias_rank(other) > 0)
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
