// What the model does not reach: refusals, rollback, retirement, hard sorts, and a front that moves the
// items.
#include "support/test.h"

#include <neap/detail/rows.h>

static const neap_layout columns[] = {NEAP_LAYOUT_INIT(uint32_t), NEAP_LAYOUT_INIT(uint16_t)};

// Row i holds the value i.
static uint32_t *open_table(neap_table *table, uint32_t capacity, uint32_t count, neap_desc desc) {
    require(neap_table_init(table, columns, 2, capacity, &desc) == NEAP_OK);
    require(neap_table_add_many(table, NULL, count));
    uint32_t *values = neap_table_column(table, 0);
    require(values);
    for (uint32_t row = 0; row < count; row++)
        values[row] = row;
    return values;
}

static void keep_refusal(const neap_refusal *refusal, void *user) {
    *(neap_refusal *)user = *refusal;
}

TEST(a_batch_is_added_whole_or_refused_and_never_evicts) {
    neap_table table;
    neap_refusal heard = {0};
    open_table(&table, 10, 7,
               (neap_desc){.flags = NEAP_RECYCLE_OLDEST, .on_refusal = keep_refusal, .user = &heard});
    assert_false(neap_table_add_many(&table, NULL, 4));
    assert_true(heard.size == 4 * 6 && heard.align == 4);
    assert_int_equal(neap_table_stats(&table).wanted, 11);
    assert_false(neap_table_add_many(&table, NULL, SIZE_MAX));
    assert_false(neap_table_add_many(&table, NULL, SIZE_MAX / 2 + 2));
    assert_true(neap_table_add_many(&table, NULL, 3));
    assert_true(neap_table_add_many(&table, NULL, 0));
    neap_stats stats = neap_table_stats(&table);
    assert_true(stats.used == 10 && stats.allocs == 10 && stats.failures == 3 && stats.evictions == 0);
    neap_table_destroy(&table);
}

static uint64_t play(neap_table *table, uint64_t seed) {
    uint64_t hash = 0;
    for (int step = 0; step < 300; step++) {
        neap_table_remove_row(table, random_below(&seed, 40));
        neap_handle handle = neap_table_add(table);
        hash = (hash * 31 + handle.index) * 31 + handle.generation + neap_table_row_of(table, handle);
    }
    return hash;
}

TEST(after_a_rollback_the_same_calls_give_the_same_handles) {
    neap_table table, snapshot;
    open_table(&table, 20, 5, (neap_desc){.name = "world", .flags = NEAP_RECYCLE_OLDEST});
    open_table(&snapshot, 20, 0, (neap_desc){.name = "saved", .flags = NEAP_RECYCLE_OLDEST});
    assert_int_equal(neap_table_copy(&snapshot, &table), NEAP_OK);
    uint64_t first = play(&table, 1);
    assert_int_not_equal(play(&table, 1), first);
    assert_int_equal(neap_table_copy(&table, &snapshot), NEAP_OK);
    assert_int_equal(neap_table_copy(&table, &table), NEAP_OK);
    assert_int_equal(play(&table, 1), first);
    neap_table_destroy(&table);
    neap_table_destroy(&snapshot);
}

TEST(only_tables_of_one_shape_are_copied) {
    const neap_layout swapped[] = {columns[1], columns[0]};
    neap_table table, others[5] = {0};
    open_table(&table, 20, 5, (neap_desc){0});
    open_table(&others[0], 21, 0, (neap_desc){0});
    open_table(&others[1], 20, 0, (neap_desc){.flags = NEAP_RECYCLE_OLDEST});
    assert_int_equal(neap_table_init(&others[2], columns, 1, 20, NULL), NEAP_OK);
    assert_int_equal(neap_table_init(&others[3], swapped, 2, 20, NULL), NEAP_OK);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_equal(neap_table_copy(&table, &others[i]), NEAP_BAD_ARGUMENT);
        assert_int_equal(neap_table_copy(&others[i], &table), NEAP_BAD_ARGUMENT);
        neap_table_destroy(&others[i]);
    }
    assert_int_equal(neap_table_count(&table), 5);
    neap_table_destroy(&table);
}

// As if its slot had been used 2^31 - 1 times before.
static void wear_out(neap_table *table, uint32_t row) {
    table->handles.entries[table->indices[row]].generation = table->handles.first_generation - 2;
}

