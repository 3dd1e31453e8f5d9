// Packs and unpacks a table: its entries or its keys, and then each column.
//
// Finding a row or a key that a save names twice takes memory. A table links rows and entries both ways, so
// the check borrows one direction, and after a failure puts it back from the other.
#include "save.h"
#include "table_parts.h"

static neap_save_shape save_shape_of_table(const neap_table *table) {
    return (neap_save_shape){&table->region, &table->handles, table->row.size, table->columns,
                             table->column_count};
}

size_t neap_table_packed_size(const neap_table *table) {
    return neap_save_plan_of(save_shape_of_table(table)).size;
}

static void write_keys(const neap_table *table, unsigned char *out) {
    const uint32_t *indices = table->indices;
    const neap_entry_ *entries = table->handles.entries;
    for (size_t row = 0, count = table->count; row < count; row++)
        store_little_u64(out + row * SAVE_ENTRY_SIZE,
                         (uint64_t)entries[indices[row]].generation << 32 | indices[row]);
}

neap_result neap_table_pack(const neap_table *table, void *out, size_t out_size, size_t *written) {
    unsigned char *bytes = out;
    neap_result result = neap_save_begin(save_shape_of_table(table), bytes, out_size, written);
    if (result != NEAP_OK)
        return result;
    neap_save_plan plan = neap_save_plan_of(save_shape_of_table(table));
    if (table->handles.is_keyed)
        write_keys(table, bytes + plan.entries);
    else
        copy_little_u32s(bytes + plan.entries, table->handles.entries, plan.ages - plan.entries);
    for (size_t i = 0, at = plan.items; i < table->column_count;
         at += table->count * table->columns[i++].stride)
        memcpy(bytes + at, table->columns[i].items, table->count * table->columns[i].stride);
    neap_save_finish(bytes, plan.size);
    return NEAP_OK;
}

// ---- A table with handles of its own ---------------------------------------------------------------------

// Gives each of `count` rows the index of the live entry that links to it. False if one gets none.
static bool index_rows(uint32_t *indices, uint32_t count, const unsigned char *entries, uint32_t watermark) {
    uint32_t unused, missing = 0;
    memset(indices, 0xFF, count * sizeof *indices);
    for (uint32_t index = 0; index < watermark; index++) {
        neap_entry_ entry = saved_entry(entries, index);
        uint32_t row = entry.link | (entry.generation % 2 - 1);
        *(row < count ? &indices[row] : &unused) = index;
    }
    uint32_t row = 0;
    for (; count - row >= NEAP_TABLE_LANES; row += NEAP_TABLE_LANES)
        for (size_t i = 0; i < NEAP_TABLE_LANES; i++)
            missing += (indices + row)[i] == NO_INDEX;
    for (; row < count; row++)
        missing += indices[row] == NO_INDEX;
    return missing == 0;
}

static neap_result restore_entries(neap_table *table, const neap_save *save) {
    neap_handles_ *handles = &table->handles;
    if (index_rows(table->indices, save->count, save->entries, save->handles.watermark)) {
        neap_save_restore_handles(save, handles);
        return NEAP_OK;
    }
    for (uint32_t index = 0; index < handles->watermark; index++)
        if (neap_generation_is_live_(handles->entries[index].generation))
            table->indices[handles->entries[index].link] = index;
    return NEAP_BAD_DATA;
}

// ---- A keyed table ---------------------------------------------------------------------------------------

static neap_handle saved_key(const neap_save *save, uint32_t row) {
    neap_entry_ entry = saved_entry(save->entries, row);
    return (neap_handle){entry.link, entry.generation};
}

// Marks the link of each key's entry, up to the first bad key, and says in `*marked` how far it came.
static neap_result mark_keys(const neap_handles_ *handles, const neap_save *save, uint32_t *marked) {
    for (*marked = 0; *marked < save->count; ++*marked) {
        neap_handle key = saved_key(save, *marked);
        if (key.index >= handles->watermark)
            return NEAP_NO_MEMORY;
        if (!neap_generation_is_live_(key.generation) || handles->entries[key.index].link == NEAP_NO_ROW)
            return NEAP_BAD_DATA;
        handles->entries[key.index].link = NEAP_NO_ROW;
    }
    return NEAP_OK;
}

static neap_result restore_keys(neap_table *table, const neap_save *save) {
    neap_handles_ *handles = &table->handles, saved = save->handles;
    uint32_t marked;
    neap_result result = mark_keys(handles, save, &marked);
    if (result != NEAP_OK) {
        while (marked-- > 0)
            handles->entries[saved_key(save, marked).index].link = 0;
        for (uint32_t row = 0; row < table->count; row++)
            handles->entries[table->indices[row]].link = row;
        return result;
    }
    memset(handles->entries, 0, handles->watermark * sizeof *handles->entries);
    for (uint32_t row = 0; row < marked; row++) {
        neap_handle key = saved_key(save, row);
        handles->entries[key.index] = (neap_entry_){row, key.generation};
        table->indices[row] = key.index;
    }
    saved.is_keyed = true;
    saved.watermark = handles->watermark;
    saved.next_free = saved.peak = save->count;
    neap_handles_restore(handles, &saved);
    return NEAP_OK;
}

neap_result neap_table_unpack(neap_table *table, const void *bytes, size_t size) {
    neap_save save;
    neap_result result = neap_save_open(&save, save_shape_of_table(table), bytes, size);
    if (result != NEAP_OK)
        return result;
    uint32_t before = begin_table_change(table);
    result = table->handles.is_keyed ? restore_keys(table, &save) : restore_entries(table, &save);
    table->count = neap_handles_count_(&table->handles);
    end_table_change(table, before);
    if (result != NEAP_OK)
        return result;
    for (size_t i = 0, at = 0; i < table->column_count; at += save.count * table->columns[i++].stride)
        memcpy(table->columns[i].items, save.items + at, save.count * table->columns[i].stride);
    return NEAP_OK;
}
