#include "support/fixtures.h"
#include "support/rows.h"

#include <neap/neap.h>
#include <pthread.h>
#include <stdlib.h>

static neap_budgets tree;
static neap_arena level;
static neap_heap heap;
static neap_pool pool;

static void open_level(unsigned capacity) {
    require_ok(neap_budgets_init(&tree, capacity, NULL));
    require_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = 4 * MIB, .budgets = &tree}));
}

static void close_level(void) {
    neap_arena_destroy(&level);
    assert_outline(&tree, "");
    neap_budgets_destroy(&tree);
}

static void init_pool_in(neap_pool *child, const char *name, neap_allocator parent) {
    require_ok(
        neap_pool_init(child, neap_layout_of(32, 8), 100, &(neap_desc){.name = name, .parent = parent}));
}

static void init_heap_in_level(void) {
    neap_desc desc = {
        .name = "heap", .size = MIB, .parent = neap_arena_allocator(&level), .flags = NEAP_SHARED};
    require_ok(neap_heap_init(&heap, &desc));
}

// ---- Figures ---------------------------------------------------------------------------------------------

TEST(children_are_in_bytes_below_their_parents_and_not_in_the_total) {
    open_level(8);
    init_heap_in_level();
    neap_pool sparks;
    init_pool_in(&sparks, "sparks", neap_arena_allocator(&level));
    init_pool_in(&pool, "bullets", neap_heap_allocator(&heap));
    void *items[10];
    require(neap_pool_alloc_many(&pool, items, 10));
    neap_pool_free_many(&pool, items, 4);
    assert_outline(&tree, "level .heap ..bullets .sparks");
    neap_budget row = rows_of(&tree).rows[2], total = neap_budgets_total(&tree);
    assert_string_equal(row.kind, "pool");
    assert_true(row.item_size == 32 && row.budget == 3200 && row.resident == 3200);
    assert_true(row.used == 192 && row.peak == 320 && row.advice == 480);
    assert_true(total.budget == 4 * MIB && total.resident == 4 * MIB && total.used == MIB + 3200);
    neap_pool_destroy(&pool);
    neap_pool_destroy(&sparks);
    neap_heap_destroy(&heap);
    close_level();
}

TEST(a_heap_that_follows_its_advice_refuses_nothing_however_little_it_holds) {
    neap_telemetry telemetry;
    neap_advice advice;
    require_ok(neap_budgets_init(&tree, 1, NULL));
    for (size_t blocks = 1; blocks < 10000; blocks *= 3) {
        size_t size = MIB;
        for (unsigned round = 0; round < 2; round++) {
            require_ok(neap_heap_init(&heap, &(neap_desc){.size = size, .budgets = &tree}));
            for (size_t i = 0; i < blocks; i++)
                assert_non_null(neap_heap_alloc(&heap, 16, 16));
            size = (size_t)neap_budgets_total(&tree).advice;
            require_ok(neap_telemetry_init(&telemetry, 1, 1, NULL));
            require_ok(neap_telemetry_watch(&telemetry, neap_heap_probe(&heap)));
            assert_true(neap_telemetry_advice(&telemetry, 0, &advice) && advice.capacity == size);
            neap_telemetry_destroy(&telemetry);
            neap_heap_destroy(&heap);
        }
    }
    neap_budgets_destroy(&tree);
}

TEST(a_few_components_of_many_entities_use_little_and_fit_in_their_advice) {
    const neap_layout column = NEAP_LAYOUT(double);
    neap_slots entities;
    neap_table bosses;
    require_ok(neap_budgets_init(&tree, 1, NULL));
    require_ok(neap_slots_init(&entities, column, 100000, NULL));
    require_ok(neap_table_init_keyed(&bosses, &column, 1, 1000, neap_slots_keys(&entities), NULL));
    require_ok(neap_budgets_watch(&tree, neap_table_probe(&bosses)));
    for (unsigned i = 0; i < 100; i++)
        neap_table_add_keyed(&bosses, neap_slots_add(&entities));
    budget_rows list = rows_of(&tree);
    assert_string_equal(list.rows[0].kind, "components");
    assert_true(list.rows[0].item_size == 12 && list.rows[0].used == 1200);
    assert_int_equal(list.rows[0].advice, 8 * 100000 + 150 * 12);
    neap_table_destroy(&bosses);
    neap_slots_destroy(&entities);
    neap_budgets_destroy(&tree);
}

