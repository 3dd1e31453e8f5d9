// Two-level segregated fit over the nodes of ranges_nodes.h. No call loops over ranges; the longest loop is
// over the bins, and only an aligned request that would otherwise be refused runs it to the end.
#include <neap/ranges.h>

#include "../core/call.h"
#include "../core/plan.h"
#include "../core/shortfall.h"
#include "ranges_gpu.h"
#include <neap/detail/bytes.h>

static const neap_kind ranges_kind = {.name = "ranges", .flags = NEAP_LOCKED, .checks = CHECKS_OF_OFFSETS};
static const neap_kind bookkeeping_kind = {.name = "ranges", .flags = NEAP_LOCKED};

// No sum of two sizes or alignments up to this overflows.
#define QUICK_LIMIT (UINT64_C(1) << 62)

// The bookkeeping, and the offsets of its parts. The nodes come first, each inside one cache line.
typedef struct {
    neap_layout block;
    size_t handles, gpu, records, queue;
} ranges_plan;

static bool is_ranges_capacity(uint32_t capacity, bool is_gpu) {
    return capacity != 0 && capacity <= NEAP_RANGES_MAX_CAPACITY / nodes_per_handle(is_gpu);
}

static ranges_plan plan_ranges(uint32_t capacity, bool is_gpu) {
    ranges_plan plan = {.block = is_ranges_capacity(capacity, is_gpu) ? plan_empty() : plan_invalid()};
    neap_layout node = neap_layout_of(sizeof(range_node), sizeof(range_node));
    plan_add(&plan.block, node, HANDLE_NODES / NODE_WORDS + (size_t)capacity * nodes_per_handle(is_gpu));
    plan.handles = neap_handles_plan(&plan.block, capacity, 0);
    if (is_gpu) {
        plan.gpu = plan_add(&plan.block, NEAP_LAYOUT(ranges_gpu), 1);
        plan.records = plan_add(&plan.block, NEAP_LAYOUT(range_record), capacity);
        plan.queue = plan_add(&plan.block, NEAP_LAYOUT(range_wait), capacity);
    }
    return plan;
}

size_t neap_ranges_bytes(uint32_t capacity) {
    return plan_bytes(plan_ranges(capacity, false).block);
}

size_t neap_ranges_bytes_gpu(uint32_t capacity) {
    return plan_bytes(plan_ranges(capacity, true).block);
}

static ranges_gpu *place_gpu(unsigned char *base, ranges_plan plan, ranges_gpu state) {
    state.records = (void *)(base + plan.records);
    state.queue = (void *)(base + plan.queue);
    return memcpy(base + plan.gpu, &state, sizeof state);
}

static void empty_ranges(neap_ranges *ranges) {
    memset(ranges->words, 0, HANDLE_NODES * sizeof *ranges->words);
    *node_at(ranges, LOWEST_NODE) = (range_node){.lower = LOWEST_NODE, .higher = LOWEST_NODE};
    ranges->bins = (neap_bins_){0};
    ranges->used = 0;
    list_node(ranges, LOWEST_NODE, ranges->size);
    ranges_gpu *gpu = ranges->gpu;
    if (gpu)
        *gpu = (ranges_gpu){.records = gpu->records, .queue = gpu->queue, .sweep = sweep_before_first()};
}

