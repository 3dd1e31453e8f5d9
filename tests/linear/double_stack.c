#include "support/fixtures.h"

#include <neap/checks.h>
#include <neap/double_stack.h>
#include <string.h>

enum { SIZE = 4000 };
static alignas(4096) unsigned char buffer[SIZE + 1];

// Each test runs on a shared stack, and again with NEAP_ONE_THREAD.
static unsigned flags;

static void open_stack(neap_double_stack *stack, void *memory, size_t size) {
    neap_desc desc = {.buffer = memory, .size = size, .flags = flags};
    assert_int_equal(neap_double_stack_init(stack, &desc), NEAP_OK);
}

static void expect_at(neap_double_stack *stack, neap_end end, size_t size, size_t offset) {
    assert_ptr_equal(neap_double_stack_alloc(stack, end, size, 1), buffer + offset);
}

// examples/streaming_world.c, which is also a test, shows a first-fit block failing at this.
TEST(a_new_level_fits_where_the_old_one_was) {
    const size_t mb = 1000000;
    neap_double_stack stack;
    neap_desc desc = {.size = 100 * mb, .flags = flags | NEAP_LAZY_PAGES};
    assert_int_equal(neap_double_stack_init(&stack, &desc), NEAP_OK);
    unsigned char *world = neap_double_stack_alloc(&stack, NEAP_LOW, 20 * mb, 16);
    require(world);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_HIGH, 30 * mb, 16), world + 70 * mb);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 20 * mb, 16), world + 20 * mb);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_HIGH, 30 * mb, 16), world + 40 * mb);
    assert_null(neap_double_stack_alloc(&stack, NEAP_LOW, 1, 1));
    assert_null(neap_double_stack_alloc(&stack, NEAP_HIGH, 1, 1));
    neap_double_stack_clear(&stack, NEAP_LOW);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 30 * mb, 16), world);
    assert_int_equal(neap_double_stack_used(&stack, NEAP_LOW), 30 * mb);
    assert_int_equal(neap_double_stack_used(&stack, NEAP_HIGH), 60 * mb);
    neap_double_stack_destroy(&stack);
}

TEST(the_peak_and_wanted_are_of_the_sum) {
    neap_double_stack stack;
    open_stack(&stack, buffer, 100);
    expect_at(&stack, NEAP_LOW, 60, 0);
    neap_double_stack_clear(&stack, NEAP_LOW);
    expect_at(&stack, NEAP_HIGH, 50, 50);
    expect_at(&stack, NEAP_LOW, 20, 0);
    assert_int_equal(neap_double_stack_stats(&stack).peak, 70);

    for (int i = 0; i < 3; i++) { // a refused block would have gone with the rewind
        neap_end_mark mark = neap_double_stack_mark(&stack, NEAP_LOW);
        assert_null(neap_double_stack_alloc(&stack, NEAP_LOW, 40, 1));
        neap_double_stack_rewind(&stack, mark);
    }
    assert_int_equal(neap_double_stack_stats(&stack).wanted, 110);
    assert_null(neap_double_stack_alloc(&stack, NEAP_LOW, 40, 1));
    assert_null(neap_double_stack_alloc(&stack, NEAP_HIGH, 40, 1));
    neap_double_stack_reset(&stack);
    assert_int_equal(neap_double_stack_stats(&stack).wanted, 150);
    assert_int_equal(neap_double_stack_stats(&stack).peak, 70);
    neap_double_stack_destroy(&stack);
}

TEST(a_foreign_or_high_mark_and_an_unknown_end_change_nothing) {
    neap_double_stack stack, other;
    open_stack(&stack, buffer, 100);
    open_stack(&other, buffer + 128, 100);
    expect_at(&stack, NEAP_HIGH, 30, 70);
    neap_end_mark high = neap_double_stack_mark(&stack, NEAP_HIGH);
    neap_double_stack_clear(&stack, NEAP_HIGH);
    expect_at(&stack, NEAP_HIGH, 10, 90);

    neap_double_stack_rewind(&stack, high);
    neap_double_stack_rewind(&stack, neap_double_stack_mark(&other, NEAP_HIGH));
    neap_double_stack_rewind(&stack, neap_double_stack_mark(&stack, (neap_end)2));
    neap_double_stack_clear(&stack, (neap_end)2);
    assert_null(neap_double_stack_alloc(&stack, (neap_end)2, 1, 1));
    assert_int_equal(neap_double_stack_stats(&stack).used, 10);
    neap_double_stack_destroy(&stack);
    neap_double_stack_destroy(&other);
}

