// Tables keyed by another container's handles.
#include "support/fixtures.h"

#include <neap/neap.h>

NEAP_TYPED_SLOTS(entities, int);
#define BODY_FIELDS(X) X(uint32_t, mass) X(uint8_t, team)
NEAP_TYPED_COMPONENTS(bodies, BODY_FIELDS, entities_handle);

static void init_both(entities *all, uint32_t entity_capacity, bodies *solid, uint32_t capacity) {
    require_ok(entities_init(all, entity_capacity, NULL));
    require_ok(bodies_init(solid, capacity, entities_keys(all), NULL));
}

static entities_handle add_with_mass(entities *all, bodies *solid, uint32_t mass) {
    entities_handle added = entities_add(all);
    require(bodies_add(solid, added, (bodies_row){.mass = mass}));
    return added;
}

static uint32_t mass_of(const bodies *solid, entities_handle key) {
    bodies_row row = {0};
    bodies_get(solid, key, &row);
    return row.mass;
}

TEST(a_row_goes_with_its_entity_and_leaves_its_room) {
    entities all;
    bodies solid;
    init_both(&all, 8, &solid, 1);
    entities_handle old = add_with_mass(&all, &solid, 5), other = entities_add(&all);
    assert_false(bodies_add(&solid, other, (bodies_row){.mass = 6}));
    assert_true(entities_remove(&all, old));
    entities_handle reused = entities_add(&all);
    assert_int_equal(reused.untyped.index, old.untyped.index);
    assert_true(mass_of(&solid, old) == 0 && mass_of(&solid, reused) == 0 && bodies_count(&solid) == 0);
    assert_true(bodies_add(&solid, other, (bodies_row){.mass = 6}));
    assert_stats(bodies_stats(&solid), .capacity = 1, .used = 1, .peak = 1, .allocs = 2, .failures = 1,
                 .wanted = 2);
    bodies_destroy(&solid);
    entities_destroy(&all);
}

