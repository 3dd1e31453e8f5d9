// What the files of a table share.
#ifndef NEAP_SRC_ITEMS_TABLE_PARTS_H
#define NEAP_SRC_ITEMS_TABLE_PARTS_H

#include "../core/call.h"
#include "table_plan.h"
#include <neap/detail/rows.h>

/// Sets up a zeroed table. It works the shape's zone out itself.
neap_result neap_table_init_shaped(neap_table *table, const neap_kind *kind, neap_table_shape shape,
                                   const neap_desc *desc);

void neap_table_zero_last_rows(const neap_table *table, uint32_t count);

void neap_table_tell_columns(neap_table *table, uint32_t old_count);

/// These two go round every change of the count. New rows may be written only after the second.
static inline uint32_t begin_table_change(const neap_table *table) {
    enter_call(&table->region);
    return table->count;
}

static inline void end_table_change(neap_table *table, uint32_t old_count) {
    if (HAS_LISTENER(&table->region))
        neap_table_tell_columns(table, old_count);
    leave_call(&table->region);
}

static inline void report_refused_rows(const neap_table *table, size_t count) {
    neap_region_report_refusal(&table->region, neap_array_size_(table->row.size, count), table->row.align);
}

#endif
