#include <neap/map.h>

#include "strict_allocator.h"

// Keys that share a few hashes fill their groups, and so take the paths that good hashes seldom do.
static uint32_t hash_count;
static uint64_t poor_hash(uint32_t key) {
    return key % hash_count;
}
static bool same_number(uint32_t a, uint32_t b) {
    return a == b;
}
NEAP_TYPED_MAP_WITH_HASH(numbers, uint32_t, uint32_t, poor_hash, same_number);

enum { KEYS = 500 };

typedef struct {
    uint32_t values[KEYS]; // 0 for a key that is absent
    size_t count;
} model;

static void require_same_entries(const numbers *map, const model *expected) {
    size_t seen = 0, filled = 0;
    for (const numbers_entry *entry = NULL; (entry = numbers_next(map, entry)); seen++)
        require(entry->key < KEYS && entry->value != 0 && entry->value == expected->values[entry->key]);
    for (size_t place = 0; place < map->places; place++)
        filled += !is_filled_with(&map->entries[place], sizeof(numbers_entry), 0);
    require(seen == expected->count && filled == seen && numbers_validate(map));
}

static void step(numbers *map, model *expected, const strict_source *source, uint64_t *seed,
                 bool is_filling) {
    const numbers before = *map;
    const unsigned requests = source->requests;
    const uint32_t key = random_below(seed, KEYS), value = random_next(seed) | 1,
                   call = random_below(seed, 1000);
    const uint32_t old_value = expected->values[key], *found = numbers_get(map, key);
    require(old_value != 0 ? found && *found == old_value : !found);

    bool is_granted = true;
    if (call == 0) {
        numbers_reset(map);
        *expected = (model){{0}, 0};
    } else if (call < 4) {
        const size_t wanted = map->count + key / 8;
        is_granted = numbers_reserve(map, wanted);
        require(!is_granted || map->capacity >= wanted);
    } else if (call < (is_filling ? 100U : 800U)) {
        require(numbers_remove(map, key) == (found != NULL));
        expected->values[key] = 0;
        expected->count -= found != NULL;
    } else {
        uint32_t *place = call % 2 ? numbers_put(map, key, value) : numbers_get_or_add(map, key);
        if ((is_granted = place != NULL)) {
            require(*place == (call % 2 ? value : old_value));
            *place = expected->values[key] = value;
            expected->count += !found;
        }
        require(source->requests - requests == (!found && before.count == before.capacity));
    }
    require(is_granted == (source->requests == requests || source->requests != source->fail_at));
    require(is_granted || memcmp(&before, map, sizeof before) == 0);
    require(map->count == expected->count);
    if (source->requests != requests || call % 64 == 0)
        require_same_entries(map, expected);
}

// Returns how many requests it made.
static unsigned follow_model(unsigned steps, unsigned fail_at, uint64_t seed) {
    strict_source source = {.fail_at = fail_at};
    model expected = {{0}, 0};
    numbers map;
    numbers_init(&map, strict_allocator(&source));
    for (unsigned i = 0; i < steps; i++)
        step(&map, &expected, &source, &seed, i / 2000 % 2 == 0);
    numbers_destroy(&map);
    assert_int_equal(source.live_count, 0);
    return source.requests;
}

TEST(it_follows_a_model_with_good_hashes_and_bad) {
    static const uint32_t hash_counts[] = {KEYS, 40, 7, 1};
    for (size_t i = 0; i < COUNT_OF(hash_counts); i++) {
        hash_count = hash_counts[i];
        for (uint64_t seed = 1; seed <= 8; seed++)
            assert_true(follow_model(6000, 0, seed) >= 2);
    }
}

TEST(a_refusal_of_any_request_leaves_it_whole) {
    hash_count = 40;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        unsigned fail_at = 1;
        while (follow_model(2000, fail_at, seed) >= fail_at)
            fail_at++;
        assert_true(fail_at > 2);
    }
}

NEAP_TYPED_MAP(squares, int64_t, int64_t);

TEST(a_loop_may_remove_as_it_goes_and_no_other_entry_moves) {
    strict_source source = {0};
    squares map;
    squares_init(&map, strict_allocator(&source));
    for (int64_t i = -500; i < 500; i++)
        require(squares_put(&map, i, i * i));
    const int64_t *kept = squares_get(&map, 300);
    size_t visits = 0;
    for (const squares_entry *entry = NULL; (entry = squares_next(&map, entry)); visits++)
        if (entry->key % 3 != 0)
            require(squares_remove(&map, entry->key));
    assert_true(visits == 1000 && map.count == 333 && squares_get(&map, 300) == kept);
    for (int64_t i = -500; i < 500; i++)
        require(i % 3 != 0 ? !squares_get(&map, i) : *squares_get(&map, i) == i * i);
    squares_destroy(&map);
}

