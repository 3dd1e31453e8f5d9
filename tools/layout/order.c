// Falling alignment is the best order only while every size is a multiple of its alignment and the fields
// start aligned. Bit-fields, alignas and a base's tail padding break that, and make the problem one of bin
// packing.
//
// So a greedy order comes first, and stands if it meets a lower bound. Otherwise the search is exact: a piece
// never ends later for starting earlier, so of all orders of a set of pieces only the one that ends first
// matters, and the best end of each set follows from those of its subsets. Pieces that pad alike count as one
// kind.
#include "layout/order.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KINDS = 18, MAX_SETS = 1 << MAX_KINDS };

static uint64_t end_of(const piece *pieces, size_t count, uint64_t end) {
    for (size_t i = 0; i < count; i++)
        end = piece_start(&pieces[i], end) + pieces[i].bits;
    return end;
}

uint64_t placer_add(placer *state, const piece *next) {
    if (!state->is_microsoft) {
        state->end = end_of(next, 1, state->end);
        return state->end - next->bits;
    }
    if (!next->unit || next->unit != state->unit || next->bits > state->room) {
        state->unit = next->unit;
        state->room = MAX(next->unit, next->bits);
        state->end = round_up(state->end, next->align) + state->room;
    }
    uint64_t start = state->end - state->room;
    state->room -= next->bits;
    return start;
}

uint64_t arrangement_size(const arrangement *whole) {
    placer state = {.end = whole->start, .is_microsoft = whole->is_microsoft};
    for (size_t i = 0; i < whole->count; i++)
        placer_add(&state, &whole->pieces[i]);
    return round_up(state.end, whole->align);
}

// The pieces that may move, and where they begin.
typedef struct {
    piece *pieces;
    size_t count;
    uint64_t start;
    uint64_t period; // their greatest alignment
} movable;

static movable movable_part(const arrangement *whole) {
    movable part = {whole->pieces + whole->fixed_front, whole->count - whole->fixed_front - whole->fixed_back,
                    end_of(whole->pieces, whole->fixed_front, whole->start), 8};
    for (size_t i = 0; i < part.count; i++)
        part.period = MAX(part.period, part.pieces[i].align);
    return part;
}

// A lower bound: the size with no holes, or with only the most aligned pieces, whichever is larger.
static uint64_t least_size(const arrangement *whole, const movable *part) {
    uint64_t dense = part->start, spaced = round_up(part->start, part->period), widest_slack = 0;
    bool has_spaced = false;
    for (size_t i = 0; i < part->count; i++) {
        const piece *each = &part->pieces[i];
        dense += each->bits;
        if (each->align == part->period && !each->unit) {
            spaced += round_up(each->bits, part->period);
            widest_slack = MAX(widest_slack, round_up(each->bits, part->period) - each->bits);
            has_spaced = true;
        }
    }
    uint64_t end = has_spaced ? MAX(dense, spaced - widest_slack) : dense;
    return round_up(end_of(part->pieces + part->count, whole->fixed_back, end), whole->align);
}

static int by_falling_alignment(const void *left, const void *right) {
    const piece *a = left, *b = right;
    uint64_t a_align = a->unit ? 1 : a->align, b_align = b->unit ? 1 : b->align;
    if (a_align != b_align)
        return a_align > b_align ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

// Each place goes to the first of the remaining pieces that leaves the least hole.
static void fill_holes(const movable *part) {
    uint64_t end = part->start;
    for (piece *next = part->pieces, *stop = next + part->count; next < stop; next++) {
        piece *best = next;
        for (piece *other = next + 1; other < stop && piece_start(best, end) > end; other++)
            if (piece_start(other, end) < piece_start(best, end))
                best = other;
        piece chosen = *best;
        memmove(next + 1, next, (size_t)(best - next) * sizeof *next);
        *next = chosen;
        end = end_of(next, 1, end);
    }
}

// A set of pieces is a number with a digit for each kind: how many of that kind it holds.
typedef struct {
    piece samples[MAX_KINDS];
    size_t counts[MAX_KINDS], weights[MAX_KINDS];
    size_t count, sets;
    uint64_t period;
} kinds;

static bool is_of_kind(const kinds *all, size_t kind, const piece *each) {
    const piece *sample = &all->samples[kind];
    uint64_t mask = each->unit ? UINT64_MAX : all->period - 1;
    return each->align == sample->align && each->unit == sample->unit &&
           !((each->bits ^ sample->bits) & mask);
}

static bool sort_into_kinds(const movable *part, kinds *all) {
    *all = (kinds){.sets = 1, .period = part->period};
    for (size_t i = 0; i < part->count; i++) {
        size_t kind = 0;
        while (kind < all->count && !is_of_kind(all, kind, &part->pieces[i]))
            kind++;
        if (kind == MAX_KINDS)
            return false;
        if (kind == all->count)
            all->samples[all->count++] = part->pieces[i];
        all->counts[kind]++;
    }
    for (size_t kind = 0; kind < all->count; kind++) {
        all->weights[kind] = all->sets;
        all->sets *= all->counts[kind] + 1;
        if (all->sets > MAX_SETS)
            return false;
    }
    return true;
}

// For each set, the kind that comes last in its best order.
static uint8_t *best_last_kinds(const kinds *all, uint64_t start) {
    uint64_t *ends = g_new(uint64_t, all->sets);
    uint8_t *lasts = g_new0(uint8_t, all->sets);
    size_t digits[MAX_KINDS] = {0};
    ends[0] = start;
    for (size_t set = 1; set < all->sets; set++) {
        for (size_t kind = 0; ++digits[kind] > all->counts[kind]; kind++)
            digits[kind] = 0;
        ends[set] = UINT64_MAX;
        for (size_t kind = all->count; kind-- > 0;) {
            uint64_t end =
                digits[kind] ? end_of(&all->samples[kind], 1, ends[set - all->weights[kind]]) : UINT64_MAX;
            if (end < ends[set]) {
                ends[set] = end;
                lasts[set] = (uint8_t)kind;
            }
        }
    }
    g_free(ends);
    return lasts;
}

static bool search_every_order(const movable *part) {
    kinds all;
    if (!sort_into_kinds(part, &all))
        return false;
    uint8_t *lasts = best_last_kinds(&all, part->start);
    size_t set = all.sets - 1;
    for (size_t place = part->count; place-- > 0;) {
        size_t kind = lasts[set], from = place;
        while (!is_of_kind(&all, kind, &part->pieces[from]))
            from--;
        piece chosen = part->pieces[from];
        memmove(&part->pieces[from], &part->pieces[from + 1], (place - from) * sizeof chosen);
        part->pieces[place] = chosen;
        set -= all.weights[kind];
    }
    g_free(lasts);
    return true;
}

bool arrangement_shrink(arrangement *whole) {
    movable part = movable_part(whole);
    uint64_t goal = least_size(whole, &part);
    if (arrangement_size(whole) == goal)
        return true;
    qsort(part.pieces, part.count, sizeof *part.pieces, by_falling_alignment);
    uint64_t sorted_size = arrangement_size(whole);
    if (sorted_size == goal)
        return true;
    fill_holes(&part);
    if (arrangement_size(whole) > sorted_size)
        qsort(part.pieces, part.count, sizeof *part.pieces, by_falling_alignment);
    return arrangement_size(whole) == goal || search_every_order(&part);
}
