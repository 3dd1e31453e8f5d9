#include "region.h"
#include "../os/os.h"
#include "hooks.h"
#include "members.h"
#include "name.h"
#include "overflow.h"
#include "plan.h"

enum {
    PAGE_FLAGS = NEAP_LAZY_PAGES | NEAP_HUGE_PAGES,
    GROWTH_STEP = 64 << 10 // few enough system calls, and none of them long
};

char neap_growing_parent;

static bool grows_in_place(neap_allocator parent) {
    return parent.self == &neap_growing_parent;
}

const neap_desc *neap_desc_or_default(const neap_desc *desc) {
    static const neap_desc defaults;
    return desc ? desc : &defaults;
}

neap_result neap_bad_argument(const neap_desc *desc, const char *why) {
    if (desc && desc->why)
        *desc->why = why;
    return NEAP_BAD_ARGUMENT;
}

neap_result neap_no_memory(const neap_desc *desc, const char *why) {
    (void)neap_bad_argument(desc, why);
    return NEAP_NO_MEMORY;
}

// A parent may have been sized for the plain items.
bool neap_desc_has_room_for(const neap_desc *desc, neap_layout plan) {
    return plan_is_valid(plan) && (desc->size ? plan_bytes(plan) <= desc->size : neap_desc_is_on_pages(desc));
}

static const char *mistake_in_flags(unsigned unwanted) {
    if (unwanted & NEAP_RECYCLE_OLDEST)
        return "desc.flags has NEAP_RECYCLE_OLDEST, which is only for slots and tables";
    if (unwanted & NEAP_ONE_THREAD)
        return "desc.flags has NEAP_ONE_THREAD, which is only for double stacks and records";
    if (unwanted & NEAP_LOCKED)
        return "desc.flags has NEAP_LOCKED, which is only for heaps and ranges";
    if (unwanted & NEAP_SHARED)
        return "desc.flags has NEAP_SHARED, which is only for heaps and pools";
    if (unwanted & NEAP_TRACED)
        return "desc.flags has NEAP_TRACED, but this has no blocks to report";
    if (unwanted & PAGE_FLAGS)
        return "desc.flags has NEAP_LAZY_PAGES or NEAP_HUGE_PAGES, which are not for a buffer or a parent";
    return unwanted ? "desc.flags has a bit that is not a flag" : NULL;
}

static const char *mistake_in_overflow(const neap_kind *kind, const neap_desc *desc) {
    if (desc->fallback.release && !desc->fallback.resize)
        return "desc.fallback has no resize function";
    if (desc->fallback.resize && !kind->overflows)
        return "desc.fallback is set, which is only for arenas, frames, scratch, pools and heaps";
    if (desc->make_room && !kind->overflows)
        return "desc.make_room is set, which is only for arenas, frames, scratch, pools and heaps";
    if ((desc->soft_limit || desc->on_soft_limit) && !kind->overflows)
        return "desc.soft_limit is set, which is only for arenas, frames, scratch, pools and heaps";
    if (!desc->soft_limit != !desc->on_soft_limit)
        return "only one of desc.soft_limit and desc.on_soft_limit is set; give both";
    return NULL;
}

// NULL if there is none.
static const char *mistake_in_desc(const neap_kind *kind, const neap_desc *desc) {
    bool on_pages = neap_desc_is_on_pages(desc);
    bool asks_to_grow = desc->max_size > desc->size;
    if (desc->buffer && desc->parent.resize)
        return "desc.buffer and desc.parent are both set; give one";
    if (desc->buffer && desc->size == 0)
        return "desc.size is 0; with desc.buffer, it must be the buffer's size";
    if (desc->parent.release && !desc->parent.resize)
        return "desc.parent has no resize function";
    if (desc->budgets && desc->budgets->capacity == 0)
        return "desc.budgets is not set up; call neap_budgets_init first";
    if (desc->checks & ~(unsigned)(NEAP_CHECK_ALL | NEAP_CHECK_LEAKS))
        return "desc.checks has a bit that is not a NEAP_CHECK_ flag";
    if (desc->max_size != 0 && desc->max_size < desc->size)
        return "desc.max_size is less than the size that it starts with";
    if (asks_to_grow && !kind->grows)
        return "desc.max_size is set, but only arenas, frames, scratch and heaps can grow";
    if (asks_to_grow && !on_pages && !grows_in_place(desc->parent))
        return "desc.max_size is set, but a buffer or a parent's block cannot grow";
    const char *mistake = mistake_in_overflow(kind, desc);
    unsigned honoured = kind->flags | (on_pages ? PAGE_FLAGS : 0U) | (kind->has_no_blocks ? 0U : NEAP_TRACED);
    return mistake ? mistake : mistake_in_flags(desc->flags & ~honoured);
}

