// A proposal must compile to the size that it claims. Some alignments, and whether a base lends its tail
// padding, are known only within bounds. A size never falls as those rise, so an order is found for the upper
// bounds, and is proposed only if it is laid out the same at the lower ones. Likewise, where either set of
// rules for bit-fields may hold, it must have the same size under both.
#include "layout/proposal.h"

#include "layout/microsoft.h"
#include "layout/order.h"
#include "layout/sharing.h"

#include <string.h>

static const member *undefined_member(const record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (part->is_undefined)
            return part;
    return NULL;
}

static char *explain_oddity(const record *type) {
    const char *where = type->odd_name ? type->odd_name : "its end";
    const member *undefined = undefined_member(type);
    if (undefined)
        return g_strdup_printf(
            "the debug information only declares %s. Build with -fstandalone-debug (clang) or "
            "-femit-class-debug-always (gcc)",
            undefined->type);
    switch (type->oddity) {
    case ODDITY_VIRTUAL_BASE:
        return g_strdup("it has a virtual base, whose place the debug information does not give");
    case ODDITY_PACKED:
        return g_strdup_printf(
            "it or a member's type is packed (%s is not aligned), so the order may be a format", where);
    case ODDITY_TWIN_EMPTIES:
        return g_strdup("it holds the same empty class twice, and the two may not share an address");
    case ODDITY_OVERLAP:
        return g_strdup_printf("%s overlaps another member, as with [[no_unique_address]]", where);
    default:
        return g_strdup_printf(
            "the gap before %s comes from something that the debug information leaves out, such "
            "as an unnamed bit-field or the attribute ms_struct",
            where);
    }
}

static bool is_movable(const member *part) {
    return part->kind == MEMBER_FIELD && !part->is_overlaid;
}

// The index of the payload: the last member that takes room if it likely is one, or else the first of those
// behind it that take none. The number of members if there is neither.
static size_t payload_index(const record *type) {
    size_t index = type->members->len;
    for (size_t i = index; i-- > 0;) {
        const member *part = member_at(type->members, i);
        if (!is_movable(part))
            continue;
        if (part->bits == 0 || part->payload >= PAYLOAD_LIKELY)
            index = i;
        if (part->bits > 0)
            break;
    }
    return index;
}

// The fields as they are declared, at one of the two bounds. Free its pieces with g_free.
static arrangement arrangement_of(const record *type, bool is_upper, bool is_microsoft) {
    arrangement whole = {.pieces = g_new(piece, type->members->len + 1),
                         .start = is_upper ? type->first_bit.most : type->first_bit.least,
                         .align = 8 * (is_upper ? type->align.most : type->align.least),
                         .is_microsoft = is_microsoft};
    size_t first_fixed = payload_index(type);
    for (size_t i = 0; i < type->members->len; i++) {
        const member *part = member_at(type->members, i);
        if (!is_movable(part))
            continue;
        whole.pieces[whole.count++] = piece_of(part, is_upper ? part->align.most : part->align.least, i);
        whole.fixed_back += i >= first_fixed;
    }
    return whole;
}

static bool shrink(arrangement *whole) {
    return whole->is_microsoft ? microsoft_shrink(whole) : arrangement_shrink(whole);
}

// Whether an order that was found for the upper bounds gives the same offsets and size at the lower ones.
static bool is_sure(const record *type, const arrangement *order) {
    placer upper = {.end = order->start, .is_microsoft = order->is_microsoft}, lower = upper;
    lower.end = type->first_bit.least;
    for (const piece *next = order->pieces; next < order->pieces + order->count; next++) {
        const member *part = member_at(type->members, next->id);
        piece least = piece_of(part, part->align.least, 0);
        if (placer_add(&lower, &least) != placer_add(&upper, next))
            return false;
    }
    return round_up(lower.end, 8 * type->align.least) == arrangement_size(order);
}

static bool suits_both_rules(const arrangement *order) {
    arrangement other = *order;
    other.is_microsoft = !order->is_microsoft;
    return arrangement_size(&other) == arrangement_size(order);
}

// Searches again from the declared order, within the stricter `limits`, and keeps to them if that is free.
static void prefer(const record *type, arrangement *best, arrangement limits) {
    arrangement declared = arrangement_of(type, true, best->is_microsoft);
    limits.pieces = declared.pieces;
    if (limits.fixed_front + limits.fixed_back <= limits.count) {
        shrink(&limits);
        if (arrangement_size(&limits) <= arrangement_size(best) && is_sure(type, &limits) &&
            (type->bit_rules != BIT_RULES_EITHER || suits_both_rules(&limits) || !suits_both_rules(best))) {
            declared.pieces = best->pieces;
            *best = limits;
        }
    }
    g_free(declared.pieces);
}

