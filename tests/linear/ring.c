#include "support/test.h"

#include <neap/ring.h>
#include <string.h>

static void open_offsets(neap_ring *ring, uint64_t size) {
    assert_int_equal(neap_ring_init_offsets(ring, size, NULL), NEAP_OK);
}

// Allocates at the expected offset, and returns the ticket.
static uint64_t expect_at(neap_ring *ring, uint64_t size, uint64_t offset) {
    assert_int_equal(neap_ring_alloc_offset(ring, size, 1), offset);
    assert_true(neap_ring_validate(ring));
    return neap_ring_ticket(ring);
}

TEST(full_is_told_from_empty) {
    neap_ring ring;
    open_offsets(&ring, 100);
    uint64_t first = expect_at(&ring, 40, 0);
    expect_at(&ring, 60, 40);
    neap_ring_release(&ring, first);
    uint64_t last = expect_at(&ring, 40, 0);
    expect_at(&ring, 1, NEAP_NO_OFFSET);
    assert_int_equal(neap_ring_stats(&ring).used, 100);
    neap_ring_release(&ring, last);
    assert_int_equal(neap_ring_stats(&ring).used, 0);
    expect_at(&ring, 100, 0);
    neap_ring_destroy(&ring);
}

TEST(a_drained_ring_grants_its_whole_size_in_pieces_too) {
    neap_ring ring;
    open_offsets(&ring, 100);
    neap_ring_release(&ring, expect_at(&ring, 30, 0));
    for (uint64_t i = 0; i < 4; i++)
        expect_at(&ring, 25, 25 * i);
    neap_ring_destroy(&ring);
}

TEST(the_end_that_a_wrap_passed_over_is_free_with_the_block_before_it) {
    neap_ring ring;
    open_offsets(&ring, 100);
    uint64_t first = expect_at(&ring, 50, 0), second = expect_at(&ring, 10, 50);
    neap_ring_release(&ring, first);
    expect_at(&ring, 50, 0);
    assert_int_equal(neap_ring_stats(&ring).used, 60);
    neap_ring_release(&ring, second);
    expect_at(&ring, 50, 50);
    neap_ring_destroy(&ring);
}

TEST(a_ticket_seen_twice_late_or_never_given_does_nothing) {
    neap_ring ring;
    open_offsets(&ring, 100);
    uint64_t first = expect_at(&ring, 10, 0), second = expect_at(&ring, 20, 10);
    uint64_t third = expect_at(&ring, 30, 30);
    neap_ring_release(&ring, second);
    const uint64_t idle[] = {0, first, second, third + 1, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        neap_ring_release(&ring, idle[i]);
        assert_int_equal(neap_ring_stats(&ring).used, 30);
    }
    neap_ring_reset(&ring);
    expect_at(&ring, 100, 0);
    neap_ring_release(&ring, third);
    assert_int_equal(neap_ring_stats(&ring).used, 100);
    neap_ring_destroy(&ring);
}

TEST(wanted_is_what_the_worst_request_needed) {
    neap_ring ring;
    open_offsets(&ring, 100);
    uint64_t first = expect_at(&ring, 30, 0);
    expect_at(&ring, 50, 30);
    expect_at(&ring, 22, NEAP_NO_OFFSET);
    assert_int_equal(neap_ring_stats(&ring).wanted, 102);
    neap_ring_release(&ring, first);
    for (int attempt = 0; attempt < 3; attempt++)
        expect_at(&ring, 35, NEAP_NO_OFFSET); // 50 are free, as 30 and 20
    neap_stats stats = neap_ring_stats(&ring);
    assert_int_equal(stats.peak, 80);
    assert_int_equal(stats.wanted, 105);
    assert_int_equal(stats.failures, 4);
    neap_ring_destroy(&ring);
}

TEST(the_largest_ring_outlives_the_overflow_of_its_tickets) {
    neap_ring ring;
    assert_int_equal(neap_ring_init_offsets(&ring, 0, NULL), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_ring_init_offsets(&ring, (uint64_t)INT64_MAX + 1, NULL), NEAP_BAD_ARGUMENT);
    open_offsets(&ring, INT64_MAX);
    const uint64_t third = INT64_MAX / 3;
    uint64_t older = expect_at(&ring, third, 0), newer = expect_at(&ring, third, third);
    for (uint64_t i = 2; i < 20; i++) {
        uint64_t newest = expect_at(&ring, third, i % 3 * third);
        expect_at(&ring, 2, NEAP_NO_OFFSET);
        neap_ring_release(&ring, older);
        neap_ring_release(&ring, older - third);
        assert_int_equal(neap_ring_stats(&ring).used, 2 * third);
        older = newer;
        newer = newest;
    }
    assert_int_equal(neap_ring_alloc_offset(&ring, UINT64_MAX, 1), NEAP_NO_OFFSET);
    neap_ring_destroy(&ring);
}

