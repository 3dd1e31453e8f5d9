// Under these rules a run of bit-fields takes whole units of its type, which nothing else may enter. So the
// bit-fields are first packed into as few units as can be found, and the units are then ordered as if they
// were plain fields.
#include "layout/microsoft.h"

#include <stdlib.h>

static int by_type_and_falling_width(const void *left, const void *right) {
    const piece *a = left, *b = right;
    if (a->unit != b->unit)
        return a->unit < b->unit ? -1 : 1;
    if (a->unit && a->bits != b->bits)
        return a->bits > b->bits ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

// No packing has fewer units than the bits need, nor than there are fields of more than half a unit.
static size_t fewest_units(const piece *pieces, size_t count) {
    size_t total = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t unit = pieces[first].unit, bits = 0, wide = 0;
        for (; end < count && pieces[end].unit == unit; end++) {
            bits += pieces[end].bits;
            wide += 2 * pieces[end].bits > unit;
        }
        total += unit ? MAX(wide, (bits + unit - 1) / unit) : end - first;
    }
    return total;
}

// Gives each bit-field to the first unit with room, and every other piece a unit of its own. A unit has the
// id of its first piece, and `homes` gets that id for each piece. Returns the number of units.
static size_t pack(const piece *pieces, size_t count, piece *units, size_t *homes) {
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        const piece *next = &pieces[i];
        size_t home = next->unit ? 0 : made;
        while (home < made && (units[home].unit != next->unit || units[home].bits + next->bits > next->unit))
            home++;
        if (home == made)
            units[made++] = *next;
        else
            units[home].bits += next->bits;
        homes[i] = units[home].id;
    }
    for (piece *each = units; each < units + made; each++)
        *each = (piece){.bits = each->unit ? each->unit : each->bits, .align = each->align, .id = each->id};
    return made;
}

bool microsoft_shrink(arrangement *whole) {
    size_t front = whole->fixed_front, count = whole->count - front - whole->fixed_back;
    if (count == 0)
        return true;
    g_autofree piece *sorted = g_memdup2(whole->pieces + front, count * sizeof *sorted);
    g_autofree piece *units = g_memdup2(whole->pieces, whole->count * sizeof *units);
    size_t *homes = g_new(size_t, count);
    qsort(sorted, count, sizeof *sorted, by_type_and_falling_width);
    size_t unit_count = pack(sorted, count, units + front, homes);
    for (size_t i = 0; i < whole->fixed_back; i++)
        units[front + unit_count + i] = whole->pieces[front + count + i];

    arrangement plain = *whole;
    plain.pieces = units;
    plain.count = front + unit_count + whole->fixed_back;
    plain.is_microsoft = false;
    bool is_proved = arrangement_shrink(&plain);

    piece *next = whole->pieces + front;
    for (size_t unit = front; unit < front + unit_count; unit++)
        for (size_t i = 0; i < count; i++)
            if (homes[i] == units[unit].id)
                *next++ = sorted[i];
    g_free(homes);
    return is_proved && unit_count == fewest_units(sorted, count);
}