TEST(as_a_parent_an_end_takes_back_only_its_last_block) {
    neap_double_stack stack;
    open_stack(&stack, buffer, 100);
    for (neap_end end = NEAP_LOW; end <= NEAP_HIGH; end++) {
        neap_allocator parent = neap_double_stack_allocator(&stack, end);
        void *first = parent.resize(parent.self, NULL, 0, 8, 1);
        void *last = parent.resize(parent.self, NULL, 0, 8, 1);
        require(last);
        memcpy(last, "a block", 8);
        parent.release(parent.self, first, 8, 1);
        assert_int_equal(neap_double_stack_used(&stack, end), 16);
        last = parent.resize(parent.self, last, 8, 20, 1);
        assert_ptr_equal(last, buffer + (end == NEAP_LOW ? 8 : 64));
        assert_null(parent.resize(parent.self, last, 20, 93, 1));
        assert_string_equal(last, "a block");
        parent.release(parent.self, last, 20, 1);
        assert_int_equal(neap_double_stack_used(&stack, end), end == NEAP_LOW ? 8 : 16);
    }
    assert_int_equal(neap_double_stack_stats(&stack).peak, 44);
    neap_double_stack_destroy(&stack);
}

TEST(the_low_ends_last_block_gives_back_what_it_sheds_and_stays_the_last) {
    for (size_t zone = 0; zone <= (NEAP_WITH_CHECKS ? 16 : 0); zone += 16) {
        neap_double_stack stack;
        unsigned checks = zone ? NEAP_CHECK_OVERRUNS : 0;
        require_ok(neap_double_stack_init(
            &stack, &(neap_desc){.buffer = buffer, .size = 100, .flags = flags, .checks = checks}));
        neap_allocator parent = neap_double_stack_allocator(&stack, NEAP_LOW);
        assert_ptr_equal(parent.resize(parent.self, NULL, 0, 80, 1), buffer);
        assert_ptr_equal(parent.resize(parent.self, buffer, 80, 10, 1), buffer);
        assert_int_equal(neap_double_stack_used(&stack, NEAP_LOW), 10 + zone);
        assert_ptr_equal(parent.resize(parent.self, buffer, 10, 70, 1), buffer);
        memset(buffer, 1, 70);
        assert_ptr_equal(parent.resize(parent.self, buffer, 70, 20, 1), buffer);
        assert_true(is_filled_with(buffer, 20, 1));
        parent.release(parent.self, buffer, 20, 1);
        assert_stats(neap_double_stack_stats(&stack), .capacity = 100, .peak = 80 + zone, .allocs = 1,
                     .wanted = 80 + zone);
        neap_double_stack_destroy(&stack);
    }
}

// Opens a stack on addresses that nothing touches.
static unsigned char *open_vast(neap_double_stack *stack, uint64_t size) {
    only_if(sizeof(void *) >= 8 && !NEAP_SANITIZED); // it needs the addresses, and no shadow of them
    unsigned char *memory = (unsigned char *)(uintptr_t)(UINT64_C(1) << 40);
    open_stack(stack, memory, (size_t)size);
    return memory;
}

TEST(it_packs_to_the_byte_below_4_gib) {
    neap_double_stack stack;
    unsigned char *memory = open_vast(&stack, UINT32_MAX);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, UINT32_MAX, 1), memory);
    neap_double_stack_clear(&stack, NEAP_LOW);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_HIGH, UINT32_MAX - 1, 1), memory + 1);
    assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 1, 1), memory);
    assert_null(neap_double_stack_alloc(&stack, NEAP_LOW, 1, 1));
    neap_double_stack_destroy(&stack);
}

TEST(allocs_are_exact_however_few_bits_the_tops_leave_to_count_them) {
    for (unsigned bits = 28; bits <= 32; bits++) {
        neap_double_stack stack;
        unsigned char *memory = open_vast(&stack, (UINT64_C(1) << bits) - 1);
        for (size_t i = 0; i < 600; i++) {
            assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 1, 1), memory + i);
            assert_non_null(neap_double_stack_alloc(&stack, NEAP_HIGH, (size_t)1 << (bits - 9), 1));
            if (i % 300 == 299)
                neap_double_stack_clear(&stack, NEAP_HIGH);
            assert_int_equal(neap_double_stack_stats(&stack).allocs, 2 * i + 2);
        }
        neap_double_stack_destroy(&stack);
    }
}

