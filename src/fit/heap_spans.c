#include "heap_spans.h"

#include <neap/detail/bytes.h>

static inline void list_hole(neap_spans_ *spans, size_t hole, size_t size) {
    size_t bin = span_bin(size);
    size_t next = *span_word(spans, span_head(bin));
    *span_word(spans, hole + SPAN_NEXT) = next;
    *span_word(spans, hole + SPAN_LINK) = span_head(bin);
    *span_word(spans, next + SPAN_LINK) = hole + SPAN_NEXT;
    *span_word(spans, span_head(bin)) = hole;
    bins_set(&spans->bins, bin);
}

// A hole is alone in its list if a head names it and the dummy follows it.
static inline void unlist_span(neap_spans_ *spans, size_t hole) {
    size_t next = *span_word(spans, hole + SPAN_NEXT);
    size_t link = *span_word(spans, hole + SPAN_LINK);
    *span_word(spans, link) = next;
    *span_word(spans, next + SPAN_LINK) = link;
    bins_clear(&spans->bins, only_where(link + next < spans->first, (link - SPAN_HEADS) / SPAN_WORD));
}

static inline void unlist_hole(neap_spans_ *spans, size_t hole, size_t size) {
    unlist_span(spans, SPAN_STAND_IN + only_where(size >= SPAN_LEAST, hole - SPAN_STAND_IN));
}

// The caller sees to it that the next span has SPAN_FOLLOWS_HOLE.
static inline void make_hole(neap_spans_ *spans, size_t hole, size_t size) {
    *span_word(spans, hole) = size | SPAN_IS_HOLE;
    *span_word(spans, hole + size - SPAN_WORD) = size;
    if (NEAP_LIKELY_(size >= SPAN_LEAST))
        list_hole(spans, hole, size);
}

// Cuts a span out of an unlisted hole, `lead` bytes in, and leaves holes on both sides.
static inline size_t cut_span(neap_spans_ *spans, size_t hole, size_t room, size_t lead, size_t size) {
    size_t span = hole + lead;
    size_t rest = room - lead - size;
    if (lead != 0)
        make_hole(spans, hole, lead);
    *span_word(spans, span) = lead != 0 ? size | SPAN_FOLLOWS_HOLE : size;
    if (rest != 0)
        make_hole(spans, span + size, rest);
    else
        *span_word(spans, span + size) &= ~(size_t)SPAN_FOLLOWS_HOLE;
    spans->taken += size;
    return span;
}

void neap_spans_reset(neap_spans_ *spans, size_t most) {
    memset(spans->base, 0, spans_bookkeeping(most));
    *span_word(spans, SPAN_STAND_IN + SPAN_LINK) = span_head(NO_BIN);
    spans->bins = (neap_bins_){0};
    spans->taken = 0;
    make_hole(spans, spans->first, spans->end - spans->first);
    *span_word(spans, spans->end) = SPAN_FOLLOWS_HOLE;
}

size_t neap_spans_take(neap_spans_ *spans, size_t size) {
    size_t bin = span_bin(size);
    bin += *span_word(spans, first_hole_in(spans, bin)) < size;
    bin = bins_next(&spans->bins, bin);
    if (NEAP_UNLIKELY_(bin == NO_BIN))
        return NO_SPAN;
    size_t hole = first_hole_in(spans, bin);
    unlist_span(spans, hole);
    return cut_span(spans, hole, span_size(spans, hole), 0, size);
}

typedef struct {
    const neap_spans_ *spans;
    size_t size, align;
    uintptr_t origin;
} span_request;

static inline size_t lead_in_hole(const span_request *request, size_t hole) {
    return padding_for((uintptr_t)span_block(request->spans, hole) - request->origin, request->align);
}

static inline bool span_fits(const void *context, size_t bin) {
    const span_request *request = context;
    size_t hole = first_hole_in(request->spans, bin);
    return add_size(lead_in_hole(request, hole), request->size) <= span_size(request->spans, hole);
}

size_t neap_spans_take_aligned(neap_spans_ *spans, size_t size, size_t align, uintptr_t origin) {
    span_request request = {spans, size, align, origin};
    size_t least = size / SPAN_UNIT;
    size_t bin = bins_find(&spans->bins, least, least + align / SPAN_UNIT - 1, span_fits, &request);
    if (bin == NO_BIN)
        return NO_SPAN;
    size_t hole = first_hole_in(spans, bin);
    unlist_span(spans, hole);
    return cut_span(spans, hole, span_size(spans, hole), lead_in_hole(&request, hole), size);
}

size_t neap_spans_take_from(neap_spans_ *spans, size_t hole, size_t span, size_t size) {
    unlist_span(spans, hole);
    return cut_span(spans, hole, span_size(spans, hole), span - hole, size);
}

