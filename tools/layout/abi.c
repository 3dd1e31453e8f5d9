// DWARF gives offsets and sizes, but not packing, unnamed bit-fields, [[no_unique_address]], whether a base
// lends its tail padding, or where a virtual base lies. So the compiler's rules are replayed over the
// declared order. Where they give the recorded offsets and size, they can be trusted with another order;
// where they do not, the way in which they miss names the cause.
#include "layout/abi.h"

#include "layout/order.h"

static void note_oddity(record *type, oddity found, const member *where) {
    if (type->oddity != ODDITY_NONE && type->oddity <= found)
        return;
    type->oddity = found;
    type->odd_name = where ? member_label(where) : NULL;
}

static bool is_empty_class(const member *part) {
    return part->inner && part->inner->is_empty && !part->is_array;
}

// Whether another member with contents has a bit in [from, to).
static bool is_shared(const record *type, const member *part, uint64_t from, uint64_t to) {
    FOR_EACH_MEMBER (other, type->members)
        if (other != part && !is_empty_class(other) && other->start < to &&
            other->start + other->least_bits > from)
            return true;
    return false;
}

static uint64_t next_start(const record *type, const member *part) {
    uint64_t next = 8 * type->size;
    FOR_EACH_MEMBER (other, type->members) {
        bool is_behind = other->start > part->start || (other->start == part->start && other > part);
        if (is_behind && !type->is_union && !is_empty_class(other))
            next = MIN(next, other->start);
    }
    return next;
}

static void settle_extent(record *type, member *part) {
    if (part->is_undefined) {
        part->bits = next_start(type, part) - part->start;
        note_oddity(type, ODDITY_UNDEFINED, part);
    } else if (is_empty_class(part) && !type->is_union) {
        part->is_overlaid =
            part->kind == MEMBER_BASE || is_shared(type, part, part->start, part->start + part->bits);
        if (part->is_overlaid)
            part->bits = part->least_bits = 0;
    } else if (part->least_bits < part->bits &&
               is_shared(type, part, part->start + part->least_bits, part->start + part->bits)) {
        part->bits = part->least_bits;
    }
    if (part->start + part->bits > 8 * type->size) {
        part->bits = part->least_bits = 8 * type->size - part->start;
        note_oddity(type, ODDITY_OVERLAP, part);
    }
    // Where the member lies sets a limit to an alignment that is in doubt.
    uint64_t limit = MIN(lowest_bit(member_offset(part)), lowest_bit(type->size));
    part->align.most = MAX(part->align.least, MIN(part->align.most, limit));
}

static void settle_alignment(record *type) {
    type->align = (bounds){1, 1};
    FOR_EACH_MEMBER (part, type->members) {
        type->align.least = MAX(type->align.least, part->align.least);
        type->align.most = MAX(type->align.most, part->align.most);
    }
    type->align.least = MAX(type->align.least, type->asked_align);
    type->align.most = MAX(type->align.most, type->asked_align);
}

// Adds the empty classes that lie at the very start of an object of `type`.
static void gather_leading_empties(const record *type, GHashTable *seen, GHashTable *empties) {
    if (!type || !g_hash_table_add(seen, (gpointer)type))
        return;
    if (type->is_empty)
        g_hash_table_add(empties, (gpointer)type);
    FOR_EACH_MEMBER (part, type->members)
        if (part->start == 0)
            gather_leading_empties(part->inner, seen, empties);
}

// Two objects of one type may not share an address, so an empty class can push aside a member that starts
// with it.
static void find_twin_empties(record *type, const member *overlaid) {
    g_autoptr(GHashTable) its = g_hash_table_new(NULL, NULL);
    gather_leading_empties(overlaid->inner, its, its);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    FOR_EACH_MEMBER (part, type->members)
        if (part != overlaid)
            gather_leading_empties(part->inner, seen, others);

    GHashTableIter each;
    gpointer empty;
    bool has_twin = overlaid->start > 0;
    for (g_hash_table_iter_init(&each, its); g_hash_table_iter_next(&each, &empty, NULL);)
        has_twin |= g_hash_table_contains(others, empty);
    if (has_twin)
        note_oddity(type, ODDITY_TWIN_EMPTIES, overlaid);
}

