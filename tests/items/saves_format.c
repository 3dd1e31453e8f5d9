// The packed format, against the fixtures that docs/saves-format.md spells out, and against bad bytes.
#include "saves/world.h"
#include "support/fixtures.h"

static const neap_layout WORD = {4, 4};
static const uint32_t FIRST = 0x6005DF8BU; // the first generation under the name "fixture"

enum { COUNT_AT = 16, WATERMARK_AT = 20, RETIRED_AT = 24, FIRST_AT = 28, NEXT_FREE_AT = 32, OLDEST_AT = 36 };

static save read_fixture(world_kind kind) {
    static const char *const paths[] = {TEST_FOLDER "/saves/version1-slots.bin",
                                        TEST_FOLDER "/saves/version1-table.bin",
                                        TEST_FOLDER "/saves/version1-keyed.bin"};
    unsigned char bytes[200];
    FILE *file = fopen(paths[kind], "rb");
    require(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return save_from(bytes, size);
}

static unsigned flags_of_fixture(world_kind kind) {
    return kind == SLOTS ? NEAP_RECYCLE_OLDEST : 0;
}

// One that the fixture fits, under another name and in use.
static void init_used(world *it, world_kind kind, neap_layout item, uint32_t capacity, unsigned flags) {
    world_init(it, kind, item, capacity, (neap_desc){.name = "used", .seed = 3, .flags = flags});
    neap_handle first = world_add(it, 'x');
    for (int fill = 0; fill < 4; fill++)
        world_add(it, fill);
    world_remove(it, first);
}

static void assert_refused(world *it, const void *bytes, size_t size, neap_result expected) {
    save before = save_of(it), copy = save_from(bytes, size);
    neap_stats stats = world_stats(it);
    assert_int_equal(world_unpack(it, copy.bytes, size), expected);
    assert_true(world_packs_as(it, before) && world_is_valid(it));
    assert_true(world_stats(it).peak == stats.peak && world_stats(it).failures == stats.failures);
    free(before.bytes);
    free(copy.bytes);
}

static void put_u32(unsigned char *at, uint32_t number) {
    for (size_t i = 0; i < 4; i++)
        at[i] = (unsigned char)(number >> 8 * i);
}

static uint32_t u32_at(const unsigned char *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

TEST(the_writer_gives_the_fixtures_from_any_memory_and_capacity) {
    static unsigned char dirty[40000];
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (uint32_t capacity = 6; capacity < 700; capacity *= 10) {
            neap_desc desc = {
                .name = "fixture", .flags = flags_of_fixture(kind), .buffer = dirty, .size = sizeof dirty};
            memset(dirty, (int)capacity, sizeof dirty);
            world it;
            world_init(&it, kind, WORD, capacity, desc);
            neap_handle added[6];
            for (int i = 0; i < 6; i++)
                added[i] = world_add(&it, 'a' + i);
            world_remove(&it, added[1]);
            world_remove(&it, added[4]);
            world_remove(&it, added[0]);
            world_remove(&it, world_wear_out(&it, added[3]));
            world_add(&it, 'g');
            save fixture = read_fixture(kind);
            assert_true(world_packs_as(&it, fixture));
            free(fixture.bytes);
            world_destroy(&it);
        }
}

TEST(the_fixtures_load_from_any_address) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (size_t offset = 0; offset < 16; offset++) {
            unsigned char moved[200];
            save fixture = read_fixture(kind);
            world it;
            init_used(&it, kind, WORD, 6, flags_of_fixture(kind));
            require_ok(world_unpack(&it, memcpy(moved + offset, fixture.bytes, fixture.size), fixture.size));
            assert_memory_equal(world_get(&it, (neap_handle){0, FIRST + 2}), "gggg", 4);
            assert_memory_equal(world_get(&it, (neap_handle){5, FIRST}), "ffff", 4);
            assert_true(!world_get(&it, (neap_handle){0, FIRST}) && !world_get(&it, (neap_handle){1, FIRST}));
            assert_true(world_is_valid(&it) && world_stats(&it).used == 3);
            assert_int_equal(world_stats(&it).capacity, kind == KEYED ? 6 : 5);
            require_ok(world_pack(&it, moved + 15 - offset, fixture.size, NULL));
            assert_memory_equal(moved + 15 - offset, fixture.bytes, fixture.size);
            if (kind != KEYED) {
                assert_true(neap_handle_equal(world_add(&it, 0), (neap_handle){4, FIRST + 2}));
                assert_true(neap_handle_equal(world_add(&it, 0), (neap_handle){1, FIRST + 2}));
                neap_handle when_full = kind == SLOTS ? (neap_handle){2, FIRST + 2} : neap_handle_null();
                assert_true(neap_handle_equal(world_add(&it, 0), when_full));
            }
            free(fixture.bytes);
            world_destroy(&it);
        }
}

TEST(any_cut_or_flipped_bit_is_bad_data) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++) {
        world it;
        world_init(&it, kind, WORD, 50, (neap_desc){.flags = NEAP_RECYCLE_OLDEST});
        for (int i = 0; i < 50; i++) // three lines of the checksum
            world_add(&it, i);
        save whole = save_of(&it), longer = save_from(NULL, whole.size + 1);
        memcpy(memset(longer.bytes, 0, longer.size), whole.bytes, whole.size);
        world_add(&it, 'x');
        for (size_t size = 0; size <= longer.size; size += size + 1 == whole.size ? 2 : 1)
            assert_refused(&it, longer.bytes, size, NEAP_BAD_DATA);
        for (size_t bit = 0; bit < 8 * whole.size; bit++) {
            longer.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
            assert_refused(&it, longer.bytes, whole.size, NEAP_BAD_DATA);
            longer.bytes[bit / 8] = whole.bytes[bit / 8];
        }
        assert_int_equal(world_unpack(&it, NULL, whole.size), NEAP_BAD_DATA);
        free(whole.bytes);
        free(longer.bytes);
        world_destroy(&it);
    }
}