static bool leads_back_to(const neap_region_ *region, neap_allocator fallback) {
    const neap_region_ *next = neap_region_of_parent(fallback);
    while (next && next != region)
        next = neap_region_of_parent(next->overflow.fallback);
    return next != NULL;
}

static neap_result take_desc(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    *region = (neap_region_){0};
    const char *mistake = mistake_in_desc(kind, desc);
    if (mistake)
        return neap_bad_argument(desc, mistake);
    if (leads_back_to(region, desc->fallback))
        return neap_bad_argument(desc, "desc.fallback is the allocator itself, or falls back on it");
    name_copy(region->name, sizeof region->name, desc->name ? desc->name : kind->name);
    neap_note_init(region->name);
    region->flags = desc->flags | (desc->flags & NEAP_SHARED ? NEAP_LOCKED : 0U); // behind the caches
    region->seed = desc->seed;
    region->on_refusal = desc->on_refusal;
    region->user = desc->user;
    region->make_room = desc->make_room;
    region->soft_limit = desc->soft_limit;
    region->on_soft_limit = desc->on_soft_limit;
    region->flags |= desc->soft_limit ? HAS_SOFT_LIMIT : 0U;
    region->flags |= is_parent_of_kind(desc->fallback, HEAP_PARENT) ? FALLS_BACK_ON_HEAP : 0U;
    region->overflow.fallback = desc->fallback;
    region->overflow.turn = region->flags & NEAP_LOCKED ? &region->overflow.own_turn : NULL;
    if (NEAP_HAS_CHECKS && !neap_on_init(region, kind, desc)) {
        *region = (neap_region_){0};
        return neap_no_memory(desc, "there is no memory for its checks");
    }
    return NEAP_OK;
}

// A full tree fails no init: a game must not end for the sake of its overlay.
static neap_result join_tree(neap_region_ *region, const neap_region_ *memory, const neap_kind *kind,
                             const neap_desc *desc) {
    if ((kind->checks != 0 || kind->is_member) &&
        neap_members_join(region, memory, kind->name, desc->budgets, desc->parent, true) == NEAP_BAD_ARGUMENT)
        return neap_bad_argument(desc, "desc.budgets is not the tree that its parent or its siblings are in");
    return NEAP_OK;
}

neap_result neap_region_init_empty(neap_region_ *region, const neap_region_ *memory, const neap_kind *kind,
                                   const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    neap_result result = take_desc(region, kind, desc);
    if (result == NEAP_OK && (result = join_tree(region, memory ? memory : region, kind, desc)) != NEAP_OK)
        neap_region_destroy(region);
    return result;
}

// Commits whole pages, though the last may reach past region->size.
static bool commit_up_to(neap_region_ *region, size_t size) {
    size_t page_size = neap_os_page_size(region->flags);
    size_t from = round_up(region->committed, page_size);
    size_t to = round_up(size, page_size);
    neap_allocator parent = region->parent;
    if (from < to &&
        !(grows_in_place(parent) ? parent.resize(parent.self, region->base, from, to, page_size) != NULL
                                 : neap_os_commit(region->base + from, to - from, region->flags)))
        return false;
    region->committed = min_size(to, region->size);
    return true;
}

static bool take_buffer(neap_region_ *region, const neap_desc *desc, neap_layout block) {
    size_t padding = padding_for((uintptr_t)desc->buffer, block.align);
    if (add_size(padding, block.size) > desc->size)
        return false;
    region->base = (unsigned char *)desc->buffer + padding;
    region->committed = block.size;
    return true;
}

static bool take_from_parent(neap_region_ *region, neap_allocator parent, neap_layout block) {
    region->parent = parent;
    region->block_layout = block;
    region->base = region->block = parent.resize(parent.self, NULL, 0, block.size, block.align);
    region->committed = grows_in_place(parent) ? 0 : block.size;
    return region->block != NULL;
}

static bool reserve_aliases(neap_region_ *region, neap_layout alias, size_t count) {
    size_t slack = alias.align - neap_os_page_size(0);
    region->block_layout = neap_layout_of(add_size(neap_array_size_(alias.size, count), slack), alias.align);
    region->block = neap_os_reserve(region->block_layout.size, region->flags);
    return region->block != NULL;
}

