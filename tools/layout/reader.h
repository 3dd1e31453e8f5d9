// The state of reading one binary, which index.c, measure.c and spell.c share.
#ifndef NEAP_LAYOUT_READER_H
#define NEAP_LAYOUT_READER_H

#include "layout/model.h"

#include <dwarf.h>

/// No program nests its types or scopes this deep, but a damaged file can do so without end.
enum { MAX_DEPTH = 2000 };

/// What a unit's language, compiler and target mean for layout.
typedef struct {
    const char *directory; ///< in which it was compiled, or NULL
    unsigned machine;      ///< an EM_ constant
    bit_rules bit_rules;   ///< by a flag that the compiler recorded
    uint8_t pointer_size;
    bool is_cpp, is_clang, is_gcc, is_big_endian;
    bool hides_atomic;
} dialect;

/// A type, or a scope that holds one. libdw cannot go from an entry to its parent; this can.
typedef struct entry {
    Dwarf_Die die;
    struct entry *parent;
    struct entry *named_by; ///< the typedef that names a type with no tag
    const char *name;       ///< qualified; NULL until asked for
    record *measured;
    bool is_cpp, is_visited;
} entry;

typedef struct {
    catalog *types;
    GHashTable *dialects;    ///< by Dwarf_CU
    GHashTable *entries;     ///< by the address of the entry's bytes
    GHashTable *definitions; ///< entries by qualified name; NULL for a name with definitions of several sizes
    GPtrArray *blocks;       ///< where the entries are stored
    GPtrArray *records, *typedefs; ///< entries
    GPtrArray *spare_drafts;       ///< arrays of members, for measure.c to use again
    struct shape_cache *shapes;    ///< measure.c makes it; free it with g_free
    const char *other_language;    ///< of a unit that was left out
    GError *error;                 ///< the first thing that went wrong
    struct {
        const char *given, *kept;
    } names[4093]; ///< the latest results of name_of
    struct {
        const Dwarf_CU *unit;
        const dialect *found;
    } latest; ///< result of dialect_of
    unsigned depth;
    bool has_types, is_brief;
} reader;

// index.c

/// Finds the types in `dwarf`, and in the files that it refers to. Calls `tick` after each unit.
void index_dwarf(reader *from, Dwarf *dwarf, void (*tick)(void *), void *context);

/// After the last index_dwarf: gives typedefs' names to types without a tag, and lists the definitions by
/// name.
void index_finish(reader *from);

/// The catalog's copy of a name from the binary.
const char *name_of(reader *from, const char *given);

const dialect *dialect_of(reader *from, const Dwarf_Die *die);
entry *entry_of(reader *from, Dwarf_Die *die);
const char *qualified_name(reader *from, entry *type);

/// The entry's tag, or that of the typedef that names it; NULL if there is neither.
const char *own_name(reader *from, entry *type);

/// If `type` only stands for a type unit's type, moves it there. False after an error.
bool resolve_signature(reader *from, Dwarf_Die *type);

/// Follows DW_AT_type, and a type unit's signature. False for void, and after an error.
bool type_of(reader *from, Dwarf_Die *die, Dwarf_Die *type);

/// Step through an entry's children. False at the end, and after an error.
bool first_child(reader *from, Dwarf_Die *parent, Dwarf_Die *child);
bool next_child(reader *from, Dwarf_Die *child);

#define FOR_EACH_CHILD(from, child, parent)                                                                  \
    for (Dwarf_Die child, *child##_more = first_child(from, parent, &child) ? &child : NULL; child##_more;   \
         child##_more = next_child(from, &child) ? &child : NULL)

/// Counts a level of recursion, which `from->depth--` ends. False if there are too many, and after an error.
bool descend(reader *from);

static inline bool is_record_tag(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static inline bool is_qualifier_tag(int tag) {
    return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
           tag == DW_TAG_atomic_type;
}

/// An attribute's value, or `otherwise` if it is missing or no constant.
static inline uint64_t number_of(Dwarf_Die *die, unsigned name, uint64_t otherwise) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_attr(die, name, &attribute) && dwarf_formudata(&attribute, &value) == 0 ? value : otherwise;
}

#define UNKNOWN UINT64_MAX

// measure.c

/// The record that `type` defines or declares. NULL if the binary has no definition of constant size.
record *measure_record(reader *from, entry *type);

/// The record that `type` defines, outside the catalog, where one with other members' types may stand for it.
/// Free it with record_free.
record *measure_apart(reader *from, entry *type);

/// The length of one of an array's dimensions, or UNKNOWN.
uint64_t measure_dimension(Dwarf_Die *subrange);

// spell.c

/// Gives the members their `type` and `declaration`.
void spell_record(reader *from, record *type);

#endif
