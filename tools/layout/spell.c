// Writes members' types as C or C++. A declarator is built from the name outwards: each pointer, array or
// function on the way to the innermost type wraps what there is so far.
#include "layout/binary.h"
#include "layout/declare.h"
#include "layout/reader.h"

#include <inttypes.h>
#include <string.h>

// Unnamed types are written out at each use, so nesting can multiply them. No one would paste more than this.
enum { MAX_TEXT = 1 << 18, MAX_STEPS = 1 << 16 };

typedef struct {
    reader *from;
    record *owner;
    GHashTable *written_enums; // NULL to write every unnamed type as "{...}"
    unsigned steps;
} speller;

enum { CONST = 1, VOLATILE = 2, RESTRICT = 4, ATOMIC = 8 };

static unsigned qualifier_of(int tag) {
    return (tag == DW_TAG_const_type ? CONST : 0) | (tag == DW_TAG_volatile_type ? VOLATILE : 0) |
           (tag == DW_TAG_restrict_type ? RESTRICT : 0) | (tag == DW_TAG_atomic_type ? ATOMIC : 0);
}

static void prepend_word(GString *text, const char *word) {
    if (text->len && *text->str != '[')
        g_string_prepend_c(text, ' ');
    g_string_prepend(text, word);
}

static void prepend_qualifiers(GString *text, unsigned qualifiers) {
    static const char *const words[] = {"const", "volatile", "__restrict", "_Atomic"};
    for (size_t i = G_N_ELEMENTS(words); i-- > 0;)
        if (qualifiers >> i & 1)
            prepend_word(text, words[i]);
}

static void wrap(speller *state, Dwarf_Die *type, unsigned qualifiers, GString *text);

static void wrap_type_of(speller *state, Dwarf_Die *die, unsigned qualifiers, GString *text) {
    Dwarf_Die type;
    if (type_of(state->from, die, &type)) {
        wrap(state, &type, qualifiers, text);
    } else {
        prepend_word(text, "void");
        prepend_qualifiers(text, qualifiers);
    }
}

// The qualified name without what source cannot say: a function around the type, and anonymous namespaces.
static char *source_name(speller *state, Dwarf_Die *type) {
    entry *named = entry_of(state->from, type);
    const char *name = qualified_name(state->from, named);
    for (entry *outer = named->parent; outer; outer = outer->parent) {
        const char *prefix = qualified_name(state->from, outer);
        bool is_nameless =
            dwarf_tag(&outer->die) == DW_TAG_subprogram || g_str_has_suffix(prefix, "(unnamed)");
        if (is_nameless && g_str_has_prefix(name, prefix) && g_str_has_prefix(name + strlen(prefix), "::")) {
            name += strlen(prefix) + 2;
            break;
        }
    }
    GString *text = g_string_new(name);
    g_string_replace(text, "(anonymous namespace)::", "", 0);
    return g_string_free(text, FALSE);
}

static void wrap_pointer(speller *state, Dwarf_Die *type, unsigned qualifiers, GString *text) {
    int tag = dwarf_tag(type);
    prepend_qualifiers(text, qualifiers);
    g_string_prepend_c(text, tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type ? '*' : '&');
    if (tag == DW_TAG_rvalue_reference_type)
        g_string_prepend_c(text, '&');
    Dwarf_Attribute attribute;
    Dwarf_Die other;
    if (dwarf_formref_die(dwarf_attr(type, DW_AT_containing_type, &attribute), &other)) {
        g_autofree char *name = source_name(state, &other);
        g_string_prepend(g_string_prepend(text, "::"), name);
    }
    other = *type;
    for (int steps = 0;
         steps < 8 && type_of(state->from, &other, &other) && is_qualifier_tag(dwarf_tag(&other));)
        steps++;
    tag = dwarf_tag(&other);
    if (tag == DW_TAG_subroutine_type ||
        (tag == DW_TAG_array_type && !dwarf_hasattr(&other, DW_AT_GNU_vector)))
        g_string_append_c(g_string_prepend_c(text, '('), ')');
    wrap_type_of(state, type, 0, text);
}

static void wrap_array(speller *state, Dwarf_Die *type, unsigned qualifiers, GString *text) {
    Dwarf_Word size;
    if (dwarf_hasattr(type, DW_AT_GNU_vector) && dwarf_aggregate_size(type, &size) == 0) {
        g_autofree char *attribute = g_strdup_printf("__attribute__((vector_size(%" PRIu64 ")))", size);
        prepend_word(text, attribute);
    } else {
        FOR_EACH_CHILD (state->from, subrange, type) {
            uint64_t length = measure_dimension(&subrange);
            g_string_append_printf(text, length == UNKNOWN ? "[]" : "[%" PRIu64 "]", length);
        }
    }
    wrap_type_of(state, type, qualifiers, text);
}

