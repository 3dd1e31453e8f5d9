// Random calls on ranges that are mostly near full, against a sorted list of the live ones.
#include "support/test.h"

#include <neap/ranges.h>
#include <string.h>

enum { MOST_RANGES = 300 };

typedef struct {
    neap_ranges ranges;
    neap_ranges_block live[MOST_RANGES];
    uint32_t count, capacity, visited;
    uint64_t size, largest_size, seed, refusals;
} model;

// The hole before the range at `index`, or after the last.
static uint64_t hole_start(const model *it, uint32_t index) {
    return index == 0 ? 0 : it->live[index - 1].offset + it->live[index - 1].size;
}

static uint64_t hole_size(const model *it, uint32_t index) {
    return (index == it->count ? it->size : it->live[index].offset) - hole_start(it, index);
}

static uint64_t largest_hole(const model *it) {
    uint64_t largest = 0;
    for (uint32_t i = 0; i <= it->count; i++)
        largest = hole_size(it, i) > largest ? hole_size(it, i) : largest;
    return largest;
}

static uint64_t random_size(model *it) {
    uint64_t bits = (uint64_t)random_next(&it->seed) << 32;
    bits |= random_next(&it->seed);
    return 1 + bits % (1 + (it->largest_size >> random_below(&it->seed, 10)));
}

static uint64_t random_align(model *it) {
    static const uint64_t aligns[] = {1, 1, 3, 12, 16, 256};
    uint32_t choice = random_below(&it->seed, COUNT_OF(aligns) + 1);
    return choice < COUNT_OF(aligns) ? aligns[choice] : random_size(it);
}

static neap_range take(model *it, uint64_t size, uint64_t align) {
    neap_range range = neap_ranges_alloc(&it->ranges, size, align);
    if (neap_handle_is_null(range.handle)) {
        require(range.offset == NEAP_NO_OFFSET);
        require(it->count == it->capacity || largest_hole(it) < size + align + (size + align + 7) / 8);
        it->refusals++;
        return range;
    }
    uint32_t index = 0;
    while (index < it->count && it->live[index].offset < range.offset)
        index++;
    require(it->count < it->capacity && range.offset % align == 0 && range.offset >= hole_start(it, index));
    require(range.offset - hole_start(it, index) + size <= hole_size(it, index));
    memmove(&it->live[index + 1], &it->live[index], (it->count++ - index) * sizeof *it->live);
    it->live[index] = (neap_ranges_block){range.offset, size, range.handle};
    return range;
}

static void give(model *it, uint32_t index) {
    require(neap_ranges_free(&it->ranges, it->live[index].handle));
    require(!neap_ranges_free(&it->ranges, it->live[index].handle));
    memmove(&it->live[index], &it->live[index + 1], (--it->count - index) * sizeof *it->live);
}

static void step_have_again(model *it, uint32_t index) {
    neap_ranges_block freed = it->live[index];
    uint64_t align = random_align(it);
    give(it, index);
    require(take(it, freed.size, freed.offset % align == 0 ? align : 1).offset != NEAP_NO_OFFSET);
}

static void step_resize(model *it, uint32_t index) {
    neap_ranges_block *range = &it->live[index];
    uint64_t size = random_size(it);
    bool fits = size <= range->size + hole_size(it, index + 1);
    require(neap_ranges_resize(&it->ranges, range->handle, size) == fits);
    range->size = fits ? size : range->size;
    it->refusals += !fits;
    require(neap_ranges_get(&it->ranges, range->handle, &size) == range->offset && size == range->size);
}

static void step(model *it, bool is_filling) {
    uint32_t choice = random_below(&it->seed, 10), index = random_below(&it->seed, it->count);
    if (it->count == 0 || choice < (is_filling ? 6 : 3))
        take(it, random_size(it), random_align(it));
    else if (choice == 8)
        step_resize(it, index);
    else if (choice == 9)
        step_have_again(it, index);
    else
        give(it, index);
}

static bool compare_block(const neap_ranges_block *block, void *user) {
    model *it = user;
    neap_ranges_block expected = {hole_start(it, it->visited), hole_size(it, it->visited), {0, 0}};
    if (!neap_handle_is_null(block->handle))
        expected = it->live[it->visited++];
    assert_memory_equal(block, &expected, sizeof expected);
    return true;
}

static void assert_matches(model *it) {
    require(neap_ranges_validate(&it->ranges));
    it->visited = 0;
    require(neap_ranges_walk(&it->ranges, compare_block, it));
    assert_int_equal(it->visited, it->count);
    assert_int_equal(neap_ranges_count(&it->ranges), it->count);
    uint64_t used = 0;
    for (uint32_t i = 0; i < it->count; i++)
        used += it->live[i].size;
    assert_int_equal(neap_ranges_stats(&it->ranges).used, used);
    assert_int_equal(neap_ranges_stats(&it->ranges).failures, it->refusals);
}

static void assert_largest_request_is_exact(model *it) {
    uint64_t largest = neap_ranges_largest_request(&it->ranges), hole = largest_hole(it);
    require(it->count == it->capacity ? largest == 0 : largest >= hole - hole / 8);
    require(neap_ranges_alloc(&it->ranges, largest + 1, 1).offset == NEAP_NO_OFFSET);
    it->refusals++;
    require(largest == 0 || neap_ranges_free(&it->ranges, neap_ranges_alloc(&it->ranges, largest, 1).handle));
}

static void grow_by_a_half(model *it) {
    it->size += it->size / 2;
    it->capacity += it->capacity / 2;
    assert_int_equal(neap_ranges_grow(&it->ranges, it->size), NEAP_OK);
    assert_int_equal(neap_ranges_reserve(&it->ranges, it->capacity), NEAP_OK);
}

static void run_model(uint64_t size, uint64_t largest_size) {
    model it = {.capacity = MOST_RANGES / 3 * 2, .size = size, .largest_size = largest_size, .seed = size};
    require(neap_ranges_init(&it.ranges, size, it.capacity, NULL) == NEAP_OK);
    for (unsigned i = 0; i < 30000; i++) {
        step(&it, i / 2000 % 2 == 0);
        if (i == 13900)
            grow_by_a_half(&it);
        if (i % 50 == 0) {
            assert_matches(&it);
            assert_largest_request_is_exact(&it);
        }
    }
    while (it.count > 0)
        give(&it, 0);
    assert_int_equal(neap_ranges_largest_request(&it.ranges), it.size);
    assert_matches(&it);
    neap_ranges_destroy(&it.ranges);
}

TEST(ranges_of_a_few_units_follow_the_model) {
    run_model(400, 40);
}

TEST(ranges_that_run_out_of_units_follow_the_model) {
    run_model(1 << 20, 1 << 16);
}

TEST(ranges_that_run_out_of_capacity_follow_the_model) {
    run_model(1 << 30, 1 << 16);
}

TEST(ranges_of_nearly_all_64_bits_follow_the_model) {
    run_model(UINT64_MAX / 3 * 2 - 2, UINT64_MAX / 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_of_a_few_units_follow_the_model),
        cmocka_unit_test(ranges_that_run_out_of_units_follow_the_model),
        cmocka_unit_test(ranges_that_run_out_of_capacity_follow_the_model),
        cmocka_unit_test(ranges_of_nearly_all_64_bits_follow_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
