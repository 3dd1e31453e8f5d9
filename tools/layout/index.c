// One walk over a binary's debug information finds the types and the scopes that they are in.
#include "layout/binary.h"
#include "layout/reader.h"

#include <gelf.h>
#include <string.h>

enum { ENTRIES_IN_BLOCK = 1024 };

bool descend(reader *from) {
    if (from->depth == MAX_DEPTH)
        binary_damaged(&from->error, "types or scopes nest without end");
    from->depth += !from->error;
    return !from->error;
}

static bool has_stepped(reader *from, int result) {
    if (result < 0)
        binary_damaged(&from->error, NULL);
    return result == 0 && !from->error;
}

bool first_child(reader *from, Dwarf_Die *parent, Dwarf_Die *child) {
    return has_stepped(from, dwarf_child(parent, child));
}

bool next_child(reader *from, Dwarf_Die *child) {
    return has_stepped(from, dwarf_siblingof(child, child));
}

static bool follow(reader *from, Dwarf_Die *die, unsigned name, Dwarf_Die *target) {
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, name, &attribute))
        return false;
    return (dwarf_formref_die(&attribute, target) && dwarf_tag(target) > 0) ||
           binary_damaged(&from->error, NULL);
}

bool resolve_signature(reader *from, Dwarf_Die *type) {
    if (dwarf_tag(type) <= 0)
        return binary_damaged(&from->error, "a reference leads nowhere");
    return !dwarf_hasattr(type, DW_AT_signature) || follow(from, type, DW_AT_signature, type);
}

bool type_of(reader *from, Dwarf_Die *die, Dwarf_Die *type) {
    return follow(from, die, DW_AT_type, type) && resolve_signature(from, type);
}

// The linker merges equal names, so the same few addresses come up in every unit.
const char *name_of(reader *from, const char *given) {
    size_t slot = (uintptr_t)given % G_N_ELEMENTS(from->names);
    if (from->names[slot].given != given) {
        from->names[slot].given = given;
        from->names[slot].kept = catalog_printable(from->types, given);
    }
    return from->names[slot].kept;
}

const dialect *dialect_of(reader *from, const Dwarf_Die *die) {
    static const dialect unlisted = {.pointer_size = 8};
    if (from->latest.unit != die->cu || !from->latest.found) {
        from->latest.unit = die->cu;
        from->latest.found = g_hash_table_lookup(from->dialects, die->cu);
    }
    return from->latest.found ? from->latest.found : &unlisted;
}

entry *entry_of(reader *from, Dwarf_Die *die) {
    entry *found = g_hash_table_lookup(from->entries, die->addr);
    if (!found) {
        size_t place = g_hash_table_size(from->entries) % ENTRIES_IN_BLOCK;
        if (place == 0)
            g_ptr_array_add(from->blocks, g_new(entry, ENTRIES_IN_BLOCK));
        found = (entry *)from->blocks->pdata[from->blocks->len - 1] + place;
        *found = (entry){.die = *die, .is_cpp = dialect_of(from, die)->is_cpp};
        g_hash_table_insert(from->entries, die->addr, found);
    }
    return found;
}

// A scope on the way down. Most are functions that hold no type, so it gets an entry only when one turns up.
typedef struct scope {
    Dwarf_Die *die;
    const struct scope *outer;
} scope;

static entry *enter(reader *from, const scope *inner) {
    if (!inner)
        return NULL;
    entry *made = entry_of(from, inner->die);
    if (!made->parent)
        made->parent = enter(from, inner->outer);
    return made;
}

static void index_unit(reader *from, Dwarf_Die *unit, dialect inherited);

// In C, gcc puts a type that is defined inside a struct beside it. That spares a walk over every member.
static bool may_nest_types(const dialect *unit) {
    return unit->is_cpp || !unit->is_gcc;
}

