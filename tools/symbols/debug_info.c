#include "symbols/debug_info.h"

#include "symbols/elf_file.h"
#include "symbols/line_table.h"
#include "symbols/names.h"

#include <dwarf.h>

enum { MAX_NESTING = 256 };

typedef struct {
    span addresses;
    Dwarf_Die die;
} die_span;

typedef struct {
    GArray *functions; // of die_span
    line_table *lines;
    bool lacks_split_part, is_gccs;
} unit_index;

struct debug_info {
    uint64_t bias;
    span code; // linkers move what they discard out of this, to 0, 1 or -1
    const Elf_Data *line_section;
    GArray *units;       // of die_span
    GHashTable *indices; // from a unit's DIE to a unit_index, made on first use
};

static void add_spans(const debug_info *info, GArray *spans, Dwarf_Die *die) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        die_span entry = {{start, end}, *die};
        if (span_holds(info->code, entry.addresses))
            g_array_append_val(spans, entry);
    }
}

static void add_functions(const debug_info *info, GArray *spans, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    if (depth == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            add_spans(info, spans, &die);
        add_functions(info, spans, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void free_unit_index(void *pointer) {
    unit_index *index = pointer;
    g_array_unref(index->functions);
    line_table_free(index->lines);
    g_free(index);
}

debug_info *debug_info_new(Dwarf *dwarf, uint64_t bias) {
    Elf *elf = dwarf_getelf(dwarf);
    debug_info *info = g_new(debug_info, 1);
    *info = (debug_info){.bias = bias,
                         .code = elf_code_span(elf),
                         .line_section = elf_getdata(elf_find_section(elf, ".debug_line"), NULL),
                         .units = g_array_new(FALSE, FALSE, sizeof(die_span)),
                         .indices = g_hash_table_new_full(NULL, NULL, NULL, free_unit_index)};
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_spans(info, info->units, &die);
    spans_sort(info->units);
    return info;
}

void debug_info_free(debug_info *info) {
    g_array_unref(info->units);
    g_hash_table_unref(info->indices);
    g_free(info);
}

static const unit_index *index_of(debug_info *info, Dwarf_Die *unit) {
    unit_index *index = g_hash_table_lookup(info->indices, unit->addr);
    if (index)
        return index;
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    Dwarf_Attribute attribute;
    Dwarf_Word offset = UINT64_MAX;
    dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset);

    Dwarf_Die *whole = type == DW_UT_skeleton && split.addr ? &split : unit;
    const char *producer = dwarf_formstring(dwarf_attr(whole, DW_AT_producer, &attribute));

    index = g_new(unit_index, 1);
    *index = (unit_index){.functions = g_array_new(FALSE, FALSE, sizeof(die_span)),
                          .lines = line_table_new(info->line_section, offset, info->code),
                          .lacks_split_part = type == DW_UT_skeleton && !split.addr,
                          .is_gccs = producer && g_str_has_prefix(producer, "GNU ")};
    add_functions(info, index->functions, whole, 0);
    spans_sort(index->functions);
    g_hash_table_insert(info->indices, unit->addr, index);
    return index;
}

// gold leaves a discarded function at its offset in its section, which may be that of real code. So the
// function that starts at the symbol comes first.
static const die_span *function_at(const unit_index *index, uint64_t address, uint64_t entry) {
    const die_span *function = spans_find(index->functions, entry);
    bool is_right = function && function->addresses.start == entry && address < function->addresses.end;
    return is_right ? function : spans_find(index->functions, address);
}

// Moves `scope` to its child that holds the address, if there is one.
static bool descend(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die die;
    if (dwarf_child(scope, &die) != 0)
        return false;
    while (dwarf_haspc(&die, address) != 1)
        if (dwarf_siblingof(&die, &die) != 0)
            return false;
    *scope = die;
    return true;
}

static const char *name_of(Dwarf_Die *function) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (dwarf_attr_integrate(function, names[i], &attribute))
            return intern_function(dwarf_formstring(&attribute));
    return NULL;
}

static source_line line_in(Dwarf_Die *unit, Dwarf_Word file, Dwarf_Word line) {
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (source_line){0};
    return (source_line){.file = intern_printable(dwarf_filesrc(files, file, NULL, NULL)),
                         .line = (unsigned)line};
}

static source_line line_of_call(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, line = 0;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0)
        return (source_line){0};
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    return line_in(unit, file, line);
}

bool debug_info_describe(debug_info *info, uint64_t address, uint64_t entry, GArray *lines) {
    address -= info->bias;
    die_span *unit = spans_find(info->units, address);
    if (!unit)
        return true;
    const unit_index *index = index_of(info, &unit->die);
    if (index->lacks_split_part) // the table has a line, but not whether that is an inlined function's
        return false;
    unsigned first = lines->len;
    const char *function = NULL;
    const die_span *outermost = function_at(index, address, entry - info->bias);
    if (outermost) {
        Dwarf_Die scope = outermost->die;
        function = name_of(&scope);
        for (int depth = 0; depth < MAX_NESTING && descend(&scope, address); depth++) {
            if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
                continue;
            source_line caller = line_of_call(&unit->die, &scope);
            caller.function = function;
            g_array_insert_val(lines, first, caller);
            function = name_of(&scope);
        }
    }
    const line_row *row = line_table_find(index->lines, address);
    source_line innermost = row ? line_in(&unit->die, row->file, row->line) : (source_line){0};
    innermost.function = function;
    g_array_insert_val(lines, first, innermost);
    return true;
}

bool debug_info_shows_folding(debug_info *info, uint64_t from, uint64_t to) {
    die_span *own = spans_find(info->units, from - info->bias),
             *other = spans_find(info->units, to - info->bias);
    if (!other || (own && own->die.addr != other->die.addr))
        return false;
    const unit_index *index = index_of(info, &other->die);
    return index->is_gccs && spans_find(index->functions, to - info->bias) &&
           !spans_find(index->functions, from - info->bias);
}
