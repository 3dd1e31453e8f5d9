// Table: rows behind handles, kept dense, one array a column. One column is an array of structs, two are a
// hot/cold split, and one a field is a struct of arrays. <neap/typed_table.h> gives columns names and types.
//
// A column never moves, but a row does: keep its handle, not its number or its address. One thread at a time;
// while none adds, removes or reorders, any number may look up, and write to rows of their own.
#ifndef NEAP_TABLE_H
#define NEAP_TABLE_H

#include <neap/detail/handles.h>

NEAP_BEGIN_C_

/// What a look-up returns when there is no such row.
#define NEAP_NO_ROW UINT32_MAX

/// Rows come in groups that fill whole cache lines in every column. A group is a multiple of this many rows.
#define NEAP_TABLE_LANES 16

typedef struct {
    unsigned char *items;
    size_t stride;
} neap_column_;

typedef struct neap_table {
    uint32_t count;
    uint32_t *indices; // of each row's handle, whose entry links back to the row
    neap_handles_ handles;
    neap_column_ *columns;
    unsigned column_count;
    uint32_t group_mask; // the rows in a group, less one
    neap_layout row;     // as a refusal reports it
    neap_region_ region;
    struct {                                          // of a keyed table
        neap_handles_ *keys;                          // NULL once their container is destroyed
        struct neap_table *next;                      // with the same keys
        void (*remove)(void *front, neap_handle key); // NULL if rows are plain bytes
        void *front;
    } keyed;
} neap_table;

/// The rows from `begin` up to, but without, `end`.
typedef struct {
    uint32_t begin, end;
} neap_rows;

/// Returns true if the row is to be removed.
typedef bool neap_row_test(uint32_t row, void *user);
/// Negative if row `a` belongs before row `b`, positive if after it, and 0 if either will do.
typedef int neap_row_compare(uint32_t a, uint32_t b, void *user);

/// The bytes that a buffer at any address needs, with or without NEAP_RECYCLE_OLDEST; 0 if init would refuse
/// these arguments. A row takes 12 bytes beside its columns, and 20 with that flag.
NEAP_API_ size_t neap_table_bytes(const neap_layout *columns, unsigned column_count, uint32_t capacity);

/// Makes room for `capacity` rows, with one column for each layout in `columns`. Generations start from a
/// hash of `desc->name` and from `desc->seed`, so a handle almost surely finds nothing in a table of another
/// name or seed.
NEAP_API_ neap_result neap_table_init(neap_table *table, const neap_layout *columns, unsigned column_count,
                                      uint32_t capacity, const neap_desc *desc);
NEAP_API_ void neap_table_destroy(neap_table *table);

/// Removes every row; their handles stay stale. O(n) in the peak.
NEAP_API_ void neap_table_reset(neap_table *table);

/// Adds a row of zeros after the last. When full, it returns the null handle, or with NEAP_RECYCLE_OLDEST
/// removes the oldest row first. Constant time.
NEAP_API_ neap_handle neap_table_add(neap_table *table);

/// Adds `count` rows of zeros after the last, or adds none and returns false. It never evicts. It writes
/// their handles to `handles`, unless that is NULL. O(n) in `count`.
NEAP_API_ bool neap_table_add_many(neap_table *table, neap_handle *handles, size_t count);

/// The row's item in one column; NULL if the handle is null or stale, or there is no such column.
/// Constant time.
static inline void *neap_table_get(const neap_table *table, neap_handle handle, unsigned column);

/// Moves the last row into the place of the removed one. False if the handle is null or stale. Constant time.
NEAP_API_ bool neap_table_remove(neap_table *table, neap_handle handle);

/// The same by number; false if there is no such row. A loop that counts down may remove the row it is at.
NEAP_API_ bool neap_table_remove_row(neap_table *table, uint32_t row);

/// Removes in one pass the rows for which `test` is true, keeps the others in order, and returns how many
/// went. `test` sees each row once, under the number that it had at first. It may use that row, later ones
/// and any that it finds by handle, and must not add, remove or reorder.
NEAP_API_ uint32_t neap_table_remove_if(neap_table *table, neap_row_test *test, void *user);

/// The column's first item, at a multiple of NEAP_CACHE_LINE and of its own alignment; NULL if there is no
/// such column. It stays the same until destroy.
static inline void *neap_table_column(const neap_table *table, unsigned column);

static inline uint32_t neap_table_count(const neap_table *table);
static inline bool neap_table_is_full(const neap_table *table);

/// The count, rounded up to a whole group. A vector loop may read and write this many items of any column.
/// Those past the count are zeros or leftovers, and with NEAP_CHECK_FILL may hold NEAP_FILL_FREED.
static inline uint32_t neap_table_padded_count(const neap_table *table);

/// A handle's row number now, or NEAP_NO_ROW if the handle is null or stale. Constant time.
static inline uint32_t neap_table_row_of(const neap_table *table, neap_handle handle);
/// A row's handle, or the null handle if there is no such row. Constant time.
static inline neap_handle neap_table_handle_of(const neap_table *table, uint32_t row);

