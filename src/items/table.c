#include <neap/detail/rows.h>

#include "../core/call.h"
#include "../core/plan.h"
#include "components.h"
#include "handles.h"
#include "table_parts.h"

static const neap_kind table_kind = {
    .name = "table", .flags = NEAP_RECYCLE_OLDEST, .checks = CHECKS_OF_BLOCKS, .has_no_blocks = true};

size_t neap_table_bytes(const neap_layout *columns, unsigned column_count, uint32_t capacity) {
    neap_table_shape shape = {columns, column_count, capacity, NEAP_RECYCLE_OLDEST, 0, 0};
    return plan_bytes(neap_table_make_plan(shape, NULL).block);
}

// To a listener, each column is one block that reaches to the padded count, since a vector loop may run that
// far. What it has shed is freed, so it has a red zone only while it is at its longest.
NEAP_MAYBE_UNUSED_ static neap_block column_block(const neap_table *table, unsigned i) {
    neap_column_ column = table->columns[i];
    unsigned char *limit = i + 1 < table->column_count ? table->columns[i + 1].items : (void *)table->indices;
    uint32_t padded = neap_table_padded_count(table);
    size_t size = padded * column.stride, room = (size_t)(limit - column.items) - size;
    size_t zone = padded < neap_table_stats(table).peak ? 0 : min_size(red_zone(&table->region), room);
    return (neap_block){offset_of(&table->region, column.items), size, zone};
}

void neap_table_tell_columns(neap_table *table, uint32_t old_count) {
    size_t padded = neap_table_padded_count(table), old_padded = round_up(old_count, table->group_mask + 1);
    for (unsigned i = 0; i < table->column_count; i++) {
        neap_column_ column = table->columns[i];
        size_t offset = offset_of(&table->region, column.items);
        if (padded != old_padded)
            TELL(neap_on_resize, &table->region, offset, old_padded * column.stride, column_block(table, i));
        if (padded > old_padded)
            memset(column.items + old_padded * column.stride, 0, (padded - old_padded) * column.stride);
        if (table->count < old_count)
            TELL(neap_on_vacate, &table->region, offset + table->count * column.stride,
                 (min_size(old_count, padded) - table->count) * column.stride);
    }
}

neap_result neap_table_init_shaped(neap_table *table, const neap_kind *kind, neap_table_shape shape,
                                   const neap_desc *desc) {
    unsigned column_count = shape.column_count;
    if (!shape.columns || column_count == 0)
        return neap_bad_argument(desc, "there are no columns");
    shape.zone = planned_red_zone(kind, desc);
    if (shape.zone != 0 && !neap_desc_has_room_for(desc, neap_table_make_plan(shape, NULL).block))
        shape.zone = 0;
    neap_table_plan plan = neap_table_make_plan(shape, NULL);
    neap_result result = neap_region_init_planned(&table->region, kind, desc, plan.block);
    if (result != NEAP_OK)
        return result;
    unsigned char *base = table->region.base;
    if (!neap_desc_is_on_pages(desc))
        memset(base, 0, plan.indices_at); // a vector loop reads the rows past the count
    neap_table_make_plan(shape, base);
    table->columns = (void *)base;
    table->column_count = column_count;
    table->indices = (void *)(base + plan.indices_at);
    table->group_mask = plan.group - 1;
    table->row = plan.row;
    neap_handles_init(&table->handles, &table->region, plan.handles_at, shape.capacity);
    for (unsigned i = 0; i < column_count; i++) {
        size_t offset = offset_of(&table->region, table->columns[i].items);
        size_t limit =
            i + 1 < column_count ? offset_of(&table->region, table->columns[i + 1].items) : plan.indices_at;
        (void)ASK(true, neap_on_space, &table->region, offset, limit - offset);
        TELL(neap_on_grant, &table->region, column_block(table, i));
    }
    return NEAP_OK;
}

neap_result neap_table_init(neap_table *table, const neap_layout *columns, unsigned column_count,
                            uint32_t capacity, const neap_desc *desc) {
    *table = (neap_table){0};
    desc = neap_desc_or_default(desc);
    neap_table_shape shape = {columns, column_count, capacity, desc->flags, 0, 0};
    return neap_table_init_shaped(table, &table_kind, shape, desc);
}

