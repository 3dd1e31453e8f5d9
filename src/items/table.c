#include <neap/detail/rows.h>

#include "../checks/items.h"
#include "../checks/table.h"
#include "../core/guard.h"
#include "../core/plan.h"
#include "handles.h"
#include "table_plan.h"
#include <neap/detail/bytes.h>

static const neap_kind table_kind = {
    .name = "table", .flags = NEAP_RECYCLE_OLDEST, .checks = CHECKS_OF_ITEMS};

size_t neap_table_bytes(const neap_layout *columns, unsigned column_count, uint32_t capacity) {
    neap_table_shape shape = {columns, column_count, capacity, NEAP_RECYCLE_OLDEST, 0};
    return plan_bytes(neap_table_make_plan(shape, NULL).block);
}

// A red zone after each column, if overruns are checked and the desc allows for that.
static size_t zone_for_columns(neap_table_shape shape, const neap_desc *desc) {
    shape.zone = RED_ZONE_SIZE;
    bool has_zones = NEAP_HAS_CHECKS && (neap_checks_wanted(&table_kind, desc) & NEAP_CHECK_OVERRUNS) &&
                     neap_check_has_room_for(desc, neap_table_make_plan(shape, NULL).block);
    return has_zones ? shape.zone : 0;
}

neap_result neap_table_init(neap_table *table, const neap_layout *columns, unsigned column_count,
                            uint32_t capacity, const neap_desc *desc) {
    *table = (neap_table){0};
    desc = neap_desc_or_default(desc);
    if (!columns || column_count == 0)
        return neap_bad_argument(desc, "there are no columns");
    neap_table_shape shape = {columns, column_count, capacity, desc->flags, 0};
    shape.zone = zone_for_columns(shape, desc);
    neap_table_plan plan = neap_table_make_plan(shape, NULL);
    neap_result result = neap_region_init_planned(&table->region, &table_kind, desc, plan.block);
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
    neap_handles_init(&table->handles, &table->region, plan.handles_at, capacity);
    if (IS_CHECKED(&table->region))
        neap_checked_table_init(table);
    return NEAP_OK;
}

void neap_table_destroy(neap_table *table) {
    neap_note_destroy(neap_table_probe(table));
    if (IS_CHECKED(&table->region))
        neap_checked_table_inspect(table, true);
    neap_region_destroy(&table->region);
    *table = (neap_table){0};
}

// These two go round every change of the count. New rows may be written only after the second.
static table_extent begin_table_change(const neap_table *table) {
    if (IS_CHECKED(&table->region))
        return neap_checked_table_enter(table);
    return (table_extent){0};
}

static void end_table_change(const neap_table *table, table_extent before) {
    if (IS_CHECKED(&table->region))
        neap_checked_table_leave(table, before);
}

void neap_table_reset(neap_table *table) {
    table_extent before = begin_table_change(table);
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

static void zero_last_rows(const neap_table *table, uint32_t count) {
    for (unsigned i = 0; i < table->column_count; i++) {
        neap_column_ column = table->columns[i];
        zero_column_bytes(column.items + (table->count - count) * column.stride, count * column.stride);
    }
}

static bool is_failure_injected(neap_table *table) {
    if (!guard_injects_failure(&table->region))
        return false;
    table->handles.shortfall.failures++;
    return true;
}

static void report_refused_rows(const neap_table *table, size_t count) {
    neap_region_report_refusal(&table->region, neap_array_size_(table->row.size, count), table->row.align);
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
    if (is_failure_due(&table->region))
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
    table_extent before = begin_table_change(table);
    bool is_granted = !is_failure_injected(table) && make_room_for_row(table);
    neap_handle handle = is_granted ? append_row(table) : neap_handle_null();
    end_table_change(table, before);
    if (!is_granted)
        report_refused_rows(table, 1);
    return handle;
}

void neap_table_unlink_slow_(neap_table *table, neap_handle live) {
    table_extent before = begin_table_change(table);
    // Under checks, another thread may have come first.
    if (!IS_CHECKED(&table->region) || neap_handles_is_live_(&table->handles, live))
        unlink_row(table, live);
    end_table_change(table, before);
}

neap_handle neap_table_add(neap_table *table) {
    neap_handle handle = neap_table_append_(table);
    if (!neap_handle_is_null(handle))
        zero_last_rows(table, 1);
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
    table_extent before = begin_table_change(table);
    bool is_granted = !is_failure_injected(table) && append_rows(table, handles, count);
    end_table_change(table, before);
    if (is_granted)
        zero_last_rows(table, (uint32_t)count);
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
    table_extent before = begin_table_change(table); // a checked call must not span the program's code
    table->count -= removed;
    end_table_change(table, before);
    return removed;
}

neap_rows neap_table_split(const neap_table *table, unsigned worker, unsigned workers) {
    if (worker >= workers)
        return (neap_rows){0, 0};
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
    table_extent before = begin_table_change(to);
    memcpy(to->indices, from->indices, from->count * sizeof *to->indices);
    neap_handles_copy(&to->handles, &from->handles);
    to->count = from->count;
    end_table_change(to, before);
    for (unsigned i = 0; i < from->column_count; i++)
        memcpy(to->columns[i].items, from->columns[i].items, from->count * from->columns[i].stride);
    return NEAP_OK;
}

neap_stats neap_table_stats(const neap_table *table) {
    return neap_handles_stats(&table->handles);
}

static neap_stats probe_table(const void *self) {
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
    return !IS_CHECKED(&table->region) || neap_checked_table_inspect(table, false);
}
