#include "support/fixtures.h"

#include <neap/slots.h>

static void init_slots(neap_slots *slots, const char *name, uint32_t capacity, unsigned flags) {
    neap_desc desc = {.name = name, .flags = flags};
    require_ok(neap_slots_init(slots, NEAP_LAYOUT(uint64_t), capacity, &desc));
}

static neap_handle add_value(neap_slots *slots, uint64_t value) {
    neap_handle handle = neap_slots_add(slots);
    uint64_t *item = neap_slots_get(slots, handle);
    require(item);
    *item = value;
    return handle;
}

#define assert_same_handle(a, b) assert_true(neap_handle_equal(a, b))

// The generation is FNV-1a of the name, mixed and made odd. Saved games and lockstep peers depend on it.
TEST(handles_are_the_same_on_every_platform) {
    neap_slots slots;
    init_slots(&slots, "projectiles", 2, 0);
    neap_handle first = neap_slots_add(&slots);
    assert_int_equal(first.index, 0);
    assert_int_equal(first.generation, 3286831829U);
    assert_same_handle(neap_slots_add(&slots), ((neap_handle){1, first.generation}));
    assert_true(neap_slots_remove(&slots, first));
    assert_same_handle(neap_slots_add(&slots), ((neap_handle){0, first.generation + 2}));
    neap_slots_destroy(&slots);
}

TEST(a_handle_misses_in_slots_of_another_name) {
    neap_slots red, blue;
    init_slots(&red, "team 1", 1, 0);
    init_slots(&blue, "team 2", 1, 0);
    neap_handle in_blue = neap_slots_add(&blue);
    for (int reuse = 0; reuse < 10000; reuse++) {
        neap_handle in_red = neap_slots_add(&red);
        assert_true(!neap_slots_get(&blue, in_red) && !neap_slots_get(&red, in_blue));
        neap_slots_remove(&red, in_red);
    }
    neap_slots_destroy(&red);
    neap_slots_destroy(&blue);
}

TEST(only_a_handle_that_was_given_out_finds_an_item) {
    neap_slots slots;
    init_slots(&slots, NULL, 4, 0);
    neap_handle removed = neap_slots_add(&slots), live = neap_slots_add(&slots);
    neap_slots_remove(&slots, removed);
    const uint32_t indices[] = {0, 1, 2, 3, 4, UINT32_MAX};
    const uint32_t generations[] = {0,         1, live.generation - 1, live.generation, live.generation + 1,
                                    UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        for (size_t j = 0; j < COUNT_OF(generations); j++) {
            neap_handle handle = {indices[i], generations[j]};
            if (!neap_handle_equal(handle, live))
                assert_true(!neap_slots_get(&slots, handle) && !neap_slots_remove(&slots, handle));
        }
    }
    assert_int_equal(neap_slots_count(&slots), 1);
    neap_slots_destroy(&slots);
}

static uint64_t bytes_taken(unsigned flags) {
    neap_arena parent;
    require_ok(neap_arena_init(&parent, &(neap_desc){.size = 64 * KIB}));
    neap_slots slots;
    neap_desc desc = {.parent = neap_arena_allocator(&parent), .flags = flags};
    require_ok(neap_slots_init(&slots, neap_layout_of(24, 8), 1000, &desc));
    uint64_t taken = neap_arena_stats(&parent).used;
    neap_arena_destroy(&parent);
    return taken;
}

TEST(a_slot_costs_8_bytes_and_16_with_recycling) {
    assert_int_equal(bytes_taken(0), 1000 * (24 + 8));
    assert_int_equal(bytes_taken(NEAP_RECYCLE_OLDEST), 1000 * (24 + 16));
    assert_int_equal(neap_slots_bytes(neap_layout_of(24, 8), 1000), 1000 * (24 + 16) + 7);
}

TEST(any_item_may_be_removed_during_iteration) {
    neap_slots slots;
    init_slots(&slots, NULL, 8, 0);
    neap_handle handles[8];
    for (uint64_t i = 0; i < 8; i++)
        handles[i] = add_value(&slots, i + 1);
    uint64_t visited = 0;
    neap_handle at = neap_handle_null();
    for (uint64_t *value; (value = neap_slots_next(&slots, &at));) {
        visited = visited * 10 + *value;
        assert_same_handle(at, handles[*value - 1]);
        if (*value % 3 == 1) { // itself, and the one after it
            assert_true(neap_slots_remove(&slots, handles[*value]));
            assert_true(neap_slots_remove(&slots, at));
        }
    }
    assert_int_equal(visited, 13467);
    assert_int_equal(neap_slots_count(&slots), 2);
    neap_slots_destroy(&slots);
}