static neap_result init_ranges(neap_ranges *ranges, uint64_t size, uint32_t capacity, const neap_desc *desc,
                               bool is_gpu) {
    *ranges = (neap_ranges){0};
    desc = neap_desc_or_default(desc);
    if (!is_ranges_capacity(capacity, is_gpu))
        return neap_bad_argument(desc, is_gpu ? "the capacity is 0 or above half of NEAP_RANGES_MAX_CAPACITY"
                                              : "the capacity is 0 or above NEAP_RANGES_MAX_CAPACITY");
    ranges_plan plan = plan_ranges(capacity, is_gpu);
    neap_result result = neap_region_init_planned(&ranges->bookkeeping, &bookkeeping_kind, desc, plan.block);
    if (result == NEAP_OK)
        result = neap_region_init_empty(&ranges->region, &ranges->bookkeeping, &ranges_kind, desc);
    if (result != NEAP_OK) {
        neap_ranges_destroy(ranges);
        return result;
    }
    ranges->words = (void *)ranges->bookkeeping.base;
    ranges->size = ranges->region.outer_size = size;
    ranges->budget = desc->size;
    ranges->quick_size = is_gpu || is_guarded(&ranges->region) ? 0 : QUICK_LIMIT;
    ranges->gpu = is_gpu ? place_gpu(ranges->bookkeeping.base, plan, (ranges_gpu){0}) : NULL;
    neap_handles_init(&ranges->handles, &ranges->bookkeeping, plan.handles, capacity);
    empty_ranges(ranges);
    return NEAP_OK;
}

neap_result neap_ranges_init(neap_ranges *ranges, uint64_t size, uint32_t capacity, const neap_desc *desc) {
    return init_ranges(ranges, size, capacity, desc, false);
}

neap_result neap_ranges_init_gpu(neap_ranges *ranges, uint64_t size, uint32_t capacity,
                                 const neap_desc *desc) {
    return init_ranges(ranges, size, capacity, desc, true);
}

void neap_ranges_destroy(neap_ranges *ranges) {
    neap_note_destroy(neap_ranges_probe(ranges));
    neap_region_destroy(&ranges->bookkeeping);
    neap_region_destroy(&ranges->region);
    *ranges = (neap_ranges){0};
}

void neap_ranges_reset(neap_ranges *ranges) {
    enter_call(&ranges->region);
    if (ranges->words) {
        neap_handles_reset(&ranges->handles);
        empty_ranges(ranges);
        TELL(neap_on_reset, &ranges->region, 0, 0);
    }
    leave_call(&ranges->region);
}

// ---- Alloc and free --------------------------------------------------------------------------------------

typedef struct {
    const neap_ranges *ranges;
    uint64_t size, align;
} range_request;

static inline uint64_t quick_lead_from(uint64_t offset, uint64_t power_of_two) {
    return (0 - offset) & (power_of_two - 1);
}

static inline const range_node *first_hole_for(const range_request *request, size_t bin) {
    return node_at(request->ranges, first_node_in(request->ranges, bin));
}

static inline bool range_fits(const void *context, size_t bin) {
    const range_request *request = context;
    return hole_fits(first_hole_for(request, bin), request->size, request->align);
}

static inline bool quick_range_fits(const void *context, size_t bin) {
    const range_request *request = context;
    const range_node *node = first_hole_for(request, bin);
    return node->hole >= request->size + quick_lead_from(node->end, request->align);
}

static inline void set_units_used(neap_ranges *ranges, uint64_t used) {
    ranges->used = used;
    if (NEAP_UNLIKELY_(used > ranges->peak))
        ranges->peak = used;
}

// Cuts a range out of the hole after `lower`, `lead` units in.
static ALWAYS_INLINE neap_range cut_range(neap_ranges *ranges, uint32_t lower, uint64_t lead, uint64_t size,
                                          bool is_gpu) {
    const range_node *before = node_at(ranges, lower);
    uint64_t offset = before->end + lead, rest = before->hole - lead - size;
    set_units_used(ranges, ranges->used + size);
    shorten_hole(ranges, lower, lead);
    neap_handle handle = neap_handles_pop_(&ranges->handles);
    link_node(ranges, node_of_index(handle.index * nodes_per_handle(is_gpu)), lower, offset + size, rest);
    return (neap_range){offset, handle};
}

