// A loaded container goes on exactly as the saved one does.
#include "saves/world.h"
#include "support/fixtures.h"

#include <neap/checks.h>

enum { CAPACITY = 300, STEPS = 1500 };

// Every handle that a run has been given, live or stale.
typedef struct {
    neap_handle given[2 * STEPS];
    uint32_t count;
    uint64_t seed;
} history;

// One random call. It adds only while the world holds fewer than `limit`.
static void step(world *it, history *past, uint64_t limit) {
    uint32_t choice = random_below(&past->seed, 1000), number = random_next(&past->seed);
    neap_handle some =
        past->count ? past->given[past->count - 1 - number % 400 % past->count] : neap_handle_null();
    neap_stats stats = world_stats(it);
    if (choice < 550 && (limit == UINT64_MAX || stats.used + 40 < limit))
        past->given[past->count++] = world_add(it, (int)number);
    else if (choice < 950)
        world_remove(it, some);
    else if (choice < 960 && world_get(it, some))
        world_remove(it, world_wear_out(it, some));
    else if (choice < 999)
        neap_table_swap(&it->table, 0, number % CAPACITY);
    else if (it->kind == TABLE)
        neap_table_reset(&it->table);
    else
        neap_slots_reset(&it->slots);
}

static void assert_alike(const world *a, const world *b, const history *past) {
    for (uint32_t i = 0; i < past->count; i++) {
        const void *in_a = world_get(a, past->given[i]), *in_b = world_get(b, past->given[i]);
        assert_true(in_a ? in_b && memcmp(in_a, in_b, a->item_size) == 0 : !in_b);
        assert_int_equal(neap_table_row_of(&a->table, past->given[i]),
                         neap_table_row_of(&b->table, past->given[i]));
    }
    save packed = save_of(a);
    assert_true(world_packs_as(b, packed) && world_is_valid(b));
    free(packed.bytes);
}

static void send_one(const world *from, world *to) {
    save packed = save_of(from);
    require_ok(world_unpack(to, packed.bytes, packed.size));
    free(packed.bytes);
}

static void send_entities(world *from, world *to) {
    from->kind = to->kind = SLOTS;
    send_one(from, to);
    from->kind = to->kind = KEYED;
}

// Components load before their entities, or after.
static void send_world(world *from, world *to, bool are_entities_first) {
    if (from->kind == KEYED && are_entities_first)
        send_entities(from, to);
    send_one(from, to);
    if (from->kind == KEYED && !are_entities_first)
        send_entities(from, to);
}

// Returns how many evictions the two had after the load.
static uint64_t replay(world_kind kind, neap_layout item, unsigned flags, uint32_t loaded_capacity,
                       uint64_t seed) {
    static history past, other;
    unsigned checks = NEAP_WITH_CHECKS ? NEAP_CHECK_OVERRUNS | NEAP_CHECK_FILL | NEAP_CHECK_FREES : 0;
    world saved, loaded;
    world_init(&saved, kind, item, CAPACITY,
               (neap_desc){.name = "saved", .flags = flags, .checks = seed & 1 ? checks : 0});
    world_init(&loaded, kind, item, loaded_capacity,
               (neap_desc){.seed = 9, .flags = flags, .checks = seed & 2 ? checks : 0});
    past = (history){.seed = seed};
    other = (history){.seed = ~seed};
    uint64_t limit = loaded_capacity == CAPACITY ? UINT64_MAX : CAPACITY;
    for (uint64_t i = 0; i < STEPS * (seed % 5) / 4; i++)
        step(&saved, &past, limit);
    for (uint64_t i = 0; i < STEPS * (seed % 3) / 2; i++)
        step(&loaded, &other, UINT64_MAX);
    send_world(&saved, &loaded, seed & 4);
    assert_alike(&saved, &loaded, &past);

    uint64_t saved_before = world_stats(&saved).evictions, loaded_before = world_stats(&loaded).evictions;
    other = past;
    for (size_t i = 0; i < STEPS; i++) {
        step(&saved, &past, limit);
        step(&loaded, &other, limit);
    }
    assert_memory_equal(past.given, other.given, sizeof past.given);
    assert_alike(&saved, &loaded, &past);
    uint64_t evictions = world_stats(&saved).evictions - saved_before;
    assert_int_equal(world_stats(&loaded).evictions - loaded_before, evictions);
    world_destroy(&saved);
    world_destroy(&loaded);
    return evictions;
}

TEST(the_same_calls_give_the_same_handles_rows_and_evictions) {
    const neap_layout items[] = {{4, 4}, {0, 1}, {12, 16}, {16, 8}, {23, 1}, {32, 4}, {33, 1}};
    for (world_kind kind = SLOTS; kind < KINDS; kind++) {
        uint64_t evictions = 0;
        for (uint64_t seed = 0; seed < 30; seed++) {
            replay(kind, items[seed % COUNT_OF(items)], 0, CAPACITY, seed);
            evictions += replay(kind, items[seed % COUNT_OF(items)], NEAP_RECYCLE_OLDEST, CAPACITY, seed);
        }
        assert_true(kind == KEYED || evictions > 0);
    }
}

TEST(a_larger_capacity_replays_alike_while_the_smaller_has_room) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (uint64_t seed = 0; seed < 10; seed++)
            replay(kind, neap_layout_of(8, 8), seed % 2 ? NEAP_RECYCLE_OLDEST : 0, 3 * CAPACITY, seed);
}

TEST(a_load_keeps_the_name_and_the_counts_and_gives_its_own_capacity) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (uint32_t capacity = 3; capacity < 10; capacity += 6) { // below the saved capacity, and above
            world saved, loaded;
            world_init(&saved, kind, neap_layout_of(4, 4), 5, (neap_desc){0});
            world_init(&loaded, kind, neap_layout_of(4, 4), capacity, (neap_desc){.name = "loaded"});
            world_add(&loaded, 0);
            for (int i = 0; i < 3; i++)
                world_add(&saved, i);
            send_world(&saved, &loaded, true);
            assert_stats(world_stats(&loaded), .capacity = capacity, .used = 3, .peak = 3, .allocs = 1,
                         .wanted = 3);
            assert_string_equal(kind == TABLE ? neap_table_probe(&loaded.table).name
                                              : neap_slots_probe(&loaded.slots).name,
                                "loaded");
            for (uint32_t i = 3; i <= capacity; i++)
                assert_int_equal(world_get(&loaded, world_add(&loaded, 0)) != NULL, i < capacity);
            world_destroy(&saved);
            world_destroy(&loaded);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_calls_give_the_same_handles_rows_and_evictions),
        cmocka_unit_test(a_larger_capacity_replays_alike_while_the_smaller_has_room),
        cmocka_unit_test(a_load_keeps_the_name_and_the_counts_and_gives_its_own_capacity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
