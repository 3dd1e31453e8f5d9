#include <neap/string_builder.h>

#include "strict_allocator.h"

enum { MOST = 3000 };

// Makes one random call on the string, and the same change to `expected` unless that is refused.
static void step(neap_string *string, char *expected, const strict_source *source, uint64_t *seed) {
    const neap_string before = *string;
    const unsigned requests = source->requests;
    const size_t length = strlen(expected), at = random_below(seed, (uint32_t)length + 1);
    const int number = (int)random_below(seed, 2000);
    static char piece[2 * MOST + 16];
    piece[0] = '\0';
    bool is_granted = true, is_addition = true;
    switch (length >= MOST ? 0 : random_below(seed, 9)) {
    case 0:
        neap_string_truncate(string, at / 2);
        expected[at / 2] = '\0';
        break;
    case 1:
        memcpy(piece, expected + at, strlen(expected + at) + 1);
        is_granted = neap_string_append(string, string->text + at);
        break;
    case 2:
        (void)snprintf(piece, sizeof piece, "<%s|%s>", expected + at, expected);
        is_granted = neap_string_printf(string, "<%s|%s>", string->text + at, string->text);
        break;
    case 3:
        (void)snprintf(piece, sizeof piece, "%*d", number, number);
        is_granted = neap_string_printf(string, "%*d", number, number);
        break;
    case 4:
        is_addition = false;
        is_granted = neap_string_trim(string);
        require(!is_granted || string->capacity == (before.capacity != 0 ? length + 1 : 0));
        break;
    case 5:
        is_addition = false;
        is_granted = neap_string_reserve(string, (size_t)number);
        require(!is_granted || string->capacity > (size_t)number);
        break;
    default:
        piece[0] = (char)('a' + number % 26), piece[1] = '\0';
        is_granted = neap_string_push(string, piece[0]);
    }
    if (is_granted)
        memcpy(expected + strlen(expected), piece, strlen(piece) + 1);
    require(source->requests - requests <= 1);
    require(is_granted == (source->requests == requests || source->requests != source->fail_at));
    require(is_granted || (string->text == before.text && string->capacity == before.capacity));
    require(string->was_refused == (before.was_refused || (is_addition && !is_granted)));
    require(string->length == strlen(expected) && strcmp(string->text, expected) == 0);
}

// Returns how many requests it made.
static unsigned follow_model(unsigned steps, unsigned fail_at) {
    strict_source source = {.fail_at = fail_at};
    char expected[3 * MOST + 16] = "";
    neap_string string;
    neap_string_init(&string, strict_allocator(&source));
    for (uint64_t seed = 1; steps > 0; steps--)
        step(&string, expected, &source, &seed);
    neap_string_destroy(&string);
    assert_int_equal(source.live_count, 0);
    return source.requests;
}

TEST(it_follows_a_model_that_appends_its_own_text) {
    assert_true(follow_model(10000, 0) > 1000);
}

TEST(a_refusal_of_any_request_leaves_it_whole) {
    unsigned fail_at = 1;
    while (follow_model(200, fail_at) >= fail_at)
        fail_at++;
    assert_true(fail_at > 20);
}

TEST(a_reserved_length_can_be_filled_with_no_further_request) {
    for (int length = 1; length < 1100; length++) {
        strict_source source = {0};
        neap_string string;
        neap_string_init(&string, strict_allocator(&source));
        require(neap_string_reserve(&string, (size_t)length) && string.text[0] == '\0');
        require(neap_string_printf(&string, "%*d", length, 7));
        require(source.requests == 1 && strcmp(string.text + length - 1, "7") == 0);
        neap_string_destroy(&string);
    }
}

TEST(bytes_may_be_zeros_and_sizes_that_overflow_are_refused) {
    strict_source source = {0};
    neap_string string;
    neap_string_init(&string, strict_allocator(&source));
    assert_true(neap_string_append_bytes(&string, NULL, 0) && source.requests == 0);
    assert_true(neap_string_append_bytes(&string, "a\0b", 3) && neap_string_printf(&string, "%c!", 0));
    for (size_t less = 0; less < 8; less++)
        assert_false(neap_string_reserve(&string, SIZE_MAX - less) ||
                     neap_string_append_bytes(&string, "", SIZE_MAX - less));
    neap_string_truncate(&string, 6);
    assert_true(string.length == 5 && string.was_refused && source.requests == 1);
    assert_memory_equal(string.text, "a\0b\0!", 6);
    neap_string_reset(&string);
    assert_true(string.length == 0 && string.text[0] == '\0' && !string.was_refused && string.capacity == 64);
    neap_string_destroy(&string);
}

TEST(a_zeroed_or_destroyed_one_refuses_all) {
    neap_string string = {0};
    for (int round = 0; round < 2; round++) {
        assert_false(neap_string_push(&string, 'a') || neap_string_append(&string, "a") ||
                     neap_string_printf(&string, "%2000d", 1) || neap_string_reserve(&string, 1));
        neap_string_reset(&string);
        assert_true(neap_string_trim(&string));
        neap_string_destroy(&string);
        assert_string_equal(string.text, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_a_model_that_appends_its_own_text),
        cmocka_unit_test(a_refusal_of_any_request_leaves_it_whole),
        cmocka_unit_test(a_reserved_length_can_be_filled_with_no_further_request),
        cmocka_unit_test(bytes_may_be_zeros_and_sizes_that_overflow_are_refused),
        cmocka_unit_test(a_zeroed_or_destroyed_one_refuses_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