TEST(frames_show_all_their_arenas) {
    neap_frames frames;
    require_ok(neap_budgets_init(&tree, 2, NULL));
    require_ok(neap_frames_init(&frames, 4, 2, MIB,
                                &(neap_desc){.budgets = &tree, .fallback = neap_libc_allocator()}));
    filled_block(neap_frames_arena(&frames, 0, 0), 1000, 1, 0);
    filled_block(neap_frames_arena(&frames, 1, 3), 2 * MIB, 1, 0);
    filled_block(neap_frames_arena(&frames, 1, 2), 500, 1, 0);
    neap_budget row = rows_of(&tree).rows[0];
    assert_true(row.budget == 8 * MIB && row.resident == 8 * MIB && row.used == 1500);
    assert_true(row.overflows == 1 && row.overflow_used == 2 * MIB && row.advice == 8 * 2 * 2 * MIB);
    assert_int_equal(neap_budgets_watch(&tree, neap_arena_probe(neap_frames_arena(&frames, 0, 0))),
                     NEAP_BAD_ARGUMENT);
    if (!NEAP_SANITIZED) {
        init_pool_in(&pool, "sparks", neap_arena_allocator(neap_frames_arena(&frames, 1, 1)));
        neap_frames_begin(&frames, 2);
        assert_outline(&tree, "frames .sparks");
        neap_frames_begin(&frames, 3);
        assert_outline(&tree, "frames");
    }
    neap_frames_destroy(&frames);
    neap_budgets_destroy(&tree);
}

TEST(resident_is_what_is_in_memory_and_not_what_is_reserved) {
    require_ok(neap_budgets_init(&tree, 1, NULL));
    require_ok(neap_arena_init(&level, &(neap_desc){.max_size = 256 * MIB, .budgets = &tree}));
    filled_block(&level, 100 * KIB, 1, 1);
    assert_true(neap_budgets_total(&tree).budget == 256 * MIB);
    assert_int_equal(neap_budgets_total(&tree).resident, 128 * KIB);
    neap_arena_destroy(&level);
#ifdef __linux__
    require_ok(
        neap_arena_init(&level, &(neap_desc){.size = 64 * MIB, .flags = NEAP_LAZY_PAGES, .budgets = &tree}));
    filled_block(&level, 9 * MIB, 1, 1);
    assert_in_range(neap_budgets_total(&tree).resident, 9 * MIB, 12 * MIB);
    neap_arena_destroy(&level);
#endif
    neap_budgets_destroy(&tree);
}

TEST(the_total_has_no_offsets_and_no_overflow_that_a_member_holds) {
    open_level(4);
    neap_ranges ranges;
    require_ok(neap_ranges_init(&ranges, UINT64_C(1) << 40, 100, &(neap_desc){.budgets = &tree}));
    require_ok(neap_heap_init(
        &heap, &(neap_desc){.size = MIB, .budgets = &tree, .fallback = neap_arena_allocator(&level)}));
    require(neap_heap_alloc(&heap, 2 * MIB, 1));
    budget_rows list = rows_of(&tree);
    assert_true(list.rows[1].is_offsets && list.rows[1].budget == UINT64_C(1) << 40);
    assert_int_equal(list.rows[2].overflow_used, 2 * MIB);
    neap_budget total = neap_budgets_total(&tree);
    assert_int_equal(total.budget, 5 * MIB + list.rows[1].resident);
    assert_true(total.overflows == 1 && total.overflow_used == 0 && total.used > 2 * MIB);
    neap_heap_destroy(&heap);
    neap_ranges_destroy(&ranges);
    close_level();
}