static bool take_pages(neap_region_ *region, neap_layout block, size_t committed) {
    size_t align = max_size(block.align, neap_os_page_size(region->flags));
    neap_layout alias = neap_layout_of(round_up(block.size, align), align);
    if (!reserve_aliases(region, alias, ASK(1, neap_ask_aliases, region)) &&
        !reserve_aliases(region, alias, 1))
        return false;
    region->base = (unsigned char *)region->block + padding_for((uintptr_t)region->block, align);
    return commit_up_to(region, committed);
}

// `budget` is the most that the block may cost, and `committed` how much of it must be usable at once.
static neap_result take(neap_region_ *region, const neap_desc *desc, neap_layout block, size_t budget,
                        size_t committed) {
    if (block.align == plan_misaligned().align)
        return neap_bad_argument(desc, "a layout's align is not a power of two; its size comes first");
    if (block.size == 0)
        return neap_bad_argument(desc, budget == 0 ? "desc.size is 0" : "the capacity is 0");
    if (!plan_is_valid(block))
        return neap_bad_argument(desc, "the size or the capacity is too large for the address space");
    region->size = block.size;
    if (block.size > budget || (desc->buffer && !take_buffer(region, desc, block)))
        return neap_no_memory(desc, "desc.size is too small; the allocator's _bytes function gives enough");
    if (desc->parent.resize && !take_from_parent(region, desc->parent, block))
        return neap_no_memory(desc, "desc.parent refused the block");
    if (neap_desc_is_on_pages(desc) && !take_pages(region, block, committed))
        return neap_no_memory(desc, "the system refused the pages; give less, a buffer or a parent");
    return NEAP_OK;
}

static neap_result init(neap_region_ *region, const neap_kind *kind, const neap_desc *desc, neap_layout block,
                        size_t budget, size_t committed) {
    neap_result result = take_desc(region, kind, desc);
    if (result == NEAP_OK)
        result = take(region, desc, block, budget, committed);
    if (result == NEAP_OK)
        result = join_tree(region, region, kind, desc);
    if (result != NEAP_OK)
        neap_region_destroy(region);
    else
        TELL(neap_on_start, region);
    return result;
}

neap_result neap_region_init_sized(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    size_t size = max_size(desc->size, desc->max_size);
    size_t align = desc->buffer ? 1 : ANY_TYPE_ALIGN;
    neap_result result = init(region, kind, desc, neap_layout_of(size, align), size, desc->size);
    (void)ASK(true, neap_on_space, region, 0, region->committed);
    return result;
}

neap_result neap_region_init_planned(neap_region_ *region, const neap_kind *kind, const neap_desc *desc,
                                     neap_layout plan) {
    desc = neap_desc_or_default(desc);
    return init(region, kind, desc, plan, desc->size ? desc->size : SIZE_MAX, plan.size);
}

void neap_region_destroy(neap_region_ *region) {
    TELL(neap_on_destroy, region);
    neap_members_leave(region);
    neap_overflow_free_from(region, 0);
    neap_layout block = region->block_layout;
    if (neap_region_is_on_pages(region))
        neap_os_release(region->block, block.size);
    else if (region->block && region->parent.release)
        region->parent.release(region->parent.self, region->block, block.size, block.align);
    *region = (neap_region_){0};
}

bool neap_region_commit_more(neap_region_ *region, size_t size) {
    size_t before = region->committed;
    if (size > region->size || !commit_up_to(region, min_size(round_up(size, GROWTH_STEP), region->size)))
        return false;
    if (!ASK(true, neap_on_space, region, before, region->committed - before))
        region->committed = before;
    return region->committed >= size;
}

size_t neap_region_trim(neap_region_ *region, size_t size) {
    if (!neap_region_is_on_pages(region))
        return 0;
    size_t page_size = neap_os_page_size(region->flags);
    size_t from = round_up(size, page_size);
    size_t to = round_up(region->committed, page_size);
    if (from >= to || !neap_os_decommit(region->base + from, to - from, region->flags))
        return 0;
    region->committed = from;
    return to - from;
}

void neap_region_report_refusal(const neap_region_ *region, uint64_t size, uint64_t align) {
    TELL(neap_on_refusal, region, size, align);
    if (region->on_refusal)
        region->on_refusal(&(neap_refusal){region->name, size, align}, region->user);
}