TEST(only_a_live_key_gets_a_row_and_only_one) {
    entities all, foreign;
    bodies solid;
    init_both(&all, 2, &solid, 2);
    require_ok(entities_init(&foreign, 2, &(neap_desc){.name = "foreign"}));
    entities_handle stale = entities_add(&all);
    entities_remove(&all, stale);
    entities_handle live = add_with_mass(&all, &solid, 5);
    const neap_handle keys[] = {
        stale.untyped, entities_add(&foreign).untyped, {0, 0}, {2, 1}, {UINT32_MAX, UINT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(neap_table_add_keyed(&solid.table, keys[i]), NEAP_NO_ROW);
        assert_true(!neap_table_get(&solid.table, keys[i], 0) && !neap_table_remove(&solid.table, keys[i]));
    }
    assert_true(neap_table_add_keyed(&solid.table, live.untyped) == 0 && mass_of(&solid, live) == 5);
    assert_true(bodies_add(&solid, live, (bodies_row){.mass = 7}) && mass_of(&solid, live) == 7);
    assert_stats(bodies_stats(&solid), .capacity = 2, .used = 1, .peak = 1, .allocs = 1, .wanted = 1);

    assert_true(bodies_remove(&solid, live) && entities_get(&all, live));
    assert_true(neap_table_add_keyed(&solid.table, live.untyped) == 0 && solid.mass[0] == 0);
    assert_true(neap_handle_is_null(neap_table_add(&solid.table)) &&
                !neap_table_add_many(&solid.table, NULL, 1));
    assert_true(bodies_stats(&solid).failures == 2 && bodies_validate(&solid));
    bodies_destroy(&solid);
    entities_destroy(&all);
    entities_destroy(&foreign);
}

static bool is_even_row(uint32_t row, void *user) {
    (void)user;
    return row % 2 == 0;
}

#define MARK_FIELDS(X) X(char, mark)
NEAP_TYPED_TABLE_WITH_HANDLE(units, MARK_FIELDS, entities_handle);

TEST(every_way_out_of_a_table_takes_the_components_along) {
    for (unsigned flags = 0; flags <= NEAP_RECYCLE_OLDEST; flags++) {
        units all;
        bodies solid;
        entities_handle added[6];
        require_ok(units_init(&all, 6, &(neap_desc){.flags = flags}));
        require_ok(bodies_init(&solid, 6, units_keys(&all), NULL));
        require(units_add_many(&all, added, 6));
        for (uint32_t i = 0; i < 6; i++)
            bodies_add(&solid, added[i], (bodies_row){.mass = i + 1});
        units_add(&all, (units_row){0});
        assert_int_equal(mass_of(&solid, added[0]), flags ? 0 : 1);
        assert_true(units_remove(&all, added[1]) && neap_table_remove(&all.table, added[2].untyped));
        assert_int_equal(units_remove_if(&all, is_even_row, NULL), 2);
        for (uint32_t i = 0; i < 6; i++)
            assert_int_equal(mass_of(&solid, added[i]),
                             units_row_of(&all, added[i]) == NEAP_NO_ROW ? 0 : i + 1);
        assert_true(bodies_count(&solid) > 0);
        units_reset(&all);
        assert_true(bodies_count(&solid) == 0 && bodies_validate(&solid));
        units_destroy(&all);
        bodies_destroy(&solid);
    }
}

TEST(the_containers_may_be_destroyed_in_any_order) {
    for (size_t gone = 0; gone < 3; gone++) {
        entities all;
        bodies solid[3];
        require_ok(entities_init(&all, 2, NULL));
        entities_handle first = entities_add(&all), second = entities_add(&all);
        for (size_t i = 0; i < 3; i++) {
            require_ok(bodies_init(&solid[i], 2, entities_keys(&all), NULL));
            require(bodies_add(&solid[i], first, (bodies_row){0}) &&
                    bodies_add(&solid[i], second, (bodies_row){0}));
        }
        bodies_destroy(&solid[gone]);
        entities_remove(&all, first);
        for (size_t i = 0; i < 3; i++)
            assert_int_equal(bodies_count(&solid[i]), i != gone);
        entities_destroy(&all);
        require_ok(
            entities_init(&all, 2, NULL)); // the same handles again, which are no keys of the old tables
        for (size_t i = 0; i < 3; i++) {
            assert_true(bodies_count(&solid[i]) == 0 &&
                        !bodies_add(&solid[i], entities_add(&all), (bodies_row){0}));
            bodies_destroy(&solid[i]);
        }
        entities_destroy(&all);
    }
}

TEST(a_second_init_on_its_buffer_needs_no_destroy) {
    only_if(!NEAP_SANITIZED); // the first one's checker would leak
    static unsigned char memory[8192];
    entities all;
    bodies other, solid;
    init_both(&all, 2, &other, 2);
    for (int round = 0; round < 2; round++)
        require_ok(bodies_init(&solid, 2, entities_keys(&all),
                               &(neap_desc){.buffer = memory, .size = sizeof memory}));
    entities_handle added = add_with_mass(&all, &solid, 1);
    assert_true(bodies_add(&other, added, (bodies_row){0}) && entities_remove(&all, added));
    assert_int_equal(bodies_count(&solid) + bodies_count(&other), 0);
    bodies_destroy(&solid);
    bodies_destroy(&other);
    entities_destroy(&all);
}

TEST(init_names_what_is_wrong) {
    entities all, never = {0};
    bodies solid, failed;
    init_both(&all, 2, &solid, 2);
    const struct {
        neap_keys keys;
        unsigned flags;
        const char *word;
    } cases[] = {{{0}, 0, "not set up"},
                 {entities_keys(&never), 0, "not set up"},
                 {neap_table_keys(&solid.table), 0, "keyed table"},
                 {entities_keys(&all), NEAP_RECYCLE_OLDEST, "flag"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *why = "";
        assert_int_equal(
            bodies_init(&failed, 2, cases[i].keys, &(neap_desc){.flags = cases[i].flags, .why = &why}),
            NEAP_BAD_ARGUMENT);
        assert_non_null(strstr(why, cases[i].word));
        bodies_destroy(&failed);
    }
    assert_true(bodies_bytes(2, 0) == 0 && bodies_bytes(0, 2) == 0);
    assert_int_equal(bodies_bytes(2, 1001) - bodies_bytes(2, 1), 8000);
    bodies_destroy(&solid);
    entities_destroy(&all);
}

TEST(a_rollback_restores_both_in_either_order_and_drops_the_rows_of_the_unborn) {
    for (int order = 0; order < 3; order++) {
        entities all, saved_all;
        bodies solid, saved_solid;
        init_both(&all, 4, &solid, 4);
        init_both(&saved_all, 4, &saved_solid, 4);
        entities_handle kept = add_with_mass(&all, &solid, 1), killed = add_with_mass(&all, &solid, 2);
        require_ok(entities_copy(&saved_all, &all));
        require_ok(bodies_copy(&saved_solid, &solid));
        entities_handle unborn = add_with_mass(&all, &solid, 3);
        entities_remove(&all, killed);
        if (order == 0)
            require_ok(bodies_copy(&solid, &saved_solid));
        require_ok(entities_copy(&all, &saved_all));
        if (order == 1)
            require_ok(bodies_copy(&solid, &saved_solid));
        assert_true(mass_of(&solid, kept) == 1 && mass_of(&solid, killed) == (order < 2 ? 2U : 0U));
        assert_true(neap_handle_equal(entities_add(&all).untyped, unborn.untyped) &&
                    mass_of(&solid, unborn) == 0);
        assert_true(bodies_validate(&solid));
        entities_destroy(&all);
        entities_destroy(&saved_all);
        bodies_destroy(&solid);
        bodies_destroy(&saved_solid);
    }
}

TEST(a_row_that_was_restored_without_its_entity_gives_way_to_the_next_one) {
    entities all, more;
    bodies solid, wider;
    init_both(&all, 1, &solid, 1);
    init_both(&more, 2, &wider, 1);
    assert_int_equal(bodies_copy(&wider, &solid), NEAP_BAD_ARGUMENT);
    unsigned char packed[200];
    size_t size;
    entities_handle old = add_with_mass(&all, &solid, 1);
    require_ok(bodies_pack(&solid, packed, sizeof packed, &size));
    entities_remove(&all, old);
    require_ok(bodies_unpack(&solid, packed, size));
    entities_handle next = add_with_mass(&all, &solid, 2);
    assert_true(mass_of(&solid, old) == 0 && mass_of(&solid, next) == 2 && bodies_validate(&solid));
    bodies_destroy(&solid);
    bodies_destroy(&wider);
    entities_destroy(&all);
    entities_destroy(&more);
}

// ---- Against a model -------------------------------------------------------------------------------------

enum { ENTITIES = 60, ROWS = 25 };

typedef struct {
    entities_handle handle;
    uint32_t mass; // 0 without a row
} modelled;

static int by_mass(uint32_t a, uint32_t b, void *solid) {
    const uint32_t *mass = ((bodies *)solid)->mass;
    return (mass[a] > mass[b]) - (mass[a] < mass[b]);
}

static bool is_light(uint32_t row, void *solid) {
    return ((bodies *)solid)->mass[row] < 200;
}

static uint32_t assert_matches(const bodies *solid, const modelled model[ENTITIES]) {
    uint32_t rows = 0;
    for (size_t i = 0; i < ENTITIES; i++) {
        assert_int_equal(mass_of(solid, model[i].handle), model[i].mass);
        rows += model[i].mass != 0;
    }
    assert_true(bodies_count(solid) == rows && bodies_is_full(solid) == (rows == ROWS) &&
                bodies_validate(solid));
    for (uint32_t row = 0; row < rows; row++)
        assert_int_equal(solid->mass[row], model[bodies_handle_of(solid, row).untyped.index].mass);
    return rows;
}

static void run_model(unsigned checks) {
    entities all;
    bodies solid;
    modelled model[ENTITIES] = {0};
    uint64_t seed = 1;
    require_ok(entities_init(&all, ENTITIES, &(neap_desc){.flags = NEAP_RECYCLE_OLDEST, .checks = checks}));
    require_ok(bodies_init(&solid, ROWS, entities_keys(&all), &(neap_desc){.checks = checks}));
    for (uint32_t step = 0, rows = 0; step < 10000; step++, rows = assert_matches(&solid, model)) {
        modelled *some = &model[random_below(&seed, ENTITIES)];
        uint32_t choice = random_below(&seed, 1000), mass = 1 + random_below(&seed, 1000);
        if (choice < 200) {
            entities_handle added = entities_add(&all);
            assert_int_equal(mass_of(&solid, model[added.untyped.index].handle), 0);
            model[added.untyped.index] = (modelled){added, 0};
        } else if (choice < 800) {
            bool fits = entities_get(&all, some->handle) && (some->mass != 0 || rows < ROWS);
            assert_int_equal(bodies_add(&solid, some->handle, (bodies_row){.mass = mass}), fits);
            some->mass = fits ? mass : 0;
        } else if (choice < 900) {
            entities_remove(&all, some->handle);
            some->mass = 0;
        } else if (choice < 970) {
            assert_int_equal(bodies_remove(&solid, some->handle), some->mass != 0);
            some->mass = 0;
        } else if (choice < 990) {
            bodies_sort(&solid, by_mass, &solid);
            for (uint32_t row = 1; row < rows; row++)
                assert_true(solid.mass[row - 1] <= solid.mass[row]);
        } else {
            if (choice < 998)
                bodies_remove_if(&solid, is_light, &solid);
            else
                bodies_reset(&solid);
            for (size_t i = 0; i < ENTITIES; i++)
                model[i].mass *= choice < 998 && model[i].mass >= 200;
        }
    }
    assert_true(bodies_stats(&solid).failures > 0 && entities_stats(&all).evictions > 0);
    entities_reset(&all);
    entities_destroy(&all);
    bodies_destroy(&solid);
}

TEST(random_operations_match_an_array_of_entities) {
    run_model(0);
    if (NEAP_WITH_CHECKS)
        run_model(NEAP_CHECK_ALL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_goes_with_its_entity_and_leaves_its_room),
        cmocka_unit_test(only_a_live_key_gets_a_row_and_only_one),
        cmocka_unit_test(every_way_out_of_a_table_takes_the_components_along),
        cmocka_unit_test(the_containers_may_be_destroyed_in_any_order),
        cmocka_unit_test(a_second_init_on_its_buffer_needs_no_destroy),
        cmocka_unit_test(init_names_what_is_wrong),
        cmocka_unit_test(a_rollback_restores_both_in_either_order_and_drops_the_rows_of_the_unborn),
        cmocka_unit_test(a_row_that_was_restored_without_its_entity_gives_way_to_the_next_one),
        cmocka_unit_test(random_operations_match_an_array_of_entities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
