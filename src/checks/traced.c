// Reports the blocks of an allocator that has NEAP_TRACED, or whose name `neap record --allocator` was given.
#include "checker.h"

#include "../core/inlining.h"
#include "../os/os.h"
#include "../trace/encoding.h"
#include "../trace/listeners.h"
#include "../trace/pattern.h"

enum { OFFSET_BITS = 48 };

// neap::malloc reports for itself.
bool neap_checker_is_traced(const neap_kind *kind, const neap_desc *desc) {
    const char *name = desc->name ? desc->name : kind->name;
    const char *pattern = neap_os_trusted_variable(NEAP_PATTERN_VARIABLE);
    return !kind->has_no_blocks &&
           (desc->flags & NEAP_TRACED ||
            (pattern && pattern_has_name(pattern, name) && strcmp(name, GENERAL_HEAP) != 0));
}

// Allocators may share a name, so each that has only offsets gets a stretch of them to itself.
static uint64_t traced_base(const neap_region_ *region) {
    static uint32_t stretches;
    neap_checker *checker = region->listener;
    if (!region->base && checker->stretch == 0)
        checker->stretch = fetch_add_u32(&stretches, 1) + 1;
    return region->base ? (uintptr_t)region->base : (uint64_t)checker->stretch << OFFSET_BITS;
}

static neap_report report_of(const neap_region_ *region, neap_report_kind kind, uint64_t offset,
                             uint64_t size) {
    return (neap_report){.kind = kind,
                         .is_offset = !region->base,
                         .name = region->name,
                         .block = traced_base(region) + offset,
                         .size = size};
}

void neap_checker_trace_free(const neap_region_ *region, neap_report_kind kind, uint64_t offset,
                             uint64_t size) {
    if (!region->listener->is_traced || !may_be_traced())
        return;
    uint64_t whole = region->base ? region->size : UINT64_C(1) << OFFSET_BITS;
    neap_report report = report_of(region, kind, offset, min_u64(size, whole));
    neap_trace_report(&report);
}

static NEVER_INLINE void report_from_caller(const neap_report *what) {
    neap_trace_report(&(neap_report){.kind = what->kind,
                                     .is_offset = what->is_offset,
                                     .name = what->name,
                                     .block = what->block,
                                     .old = what->old,
                                     .size = what->size,
                                     FROM_CALLER});
}

// The command knows by this function's name that the stack begins inside neap. The memory may have been that
// of an allocator which was dropped with its parent's block, and so never destroyed.
NEVER_INLINE void neap_report_own_block(const neap_region_ *region, neap_report_kind kind,
                                        uint64_t old_offset, neap_block block) {
    if (!may_be_traced())
        return;
    if (neap_trace_is_new(&region->listener->last_trace)) {
        neap_trace_family(region, region, region->base ? region->size : region->outer_size);
        if (region->base && !neap_region_is_on_pages(region))
            neap_checker_trace_free(region, REPORT_FREE_RANGE, 0, UINT64_MAX);
    }
    neap_report report = report_of(region, kind, block.offset, block.size);
    report.old = kind == REPORT_RESIZE ? traced_base(region) + old_offset : 0;
    report_from_caller(&report);
}
