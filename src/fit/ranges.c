// Two-level segregated fit over the nodes of ranges_nodes.h. No call loops over ranges; the longest loop is
// over the bins, and only an aligned request that would otherwise be refused runs it to the end.
#include <neap/ranges.h>

#include "../core/call.h"
#include "../core/inlining.h"
#include "../core/plan.h"
#include "../core/shortfall.h"
#include "../items/handles.h"
#include "ranges_nodes.h"
#include <neap/detail/bytes.h>

static const neap_kind ranges_kind = {.name = "ranges", .flags = NEAP_LOCKED, .checks = CHECKS_OF_OFFSETS};
static const neap_kind bookkeeping_kind = {.name = "ranges", .flags = NEAP_LOCKED};

// No sum of two sizes or alignments up to this overflows.
#define QUICK_LIMIT (UINT64_C(1) << 62)

// The nodes come first, each inside one cache line; `*handles_at` is the offset of what follows them.
static neap_layout plan_ranges(uint32_t capacity, size_t *handles_at) {
    neap_layout plan = capacity == 0 || capacity > NEAP_RANGES_MAX_CAPACITY ? plan_invalid() : plan_empty();
    neap_layout node = neap_layout_of(sizeof(range_node), sizeof(range_node));
    plan_add(&plan, node, add_size(HANDLE_NODES / NODE_WORDS, capacity));
    *handles_at = neap_handles_plan(&plan, capacity, 0);
    return plan;
}

size_t neap_ranges_bytes(uint32_t capacity) {
    size_t handles_at;
    return plan_bytes(plan_ranges(capacity, &handles_at));
}

static void empty_ranges(neap_ranges *ranges) {
    memset(ranges->words, 0, HANDLE_NODES * sizeof *ranges->words);
    *node_at(ranges, LOWEST_NODE) = (range_node){.lower = LOWEST_NODE, .higher = LOWEST_NODE};
    ranges->bins = (neap_bins_){0};
    ranges->used = 0;
    list_node(ranges, LOWEST_NODE, ranges->size);
}