static void leave_refusing_range(neap_ranges *ranges, uint64_t size, uint64_t align, bool lacks_room) {
    neap_shortfall_ *shortfall = &ranges->handles.shortfall;
    shortfall->failures++;
    if (lacks_room && ranges->words) {
        uint64_t top = node_at(ranges, node_at(ranges, LOWEST_NODE)->lower)->end;
        uint64_t units = add_u64(lead_from(top + shortfall->missed, align), max_u64(size, 1));
        shortfall_add(shortfall, units, ranges->used, max_u64(ranges->size, units), ranges->freed);
        shortfall_place_above(shortfall, top);
    }
    leave_request(&ranges->region, false, size, align);
}

static NEVER_INLINE neap_range alloc_any_range(neap_ranges *ranges, uint64_t size, uint64_t align) {
    enter_call(&ranges->region);
    range_request request = {ranges, max_u64(size, 1), align};
    bool is_injected = !may_grant(&ranges->region);
    size_t bin = NO_BIN;
    if (!is_injected && align != 0 && !neap_handles_is_full_(&ranges->handles))
        bin = bins_find(&ranges->bins, request.size, add_u64(request.size, align - 1), range_fits, &request);
    if (bin == NO_BIN) {
        leave_refusing_range(ranges, size, align, !is_injected && align != 0);
        return (neap_range){NEAP_NO_OFFSET, neap_handle_null()};
    }
    uint32_t lower = first_node_in(ranges, bin);
    uint64_t lead = lead_from(node_at(ranges, lower)->end, align);
    neap_range range = cut_range(ranges, lower, lead, request.size, ranges->gpu);
    if (ranges->gpu) {
        ranges->gpu->records[range.handle.index] = (range_record){.align = align};
        sweep_note_cut(ranges, lower);
    }
    TELL(neap_on_grant, &ranges->region, (neap_block){range.offset, request.size, 0});
    leave_call(&ranges->region);
    return range;
}

neap_range neap_ranges_alloc(neap_ranges *ranges, uint64_t size, uint64_t align) {
    if (NEAP_UNLIKELY_(((size - 1) | (align - 1)) >= ranges->quick_size || (align & (align - 1)) != 0 ||
                       neap_handles_is_full_(&ranges->handles)))
        return alloc_any_range(ranges, size, align);
    range_request request = {ranges, size, align};
    size_t bin = bins_find_sure(&ranges->bins, size, size + align - 1, quick_range_fits, &request);
    if (NEAP_UNLIKELY_(bin == NO_BIN))
        return alloc_any_range(ranges, size, align);
    uint32_t lower = first_node_in(ranges, bin);
    return cut_range(ranges, lower, quick_lead_from(node_at(ranges, lower)->end, align), size, false);
}

static NEVER_INLINE bool free_any_range(neap_ranges *ranges, neap_handle handle) {
    enter_call(&ranges->region);
    bool is_live = is_live_range(ranges, handle);
    if (is_live)
        tell_range_freed(ranges, node_of_range(ranges, handle.index));
    if (is_live && ranges->gpu) {
        neap_ranges_begin_free(ranges, handle.index, RANGE_FREED, 0);
    } else if (is_live) {
        neap_handles_remove(&ranges->handles, handle);
        remove_node(ranges, node_at(ranges, node_of_index(handle.index)), true);
    }
    leave_call(&ranges->region);
    return is_live;
}

bool neap_ranges_free(neap_ranges *ranges, neap_handle handle) {
    if (NEAP_UNLIKELY_(ranges->quick_size == 0 || !neap_handles_is_live_(&ranges->handles, handle) ||
                       neap_handles_is_spent_(&ranges->handles, handle.generation)))
        return free_any_range(ranges, handle);
    neap_handles_push_(&ranges->handles, handle);
    remove_node(ranges, node_at(ranges, node_of_index(handle.index)), true);
    return true;
}

// ---- Changes of size -------------------------------------------------------------------------------------

// A planned copy has the old size, and a committed one may still be writing all of it.
static bool move_forbids_size(const neap_ranges *ranges, uint32_t index, uint64_t size) {
    range_twin twin = ranges->gpu ? ranges->gpu->records[index].twin : NO_TWIN;
    return twin == TWIN_PLANNED ||
           (twin == TWIN_WAITING && size < node_size(ranges, node_at(ranges, node_of_range(ranges, index))));
}