// Where the members that `counts` picks end, in bits.
static bounds end_of_members(const record *type, bool (*counts)(const member *)) {
    bounds end = {0, 0};
    FOR_EACH_MEMBER (part, type->members) {
        if (part->is_overlaid || !counts(part))
            continue;
        end.least = MAX(end.least, part->start + part->least_bits);
        end.most = MAX(end.most, part->start + part->bits);
    }
    return end;
}

static bool has_bit_field(const record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (part->unit)
            return true;
    return false;
}

// A virtual base at offset 0 lends the class its vtable pointer, and so lies before the fields.
static bool is_not_trailing(const member *part) {
    return part->kind != MEMBER_VIRTUAL_BASE || part->start == 0;
}

static bool is_before_fields(const member *part) {
    return part->kind != MEMBER_FIELD && is_not_trailing(part);
}

// How the recorded layout departs from the rules.
typedef struct {
    bool is_tighter, is_looser;
} departure;

static void compare_place(record *type, departure *found, const member *where, uint64_t actual,
                          uint64_t ruled) {
    if (actual == ruled)
        return;
    note_oddity(type, actual < ruled ? ODDITY_PACKED : ODDITY_GAP, where);
    *(actual < ruled ? &found->is_tighter : &found->is_looser) = true;
}

static departure replay_fields(record *type) {
    departure found = {false, false};
    type->first_bit = end_of_members(type, is_before_fields);
    uint64_t end = type->first_bit.most;
    placer rules = {.is_microsoft = type->bit_rules == BIT_RULES_MICROSOFT};
    bool is_first = true;
    FOR_EACH_MEMBER (part, type->members) {
        piece next = piece_of(part, part->align.most, 0);
        if (part->kind != MEMBER_FIELD || part->is_overlaid || type->is_union) {
            compare_place(type, &found, part, part->start, round_up(part->start, next.align));
            continue;
        }
        // A first field that passed over a base's tail padding shows that it is closed.
        if (is_first && piece_start(&next, type->first_bit.least) < part->start)
            type->first_bit.least = type->first_bit.most;
        is_first = false;
        rules.end = rules.unit ? rules.end : end; // a unit that is open reaches past its last field
        if (part->start < end)
            note_oddity(type, ODDITY_OVERLAP, part);
        else
            compare_place(type, &found, part, part->start, placer_add(&rules, &next));
        end = MAX(end, part->start + part->bits);
    }
    return found;
}

static bool fits_microsoft_rules(const record *type) {
    record trial = *type;
    trial.bit_rules = BIT_RULES_MICROSOFT;
    departure found = replay_fields(&trial);
    return !found.is_tighter && !found.is_looser;
}

// A layout that only Microsoft's rules explain is not taken to follow them without the flag: an unnamed
// bit-field leaves the same gaps.
static void settle_bit_rules(record *type) {
    if (!has_bit_field(type) || !fits_microsoft_rules(type))
        type->bit_rules = BIT_RULES_SYSTEM_V;
}

static void add_once(GPtrArray *set, const record *type) {
    if (!g_ptr_array_find(set, type, NULL))
        g_ptr_array_add(set, (gpointer)type);
}

static void add_all(GPtrArray *set, const GPtrArray *more) {
    for (size_t i = 0; i < more->len; i++)
        add_once(set, more->pdata[i]);
}

// Lists the virtual bases in the order in which they are laid out, and takes them out of the members. One
// that is only declared is returned instead.
static member gather_virtual_bases(record *type) {
    member undefined = {0};
    for (guint i = 0; i < type->members->len; i++) {
        const member *part = member_at(type->members, i);
        bool is_virtual = part->kind == MEMBER_VIRTUAL_BASE;
        if (is_virtual && part->inner)
            add_once(type->virtual_bases, part->inner);
        else if (is_virtual)
            undefined = *part;
        if (part->kind != MEMBER_FIELD && part->inner) {
            add_all(type->virtual_bases, part->inner->virtual_bases);
            add_all(type->primary_bases, part->inner->primary_bases);
        }
        if (is_virtual)
            g_array_remove_index(type->members, i--);
    }
    return undefined;
}