// Whether a method's hidden parameter points to const.
static bool is_const_this(reader *from, Dwarf_Die *parameter) {
    Dwarf_Die type;
    return type_of(from, parameter, &type) && dwarf_peel_type(&type, &type) == 0 &&
           type_of(from, &type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

static void append_parameters(speller *state, Dwarf_Die *function, GString *text) {
    const char *separator = "";
    bool is_const = false;
    g_string_append_c(text, '(');
    FOR_EACH_CHILD (state->from, child, function) {
        g_autoptr(GString) parameter = g_string_new(NULL);
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_formal_parameter && dwarf_hasattr(&child, DW_AT_artificial))
            is_const |= is_const_this(state->from, &child);
        else if (tag == DW_TAG_formal_parameter)
            wrap_type_of(state, &child, 0, parameter);
        else if (tag == DW_TAG_unspecified_parameters && (*separator || state->owner->is_cpp))
            g_string_assign(parameter, "...");
        if (parameter->len) {
            g_string_append(g_string_append(text, separator), parameter->str);
            separator = ", ";
        }
    }
    if (!*separator && !state->owner->is_cpp && dwarf_hasattr(function, DW_AT_prototyped))
        g_string_append(text, "void");
    g_string_append(text, is_const ? ") const" : ")");
    if (dwarf_hasattr(function, DW_AT_reference) || dwarf_hasattr(function, DW_AT_rvalue_reference))
        g_string_append(text, dwarf_hasattr(function, DW_AT_reference) ? " &" : " &&");
}

// gcc calls it "complex double" and clang "complex"; neither compiles.
static char *base_type_name(speller *state, Dwarf_Die *type) {
    const char *name = dwarf_diename(type);
    name = name_of(state->from, name ? name : "?");
    if (g_str_has_prefix(name, "complex "))
        return g_strconcat("_Complex ", name + strlen("complex "), NULL);
    if (number_of(type, DW_AT_encoding, 0) == DW_ATE_complex_float && dwarf_bytesize(type) <= 16)
        return g_strdup(dwarf_bytesize(type) == 8 ? "_Complex float" : "_Complex double");
    if (number_of(type, DW_AT_encoding, 0) == DW_ATE_complex_float)
        return g_strdup("_Complex long double");
    const char *const vague[] = {"complex", "__unknown__", "_BitInt", "unsigned _BitInt", "?", NULL};
    state->owner->cannot_be_declared |= g_strv_contains(vague, name);
    return g_strdup(name);
}

static void append_enumerator(speller *state, Dwarf_Die *enumerator, GString *text) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(enumerator);
    uint64_t value = number_of(enumerator, DW_AT_const_value, 0);
    bool is_signed = dwarf_attr(enumerator, DW_AT_const_value, &attribute) && attribute.form == DW_FORM_sdata;
    g_string_append_printf(text, is_signed ? "    %s = %" PRId64 ",\n" : "    %s = %" PRIu64 ",\n",
                           name_of(state->from, name ? name : "?"), value);
}

static char *unnamed_enum(speller *state, Dwarf_Die *type) {
    g_autoptr(GString) underlying = g_string_new(NULL);
    wrap_type_of(state, type, 0, underlying);
    state->owner->cannot_be_declared |= !dwarf_hasattr(type, DW_AT_type);
    // Its constants can be declared only once.
    if (!g_hash_table_add(state->written_enums, type->addr))
        return g_strdup(underlying->str);
    GString *text = g_string_new("enum");
    if (dwarf_bytesize(type) != 4 && state->owner->is_cpp)
        g_string_append_printf(text, " : %s", underlying->str);
    else if (dwarf_bytesize(type) < 4)
        g_string_append(text, " __attribute__((packed))");
    g_string_append(text, " {\n");
    FOR_EACH_CHILD (state->from, enumerator, type)
        append_enumerator(state, &enumerator, text);
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}

static void spell_members(speller *state, record *type);

static char *unnamed_record(speller *state, Dwarf_Die *type) {
    record *owner = state->owner;
    g_autoptr(record) inner = measure_apart(state->from, entry_of(state->from, type));
    if (!inner) {
        owner->cannot_be_declared = true;
        return g_strdup("struct {...}");
    }
    spell_members(state, inner);
    state->owner = owner;
    owner->cannot_be_declared |= inner->cannot_be_declared || inner->oddity != ODDITY_NONE;
    return declare_body(inner, inner->members);
}

static const char *keyword_of(int tag) {
    if (tag == DW_TAG_enumeration_type)
        return "enum";
    return tag == DW_TAG_union_type ? "union" : "struct";
}

