// Structs, classes and unions as `neap layout` knows them.
//
// load.c fills a catalog: binary.c opens a file, index.c finds its types, measure.c reads their members,
// abi.c works out what DWARF leaves unsaid, and spell.c writes their types as source. proposal.c and
// sharing.c judge a record; draw.c, summary.c and json.c print it.
#ifndef NEAP_LAYOUT_MODEL_H
#define NEAP_LAYOUT_MODEL_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/// A number that the debug information may only narrow down. Mostly the two are equal.
typedef struct {
    uint64_t least, most;
} bounds;

typedef struct record record;

typedef enum { MEMBER_FIELD, MEMBER_BASE, MEMBER_VIRTUAL_BASE, MEMBER_VTABLE_POINTER } member_kind;

/// Whether a program may keep data of variable length behind a member's start.
typedef enum {
    PAYLOAD_NONE,
    PAYLOAD_POSSIBLE, ///< a longer array: older code allocates past one of any length
    PAYLOAD_LIKELY,   ///< an array of one element
    PAYLOAD_CERTAIN   ///< an array of no length
} payload;

/// The rules by which a record's bit-fields are laid out.
typedef enum {
    BIT_RULES_EITHER, ///< both give its layout, and the attribute ms_struct leaves no other trace
    BIT_RULES_SYSTEM_V,
    BIT_RULES_MICROSOFT
} bit_rules;

typedef struct {
    const char *name;        ///< empty for a base, and for an anonymous struct or union
    const char *type;        ///< as in a cast
    const char *declaration; ///< as in the source, without the semicolon
    const record *inner;     ///< its type or its elements' type, if that is a record
    uint64_t start, bits;    ///< both in bits
    uint64_t least_bits;     ///< below `bits` for a base whose tail padding may be open to others
    uint64_t unit;           ///< a bit-field's type's size in bytes, otherwise 0
    uint64_t count;          ///< an array's elements over all dimensions, otherwise 1
    uint64_t asked_align;    ///< by an alignas on the member that goes beyond its type, otherwise 0
    bounds align;
    Dwarf_Die type_die; ///< valid only while the binary is open
    member_kind kind;
    unsigned access; ///< a DW_ACCESS_ constant
    payload payload; ///< of the array that it is, or that it ends in; a union ends in each of its members
    bool is_array;
    bool is_contended; ///< an atomic or a lock, or an array of them
    bool is_undefined; ///< its type is only declared, so it is taken to reach the next member
    bool is_overlaid;  ///< an empty class that takes no room: a base, or [[no_unique_address]]
    bool is_estimated; ///< the rules leave its place in doubt
} member;

/// What keeps the ABI's rules from explaining a record's offsets and size.
typedef enum {
    ODDITY_NONE,
    ODDITY_UNDEFINED,
    ODDITY_VIRTUAL_BASE,
    ODDITY_PACKED,
    ODDITY_TWIN_EMPTIES,
    ODDITY_OVERLAP,
    ODDITY_GAP,
} oddity;

struct record {
    const char *name;     ///< qualified
    const char *own_name; ///< the last part of `name`; NULL if it has neither a tag nor a typedef
    const char *keyword;  ///< "struct", "class" or "union"
    const char *file;     ///< NULL if not recorded
    const char *virtuals; ///< the declarations of the functions that give it a vtable pointer, or NULL
    const char *odd_name; ///< the member at which `oddity` shows, or NULL
    GArray *members;      ///< in the order of declaration, and then the virtual bases
    GPtrArray *aliases;   ///< the typedefs that stand for it
    GPtrArray *virtual_bases, *primary_bases; ///< direct and indirect; the latter share a vtable pointer
    uint64_t size;
    uint64_t padding;       ///< bytes that no member touches
    uint64_t spare_bits;    ///< unused bits in the other bytes
    uint64_t asked_align;   ///< by an alignas on the record that goes beyond its members, otherwise 0
    uint64_t typedef_align; ///< by the typedef that names it, otherwise 0
    bounds align;
    bounds base_align; ///< without its virtual bases
    bounds base_size;  ///< the bytes that it keeps from a derived class
    bounds first_bit;  ///< where the fields may begin, behind the bases and the vtable pointer
    Dwarf_Die die;     ///< valid only while the binary is open
    unsigned line;
    oddity oddity;
    bit_rules bit_rules; ///< in a draft, those that the compiler's flags ask for
    bool is_cpp, is_union, is_empty;
    bool is_settled;         ///< abi_settle has filled in what DWARF does not give
    bool is_own;             ///< neither from a system header nor made up by the compiler
    bool is_typedef;         ///< has no tag: `own_name` is a typedef's
    bool is_not_pod;         ///< known not to be plain old data, so a derived class may use its tail padding
    bool has_contended;      ///< holds an atomic or a lock at any depth
    bool hides_atomic;       ///< comes from debug information that leaves out _Atomic
    bool cannot_be_declared; ///< a member cannot be declared again with the same layout
};

/// The distinct records of some binaries. It owns them and their strings.
typedef struct {
    GPtrArray *records;
    GHashTable *by_layout; ///< records by their name, size and members as DWARF gives them
    GArray *layout;        ///< room for the key that is being looked up there
    GStringChunk *strings;
} catalog;

catalog *catalog_new(void);
void catalog_free(catalog *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, catalog_free)

/// A lasting copy of `text`. Equal texts get the same address.
const char *catalog_text(catalog *types, const char *text);

/// The same for text from a binary, which is made safe for terminals and JSON.
const char *catalog_printable(catalog *types, const char *text);

/// A record of its own from a draft, which has members and no other lists.
record *record_from_draft(const record *draft);
void record_free(record *type);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

/// The record whose name, size and members DWARF gives just as it does those of `draft`. If there is none
/// yet, a copy of `draft` becomes it.
record *catalog_intern(catalog *types, const record *draft);

static inline member *member_at(const GArray *members, size_t index) {
    return &g_array_index(members, member, index);
}

#define FOR_EACH_MEMBER(each, members)                                                                       \
    for (member *each = (member *)(void *)(members)->data,                                                   \
                *each##_end = each ? each + (members)->len : each;                                           \
         each != each##_end; each++)

static inline uint64_t round_up(uint64_t value, uint64_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/// The greatest power of two that divides `value`; for 0, more than any alignment.
static inline uint64_t lowest_bit(uint64_t value) {
    return value ? value & -value : UINT64_C(1) << 40;
}

static inline uint64_t member_offset(const member *part) {
    return part->start / 8;
}

/// The bytes that it touches.
static inline uint64_t member_size(const member *part) {
    return part->bits ? (part->start + part->bits + 7) / 8 - member_offset(part) : 0;
}

/// Whether it is plain without a search that no order of the members is smaller.
static inline bool record_is_dense(const record *type) {
    uint64_t step = type->oddity == ODDITY_NONE ? 8 * type->align.least : 1; // by which a size can fall
    bool is_full =
        8 * type->padding + type->spare_bits + (type->first_bit.most - type->first_bit.least) < step;
    return type->is_union || (is_full && type->oddity != ODDITY_UNDEFINED);
}

/// What to call it in a message.
const char *member_label(const member *part);

/// A run of bytes that belongs to one member, or to none.
typedef struct {
    const member *owner; ///< NULL for padding
    uint64_t offset, size;
} stretch;

/// The members, and the padding between and behind them, by offset.
GArray *stretches_of(const GArray *members, uint64_t size);

#endif