static const member *last_field(const record *type) {
    const member *last = NULL;
    FOR_EACH_MEMBER (part, type->members)
        last = is_movable(part) ? part : last;
    return last;
}

// The base that the fields follow, or NULL.
static const member *last_base(const record *type) {
    const member *last = NULL;
    FOR_EACH_MEMBER (part, type->members)
        if (part->kind == MEMBER_BASE && !part->is_overlaid && (!last || part->start > last->start))
            last = part;
    return last;
}

// From this bit on, no base can have an unnamed bit-field: the first field is there, or the bases have ended.
static uint64_t first_free_bit(const record *type) {
    const member *base = last_base(type);
    uint64_t bit = base && base->inner ? base->start + 8 * base->inner->size : 0;
    FOR_EACH_MEMBER (part, type->members)
        if (is_movable(part))
            bit = MIN(bit, part->start);
    return bit;
}

static bool ends_in_bit_field(const record *type) {
    const member *last = last_field(type), *base = last_base(type);
    return last ? last->unit != 0 : base && base->inner && ends_in_bit_field(base->inner);
}

// The smallest order at the upper bounds. Where it costs nothing, a last array stays last, a first struct
// stays first, and the base's tail padding stays unused.
static arrangement best_order(const record *type, bool is_microsoft) {
    arrangement best = arrangement_of(type, true, is_microsoft), limits;
    shrink(&best);
    if (!best.fixed_back && last_field(type)->payload == PAYLOAD_POSSIBLE) {
        limits = best, limits.fixed_back = 1;
        prefer(type, &best, limits);
    }
    // C programs cast a struct to the struct that it starts with.
    const member *first = member_at(type->members, 0);
    if (!type->is_cpp && first->inner && !first->is_array) {
        limits = best, limits.fixed_front = 1;
        prefer(type, &best, limits);
    }
    if (best.start < first_free_bit(type)) {
        limits = best, limits.start = first_free_bit(type);
        prefer(type, &best, limits);
    }
    return best;
}

// Where either rules may hold, the places are those of System V.
static GArray *reorder(const record *type, const arrangement *order) {
    GArray *members = g_array_new(FALSE, FALSE, sizeof(member));
    FOR_EACH_MEMBER (part, type->members)
        if (!is_movable(part))
            g_array_append_vals(members, part, 1);
    placer likely = {.end = order->start, .is_microsoft = type->bit_rules == BIT_RULES_MICROSOFT};
    placer possible = {.end = order->start, .is_microsoft = type->bit_rules != BIT_RULES_SYSTEM_V};
    for (const piece *next = order->pieces; next < order->pieces + order->count; next++) {
        member moved = *member_at(type->members, next->id);
        moved.start = placer_add(&likely, next);
        moved.is_estimated = moved.start != placer_add(&possible, next);
        g_array_append_val(members, moved);
    }
    return members;
}

static bool enters_base(const record *type, const arrangement *order) {
    return round_up(order->start, order->pieces->unit ? 1 : order->pieces->align) < first_free_bit(type);
}

static char *explain_doubt(const record *type) {
    FOR_EACH_MEMBER (part, type->members)
        if (part->align.least != part->align.most)
            return g_strdup_printf("the debug information does not settle the alignment of %s", part->type);
    return g_strdup("the debug information does not say whether members may use its base's tail padding");
}

static char *find_obstacle(const record *type) {
    if (type->cannot_be_declared)
        return g_strdup("the debug information is not enough to declare all of its members again");
    for (size_t i = 0, end = payload_index(type); i < end; i++) {
        const member *part = member_at(type->members, i);
        if (is_movable(part) && part->bits == 0)
            return g_strdup_printf("%s has no length, and so marks a place among the members",
                                   member_label(part));
        if (part->payload == PAYLOAD_CERTAIN)
            return g_strdup_printf(
                "%s ends in an array of no length, which runs on into the members behind it",
                member_label(part));
    }
    return NULL;
}

// Why `order` may not be proposed, or NULL.
static char *find_objection(const record *type, const arrangement *order, uint64_t floor) {
    bool is_smaller = arrangement_size(order) / 8 < type->size;
    if (floor >= type->size)
        return g_strdup("no smaller order was found, but it has too many kinds of member to try all");
    if (type->bit_rules == BIT_RULES_EITHER && (!is_smaller || !suits_both_rules(order)))
        return g_strdup(
            "its size in another order depends on whether its bit-fields follow Microsoft's rules "
            "(ms_struct), which is not recorded. If they do not, build with -mno-ms-bitfields "
            "-grecord-gcc-switches");
    if (!is_smaller || !is_sure(type, order))
        return explain_doubt(type);
    if (enters_base(type, order) && ends_in_bit_field(last_base(type)->inner))
        return g_strdup(
            "a smaller order needs its base's tail padding, where the base's bit-fields may go on "
            "without a name");
    return NULL;
}

