#include "support/fixtures.h"

#include <neap/text.h>
#include <wchar.h>

static alignas(64) char buffer[512];

TEST(copies_are_terminated_and_take_no_spare_byte) {
    neap_arena arena;
    init_arena_on(&arena, memset(buffer, '#', sizeof buffer), sizeof buffer);
    assert_ptr_equal(neap_arena_strdup(&arena, "tide"), buffer);
    assert_ptr_equal(neap_arena_strdup(&arena, ""), buffer + 5);
    assert_ptr_equal(neap_arena_strndup(&arena, "spring", 3), buffer + 6);
    assert_ptr_equal(neap_arena_strndup(&arena, "ebb", 100), buffer + 10);
    neap_arena_destroy(&arena);
    assert_memory_equal(buffer, "tide\0\0spr\0ebb\0#", 15);
}

TEST(strndup_reads_no_further_than_the_length_or_the_terminator) {
    const char unterminated[] = {'l', 'o', 'w'};
    neap_arena arena;
    init_arena_on(&arena, buffer, sizeof buffer);
    assert_string_equal(neap_arena_strndup(&arena, unterminated, 3), "low");
    assert_string_equal(neap_arena_strndup(&arena, "high", SIZE_MAX), "high");
    assert_string_equal(neap_arena_strndup(&arena, NULL, 0), "");
    neap_arena_destroy(&arena);
}

TEST(a_copy_needs_room_for_its_terminator) {
    neap_arena arena;
    init_arena_on(&arena, buffer, 4);
    assert_null(neap_arena_strdup(&arena, "tide"));
    assert_null(neap_arena_strndup(&arena, "tides", 4));
    assert_string_equal(neap_arena_strdup(&arena, "ebb"), "ebb");
    neap_arena_destroy(&arena);
}

// Every length in every arena up to 200 bytes: before, at and past the end of the inline path and the arena.
TEST(printf_matches_snprintf_whenever_the_text_fits) {
    for (size_t size = 2; size <= 200; size++) {
        for (int width = 0; width <= 200; width++) {
            char expected[256];
            size_t needed = (size_t)snprintf(expected, sizeof expected, "%s%*d", "hp", width, -7) + 1;
            neap_arena arena;
            init_arena_on(&arena, memset(buffer, '#', sizeof buffer), size);
            filled_block(&arena, 1, 1, '!');
            char *text = neap_arena_printf(&arena, "%s%*d", "hp", width, -7);
            bool fits = 1 + needed <= size;
            assert_ptr_equal(text, fits ? buffer + 1 : NULL);
            if (fits)
                assert_string_equal(text, expected);
            assert_int_equal(neap_arena_stats(&arena).used, fits ? 1 + needed : 1);
            assert_int_equal(neap_arena_stats(&arena).failures, !fits);
            neap_arena_destroy(&arena);
            assert_true(buffer[0] == '!' && buffer[size] == '#');
        }
    }
}

TEST(printf_takes_strings_from_the_same_arena) {
    neap_arena arena;
    init_arena_on(&arena, buffer, sizeof buffer);
    char *name = neap_arena_strdup(&arena, "orc");
    assert_string_equal(neap_arena_printf(&arena, "%s hits %s for %d", name, name, 12),
                        "orc hits orc for 12");
    neap_arena_destroy(&arena);
}

TEST(printf_grows_the_arena) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.max_size = MIB}));
    char *text = neap_arena_printf(&arena, "%*s", 200000, "end");
    require(text);
    assert_int_equal(strlen(text), 200000);
    assert_string_equal(text + 199996, " end");
    neap_arena_destroy(&arena);
}

TEST(an_encoding_error_gives_null_and_takes_nothing) {
#ifdef _WIN32
    only_if(false); // MinGW's printf reports none
#endif
    const wchar_t lone_surrogate[] = {0xD800, 0};
    neap_arena arena;
    init_arena_on(&arena, buffer, sizeof buffer);
    assert_null(neap_arena_printf(&arena, "%ls", lone_surrogate));
    assert_int_equal(neap_arena_stats(&arena).used, 0);
    neap_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_terminated_and_take_no_spare_byte),
        cmocka_unit_test(strndup_reads_no_further_than_the_length_or_the_terminator),
        cmocka_unit_test(a_copy_needs_room_for_its_terminator),
        cmocka_unit_test(printf_matches_snprintf_whenever_the_text_fits),
        cmocka_unit_test(printf_takes_strings_from_the_same_arena),
        cmocka_unit_test(printf_grows_the_arena),
        cmocka_unit_test(an_encoding_error_gives_null_and_takes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
