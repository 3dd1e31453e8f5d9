#include "symbols/spans.h"

static int compare_spans(const void *a, const void *b) {
    const span *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

void spans_sort(GArray *spans) {
    g_array_sort(spans, compare_spans);
}

static span *span_at(GArray *spans, size_t index) {
    return (span *)(void *)(spans->data + index * g_array_get_element_size(spans));
}

void *spans_find(GArray *spans, uint64_t address) {
    size_t end = 0;
    for (size_t high = spans->len; end < high;) {
        size_t middle = end + (high - end) / 2;
        if (span_at(spans, middle)->start <= address)
            end = middle + 1;
        else
            high = middle;
    }
    span *found = NULL;
    for (size_t i = end; i > 0 && span_at(spans, i - 1)->start == span_at(spans, end - 1)->start; i--)
        if (address < span_at(spans, i - 1)->end)
            found = span_at(spans, i - 1);
    return found;
}

void *spans_next_alike(GArray *spans, const void *element) {
    size_t next = (size_t)((const char *)element - spans->data) / g_array_get_element_size(spans) + 1;
    return next < spans->len && span_at(spans, next)->start == ((const span *)element)->start
               ? span_at(spans, next)
               : NULL;
}
