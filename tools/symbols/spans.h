// Sorted arrays of things that each cover a range of addresses.
#ifndef NEAP_TOOLS_SPANS_H
#define NEAP_TOOLS_SPANS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/// Addresses from `start` up to `end`. The first field of each element.
typedef struct {
    uint64_t start, end;
} span;

static inline bool span_holds(span outer, span inner) {
    return outer.start <= inner.start && inner.start < inner.end && inner.end <= outer.end;
}

/// Keeps the order of those that start together.
void spans_sort(GArray *spans);

/// Of the elements that start last at or before `address`, the first that holds it; or NULL.
void *spans_find(GArray *spans, uint64_t address);

/// The element after `element`, if the two start together; otherwise NULL.
void *spans_next_alike(GArray *spans, const void *element);

#endif
