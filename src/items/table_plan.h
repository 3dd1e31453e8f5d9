// Lays a table out in one block.
#ifndef NEAP_SRC_ITEMS_TABLE_PLAN_H
#define NEAP_SRC_ITEMS_TABLE_PLAN_H

#include <neap/table.h>

typedef struct {
    const neap_layout *columns;
    unsigned column_count;
    uint32_t capacity;
    unsigned flags;
    size_t zone;           ///< the least number of bytes to leave after each column
    uint32_t key_capacity; ///< 0 unless the table is keyed
} neap_table_shape;

typedef struct {
    neap_layout block; ///< invalid if the arguments are
    neap_layout row;
    uint32_t group;
    size_t indices_at, handles_at; ///< the columns lie before these, and their neap_column_s first of all
} neap_table_plan;

/// Given the block as `base`, it also writes the neap_column_s there.
neap_table_plan neap_table_make_plan(neap_table_shape shape, unsigned char *base);

#endif
