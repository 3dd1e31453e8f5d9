// What each kind does with its fallback, beyond the conformance suite; and the C library as one.
#include "support/counted.h"
#include "support/fixtures.h"

#include <neap/neap.h>

static counted_source source;
static neap_arena arena;
static neap_heap heap;
static neap_pool pool;

static neap_desc with_fallback(size_t size) {
    source = (counted_source){0};
    return (neap_desc){.size = size, .fallback = counted(&source)};
}

static void init_arena(size_t size) {
    neap_desc desc = with_fallback(size);
    require_ok(neap_arena_init(&arena, &desc));
}

// ---- Arenas ----------------------------------------------------------------------------------------------

TEST(a_rewind_gives_back_the_blocks_since_its_mark_as_a_model_does) {
    enum { MOST = 400 };
    struct {
        unsigned char *bytes;
        size_t size;
        neap_mark before;
        size_t lent_before;
    } blocks[MOST];
    uint64_t seed = 1;
    size_t count = 0;
    init_arena(4 * KIB);
    for (unsigned step = 0; step < 20000; step++) {
        if (count == MOST || (count > 0 && random_below(&seed, 30) == 0)) {
            size_t kept = random_below(&seed, (uint32_t)count);
            for (; count > kept; count--)
                assert_true(is_filled_with(blocks[count - 1].bytes, blocks[count - 1].size, (int)count));
            neap_arena_rewind(&arena, blocks[kept].before);
            assert_int_equal(source.blocks, blocks[kept].lent_before);
        } else if (random_below(&seed, 50) == 0) {
            assert_null(neap_arena_alloc(&arena, SIZE_MAX - random_below(&seed, 100), 8));
        } else {
            size_t size = random_below(&seed, 4) ? random_below(&seed, 300) : 0;
            blocks[count].before = neap_arena_mark(&arena);
            blocks[count].lent_before = source.blocks;
            blocks[count].size = size;
            blocks[count].bytes =
                filled_block(&arena, size, (size_t)1 << random_below(&seed, 9), (int)count + 1);
            count++;
        }
    }
    assert_true(neap_arena_stats(&arena).overflows > 1000 && neap_arena_validate(&arena));
    neap_arena_destroy(&arena);
    assert_int_equal(source.blocks, 0);
}

TEST(an_arena_of_the_wanted_size_does_not_overflow) {
    size_t size = 100;
    for (unsigned round = 0; round < 2; round++) {
        init_arena(size);
        for (size_t i = 1; i < 50; i++)
            filled_block(&arena, 7 * i, (size_t)1 << i % 5, 1);
        assert_int_equal(source.blocks != 0, round == 0);
        size = (size_t)neap_arena_stats(&arena).wanted;
        neap_arena_destroy(&arena);
    }
}

// Returns what the arena wanted. A second block follows the growing one after every `run` steps.
static uint64_t wanted_by_growing_block(size_t arena_size, size_t run, uint64_t *overflows) {
    init_arena(arena_size);
    void *block = NULL;
    for (size_t step = 1; step <= 100; step++) {
        require((block = neap_arena_resize(&arena, block, (step - 1) * 100, step * 100, 4)));
        if (step % run == 0)
            require(neap_arena_alloc(&arena, 3, 1));
    }
    neap_stats stats = neap_arena_stats(&arena);
    neap_arena_destroy(&arena);
    *overflows = stats.overflows;
    return stats.wanted;
}

TEST(a_block_that_grows_in_the_fallback_wants_what_it_takes_in_a_large_arena) {
    only_if(!NEAP_SANITIZED); // which adds red zones
    const size_t runs[] = {1, 7, 1000};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        uint64_t overflows, taken = wanted_by_growing_block(MIB, runs[i], &overflows);
        assert_int_equal(overflows, 0);
        uint64_t wanted = wanted_by_growing_block(1000, runs[i], &overflows);
        assert_true(overflows > 0);
        assert_int_equal(wanted, taken);
    }
}

