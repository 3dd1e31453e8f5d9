// Reads a record's members, and the size and alignment of their types. DWARF records an alignment only where
// the source asked for one; the rest follows from the target's ABI.
#include "layout/abi.h"
#include "layout/binary.h"
#include "layout/reader.h"

#include <elf.h>
#include <string.h>

#define MAX_SIZE (UINT64_C(1) << 56)
#define MAX_ALIGN (UINT64_C(1) << 32)

// What a type makes of a member.
typedef struct {
    const record *inner;
    uint64_t size, count;
    bounds align;
    payload payload;
    bool is_defined, is_array, is_contended, is_atomic, is_reference;
} shape;

static const shape undefined = {.count = 1, .align = {1, 1}};

static shape measure_type(reader *from, Dwarf_Die *type);

static shape measure_type_of(reader *from, Dwarf_Die *die) {
    Dwarf_Die type;
    return type_of(from, die, &type) ? measure_type(from, &type) : undefined;
}

static uint64_t checked_alignment(reader *from, uint64_t align) {
    if (align <= MAX_ALIGN && (align & (align - 1)) == 0)
        return align;
    binary_damaged(&from->error, "an alignment is no power of two");
    return 0;
}

static uint64_t asked_alignment(reader *from, Dwarf_Die *die) {
    return dwarf_hasattr(die, DW_AT_alignment) ? checked_alignment(from, number_of(die, DW_AT_alignment, 0))
                                               : 0;
}

static shape scalar(const dialect *target, uint64_t size, uint64_t part_size) {
    if (size == 0 || size > MAX_ALIGN)
        return undefined;
    uint64_t align = lowest_bit(MAX(part_size, 1));
    if (target->machine == EM_386 && part_size < 16)
        align = MIN(align, 4);
    if (target->machine == EM_S390)
        align = MIN(align, 8);
    return (shape){.size = size, .count = 1, .align = {align, align}, .is_defined = true};
}

static shape measure_base_type(const dialect *target, Dwarf_Die *type) {
    uint64_t size = number_of(type, DW_AT_byte_size, 0), encoding = number_of(type, DW_AT_encoding, 0);
    bool is_complex =
        encoding == DW_ATE_complex_float || encoding == DW_ATE_lo_user; // the latter of integers
    return scalar(target, size, is_complex ? size / 2 : size);
}

static shape measure_member_pointer(reader *from, Dwarf_Die *type) {
    const dialect *target = dialect_of(from, type);
    Dwarf_Die pointee;
    bool is_method = type_of(from, type, &pointee) && dwarf_peel_type(&pointee, &pointee) == 0 &&
                     dwarf_tag(&pointee) == DW_TAG_subroutine_type;
    return scalar(target, (is_method ? 2U : 1U) * target->pointer_size, target->pointer_size);
}

// An atomic that one instruction can move is aligned to its size, which clang first rounds up.
static shape measure_atomic(reader *from, Dwarf_Die *type) {
    const dialect *target = dialect_of(from, type);
    shape found = measure_type_of(from, type);
    uint64_t widest = target->is_clang ? 2U * target->pointer_size : 16;
    while (target->is_clang && found.size < widest && found.size != lowest_bit(found.size))
        found.size++;
    if (found.size <= widest && found.size == lowest_bit(found.size))
        found.align = (bounds){MAX(found.align.least, found.size), MAX(found.align.most, found.size)};
    found.is_contended = found.is_atomic = true;
    return found;
}

uint64_t measure_dimension(Dwarf_Die *subrange) {
    if (dwarf_hasattr(subrange, DW_AT_count))
        return number_of(subrange, DW_AT_count, UNKNOWN);
    if (!dwarf_hasattr(subrange, DW_AT_upper_bound))
        return UNKNOWN;
    // g++ gives an array of length 0 the upper bound -1, as wide as an address.
    uint8_t pointer_size = 0;
    dwarf_cu_info(subrange->cu, NULL, NULL, NULL, NULL, NULL, &pointer_size, NULL);
    uint64_t last = number_of(subrange, DW_AT_upper_bound, UNKNOWN);
    return pointer_size == 4 ? (uint32_t)(last + 1) : last + 1;
}

