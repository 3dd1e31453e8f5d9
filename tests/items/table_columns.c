// Where columns lie, and how rows are shared out.
#include "support/test.h"

#include <neap/table.h>
#include <stdlib.h>
#include <string.h>

static uintptr_t start_of(const neap_table *table, unsigned column) {
    return (uintptr_t)neap_table_column(table, column);
}

static unsigned random_columns(uint64_t *seed, neap_layout columns[8]) {
    unsigned count = 1 + random_below(seed, 8);
    for (unsigned i = 0; i < count; i++) {
        size_t align = (size_t)1 << random_below(seed, random_below(seed, 4) ? 4 : 10);
        columns[i] = neap_layout_of(align * (1 + random_below(seed, 7)), align);
    }
    return count;
}

TEST(columns_are_aligned_and_a_loop_may_run_to_the_padded_count) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        neap_layout columns[8];
        unsigned count = random_columns(&seed, columns);
        uint32_t capacity = 1 + random_below(&seed, 200);
        size_t size = neap_table_bytes(columns, count, capacity), skew = random_below(&seed, 64);
        unsigned char *buffer = malloc(size + skew);
        require(buffer);
        memset(buffer, 0xA5, size + skew);
        neap_table table;
        neap_desc desc = {.buffer = buffer + skew, .size = size, .flags = NEAP_RECYCLE_OLDEST};
        require(neap_table_init(&table, columns, count, capacity, &desc) == NEAP_OK);
        assert_true(neap_table_add_many(&table, NULL, capacity));

        uint32_t padded = neap_table_padded_count(&table);
        assert_in_range(padded, capacity, capacity + NEAP_CACHE_LINE - 1);
        assert_int_equal(padded % NEAP_TABLE_LANES, 0);
        for (unsigned i = 0; i < count; i++) {
            unsigned char *items = neap_table_column(&table, i);
            require(items && neap_is_aligned(items, NEAP_CACHE_LINE) &&
                    neap_is_aligned(items, columns[i].align));
            assert_int_equal(padded * columns[i].size % NEAP_CACHE_LINE, 0);
            for (size_t at = 0; at < padded * columns[i].size; at++)
                require(items[at]++ == 0); // so no byte belongs to two columns
        }
        assert_null(neap_table_column(&table, count));
        assert_null(neap_table_get(&table, neap_table_handle_of(&table, 0), count));
        assert_true(neap_table_validate(&table));
        neap_table_destroy(&table);
        free(buffer);
    }
}

// The least distance between two columns' starts, within 4 KiB.
static size_t least_stagger(unsigned count, uint32_t capacity) {
    neap_layout columns[64];
    for (unsigned i = 0; i < count; i++)
        columns[i] = NEAP_LAYOUT(float);
    neap_table table;
    require(neap_table_init(&table, columns, count, capacity, &(neap_desc){.flags = NEAP_LAZY_PAGES}) ==
            NEAP_OK);
    size_t least = 4096;
    for (unsigned a = 0; a < count; a++)
        for (unsigned b = 0; b < count; b++) {
            size_t distance = (start_of(&table, a) - start_of(&table, b)) % 4096;
            least = a != b && distance < least ? distance : least;
        }
    neap_table_destroy(&table);
    return least;
}

TEST(columns_are_staggered_against_4_kib_aliasing) {
    for (uint32_t capacity = 16; capacity <= 2048; capacity += 16) {
        assert_true(least_stagger(2, capacity) >= 512);
        assert_true(least_stagger(7, capacity) >= 256);
        assert_true(least_stagger(4096 / NEAP_CACHE_LINE, capacity) >= NEAP_CACHE_LINE);
    }
}