// Returns what the arena wanted. Each round takes up to three blocks, and releases them in either order.
static uint64_t wanted_by_released_blocks(size_t arena_size, bool is_newest_first) {
    init_arena(arena_size);
    neap_allocator parent = neap_arena_allocator(&arena);
    uint64_t seed = 4;
    for (unsigned round = 0; round < 200; round++) {
        void *blocks[3];
        size_t count = 1 + random_below(&seed, 3), size = 200 + 8 * (size_t)random_below(&seed, 300);
        for (size_t i = 0; i < count; i++)
            require((blocks[i] = parent.resize(parent.self, NULL, 0, size, 8)));
        for (size_t i = 0; i < count; i++)
            parent.release(parent.self, blocks[is_newest_first ? count - 1 - i : i], size, 8);
    }
    assert_int_equal(source.blocks, 0);
    uint64_t wanted = neap_arena_stats(&arena).wanted;
    neap_arena_destroy(&arena);
    return wanted;
}

TEST(blocks_that_are_released_to_the_fallback_want_what_they_take_in_a_large_arena) {
    only_if(!NEAP_SANITIZED);
    assert_int_equal(wanted_by_released_blocks(100, true), wanted_by_released_blocks(MIB, true));
    assert_int_equal(wanted_by_released_blocks(100, false), wanted_by_released_blocks(MIB, false));
}

TEST(a_rewind_frees_an_overflow_that_took_the_place_of_one_from_before_its_mark) {
    init_arena(64);
    neap_allocator parent = neap_arena_allocator(&arena);
    void *older = parent.resize(parent.self, NULL, 0, 2000, 8);
    neap_mark mark = neap_arena_mark(&arena);
    parent.release(parent.self, older, 2000, 8);
    filled_block(&arena, 500, 8, 1);
    neap_arena_rewind(&arena, mark);
    assert_int_equal(source.blocks, 0);
    neap_arena_destroy(&arena);
}

TEST(text_and_cursors_overflow_too) {
    init_arena(64);
    assert_string_equal(neap_arena_printf(&arena, "%0100d!", 7) + 99, "7!");
    assert_string_equal(neap_arena_printf(&arena, "%s", "fits"), "fits");
    assert_true(is_filled_with(neap_arena_alloc_zeroed(&arena, 1000, 8), 1000, 0));
    neap_cursor cursor = neap_arena_cursor(&arena);
    assert_non_null(neap_cursor_alloc(&cursor, 100, 8));
    assert_non_null(neap_cursor_alloc(&cursor, 8, 8));
    assert_null(neap_arena_alloc(&arena, 100, 8));
    neap_cursor_close(&cursor);
    assert_int_equal(source.blocks, 3);
    assert_int_equal(neap_arena_stats(&arena).allocs, 5);
    neap_arena_destroy(&arena);
}

TEST(a_block_that_moves_in_the_fallback_keeps_its_place_among_the_marks) {
    init_arena(64);
    neap_mark outer = neap_arena_mark(&arena);
    void *block = filled_block(&arena, 100, 8, 5);
    neap_mark inner = neap_arena_mark(&arena);
    filled_block(&arena, 100, 8, 6);
    block = neap_arena_resize(&arena, block, 100, 200, 8);
    neap_arena_rewind(&arena, inner);
    assert_true(source.blocks == 1 && is_filled_with(block, 100, 5));
    neap_arena_rewind(&arena, outer);
    assert_int_equal(source.blocks, 0);
    neap_arena_destroy(&arena);
}

TEST(a_child_that_overflowed_gives_its_block_back) {
    init_arena(64);
    require_ok(
        neap_pool_init(&pool, NEAP_LAYOUT(int), 100, &(neap_desc){.parent = neap_arena_allocator(&arena)}));
    assert_int_equal(source.blocks, 1);
    neap_pool_destroy(&pool);
    assert_int_equal(source.blocks, 0);
    neap_arena_destroy(&arena);
}

TEST(a_frame_begins_by_giving_back_its_own_overflow_alone) {
    neap_frames frames;
    neap_desc desc = with_fallback(0);
    require_ok(neap_frames_init(&frames, 2, 2, 64, &desc));
    for (uint64_t frame = 0; frame < 5; frame++) {
        neap_frames_begin(&frames, frame);
        assert_int_equal(source.blocks, frame == 0 ? 0 : 2);
        for (unsigned worker = 0; worker < 2; worker++)
            filled_block(neap_frames_arena(&frames, frame, worker), 100, 4, 1);
    }
    assert_stats(neap_frames_stats(&frames), .capacity = 64, .allocs = 10, .wanted = 100, .overflows = 10,
                 .overflow_used = 100, .overflow_peak = 100);
    neap_frames_destroy(&frames);
    assert_int_equal(source.blocks, 0);
}