static shape measure_vector(const dialect *target, uint64_t size) {
    shape found = scalar(target, size, size);
    uint64_t widest = target->machine == EM_ARM || target->machine == EM_S390 ? 8
                      : target->machine == EM_AARCH64                         ? 16
                                                                              : MAX_ALIGN;
    found.align.least = found.align.most = MIN(lowest_bit(size), widest);
    return found;
}

// gcc aligns an array of atomics as it would an array of the plain type.
static bounds element_alignment(reader *from, Dwarf_Die *array, const shape *element) {
    bool is_plain = element->is_atomic && element->inner && !dialect_of(from, array)->is_clang;
    return (bounds){is_plain ? element->inner->align.least : element->align.least, element->align.most};
}

static shape measure_array(reader *from, Dwarf_Die *type) {
    shape found = measure_type_of(from, type);
    uint64_t count = 1, rows = UNKNOWN;
    bool is_too_large = false;
    FOR_EACH_CHILD (from, subrange, type) {
        uint64_t length = measure_dimension(&subrange);
        is_too_large |= __builtin_mul_overflow(count, length == UNKNOWN ? 0 : length, &count);
        rows = rows == UNKNOWN ? count : rows;
    }
    if (is_too_large || __builtin_mul_overflow(found.size, count, &found.size) || found.size > MAX_SIZE) {
        binary_damaged(&from->error, "an array is larger than memory");
        return undefined;
    }
    if (dwarf_hasattr(type, DW_AT_GNU_vector))
        return measure_vector(dialect_of(from, type), number_of(type, DW_AT_byte_size, found.size));
    found.align = element_alignment(from, type, &found);
    found.count *= count;
    found.is_array = true;
    found.is_atomic = false;
    found.payload = count == 0 ? PAYLOAD_CERTAIN : rows == 1 ? PAYLOAD_LIKELY : PAYLOAD_POSSIBLE;
    return found;
}

static bool is_contended_typedef(const char *name) {
    static const char *const locks[] = {
        "pthread_mutex_t", "pthread_rwlock_t", "pthread_spinlock_t", "mtx_t", "sem_t",
        "SDL_SpinLock",    "SDL_atomic_t",     "SDL_AtomicInt",      NULL};
    return name && (g_str_has_prefix(name, "atomic_") || g_strv_contains(locks, name));
}

static bool is_contended_class(reader *from, entry *type) {
    const char *name = type->is_cpp ? dwarf_diename(&type->die) : NULL;
    return name &&
           (g_str_has_prefix(name, "atomic<") || strcmp(name, "atomic_flag") == 0 ||
            g_str_has_prefix(name, "counting_semaphore<") || g_str_has_suffix(name, "mutex")) &&
           g_str_has_prefix(qualified_name(from, type), "std::");
}

// A member that takes no room does not hide the payload before it. Strings and locks end in longer arrays, so
// those do not count here.
static payload payload_of(const record *type) {
    payload found = PAYLOAD_NONE;
    FOR_EACH_MEMBER (part, type->members)
        found = type->is_union || part->bits == 0 ? MAX(found, part->payload) : part->payload;
    return found == PAYLOAD_POSSIBLE ? PAYLOAD_NONE : found;
}

static shape measure_nested(reader *from, Dwarf_Die *die) {
    entry *type = entry_of(from, die);
    const record *inner = measure_record(from, type);
    shape found = undefined;
    if (inner) {
        found = (shape){
            .inner = inner, .size = inner->size, .count = 1, .align = inner->align, .is_defined = true};
        found.payload = payload_of(inner);
    }
    found.is_contended = is_contended_class(from, type);
    return found;
}