// What defeats plain sums of 64-bit words: their top bits cancel, and their order does not count.
TEST(changed_signs_exchanged_words_and_zeroed_blocks_are_bad_data) {
    enum { WORDS = 160, ITEMS_AT = 40 };
    world it;
    world_init(&it, SLOTS, neap_layout_of(8, 1), WORDS, (neap_desc){0});
    for (int i = 0; i < WORDS; i++) // the doubles 2.0, and then others
        memcpy(world_get(&it, world_add(&it, i)), "\0\0\0\0\0\0\0\x40", i < 120 ? 8 : 0);
    save whole = save_of(&it), changed = save_from(whole.bytes, whole.size);
    for (size_t a = 0; a < WORDS; a++)
        for (size_t b = a + 1; b < WORDS; b++)
            for (int damage = 0; damage < 2 + (b >= 120); damage++) {
                unsigned char *words =
                    (unsigned char *)memcpy(changed.bytes, whole.bytes, whole.size) + ITEMS_AT;
                if (damage == 0) {
                    words[8 * a + 7] ^= 0x80;
                    words[8 * b + 7] ^= 0x80;
                } else if (damage == 1) {
                    memset(words + 8 * a, 0, 8 * (b - a));
                } else {
                    memcpy(words + 8 * a, whole.bytes + ITEMS_AT + 8 * b, 8);
                    memcpy(words + 8 * b, whole.bytes + ITEMS_AT + 8 * a, 8);
                }
                assert_int_equal(world_unpack(&it, changed.bytes, changed.size), NEAP_BAD_DATA);
            }
    free(whole.bytes);
    free(changed.bytes);
    world_destroy(&it);
}

TEST(another_kind_item_size_or_policy_is_bad_data) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++) {
        save fixture = read_fixture(kind);
        for (world_kind other = SLOTS; other < KINDS; other++)
            for (size_t size = 3; size <= 5; size++)
                for (unsigned flags = 0; flags <= (other == KEYED ? 0U : NEAP_RECYCLE_OLDEST); flags++) {
                    world it;
                    init_used(&it, other, neap_layout_of(size, 4), 6, flags);
                    if (other != kind || size != 4 || flags != flags_of_fixture(kind))
                        assert_refused(&it, fixture.bytes, fixture.size, NEAP_BAD_DATA);
                    world_destroy(&it);
                }
        free(fixture.bytes);
    }
}

