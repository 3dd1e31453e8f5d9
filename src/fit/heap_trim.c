// Gives a heap's free pages back to the OS. The hole at the end is cut off, so that the heap grows into it
// again. Any other hole keeps its addresses, and the pages that hold its first and last words.
//
// A heap on pages starts at its region's base, so the offsets of spans are the region's too.
#include "../core/call.h"
#include "../os/os.h"
#include "heap_blocks.h"
#include "heap_shared.h"

// The offset in a hole with SPAN_IS_TRIMMED of the word that says from where on its pages have gone.
enum { SPAN_TRIMMED_FROM = 3 * SPAN_WORD };

static size_t trim_heap_top(neap_heap *heap, size_t keep, size_t page_size) {
    neap_region_ *region = &heap->region;
    size_t kept = round_up(max_size(keep, heap_top(heap) + SPAN_LEAST + SPAN_WORD), page_size);
    if (kept >= region->committed)
        return 0;
    neap_heap_end_within(heap, kept);
    TELL(neap_on_discard, region, kept, region->committed - kept);
    size_t trimmed = neap_region_trim(region, kept);
    if (trimmed == 0)
        neap_heap_end_within(heap, region->committed);
    return trimmed;
}

static size_t trim_hole(neap_heap *heap, size_t hole, size_t keep, size_t page_size) {
    size_t *header = span_word(&heap->spans, hole);
    size_t *trimmed_from = span_word(&heap->spans, hole + SPAN_TRIMMED_FROM);
    size_t last_word = hole + span_size(&heap->spans, hole) - SPAN_WORD;
    size_t from = round_up(max_size(keep, hole + SPAN_LEAST), page_size);
    size_t to = *header & SPAN_IS_TRIMMED ? *trimmed_from : neap_align_down(last_word, page_size);
    if (from >= to)
        return 0;
    TELL(neap_on_discard, &heap->region, from, to - from);
    if (!neap_os_discard(heap->region.base + from, to - from))
        return 0;
    *header |= SPAN_IS_TRIMMED;
    *trimmed_from = from;
    return to - from;
}

static size_t trim_heap(neap_heap *heap, size_t keep) {
    const neap_spans_ *spans = &heap->spans;
    size_t page_size = neap_os_page_size(heap->region.flags);
    neap_slabs_release_empty(heap);
    neap_span_cache_empty(heap);
    size_t trimmed = trim_heap_top(heap, keep, page_size);
    for (size_t bin = bins_next(&spans->bins, span_bin(page_size)); bin != NO_BIN;
         bin = bins_next(&spans->bins, bin + 1))
        for (size_t hole = first_hole_in(spans, bin); hole != NO_SPAN;
             hole = *span_word(spans, hole + SPAN_NEXT))
            trimmed += trim_hole(heap, hole, keep, page_size);
    return trimmed;
}

size_t neap_heap_trim(neap_heap *heap, size_t keep) {
    enter_call(&heap->region);
    neap_shared_heap_reclaim(heap);
    bool may_have_pages = neap_region_is_on_pages(&heap->region) && keep < heap->region.committed;
    size_t trimmed = may_have_pages ? trim_heap(heap, keep) : 0;
    leave_call(&heap->region);
    return trimmed;
}