TEST(a_rewind_under_the_soft_limit_has_it_tell_again) {
    refusal_log log = {0};
    neap_desc desc = {.size = 64 * KIB, .soft_limit = 1000, .on_soft_limit = log_refusal, .user = &log};
    require_ok(neap_arena_init(&arena, &desc));
    filled_block(&arena, 900, 1, 1);
    neap_mark under = neap_arena_mark(&arena);
    for (unsigned round = 1; round <= 3; round++) {
        filled_block(&arena, 200, 1, 1);
        neap_mark over = neap_arena_mark(&arena);
        filled_block(&arena, 300, 1, 1);
        neap_arena_rewind(&arena, over);
        filled_block(&arena, 300, 1, 1);
        assert_true(log.count == round && log.size == 200);
        neap_arena_rewind(&arena, under);
    }
    neap_arena_destroy(&arena);
}

// ---- Heaps and pools -------------------------------------------------------------------------------------

// Returns how many blocks overflowed, and sets `*size` to what the heap wanted.
static uint64_t churn_heap(size_t *size) {
    enum { COUNT = 500 };
    unsigned char *blocks[COUNT] = {0};
    size_t sizes[COUNT] = {0};
    uint64_t seed = 2;
    neap_desc desc = with_fallback(*size);
    require_ok(neap_heap_init(&heap, &desc));
    for (unsigned step = 0; step < 30000; step++) {
        uint32_t i = random_below(&seed, COUNT);
        size_t next = random_below(&seed, 3000), align = (size_t)1 << random_below(&seed, 8);
        if (random_below(&seed, 2)) {
            neap_heap_free(&heap, blocks[i]);
            blocks[i] = NULL;
            sizes[i] = 0;
        }
        require(blocks[i] = neap_heap_resize(&heap, blocks[i], next, align));
        assert_true(neap_is_aligned(blocks[i], align) && neap_heap_usable_size(&heap, blocks[i]) >= next);
        assert_true(neap_heap_owns(&heap, blocks[i]));
        assert_true(is_filled_with(blocks[i], next < sizes[i] ? next : sizes[i], (int)i));
        memset(blocks[i], (int)i, sizes[i] = next);
    }
    for (size_t i = 0; i < COUNT; i++)
        neap_heap_free(&heap, blocks[i]);
    neap_stats stats = neap_heap_stats(&heap);
    assert_int_equal(source.blocks + stats.used + stats.overflow_used + stats.failures, 0);
    assert_true(neap_heap_validate(&heap));
    neap_heap_destroy(&heap);
    *size = (size_t)stats.wanted;
    return stats.overflows;
}

TEST(a_heaps_blocks_move_in_and_out_of_the_fallback_and_wanted_is_near_enough) {
    size_t size = 256 * KIB;
    uint64_t overflows = churn_heap(&size);
    assert_true(overflows > 10000 && size < 2 * MIB);
    assert_true(churn_heap(&size) < overflows / 100);
}

TEST(an_address_that_is_not_its_own_is_left_alone) {
    only_if(!NEAP_SANITIZED);
    neap_desc desc = with_fallback(64 * KIB);
    require_ok(neap_heap_init(&heap, &desc));
    char *block = neap_heap_alloc(&heap, MIB, 1);
    neap_heap_free(&heap, &desc);
    neap_heap_free(&heap, block + 16);
    neap_heap_free(&heap, NULL);
    assert_int_equal(source.blocks, 1);
    neap_heap_free(&heap, block);
    neap_heap_free(&heap, block);
    assert_int_equal(source.blocks, 0);
    neap_heap_destroy(&heap);
}

TEST(a_batch_takes_all_or_none) {
    neap_desc desc = with_fallback(0);
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 4, &desc));
    void *items[7];
    source.most_blocks = 2;
    assert_false(neap_pool_alloc_many(&pool, items, 7));
    assert_int_equal(source.blocks + neap_pool_stats(&pool).peak, 0);
    assert_true(neap_pool_alloc_many(&pool, items, 6));
    assert_true(source.blocks == 2 && neap_pool_stats(&pool).used == 4);
    neap_pool_free_many(&pool, items, 6);
    assert_int_equal(source.blocks + neap_pool_stats(&pool).used, 0);
    neap_pool_destroy(&pool);
}

