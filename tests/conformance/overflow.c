// A full budget: the fallback, the handler that makes room, the soft limit, and `owns`.
#include "conformance/fixture.h"
#include "support/counted.h"

#include <string.h>

enum { BLOCK = 4000, EXTRA = 10 };

static counted_source fallback;

static void open_with_fallback(fixture *it, source where) {
    only_if(has(OVERFLOWS));
    fallback = (counted_source){0};
    fixture_prepare(it, where);
    it->desc.fallback = counted(&fallback);
    assert_int_equal(subject.init(it->self, &it->desc), NEAP_OK);
}

// Returns the first block from the fallback.
static grant fill_up(fixture *it) {
    for (size_t before = fallback.blocks;;) {
        grant block = must_alloc(it, BLOCK, 16);
        if (fallback.blocks != before)
            return block;
    }
}

static uint64_t amount_of_block(void) {
    return has(HOLDS_ITEMS) ? 1 : BLOCK;
}

TEST(what_does_not_fit_comes_from_the_fallback_and_is_counted) {
    for (source where = 0; where < SOURCE_COUNT; where++) {
        fixture it;
        open_with_fallback(&it, where);
        grant blocks[EXTRA] = {fill_up(&it)};
        neap_stats full = stats_of(&it);
        assert_true(full.used + 4 * amount_of_block() > full.capacity);
        for (unsigned i = 0; i < EXTRA; i++) {
            size_t align = has(HOLDS_ITEMS) ? ITEM_ALIGN : (size_t)1 << (2 * i);
            blocks[i] = i ? must_alloc(&it, BLOCK + 32, align) : blocks[0];
            assert_true(neap_is_aligned(blocks[i].address, align));
            assert_true(subject.owns(it.self, blocks[i].address + blocks[i].size - 1));
            stamp(blocks[i], i);
        }
        for (unsigned i = 0; i < EXTRA; i++)
            assert_stamped(&it, blocks[i], i);
        neap_stats stats = stats_of(&it);
        assert_int_equal(stats.overflows, EXTRA);
        assert_int_equal(stats.allocs, full.allocs + EXTRA - 1);
        assert_int_equal(stats.used, full.used);
        assert_int_equal(stats.overflow_used, has(HOLDS_ITEMS) ? EXTRA : EXTRA * (BLOCK + 32) - 32);
        assert_true(stats.wanted >= stats.used + stats.overflow_used);
        assert_int_equal(stats.failures + it.refusals, 0);
        fixture_close(&it);
        assert_int_equal(fallback.blocks, 0);
    }
}

TEST(free_and_reset_give_the_fallback_its_blocks_back) {
    fixture it;
    open_with_fallback(&it, ON_PAGES);
    grant first = fill_up(&it), second = fill_up(&it);
    if (subject.free) {
        subject.free(it.self, first);
        assert_int_equal(fallback.blocks, 1);
        assert_false(subject.owns(it.self, first.address));
    }
    subject.reset(it.self);
    assert_int_equal(fallback.blocks, 0);
    assert_false(subject.owns(it.self, second.address));
    assert_int_equal(stats_of(&it).overflow_used, 0);
    assert_int_equal(stats_of(&it).overflow_peak, 2 * amount_of_block());
    must_alloc(&it, BLOCK, 16);
    assert_int_equal(fallback.blocks, 0);
    fixture_close(&it);
}

TEST(a_block_keeps_its_bytes_as_it_moves_to_the_fallback_and_within_it) {
    only_if(subject.resize);
    fixture it;
    open_with_fallback(&it, ON_PAGES);
    grant block = must_alloc(&it, BLOCK, 16);
    stamp(block, 7);
    const size_t sizes[] = {2 * SUBJECT_BYTES, 3 * SUBJECT_BYTES, 2 * SUBJECT_BYTES};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        require(subject.resize(it.self, &block, sizes[i], (size_t)64 << i));
        assert_true(neap_is_aligned(block.address, (size_t)64 << i));
        block.size = BLOCK;
        assert_stamped(&it, block, 7);
        block.size = sizes[i];
        assert_int_equal(fallback.blocks, 1);
        assert_int_equal(stats_of(&it).overflow_used, sizes[i]);
    }
    fallback.most_blocks = 1;
    assert_false(
        subject.resize(it.self, &(grant){.address = block.address, .size = block.size}, 4 << 20, 16));
    require(subject.resize(it.self, &block, BLOCK, 16));
    block.size = BLOCK;
    assert_stamped(&it, block, 7);
    assert_int_equal(fallback.blocks, subject.free ? 0 : 1); // a heap takes it home
    fixture_close(&it);
}

TEST(what_the_fallback_refuses_is_a_refusal) {
    fixture it;
    open_with_fallback(&it, ON_PAGES);
    fill_up(&it);
    fallback.most_blocks = 1;
    grant block;
    assert_false(try_alloc(&it, BLOCK, 16, &block));
    assert_int_equal(it.refusals, 1);
    assert_int_equal(stats_of(&it).failures, 1);
    assert_int_equal(stats_of(&it).overflows, 1);
    fallback.most_blocks = 0;
    for (size_t less = 0; !has(HOLDS_ITEMS) && less < 200; less++) {
        assert_false(try_alloc(&it, SIZE_MAX - less, 64, &block));
        assert_false(try_alloc(&it, BLOCK, 3 * less, &block));
    }
    assert_int_equal(fallback.calls, 2);
    fixture_close(&it);
}