TEST(a_full_add_recycles_the_oldest_live_item) {
    neap_slots slots;
    init_slots(&slots, NULL, 3, NEAP_RECYCLE_OLDEST);
    assert_true(neap_handle_is_null(neap_slots_oldest(&slots)));
    neap_handle a = neap_slots_add(&slots), b = neap_slots_add(&slots), c = neap_slots_add(&slots);
    neap_slots_remove(&slots, a);
    neap_handle d = neap_slots_add(&slots); // the lowest index, and the youngest
    assert_same_handle(neap_slots_oldest(&slots), b);
    assert_int_equal(neap_slots_add(&slots).index, b.index);
    assert_int_equal(neap_slots_add(&slots).index, c.index);
    assert_true(!neap_slots_get(&slots, b) && !neap_slots_get(&slots, c) && neap_slots_get(&slots, d));
    assert_stats(neap_slots_stats(&slots), .capacity = 3, .used = 3, .peak = 3, .allocs = 6, .evictions = 2,
                 .wanted = 5);
    neap_slots_destroy(&slots);
}

// ---- Retirement ------------------------------------------------------------------------------------------

// Stands in for 2^31 - 1 - `reuses_left` reuses of a live handle's slot.
static neap_handle wear_out(neap_slots *slots, neap_handle live, uint32_t reuses_left) {
    live.generation = slots->handles.first_generation - 2 - 2 * reuses_left;
    slots->handles.entries[live.index].generation = live.generation;
    return live;
}

TEST(a_slot_retires_before_its_first_handle_could_come_round) {
    neap_slots slots;
    init_slots(&slots, NULL, 2, 0);
    neap_handle first = neap_slots_add(&slots);
    assert_true(neap_slots_remove(&slots, wear_out(&slots, first, 1)));
    neap_handle last = neap_slots_add(&slots);
    assert_int_equal(last.index, 0);
    assert_true(neap_slots_remove(&slots, last));
    for (int round = 0; round < 2; round++) {
        assert_int_equal(neap_slots_add(&slots).index, 1);
        assert_true(neap_slots_is_full(&slots) && neap_handle_is_null(neap_slots_add(&slots)));
        assert_true(!neap_slots_get(&slots, first) && !neap_slots_get(&slots, last));
        neap_slots_reset(&slots);
    }
    assert_stats(neap_slots_stats(&slots), .capacity = 1, .peak = 1, .allocs = 4, .failures = 2, .wanted = 2);
    neap_slots_destroy(&slots);
}

TEST(reset_retires_a_spent_slot_and_keeps_the_peak) {
    neap_slots slots;
    init_slots(&slots, NULL, 2, 0);
    wear_out(&slots, neap_slots_add(&slots), 0);
    wear_out(&slots, neap_slots_add(&slots), 1);
    neap_slots_reset(&slots);
    assert_stats(neap_slots_stats(&slots), .capacity = 1, .peak = 2, .allocs = 2, .wanted = 2);
    assert_int_equal(neap_slots_add(&slots).index, 1);
    neap_slots_destroy(&slots);
}

TEST(a_generation_passes_zero_without_giving_the_null_handle) {
    neap_slots slots;
    init_slots(&slots, NULL, 1, 0);
    neap_handle handle = neap_slots_add(&slots);
    slots.handles.entries[0].generation = handle.generation = UINT32_MAX;
    assert_true(neap_slots_remove(&slots, handle));
    assert_null(neap_slots_get(&slots, neap_handle_null()));
    assert_same_handle(neap_slots_add(&slots), ((neap_handle){0, 1}));
    neap_slots_destroy(&slots);
}