// Makes one unlisted hole of a span and the holes beside it.
static inline void dissolve_span(neap_spans_ *spans, size_t span, size_t size, size_t before, size_t after) {
    unlist_hole(spans, span - before, before);
    unlist_hole(spans, span + size, after);
    *span_word(spans, span + size + after) |= SPAN_FOLLOWS_HOLE;
    spans->taken -= size;
}

void neap_spans_give(neap_spans_ *spans, size_t span) {
    size_t size = span_size(spans, span);
    size_t before = span_hole_before(spans, span);
    size_t after = span_hole_at(spans, span + size);
    spans->given += size;
    dissolve_span(spans, span, size, before, after);
    make_hole(spans, span - before, before + size + after);
}

bool neap_spans_resize(neap_spans_ *spans, size_t span, size_t size) {
    size_t old_size = span_size(spans, span);
    size_t after = span_hole_at(spans, span + old_size);
    if (size > old_size + after)
        return false;
    size_t follows_hole = *span_word(spans, span) & SPAN_FOLLOWS_HOLE;
    dissolve_span(spans, span, old_size, 0, after);
    cut_span(spans, span, old_size + after, 0, size);
    *span_word(spans, span) |= follows_hole;
    return true;
}

size_t neap_spans_slide(neap_spans_ *spans, size_t span, size_t size, size_t align, uintptr_t origin) {
    size_t old_size = span_size(spans, span);
    size_t before = span_hole_before(spans, span);
    size_t after = span_hole_at(spans, span + old_size);
    size_t hole = span - before;
    size_t room = before + old_size + after;
    size_t lead = padding_for((uintptr_t)span_block(spans, hole) - origin, align);
    if (add_size(lead, size) > room)
        return NO_SPAN;
    dissolve_span(spans, span, old_size, before, after);
    memmove(span_block(spans, hole + lead), span_block(spans, span), min_size(size, old_size) - SPAN_WORD);
    return cut_span(spans, hole, room, lead, size);
}

void neap_spans_set_end(neap_spans_ *spans, size_t end) {
    size_t last = spans->end - span_hole_before(spans, spans->end);
    unlist_hole(spans, last, spans->end - last);
    make_hole(spans, last, end - last);
    *span_word(spans, end) = SPAN_FOLLOWS_HOLE;
    spans->end = end;
}

size_t neap_spans_largest(const neap_spans_ *spans) {
    return span_size(spans, first_hole_in(spans, bins_last(&spans->bins)));
}

static bool could_be_span(const neap_spans_ *spans, size_t span) {
    return span >= spans->first && span < spans->end && (span - spans->first) % SPAN_UNIT == 0 &&
           span_size(spans, span) != 0 && span_size(spans, span) <= spans->end - span;
}

// Counts the holes that belong in a list.
static bool spans_tile(const neap_spans_ *spans, size_t *holes) {
    size_t taken = 0;
    size_t hole_before = 0;
    size_t span = spans->first;
    for (; span != spans->end; span += span_size(spans, span)) {
        if (!could_be_span(spans, span) || span_hole_before(spans, span) != hole_before ||
            (hole_before != 0 && span_is_hole(spans, span)))
            return false;
        hole_before = span_hole_at(spans, span);
        taken += span_size(spans, span) - hole_before;
        *holes += hole_before >= SPAN_LEAST;
    }
    return taken == spans->taken && span_hole_before(spans, span) == hole_before &&
           (*span_word(spans, span) & ~(size_t)SPAN_FOLLOWS_HOLE) == 0;
}

// Takes the list's length from `holes`.
static bool span_list_is_whole(const neap_spans_ *spans, size_t bin, size_t *holes) {
    size_t link = span_head(bin);
    for (size_t hole = *span_word(spans, link); hole != NO_SPAN; hole = *span_word(spans, link)) {
        if ((*holes)-- == 0 || !could_be_span(spans, hole) || span_bin(span_hole_at(spans, hole)) != bin ||
            *span_word(spans, hole + SPAN_LINK) != link)
            return false;
        link = hole + SPAN_NEXT;
    }
    return bins_has(&spans->bins, bin) == (link != span_head(bin));
}

bool neap_spans_validate(const neap_spans_ *spans) {
    size_t holes = 0;
    size_t last_bin = span_bin(spans->end - spans->first);
    if (bins_last(&spans->bins) > last_bin || !spans_tile(spans, &holes))
        return false;
    for (size_t bin = 1; bin <= last_bin; bin++)
        if (!span_list_is_whole(spans, bin, &holes))
            return false;
    return holes == 0;
}