TEST(a_refusal_on_purpose_asks_no_fallback) {
    only_if(has(OVERFLOWS) && NEAP_WITH_CHECKS);
    fixture it;
    fallback = (counted_source){0};
    fixture_prepare(&it, ON_PAGES);
    it.desc.fallback = counted(&fallback);
    it.desc.fail_at = 1;
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    assert_false(try_alloc(&it, BLOCK, 16, &(grant){0}));
    assert_int_equal(fallback.calls, 0);
    fixture_close(&it);
}

static unsigned heard;

// It makes none at first, then all, and then gives up.
static bool make_room(const neap_refusal *request, void *user) {
    fixture *it = user;
    assert_int_equal(request->size, has(HOLDS_ITEMS) ? ITEM_SIZE : BLOCK);
    assert_int_equal(stats_of(it).failures, 0);
    if (++heard == 2)
        subject.reset(it->self);
    return heard <= 2;
}

TEST(a_handler_may_make_room_before_the_fallback_is_asked) {
    only_if(has(OVERFLOWS));
    fixture it;
    heard = 0;
    fallback = (counted_source){0};
    fixture_prepare(&it, ON_PAGES);
    it.desc.fallback = counted(&fallback);
    it.desc.make_room = make_room;
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    while (heard == 0)
        must_alloc(&it, BLOCK, 16);
    assert_int_equal(heard, 2);
    assert_int_equal(fallback.calls, 0);
    assert_int_equal(stats_of(&it).wanted, stats_of(&it).peak);
    fill_up(&it);
    assert_int_equal(heard, 3);
    if (!has(HOLDS_ITEMS))
        must_alloc(&it, 2 * SUBJECT_BYTES, 16); // for which no room can be made
    assert_int_equal(heard, 3);
    assert_int_equal(it.refusals, 0);
    fixture_close(&it);
}

static void hear_soft_limit(const neap_refusal *request, void *user) {
    assert_true(request->size != 0 && stats_of(user).used != 0);
    heard++;
}

TEST(the_soft_limit_tells_of_each_request_that_passes_it_and_refuses_none) {
    only_if(has(OVERFLOWS));
    fixture it;
    heard = 0;
    fixture_prepare(&it, ON_PAGES);
    it.desc.soft_limit = has(HOLDS_ITEMS) ? 1000 : 50000;
    it.desc.on_soft_limit = hear_soft_limit;
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    for (unsigned round = 0; round < 3; round++) {
        for (uint64_t used = 0; used < it.desc.soft_limit * 3 / 2;) {
            must_alloc(&it, 100, 16);
            used = stats_of(&it).used;
            if (!has(CACHES_BLOCKS) || used > it.desc.soft_limit || used < it.desc.soft_limit * 3 / 4)
                assert_int_equal(heard, round + (used > it.desc.soft_limit));
        }
        subject.reset(it.self);
    }
    assert_int_equal(stats_of(&it).failures, 0);
    fixture_close(&it);
}

TEST(init_names_what_it_cannot_honour) {
    const neap_desc descs[] = {
        {.fallback = {.release = release_counted}},
        {.soft_limit = 1},
        {.on_soft_limit = hear_soft_limit},
        {.fallback = counted(&fallback)},
        {.make_room = make_room},
        {.soft_limit = 1, .on_soft_limit = hear_soft_limit},
    };
    const char *fields[] = {"fallback", "soft_limit", "soft_limit", "fallback", "make_room", "soft_limit"};
    for (size_t i = 0; i < (has(OVERFLOWS) ? 3 : COUNT_OF(descs)); i++) {
        fixture it;
        const char *why = "";
        fixture_prepare(&it, ON_PAGES);
        neap_desc desc = descs[i];
        desc.size = it.desc.size;
        desc.why = &why;
        assert_int_equal(subject.init(it.self, &desc), NEAP_BAD_ARGUMENT);
        assert_non_null(strstr(why, fields[i]));
        fixture_close(&it);
    }
}

TEST(it_owns_its_blocks_and_no_other_address) {
    only_if(subject.owns);
    for (source where = 0; where < SOURCE_COUNT; where++) {
        fixture it;
        fixture_open(&it, where);
        grant block = must_alloc(&it, BLOCK, 1);
        assert_true(subject.owns(it.self, block.address));
        assert_true(subject.owns(it.self, block.address + block.size - 1));
        assert_false(subject.owns(it.self, &it) || subject.owns(it.self, NULL));
        subject.destroy(it.self);
        assert_false(subject.owns(it.self, block.address) || subject.owns(it.self, NULL));
        fixture_close(&it);
    }
}

int test_overflow(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_does_not_fit_comes_from_the_fallback_and_is_counted),
        cmocka_unit_test(free_and_reset_give_the_fallback_its_blocks_back),
        cmocka_unit_test(a_block_keeps_its_bytes_as_it_moves_to_the_fallback_and_within_it),
        cmocka_unit_test(what_the_fallback_refuses_is_a_refusal),
        cmocka_unit_test(a_refusal_on_purpose_asks_no_fallback),
        cmocka_unit_test(a_handler_may_make_room_before_the_fallback_is_asked),
        cmocka_unit_test(the_soft_limit_tells_of_each_request_that_passes_it_and_refuses_none),
        cmocka_unit_test(init_names_what_it_cannot_honour),
        cmocka_unit_test(it_owns_its_blocks_and_no_other_address),
    };
    return cmocka_run_group_tests_name("overflow", tests, NULL, NULL);
}
