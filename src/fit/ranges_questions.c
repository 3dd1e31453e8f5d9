// What ranges can tell in constant time.
#include "../core/shortfall.h"
#include "ranges_gpu.h"

uint64_t neap_ranges_get(const neap_ranges *ranges, neap_handle handle, uint64_t *size) {
    enter_call(&ranges->region);
    uint64_t offset = NEAP_NO_OFFSET, end = NEAP_NO_OFFSET;
    if (is_live_range(ranges, handle)) {
        const range_node *node = node_at(ranges, node_of_range(ranges, handle.index));
        offset = node_offset(ranges, node);
        end = node->end;
    }
    leave_call(&ranges->region);
    if (size)
        *size = end - offset;
    return offset;
}

uint32_t neap_ranges_count(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    uint32_t count = neap_handles_count_(&ranges->handles) - (ranges->gpu ? ranges->gpu->freed_count : 0);
    leave_call(&ranges->region);
    return count;
}

static uint64_t largest_range(const neap_ranges *ranges) {
    return ranges->words ? node_at(ranges, roomiest_node(ranges))->hole : 0;
}

uint64_t neap_ranges_largest_request(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    uint64_t largest = neap_handles_is_full_(&ranges->handles) ? 0 : largest_range(ranges);
    leave_call(&ranges->region);
    return largest;
}

double neap_ranges_fragmentation(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    double share = fragmentation_of(largest_range(ranges), units_in_holes(ranges));
    leave_call(&ranges->region);
    return share;
}

neap_stats neap_ranges_stats(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    neap_stats stats = shortfall_stats(&ranges->handles.shortfall, ranges->size, ranges->used, ranges->peak,
                                       ranges->handles.adds);
    leave_call(&ranges->region);
    return stats;
}

static neap_stats probe_ranges(const void *self) {
    neap_note_reading(&((const neap_ranges *)self)->region);
    return neap_ranges_stats(self);
}

neap_probe neap_ranges_probe(const neap_ranges *ranges) {
    return (neap_probe){ranges->region.name, NEAP_BYTES, probe_ranges, ranges};
}
