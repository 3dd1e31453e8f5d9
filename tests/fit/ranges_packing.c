// How well defragmenting packs 10,000 ranges, for each kind of size and each way of scattering them.
#include "support/test.h"

#include <neap/ranges.h>

enum { LIVE = 10000, MOST_MOVES = 256 };

typedef struct {
    uint64_t size, align;
} request;

typedef request request_source(void);

static neap_ranges ranges;
static neap_handle handles[2 * LIVE];
static uint64_t seed = 1;

static request equal(void) {
    return (request){4096, 256};
}

static request mixed(void) {
    uint32_t least = 16U << random_below(&seed, 12);
    return (request){least + random_below(&seed, least), 1};
}

// No range is small enough for what another leaves of a hole.
static request alike(void) {
    return (request){12 * (uint64_t)(2000 + random_below(&seed, 2000)), 12};
}

static request aligned_to_its_size(void) {
    uint64_t size = 256U << random_below(&seed, 10);
    return (request){size, size};
}

static request textures_and_buffers(void) {
    if (random_below(&seed, 8) == 0)
        return (request){4096 * (uint64_t)(1 + random_below(&seed, 64)), 65536};
    return (request){256 + mixed().size / 256 * 256, 256};
}

static request_source *const sources[] = {equal, mixed, alike, aligned_to_its_size, textures_and_buffers};

// Grows the ranges only as far as the requests need.
static uint64_t fill(request_source *source, uint32_t count) {
    uint64_t size = 0;
    require(neap_ranges_init_gpu(&ranges, size, count, NULL) == NEAP_OK);
    for (uint32_t i = 0; i < count; i++) {
        request next = source();
        while (neap_handle_is_null(handles[i] = neap_ranges_alloc(&ranges, next.size, next.align).handle))
            require(neap_ranges_grow(&ranges, size += next.size) == NEAP_OK);
    }
    return size;
}

static void churn(request_source *source) {
    for (uint32_t steps = 3 * LIVE; steps > 0; steps--) {
        neap_handle *handle = &handles[random_below(&seed, LIVE)];
        request next = source();
        neap_ranges_free(&ranges, *handle);
        *handle = neap_ranges_alloc(&ranges, next.size, next.align).handle;
    }
}

static bool keep_largest_hole(const neap_ranges_block *block, void *user) {
    uint64_t *largest = user;
    if (neap_handle_is_null(block->handle) && block->size > *largest)
        *largest = block->size;
    return true;
}

// The GPU is two frames behind.
static void assert_packs(void) {
    static neap_ranges_move moves[MOST_MOVES];
    neap_stats before = neap_ranges_stats(&ranges);
    uint64_t moved = 0, largest = 0;
    for (uint64_t frame = 2; !neap_ranges_defrag_is_done(&ranges); frame++) {
        require(frame < LIVE);
        uint32_t count = neap_ranges_defrag_plan(&ranges, 1 << 20, moves, MOST_MOVES);
        for (uint32_t i = 0; i < count; i++)
            moved += moves[i].size;
        require(neap_ranges_defrag_commit(&ranges, moves, count, frame));
        neap_ranges_release(&ranges, frame - 2);
    }
    neap_ranges_walk(&ranges, keep_largest_hole, &largest);
    uint64_t free_units = before.capacity - before.used;
    assert_in_range(largest, free_units - free_units / 20, free_units);
    assert_in_range(moved, 0, before.used);
    neap_stats after = neap_ranges_stats(&ranges);
    assert_memory_equal(&after, &before, sizeof before);
    assert_int_equal(neap_ranges_defrag_plan(&ranges, 1 << 20, moves, MOST_MOVES), 0);
    assert_true(neap_ranges_validate(&ranges));
}

static void assert_packs_after_frees(uint32_t freed_percent) {
    uint32_t count = LIVE * 100 / (100 - freed_percent);
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        fill(sources[source], count);
        for (uint32_t i = 0; i < count; i++)
            if (random_below(&seed, 100) < freed_percent)
                neap_ranges_free(&ranges, handles[i]);
        assert_packs();
        neap_ranges_destroy(&ranges);
    }
}

TEST(half_empty_ranges_are_packed) {
    assert_packs_after_frees(50);
}

TEST(nearly_full_ranges_are_packed) {
    assert_packs_after_frees(3);
}

TEST(ranges_are_packed_again_after_each_long_churn) {
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        uint64_t size = fill(sources[source], LIVE);
        require(neap_ranges_grow(&ranges, size + size / 10) == NEAP_OK);
        for (int round = 0; round < 3; round++) {
            churn(sources[source]);
            assert_packs();
        }
        neap_ranges_destroy(&ranges);
    }
}

static request small_then_large(void) {
    static bool is_small;
    is_small = !is_small;
    return (request){is_small ? 1024 : 4096, 16};
}

// The one hole that any range fits is at the top, or else in the middle.
TEST(ranges_that_are_larger_than_the_holes_between_them_are_packed) {
    for (int is_at_top = 0; is_at_top < 2; is_at_top++) {
        uint64_t size = fill(small_then_large, 2 * LIVE);
        for (uint32_t i = 0; i < 2 * LIVE; i += 2)
            neap_ranges_free(&ranges, handles[i]);
        if (is_at_top)
            require(neap_ranges_grow(&ranges, size + 4096) == NEAP_OK);
        else
            neap_ranges_free(&ranges, handles[LIVE + 1]);
        assert_packs();
        neap_ranges_destroy(&ranges);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_empty_ranges_are_packed),
        cmocka_unit_test(nearly_full_ranges_are_packed),
        cmocka_unit_test(ranges_are_packed_again_after_each_long_churn),
        cmocka_unit_test(ranges_that_are_larger_than_the_holes_between_them_are_packed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
