// Puts a table's rows in another order, with no memory but its own bookkeeping and under one swap a row.
#include <neap/detail/rows.h>

#include <neap/detail/bytes.h>

// Goes by constant sizes, which compile to plain loads and stores.
static size_t swap_in_pieces(unsigned char *a, unsigned char *b, size_t done, size_t size, size_t piece) {
    unsigned char held[16];
    for (; size - done >= piece; done += piece) {
        memcpy(held, a + done, piece);
        memcpy(a + done, b + done, piece);
        memcpy(b + done, held, piece);
    }
    return done;
}

static void swap_row_bytes(uint32_t a, uint32_t b, void *user) {
    const neap_table *table = user;
    for (unsigned i = 0; i < table->column_count; i++) {
        size_t size = table->columns[i].stride;
        unsigned char *item_a = table->columns[i].items + a * size;
        unsigned char *item_b = table->columns[i].items + b * size;
        size_t done = swap_in_pieces(item_a, item_b, 0, size, 16);
        done = swap_in_pieces(item_a, item_b, done, size, 4);
        swap_in_pieces(item_a, item_b, done, size, 1);
    }
}

static uint32_t *link_of_row(const neap_table *table, uint32_t row) {
    return &table->handles.entries[table->indices[row]].link;
}

static void swap_row_handles(neap_table *table, uint32_t a, uint32_t b) {
    uint32_t index_a = table->indices[a];
    neap_table_place_(table, table->indices[b], a);
    neap_table_place_(table, index_a, b);
}

bool neap_table_swap_with_(neap_table *table, uint32_t a, uint32_t b, neap_row_swap_ *swap, void *swap_user) {
    if (a >= table->count || b >= table->count)
        return false;
    if (a != b) {
        swap(a, b, swap_user);
        swap_row_handles(table, a, b);
    }
    return true;
}

bool neap_table_swap(neap_table *table, uint32_t a, uint32_t b) {
    return neap_table_swap_with_(table, a, b, swap_row_bytes, table);
}

// ---- Sorting: a heapsort of the indices, whose links meanwhile still say where the items are -------------

typedef struct {
    const neap_entry_ *entries;
    neap_row_compare *compare;
    void *user;
} row_ranking;

static bool ranks_before(const row_ranking *ranking, uint32_t index_a, uint32_t index_b) {
    uint32_t a = ranking->entries[index_a].link, b = ranking->entries[index_b].link;
    int order = ranking->compare(a, b, ranking->user);
    return order < 0 || (order == 0 && a < b);
}

// Takes the hole at `top` down to a leaf and then `index` up from there, which halves the comparisons.
static void sift_index(const row_ranking *ranking, uint32_t *heap, size_t count, size_t top, uint32_t index) {
    size_t hole = top;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && ranks_before(ranking, heap[child], heap[child + 1]);
        heap[hole] = heap[child];
    }
    for (; hole > top && ranks_before(ranking, heap[(hole - 1) / 2], index); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = index;
}

static void sort_indices(const row_ranking *ranking, uint32_t *indices, size_t count) {
    size_t in_order = 1;
    while (in_order < count && ranks_before(ranking, indices[in_order - 1], indices[in_order]))
        in_order++;
    if (in_order >= count)
        return;
    for (size_t top = count / 2; top-- > 0;)
        sift_index(ranking, indices, count, top, indices[top]);
    while (--count > 0) {
        uint32_t displaced = indices[count];
        indices[count] = indices[0];
        sift_index(ranking, indices, count, 0, displaced);
    }
}

// Each row has its new index, whose link names the row that holds its items. Follows each cycle once.
static void fetch_linked_items(const neap_table *table, neap_row_swap_ *swap, void *swap_user) {
    for (uint32_t start = 0; start < table->count; start++) {
        uint32_t row = start;
        for (uint32_t source; (source = *link_of_row(table, row)) != start; row = source) {
            swap(row, source, swap_user);
            *link_of_row(table, row) = row;
        }
        *link_of_row(table, row) = row;
    }
}

void neap_table_sort_with_(neap_table *table, neap_row_compare *compare, void *user, neap_row_swap_ *swap,
                           void *swap_user) {
    sort_indices(&(row_ranking){table->handles.entries, compare, user}, table->indices, table->count);
    fetch_linked_items(table, swap, swap_user);
}

void neap_table_sort(neap_table *table, neap_row_compare *compare, void *user) {
    neap_table_sort_with_(table, compare, user, swap_row_bytes, table);
}

// ---- A given order ---------------------------------------------------------------------------------------

// Clears the link of each row that `order` names, or, if it does not name each once, leaves all as they were.
static bool unlink_named_rows(const neap_table *table, const uint32_t *order) {
    uint32_t named = 0;
    while (named < table->count && order[named] < table->count &&
           *link_of_row(table, order[named]) != NEAP_NO_ROW)
        *link_of_row(table, order[named++]) = NEAP_NO_ROW;
    if (named == table->count)
        return true;
    while (named-- > 0)
        *link_of_row(table, order[named]) = order[named];
    return false;
}

neap_result neap_table_reorder_with_(neap_table *table, const uint32_t *order, size_t count,
                                     neap_row_swap_ *swap, void *swap_user) {
    if (count != table->count || !unlink_named_rows(table, order))
        return NEAP_BAD_ARGUMENT;
    for (uint32_t start = 0; start < count; start++) {
        if (*link_of_row(table, start) != NEAP_NO_ROW) // an earlier cycle went through it
            continue;
        *link_of_row(table, start) = start;
        for (uint32_t row = start; order[row] != start; row = order[row])
            neap_table_swap_with_(table, row, order[row], swap, swap_user);
    }
    return NEAP_OK;
}

neap_result neap_table_reorder(neap_table *table, const uint32_t *order, size_t count) {
    return neap_table_reorder_with_(table, order, count, swap_row_bytes, table);
}
