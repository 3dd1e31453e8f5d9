#include "support/fixtures.h"

static alignas(4096) unsigned char buffer[8192];

TEST(blocks_pack_with_no_header_and_padding_counts_as_used) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 1000);
    assert_ptr_equal(neap_arena_alloc(&arena, 3, 1), buffer);
    assert_ptr_equal(neap_arena_alloc(&arena, 8, 8), buffer + 8);
    assert_ptr_equal(neap_arena_alloc(&arena, 1, 1), buffer + 16);
    assert_ptr_equal(neap_arena_alloc(&arena, 10, 256), buffer + 256);
    assert_stats(neap_arena_stats(&arena), .capacity = 1000, .used = 266, .peak = 266, .allocs = 4,
                 .wanted = 266);
    neap_arena_reset(&arena);
    assert_ptr_equal(neap_arena_alloc(&arena, 5, 1), buffer);
    assert_stats(neap_arena_stats(&arena), .capacity = 1000, .used = 5, .peak = 266, .allocs = 5,
                 .wanted = 266);
    neap_arena_destroy(&arena);
}

TEST(typed_forms_take_the_size_and_alignment_of_their_type) {
    typedef struct {
        alignas(32) char bytes[96];
    } wide;
    neap_arena arena;
    init_arena_on(&arena, memset(buffer, 0xEE, 1024), 1024);
    assert_ptr_equal(NEAP_NEW(&arena, char, 1), buffer);
    assert_ptr_equal(NEAP_NEW(&arena, wide, 2), buffer + 32);
    assert_ptr_equal(NEAP_NEW_ZEROED(&arena, uint32_t, 5), buffer + 224);
    neap_arena_destroy(&arena);
    assert_true(is_filled_with(buffer, 224, 0xEE));
    assert_true(is_filled_with(buffer + 224, 20, 0));
    assert_int_equal(buffer[244], 0xEE);
}

TEST(a_count_whose_size_wraps_round_is_refused) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 1024);
    assert_null(NEAP_NEW(&arena, uint64_t, SIZE_MAX / 8 + 2)); // 8 bytes, modulo SIZE_MAX + 1
    assert_null(NEAP_NEW_ZEROED(&arena, uint64_t, SIZE_MAX / 8 + 2));
    uint64_t from_a_file = (UINT64_C(1) << 32) + 1; // 1, as a 32-bit size
    assert_null(NEAP_NEW(&arena, char, from_a_file));
    assert_int_equal(neap_arena_stats(&arena).used, 0);
    neap_arena_destroy(&arena);
}

TEST(the_last_block_resizes_in_place) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 100);
    filled_block(&arena, 16, 16, 1);
    unsigned char *last = filled_block(&arena, 10, 16, 2);
    assert_ptr_equal(neap_arena_resize(&arena, last, 10, 84, 16), last);
    assert_null(neap_arena_resize(&arena, last, 84, 85, 16));
    assert_ptr_equal(neap_arena_resize(&arena, last, 84, 4, 16), last);
    assert_true(is_filled_with(last, 4, 2));
    assert_stats(neap_arena_stats(&arena), .capacity = 100, .used = 20, .peak = 100, .allocs = 2,
                 .failures = 1, .wanted = 101);
    neap_arena_destroy(&arena);
}

TEST(an_earlier_block_shrinks_in_place_and_grows_by_copying) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 1024);
    unsigned char *first = filled_block(&arena, 32, 8, 1);
    unsigned char *second = filled_block(&arena, 8, 8, 2);
    assert_ptr_equal(neap_arena_resize(&arena, first, 32, 20, 8), first);
    assert_ptr_equal(neap_arena_resize(&arena, first, 20, 50, 8), buffer + 40);
    assert_true(is_filled_with(buffer + 40, 20, 1));
    assert_true(is_filled_with(second, 8, 2));
    assert_int_equal(neap_arena_stats(&arena).allocs, 3);
    neap_arena_destroy(&arena);
}

TEST(a_last_block_slides_up_to_a_stricter_alignment) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 1024);
    filled_block(&arena, 1, 1, 0);
    void *digits = memcpy(filled_block(&arena, 10, 1, 0), "012345678", 10);
    assert_ptr_equal(neap_arena_resize(&arena, digits, 10, 12, 4), buffer + 4);
    assert_string_equal((char *)buffer + 4, "012345678");
    assert_int_equal(neap_arena_stats(&arena).used, 16);
    neap_arena_destroy(&arena);
}

