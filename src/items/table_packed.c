// Packs and unpacks a table: each column, and then its entries or its keys.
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
    UNROLL_LOOP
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
    unsigned char *at = bytes + plan.items;
    for (unsigned i = 0; i < table->column_count; i++) {
        size_t size = table->count * table->columns[i].stride;
        memcpy(at, table->columns[i].items, size);
        at += size;
    }
    if (table->handles.is_keyed)
        write_keys(table, bytes + plan.entries);
    else
        copy_little_u32s(bytes + plan.entries, table->handles.entries, plan.ages - plan.entries);
    neap_save_finish(bytes, plan.size);
    return NEAP_OK;
}

// ---- A table with handles of its own ---------------------------------------------------------------------

// Each of these two gives a row the index of the live entry that links to it. The first is for a save with no
// other entries, and is false if it meets one.
static bool index_dense_rows(uint32_t *indices, uint32_t count, const unsigned char *entries) {
    uint64_t common_bits = UINT64_MAX;
    UNROLL_LOOP
    for (size_t index = 0; index < count; index++) {
        uint64_t entry = load_little_u64(entries + index * SAVE_ENTRY_SIZE);
        if (NEAP_UNLIKELY_((uint32_t)entry >= count))
            return false;
        common_bits &= entry;
        indices[(uint32_t)entry] = (uint32_t)index;
    }
    return neap_generation_is_live_((uint32_t)(common_bits >> 32));
}

// The other entries go to the row after the last, which spares a branch that would be mispredicted.
static void index_sparse_rows(uint32_t *indices, uint32_t count, const unsigned char *entries,
                              uint32_t watermark) {
    for (uint32_t index = 0; index < watermark; index++) {
        neap_entry_ entry = saved_entry(entries, index);
        indices[min_size(entry.link | (entry.generation % 2 - 1), count)] = index;
    }
}

static bool every_row_has_an_index(const uint32_t *indices, size_t count) {
    uint32_t missing = 0;
    for (; count >= SAVE_BATCH; count -= SAVE_BATCH, indices += SAVE_BATCH)
        for (size_t i = 0; i < SAVE_BATCH; i++)
            missing += indices[i] == NO_INDEX;
    for (size_t i = 0; i < count; i++)
        missing += indices[i] == NO_INDEX;
    return missing == 0;
}

// There are no more live entries than rows, so if every row has one, none has two.
static bool index_rows(uint32_t *indices, const neap_save *save) {
    memset(indices, 0xFF, save->count * sizeof *indices);
    if (save->count < save->handles.watermark)
        index_sparse_rows(indices, save->count, save->entries, save->handles.watermark);
    else if (!index_dense_rows(indices, save->count, save->entries))
        return false;
    return every_row_has_an_index(indices, save->count);
}

static neap_result restore_entries(neap_table *table, const neap_save *save) {
    neap_handles_ *handles = &table->handles;
    if (index_rows(table->indices, save)) {
        neap_save_restore_handles(save, handles);
        return NEAP_OK;
    }
    for (uint32_t index = 0; index < handles->watermark; index++)
        if (neap_generation_is_live_(handles->entries[index].generation))
            table->indices[handles->entries[index].link] = index;
    return NEAP_BAD_DATA;
}

// ---- A keyed table ---------------------------------------------------------------------------------------

static neap_handle saved_key(const unsigned char *keys, uint32_t row) {
    neap_entry_ entry = saved_entry(keys, row);
    return (neap_handle){entry.link, entry.generation};
}

// Marks the link of each key's entry, and returns how many came before the first that cannot be taken.
static uint32_t mark_keys(neap_entry_ *entries, uint32_t key_capacity, const unsigned char *keys,
                          uint32_t count) {
    for (uint32_t row = 0; row < count; row++) {
        neap_handle key = saved_key(keys, row);
        if (key.index >= key_capacity || !neap_generation_is_live_(key.generation) ||
            entries[key.index].link == NEAP_NO_ROW)
            return row;
        entries[key.index].link = NEAP_NO_ROW;
    }
    return count;
}

static void unmark_keys(neap_table *table, const unsigned char *keys, uint32_t count) {
    for (uint32_t row = 0; row < count; row++)
        table->handles.entries[saved_key(keys, row).index].link = 0;
    for (uint32_t row = 0; row < table->count; row++)
        neap_table_place_(table, table->indices[row], row);
}

static neap_result restore_keys(neap_table *table, const neap_save *save) {
    neap_entry_ *entries = table->handles.entries;
    const unsigned char *keys = save->entries;
    uint32_t count = save->count, key_capacity = table->handles.watermark;
    uint32_t marked = mark_keys(entries, key_capacity, keys, count);
    if (marked < count) {
        unmark_keys(table, keys, marked);
        return saved_key(keys, marked).index >= key_capacity ? NEAP_NO_MEMORY : NEAP_BAD_DATA;
    }
    memset(entries, 0, key_capacity * sizeof *entries);
    for (uint32_t row = 0; row < count; row++) {
        neap_handle key = saved_key(keys, row);
        entries[key.index].generation = key.generation;
        neap_table_place_(table, key.index, row);
    }
    neap_handles_ saved = {
        .adds = count, .next_free = count, .watermark = key_capacity, .peak = count, .is_keyed = true};
    neap_handles_restore(&table->handles, &saved);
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
    for (unsigned i = 0; i < table->column_count; i++) {
        size_t column_size = save.count * table->columns[i].stride;
        memcpy(table->columns[i].items, save.items, column_size);
        save.items += column_size;
    }
    return NEAP_OK;
}
