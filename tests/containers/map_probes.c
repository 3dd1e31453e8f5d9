// How much work a search is, counted in groups read and keys compared, for the keys that defeat weak hashes.
// Every map here is full, which is its worst.
#include <neap/map.h>

#include "strict_allocator.h"

// The index sees only a key's hash, so each kind of key stands here as its hashes.
NEAP_TYPED_MAP(hashes, uint64_t, char);

typedef uint64_t key_maker(uint64_t number, uint64_t option);

typedef struct {
    double groups, comparisons; // a search, on average
    size_t most_groups;
} effort;

// Searches for the keys numbered from `first`, as the map does.
static effort effort_of(const hashes *map, key_maker *make, uint64_t option, uint64_t first, size_t count) {
    effort total = {0};
    for (uint64_t number = first; number < first + count; number++) {
        const uint64_t key = make(number, option);
        neap_map_probe_ probe = neap_map_start_(&map->index_, hashes_hash_(key));
        bool is_found = false;
        do {
            for (unsigned place = 0; place < NEAP_MAP_PLACES_ && !is_found; place++) {
                if (map->index_.groups[probe.group].tags[place] != (uint8_t)probe.tag)
                    continue;
                total.comparisons++;
                is_found = map->entries[probe.group * NEAP_MAP_PLACES_ + place].key == key;
            }
        } while (!is_found && neap_map_go_on_(&map->index_, &probe));
        require(is_found == (hashes_get(map, key) != NULL));
        total.groups += (double)probe.steps + 1;
        total.most_groups = probe.steps >= total.most_groups ? probe.steps + 1 : total.most_groups;
    }
    return (effort){total.groups / (double)count, total.comparisons / (double)count, total.most_groups};
}

static void require_within(effort measured, effort limit, uint64_t option) {
    if (measured.groups > limit.groups || measured.comparisons > limit.comparisons ||
        measured.most_groups > limit.most_groups)
        fail_msg("option %llu: %.2f groups, %.2f comparisons, at most %u groups", (unsigned long long)option,
                 measured.groups, measured.comparisons, (unsigned)measured.most_groups);
}

static void fill(hashes *map, strict_source *source, key_maker *make, uint64_t option, size_t count) {
    hashes_init(map, strict_allocator(source));
    for (size_t number = 0; number < count; number++)
        require(hashes_put(map, make(number, option), 0));
    require(map->count == count && map->capacity == count);
}

// With random keys a miss reads 1.21 groups, and in the worst of 1,000 such maps 1.39.
static void require_short_searches(key_maker *make, uint64_t option) {
    for (size_t count = 13 << 8; count <= 13 << 11; count <<= 3) {
        strict_source source = {0};
        hashes map;
        fill(&map, &source, make, option, count);
        require_within(effort_of(&map, make, option, 0, count), (effort){1.2, 1.1, 20}, option);
        require_within(effort_of(&map, make, option, count, count), (effort){1.45, 0.3, 20}, option);
        hashes_destroy(&map);
    }
}

static uint64_t in_steps(uint64_t number, uint64_t step) {
    return UINT64_C(0x7F0000000000) + number * step;
}

TEST(sequential_keys_and_aligned_addresses_spread) {
    for (unsigned shift = 0; shift <= 48; shift++)
        require_short_searches(in_steps, (uint64_t)1 << shift);
    static const uint64_t strides[] = {3, 10, 24, 48, 144, 1000, 4160, 0x100000001, 832040};
    for (size_t i = 0; i < COUNT_OF(strides); i++)
        require_short_searches(in_steps, strides[i]);
}

// The number stands `at` that offset, in a path that is otherwise the same.
static uint64_t path_hash(uint64_t number, uint64_t at) {
    char path[] = "assets/levels/the_docks/props/crates/textures/diffuse/large/variant_000000000.png";
    for (uint64_t digit = at + 5; digit-- > at; number /= 10)
        path[digit] = (char)('0' + number % 10);
    return neap_hash_text(path);
}

TEST(texts_with_long_common_prefixes_or_suffixes_spread) {
    for (uint64_t at = 0; at <= 76; at += at < 68 ? 17 : 1)
        require_short_searches(path_hash, at);
}

