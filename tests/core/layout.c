#include "support/test.h"

#include <neap/layout.h>

TEST(rounding_matches_division) {
    for (size_t align = 1; align <= 128; align *= 2) {
        for (size_t value = 0; value < 300; value++) {
            assert_int_equal(neap_align_down(value, align), value / align * align);
            assert_int_equal(neap_align_up(value, align), (value + align - 1) / align * align);
            assert_int_equal(neap_is_aligned((void *)(uintptr_t)value, align), value % align == 0);
        }
    }
}

TEST(rounding_up_past_size_max_gives_zero) {
    assert_int_equal(neap_align_up(SIZE_MAX - 15, 16), SIZE_MAX - 15);
    assert_int_equal(neap_align_up(SIZE_MAX - 14, 16), 0);
    assert_int_equal(neap_align_up(SIZE_MAX, 16), 0);
    assert_int_equal(neap_align_up(SIZE_MAX, 1), SIZE_MAX);
}

TEST(a_power_of_two_has_exactly_one_bit) {
    for (unsigned value = 0; value < 5000; value++)
        assert_int_equal(neap_is_power_of_two(value), __builtin_popcount(value) == 1);
    assert_true(neap_is_power_of_two(SIZE_MAX / 2 + 1));
    assert_false(neap_is_power_of_two(SIZE_MAX));
}

TEST(a_layout_is_its_types_size_and_alignment) {
    typedef struct {
        alignas(32) char bytes[40];
    } wide;
    static const neap_layout constant = NEAP_LAYOUT_INIT(wide);
    assert_true(constant.size == 64 && constant.align == 32);
    assert_true(NEAP_LAYOUT(wide).size == 64 && NEAP_LAYOUT(wide).align == 32);
}

TEST(counters_have_a_cache_line_each_and_add_up) {
    neap_counter counters[3] = {{1}, {20}, {(uint64_t)1 << 40}};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        assert_true(neap_is_aligned(&counters[i].value, NEAP_CACHE_LINE));
    assert_int_equal(neap_counter_sum(counters, 3), ((uint64_t)1 << 40) + 21);
    assert_int_equal(neap_counter_sum(counters, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_matches_division),
        cmocka_unit_test(rounding_up_past_size_max_gives_zero),
        cmocka_unit_test(a_power_of_two_has_exactly_one_bit),
        cmocka_unit_test(a_layout_is_its_types_size_and_alignment),
        cmocka_unit_test(counters_have_a_cache_line_each_and_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