TEST(a_spent_slot_retires_and_the_rows_stay_dense) {
    neap_table table;
    uint32_t *values = open_table(&table, 4, 4, (neap_desc){0});
    wear_out(&table, 1);
    assert_true(neap_table_remove_row(&table, 1));
    assert_int_equal(values[1], 3);
    assert_true(neap_table_is_full(&table));
    assert_false(neap_table_add_many(&table, NULL, 1));
    assert_int_equal(neap_table_stats(&table).capacity, 3);
    assert_true(neap_table_validate(&table));
    neap_table_destroy(&table);

    values = open_table(&table, 4, 4, (neap_desc){.flags = NEAP_RECYCLE_OLDEST});
    wear_out(&table, 0);
    assert_int_equal(neap_table_row_of(&table, neap_table_add(&table)), 2);
    assert_memory_equal(values, ((uint32_t[]){3, 2, 0}), 3 * sizeof *values);
    assert_int_equal(neap_table_stats(&table).evictions, 2);
    assert_true(neap_table_validate(&table));
    neap_table_destroy(&table);
}

typedef struct {
    uint32_t *values;
    uint64_t seed;
    unsigned comparisons, swaps;
} sorter;

static int descending(uint32_t a, uint32_t b, void *user) {
    sorter *it = user;
    it->comparisons++;
    return (int)it->values[b] - (int)it->values[a];
}

static int at_random(uint32_t a, uint32_t b, void *user) {
    (void)a, (void)b;
    return (int)random_below(&((sorter *)user)->seed, 3) - 1;
}

static void swap_values(uint32_t a, uint32_t b, void *user) {
    sorter *it = user;
    uint32_t held = it->values[a];
    it->values[a] = it->values[b];
    it->values[b] = held;
    it->swaps++;
}

// Row i was given index i, and the value i.
static void assert_handles_follow_values(const neap_table *table, const uint32_t *values) {
    assert_true(neap_table_validate(table));
    for (uint32_t row = 0; row < neap_table_count(table); row++)
        assert_int_equal(neap_table_handle_of(table, row).index, values[row]);
}

TEST(a_sort_is_n_log_n_and_survives_a_comparison_that_contradicts_itself) {
    neap_table table;
    sorter it = {.values = open_table(&table, 1024, 1024, (neap_desc){0})};
    neap_table_sort(&table, at_random, &it);
    assert_handles_follow_values(&table, it.values);
    neap_table_sort(&table, descending, &it);
    assert_in_range(it.comparisons, 1024, 1024 * 10 * 3 / 2);
    for (uint32_t row = 0; row < 1024; row++)
        assert_int_equal(it.values[row], 1023 - row);
    it.comparisons = 0;
    neap_table_sort(&table, descending, &it);
    assert_int_equal(it.comparisons, 1023);
    neap_table_destroy(&table);
}

TEST(a_front_may_move_the_items_itself) {
    neap_table table;
    uint32_t *untouched = open_table(&table, 4, 4, (neap_desc){.flags = NEAP_RECYCLE_OLDEST});
    sorter it = {.values = (uint32_t[]){0, 1, 2, 3}};
    neap_table_sort_with_(&table, descending, &it, swap_values, &it);
    assert_int_equal(it.swaps, 2);
    assert_int_equal(neap_table_reorder_with_(&table, (uint32_t[]){1, 2, 0, 3}, 4, swap_values, &it),
                     NEAP_OK);
    assert_true(neap_table_swap_with_(&table, 0, 3, swap_values, &it));
    assert_memory_equal(it.values, ((uint32_t[]){0, 1, 3, 2}), 4 * sizeof(uint32_t));

    neap_handle evicted = neap_table_next_eviction_(&table);
    it.values[neap_table_row_of(&table, evicted)] = it.values[3];
    neap_table_unlink_(&table, evicted);
    assert_true(neap_handle_is_null(neap_table_next_eviction_(&table)));
    assert_memory_equal(untouched, ((uint32_t[]){0, 1, 2}), 3 * sizeof(uint32_t));
    it.values[3] = neap_table_append_(&table).index;
    assert_handles_follow_values(&table, it.values);
    assert_int_equal(neap_table_stats(&table).evictions, 1);
    neap_table_destroy(&table);
}

TEST(validate_sees_a_row_that_has_lost_its_handle) {
    neap_table table;
    open_table(&table, 4, 3, (neap_desc){0});
    const uint32_t wrong[] = {0, 3, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        table.indices[1] = wrong[i];
        assert_false(neap_table_validate(&table));
    }
    table.indices[1] = 1;
    assert_true(neap_table_validate(&table));
    neap_table_destroy(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_is_added_whole_or_refused_and_never_evicts),
        cmocka_unit_test(after_a_rollback_the_same_calls_give_the_same_handles),
        cmocka_unit_test(only_tables_of_one_shape_are_copied),
        cmocka_unit_test(a_spent_slot_retires_and_the_rows_stay_dense),
        cmocka_unit_test(a_sort_is_n_log_n_and_survives_a_comparison_that_contradicts_itself),
        cmocka_unit_test(a_front_may_move_the_items_itself),
        cmocka_unit_test(validate_sees_a_row_that_has_lost_its_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