void neap_table_destroy(neap_table *table) {
    neap_note_destroy(neap_table_probe(table));
    neap_components_lose_keys(&table->handles);
    neap_components_leave(table->keyed.keys, table);
    TELL(neap_on_last_rows, &table->region, table->count);
    neap_region_destroy(&table->region);
    *table = (neap_table){0};
}

void neap_table_reset(neap_table *table) {
    uint32_t before = begin_table_change(table);
    neap_handles_reset(&table->handles);
    table->count = 0;
    end_table_change(table, before);
}

// memmove, without the call for the sizes that most columns have.
static void move_column_bytes(void *to, const void *from, size_t size) {
    if (size == 4)
        memmove(to, from, 4);
    else if (size == 8)
        memmove(to, from, 8);
    else
        memmove(to, from, size);
}

static void zero_column_bytes(void *to, size_t size) {
    if (size == 4)
        memset(to, 0, 4);
    else if (size == 8)
        memset(to, 0, 8);
    else
        memset(to, 0, size);
}

static void move_rows(const neap_table *table, uint32_t to, uint32_t from, uint32_t count) {
    for (unsigned i = 0; i < table->column_count; i++) {
        neap_column_ column = table->columns[i];
        move_column_bytes(column.items + to * column.stride, column.items + from * column.stride,
                          count * column.stride);
    }
}

void neap_table_zero_last_rows(const neap_table *table, uint32_t count) {
    for (unsigned i = 0; i < table->column_count; i++) {
        neap_column_ column = table->columns[i];
        zero_column_bytes(column.items + (table->count - count) * column.stride, count * column.stride);
    }
}

// A keyed table has none to give.
static bool may_give_handles(neap_table *table) {
    table->handles.shortfall.failures += table->handles.is_keyed;
    return !table->handles.is_keyed && neap_handles_may_grant(&table->handles, &table->region);
}

static neap_handle append_row(neap_table *table) {
    neap_handle handle = neap_handles_add(&table->handles);
    neap_table_place_last_(table, handle.index);
    return handle;
}

static void unlink_row(neap_table *table, neap_handle live) {
    neap_table_close_gap_(table, live.index);
    neap_handles_remove(&table->handles, live);
}

neap_handle neap_table_next_eviction_(neap_table *table) {
    if (!ASK(true, neap_ask_next_request, &table->region))
        return neap_handle_null();
    return neap_handles_next_eviction(&table->handles);
}

// Evicts until there is room for a row, or counts a refusal.
static bool make_room_for_row(neap_table *table) {
    while (neap_table_is_full(table)) {
        neap_handle evicted = neap_handles_next_eviction(&table->handles);
        if (neap_handle_is_null(evicted)) {
            neap_handles_count_refusal(&table->handles, 1);
            return false;
        }
        move_rows(table, neap_table_row_of(table, evicted), table->count - 1, 1);
        unlink_row(table, evicted);
    }
    return true;
}

neap_handle neap_table_append_slow_(neap_table *table) {
    uint32_t before = begin_table_change(table);
    bool is_granted = may_give_handles(table) && make_room_for_row(table);
    neap_handle handle = is_granted ? append_row(table) : neap_handle_null();
    end_table_change(table, before);
    if (!is_granted)
        report_refused_rows(table, 1);
    return handle;
}

void neap_table_unlink_slow_(neap_table *table, neap_handle live) {
    uint32_t before = begin_table_change(table);
    if (neap_handles_is_live_(&table->handles, live)) // under checks, another thread may have come first
        unlink_row(table, live);
    end_table_change(table, before);
}

neap_handle neap_table_add(neap_table *table) {
    neap_handle handle = neap_table_append_(table);
    if (!neap_handle_is_null(handle))
        neap_table_zero_last_rows(table, 1);
    return handle;
}

static bool append_rows(neap_table *table, neap_handle *handles, size_t count) {
    if (count > neap_handles_room(&table->handles)) {
        neap_handles_count_refusal(&table->handles, count);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        neap_handle handle = append_row(table);
        if (handles)
            handles[i] = handle;
    }
    return true;
}

bool neap_table_add_many(neap_table *table, neap_handle *handles, size_t count) {
    uint32_t before = begin_table_change(table);
    bool is_granted = may_give_handles(table) && append_rows(table, handles, count);
    end_table_change(table, before);
    if (is_granted)
        neap_table_zero_last_rows(table, (uint32_t)count);
    else
        report_refused_rows(table, count);
    return is_granted;
}