static member as_virtual_base(const record *base, uint64_t start, uint64_t size) {
    return (member){.kind = MEMBER_VIRTUAL_BASE,
                    .name = "",
                    .type = base->name,
                    .inner = base,
                    .start = start,
                    .bits = 8 * size,
                    .least_bits = 8 * size,
                    .count = 1,
                    .align = base->base_align,
                    .is_overlaid = base->is_empty};
}

static bool is_only_vtable_pointer(const record *type) {
    bool has_pointer = false;
    FOR_EACH_MEMBER (part, type->members) {
        if (part->is_overlaid || !is_not_trailing(part))
            continue;
        if (part->kind == MEMBER_FIELD || has_pointer ||
            (part->inner && !is_only_vtable_pointer(part->inner)))
            return false;
        has_pointer = true;
    }
    return has_pointer;
}

// A class with no vtable pointer at its start shares that of a virtual base which holds nothing else, and of
// those it prefers one that no other base has taken.
static void place_primary_base(record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (part->start == 0 && !is_empty_class(part))
            return;
    const record *primary = NULL;
    for (size_t i = 0; i < type->virtual_bases->len; i++) {
        const record *base = type->virtual_bases->pdata[i];
        bool is_better = !primary || (g_ptr_array_find(type->primary_bases, primary, NULL) &&
                                      !g_ptr_array_find(type->primary_bases, base, NULL));
        if (is_better && is_only_vtable_pointer(base))
            primary = base;
    }
    if (!primary)
        return;
    member part = as_virtual_base(primary, 0, primary->base_size.most);
    g_array_append_val(type->members, part);
    add_once(type->primary_bases, primary);
}

// A class that holds nothing but empty ones is empty if they are [[no_unique_address]].
static bool may_be_empty(const record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (!part->inner || part->is_array || part->start > 0 || !may_be_empty(part->inner))
            return false;
    return true;
}

// Which bound to take of the bases' sizes, and of their alignments.
enum { LEAST_SIZES = 1, MOST_ALIGNMENTS = 2, GUESSES = 4 };

// Appends the other virtual bases to `placed`, and says whether the guess gives the record's size.
static bool place_virtual_bases(const record *type, unsigned guess, GArray *placed) {
    uint64_t end = guess & LEAST_SIZES ? type->base_size.least : type->base_size.most;
    for (size_t i = 0; i < type->virtual_bases->len; i++) {
        const record *base = type->virtual_bases->pdata[i];
        if (g_ptr_array_find(type->primary_bases, base, NULL))
            continue;
        uint64_t align = guess & MOST_ALIGNMENTS ? base->base_align.most : base->base_align.least;
        uint64_t start = MIN(round_up(end, MIN(align, lowest_bit(type->size))), type->size);
        uint64_t size = guess & LEAST_SIZES ? base->base_size.least : base->base_size.most;
        if (base->is_empty || (guess & LEAST_SIZES && may_be_empty(base)))
            start = size = 0;
        member part = as_virtual_base(base, 8 * start, MIN(size, type->size - start));
        g_array_append_val(placed, part);
        end = MAX(end, start + size);
    }
    return round_up(end, MIN(type->align.most, lowest_bit(type->size))) == type->size;
}

// The first guess that fits stands. A base is marked unless the lowest and the highest guess agree on it.
static void append_virtual_bases(record *type) {
    guint first = type->members->len;
    bool fits = false;
    for (unsigned guess = 0; guess < GUESSES && !fits; guess++)
        fits = place_virtual_bases(type, guess, g_array_set_size(type->members, first));

    g_autoptr(GArray) lowest = g_array_new(FALSE, FALSE, sizeof(member));
    g_autoptr(GArray) highest = g_array_new(FALSE, FALSE, sizeof(member));
    place_virtual_bases(type, LEAST_SIZES, lowest);
    place_virtual_bases(type, MOST_ALIGNMENTS, highest);
    for (guint i = 0; i < lowest->len; i++)
        member_at(type->members, first + i)->is_estimated =
            !fits || member_at(lowest, i)->start != member_at(highest, i)->start;
}

