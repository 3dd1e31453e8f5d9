// Keyed tables. A container lists the tables that are keyed by its handles, and keeps its inline paths closed
// from the first on, so that it can remove an entity's rows with the entity.
#include <neap/components.h>

#include "../core/plan.h"
#include "components.h"
#include "handles.h"
#include "table_parts.h"

static const neap_kind components_kind = {
    .name = "components", .checks = CHECKS_OF_BLOCKS, .has_no_blocks = true};

size_t neap_table_bytes_keyed(const neap_layout *columns, unsigned column_count, uint32_t capacity,
                              uint32_t key_capacity) {
    neap_table_shape shape = {columns, column_count, capacity, 0, 0, key_capacity};
    return key_capacity == 0 ? 0 : plan_bytes(neap_table_make_plan(shape, NULL).block);
}

neap_result neap_table_init_keyed(neap_table *table, const neap_layout *columns, unsigned column_count,
                                  uint32_t capacity, neap_keys keys, const neap_desc *desc) {
    neap_handles_ *entities = keys.handles;
    neap_components_leave(entities, table); // a second init with no destroy would close the list to a ring
    *table = (neap_table){0};
    desc = neap_desc_or_default(desc);
    if (!entities || entities->capacity == 0)
        return neap_bad_argument(desc, "the container that the keys come from is not set up");
    if (entities->is_keyed)
        return neap_bad_argument(desc, "the keys come from a keyed table, and not from its entities");
    neap_table_shape shape = {columns, column_count, capacity, 0, 0, entities->capacity};
    neap_result result = neap_table_init_shaped(table, &components_kind, shape, desc);
    if (result != NEAP_OK)
        return result;
    table->handles.is_keyed = true;
    table->handles.watermark = entities->capacity;
    table->handles.inline_capacity = entities->inline_capacity = 0;
    if (!neap_desc_is_on_pages(desc))
        memset(table->handles.entries, 0, entities->capacity * sizeof(neap_entry_));
    table->keyed.keys = entities;
    table->keyed.next = entities->components;
    entities->components = table;
    return NEAP_OK;
}

// Whatever its generation: a table that was restored without its entities may hold keys that they do not
// know.
static void remove_key_at(neap_table *table, uint32_t index) {
    neap_handle key = {index, table->handles.entries[index].generation};
    if (!neap_generation_is_live_(key.generation))
        return;
    if (table->keyed.remove)
        table->keyed.remove(table->keyed.front, key);
    else
        neap_table_remove(table, key);
}

static bool append_keyed_row(neap_table *table, neap_handle key) {
    if (!neap_handles_may_grant(&table->handles, &table->region))
        return false;
    if (neap_table_is_full(table)) {
        neap_handles_count_refusal(&table->handles, 1);
        return false;
    }
    neap_handles_add_key(&table->handles, key);
    neap_table_place_last_(table, key.index);
    return true;
}

uint32_t neap_table_add_keyed(neap_table *table, neap_handle key) {
    if (!table->keyed.keys || !neap_handles_is_live_(table->keyed.keys, key))
        return NEAP_NO_ROW;
    uint32_t row = neap_table_row_of(table, key);
    if (row != NEAP_NO_ROW)
        return row;
    remove_key_at(table, key.index);
    uint32_t before = begin_table_change(table);
    bool is_granted = append_keyed_row(table, key);
    end_table_change(table, before);
    if (!is_granted) {
        report_refused_rows(table, 1);
        return NEAP_NO_ROW;
    }
    neap_table_zero_last_rows(table, 1);
    return before;
}

void neap_components_remove_at(const neap_handles_ *keys, uint32_t index) {
    for (neap_table *table = keys->components; table; table = table->keyed.next)
        remove_key_at(table, index);
}

void neap_components_remove_stale(const neap_handles_ *keys) {
    for (neap_table *table = keys->components; table; table = table->keyed.next)
        for (uint32_t row = table->count; row-- > 0;)
            if (!neap_handles_is_live_(keys, neap_table_handle_of(table, row)))
                remove_key_at(table, table->indices[row]);
}

void neap_components_lose_keys(neap_handles_ *keys) {
    for (neap_table *table; (table = keys->components);) {
        while (table->count > 0)
            remove_key_at(table, table->indices[table->count - 1]);
        keys->components = table->keyed.next;
        table->keyed.keys = NULL;
    }
}

void neap_components_leave(neap_handles_ *keys, const neap_table *table) {
    if (!keys)
        return;
    neap_table **link = &keys->components;
    while (*link && *link != table)
        link = &(*link)->keyed.next;
    if (*link)
        *link = table->keyed.next;
}