// Every platform's build runs this.
TEST(the_order_of_entries_is_the_same_everywhere) {
    strict_source source = {0};
    squares map;
    squares_init(&map, strict_allocator(&source));
    for (int64_t i = 0; i < 1000; i++)
        require(squares_put(
            &map, (int64_t)(neap_hash_bytes("a text of some thirty characters", (size_t)i % 32) / 2) - i, i));
    uint32_t digest = 0;
    for (const squares_entry *entry = NULL; (entry = squares_next(&map, entry));)
        digest = digest * 31 + (uint32_t)entry->value;
    assert_int_equal(digest, 0x5882C0E0);
    squares_destroy(&map);
}

TEST(sizes_that_overflow_are_refused_and_a_changed_key_does_no_harm) {
    strict_source source = {0};
    squares map;
    squares_init(&map, strict_allocator(&source));
    require(squares_put(&map, 2, 4) && squares_put(&map, 3, 9));
    for (size_t count = SIZE_MAX; count > 64 * MIB; count /= 2)
        assert_false(squares_reserve(&map, count) || squares_reserve(&map, count / 2 + 2));
    assert_true(map.capacity == 26 && squares_validate(&map));

    squares_next(&map, NULL)->key = 4;
    assert_false(squares_validate(&map));
    assert_true(squares_reserve(&map, 100) && map.count == 2);
    squares_destroy(&map);
}

NEAP_TYPED_MAP_BY_TEXT(ages, int);

TEST(texts_are_equal_by_their_characters) {
    strict_source source = {0};
    ages map;
    ages_init(&map, strict_allocator(&source));
    static const char first[] = "ada";
    char again[] = "ada";
    require(ages_put(&map, first, 1) && ages_put(&map, "", 2) && ages_put(&map, "adam", 3));
    require(ages_put(&map, again, 4));
    again[2] = 'x'; // the map has kept the first pointer
    assert_true(map.count == 3 && *ages_get(&map, "") == 2);
    assert_true(*ages_get(&map, first) == 4 && !ages_get(&map, "ad"));
    assert_true(ages_remove(&map, "ada") && !ages_get(&map, first) && *ages_get(&map, "adam") == 3);
    ages_destroy(&map);
}

typedef struct {
    uint8_t layer;
    uint64_t id;
} padded;

static uint64_t hash_padded(padded key) {
    return neap_hash_combine(key.layer, key.id);
}
static bool same_padded(padded a, padded b) {
    return a.layer == b.layer && a.id == b.id;
}

typedef struct {
    alignas(128) int value;
} wide;

NEAP_TYPED_MAP_WITH_HASH(by_padded, padded, wide, hash_padded, same_padded);

TEST(padding_is_no_part_of_a_key_and_values_keep_their_alignment) {
    strict_source source = {0};
    by_padded map;
    by_padded_init(&map, strict_allocator(&source));
    for (int i = 0; i < 200; i++) {
        padded key;
        memset(&key, i, sizeof key);
        key.layer = (uint8_t)(i % 5), key.id = (uint64_t)(i % 8);
        wide *total = by_padded_get_or_add(&map, key);
        require(total && neap_is_aligned(total, 128));
        total->value++;
    }
    assert_true(map.count == 40 && by_padded_get(&map, (padded){4, 7})->value == 5);
    by_padded_destroy(&map);
}

TEST(every_byte_and_the_size_count_in_a_hash) {
    unsigned char bytes[41] = {0};
    for (size_t size = 1; size < sizeof bytes; size++) {
        const uint64_t hash = neap_hash_bytes(bytes + 1, size);
        require(hash != neap_hash_bytes(bytes + 1, size - 1));
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = 0x80;
            require((neap_hash_bytes(bytes + 1, size) != hash) == (i >= 1 && i <= size));
            bytes[i] = 0;
        }
    }
    assert_true(neap_hash_text("") == neap_hash_bytes(NULL, 0));
    assert_true(neap_hash_combine(1, 2) != neap_hash_combine(2, 1));
}

TEST(a_zeroed_or_destroyed_one_refuses_all) {
    strict_source source = {0};
    squares map = {0};
    for (int round = 0; round < 2; round++) {
        assert_false(squares_put(&map, 1, 1) || squares_get_or_add(&map, 1) || squares_reserve(&map, 1));
        assert_false(squares_get(&map, 1) || squares_remove(&map, 1));
        squares_reset(&map);
        squares_destroy(&map);
        squares_init(&map, strict_allocator(&source));
        assert_non_null(squares_put(&map, 1, 1));
        squares_destroy(&map);
    }
    assert_int_equal(source.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_a_model_with_good_hashes_and_bad),
        cmocka_unit_test(a_refusal_of_any_request_leaves_it_whole),
        cmocka_unit_test(a_loop_may_remove_as_it_goes_and_no_other_entry_moves),
        cmocka_unit_test(the_order_of_entries_is_the_same_everywhere),
        cmocka_unit_test(sizes_that_overflow_are_refused_and_a_changed_key_does_no_harm),
        cmocka_unit_test(texts_are_equal_by_their_characters),
        cmocka_unit_test(padding_is_no_part_of_a_key_and_values_keep_their_alignment),
        cmocka_unit_test(every_byte_and_the_size_count_in_a_hash),
        cmocka_unit_test(a_zeroed_or_destroyed_one_refuses_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