TEST(each_kind_of_ring_refuses_the_other_kind_of_request) {
    neap_ring pointers, offsets;
    assert_int_equal(neap_ring_init(&pointers, &(neap_desc){.size = 4096}), NEAP_OK);
    open_offsets(&offsets, 4096);
    assert_non_null(neap_ring_alloc(&pointers, 8, 8));
    expect_at(&offsets, 8, 0);
    expect_at(&pointers, 8, NEAP_NO_OFFSET);
    assert_null(neap_ring_alloc(&offsets, 8, 8));
    neap_ring_destroy(&pointers);
    neap_ring_destroy(&offsets);
}

enum { SIZE = 1000, STEPS = 20000 };

// Every block ever granted, from where its padding starts. Those from `oldest` on are live.
typedef struct {
    struct {
        uint64_t from, to, ticket;
    } blocks[STEPS];
    size_t oldest, count;
    bool taken[SIZE];
    uint64_t base, used, peak;
} model;

// Where a block would start if it were put at `from`, found byte by byte.
static uint64_t model_fit(const model *it, uint64_t from, uint64_t size, uint64_t align) {
    uint64_t start = from;
    while ((it->base + start) % align != 0)
        start++;
    for (uint64_t i = from; i < start + size; i++)
        if (i >= SIZE || it->taken[i])
            return NEAP_NO_OFFSET;
    return start;
}

static void model_alloc(model *it, neap_ring *ring, uint64_t size, uint64_t align) {
    uint64_t from = it->used ? it->blocks[it->count - 1].to : 0;
    uint64_t start = model_fit(it, from, size, align);
    if (start == NEAP_NO_OFFSET)
        start = model_fit(it, from = 0, size, align);

    if (it->base)
        assert_int_equal((uintptr_t)neap_ring_alloc(ring, (size_t)size, (size_t)align),
                         start == NEAP_NO_OFFSET ? 0 : it->base + start);
    else
        assert_int_equal(neap_ring_alloc_offset(ring, size, align), start);
    if (start == NEAP_NO_OFFSET)
        return;
    it->blocks[it->count].from = from;
    it->blocks[it->count].to = start + size;
    it->blocks[it->count++].ticket = neap_ring_ticket(ring);
    memset(it->taken + from, true, (size_t)(start + size - from));
    it->used += start + size - from;
    it->peak = it->used > it->peak ? it->used : it->peak;
}

static void model_release(model *it, neap_ring *ring, size_t last) {
    neap_ring_release(ring, it->blocks[last].ticket);
    for (; it->oldest <= last; it->oldest++) {
        uint64_t from = it->blocks[it->oldest].from, to = it->blocks[it->oldest].to;
        memset(it->taken + from, false, (size_t)(to - from));
        it->used -= to - from;
    }
}

static void run_model(neap_ring *ring, const void *base) {
    static model it;
    memset(&it, 0, sizeof it);
    it.base = (uintptr_t)base;
    uint64_t seed = 1;
    for (int step = 0; step < STEPS; step++) {
        uint64_t align = base ? 1U << random_below(&seed, 8) : 1 + random_below(&seed, 24);
        uint32_t back = random_below(&seed, 12);
        if (back < it.count && random_below(&seed, 3) == 0)
            model_release(&it, ring, it.count - 1 - back);
        else
            model_alloc(&it, ring, 1 + random_below(&seed, random_below(&seed, 10) ? 150 : SIZE), align);
        assert_int_equal(neap_ring_stats(ring).used, it.used);
        assert_int_equal(neap_ring_stats(ring).peak, it.peak);
        assert_true(neap_ring_validate(ring));
    }
    assert_int_equal(neap_ring_stats(ring).allocs, it.count);
    assert_in_range(neap_ring_stats(ring).failures, STEPS / 100, STEPS / 2);
    neap_ring_destroy(ring);
}

TEST(it_grants_exactly_what_a_map_of_its_bytes_allows) {
    static alignas(64) unsigned char buffer[SIZE + 3];
    neap_ring ring;
    assert_int_equal(neap_ring_init(&ring, &(neap_desc){.buffer = buffer + 3, .size = SIZE}), NEAP_OK);
    run_model(&ring, buffer + 3);
    open_offsets(&ring, SIZE);
    run_model(&ring, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_is_told_from_empty),
        cmocka_unit_test(a_drained_ring_grants_its_whole_size_in_pieces_too),
        cmocka_unit_test(the_end_that_a_wrap_passed_over_is_free_with_the_block_before_it),
        cmocka_unit_test(a_ticket_seen_twice_late_or_never_given_does_nothing),
        cmocka_unit_test(wanted_is_what_the_worst_request_needed),
        cmocka_unit_test(the_largest_ring_outlives_the_overflow_of_its_tickets),
        cmocka_unit_test(each_kind_of_ring_refuses_the_other_kind_of_request),
        cmocka_unit_test(it_grants_exactly_what_a_map_of_its_bytes_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