TEST(other_columns_with_the_same_sum_are_bad_data) {
    const neap_layout columns[][3] = {{{5, 1}}, {{1, 1}, {4, 4}}, {{2, 2}, {2, 2}, {1, 1}}};
    save fixture = read_fixture(TABLE);
    for (unsigned i = 0; i < 3; i++) {
        world it = {.kind = TABLE};
        require_ok(neap_table_init(&it.table, columns[i], i + 1, 6, NULL));
        assert_refused(&it, fixture.bytes, fixture.size, NEAP_BAD_DATA);
        world_destroy(&it);
    }
    free(fixture.bytes);
}

TEST(a_capacity_below_the_slots_ever_used_is_no_memory) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (uint32_t capacity = 1; capacity < 6; capacity++) {
            save fixture = read_fixture(kind);
            world it;
            init_used(&it, kind, WORD, capacity, flags_of_fixture(kind));
            assert_refused(&it, fixture.bytes, fixture.size, NEAP_NO_MEMORY);
            free(fixture.bytes);
            world_destroy(&it);
        }
}

TEST(broken_bookkeeping_with_the_right_checksum_is_bad_data) {
    enum { SLOTS_AT = 52, AGES_AT = 100, TABLE_AT = 71 };
    const struct {
        world_kind kind;
        uint32_t at, number;
    } cases[] = {
        {SLOTS, 0, 0x0202776E},              // version 2
        {SLOTS, RETIRED_AT, 0},              // fewer retired slots than there are
        {SLOTS, RETIRED_AT, UINT32_MAX - 1}, // fits the watermark, modulo 2^32
        {SLOTS, FIRST_AT, FIRST + 1},        // not a live generation
        {SLOTS, NEXT_FREE_AT, 1},            // leaves a free slot out
        {SLOTS, NEXT_FREE_AT, 0},            // a live slot
        {SLOTS, SLOTS_AT + 8, 4},            // the free stack is a ring
        {SLOTS, SLOTS_AT + 8, 7},            // ends past the watermark
        {SLOTS, SLOTS_AT + 32, 3},           // goes through the retired slot
        {SLOTS, SLOTS_AT + 12, FIRST - 1},   // holds a second one
        {SLOTS, OLDEST_AT, 5},               // leaves a live slot out
        {SLOTS, AGES_AT, 2},                 // the ages are a ring
        {SLOTS, AGES_AT + 8, 1},             // go through a free slot
        {TABLE, OLDEST_AT, 2},               // an oldest with no ages
        {TABLE, TABLE_AT, 1},                // two entries for one row
        {TABLE, TABLE_AT, 3},                // a row past the count
        {TABLE, TABLE_AT + 4, FIRST + 1},    // a row with no live entry
        {KEYED, WATERMARK_AT, 6},            // a keyed table has none
        {KEYED, TABLE_AT + 16, 2},           // one index twice
        {KEYED, TABLE_AT + 20, FIRST + 1},   // not a live generation
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save fixture = read_fixture(cases[i].kind);
        world it;
        init_used(&it, cases[i].kind, WORD, 8, flags_of_fixture(cases[i].kind));
        put_u32(fixture.bytes + cases[i].at, cases[i].number);
        seal(fixture);
        assert_refused(&it, fixture.bytes, fixture.size, NEAP_BAD_DATA);
        free(fixture.bytes);
        world_destroy(&it);
    }
}