TEST(marks_nest_and_may_be_rewound_to_again) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 1024);
    filled_block(&arena, 10, 1, 0);
    neap_mark outer = neap_arena_mark(&arena);
    for (int round = 0; round < 3; round++) {
        assert_ptr_equal(neap_arena_alloc(&arena, 20, 1), buffer + 10);
        neap_mark inner = neap_arena_mark(&arena);
        assert_ptr_equal(neap_arena_alloc(&arena, 300, 1), buffer + 30);
        neap_arena_rewind(&arena, inner);
        assert_int_equal(neap_arena_stats(&arena).used, 30);
        neap_arena_rewind(&arena, outer);
    }
    assert_stats(neap_arena_stats(&arena), .capacity = 1024, .used = 10, .peak = 330, .allocs = 7,
                 .wanted = 330);
    neap_arena_destroy(&arena);
}

TEST(a_foreign_mark_or_one_above_the_top_does_nothing) {
    neap_arena arena, other;
    init_arena_on(&arena, buffer, 1024);
    init_arena_on(&other, buffer + 1024, 1024);
    filled_block(&arena, 100, 1, 0);
    neap_mark ended = neap_arena_mark(&arena);
    neap_arena_reset(&arena);
    filled_block(&arena, 40, 1, 0);
    neap_arena_rewind(&arena, ended);
    neap_arena_rewind(&arena, neap_arena_mark(&other));
    assert_int_equal(neap_arena_stats(&arena).used, 40);
    neap_arena_destroy(&arena);
    neap_arena_destroy(&other);
}

TEST(wanted_adds_up_the_refusals_that_would_be_live_together) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 100);
    for (int frame = 0; frame < 3; frame++) {
        filled_block(&arena, 90, 1, 0);
        assert_null(neap_arena_alloc(&arena, 30, 1));
        neap_mark mark = neap_arena_mark(&arena);
        assert_null(neap_arena_alloc(&arena, 50, 1));
        neap_arena_rewind(&arena, mark);
        assert_null(neap_arena_alloc(&arena, 20, 1));
        neap_arena_reset(&arena);
    }
    assert_int_equal(neap_arena_stats(&arena).wanted, 90 + 30 + 50);
    neap_arena_destroy(&arena);
}

TEST(as_a_parent_it_takes_back_only_its_last_block) {
    neap_arena parent, first, second;
    init_arena_on(&parent, buffer, 1024);
    neap_desc desc = {.size = 256, .parent = neap_arena_allocator(&parent)};
    require_ok(neap_arena_init(&first, &desc));
    require_ok(neap_arena_init(&second, &desc));
    assert_ptr_equal(neap_arena_alloc(&second, 256, 1), buffer + 256);
    neap_arena_destroy(&first);
    assert_int_equal(neap_arena_stats(&parent).used, 512);
    neap_arena_destroy(&second);
    assert_int_equal(neap_arena_stats(&parent).used, 256);
    neap_arena_destroy(&parent);
}

// ---- Random operations beside a model --------------------------------------------------------------------

enum { MODEL_BLOCKS = 256 };

typedef struct {
    unsigned char *at;
    size_t size;
    int fill;
} model_block;

typedef struct {
    neap_arena arena;
    unsigned char *base;
    neap_stats stats;
    model_block blocks[MODEL_BLOCKS];
    struct {
        neap_mark mark;
        size_t used, block_count;
    } marks[8];
    size_t block_count, mark_count;
    uint64_t seed;
} arena_model;

// The textbook bump from offset `from`.
static unsigned char *model_place(arena_model *model, size_t from, size_t size, size_t align) {
    while ((uintptr_t)(model->base + from) % align != 0)
        from++;
    if (from + size > model->stats.capacity) {
        model->stats.failures++;
        return NULL;
    }
    model->stats.used = from + size;
    if (model->stats.used > model->stats.peak)
        model->stats.peak = model->stats.used;
    return model->base + from;
}