TEST(recycling_a_spent_slot_recycles_the_next_oldest_too) {
    neap_slots slots;
    init_slots(&slots, NULL, 3, NEAP_RECYCLE_OLDEST);
    wear_out(&slots, neap_slots_add(&slots), 0);
    neap_slots_add(&slots);
    neap_handle youngest = neap_slots_add(&slots);
    assert_int_equal(neap_slots_add(&slots).index, 1);
    assert_same_handle(neap_slots_oldest(&slots), youngest);
    assert_int_equal(neap_slots_stats(&slots).evictions, 2);
    assert_int_equal(neap_slots_stats(&slots).capacity, 2);
    neap_slots_destroy(&slots);
}

TEST(an_add_that_must_fail_recycles_nothing) {
    neap_slots slots;
    init_slots(&slots, NULL, 1, NEAP_RECYCLE_OLDEST);
    neap_handle last = wear_out(&slots, neap_slots_add(&slots), 0);
    assert_true(neap_handle_is_null(neap_slots_add(&slots)));
    assert_non_null(neap_slots_get(&slots, last));
    neap_slots_destroy(&slots);
}

// ---- Snapshots -------------------------------------------------------------------------------------------

TEST(a_snapshot_needs_the_same_layout_capacity_and_policy) {
    neap_slots from, others[4] = {0};
    init_slots(&from, NULL, 4, 0);
    init_slots(&others[0], NULL, 5, 0);
    init_slots(&others[1], NULL, 4, NEAP_RECYCLE_OLDEST);
    require_ok(neap_slots_init(&others[2], NEAP_LAYOUT(uint32_t), 4, NULL));
    neap_handle handle = neap_slots_add(&from);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_equal(neap_slots_copy(&others[i], &from), NEAP_BAD_ARGUMENT);
        assert_int_equal(neap_slots_copy(&from, &others[i]), NEAP_BAD_ARGUMENT);
        neap_slots_destroy(&others[i]);
    }
    assert_int_equal(neap_slots_copy(&from, &from), NEAP_OK);
    assert_non_null(neap_slots_get(&from, handle));
    neap_slots_destroy(&from);
}

// A digest of the handles that a seeded run of adds and removes is given.
static uint64_t play(neap_slots *slots, uint64_t seed) {
    uint64_t digest = 0;
    for (int step = 0; step < 50; step++) {
        neap_handle handle = neap_slots_add(slots);
        digest = (digest * 31 + handle.index) * 31 + handle.generation;
        for (neap_handle at = neap_handle_null(); neap_slots_next(slots, &at);)
            if (random_below(&seed, 20) == 0)
                neap_slots_remove(slots, at);
    }
    return digest;
}

TEST(after_a_rollback_the_same_calls_give_the_same_handles) {
    for (unsigned flags = 0; flags <= NEAP_RECYCLE_OLDEST; flags += NEAP_RECYCLE_OLDEST) {
        neap_slots world, saved;
        init_slots(&world, "world", 16, flags);
        init_slots(&saved, "saved", 16, flags);
        for (uint64_t seed = 0; seed < 50; seed++) {
            require_ok(neap_slots_copy(&saved, &world));
            uint64_t digest = play(&world, seed);
            assert_int_not_equal(play(&world, seed), digest);
            require_ok(neap_slots_copy(&world, &saved));
            assert_int_equal(play(&world, seed), digest);
        }
        assert_string_equal(neap_slots_probe(&saved).name, "saved");
        neap_slots_destroy(&world);
        neap_slots_destroy(&saved);
    }
}

// ---- Random operations beside a model --------------------------------------------------------------------

enum { CAPACITY = 24 };

typedef struct {
    struct {
        neap_handle handle;
        uint64_t *item, value;
    } live[CAPACITY]; // oldest first
    uint32_t count;
    neap_handle stale[64]; // the latest
    uint32_t removed;
} contents;

typedef struct {
    neap_slots slots, snapshot;
    contents now, saved;
    bool recycles;
    neap_stats stats;
    uint64_t seed;
} slots_model;

static void forget(contents *now, uint32_t age) {
    now->stale[now->removed++ % COUNT_OF(now->stale)] = now->live[age].handle;
    now->count--;
    memmove(now->live + age, now->live + age + 1, (now->count - age) * sizeof *now->live);
}

static void model_add(slots_model *model) {
    contents *now = &model->now;
    if (now->count == CAPACITY && !model->recycles) {
        assert_true(neap_handle_is_null(neap_slots_add(&model->slots)));
        model->stats.failures++;
        return;
    }
    if (now->count == CAPACITY) {
        forget(now, 0);
        model->stats.evictions++;
    }
    neap_handle handle = add_value(&model->slots, ++model->stats.allocs);
    now->live[now->count].handle = handle;
    now->live[now->count].item = neap_slots_get(&model->slots, handle);
    now->live[now->count++].value = model->stats.allocs;
}

