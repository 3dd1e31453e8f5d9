// Addresses a multiple of 4 KiB apart compete for one set of the first-level cache, and a load from one waits
// for a store to the other. A loop walks its columns in step, so they start at different places in that
// period.
#include "table_plan.h"
#include "../core/plan.h"
#include "handles.h"

enum { ALIAS_PERIOD = 4096, ALIAS_LINE = 64, ALIAS_LINES = ALIAS_PERIOD / ALIAS_LINE, WIDEST_STAGGER = 8 };

typedef struct {
    uint64_t crowded; // a bit for each line of the period that is near some column's start
    size_t gap;       // in lines, wanted between any two starts
} column_stagger;

static uint64_t alias_bit(size_t offset) {
    return (uint64_t)1 << offset / ALIAS_LINE % ALIAS_LINES;
}

// The padding, a multiple of `align`, from `offset` to a start that is clear of the earlier ones. When they
// have crowded the whole period, it forgets them.
static size_t stagger_padding(column_stagger *stagger, size_t offset, size_t align) {
    size_t padding = 0;
    while (padding < ALIAS_PERIOD && (stagger->crowded & alias_bit(offset + padding)))
        padding += align;
    if (padding >= ALIAS_PERIOD) {
        padding = 0;
        stagger->crowded = 0;
    }
    for (size_t distance = 0; distance < stagger->gap * ALIAS_LINE; distance += ALIAS_LINE)
        stagger->crowded |= alias_bit(offset + padding + distance) | alias_bit(offset + padding - distance);
    return padding;
}

static size_t plan_column(neap_layout *plan, column_stagger *stagger, neap_layout item, size_t rows) {
    size_t align = max_size(item.align, NEAP_CACHE_LINE);
    size_t offset = plan_add(plan, neap_layout_of(1, align), 0);
    plan->size = add_size(offset, stagger_padding(stagger, offset, align));
    return plan_add(plan, item, rows);
}

static uint32_t rows_in_group(const neap_layout *columns, unsigned column_count) {
    uint32_t rows = NEAP_TABLE_LANES;
    for (unsigned i = 0; i < column_count; i++)
        while (rows * plan_stride(columns[i]) % NEAP_CACHE_LINE != 0)
            rows *= 2;
    return rows;
}

static bool columns_are_valid(const neap_layout *columns, unsigned column_count) {
    for (unsigned i = 0; columns && i < column_count; i++)
        if (!neap_is_power_of_two(columns[i].align))
            return false;
    return columns && column_count > 0;
}

neap_table_plan neap_table_make_plan(neap_table_shape shape, unsigned char *base) {
    const neap_layout *columns = shape.columns;
    unsigned column_count = shape.column_count;
    uint32_t capacity = shape.capacity;
    if (!columns_are_valid(columns, column_count) || capacity == 0)
        return (neap_table_plan){.block = capacity == 0 ? plan_empty() : plan_misaligned()};
    neap_table_plan plan = {.block = plan_invalid(), .row = plan_empty()};
    plan.group = rows_in_group(columns, column_count);
    if (capacity > UINT32_MAX - plan.group + 1) // the padded count would not fit its type
        return plan;

    plan.block = plan_empty();
    plan_add(&plan.block, NEAP_LAYOUT(neap_column_), column_count);
    // Each start crowds under two gaps, so there is a clear line for every column.
    column_stagger stagger = {.gap = max_size(1, min_size(ALIAS_LINES / 2 / column_count, WIDEST_STAGGER))};
    for (unsigned i = 0; i < column_count; i++) {
        size_t offset = plan_column(&plan.block, &stagger, columns[i], round_up(capacity, plan.group));
        plan.block.size = add_size(plan.block.size, shape.zone);
        plan.row.size = add_size(plan.row.size, columns[i].size);
        plan.row.align = max_size(plan.row.align, columns[i].align);
        if (base)
            ((neap_column_ *)(void *)base)[i] = (neap_column_){base + offset, plan_stride(columns[i])};
    }
    plan_add(&plan.block, neap_layout_of(1, NEAP_CACHE_LINE), 0);
    plan.indices_at = plan_add(&plan.block, NEAP_LAYOUT(uint32_t), round_up(capacity, plan.group));
    plan.handles_at =
        neap_handles_plan(&plan.block, shape.key_capacity ? shape.key_capacity : capacity, shape.flags);
    return plan;
}