TEST(from_4_gib_to_below_128_it_counts_in_32_bytes) {
    const uint64_t gib = 1 << 30, sizes[] = {4 * gib, 64 * gib, 128 * gib - 1};
    neap_double_stack stack;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        unsigned char *memory = open_vast(&stack, sizes[i]);
        size_t capacity = (size_t)sizes[i] / 32 * 32;
        assert_int_equal(neap_double_stack_stats(&stack).capacity, capacity);
        assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, capacity, 1), memory);
        neap_double_stack_clear(&stack, NEAP_LOW);
        assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 1, 1), memory);
        assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_LOW, 33, 1), memory + 32);
        assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_HIGH, 1, 1), memory + capacity - 1);
        assert_null(neap_double_stack_alloc(&stack, NEAP_HIGH, capacity - 127, 1));
        assert_ptr_equal(neap_double_stack_alloc(&stack, NEAP_HIGH, capacity - 128, 1), memory + 96);
        assert_int_equal(neap_double_stack_stats(&stack).used, capacity);
        neap_double_stack_destroy(&stack);
    }
    assert_int_equal(neap_double_stack_init(&stack, &(neap_desc){.size = (size_t)(128 * gib)}),
                     NEAP_BAD_ARGUMENT);
}

typedef struct {
    unsigned char *low, *high;
    struct {
        neap_end_mark mark;
        unsigned char *top;
    } marks[2][8];
    uint32_t mark_count[2];
} model;

// Finds the block's place byte by byte.
static unsigned char *model_alloc(model *it, neap_end end, size_t size, size_t align) {
    for (size_t padding = 0; padding + size <= (size_t)(it->high - it->low); padding++) {
        unsigned char *block = end == NEAP_LOW ? it->low + padding : it->high - size - padding;
        if (!neap_is_aligned(block, align))
            continue;
        if (end == NEAP_LOW)
            it->low = block + size;
        else
            it->high = block;
        return block;
    }
    return NULL;
}

static void model_step(model *it, neap_double_stack *stack, uint64_t *seed) {
    neap_end end = random_below(seed, 2) ? NEAP_LOW : NEAP_HIGH;
    unsigned char **top = end == NEAP_LOW ? &it->low : &it->high;
    uint32_t *count = &it->mark_count[end], choice = random_below(seed, 16);
    if (*count == 0 || (choice == 0 && *count < COUNT_OF(it->marks[end]))) {
        it->marks[end][*count].mark = neap_double_stack_mark(stack, end);
        it->marks[end][(*count)++].top = *top;
    } else if (choice == 1) {
        *count = 1 + random_below(seed, *count);
        neap_double_stack_rewind(stack, it->marks[end][*count - 1].mark);
        *top = it->marks[end][*count - 1].top;
    } else {
        size_t size = random_below(seed, 150), align = (size_t)1 << random_below(seed, 9);
        assert_ptr_equal(neap_double_stack_alloc(stack, end, size, align), model_alloc(it, end, size, align));
    }
}

TEST(both_ends_match_a_model_of_two_pointers) {
    neap_double_stack stack;
    open_stack(&stack, buffer + 1, SIZE);
    model it = {.low = buffer + 1, .high = buffer + 1 + SIZE};
    uint64_t seed = 1, peak = 0;
    for (int step = 0; step < 50000; step++) {
        model_step(&it, &stack, &seed);
        uint64_t used = SIZE - (uint64_t)(it.high - it.low);
        peak = used > peak ? used : peak;
        assert_int_equal(neap_double_stack_stats(&stack).used, used);
        assert_int_equal(neap_double_stack_stats(&stack).peak, peak);
        assert_true(neap_double_stack_validate(&stack));
    }
    assert_int_equal(peak, SIZE);
    neap_double_stack_destroy(&stack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_level_fits_where_the_old_one_was),
        cmocka_unit_test(the_peak_and_wanted_are_of_the_sum),
        cmocka_unit_test(a_foreign_or_high_mark_and_an_unknown_end_change_nothing),
        cmocka_unit_test(as_a_parent_an_end_takes_back_only_its_last_block),
        cmocka_unit_test(the_low_ends_last_block_gives_back_what_it_sheds_and_stays_the_last),
        cmocka_unit_test(it_packs_to_the_byte_below_4_gib),
        cmocka_unit_test(allocs_are_exact_however_few_bits_the_tops_leave_to_count_them),
        cmocka_unit_test(from_4_gib_to_below_128_it_counts_in_32_bytes),
        cmocka_unit_test(both_ends_match_a_model_of_two_pointers),
    };
    cmocka_run_group_tests_name("shared", tests, NULL, NULL);
    flags = NEAP_ONE_THREAD;
    return cmocka_run_group_tests_name("one thread", tests, NULL, NULL);
}
