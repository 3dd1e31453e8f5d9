#include "region.h"
#include "../checks/checks.h"
#include "../os/os.h"
#include "name.h"
#include "plan.h"

enum {
    PAGE_FLAGS = NEAP_LAZY_PAGES | NEAP_HUGE_PAGES,
    GROWTH_STEP = 64 << 10 // few enough system calls, and none of them long
};

const neap_desc *neap_desc_or_default(const neap_desc *desc) {
    static const neap_desc defaults;
    return desc ? desc : &defaults;
}

static bool can_honour(const neap_kind *kind, const neap_desc *desc) {
    bool on_pages = neap_desc_is_on_pages(desc);
    if (desc->buffer && (desc->parent.resize || desc->size == 0))
        return false;
    if (desc->parent.release && !desc->parent.resize)
        return false;
    if (desc->flags & ~(kind->flags | (on_pages ? PAGE_FLAGS : 0U)))
        return false;
    if (desc->checks & ~(unsigned)(NEAP_CHECK_ALL | NEAP_CHECK_LEAKS))
        return false;
    if (desc->max_size == 0 || desc->max_size == desc->size)
        return true;
    return desc->max_size > desc->size && kind->grows && on_pages;
}

neap_result neap_region_init_empty(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    *region = (neap_region_){0};
    if (!can_honour(kind, desc))
        return NEAP_BAD_ARGUMENT;
    name_copy(region->name, sizeof region->name, desc->name ? desc->name : kind->name);
    region->flags = desc->flags;
    region->on_refusal = desc->on_refusal;
    region->user = desc->user;
    if (NEAP_HAS_CHECKS && !neap_checker_create(region, kind, desc)) {
        *region = (neap_region_){0};
        return NEAP_NO_MEMORY;
    }
    return NEAP_OK;
}

// Commits whole pages, though the last may reach past region->size.
static bool commit_up_to(neap_region_ *region, size_t size) {
    size_t page_size = neap_os_page_size(region->flags);
    size_t from = round_up(region->committed, page_size);
    size_t to = round_up(size, page_size);
    if (from < to && !neap_os_commit(region->base + from, to - from, region->flags))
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
    region->committed = block.size;
    return region->block != NULL;
}

static bool reserve_laps(neap_region_ *region, neap_layout lap, size_t laps) {
    size_t slack = lap.align - neap_os_page_size(0);
    region->block_layout = neap_layout_of(add_size(neap_array_size_(lap.size, laps), slack), lap.align);
    region->block = neap_os_reserve(region->block_layout.size, region->flags);
    return region->block != NULL;
}

static bool take_pages(neap_region_ *region, neap_layout block, size_t committed) {
    size_t align = max_size(block.align, neap_os_page_size(region->flags));
    neap_layout lap = neap_layout_of(round_up(block.size, align), align);
    bool has_laps = IS_CHECKED(region) && reserve_laps(region, lap, neap_check_lap_count(region->checker));
    if (!has_laps && !reserve_laps(region, lap, 1))
        return false;
    region->base = (unsigned char *)region->block + padding_for((uintptr_t)region->block, align);
    return commit_up_to(region, committed);
}

static bool take(neap_region_ *region, const neap_desc *desc, neap_layout block, size_t committed) {
    region->size = block.size;
    if (desc->buffer)
        return take_buffer(region, desc, block);
    if (desc->parent.resize)
        return take_from_parent(region, desc->parent, block);
    return take_pages(region, block, committed);
}

// `budget` is the most that the block may cost, and `committed` how much of it must be usable at once.
static neap_result init(neap_region_ *region, const neap_kind *kind, const neap_desc *desc, neap_layout block,
                        size_t budget, size_t committed) {
    neap_result result = neap_region_init_empty(region, kind, desc);
    if (result == NEAP_OK && !plan_is_valid(block))
        result = NEAP_BAD_ARGUMENT;
    if (result == NEAP_OK && (block.size > budget || !take(region, desc, block, committed)))
        result = NEAP_NO_MEMORY;
    if (result != NEAP_OK)
        neap_region_destroy(region);
    else if (IS_CHECKED(region))
        neap_checker_start(region);
    return result;
}

neap_result neap_region_init_sized(neap_region_ *region, const neap_kind *kind, const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    size_t size = max_size(desc->size, desc->max_size);
    size_t align = desc->buffer ? 1 : ANY_TYPE_ALIGN;
    return init(region, kind, desc, neap_layout_of(size, align), size, desc->size);
}

neap_result neap_region_init_planned(neap_region_ *region, const neap_kind *kind, const neap_desc *desc,
                                     neap_layout plan) {
    desc = neap_desc_or_default(desc);
    return init(region, kind, desc, plan, desc->size ? desc->size : SIZE_MAX, plan.size);
}

void neap_region_destroy(neap_region_ *region) {
    if (IS_CHECKED(region))
        neap_checker_destroy(region);
    neap_layout block = region->block_layout;
    if (neap_region_is_on_pages(region))
        neap_os_release(region->block, block.size);
    else if (region->block && region->parent.release)
        region->parent.release(region->parent.self, region->block, block.size, block.align);
    *region = (neap_region_){0};
}

bool neap_region_commit_more(neap_region_ *region, size_t size) {
    return size <= region->size && commit_up_to(region, min_size(round_up(size, GROWTH_STEP), region->size));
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
    if (region->on_refusal)
        region->on_refusal(&(neap_refusal){region->name, size, align}, region->user);
}
