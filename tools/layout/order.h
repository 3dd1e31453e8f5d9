// The order of fields that makes a struct smallest. Everything here is counted in bits.
#ifndef NEAP_LAYOUT_ORDER_H
#define NEAP_LAYOUT_ORDER_H

#include "layout/model.h"

typedef struct {
    uint64_t bits, align;
    uint64_t unit; ///< the size of a bit-field's type, otherwise 0
    size_t id;     ///< the caller's; ties are broken in its order
} piece;

static inline piece piece_of(const member *field, uint64_t align, size_t id) {
    return (piece){field->bits, 8 * align, 8 * field->unit, id};
}

/// Where the System V rules put `next` when what is before it ends at `end`. A bit-field follows at once,
/// unless it would then fit no aligned unit of its type.
static inline uint64_t piece_start(const piece *next, uint64_t end) {
    bool follows = next->unit && (end & (next->align - 1)) + next->bits <= next->unit;
    return follows ? end : round_up(end, next->align);
}

/// Lays pieces out one after another.
typedef struct {
    uint64_t end;      ///< of all that is placed, which under Microsoft's rules is a whole unit
    bool is_microsoft; ///< a bit-field shares a unit only with its neighbours whose types have the same size
    uint64_t unit;     ///< the size of the last piece's unit, and
    uint64_t room;     ///< the bits that are left in it, under Microsoft's rules
} placer;

/// Places `next`, and returns where it starts.
uint64_t placer_add(placer *state, const piece *next);

typedef struct {
    piece *pieces;
    size_t count;
    size_t fixed_front, fixed_back; ///< how many pieces at either end stay where they are
    uint64_t start;                 ///< where the first piece may begin
    uint64_t align;                 ///< of the whole
    bool is_microsoft;
} arrangement;

/// The size of the whole, with the pieces in their present order.
uint64_t arrangement_size(const arrangement *whole);

/// Puts the pieces in the smallest order under the System V rules. Returns false if there are too many kinds
/// to try every order, and the one found is not known to be the smallest.
bool arrangement_shrink(arrangement *whole);

#endif