static void model_alloc(arena_model *model, size_t size, size_t align) {
    unsigned char *expected = model_place(model, model->stats.used, size, align);
    assert_ptr_equal(neap_arena_alloc(&model->arena, size, align), expected);
    if (!expected)
        return;
    int fill = (int)(++model->stats.allocs % 256);
    model->blocks[model->block_count++] = (model_block){memset(expected, fill, size), size, fill};
}

// Resizes one of the blocks that are newer than every mark.
static void model_resize(arena_model *model, size_t size, size_t align) {
    size_t first = model->mark_count ? model->marks[model->mark_count - 1].block_count : 0;
    if (first == model->block_count)
        return;
    model_block *block = &model->blocks[first + random_next(&model->seed) % (model->block_count - first)];
    unsigned char *expected = block->at;
    if (block->at + block->size == model->base + model->stats.used)
        expected = model_place(model, model->stats.used - block->size, size, align);
    else if (size > block->size || (uintptr_t)block->at % align != 0)
        expected = model_place(model, model->stats.used, size, align);
    assert_ptr_equal(neap_arena_resize(&model->arena, block->at, block->size, size, align), expected);
    if (!expected)
        return;
    assert_true(is_filled_with(expected, size < block->size ? size : block->size, block->fill));
    model->stats.allocs += expected != block->at;
    *block = (model_block){memset(expected, block->fill, size), size, block->fill};
}

static void model_mark(arena_model *model) {
    if (model->mark_count == COUNT_OF(model->marks))
        return;
    model->marks[model->mark_count].mark = neap_arena_mark(&model->arena);
    model->marks[model->mark_count].used = model->stats.used;
    model->marks[model->mark_count++].block_count = model->block_count;
}

// Rewinds to any one mark, or resets if there is none.
static void model_fall(arena_model *model) {
    for (size_t i = 0; i < model->block_count; i++)
        assert_true(is_filled_with(model->blocks[i].at, model->blocks[i].size, model->blocks[i].fill));
    if (model->mark_count == 0) {
        neap_arena_reset(&model->arena);
        model->stats.used = model->block_count = 0;
        return;
    }
    model->mark_count = random_below(&model->seed, (uint32_t)model->mark_count);
    neap_arena_rewind(&model->arena, model->marks[model->mark_count].mark);
    model->stats.used = model->marks[model->mark_count].used;
    model->block_count = model->marks[model->mark_count].block_count;
}

static void model_step(arena_model *model) {
    size_t size = random_below(&model->seed, 1U << random_below(&model->seed, 9));
    size_t align = (size_t)1 << random_below(&model->seed, 9);
    uint32_t choice = random_below(&model->seed, 20);
    if (choice < 2 || model->block_count == MODEL_BLOCKS)
        model_fall(model);
    else if (choice < 4)
        model_mark(model);
    else if (choice < 8)
        model_resize(model, size, align);
    else
        model_alloc(model, size, align);

    neap_stats stats = neap_arena_stats(&model->arena);
    assert_true(stats.failures ? stats.wanted > stats.capacity : stats.wanted == stats.peak);
    model->stats.wanted = stats.wanted;
    assert_memory_equal(&stats, &model->stats, sizeof stats);
}

TEST(random_operations_match_a_textbook_arena) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        arena_model model = {.seed = seed, .base = buffer + seed};
        model.stats.capacity = 1 + random_below(&model.seed, 2000);
        init_arena_on(&model.arena, model.base, model.stats.capacity);
        for (int step = 0; step < 500; step++)
            model_step(&model);
        neap_arena_destroy(&model.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_pack_with_no_header_and_padding_counts_as_used),
        cmocka_unit_test(typed_forms_take_the_size_and_alignment_of_their_type),
        cmocka_unit_test(a_count_whose_size_wraps_round_is_refused),
        cmocka_unit_test(the_last_block_resizes_in_place),
        cmocka_unit_test(an_earlier_block_shrinks_in_place_and_grows_by_copying),
        cmocka_unit_test(a_last_block_slides_up_to_a_stricter_alignment),
        cmocka_unit_test(marks_nest_and_may_be_rewound_to_again),
        cmocka_unit_test(a_foreign_mark_or_one_above_the_top_does_nothing),
        cmocka_unit_test(wanted_adds_up_the_refusals_that_would_be_live_together),
        cmocka_unit_test(as_a_parent_it_takes_back_only_its_last_block),
        cmocka_unit_test(random_operations_match_a_textbook_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