TEST(sizes_have_three_or_four_digits) {
    const struct {
        uint64_t bytes;
        const char *text;
    } cases[] = {{0, "0 B"},
                 {7, "7 B"},
                 {1023, "1023 B"},
                 {1024, "1.00 KiB"},
                 {1536, "1.50 KiB"},
                 {10234, "9.99 KiB"},
                 {10235, "10.0 KiB"},
                 {102399, "100 KiB"},
                 {1023 * KIB, "1023 KiB"},
                 {MIB - 1, "1.00 MiB"},
                 {8 * MIB, "8.00 MiB"},
                 {UINT64_C(3) << 39, "1.50 TiB"},
                 {UINT64_MAX, "16.0 EiB"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        neap_size_text size = neap_size_as_text(cases[i].bytes);
        assert_string_equal(size.text, cases[i].text);
    }
}

// ---- Joining and leaving ---------------------------------------------------------------------------------

static void spoil(void *child, size_t size) {
    memset(child, 0xA5, size);
}

TEST(children_that_a_rewind_or_reset_drops_are_never_touched_again) {
    only_if(!NEAP_SANITIZED); // a checked allocator must be destroyed
    open_level(8);
    neap_pool kept, spilled;
    init_pool_in(&kept, "kept", neap_arena_allocator(&level));
    neap_mark mark = neap_arena_mark(&level);
    neap_arena inner;
    neap_desc desc = {.name = "inner",
                      .size = 4000,
                      .parent = neap_arena_allocator(&level),
                      .fallback = neap_libc_allocator()};
    require_ok(neap_arena_init(&inner, &desc));
    init_pool_in(&pool, "inside", neap_arena_allocator(&inner));
    neap_mark inner_mark = neap_arena_mark(&inner);
    init_pool_in(&spilled, "spilled", neap_arena_allocator(&inner));
    assert_outline(&tree, "level .kept .inner ..inside ..spilled");
    spoil(&spilled, sizeof spilled);
    neap_arena_rewind(&inner, inner_mark);
    assert_outline(&tree, "level .kept .inner ..inside");
    spoil(&inner, sizeof inner);
    spoil(&pool, sizeof pool);
    neap_arena_rewind(&level, mark);
    filled_block(&level, MIB, 1, 0);
    assert_outline(&tree, "level .kept");
    spoil(&kept, sizeof kept);
    neap_arena_reset(&level);
    assert_outline(&tree, "level");
    close_level();
    assert_true(is_filled_with(&inner, sizeof inner, 0xA5) && is_filled_with(&pool, sizeof pool, 0xA5));
    assert_true(is_filled_with(&kept, sizeof kept, 0xA5) && is_filled_with(&spilled, sizeof spilled, 0xA5));
}

TEST(a_parent_outside_the_tree_drops_its_children_too_and_each_end_of_a_stack_its_own) {
    only_if(!NEAP_SANITIZED);
    neap_double_stack stack;
    neap_arena ends[2];
    require_ok(neap_budgets_init(&tree, 4, NULL));
    require_ok(neap_double_stack_init(&stack, &(neap_desc){.size = MIB}));
    for (neap_end end = NEAP_LOW; end <= NEAP_HIGH; end++) {
        neap_desc desc = {.name = end == NEAP_LOW ? "low" : "high",
                          .size = 100,
                          .budgets = &tree,
                          .parent = neap_double_stack_allocator(&stack, end)};
        require_ok(neap_arena_init(&ends[end], &desc));
    }
    neap_double_stack_clear(&stack, NEAP_HIGH);
    assert_outline(&tree, "low");
    neap_double_stack_destroy(&stack);
    assert_outline(&tree, "");
    neap_budgets_destroy(&tree);
}

TEST(a_member_goes_with_its_grandparent_even_if_its_parent_is_no_member) {
    only_if(!NEAP_SANITIZED);
    require_ok(neap_budgets_init(&tree, 2, NULL));
    require_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = MIB}));
    neap_arena inner;
    neap_mark mark = neap_arena_mark(&level);
    require_ok(neap_arena_init(&inner, &(neap_desc){.size = 4000, .parent = neap_arena_allocator(&level)}));
    init_pool_in(&pool, "pool", neap_arena_allocator(&inner));
    require_ok(neap_budgets_watch(&tree, neap_pool_probe(&pool)));
    require_ok(neap_budgets_watch(&tree, neap_arena_probe(&level)));
    assert_outline(&tree, "level .pool");
    neap_arena_rewind(&level, mark);
    assert_outline(&tree, "level");
    close_level();
}

