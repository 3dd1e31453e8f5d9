// Tells a trace where one of neap's allocators has its memory from.
#include "../core/members.h"
#include "listeners.h"
#include "own_trace.h"

enum { MOST_ANCESTORS = 16 };

bool neap_trace_is_new(uint32_t *last_trace) {
    uint32_t trace = neap_own_trace_number() + 1;
    bool is_new = *last_trace != trace;
    *last_trace = trace;
    return is_new;
}

void neap_trace_family(const neap_region_ *region, const neap_region_ *memory, uint64_t bytes) {
    for (unsigned i = 0; region && i <= MOST_ANCESTORS; i++) {
        const neap_region_ *parent = region->group ? region->group : neap_region_of_parent(memory->parent);
        neap_trace_report(&(neap_report){.kind = REPORT_PARENT,
                                         .name = region->name,
                                         .parent = parent ? parent->name : "",
                                         .size = bytes});
        region = memory = parent;
        bytes = !parent ? 0 : parent->outer_size ? parent->outer_size : parent->size;
    }
}