TEST(a_pool_as_a_parent_passes_on_what_is_larger_than_an_item) {
    neap_desc desc = with_fallback(0);
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 4, &desc));
    neap_allocator parent = neap_pool_allocator(&pool);
    void *block = memset(parent.resize(parent.self, NULL, 0, 8, 8), 3, 8);
    block = parent.resize(parent.self, block, 8, 100, 64);
    assert_true(is_filled_with(block, 8, 3) && source.blocks == 1 && neap_pool_stats(&pool).used == 0);
    parent.release(parent.self, block, 100, 64);
    assert_int_equal(source.blocks, 0);
    neap_pool_destroy(&pool);
}

static void count_call(const neap_refusal *request, void *calls) {
    (void)request;
    ++*(unsigned *)calls;
}

TEST(what_is_larger_than_an_item_counts_for_the_soft_limit_and_for_fail_at) {
    unsigned told = 0;
    neap_desc desc = with_fallback(0);
    desc.soft_limit = 1;
    desc.on_soft_limit = count_call;
    desc.user = &told;
    desc.fail_at = NEAP_WITH_CHECKS ? 3 : 0;
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 4, &desc));
    neap_allocator parent = neap_pool_allocator(&pool);
    assert_true(parent.resize(parent.self, NULL, 0, 100, 8) && told == 0);
    assert_true(parent.resize(parent.self, NULL, 0, 100, 8) && told == 1);
    assert_int_equal(parent.resize(parent.self, NULL, 0, 100, 8) == NULL, NEAP_WITH_CHECKS);
    assert_int_equal(told, 1);
    neap_pool_destroy(&pool);
}

// ---- Fallbacks -------------------------------------------------------------------------------------------

TEST(fallbacks_chain) {
    init_arena(4 * KIB);
    require_ok(
        neap_heap_init(&heap, &(neap_desc){.size = 16 * KIB, .fallback = neap_arena_allocator(&arena)}));
    require_ok(neap_pool_init(&pool, neap_layout_of(KIB, 8), 2,
                              &(neap_desc){.fallback = neap_heap_allocator(&heap)}));
    while (source.blocks < 3)
        memset(neap_pool_alloc(&pool), 1, KIB);
    assert_int_equal(neap_arena_stats(&arena).overflows, 3);
    neap_pool_destroy(&pool);
    assert_int_equal(source.blocks + neap_heap_stats(&heap).used + neap_arena_stats(&arena).used, 0);
    neap_heap_destroy(&heap);
    neap_arena_destroy(&arena);
}

TEST(a_fallback_needs_no_release) {
    init_arena(MIB);
    neap_desc desc = {.size = 16 * KIB, .fallback = neap_arena_allocator(&arena)};
    desc.fallback.release = NULL;
    require_ok(neap_heap_init(&heap, &desc));
    neap_heap_free(&heap, neap_heap_alloc(&heap, 20 * KIB, 1));
    assert_true(neap_heap_stats(&heap).overflow_used == 0 && neap_arena_stats(&arena).used > 20 * KIB);
    neap_heap_destroy(&heap);
    neap_arena_destroy(&arena);
}

TEST(a_fallback_that_could_never_serve_is_refused_at_init) {
    const char *why = "";
    neap_desc desc = {.size = MIB, .why = &why, .fallback = neap_heap_allocator(&heap)};
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(why, "itself"));
    require_ok(neap_arena_init(&arena, &desc));
    desc.fallback = neap_arena_allocator(&arena);
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_BAD_ARGUMENT);
    neap_arena_destroy(&arena);

    neap_pool larger;
    desc.fallback = neap_pool_allocator(&larger);
    require_ok(neap_pool_init(&larger, NEAP_LAYOUT(double), 10, NULL));
    assert_int_equal(neap_pool_init(&pool, NEAP_LAYOUT(double), 1, &desc), NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(why, "header"));
    neap_pool_destroy(&larger);
    require_ok(neap_pool_init(&larger, neap_layout_of(64 + sizeof(double), 16), 10, NULL));
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(double), 1, &desc));
    assert_true(neap_pool_alloc(&pool) && neap_pool_alloc(&pool) && neap_pool_stats(&larger).used == 1);
    neap_pool_destroy(&pool);
    neap_pool_destroy(&larger);
}

