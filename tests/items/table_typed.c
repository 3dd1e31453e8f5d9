// The typed front.
#include "support/test.h"

#include <neap/typed_table.h>

typedef char label[5];
typedef struct {
    alignas(128) double mass;
} body;

// Fields that share names with the functions and with types, an array, a pointer and a wide alignment.
#define UNIT_FIELDS(X) X(float, health) X(label, name) X(const char *, count) X(body, row) X(uint8_t, value)
NEAP_TYPED_TABLE(unit_table, UNIT_FIELDS); // NOLINT(clang-analyzer-optin.performance.Padding): on purpose

static unit_table_row unit_number(uint8_t number) {
    return (unit_table_row){number, {'u', (char)number}, &"0123456789" [number % 10], { -number }, number};
}

static void assert_is_unit(unit_table_row row, uint8_t number) {
    unit_table_row expected = unit_number(number);
    assert_true(row.health == expected.health && row.row.mass == expected.row.mass);
    assert_memory_equal(row.name, expected.name, sizeof(label));
    assert_ptr_equal(row.count, expected.count);
    assert_int_equal(row.value, number);
}

TEST(a_row_comes_back_whole_by_handle_by_number_and_by_column) {
    unit_table units;
    require(unit_table_init(&units, 3, NULL) == NEAP_OK);
    unit_table_add(&units, unit_number(1));
    unit_table_handle second = unit_table_add(&units, unit_number(2));
    assert_true(units.health[1] == 2 && units.name[1][1] == 2 && units.row[1].mass == -2);
    assert_ptr_equal(&units.row[1], neap_table_get(&units.table, second.untyped, 3));
    assert_true(neap_is_aligned(units.row, 128));

    assert_true(unit_table_set(&units, second, unit_number(7)));
    unit_table_set_row(&units, 0, unit_number(8));
    unit_table_row row = {0};
    assert_true(unit_table_get(&units, second, &row));
    assert_is_unit(row, 7);
    assert_is_unit(unit_table_get_row(&units, 0), 8);

    assert_true(unit_table_remove(&units, second));
    assert_false(unit_table_remove(&units, second));
    assert_false(unit_table_set(&units, second, unit_number(9)));
    assert_false(unit_table_get(&units, second, &row));
    assert_is_unit(row, 7);
    assert_int_equal(unit_table_row_of(&units, second), NEAP_NO_ROW);
    unit_table_destroy(&units);
}

static void run_beside_untyped(unsigned flags) {
    unit_table typed, untyped;
    neap_desc desc = {.flags = flags};
    require(unit_table_init(&typed, 20, &desc) == NEAP_OK && unit_table_init(&untyped, 20, &desc) == NEAP_OK);
    uint64_t seed = 1;
    for (unsigned step = 0; step < 3000; step++) {
        uint32_t row = random_below(&seed, 40);
        if (row <= 20) {
            assert_int_equal(unit_table_remove_row(&typed, row), neap_table_remove_row(&untyped.table, row));
        } else {
            unit_table_handle handle = {neap_table_add(&untyped.table)};
            unit_table_set(&untyped, handle, unit_number((uint8_t)step));
            assert_true(neap_handle_equal(unit_table_add(&typed, unit_number((uint8_t)step)).untyped,
                                          handle.untyped));
        }
        assert_int_equal(unit_table_count(&typed), neap_table_count(&untyped.table));
        assert_true(neap_handle_equal(unit_table_oldest(&typed).untyped, neap_table_oldest(&untyped.table)));
        for (row = 0; row < unit_table_count(&typed); row++) {
            assert_is_unit(unit_table_get_row(&typed, row), untyped.value[row]);
            assert_int_equal(unit_table_row_of(&untyped, unit_table_handle_of(&typed, row)), row);
        }
    }
    neap_stats stats = neap_table_stats(&typed.table);
    assert_true((flags ? stats.evictions : stats.failures) > 0 && neap_table_validate(&typed.table));
    unit_table_destroy(&typed);
    unit_table_destroy(&untyped);
}

TEST(typed_and_untyped_calls_give_the_same_table) {
    run_beside_untyped(0);
    run_beside_untyped(NEAP_RECYCLE_OLDEST);
}

TEST(a_loop_that_counts_down_may_remove_and_meets_each_row_once) {
    unit_table units;
    require(unit_table_init(&units, 100, NULL) == NEAP_OK);
    for (uint8_t number = 0; number < 100; number++)
        unit_table_add(&units, unit_number(number));
    unsigned next = 100;
    for (uint32_t row = unit_table_count(&units); row-- > 0;) {
        assert_int_equal(units.value[row], --next);
        if (units.value[row] % 4 != 1)
            unit_table_remove_row(&units, row);
    }
    assert_int_equal(unit_table_count(&units), 25);
    for (uint32_t row = 0; row < 25; row++)
        assert_int_equal(units.value[row] % 4, 1);
    unit_table_destroy(&units);
}

static void assert_has_no_columns(unit_table *units) {
    assert_true(!units->health && !units->value);
    assert_true(neap_handle_is_null(unit_table_add(units, unit_number(1)).untyped));
    assert_false(unit_table_remove_row(units, 0));
}

TEST(a_failed_init_and_a_destroy_leave_no_column_pointer) {
    static unsigned char buffer[16384];
    unit_table units;
    neap_desc desc = {.buffer = buffer + 1, .size = unit_table_bytes(10), .flags = NEAP_RECYCLE_OLDEST};
    require(desc.size < sizeof buffer && unit_table_init(&units, 10, &desc) == NEAP_OK);
    unit_table_destroy(&units);
    assert_has_no_columns(&units);
    assert_int_equal(unit_table_init(&units, 1000, &desc), NEAP_NO_MEMORY);
    assert_has_no_columns(&units);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_comes_back_whole_by_handle_by_number_and_by_column),
        cmocka_unit_test(typed_and_untyped_calls_give_the_same_table),
        cmocka_unit_test(a_loop_that_counts_down_may_remove_and_meets_each_row_once),
        cmocka_unit_test(a_failed_init_and_a_destroy_leave_no_column_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