static uint64_t cell_hash(uint64_t number, uint64_t is_by_field) {
    const uint32_t cell[3] = {(uint32_t)(number % 32), (uint32_t)(number / 32 % 32),
                              (uint32_t)(number / 1024)};
    return is_by_field ? neap_hash_combine(neap_hash_combine(cell[0], cell[1]), cell[2])
                       : neap_hash_bytes(cell, sizeof cell);
}

TEST(the_cells_of_a_grid_spread) {
    require_short_searches(cell_hash, false);
    require_short_searches(cell_hash, true);
}

TEST(endless_churn_in_a_full_map_needs_no_memory_and_leaves_no_trace) {
    enum { COUNT = 13 << 8, TURNOVERS = 100 };
    strict_source source = {0};
    hashes map;
    fill(&map, &source, in_steps, 1, COUNT);
    const unsigned requests = source.requests;
    uint64_t oldest = 0;
    for (int turnover = 0; turnover < TURNOVERS; turnover++) {
        for (int i = 0; i < COUNT; i++, oldest++)
            require(hashes_remove(&map, in_steps(oldest, 1)) &&
                    hashes_put(&map, in_steps(oldest + COUNT, 1), 0));
        require_within(effort_of(&map, in_steps, 1, oldest, COUNT), (effort){1.8, 1.1, 25}, oldest);
        require_within(effort_of(&map, in_steps, 1, oldest + COUNT, COUNT), (effort){3.5, 0.2, 30}, oldest);
    }
    assert_int_equal(source.requests, requests);

    for (uint64_t number = oldest; number < oldest + COUNT; number++)
        require(hashes_remove(&map, in_steps(number, 1)));
    assert_true(is_filled_with(map.index_.groups, (map.index_.last_group + 1) * sizeof(neap_map_group_), 0));
    hashes_destroy(&map);
}

// They come sorted by part of their hash, which makes some kinds of table take quadratic time.
TEST(keys_copied_from_a_larger_map_in_its_order_spread) {
    strict_source source = {0};
    hashes from, to;
    fill(&from, &source, in_steps, 1, 13 << 12);
    hashes_init(&to, strict_allocator(&source));
    size_t steps = 0;
    for (const hashes_entry *entry = NULL; (entry = hashes_next(&from, entry));) {
        require(hashes_put(&to, entry->key, 0));
        steps += effort_of(&to, in_steps, 1, entry->key - in_steps(0, 1), 1).most_groups;
    }
    assert_in_range(steps, from.count, from.count * 3 / 2);
    hashes_destroy(&from);
    hashes_destroy(&to);
}

TEST(a_group_is_searched_alike_with_and_without_simd) {
    static const uint8_t bytes[] = {0, 1, 2, 0x7F, 0x80, 0x81, 0xFE, 0xFF};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        const uint8_t tag = bytes[random_below(&seed, COUNT_OF(bytes))];
        neap_map_group_ group = {.passed_bits = tag};
        unsigned expected = 0;
        for (unsigned place = 0; place < NEAP_MAP_PLACES_; place++) {
            group.tags[place] = bytes[random_below(&seed, COUNT_OF(bytes))];
            expected |= (unsigned)(group.tags[place] == tag) << place;
        }
        require(neap_map_match_(&group, tag * 0x01010101U) == expected);
        require(neap_map_match_plainly_(&group, tag * 0x01010101U) == (expected | 1U << NEAP_MAP_PLACES_));
    }
}

TEST(a_hash_is_alike_with_and_without_wide_products) {
    const uint64_t factor = UINT64_C(0x9E3779B97F4A7C15);
    assert_true(neap_upper_product_(UINT64_MAX, UINT64_MAX) == UINT64_MAX - 1);
    assert_true(neap_upper_product_(factor, (uint64_t)1 << 40) == factor >> 24);
    for (uint64_t i = 0, value = 1; i < 20000; i++, value = value * factor + i)
        require(neap_hash_fold_(value) == ((value * factor) ^ neap_upper_product_(value, factor)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequential_keys_and_aligned_addresses_spread),
        cmocka_unit_test(texts_with_long_common_prefixes_or_suffixes_spread),
        cmocka_unit_test(the_cells_of_a_grid_spread),
        cmocka_unit_test(endless_churn_in_a_full_map_needs_no_memory_and_leaves_no_trace),
        cmocka_unit_test(keys_copied_from_a_larger_map_in_its_order_spread),
        cmocka_unit_test(a_group_is_searched_alike_with_and_without_simd),
        cmocka_unit_test(a_hash_is_alike_with_and_without_wide_products),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