static shape measure_by_tag(reader *from, Dwarf_Die *type) {
    const dialect *target = dialect_of(from, type);
    int tag = dwarf_tag(type);
    shape found;
    switch (tag) {
    case DW_TAG_base_type: // which is what gcc makes of atomic_int before DWARF 5
        found = measure_base_type(target, type);
        found.is_contended = target->hides_atomic && is_contended_typedef(dwarf_diename(type));
        return found;
    case DW_TAG_enumeration_type:
        return dwarf_hasattr(type, DW_AT_byte_size) ? measure_base_type(target, type)
                                                    : measure_type_of(from, type);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: // nullptr_t
        found = scalar(target, target->pointer_size, target->pointer_size);
        found.is_reference = tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
        return found;
    case DW_TAG_ptr_to_member_type:
        return measure_member_pointer(from, type);
    case DW_TAG_atomic_type:
        return measure_atomic(from, type);
    case DW_TAG_array_type:
        return measure_array(from, type);
    case DW_TAG_typedef:
        found = measure_type_of(from, type);
        found.is_contended |= is_contended_typedef(dwarf_diename(type));
        return found;
    default:
        if (is_record_tag(tag))
            return measure_nested(from, type);
        return is_qualifier_tag(tag) ? measure_type_of(from, type) : undefined;
    }
}

static shape measure_afresh(reader *from, Dwarf_Die *type) {
    if (!resolve_signature(from, type) || !descend(from))
        return undefined;
    shape found = measure_by_tag(from, type);
    from->depth--;
    // Only a typedef can lower an alignment. A record's own is in its shape already.
    uint64_t asked = is_record_tag(dwarf_tag(type)) ? 0 : asked_alignment(from, type);
    if (asked && (dwarf_tag(type) == DW_TAG_typedef || asked > found.align.least))
        found.align = (bounds){asked, asked};
    return found;
}

// Members near each other mostly have the same few types, so the latest shapes are kept by their entries'
// addresses.
struct shape_cache {
    struct {
        const void *address;
        shape found;
    } slots[1021];
};

static shape measure_type(reader *from, Dwarf_Die *type) {
    if (!from->shapes)
        from->shapes = g_new0(struct shape_cache, 1);
    size_t slot = (uintptr_t)type->addr % G_N_ELEMENTS(from->shapes->slots);
    if (from->shapes->slots[slot].address != type->addr) {
        Dwarf_Die resolved = *type;
        shape found = measure_afresh(from, &resolved);
        from->shapes->slots[slot].found = found;
        from->shapes->slots[slot].address = type->addr;
    }
    return from->shapes->slots[slot].found;
}

// Members make up most of what is read, and libdw starts each search for an attribute afresh. So one pass
// takes them all; one that is missing has the code 0.
typedef struct {
    Dwarf_Attribute name, type, location, bit_size, bit_offset, data_bit_offset, byte_size, alignment, access;
    bool is_static, is_artificial, is_virtual;
} member_attributes;

static int keep_attribute(Dwarf_Attribute *attribute, void *context) {
    member_attributes *all = context;
    switch (attribute->code) {
        // clang-format off
    case DW_AT_name:                 all->name = *attribute;            break;
    case DW_AT_type:                 all->type = *attribute;            break;
    case DW_AT_data_member_location: all->location = *attribute;        break;
    case DW_AT_bit_size:             all->bit_size = *attribute;        break;
    case DW_AT_bit_offset:           all->bit_offset = *attribute;      break;
    case DW_AT_data_bit_offset:      all->data_bit_offset = *attribute; break;
    case DW_AT_byte_size:            all->byte_size = *attribute;       break;
    case DW_AT_alignment:            all->alignment = *attribute;       break;
    case DW_AT_accessibility:        all->access = *attribute;          break;
    case DW_AT_declaration:          all->is_static = true;             break;
    case DW_AT_artificial:           all->is_artificial = true;         break;
    case DW_AT_virtuality:           all->is_virtual = true;            break;
    default:                                                            break;
        // clang-format on
    }
    return DWARF_CB_OK;
}

static uint64_t value_of(Dwarf_Attribute *attribute, uint64_t otherwise) {
    Dwarf_Word value;
    return attribute->code && dwarf_formudata(attribute, &value) == 0 ? value : otherwise;
}