// Large enough for lists of many stretches. An exchange of two links splits a ring off a list, or reorders
// rows.
static void craft_saves_of(world_kind kind, unsigned flags, uint32_t removals) {
    enum { CAPACITY = 600 };
    neap_handle added[CAPACITY];
    uint64_t seed = 5;
    unsigned accepted = 0, rounds = 400;
    world it;
    world_init(&it, kind, WORD, CAPACITY, (neap_desc){.flags = flags});
    for (size_t i = 0; i < CAPACITY; i++)
        added[i] = world_add(&it, 0);
    for (uint32_t i = 0; i < removals; i++)
        world_remove(&it, added[random_below(&seed, CAPACITY)]);
    save whole = save_of(&it), crafted = save_from(whole.bytes, whole.size);
    uint32_t numbers = kind == KEYED ? 2 * u32_at(whole.bytes + COUNT_AT) : (flags ? 3 : 2) * CAPACITY;
    for (unsigned round = 0; round < rounds; round++) {
        unsigned char *end =
            (unsigned char *)memcpy(crafted.bytes, whole.bytes, whole.size) + whole.size - 16;
        unsigned char *a = end - 4 * (size_t)(1 + random_below(&seed, numbers));
        unsigned char *b = end - 4 * (size_t)(1 + random_below(&seed, numbers));
        uint32_t was = u32_at(a);
        put_u32(a, u32_at(b));
        put_u32(b, round % 2 ? was : u32_at(b));
        seal(crafted);
        bool is_accepted = world_unpack(&it, crafted.bytes, crafted.size) == NEAP_OK;
        assert_true(world_is_valid(&it) && (is_accepted || world_packs_as(&it, whole)));
        accepted += is_accepted;
        require_ok(world_unpack(&it, whole.bytes, whole.size));
    }
    assert_in_range(accepted, 1, rounds - 1);
    free(whole.bytes);
    free(crafted.bytes);
    world_destroy(&it);
}

TEST(crafted_bytes_give_a_valid_container_or_change_nothing) {
    for (world_kind kind = SLOTS; kind < KINDS; kind++)
        for (unsigned flags = 0; flags <= NEAP_RECYCLE_OLDEST; flags++) {
            craft_saves_of(kind, flags, 0);
            craft_saves_of(kind, flags, 500);
        }
}

TEST(a_short_missing_or_overlapping_buffer_is_left_alone) {
    static unsigned char memory[10000];
    for (world_kind kind = SLOTS; kind <= TABLE; kind++) {
        world it;
        world_init(&it, kind, WORD, 2, (neap_desc){.buffer = memory + 1000, .size = 9000});
        unsigned char *item = world_get(&it, world_add(&it, 1));
        size_t written = 1, size = kind == SLOTS ? 68 : 85;
        memset(memory, 0xEE, 1000);
        assert_int_equal(world_pack(&it, memory, size - 1, &written), NEAP_NO_MEMORY);
        assert_int_equal(written, 0);
        assert_int_equal(world_pack(&it, NULL, size, NULL), NEAP_BAD_ARGUMENT);
        assert_int_equal(world_pack(&it, item - size + 1, size, NULL), NEAP_BAD_ARGUMENT);
        assert_int_equal(world_unpack(&it, item, size), NEAP_BAD_ARGUMENT);
        assert_true(is_filled_with(memory, 1000, 0xEE));
        require_ok(world_pack(&it, memory, 1000, &written));
        assert_true(written == size && is_filled_with(memory + size, 1000 - size, 0xEE));

        world_destroy(&it);
        assert_int_equal(neap_slots_packed_size(&it.slots) + neap_table_packed_size(&it.table), 0);
        assert_int_equal(world_pack(&it, memory, 1000, NULL), NEAP_BAD_ARGUMENT);
        assert_int_equal(world_unpack(&it, memory, size), NEAP_BAD_ARGUMENT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_writer_gives_the_fixtures_from_any_memory_and_capacity),
        cmocka_unit_test(the_fixtures_load_from_any_address),
        cmocka_unit_test(any_cut_or_flipped_bit_is_bad_data),
        cmocka_unit_test(changed_signs_exchanged_words_and_zeroed_blocks_are_bad_data),
        cmocka_unit_test(another_kind_item_size_or_policy_is_bad_data),
        cmocka_unit_test(other_columns_with_the_same_sum_are_bad_data),
        cmocka_unit_test(a_capacity_below_the_slots_ever_used_is_no_memory),
        cmocka_unit_test(broken_bookkeeping_with_the_right_checksum_is_bad_data),
        cmocka_unit_test(crafted_bytes_give_a_valid_container_or_change_nothing),
        cmocka_unit_test(a_short_missing_or_overlapping_buffer_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