bool neap_table_remove(neap_table *table, neap_handle handle) {
    uint32_t row = neap_table_row_of(table, handle);
    if (row == NEAP_NO_ROW)
        return false;
    move_rows(table, row, table->count - 1, 1);
    neap_table_unlink_(table, handle);
    return true;
}

bool neap_table_remove_row(neap_table *table, uint32_t row) {
    return neap_table_remove(table, neap_table_handle_of(table, row));
}

// Moves a run of rows, with their handles, `distance` rows towards the start.
static void slide_rows(neap_table *table, neap_rows run, uint32_t distance) {
    if (distance == 0 || run.begin == run.end)
        return;
    move_rows(table, run.begin - distance, run.begin, run.end - run.begin);
    for (uint32_t row = run.begin; row < run.end; row++)
        neap_table_place_(table, table->indices[row], row - distance);
}

uint32_t neap_table_remove_if(neap_table *table, neap_row_test *test, void *user) {
    uint32_t removed = 0;
    neap_rows kept = {0, 0}; // since the last removal
    for (; kept.end < table->count; kept.end++) {
        if (!test(kept.end, user))
            continue;
        neap_handles_remove(&table->handles, neap_table_handle_of(table, kept.end));
        slide_rows(table, kept, removed++);
        kept.begin = kept.end + 1;
    }
    slide_rows(table, kept, removed);
    uint32_t before = begin_table_change(table); // a call must not span the program's code
    table->count -= removed;
    end_table_change(table, before);
    return removed;
}

neap_rows neap_table_split(const neap_table *table, unsigned worker, unsigned workers) {
    if (worker >= workers) {
        TELL(neap_on_mistake, &table->region, NO_SUCH_WORKER, worker);
        return (neap_rows){0, 0};
    }
    uint32_t group = table->group_mask + 1;
    uint64_t groups = neap_table_padded_count(table) / group;
    uint32_t begin = (uint32_t)(groups * worker / workers) * group;
    uint32_t end = (uint32_t)(groups * (worker + 1) / workers) * group;
    if (begin == end)
        return (neap_rows){0, 0};
    return (neap_rows){begin, end < table->count ? end : table->count};
}

neap_handle neap_table_oldest(const neap_table *table) {
    return neap_handles_oldest(&table->handles);
}

static bool have_the_same_columns(const neap_table *a, const neap_table *b) {
    unsigned same = 0;
    while (same < a->column_count && same < b->column_count &&
           a->columns[same].stride == b->columns[same].stride)
        same++;
    return same == a->column_count && same == b->column_count;
}

neap_result neap_table_copy(neap_table *to, const neap_table *from) {
    if (!have_the_same_columns(to, from) || !neap_handles_can_copy(&to->handles, &from->handles))
        return NEAP_BAD_ARGUMENT;
    if (to == from)
        return NEAP_OK;
    uint32_t before = begin_table_change(to);
    memcpy(to->indices, from->indices, from->count * sizeof *to->indices);
    neap_handles_copy(&to->handles, &from->handles);
    to->count = from->count;
    end_table_change(to, before);
    for (unsigned i = 0; i < from->column_count; i++)
        memcpy(to->columns[i].items, from->columns[i].items, from->count * from->columns[i].stride);
    return NEAP_OK;
}

neap_keys neap_table_keys(neap_table *table) {
    return (neap_keys){&table->handles};
}

neap_stats neap_table_stats(const neap_table *table) {
    return neap_handles_stats(&table->handles);
}

static neap_stats probe_table(const void *self) {
    neap_note_reading(&((const neap_table *)self)->region);
    return neap_table_stats(self);
}

neap_probe neap_table_probe(const neap_table *table) {
    return (neap_probe){table->region.name, NEAP_ITEMS, probe_table, table};
}

bool neap_table_validate(const neap_table *table) {
    if (!neap_handles_validate(&table->handles) || table->count != neap_handles_count_(&table->handles))
        return false;
    for (uint32_t row = 0; row < table->count; row++)
        if (table->indices[row] >= table->handles.watermark ||
            neap_table_row_of(table, neap_table_handle_of(table, row)) != row)
            return false;
    return passes_checks(&table->region);
}