// DWARF 2 gives the offset as an expression.
static uint64_t byte_offset(Dwarf_Attribute *location) {
    Dwarf_Op *steps;
    size_t count;
    uint64_t offset = location->code ? value_of(location, UNKNOWN) : 0;
    bool is_expression = offset == UNKNOWN && dwarf_getlocation(location, &steps, &count) == 0 &&
                         count == 1 && steps->atom == DW_OP_plus_uconst;
    return is_expression ? steps->number : offset;
}

// DW_AT_bit_offset counts from the most significant bit of a storage unit, and is negative where a packed
// field runs past that.
static void place_bit_field(reader *from, member_attributes *given, const shape *type, member *field) {
    field->bits = value_of(&given->bit_size, 0);
    if (given->bit_offset.code) {
        uint64_t from_top = value_of(&given->bit_offset, 0);
        uint64_t from_bottom = 8 * value_of(&given->byte_size, type->size) - from_top - field->bits;
        field->start += dialect_of(from, &field->type_die)->is_big_endian ? from_top : from_bottom;
    }
    // clang describes an atomic that it has enlarged as a bit-field.
    field->unit = type->is_atomic || type->inner ? 0 : type->size;
}

static member_kind kind_of(int tag, const member_attributes *given, const char *name) {
    if (tag == DW_TAG_inheritance)
        return given->is_virtual ? MEMBER_VIRTUAL_BASE : MEMBER_BASE;
    return given->is_artificial && name && g_str_has_prefix(name, "_vptr") ? MEMBER_VTABLE_POINTER
                                                                           : MEMBER_FIELD;
}

static void shape_member(reader *from, member_attributes *given, const shape *type, member *part) {
    part->inner = type->inner;
    part->count = type->count;
    part->is_array = type->is_array;
    part->payload = type->payload;
    part->is_contended = type->is_contended;
    part->is_undefined = !type->is_defined;
    part->bits = 8 * type->size;
    if (given->bit_size.code)
        place_bit_field(from, given, type, part);
    part->least_bits = part->bits;

    uint64_t asked = checked_alignment(from, value_of(&given->alignment, 0));
    part->asked_align = asked > type->align.least ? asked : 0;
    part->align = (bounds){MAX(type->align.least, asked), MAX(type->align.most, asked)};
    // A lower one is in force if the member is packed, or, in clang's DWARF 4, if it comes from a typedef.
    if (asked && asked < type->align.least)
        part->align.least = asked;
    if (part->kind == MEMBER_BASE && part->inner) {
        part->bits = 8 * part->inner->base_size.most;
        part->least_bits = 8 * part->inner->base_size.least;
        part->align =
            (bounds){MIN(part->align.least, part->inner->base_align.least), part->inner->base_align.most};
    }
}

// False for a member whose place is known only at run time.
static bool add_member(reader *from, record *type, Dwarf_Die *die) {
    member_attributes given = {0};
    if (dwarf_getattrs(die, keep_attribute, &given, 0) < 0)
        return binary_damaged(&from->error, NULL);
    if (given.is_static)
        return true;
    const char *name = given.name.code ? dwarf_formstring(&given.name) : NULL;
    member part = {.kind = kind_of(dwarf_tag(die), &given, name)};
    part.name = name_of(from, name && part.kind == MEMBER_FIELD ? name : "");
    bool is_private = dwarf_tag(&type->die) == DW_TAG_class_type;
    part.access = (unsigned)value_of(&given.access, is_private ? DW_ACCESS_private : DW_ACCESS_public);
    uint64_t offset = part.kind == MEMBER_VIRTUAL_BASE ? 0 : byte_offset(&given.location);
    // clang can put the storage unit of an enlarged atomic before the struct's start, and the bit offset
    // undoes that.
    if (offset == UNKNOWN || (offset > MAX_SIZE && !given.bit_offset.code))
        return false;
    part.start = value_of(&given.data_bit_offset, 8 * offset);
    if (!given.type.code || !dwarf_formref_die(&given.type, &part.type_die))
        return binary_damaged(&from->error, "a member has no type");
    shape found = measure_type(from, &part.type_die);
    shape_member(from, &given, &found, &part);
    if (part.start > 8 * type->size || part.bits > 8 * MAX_SIZE)
        return binary_damaged(&from->error, "a member lies outside its struct");

    type->has_contended |= part.is_contended || (part.inner && part.inner->has_contended);
    type->is_not_pod |= part.kind != MEMBER_FIELD || part.access != DW_ACCESS_public || found.is_reference ||
                        (part.inner && part.inner->is_not_pod);
    g_array_append_val(type->members, part);
    return true;
}