TEST(ranges_go_with_their_bookkeeping_wherever_a_reserve_has_moved_it) {
    only_if(!NEAP_SANITIZED);
    open_level(2);
    neap_ranges ranges;
    for (unsigned is_moved = 0; is_moved < 2; is_moved++) {
        neap_mark mark = neap_arena_mark(&level);
        require_ok(neap_ranges_init(&ranges, MIB, 10, &(neap_desc){.parent = neap_arena_allocator(&level)}));
        if (is_moved) {
            mark = neap_arena_mark(&level);
            require_ok(neap_ranges_reserve(&ranges, 100));
        }
        assert_outline(&tree, "level .ranges");
        neap_arena_rewind(&level, mark);
        assert_outline(&tree, "level");
    }
    neap_desc desc = {.size = 8 * KIB, .buffer = neap_arena_alloc(&level, 8 * KIB, 1), .budgets = &tree};
    require_ok(neap_ranges_init(&ranges, MIB, 10, &desc));
    assert_outline(&tree, "level .ranges");
    close_level();
}

TEST(a_second_init_with_no_destroy_shows_once) {
    only_if(!NEAP_SANITIZED);
    open_level(2);
    for (unsigned i = 0; i < 3; i++)
        init_pool_in(&pool, "again", neap_arena_allocator(&level));
    assert_outline(&tree, "level .again");
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(int), 1, NULL));
    assert_outline(&tree, "level");
    neap_pool_destroy(&pool);
    close_level();
}

TEST(a_member_on_a_buffer_from_another_is_its_child) {
    open_level(2);
    neap_desc desc = {
        .name = "heap", .size = 4 * MIB, .buffer = neap_arena_alloc(&level, 4 * MIB, 1), .budgets = &tree};
    require_ok(neap_heap_init(&heap, &desc));
    assert_outline(&tree, "level .heap");
    neap_heap_destroy(&heap);
    close_level();
}

static void init_pool_on_buffer_from(neap_arena *arena) {
    neap_desc desc = {.size = 1000, .buffer = neap_arena_alloc(arena, 1000, 8), .budgets = &tree};
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 100, &desc));
}

TEST(a_member_on_a_buffer_from_frames_or_scratch_is_their_child_and_goes_with_that_arena) {
    only_if(!NEAP_SANITIZED);
    static unsigned char memory[64 * KIB];
    require_ok(neap_budgets_init(&tree, 2, NULL));
    for (unsigned is_on_pages = 0; is_on_pages < 2; is_on_pages++) {
        neap_desc desc = {.size = sizeof memory, .buffer = is_on_pages ? NULL : memory, .budgets = &tree};
        neap_frames frames;
        require_ok(neap_frames_init(&frames, 2, 2, 4 * KIB, &desc));
        init_pool_on_buffer_from(neap_frames_arena(&frames, 1, 1));
        neap_frames_begin(&frames, 2);
        assert_outline(&tree, "frames .pool");
        neap_frames_begin(&frames, 3);
        assert_outline(&tree, "frames");
        neap_frames_destroy(&frames);

        neap_scratch scratch;
        require_ok(neap_scratch_init(&scratch, &desc));
        neap_arena *half = &scratch.arenas[1];
        neap_mark mark = neap_arena_mark(half);
        init_pool_on_buffer_from(half);
        assert_outline(&tree, "scratch .pool");
        neap_arena_rewind(half, mark);
        assert_outline(&tree, "scratch");
        init_pool_on_buffer_from(half);
        neap_scratch_destroy(&scratch);
        assert_outline(&tree, "");
    }
    neap_budgets_destroy(&tree);
}

static neap_stats read_stats(const void *stats) {
    return *(const neap_stats *)stats;
}

TEST(allocators_may_be_watched_in_any_order_and_outlive_the_tree) {
    require_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = 4 * MIB}));
    init_heap_in_level();
    init_pool_in(&pool, "pool", neap_heap_allocator(&heap));
    const neap_probe probes[] = {neap_arena_probe(&level), neap_heap_probe(&heap), neap_pool_probe(&pool)};
    for (unsigned order = 0; order < 6; order++) {
        neap_budgets *late = malloc(sizeof *late);
        require(late && neap_budgets_init(late, 3, NULL) == NEAP_OK);
        for (unsigned i = 0; i < 3; i++)
            require_ok(neap_budgets_watch(late, probes[(order + (order < 3 ? i : 2 * i)) % 3]));
        assert_outline(late, "level .heap ..pool");
        neap_budgets_destroy(late);
        spoil(late, sizeof *late);
        free(late);
    }
    neap_pool_destroy(&pool);
    neap_heap_destroy(&heap);
    neap_arena_destroy(&level);
}

