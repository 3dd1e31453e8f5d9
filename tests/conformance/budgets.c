// Each allocator in a tree of budgets: as a root, as a child and as a parent.
#include "conformance/fixture.h"
#include "support/rows.h"

#include <neap/arena.h>

static neap_budgets tree;
static neap_arena other;

static int open_tree(void **state) {
    (void)state;
    return neap_budgets_init(&tree, 4, NULL) != NEAP_OK;
}

static int close_tree(void **state) {
    (void)state;
    neap_budgets_destroy(&tree);
    return 0;
}

static void assert_row_follows_a_request(fixture *it, size_t index) {
    neap_budget before = rows_of(&tree).rows[index];
    must_alloc(it, 1000, 1);
    neap_budget row = rows_of(&tree).rows[index];
    assert_true(row.used >= before.used + (has(HOLDS_ITEMS) ? ITEM_SIZE : 1000));
    assert_true(row.used <= row.peak && row.peak <= row.budget && row.advice > row.peak);
    assert_int_equal(row.is_offsets, has(GIVES_OFFSETS));
    assert_int_equal(row.item_size != 0, has(HOLDS_ITEMS));
    if (!has(GIVES_OFFSETS))
        assert_in_range(row.budget, it->desc.size / 4 * 3, it->desc.size);
}

TEST(it_is_shown_in_bytes_until_its_destroy_whether_it_joins_at_init_or_later) {
    unsigned ways = has(COUNTS_CHUNKS) ? 1 : 2; // a lease's subject has a probe of its own
    for (unsigned is_late = 0; is_late < ways; is_late++) {
        for (source where = 0; where < SOURCE_COUNT; where++) {
            fixture it;
            fixture_prepare(&it, where);
            it.desc.budgets = is_late ? NULL : &tree;
            assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
            assert_int_equal(rows_of(&tree).count, !is_late);
            if (is_late)
                assert_int_equal(neap_budgets_watch(&tree, subject.probe(it.self)), NEAP_OK);
            assert_outline(&tree, "subject");
            assert_row_follows_a_request(&it, 0);
            subject.destroy(it.self);
            if (is_late)
                assert_int_equal(neap_budgets_watch(&tree, subject.probe(it.self)), NEAP_BAD_ARGUMENT);
            fixture_close(&it);
            assert_outline(&tree, "");
        }
    }
}

TEST(it_follows_its_parent_into_the_tree_and_out_with_its_block) {
    only_if(!has(TAKES_NO_MEMORY));
    neap_desc desc = {.name = "level", .size = 8 << 20, .budgets = &tree};
    assert_int_equal(neap_arena_init(&other, &desc), NEAP_OK);
    neap_mark before = neap_arena_mark(&other);
    fixture it;
    fixture_prepare(&it, ON_PAGES);
    it.desc.parent = neap_arena_allocator(&other);
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    neap_arena_rewind(&other, neap_arena_mark(&other));
    assert_outline(&tree, "level .subject");
    assert_row_follows_a_request(&it, 1);
    assert_int_equal(neap_budgets_total(&tree).budget, desc.size);
    assert_int_equal(neap_budgets_total(&tree).used, neap_arena_stats(&other).used);
    if (fixture_checks == 0 && !NEAP_SANITIZED) { // a checked allocator must be destroyed
        neap_arena_rewind(&other, before);
        assert_outline(&tree, "level");
    }
    fixture_close(&it);
    assert_outline(&tree, "level");
    neap_arena_destroy(&other);
}

TEST(its_children_are_shown_below_it_until_its_reset) {
    only_if(subject.allocator && !NEAP_SANITIZED);
    fixture it;
    fixture_prepare(&it, ON_PAGES);
    it.desc.budgets = &tree;
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    neap_desc desc = {.name = "child", .size = ITEM_SIZE, .parent = subject.allocator(it.self)};
    assert_int_equal(neap_arena_init(&other, &desc), NEAP_OK);
    assert_outline(&tree, "subject .child");
    subject.reset(it.self);
    assert_outline(&tree, "subject");
    fixture_close(&it);
}

int test_budgets(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_shown_in_bytes_until_its_destroy_whether_it_joins_at_init_or_later),
        cmocka_unit_test(it_follows_its_parent_into_the_tree_and_out_with_its_block),
        cmocka_unit_test(its_children_are_shown_below_it_until_its_reset),
    };
    return cmocka_run_group_tests_name("budgets", tests, open_tree, close_tree);
}
