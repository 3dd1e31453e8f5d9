// Seeded random calls on a table, against an array of rows.
#include "support/test.h"

#include <neap/checks.h>
#include <neap/table.h>
#include <string.h>

enum { CAPACITY = 70, COLUMNS = 5, STEPS = 6000 };
static const neap_layout columns[COLUMNS] = {{4, 4}, {1, 1}, {8, 8}, {23, 1}, {128, 128}};

typedef struct {
    neap_handle handle;
    uint32_t value; // in the first column; the others' bytes follow from it
    uint64_t birth;
} model_row;

typedef struct {
    model_row rows[CAPACITY];
    uint32_t count;
} model;

typedef struct {
    neap_table table, snapshot;
    model now, saved;
    neap_stats stats;
    neap_handle last_removed;
    uint32_t tested;
    uint64_t seed;
    bool recycles;
} world;

static unsigned char byte_of(uint32_t value, unsigned column, size_t at) {
    return (unsigned char)(value + 31 * column + at);
}

static uint32_t value_at(const world *it, uint32_t row) {
    return ((const uint32_t *)neap_table_column(&it->table, 0))[row];
}

static void fill_new_row(world *it, neap_handle handle) {
    uint32_t value = random_next(&it->seed);
    for (unsigned column = 0; column < COLUMNS; column++) {
        unsigned char *item = neap_table_get(&it->table, handle, column);
        require(item);
        for (size_t at = 0; at < columns[column].size; at++) {
            require(item[at] == 0);
            item[at] = byte_of(value, column, at);
        }
        if (column == 0)
            memcpy(item, &value, sizeof value);
    }
    it->now.rows[it->now.count++] = (model_row){handle, value, it->stats.allocs++};
}

static void assert_row_is(const world *it, uint32_t row, model_row expected) {
    require(neap_table_row_of(&it->table, expected.handle) == row);
    require(neap_handle_equal(neap_table_handle_of(&it->table, row), expected.handle));
    require(value_at(it, row) == expected.value);
    for (unsigned column = 1; column < COLUMNS; column++) {
        const unsigned char *item = neap_table_get(&it->table, expected.handle, column);
        require(item == (unsigned char *)neap_table_column(&it->table, column) + row * columns[column].size);
        for (size_t at = 0; at < columns[column].size; at++)
            require(item[at] == byte_of(expected.value, column, at));
    }
}

static void forget(world *it, uint32_t row) {
    it->last_removed = it->now.rows[row].handle;
    it->now.rows[row] = it->now.rows[--it->now.count];
}

static uint32_t oldest_row(const model *now) {
    uint32_t oldest = 0;
    for (uint32_t row = 1; row < now->count; row++)
        oldest = now->rows[row].birth < now->rows[oldest].birth ? row : oldest;
    return oldest;
}

static void add_one(world *it) {
    bool is_full = it->now.count == CAPACITY;
    assert_int_equal(neap_table_is_full(&it->table), is_full);
    neap_handle handle = neap_table_add(&it->table);
    if (is_full && !it->recycles) {
        assert_true(neap_handle_is_null(handle));
        it->stats.failures++;
        return;
    }
    if (is_full) {
        forget(it, oldest_row(&it->now));
        it->stats.evictions++;
    }
    fill_new_row(it, handle);
}

static void add_many(world *it) {
    neap_handle handles[20];
    uint32_t count = random_below(&it->seed, COUNT_OF(handles));
    bool fits = it->now.count + count <= CAPACITY;
    assert_int_equal(neap_table_add_many(&it->table, handles, count), fits);
    it->stats.failures += !fits;
    for (uint32_t i = 0; fits && i < count; i++)
        fill_new_row(it, handles[i]);
}

static void remove_one(world *it) {
    uint32_t row = random_below(&it->seed, it->now.count + 1);
    if (row == it->now.count) {
        assert_false(neap_table_remove_row(&it->table, row));
        assert_false(neap_table_remove(&it->table, it->last_removed));
        return;
    }
    assert_true(row % 2 ? neap_table_remove_row(&it->table, row)
                        : neap_table_remove(&it->table, it->now.rows[row].handle));
    forget(it, row);
}

static bool is_doomed(uint32_t value) {
    return value % 5 == 0;
}

// Also holds the table to what the test may do meanwhile.
static bool test_row(uint32_t row, void *user) {
    world *it = user;
    assert_int_equal(row, it->tested++);
    assert_row_is(it, row, it->now.rows[row]);
    assert_row_is(it, it->now.count - 1, it->now.rows[it->now.count - 1]);
    model_row earlier = it->now.rows[random_below(&it->seed, row)];
    const uint32_t *found = neap_table_get(&it->table, earlier.handle, 0);
    require(row > 0 && is_doomed(earlier.value) ? !found : found && *found == earlier.value);
    return is_doomed(value_at(it, row));
}

static void remove_some(world *it) {
    it->tested = 0;
    uint32_t removed = neap_table_remove_if(&it->table, test_row, it), kept = 0;
    assert_int_equal(it->tested, it->now.count);
    for (uint32_t row = 0; row < it->now.count; row++)
        if (!is_doomed(it->now.rows[row].value))
            it->now.rows[kept++] = it->now.rows[row];
    assert_int_equal(removed, it->now.count - kept);
    it->now.count = kept;
}