// gcc records a virtual base's alignas as the class's own, though the rest of the class need not have it.
static void align_to_virtual_bases(record *type) {
    uint64_t without_alignas = 1;
    FOR_EACH_MEMBER (part, type->members)
        without_alignas = MAX(without_alignas, part->align.least);
    for (size_t i = 0; i < type->virtual_bases->len; i++) {
        const record *base = type->virtual_bases->pdata[i];
        type->align.least = MAX(type->align.least, base->align.least);
        type->align.most = MAX(type->align.most, base->align.most);
        if (base->align.most >= type->asked_align)
            type->base_align.least = MIN(type->base_align.least, without_alignas);
    }
}

static void settle_virtual_bases(record *type, member undefined) {
    note_oddity(type, ODDITY_VIRTUAL_BASE, NULL);
    align_to_virtual_bases(type);
    if (undefined.is_undefined) {
        undefined.start = 8 * type->base_size.most;
        undefined.bits = 8 * type->size - undefined.start;
        undefined.is_estimated = true;
        g_array_append_val(type->members, undefined);
        note_oddity(type, ODDITY_UNDEFINED, &undefined);
    } else {
        append_virtual_bases(type);
    }
}

static void count_padding(record *type) {
    g_autoptr(GArray) stretches = stretches_of(type->members, type->size);
    uint64_t used_bits = 0, end = 0;
    for (size_t i = 0; i < stretches->len; i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        if (!each->owner) {
            type->padding += each->size;
        } else if (each->owner->start + each->owner->bits > end) {
            used_bits += each->owner->start + each->owner->bits - MAX(end, each->owner->start);
            end = each->owner->start + each->owner->bits;
        }
    }
    type->spare_bits = used_bits ? 8 * (type->size - type->padding) - used_bits : 0;
}

// What the members account for is no alignas of the record's own, though gcc records it as one.
static void drop_inherited_alignas(record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (part->align.least >= type->asked_align)
            type->asked_align = 0;
}

static void widen_alignment(record *type, departure found) {
    uint64_t limit = lowest_bit(type->size);
    if (found.is_tighter) {
        type->align.least = MAX(type->asked_align, 1);
        type->align.most = MAX(type->align.least, MIN(type->align.most, limit));
    }
    if (type->size &&
        ((found.is_looser && type->oddity != ODDITY_TWIN_EMPTIES) || type->oddity == ODDITY_UNDEFINED))
        type->align.most = MAX(type->align.most, MIN(limit, 4096));
}

void abi_settle(record *type) {
    member undefined_base = gather_virtual_bases(type);
    bool has_virtual_bases = undefined_base.is_undefined || type->virtual_bases->len > 0;
    if (has_virtual_bases)
        place_primary_base(type);
    FOR_EACH_MEMBER (part, type->members)
        settle_extent(type, part);
    FOR_EACH_MEMBER (part, type->members)
        if (part->is_overlaid)
            find_twin_empties(type, part);
    settle_alignment(type);
    settle_bit_rules(type);

    departure found = replay_fields(type);
    bounds end = end_of_members(type, is_not_trailing);
    type->base_size = (bounds){(end.least + 7) / 8, (end.most + 7) / 8};
    uint64_t ruled_size = round_up(MAX(type->base_size.most, type->is_cpp && type->size), type->align.most);
    if (!has_virtual_bases)
        compare_place(type, &found, NULL, type->size, ruled_size);
    widen_alignment(type, found);
    type->base_align = type->align;
    type->is_empty = type->is_cpp && type->size && end.most == 0 && !has_virtual_bases &&
                     (type->oddity == ODDITY_NONE || type->oddity == ODDITY_TWIN_EMPTIES);

    if (has_virtual_bases)
        settle_virtual_bases(type, undefined_base);
    else if (!type->is_empty && (!type->is_not_pod || type->oddity != ODDITY_NONE))
        type->base_size.most = type->size;
    drop_inherited_alignas(type);
    count_padding(type);
    type->is_settled = true;
}