static void index_children(reader *from, Dwarf_Die *parent, const scope *outer) {
    if (!descend(from))
        return;
    FOR_EACH_CHILD (from, child, parent) {
        int tag = dwarf_tag(&child);
        scope inner = {&child, outer};
        Dwarf_Die imported;
        if (is_record_tag(tag)) {
            entry *found = enter(from, &inner);
            if (dwarf_hasattr(&child, DW_AT_byte_size) && !dwarf_hasattr(&child, DW_AT_declaration))
                g_ptr_array_add(from->records, found);
            if (may_nest_types(dialect_of(from, &child)))
                index_children(from, &child, &inner);
        } else if (tag == DW_TAG_typedef) {
            g_ptr_array_add(from->typedefs, enter(from, &inner));
        } else if (tag == DW_TAG_enumeration_type) {
            enter(from, &inner);
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram) {
            index_children(from, &child, &inner);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_module) {
            index_children(from, &child, outer);
        } else if (tag == DW_TAG_imported_unit && follow(from, &child, DW_AT_import, &imported)) {
            index_unit(from, &imported, *dialect_of(from, &child));
        }
        from->has_types |= is_record_tag(tag) || tag == DW_TAG_base_type || tag == DW_TAG_pointer_type;
    }
    from->depth--;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

typedef enum { LANGUAGE_OTHER, LANGUAGE_C, LANGUAGE_CPP } language;

static language language_of(int code) {
    // Later than libdw's header: C++17, C++20 and C++23; C17 and C23.
    static const int cpp[] = {DW_LANG_C_plus_plus,
                              DW_LANG_C_plus_plus_03,
                              DW_LANG_C_plus_plus_11,
                              DW_LANG_C_plus_plus_14,
                              DW_LANG_ObjC_plus_plus,
                              0x2a,
                              0x2b,
                              0x3a};
    static const int c[] = {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, DW_LANG_ObjC, 0x2c, 0x3e};
    for (size_t i = 0; i < G_N_ELEMENTS(cpp); i++)
        if (code == cpp[i])
            return LANGUAGE_CPP;
    for (size_t i = 0; i < G_N_ELEMENTS(c); i++)
        if (code == c[i])
            return LANGUAGE_C;
    return LANGUAGE_OTHER;
}

// The name of the unit's language, unless that is C or C++. Zig and Odin call theirs C99.
static const char *other_language(Dwarf_Die *unit) {
    static const struct {
        int code;
        const char *name;
    } names[] = {{DW_LANG_Rust, "Rust"},
                 {DW_LANG_Go, "Go"},
                 {DW_LANG_D, "D"},
                 {DW_LANG_Swift, "Swift"},
                 {DW_LANG_Ada95, "Ada"},
                 {DW_LANG_Pascal83, "Pascal"},
                 {DW_LANG_Fortran90, "Fortran"},
                 {DW_LANG_Fortran95, "Fortran"},
                 {DW_LANG_Fortran08, "Fortran"}};
    const char *producer = text_of(unit, DW_AT_producer);
    if (producer && g_str_has_prefix(producer, "zig "))
        return "Zig";
    if (producer && g_str_has_prefix(producer, "odin"))
        return "Odin";
    int code = dwarf_srclang(unit);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (code == names[i].code)
            return names[i].name;
    return code > 0 && language_of(code) == LANGUAGE_OTHER ? "another language" : NULL;
}

// The last of the two flags holds. gcc for Arm has neither, nor the attribute.
static bit_rules rules_by_flag(const char *producer, const dialect *unit) {
    if (unit->is_gcc && (unit->machine == EM_ARM || unit->machine == EM_AARCH64))
        return BIT_RULES_SYSTEM_V;
    const char *on = g_strrstr(producer, " -mms-bitfields"), *off = g_strrstr(producer, " -mno-ms-bitfields");
    if (on && (!off || on > off))
        return BIT_RULES_MICROSOFT;
    return off ? BIT_RULES_SYSTEM_V : BIT_RULES_EITHER;
}

// Type units and dwz's partial units do not say all of it, and keep the rest from a unit that does.
static dialect read_dialect(Dwarf_Die *unit, dialect found) {
    Dwarf_Half version = 0;
    dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, &found.pointer_size, NULL);
    const char *producer = text_of(unit, DW_AT_producer), *directory = text_of(unit, DW_AT_comp_dir);
    if (dwarf_srclang(unit) > 0)
        found.is_cpp = language_of(dwarf_srclang(unit)) == LANGUAGE_CPP;
    if (directory)
        found.directory = directory;
    if (producer) {
        found.is_gcc = g_str_has_prefix(producer, "GNU ");
        found.is_clang = strstr(producer, "clang") != NULL;
        found.bit_rules = rules_by_flag(producer, &found);
        found.hides_atomic = version < 5 && !found.is_cpp;
    }
    return found;
}

static void index_unit(reader *from, Dwarf_Die *unit, dialect inherited) {
    if (dwarf_srclang(unit) == DW_LANG_Mips_Assembler || g_hash_table_contains(from->dialects, unit->cu))
        return;
    const char *other = other_language(unit);
    if (other) {
        from->other_language = other;
        return;
    }
    dialect own = read_dialect(unit, inherited);
    g_hash_table_insert(from->dialects, unit->cu, g_memdup2(&own, sizeof own));
    index_children(from, unit, NULL);
}

typedef struct {
    reader *from;
    void (*tick)(void *);
    void *context;
    dialect latest;
} walk;

static void index_units(walk *state, Dwarf *dwarf);

static void index_split_unit(walk *state, Dwarf_Die *skeleton, Dwarf_Die *split) {
    if (split->cu) {
        Dwarf *dwarf = dwarf_cu_getdwarf(split->cu);
        state->latest = read_dialect(skeleton, state->latest);
        if (binary_check_whole(dwarf, &state->from->error))
            index_units(state, dwarf);
        return;
    }
    const char *name = text_of(skeleton, DW_AT_dwo_name);
    name = name ? name : text_of(skeleton, DW_AT_GNU_dwo_name);
    binary_refuse(
        &state->from->error,
        "it has split DWARF, and %s is missing, from another build, or made with -fdebug-types-section. "
        "Put the .dwo files back (a .dwp file will not do), or build without -gsplit-dwarf.",
        name ? name : "a .dwo file");
}