TEST(the_c_library_gives_any_alignment_also_after_a_resize) {
    neap_allocator libc = neap_libc_allocator();
    unsigned char *block = libc.resize(libc.self, NULL, 0, 0, 1);
    size_t size = 0, align = 1;
    for (uint64_t step = 0, seed = 3; step < 500; step++) {
        size_t next = random_below(&seed, 3) * random_below(&seed, 5000);
        align = (size_t)1 << random_below(&seed, 17);
        assert_null(libc.resize(libc.self, block, size, SIZE_MAX - (size_t)step, align));
        assert_null(libc.resize(libc.self, block, size, next, 3 * align));
        require(block = libc.resize(libc.self, block, size, next, align));
        assert_true(neap_is_aligned(block, align) &&
                    is_filled_with(block, next < size ? next : size, (int)step));
        memset(block, (int)step + 1, size = next);
    }
    libc.release(libc.self, block, size, align);
}

static void note_check(const neap_misuse *misuse, void *user) {
    *(unsigned *)user = misuse->check;
}

TEST(checks_fill_a_block_from_the_fallback_and_find_its_double_free_and_its_leak) {
    only_if(NEAP_WITH_CHECKS);
    unsigned found = 0;
    neap_desc desc = with_fallback(64 * KIB);
    desc.checks = NEAP_CHECK_ALL | NEAP_CHECK_LEAKS;
    desc.on_misuse = note_check;
    desc.user = &found;
    require_ok(neap_heap_init(&heap, &desc));
    void *leaked = neap_heap_alloc(&heap, MIB, 1), *freed = neap_heap_alloc(&heap, MIB, 1);
    assert_true(is_filled_with(leaked, MIB, NEAP_FILL_NEW));
    neap_heap_free(&heap, freed);
    assert_int_equal(found, 0);
    neap_heap_free(&heap, freed);
    assert_int_equal(found, NEAP_CHECK_FREES);
    neap_heap_destroy(&heap);
    assert_true(found == NEAP_CHECK_LEAKS && source.blocks == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rewind_gives_back_the_blocks_since_its_mark_as_a_model_does),
        cmocka_unit_test(an_arena_of_the_wanted_size_does_not_overflow),
        cmocka_unit_test(a_block_that_grows_in_the_fallback_wants_what_it_takes_in_a_large_arena),
        cmocka_unit_test(blocks_that_are_released_to_the_fallback_want_what_they_take_in_a_large_arena),
        cmocka_unit_test(a_rewind_frees_an_overflow_that_took_the_place_of_one_from_before_its_mark),
        cmocka_unit_test(text_and_cursors_overflow_too),
        cmocka_unit_test(a_block_that_moves_in_the_fallback_keeps_its_place_among_the_marks),
        cmocka_unit_test(a_child_that_overflowed_gives_its_block_back),
        cmocka_unit_test(a_frame_begins_by_giving_back_its_own_overflow_alone),
        cmocka_unit_test(a_rewind_under_the_soft_limit_has_it_tell_again),
        cmocka_unit_test(a_heaps_blocks_move_in_and_out_of_the_fallback_and_wanted_is_near_enough),
        cmocka_unit_test(an_address_that_is_not_its_own_is_left_alone),
        cmocka_unit_test(a_batch_takes_all_or_none),
        cmocka_unit_test(a_pool_as_a_parent_passes_on_what_is_larger_than_an_item),
        cmocka_unit_test(what_is_larger_than_an_item_counts_for_the_soft_limit_and_for_fail_at),
        cmocka_unit_test(fallbacks_chain),
        cmocka_unit_test(a_fallback_needs_no_release),
        cmocka_unit_test(a_fallback_that_could_never_serve_is_refused_at_init),
        cmocka_unit_test(the_c_library_gives_any_alignment_also_after_a_resize),
        cmocka_unit_test(checks_fill_a_block_from_the_fallback_and_find_its_double_free_and_its_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