bool neap_ranges_resize(neap_ranges *ranges, neap_handle handle, uint64_t new_size) {
    enter_call(&ranges->region);
    uint64_t size = max_u64(new_size, 1);
    bool may_resize = is_live_range(ranges, handle) && !move_forbids_size(ranges, handle.index, size);
    if (may_resize) {
        uint32_t at = node_of_range(ranges, handle.index);
        range_node *node = node_at(ranges, at);
        uint64_t offset = node_offset(ranges, node), limit = node_limit(node);
        uint64_t others = ranges->used - (node->end - offset);
        bool fits = size <= limit - offset;
        if (!fits || (offset + size > node->end && !may_grant(&ranges->region))) {
            leave_refusing_range(ranges, new_size, 1, !fits);
            return false;
        }
        TELL(neap_on_resize, &ranges->region, offset, node->end - offset, (neap_block){offset, size, 0});
        node->end = offset + size;
        relist_node(ranges, at, limit - node->end);
        if (ranges->gpu && others + size < ranges->used)
            sweep_note_hole(ranges, at);
        set_units_used(ranges, others + size);
    }
    leave_call(&ranges->region);
    return may_resize;
}

neap_result neap_ranges_grow(neap_ranges *ranges, uint64_t size) {
    enter_call(&ranges->region);
    bool is_growth = ranges->words && size >= ranges->size;
    if (is_growth) {
        uint32_t highest = node_at(ranges, LOWEST_NODE)->lower;
        relist_node(ranges, highest, size - node_at(ranges, highest)->end);
        if (ranges->gpu && size > ranges->size)
            sweep_note_hole(ranges, highest);
        ranges->size = size;
    }
    leave_call(&ranges->region);
    return is_growth ? NEAP_OK : NEAP_BAD_ARGUMENT;
}

static neap_result move_bookkeeping(neap_ranges *ranges, uint32_t capacity) {
    neap_region_ *old = &ranges->bookkeeping, larger;
    neap_handles_ *handles = &ranges->handles;
    const ranges_gpu *gpu = ranges->gpu;
    ranges_plan plan = plan_ranges(capacity, gpu);
    if (!ranges->words || !plan_is_valid(plan.block))
        return NEAP_BAD_ARGUMENT;
    neap_desc desc = {.size = ranges->budget, .parent = old->parent, .flags = old->flags};
    if (!old->block || neap_region_init_planned(&larger, &bookkeeping_kind, &desc, plan.block) != NEAP_OK)
        return NEAP_NO_MEMORY;
    size_t node_bytes = node_of_index(handles->watermark * nodes_per_handle(gpu)) * sizeof *ranges->words;
    size_t entry_bytes = handles->watermark * sizeof *handles->entries;
    ranges->words = memcpy(larger.base, ranges->words, node_bytes);
    handles->entries = memcpy(larger.base + plan.handles, handles->entries, entry_bytes);
    if (gpu) {
        ranges->gpu = place_gpu(larger.base, plan, *gpu);
        memcpy(ranges->gpu->records, gpu->records, handles->watermark * sizeof *gpu->records);
        memcpy(ranges->gpu->queue, gpu->queue, gpu->queued * sizeof *gpu->queue);
    }
    handles->capacity = handles->inline_capacity = capacity;
    neap_members_note_move(&ranges->region, &larger);
    neap_region_destroy(old);
    *old = larger;
    return NEAP_OK;
}

neap_result neap_ranges_reserve(neap_ranges *ranges, uint32_t capacity) {
    enter_call(&ranges->region);
    neap_result result = capacity <= ranges->handles.capacity ? NEAP_OK : move_bookkeeping(ranges, capacity);
    leave_call(&ranges->region);
    return result;
}