neap_result neap_ranges_init(neap_ranges *ranges, uint64_t size, uint32_t capacity, const neap_desc *desc) {
    *ranges = (neap_ranges){0};
    desc = neap_desc_or_default(desc);
    if (capacity == 0 || capacity > NEAP_RANGES_MAX_CAPACITY)
        return neap_bad_argument(desc, "the capacity is 0 or above NEAP_RANGES_MAX_CAPACITY");
    size_t handles_at;
    neap_layout plan = plan_ranges(capacity, &handles_at);
    neap_result result = neap_region_init_planned(&ranges->bookkeeping, &bookkeeping_kind, desc, plan);
    if (result == NEAP_OK)
        result = neap_region_init_empty(&ranges->region, &ranges_kind, desc);
    if (result != NEAP_OK) {
        neap_ranges_destroy(ranges);
        return result;
    }
    ranges->words = (void *)ranges->bookkeeping.base;
    ranges->size = size;
    ranges->budget = desc->size;
    ranges->quick_size = is_guarded(&ranges->region) ? 0 : QUICK_LIMIT;
    neap_handles_init(&ranges->handles, &ranges->bookkeeping, handles_at, capacity);
    empty_ranges(ranges);
    return NEAP_OK;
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

// The units from `offset` up to a multiple of `align`.
static uint64_t lead_from(uint64_t offset, uint64_t align) {
    uint64_t past = (align & (align - 1)) == 0 ? offset & (align - 1) : offset % align;
    return past ? align - past : 0;
}

static inline uint64_t quick_lead_from(uint64_t offset, uint64_t power_of_two) {
    return (0 - offset) & (power_of_two - 1);
}

static inline const range_node *first_hole_for(const range_request *request, size_t bin) {
    return node_at(request->ranges, first_node_in(request->ranges, bin));
}

static inline bool range_fits(const void *context, size_t bin) {
    const range_request *request = context;
    const range_node *node = first_hole_for(request, bin);
    return node->hole >= request->size && node->hole - request->size >= lead_from(node->end, request->align);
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
static ALWAYS_INLINE neap_range cut_range(neap_ranges *ranges, uint32_t lower, uint64_t lead, uint64_t size) {
    range_node *before = node_at(ranges, lower);
    uint64_t offset = before->end + lead, rest = before->hole - lead - size;
    set_units_used(ranges, ranges->used + size);
    unlist_node(ranges, before);
    if (lead < EXACT_BINS) // as most are
        list_node_in(ranges, lower, lead, (size_t)lead);
    else
        list_node(ranges, lower, lead);

    neap_handle handle = neap_handles_pop_(&ranges->handles);
    uint32_t added = node_of_index(handle.index), higher = before->higher;
    before->higher = added;
    node_at(ranges, added)->higher = higher;
    node_at(ranges, added)->end = offset + size;
    node_at(ranges, higher)->lower = added;
    node_at(ranges, added)->lower = lower;
    list_node(ranges, added, rest);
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
    neap_range range = cut_range(ranges, lower, lead_from(node_at(ranges, lower)->end, align), request.size);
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
    return cut_range(ranges, lower, quick_lead_from(node_at(ranges, lower)->end, align), size);
}

// Adds a range and its hole to the hole before it.
static ALWAYS_INLINE void dissolve_range(neap_ranges *ranges, uint32_t index) {
    const range_node *freed = node_at(ranges, node_of_index(index));
    uint32_t lower = freed->lower, higher = freed->higher;
    range_node *before = node_at(ranges, lower);
    uint64_t hole = node_limit(freed) - before->end;
    uint64_t size = freed->end - node_limit(before);
    ranges->used -= size;
    ranges->freed += size;
    before->higher = higher;
    node_at(ranges, higher)->lower = lower;
    unlist_node(ranges, freed);
    relist_node(ranges, lower, hole);
}

static NEVER_INLINE bool free_any_range(neap_ranges *ranges, neap_handle handle) {
    enter_call(&ranges->region);
    bool is_live = neap_handles_is_live_(&ranges->handles, handle);
    if (is_live) {
        const range_node *node = node_at(ranges, node_of_index(handle.index));
        TELL(neap_on_free, &ranges->region, node_offset(ranges, node), node->end - node_offset(ranges, node));
        neap_handles_remove(&ranges->handles, handle);
        dissolve_range(ranges, handle.index);
    }
    leave_call(&ranges->region);
    return is_live;
}

bool neap_ranges_free(neap_ranges *ranges, neap_handle handle) {
    if (NEAP_UNLIKELY_(ranges->quick_size == 0 || !neap_handles_is_live_(&ranges->handles, handle) ||
                       neap_handles_is_spent_(&ranges->handles, handle.generation)))
        return free_any_range(ranges, handle);
    neap_handles_push_(&ranges->handles, handle);
    dissolve_range(ranges, handle.index);
    return true;
}

// ---- Changes of size -------------------------------------------------------------------------------------

bool neap_ranges_resize(neap_ranges *ranges, neap_handle handle, uint64_t new_size) {
    enter_call(&ranges->region);
    bool is_live = neap_handles_is_live_(&ranges->handles, handle);
    if (is_live) {
        range_node *node = node_at(ranges, node_of_index(handle.index));
        uint64_t offset = node_offset(ranges, node), limit = node_limit(node);
        uint64_t size = max_u64(new_size, 1), others = ranges->used - (node->end - offset);
        bool fits = size <= limit - offset;
        if (!fits || (offset + size > node->end && !may_grant(&ranges->region))) {
            leave_refusing_range(ranges, new_size, 1, !fits);
            return false;
        }
        TELL(neap_on_resize, &ranges->region, offset, node->end - offset, (neap_block){offset, size, 0});
        node->end = offset + size;
        relist_node(ranges, node_of_index(handle.index), limit - node->end);
        set_units_used(ranges, others + size);
    }
    leave_call(&ranges->region);
    return is_live;
}

neap_result neap_ranges_grow(neap_ranges *ranges, uint64_t size) {
    enter_call(&ranges->region);
    bool is_growth = ranges->words && size >= ranges->size;
    if (is_growth) {
        uint32_t highest = node_at(ranges, LOWEST_NODE)->lower;
        relist_node(ranges, highest, size - node_at(ranges, highest)->end);
        ranges->size = size;
    }
    leave_call(&ranges->region);
    return is_growth ? NEAP_OK : NEAP_BAD_ARGUMENT;
}

static neap_result move_bookkeeping(neap_ranges *ranges, uint32_t capacity) {
    neap_region_ *old = &ranges->bookkeeping, larger;
    neap_handles_ *handles = &ranges->handles;
    size_t handles_at;
    neap_layout plan = plan_ranges(capacity, &handles_at);
    if (!ranges->words || !plan_is_valid(plan))
        return NEAP_BAD_ARGUMENT;
    neap_desc desc = {.size = ranges->budget, .parent = old->parent, .flags = old->flags};
    if (!old->block || neap_region_init_planned(&larger, &bookkeeping_kind, &desc, plan) != NEAP_OK)
        return NEAP_NO_MEMORY;
    size_t node_bytes = node_of_index(handles->watermark) * sizeof *ranges->words;
    size_t entry_bytes = handles->watermark * sizeof *handles->entries;
    ranges->words = memcpy(larger.base, ranges->words, node_bytes);
    handles->entries = memcpy(larger.base + handles_at, handles->entries, entry_bytes);
    handles->capacity = handles->inline_capacity = capacity;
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

// ---- Questions -------------------------------------------------------------------------------------------

uint64_t neap_ranges_get(const neap_ranges *ranges, neap_handle handle, uint64_t *size) {
    enter_call(&ranges->region);
    uint64_t offset = NEAP_NO_OFFSET, end = NEAP_NO_OFFSET;
    if (neap_handles_is_live_(&ranges->handles, handle)) {
        const range_node *node = node_at(ranges, node_of_index(handle.index));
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
    uint32_t count = neap_handles_count_(&ranges->handles);
    leave_call(&ranges->region);
    return count;
}

static uint64_t largest_range(const neap_ranges *ranges) {
    return ranges->words ? node_at(ranges, first_node_in(ranges, bins_last(&ranges->bins)))->hole : 0;
}

uint64_t neap_ranges_largest_request(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    uint64_t largest = neap_handles_is_full_(&ranges->handles) ? 0 : largest_range(ranges);
    leave_call(&ranges->region);
    return largest;
}

double neap_ranges_fragmentation(const neap_ranges *ranges) {
    enter_call(&ranges->region);
    double share = fragmentation_of(largest_range(ranges), ranges->size - ranges->used);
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