TEST(a_full_tree_fails_no_init_and_mistakes_are_refused) {
    open_level(2);
    const neap_stats own = {.capacity = 100, .used = 30, .peak = 40, .wanted = 40};
    assert_int_equal(neap_budgets_watch(&tree, (neap_probe){"own", NEAP_ITEMS, read_stats, &own}),
                     NEAP_BAD_ARGUMENT);
    require_ok(neap_budgets_watch(&tree, (neap_probe){"own", NEAP_BYTES, read_stats, &own}));
    assert_int_equal(neap_budgets_total(&tree).budget, 4 * MIB + 100);
    init_heap_in_level();
    assert_int_equal(neap_budgets_left_out(&tree), 1);
    assert_int_equal(neap_budgets_watch(&tree, neap_heap_probe(&heap)), NEAP_NO_MEMORY);
    neap_heap_destroy(&heap);

    neap_budgets second = {0};
    const char *why = "";
    neap_desc desc = {.size = MIB, .parent = neap_arena_allocator(&level), .budgets = &second, .why = &why};
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(why, "not set up"));
    assert_int_equal(neap_budgets_init(&second, 0, NULL), NEAP_BAD_ARGUMENT);
    require_ok(neap_budgets_init(&second, 1, NULL));
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_BAD_ARGUMENT);
    assert_true(strstr(why, "its parent") && neap_arena_stats(&level).used == 0);
    assert_int_equal(neap_budgets_watch(&second, neap_arena_probe(&level)), NEAP_BAD_ARGUMENT);
    neap_budgets_destroy(&second);
    neap_arena_destroy(&level);
    assert_outline(&tree, "own");
    neap_budgets_destroy(&tree);
}

static void *come_and_go(void *unused) {
    for (unsigned i = 0; i < 300; i++) {
        neap_pool own;
        init_pool_in(&own, "own", neap_heap_allocator(&heap));
        neap_pool_destroy(&own);
    }
    return unused;
}

TEST(threads_may_set_up_children_of_a_shared_heap_at_once) {
    open_level(6);
    init_heap_in_level();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        require(pthread_create(&threads[i], NULL, come_and_go, NULL) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_outline(&tree, "level .heap");
    assert_int_equal(neap_budgets_left_out(&tree), 0);
    neap_heap_destroy(&heap);
    close_level();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_are_in_bytes_below_their_parents_and_not_in_the_total),
        cmocka_unit_test(a_heap_that_follows_its_advice_refuses_nothing_however_little_it_holds),
        cmocka_unit_test(a_few_components_of_many_entities_use_little_and_fit_in_their_advice),
        cmocka_unit_test(frames_show_all_their_arenas),
        cmocka_unit_test(resident_is_what_is_in_memory_and_not_what_is_reserved),
        cmocka_unit_test(the_total_has_no_offsets_and_no_overflow_that_a_member_holds),
        cmocka_unit_test(sizes_have_three_or_four_digits),
        cmocka_unit_test(children_that_a_rewind_or_reset_drops_are_never_touched_again),
        cmocka_unit_test(a_parent_outside_the_tree_drops_its_children_too_and_each_end_of_a_stack_its_own),
        cmocka_unit_test(a_member_goes_with_its_grandparent_even_if_its_parent_is_no_member),
        cmocka_unit_test(ranges_go_with_their_bookkeeping_wherever_a_reserve_has_moved_it),
        cmocka_unit_test(a_second_init_with_no_destroy_shows_once),
        cmocka_unit_test(a_member_on_a_buffer_from_another_is_its_child),
        cmocka_unit_test(a_member_on_a_buffer_from_frames_or_scratch_is_their_child_and_goes_with_that_arena),
        cmocka_unit_test(allocators_may_be_watched_in_any_order_and_outlive_the_tree),
        cmocka_unit_test(a_full_tree_fails_no_init_and_mistakes_are_refused),
        cmocka_unit_test(threads_may_set_up_children_of_a_shared_heap_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