static void add_order_cautions(verdict *judged, const arrangement *order) {
    const record *type = judged->type;
    const member *last = last_field(type);
    if (enters_base(type, order))
        g_ptr_array_add(judged->cautions, "This order uses the base's tail padding. That is not free if the "
                                          "base ends in an unnamed bit-field, which is not recorded.");
    if (last->payload == PAYLOAD_POSSIBLE &&
        last != member_at(type->members, order->pieces[order->count - 1].id))
        g_ptr_array_add(judged->cautions,
                        "This order moves the last member, an array. If the program allocates past its "
                        "end, keep it last.");
    if (!judged->kept_last)
        return;
    const member *moved = member_at(judged->reordered, judged->reordered->len - order->fixed_back);
    if (lowest_bit(moved->start) < MIN(lowest_bit(judged->kept_last->start), 8 * type->align.most))
        g_ptr_array_add(judged->cautions,
                        "The last member's offset is less aligned than it was. If the program "
                        "keeps other types in it, give it an alignas.");
}

static void propose(verdict *judged) {
    const record *type = judged->type;
    size_t first_fixed = payload_index(type);
    judged->kept_last = first_fixed < type->members->len ? member_at(type->members, first_fixed) : NULL;
    // No order is larger under the System V rules than under Microsoft's, so they give the floor for both.
    arrangement lower = arrangement_of(type, false, type->bit_rules == BIT_RULES_MICROSOFT);
    bool is_floor_proved = shrink(&lower);
    uint64_t floor = arrangement_size(&lower) / 8;
    g_free(lower.pieces);
    judged->is_smallest = lower.count == 0 || (is_floor_proved && floor >= type->size);
    if (judged->is_smallest || (judged->refusal = find_obstacle(type)))
        return;

    arrangement order = best_order(type, lower.is_microsoft);
    if (type->bit_rules == BIT_RULES_EITHER && !suits_both_rules(&order)) {
        g_free(order.pieces);
        order = best_order(type, true);
    }
    judged->refusal = find_objection(type, &order, floor);
    if (!judged->refusal) {
        judged->best_size = arrangement_size(&order) / 8;
        judged->reordered = reorder(type, &order);
        judged->is_smallest = is_floor_proved && judged->best_size == floor;
        add_order_cautions(judged, &order);
    }
    g_free(order.pieces);
}

static size_t count_sharers(const GArray *lines) {
    size_t count = 0;
    for (size_t i = 0; i < lines->len; i++)
        count += g_array_index(lines, shared_line, i).paths->len;
    return count;
}

static void add_cautions(verdict *judged, uint64_t line_size) {
    const record *type = judged->type;
    g_autoptr(GArray) shared = find_shared_lines(type, judged->reordered, line_size);
    const struct {
        bool applies;
        const char *text;
    } cautions[] = {
        {!judged->is_smallest, "A smaller order may exist."},
        {count_sharers(shared) > count_sharers(judged->shared_lines),
         "This order puts atomics or locks on one cache line that were apart."},
        {type->hides_atomic,
         "Compilers record _Atomic only with -gdwarf-5. If a member has it, build with that."},
        {type->is_cpp, "Keep the member functions, nested types, initialisers and `mutable`. Members are "
                       "constructed in the new order."},
        {type->is_cpp && strchr(type->name, '<'), "Other instances of the template may want another order."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cautions); i++)
        if (cautions[i].applies)
            g_ptr_array_add(judged->cautions, (gpointer)cautions[i].text);
}

verdict *verdict_new(const record *type, uint64_t line_size) {
    verdict *judged = g_new(verdict, 1);
    *judged = (verdict){.type = type,
                        .best_size = type->size,
                        .cautions = g_ptr_array_new(),
                        .shared_lines = find_shared_lines(type, type->members, line_size)};
    if (record_is_dense(type))
        judged->is_smallest = true;
    else if (type->oddity != ODDITY_NONE)
        judged->refusal = explain_oddity(type);
    else
        propose(judged);
    if (judged->reordered)
        add_cautions(judged, line_size);
    return judged;
}

void verdict_free(verdict *judged) {
    if (judged->reordered)
        g_array_unref(judged->reordered);
    g_array_unref(judged->shared_lines);
    g_ptr_array_unref(judged->cautions);
    g_free(judged->refusal);
    g_free(judged);
}