static char *innermost_name(speller *state, Dwarf_Die *type) {
    int tag = dwarf_tag(type);
    if (tag != DW_TAG_typedef && tag != DW_TAG_enumeration_type && !is_record_tag(tag))
        return base_type_name(state, type);
    entry *named = entry_of(state->from, type);
    if (own_name(state->from, named)) {
        g_autofree char *name = source_name(state, type);
        bool is_bare = tag == DW_TAG_typedef || state->owner->is_cpp || named->named_by;
        return is_bare ? g_steal_pointer(&name) : g_strconcat(keyword_of(tag), " ", name, NULL);
    }
    if (!state->written_enums)
        return g_strconcat(keyword_of(tag), " {...}", NULL);
    return tag == DW_TAG_enumeration_type ? unnamed_enum(state, type) : unnamed_record(state, type);
}

static void wrap(speller *state, Dwarf_Die *type, unsigned qualifiers, GString *text) {
    if (++state->steps > MAX_STEPS || text->len > MAX_TEXT || !descend(state->from)) {
        state->owner->cannot_be_declared = true;
        return;
    }
    int tag = resolve_signature(state->from, type) ? dwarf_tag(type) : DW_TAG_base_type;
    if (is_qualifier_tag(tag)) {
        wrap_type_of(state, type, qualifiers | qualifier_of(tag), text);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_ptr_to_member_type) {
        wrap_pointer(state, type, qualifiers, text);
    } else if (tag == DW_TAG_array_type) {
        wrap_array(state, type, qualifiers, text);
    } else if (tag == DW_TAG_subroutine_type) {
        append_parameters(state, type, text);
        wrap_type_of(state, type, 0, text);
    } else {
        g_autofree char *name = innermost_name(state, type);
        prepend_word(text, name);
        prepend_qualifiers(text, qualifiers);
    }
    state->from->depth--;
}

static const char *spell_declaration(speller *state, member *part) {
    g_autoptr(GString) text = g_string_new(part->name);
    wrap(state, &part->type_die, 0, text);
    if (part->unit)
        g_string_append_printf(text, " : %" PRIu64, part->bits);
    if (part->asked_align && part->kind == MEMBER_FIELD) {
        g_autofree char *alignment = g_strdup_printf(
            "%s(%" PRIu64 ")", state->owner->is_cpp ? "alignas" : "_Alignas", part->asked_align);
        prepend_word(text, alignment);
    }
    if (part->is_overlaid && part->kind == MEMBER_FIELD)
        prepend_word(text, "[[no_unique_address]]");
    // Compilers disagree about bit-fields that are aligned beyond their size.
    state->owner->cannot_be_declared |= part->unit && (part->asked_align || part->align.most > part->unit);
    return catalog_text(state->from->types, text->str);
}

static const char *spell_virtuals(speller *state) {
    g_autoptr(GString) all = g_string_new(NULL);
    FOR_EACH_CHILD (state->from, child, &state->owner->die) {
        const char *name = dwarf_tag(&child) == DW_TAG_subprogram ? dwarf_diename(&child) : NULL;
        if (!name || !number_of(&child, DW_AT_virtuality, 0))
            continue;
        g_autoptr(GString) text = g_string_new(name_of(state->from, name));
        append_parameters(state, &child, text);
        bool is_conversion = g_str_has_prefix(name, "operator ");
        if (*name != '~' && !is_conversion)
            wrap_type_of(state, &child, 0, text);
        g_string_append_printf(all, "%svirtual %s;", all->len ? "\n" : "", text->str);
    }
    state->owner->cannot_be_declared |= all->len == 0;
    return all->len ? catalog_text(state->from->types, all->str) : NULL;
}

static void spell_members(speller *state, record *type) {
    state->owner = type;
    FOR_EACH_MEMBER (part, type->members) {
        if (part->kind == MEMBER_VTABLE_POINTER)
            type->virtuals = spell_virtuals(state);
        else if (part->kind != MEMBER_VIRTUAL_BASE)
            part->declaration = spell_declaration(state, part);
    }
}

void spell_record(reader *from, record *type) {
    FOR_EACH_MEMBER (part, type->members) {
        if (part->type)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        if (part->kind != MEMBER_VTABLE_POINTER)
            wrap(&(speller){from, type, NULL, 0}, &part->type_die, 0, text);
        part->type = catalog_text(from->types, text->str);
    }
    // Only a record that may shrink is ever declared.
    if (type->oddity == ODDITY_NONE && !record_is_dense(type)) {
        g_autoptr(GHashTable) written_enums = g_hash_table_new(NULL, NULL);
        spell_members(&(speller){from, type, written_enums, 0}, type);
    }
}
