#include "support/fixtures.h"

#include <jansson.h>
#include <neap/telemetry_print.h>
#include <stdlib.h>

typedef bool printer(const neap_telemetry *telemetry, FILE *out);

static uint64_t overflows;

static neap_stats read_stats(const void *stats) {
    return *(const neap_stats *)stats;
}

// Two frames with fixed figures, of which only the second watches an allocator. The caller frees the text.
static char *print_two_frames(printer *print, const char *name) {
    neap_stats stats = {0};
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 2, 1, NULL));
    for (uint64_t frame = 0; frame < 2; frame++) {
        if (frame == 1) {
            require_ok(neap_telemetry_watch(&telemetry, (neap_probe){name, NEAP_ITEMS, read_stats, &stats}));
            stats = (neap_stats){.capacity = 64,
                                 .used = 10,
                                 .peak = 64,
                                 .failures = 3,
                                 .evictions = 4,
                                 .wanted = 70,
                                 .overflows = overflows,
                                 .overflow_peak = 2 * overflows};
        }
        neap_frame_report *report = (neap_frame_report *)neap_telemetry_end_frame(&telemetry);
        report->ns = 1500000 + frame * 1000000;
        report->page_faults = 7 - frame * 7;
    }
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    require(out);
    assert_true(print(&telemetry, out));
    fclose(out);
    neap_telemetry_destroy(&telemetry);
    return text;
}

static void assert_prints(printer *print, const char *name, const char *expected) {
    char *text = print_two_frames(print, name);
    assert_string_equal(text, expected);
    free(text);
}

TEST(people_get_the_summary_and_the_advice_with_no_control_characters) {
    assert_prints(
        neap_telemetry_print, "sparks\x1b[2J\n\xC2\x9B\x9B \xC3\xA9",
        "      2 frames       mean        p99      worst\n"
        "time, ms            2.000      2.500      2.500  (frame 1)\n"
        "page faults         3.500          7          7  (frame 0)\n"
        "heap calls     not counted: link neap::count\n"
        "\n"
        "    capacity         peak   refused   evicted       advice\n"
        "          64           64         3         4          105  items  sparks?[2J??? \xC3\xA9\n");
}

TEST(csv_quotes_names_and_leaves_empty_what_was_not_measured) {
    assert_prints(neap_telemetry_print_csv, "=\"a\",b",
                  "frame,ns,page_faults,heap_calls,\"used:=\"\"a\"\",b\",\"peak:=\"\"a\"\",b\","
                  "\"failures:=\"\"a\"\",b\",\"evictions:=\"\"a\"\",b\"\n"
                  "0,1500000,7,,,,,\n"
                  "1,2500000,0,,10,64,3,4\n");
}

TEST(overflows_show_for_an_allocator_that_has_had_any) {
    overflows = 5;
    const char *expected[] = {"105  items  a  (5 overflowed, with up to 10 items in its fallback)\n",
                              "\"overflows:a\"\n0,1500000,7,,,,,,\n1,2500000,0,,10,64,3,4,5\n",
                              "\"evictions\": 4, \"overflows\": 5}"};
    printer *printers[] = {neap_telemetry_print, neap_telemetry_print_csv, neap_telemetry_print_json};
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        char *text = print_two_frames(printers[i], "a");
        assert_non_null(strstr(text, expected[i]));
        free(text);
    }
    overflows = 0;
}

static void assert_json_has_name(const char *name, const char *parsed_name) {
    char *text = print_two_frames(neap_telemetry_print_json, name);
    json_t *parsed = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    json_t *expected = json_pack("{s[{si si si sn s[]} {si si si sn s[{ss si si si si}]}]}", "frames",    //
                                 "frame", 0, "ns", 1500000, "page_faults", 7, "heap_calls", "allocators", //
                                 "frame", 1, "ns", 2500000, "page_faults", 0, "heap_calls", "allocators", //
                                 "name", parsed_name, "used", 10, "peak", 64, "failures", 3, "evictions", 4);
    if (!json_equal(parsed, expected))
        fail_msg("%s", text);
    json_decref(parsed);
    json_decref(expected);
    free(text);
}

TEST(json_keeps_any_name_that_is_text) {
    const char *names[] = {"sparks", "", "\"}],\\", "\n\t\x01\x7f", "\xC3\xA9\xE6\xBD\xAE\xF0\x9F\x8C\x8A"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_json_has_name(names[i], names[i]);
}

#define REPLACED "\xEF\xBF\xBD"

TEST(json_replaces_bytes_that_are_not_utf8) {
    assert_json_has_name("caf\xE9", "caf" REPLACED);                               // Latin-1
    assert_json_has_name("\xC0\xAF", REPLACED REPLACED);                           // overlong
    assert_json_has_name("\xED\xA0\x80", REPLACED REPLACED REPLACED);              // a surrogate
    assert_json_has_name("\xF4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED); // past U+10FFFF
}

TEST(a_long_name_is_cut_between_characters) {
    assert_json_has_name("012345678901234567890123456789012345678901234\xE6\xBD\xAE",
                         "012345678901234567890123456789012345678901234");
}

TEST(json_of_no_frames_is_an_empty_list) {
    char text[64] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    require(out);
    assert_true(neap_telemetry_print_json(&(neap_telemetry){0}, out));
    fclose(out);
    assert_string_equal(text, "{\"frames\": [\n]}\n");
}

TEST(a_failed_write_is_reported) {
    printer *printers[] = {neap_telemetry_print, neap_telemetry_print_csv, neap_telemetry_print_json};
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        char too_small[4];
        FILE *out = fmemopen(too_small, sizeof too_small, "w");
        require(out);
        assert_false(printers[i](&(neap_telemetry){0}, out));
        fclose(out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(people_get_the_summary_and_the_advice_with_no_control_characters),
        cmocka_unit_test(csv_quotes_names_and_leaves_empty_what_was_not_measured),
        cmocka_unit_test(overflows_show_for_an_allocator_that_has_had_any),
        cmocka_unit_test(json_keeps_any_name_that_is_text),
        cmocka_unit_test(json_replaces_bytes_that_are_not_utf8),
        cmocka_unit_test(a_long_name_is_cut_between_characters),
        cmocka_unit_test(json_of_no_frames_is_an_empty_list),
        cmocka_unit_test(a_failed_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
