// A table under checks. A vector loop may run to the padded count, so a column is guarded group by group:
//
//     | rows | rest of their group | freed groups, up to the peak's | red zone, then unused |
//     0      count                 padded                           reach
//
// The program may touch the first two parts.
#include "table.h"
#include "checker.h"

#include "../core/arithmetic.h"
#include <string.h>

static table_extent extent_of_table(const neap_table *table) {
    uint32_t peak = (uint32_t)neap_table_stats(table).peak;
    return (table_extent){table->count, neap_table_padded_count(table),
                          (peak + table->group_mask) & ~table->group_mask};
}

// The bytes from a column's start to whatever follows it.
static size_t column_span(const neap_table *table, unsigned i) {
    void *next = i + 1 < table->column_count ? (void *)table->columns[i + 1].items : table->indices;
    return (size_t)((unsigned char *)next - table->columns[i].items);
}

static size_t column_zone_size(const neap_table *table, unsigned i, uint32_t reach) {
    return min_size(RED_ZONE_SIZE, column_span(table, i) - reach * table->columns[i].stride);
}

static void arm_column_zone(const neap_table *table, unsigned i, uint32_t reach) {
    neap_check_arm_zone(table->region.checker, table->columns[i].items, reach * table->columns[i].stride,
                        column_zone_size(table, i, reach));
}

static void inspect_column_zone(const neap_table *table, unsigned i, uint32_t reach) {
    neap_check_inspect_zone(table->region.checker, table->columns[i].items, reach * table->columns[i].stride,
                            column_zone_size(table, i, reach));
}

typedef struct {
    unsigned char *bytes;
    size_t size;
} column_part;

static column_part part_of_column(neap_column_ column, size_t begin, size_t end) {
    return (column_part){column.items + begin * column.stride, (end - begin) * column.stride};
}

static void fit_column(const neap_table *table, unsigned i, table_extent before, table_extent now) {
    neap_checker *checker = table->region.checker;
    neap_column_ column = table->columns[i];
    if (now.reach > before.reach) {
        column_part reached = part_of_column(column, before.reach, now.reach);
        inspect_column_zone(table, i, before.reach);
        neap_check_revoke(checker, reached.bytes, reached.size);
        arm_column_zone(table, i, now.reach);
    }
    if (now.padded > before.padded) {
        column_part opened = part_of_column(column, before.padded, now.padded);
        neap_check_inspect_freed(checker, opened.bytes, opened.size);
        neap_check_expose(checker, opened.bytes, opened.size);
        memset(opened.bytes, 0, opened.size);
    } else if (now.padded < before.padded) {
        column_part closed = part_of_column(column, now.padded, before.padded);
        neap_check_revoke(checker, closed.bytes, closed.size);
    }
    if (now.count < before.count) {
        column_part vacated = part_of_column(column, now.count, min_size(before.count, now.padded));
        neap_check_expose(checker, vacated.bytes, vacated.size); // or Valgrind would doubt a vector loop
        if (neap_check_is_on(checker, NEAP_CHECK_FILL))
            memset(vacated.bytes, NEAP_FILL_FREED, vacated.size);
    }
}

void neap_checked_table_init(neap_table *table) {
    table->handles.inline_capacity = 0;
    for (unsigned i = 0; i < table->column_count; i++) {
        neap_check_hide_unused(table->region.checker, table->columns[i].items, column_span(table, i));
        arm_column_zone(table, i, 0);
    }
}

table_extent neap_checked_table_enter(const neap_table *table) {
    neap_check_enter(table->region.checker);
    return extent_of_table(table);
}

void neap_checked_table_leave(const neap_table *table, table_extent before) {
    table_extent now = extent_of_table(table);
    for (unsigned i = 0; i < table->column_count; i++)
        fit_column(table, i, before, now);
    neap_check_leave(table->region.checker);
}

bool neap_checked_table_inspect(const neap_table *table, bool is_ending) {
    neap_checker *checker = table->region.checker;
    table_extent now = neap_checked_table_enter(table);
    for (unsigned i = 0; i < table->column_count; i++) {
        column_part freed = part_of_column(table->columns[i], now.padded, now.reach);
        neap_check_inspect_freed(checker, freed.bytes, freed.size);
        inspect_column_zone(table, i, now.reach);
    }
    if (is_ending)
        neap_check_note_leaks(checker, table->count, table->columns[0].items);
    return neap_check_leave(checker);
}