// Only gcc marks `= default`, which leaves a class plain old data.
static bool is_written_constructor(reader *from, const record *type, Dwarf_Die *function) {
    const char *name = type->own_name && dialect_of(from, function)->is_gcc ? dwarf_diename(function) : NULL;
    if (!name)
        return false;
    name += *name == '~';
    size_t length = strcspn(type->own_name, "<");
    return strncmp(name, type->own_name, length) == 0 && !name[length] &&
           !dwarf_hasattr(function, DW_AT_artificial) && !dwarf_hasattr(function, DW_AT_defaulted) &&
           !dwarf_hasattr(function, DW_AT_deleted);
}

static bool add_members(reader *from, record *type) {
    FOR_EACH_CHILD (from, child, &type->die) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram && !type->is_not_pod)
            type->is_not_pod = is_written_constructor(from, type, &child);
        else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) && !add_member(from, type, &child))
            return false;
    }
    return !from->error;
}

static const char *keyword_of(int tag) {
    if (tag == DW_TAG_union_type)
        return "union";
    return tag == DW_TAG_class_type ? "class" : "struct";
}

// Fills all of `draft` that DWARF gives. False if its size or a member's place is no constant.
static bool read_draft(reader *from, entry *origin, GArray *members, record *draft) {
    Dwarf_Die *die = &origin->die;
    *draft = (record){
        .name = qualified_name(from, origin),
        .own_name = own_name(from, origin),
        .keyword = keyword_of(dwarf_tag(die)),
        .members = members,
        .size = number_of(die, DW_AT_byte_size, UNKNOWN),
        .asked_align = asked_alignment(from, die),
        .typedef_align = origin->named_by ? asked_alignment(from, &origin->named_by->die) : 0,
        .die = *die,
        .line = (unsigned)number_of(die, DW_AT_decl_line, 0),
        .bit_rules = dialect_of(from, die)->bit_rules,
        .is_cpp = origin->is_cpp,
        .is_union = dwarf_tag(die) == DW_TAG_union_type,
        .is_typedef = origin->named_by != NULL,
        .hides_atomic = dialect_of(from, die)->hides_atomic,
    };
    return draft->size <= MAX_SIZE && add_members(from, draft);
}

static record *read_record(reader *from, entry *origin, bool is_shared) {
    GPtrArray *spare = from->spare_drafts;
    GArray *members = spare->len ? g_ptr_array_steal_index_fast(spare, spare->len - 1)
                                 : g_array_new(FALSE, FALSE, sizeof(member));
    record draft, *type = NULL;
    if (read_draft(from, origin, members, &draft))
        type = is_shared ? catalog_intern(from->types, &draft) : record_from_draft(&draft);
    g_ptr_array_add(spare, g_array_set_size(members, 0));
    if (type && !type->is_settled)
        abi_settle(type);
    return type;
}

record *measure_apart(reader *from, entry *type) {
    return read_record(from, type, false);
}

record *measure_record(reader *from, entry *type) {
    // Compilers define a class in one unit, such as that of its vtable, and only declare it in the others.
    if (!type->is_visited && dwarf_hasattr(&type->die, DW_AT_declaration))
        type = g_hash_table_lookup(from->definitions, qualified_name(from, type));
    if (!type)
        return NULL;
    if (!type->is_visited) {
        type->is_visited = true;
        type->measured = read_record(from, type, true);
    }
    return type->measured;
}