// Compilation units come first, since the others take their dialect from them.
static void index_units(walk *state, Dwarf *dwarf) {
    reader *from = state->from;
    for (int pass = 0; pass < 2 && descend(from); pass++, from->depth--) {
        Dwarf_CU *at = NULL;
        Dwarf_Die unit, split;
        uint8_t kind;
        while (has_stepped(from, dwarf_get_units(dwarf, at, &at, NULL, &kind, &unit, &split))) {
            bool is_compiled = kind == DW_UT_compile || kind == DW_UT_split_compile;
            if (!unit.cu || dwarf_tag(&unit) <= 0) {
                binary_damaged(&from->error, "a unit of an unknown kind");
            } else if (kind == DW_UT_skeleton && pass == 0) {
                index_split_unit(state, &unit, &split);
            } else if (kind != DW_UT_skeleton && is_compiled == (pass == 0)) {
                if (is_compiled)
                    state->latest = read_dialect(&unit, state->latest);
                index_unit(from, &unit, state->latest);
                state->tick(state->context);
            }
        }
    }
}

void index_dwarf(reader *from, Dwarf *dwarf, void (*tick)(void *), void *context) {
    GElf_Ehdr header = {0};
    gelf_getehdr(dwarf_getelf(dwarf), &header);
    dialect target = {.machine = header.e_machine, .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB};
    index_units(&(walk){from, tick, context, target}, dwarf);
}

const char *own_name(reader *from, entry *type) {
    const char *name = dwarf_diename(type->named_by ? &type->named_by->die : &type->die);
    return name ? name_of(from, name) : NULL;
}

// The entry that stands in the type's true scope, if `type` does not.
static entry *stand_in(reader *from, entry *type) {
    Dwarf_Die other;
    if (type->named_by)
        return type->named_by;
    if (follow(from, &type->die, DW_AT_specification, &other))
        return entry_of(from, &other);
    if (!dwarf_hasattr(&type->die, DW_AT_name) && follow(from, &type->die, DW_AT_signature, &other))
        return entry_of(from, &other);
    return NULL;
}

static const char *compose_name(reader *from, entry *type) {
    int tag = dwarf_tag(&type->die);
    entry *other = tag == DW_TAG_subprogram ? NULL : stand_in(from, type);
    if (other)
        return qualified_name(from, other);
    const char *name = own_name(from, type);
    // C has one scope for tags, though clang nests their entries.
    bool is_scoped = type->parent && (type->is_cpp || !name);
    if (!name)
        name = name_of(from, tag == DW_TAG_namespace ? "(anonymous namespace)" : "(unnamed)");
    if (!is_scoped && tag != DW_TAG_subprogram)
        return name;
    g_autofree char *whole =
        g_strconcat(is_scoped ? qualified_name(from, type->parent) : "", is_scoped ? "::" : "", name,
                    tag == DW_TAG_subprogram ? "()" : "", NULL);
    return catalog_text(from->types, whole);
}

const char *qualified_name(reader *from, entry *type) {
    if (!type->name && descend(from)) {
        type->name = compose_name(from, type);
        from->depth--;
    }
    return type->name ? type->name : "";
}

static bool is_inside(const entry *inner, const entry *outer) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

// In `typedef struct {...} name;` the two are in one scope. A template's `value_type` for the same struct is
// not.
static void lend_name(reader *from, entry *alias) {
    Dwarf_Die target = alias->die;
    for (int qualifiers = 0; qualifiers == 0 || is_qualifier_tag(dwarf_tag(&target)); qualifiers++)
        if (qualifiers > 4 || !type_of(from, &target, &target))
            return;
    int tag = dwarf_tag(&target);
    if ((!is_record_tag(tag) && tag != DW_TAG_enumeration_type) || dwarf_diename(&target))
        return;
    entry *unnamed = entry_of(from, &target);
    bool is_in_class = alias->parent && is_record_tag(dwarf_tag(&alias->parent->die));
    if (!unnamed->named_by && !is_inside(alias, unnamed) &&
        (!is_in_class || alias->parent == unnamed->parent))
        unnamed->named_by = alias;
}

void index_finish(reader *from) {
    for (size_t i = 0; i < from->typedefs->len; i++)
        lend_name(from, from->typedefs->pdata[i]);
    for (size_t i = 0; i < from->records->len; i++) {
        entry *type = from->records->pdata[i];
        gpointer name = (gpointer)qualified_name(from, type), earlier;
        if (!g_hash_table_lookup_extended(from->definitions, name, NULL, &earlier))
            g_hash_table_insert(from->definitions, name, type);
        else if (earlier && dwarf_bytesize(&((entry *)earlier)->die) != dwarf_bytesize(&type->die))
            g_hash_table_insert(from->definitions, name, NULL);
    }
}