static void model_step(slots_model *model) {
    contents *now = &model->now;
    uint32_t choice = random_below(&model->seed, 200);
    if (choice == 0) {
        neap_slots_reset(&model->slots);
        while (now->count > 0)
            forget(now, 0);
    } else if (choice < 4) {
        require_ok(neap_slots_copy(&model->snapshot, &model->slots));
        model->saved = *now;
    } else if (choice < 6) {
        require_ok(neap_slots_copy(&model->slots, &model->snapshot));
        *now = model->saved;
    } else if (choice < 85 && now->count > 0) {
        uint32_t age = random_below(&model->seed, now->count);
        assert_true(neap_slots_remove(&model->slots, now->live[age].handle));
        forget(now, age);
    } else {
        model_add(model);
    }
    model->stats.used = now->count;
    if (now->count > model->stats.peak)
        model->stats.peak = now->count;
}

static void assert_contents(const neap_slots *slots, const contents *now) {
    for (uint32_t i = 0; i < now->count; i++) {
        assert_ptr_equal(neap_slots_get(slots, now->live[i].handle), now->live[i].item);
        assert_int_equal(*now->live[i].item, now->live[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(now->stale); i++)
        assert_null(neap_slots_get(slots, now->stale[i]));
    uint32_t visited = 0;
    neap_handle at = neap_handle_null();
    for (void *item, *last = NULL; (item = neap_slots_next(slots, &at)); last = item, visited++)
        assert_true((uintptr_t)item > (uintptr_t)last && item == neap_slots_get(slots, at));
    assert_int_equal(visited, now->count);
    assert_int_equal(neap_slots_count(slots), now->count);
    assert_int_equal(neap_slots_is_full(slots), now->count == CAPACITY);
}

TEST(random_operations_match_a_list_in_order_of_age) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        slots_model model = {.recycles = seed % 2, .stats.capacity = CAPACITY, .seed = seed};
        init_slots(&model.slots, "live", CAPACITY, model.recycles ? NEAP_RECYCLE_OLDEST : 0);
        init_slots(&model.snapshot, "snapshot", CAPACITY, model.recycles ? NEAP_RECYCLE_OLDEST : 0);
        for (int step = 0; step < 3000; step++) {
            model_step(&model);
            assert_contents(&model.slots, &model.now);
            bool has_oldest = model.recycles && model.now.count > 0;
            assert_same_handle(neap_slots_oldest(&model.slots),
                               has_oldest ? model.now.live[0].handle : neap_handle_null());
            neap_stats stats = neap_slots_stats(&model.slots);
            model.stats.wanted = stats.wanted;
            assert_memory_equal(&stats, &model.stats, sizeof stats);
        }
        assert_true(model.stats.wanted > CAPACITY);
        neap_slots_destroy(&model.slots);
        neap_slots_destroy(&model.snapshot);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_are_the_same_on_every_platform),
        cmocka_unit_test(a_handle_misses_in_slots_of_another_name),
        cmocka_unit_test(only_a_handle_that_was_given_out_finds_an_item),
        cmocka_unit_test(a_slot_costs_8_bytes_and_16_with_recycling),
        cmocka_unit_test(any_item_may_be_removed_during_iteration),
        cmocka_unit_test(a_full_add_recycles_the_oldest_live_item),
        cmocka_unit_test(a_slot_retires_before_its_first_handle_could_come_round),
        cmocka_unit_test(reset_retires_a_spent_slot_and_keeps_the_peak),
        cmocka_unit_test(a_generation_passes_zero_without_giving_the_null_handle),
        cmocka_unit_test(recycling_a_spent_slot_recycles_the_next_oldest_too),
        cmocka_unit_test(an_add_that_must_fail_recycles_nothing),
        cmocka_unit_test(a_snapshot_needs_the_same_layout_capacity_and_policy),
        cmocka_unit_test(after_a_rollback_the_same_calls_give_the_same_handles),
        cmocka_unit_test(random_operations_match_a_list_in_order_of_age),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