/// One worker's share of the rows, with workers numbered from 0. Shares begin at whole groups, so no two have
/// a cache line in common, and their sizes differ by a group at most. An empty share, such as that of a
/// worker that does not exist, is {0, 0}. Constant time.
NEAP_API_ neap_rows neap_table_split(const neap_table *table, unsigned worker, unsigned workers);

/// Exchanges two rows; false if either does not exist. Here and below, handles follow their rows.
NEAP_API_ bool neap_table_swap(neap_table *table, uint32_t a, uint32_t b);

/// A stable sort, in place. O(n log n), and O(n) for rows that are already in order. No row
/// moves until the last call of `compare`, which must not change the table or call neap_table_handle_of.
NEAP_API_ void neap_table_sort(neap_table *table, neap_row_compare *compare, void *user);

/// Row i becomes what row `order[i]` was. NEAP_BAD_ARGUMENT, with nothing moved, unless the `count` numbers
/// name every row once. `order` must not lie in the table. O(n) in the count.
NEAP_API_ neap_result neap_table_reorder(neap_table *table, const uint32_t *order, size_t count);

/// The row that an add would evict if the table were full; the null handle if it is empty, or without
/// NEAP_RECYCLE_OLDEST. If that row's slot retires as it is evicted, the add evicts the next oldest too.
NEAP_API_ neap_handle neap_table_oldest(const neap_table *table);

/// Takes or restores a snapshot, for rollback. It copies the rows in their order, their handles and ages, and
/// the handles that later adds will give. `to` keeps its name and its counts, and has the higher of the two
/// peaks. NEAP_BAD_ARGUMENT unless both have the same column sizes, capacity and NEAP_RECYCLE_OLDEST. O(n) in
/// the peak of `from`.
NEAP_API_ neap_result neap_table_copy(neap_table *to, const neap_table *from);

/// Pass the result to the init of components, whose rows then belong to these rows.
NEAP_API_ neap_keys neap_table_keys(neap_table *table);

NEAP_API_ neap_stats neap_table_stats(const neap_table *table);
NEAP_API_ neap_probe neap_table_probe(const neap_table *table);
NEAP_API_ bool neap_table_validate(const neap_table *table);

// ---- The packed form, which docs/saves-format.md describes ------------------------------------------------

/// The bytes that neap_table_pack would write. Constant time.
NEAP_API_ size_t neap_table_packed_size(const neap_table *table);

/// Writes what a snapshot holds, for any platform; rows go as their bytes. Writes nothing and answers
/// NEAP_NO_MEMORY if `out_size` is too small, or NEAP_BAD_ARGUMENT if `out` is NULL or overlaps the table's
/// memory. Sets `*written` unless that is NULL. O(n) in the peak.
NEAP_API_ neap_result neap_table_pack(const neap_table *table, void *out, size_t out_size, size_t *written);

/// Restores exactly `size` packed bytes at any address, as neap_table_copy would, into any capacity that
/// holds every slot that had been used. Changes nothing and answers NEAP_NO_MEMORY if it does not,
/// NEAP_BAD_ARGUMENT if the bytes overlap the table's memory, or NEAP_BAD_DATA if they are cut, damaged, or
/// packed with other columns or NEAP_RECYCLE_OLDEST. O(n) in the size.
NEAP_API_ neap_result neap_table_unpack(neap_table *table, const void *bytes, size_t size);

// ---- Inline paths ----------------------------------------------------------------------------------------

static inline uint32_t neap_table_count(const neap_table *table) {
    return table->count;
}

static inline bool neap_table_is_full(const neap_table *table) {
    return neap_handles_is_full_(&table->handles);
}

// The second mask changes nothing, but shows the compiler that a vector loop needs no tail.
static inline uint32_t neap_table_padded_count(const neap_table *table) {
    return (table->count + table->group_mask) & ~table->group_mask & ~(NEAP_TABLE_LANES - 1U);
}

static inline void *neap_table_column(const neap_table *table, unsigned column) {
    return column < table->column_count ? table->columns[column].items : NULL;
}

static inline uint32_t neap_table_row_of(const neap_table *table, neap_handle handle) {
    if (NEAP_UNLIKELY_(!neap_handles_is_live_(&table->handles, handle)))
        return NEAP_NO_ROW;
    uint32_t row = table->handles.entries[handle.index].link;
    NEAP_ASSUME_(row != NEAP_NO_ROW);
    return row;
}

static inline neap_handle neap_table_handle_of(const neap_table *table, uint32_t row) {
    if (NEAP_UNLIKELY_(row >= table->count))
        return neap_handle_null();
    neap_handle handle = {table->indices[row], table->handles.entries[table->indices[row]].generation};
    return handle;
}

static inline void *neap_table_get(const neap_table *table, neap_handle handle, unsigned column) {
    uint32_t row = neap_table_row_of(table, handle);
    if (NEAP_UNLIKELY_(row == NEAP_NO_ROW || column >= table->column_count))
        return NULL;
    unsigned char *item = table->columns[column].items + row * table->columns[column].stride;
    NEAP_ASSUME_(item != NULL);
    return item;
}

NEAP_END_C_
#endif