static void swap_in_model(world *it, uint32_t a, uint32_t b) {
    model_row held = it->now.rows[a];
    it->now.rows[a] = it->now.rows[b];
    it->now.rows[b] = held;
}

static void swap_two(world *it) {
    uint32_t a = random_below(&it->seed, it->now.count + 1), b = random_below(&it->seed, it->now.count + 1);
    bool exist = a < it->now.count && b < it->now.count;
    assert_int_equal(neap_table_swap(&it->table, a, b), exist);
    if (exist)
        swap_in_model(it, a, b);
}

// Few keys, so that many rows tie.
static int compare_keys(uint32_t a, uint32_t b, void *user) {
    return (int)(value_at(user, a) % 7) - (int)(value_at(user, b) % 7);
}

static void sort(world *it) {
    neap_table_sort(&it->table, compare_keys, it);
    for (uint32_t next = 1; next < it->now.count; next++)
        for (uint32_t at = next; at > 0 && it->now.rows[at - 1].value % 7 > it->now.rows[at].value % 7; at--)
            swap_in_model(it, at - 1, at);
}

static void reorder(world *it) {
    uint32_t order[CAPACITY] = {0}, count = it->now.count;
    for (uint32_t row = 0; row < count; row++) {
        uint32_t other = random_below(&it->seed, row + 1);
        order[row] = order[other];
        order[other] = row;
    }
    if (count > 0 && random_below(&it->seed, 2)) {
        uint32_t *spoilt = &order[random_below(&it->seed, count)];
        *spoilt = (*spoilt + 1 + random_below(&it->seed, count)) % (count + 1);
        assert_int_equal(neap_table_reorder(&it->table, order, count), NEAP_BAD_ARGUMENT);
        return;
    }
    assert_int_equal(neap_table_reorder(&it->table, order, count + 1), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_table_reorder(&it->table, order, count), NEAP_OK);
    model before = it->now;
    for (uint32_t row = 0; row < count; row++)
        it->now.rows[row] = before.rows[order[row]];
}

static void save_restore_or_reset(world *it) {
    uint32_t choice = random_below(&it->seed, 8);
    if (choice == 0) {
        neap_table_reset(&it->table);
        it->now.count = 0;
    } else if (choice < 5) {
        assert_int_equal(neap_table_copy(&it->snapshot, &it->table), NEAP_OK);
        it->saved = it->now;
    } else {
        assert_int_equal(neap_table_copy(&it->table, &it->snapshot), NEAP_OK);
        it->now = it->saved;
        it->last_removed = neap_handle_null();
    }
}

static void assert_matches_model(const world *it) {
    assert_true(neap_table_validate(&it->table));
    assert_int_equal(neap_table_count(&it->table), it->now.count);
    for (uint32_t row = 0; row < it->now.count; row++)
        assert_row_is(it, row, it->now.rows[row]);
    assert_null(neap_table_get(&it->table, it->last_removed, 0));
    assert_true(neap_handle_is_null(neap_table_handle_of(&it->table, it->now.count)));
    neap_handle oldest = neap_handle_null();
    if (it->recycles && it->now.count > 0)
        oldest = it->now.rows[oldest_row(&it->now)].handle;
    assert_true(neap_handle_equal(neap_table_oldest(&it->table), oldest));

    neap_stats stats = neap_table_stats(&it->table);
    assert_int_equal(stats.used, it->now.count);
    assert_int_equal(stats.allocs, it->stats.allocs);
    assert_int_equal(stats.failures, it->stats.failures);
    assert_int_equal(stats.evictions, it->stats.evictions);
}

static void run_against_model(unsigned flags, unsigned checks) {
    static void (*const calls[])(world *) = {add_one,  add_one,    add_one,    add_one,
                                             add_many, remove_one, remove_one, remove_some,
                                             swap_two, sort,       reorder,    save_restore_or_reset};
    world it = {.seed = flags, .recycles = flags & NEAP_RECYCLE_OLDEST};
    neap_desc desc = {.flags = flags, .checks = checks};
    require(neap_table_init(&it.table, columns, COLUMNS, CAPACITY, &desc) == NEAP_OK);
    require(neap_table_init(&it.snapshot, columns, COLUMNS, CAPACITY, &desc) == NEAP_OK);
    for (int step = 0; step < STEPS; step++) {
        calls[random_below(&it.seed, COUNT_OF(calls))](&it);
        assert_matches_model(&it);
    }
    assert_true(it.stats.failures > 0);
    assert_int_equal(it.stats.evictions > 0, it.recycles);
    neap_table_destroy(&it.table);
    neap_table_destroy(&it.snapshot);
}

TEST(a_table_that_refuses_matches_its_model) {
    run_against_model(0, 0);
}

TEST(a_table_that_recycles_matches_its_model) {
    run_against_model(NEAP_RECYCLE_OLDEST, 0);
}

TEST(checks_change_nothing_and_raise_no_alarm) {
    run_against_model(NEAP_RECYCLE_OLDEST, NEAP_CHECK_ALL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_that_refuses_matches_its_model),
        cmocka_unit_test(a_table_that_recycles_matches_its_model),
        cmocka_unit_test(checks_change_nothing_and_raise_no_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