static void assert_fair_shares(const neap_table *table, const neap_layout *columns, unsigned count,
                               unsigned workers) {
    uint32_t next = 0, most = 0, least = UINT32_MAX;
    for (unsigned worker = 0; worker < workers; worker++) {
        neap_rows rows = neap_table_split(table, worker, workers);
        assert_int_equal(rows.begin, rows.end == 0 ? 0 : next);
        for (unsigned i = 0; i < count; i++)
            assert_int_equal((start_of(table, i) + rows.begin * columns[i].size) % NEAP_CACHE_LINE, 0);
        assert_int_equal(rows.begin % NEAP_TABLE_LANES, 0);
        uint32_t share = rows.end - rows.begin;
        uint32_t padding =
            rows.end == neap_table_count(table) ? neap_table_padded_count(table) - rows.end : 0;
        most = share + padding > most ? share + padding : most;
        least = share + padding < least ? share + padding : least;
        next += share;
    }
    assert_int_equal(next, neap_table_count(table));
    assert_true(most - least <= NEAP_CACHE_LINE);
    assert_int_equal(neap_table_split(table, workers, workers).end, 0);
}

TEST(workers_share_out_every_row_and_no_cache_line) {
    uint64_t seed = 2;
    for (int round = 0; round < 200; round++) {
        neap_layout columns[8];
        unsigned count = random_columns(&seed, columns);
        neap_table table;
        require(neap_table_init(&table, columns, count, 700, NULL) == NEAP_OK);
        assert_true(neap_table_add_many(&table, NULL, round ? random_below(&seed, 701) : 0));
        for (unsigned workers = 1; workers <= 17; workers++)
            assert_fair_shares(&table, columns, count, workers);
        assert_int_equal(neap_table_split(&table, 0, 0).end, 0);
        neap_table_destroy(&table);
    }
}

TEST(a_row_costs_12_bytes_beside_its_columns_and_20_to_recycle) {
    enum { ROWS = 1 << 16, FIXED = 2 * 4096 };
    const neap_layout columns[] = {NEAP_LAYOUT_INIT(float), NEAP_LAYOUT_INIT(double)};
    assert_int_equal(neap_table_bytes(columns, 2, 2 * ROWS) - neap_table_bytes(columns, 2, ROWS),
                     ROWS * (4 + 8 + 20));
    neap_table table;
    neap_desc desc = {.size = ROWS * (4 + 8 + 12) + FIXED};
    assert_int_equal(neap_table_init(&table, columns, 2, ROWS, &desc), NEAP_OK);
    neap_table_destroy(&table);
}

static void assert_init_refuses(const neap_layout *columns, unsigned count, uint32_t capacity) {
    neap_table table;
    assert_int_equal(neap_table_bytes(columns, count, capacity), 0);
    assert_int_equal(neap_table_init(&table, columns, count, capacity, NULL), NEAP_BAD_ARGUMENT);
    assert_true(neap_handle_is_null(neap_table_add(&table)));
    assert_false(neap_table_add_many(&table, NULL, 1));
    assert_null(neap_table_column(&table, 0));
    assert_int_equal(neap_table_padded_count(&table), 0);
    assert_int_equal(neap_table_split(&table, 0, 2).end, 0);
}

TEST(init_refuses_columns_that_cannot_be) {
    const neap_layout good = {4, 4};
    assert_init_refuses(NULL, 1, 10);
    assert_init_refuses(&good, 0, 10);
    assert_init_refuses(&good, 1, 0);
    assert_init_refuses(&good, 1, UINT32_MAX);
    const neap_layout bad[] = {
        {4, 0}, {4, 3}, {SIZE_MAX, 1}, {SIZE_MAX, 8}, {SIZE_MAX / 16 + 1, 1}, {1, SIZE_MAX / 2 + 1}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_init_refuses((neap_layout[]){good, bad[i], good}, 3, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_aligned_and_a_loop_may_run_to_the_padded_count),
        cmocka_unit_test(columns_are_staggered_against_4_kib_aliasing),
        cmocka_unit_test(workers_share_out_every_row_and_no_cache_line),
        cmocka_unit_test(a_row_costs_12_bytes_beside_its_columns_and_20_to_recycle),
        cmocka_unit_test(init_refuses_columns_that_cannot_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
