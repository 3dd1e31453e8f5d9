// NEAP_CHECKS, as people type it.
#include "support/child.h"
#include "support/test.h"

#include <neap/neap.h>
#include <stdlib.h>
#include <string.h>

// What an arena of this name shows of its settings: the byte in a new block, and which request fails.
typedef struct {
    bool fills, has_red_zones;
    unsigned fails_at;
} behaviour;

static behaviour behaviour_under(const char *setting, const char *name) {
    setenv("NEAP_CHECKS", setting, 1);
    neap_arena arena;
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.name = name, .size = 4096}), NEAP_OK);
    unsetenv("NEAP_CHECKS");
    unsigned char *block = neap_arena_alloc(&arena, 1, 1);
    require(block);
    behaviour seen = {*block == NEAP_FILL_NEW, neap_arena_stats(&arena).used > 1, 0};
    for (unsigned request = 2; request < 20; request++)
        if (!neap_arena_alloc(&arena, 1, 1))
            seen.fails_at = request;
    neap_arena_destroy(&arena);
    return seen;
}

TEST(any_case_spacing_and_scope_works) {
    static const struct {
        const char *setting, *name;
        behaviour expected;
    } cases[] = {
        {"", "frame", {false, false, 0}},
        {"none", "frame", {false, false, 0}},
        {"all", "frame", {true, true, 0}},
        {"1", "frame", {true, true, 0}},
        {" \"ALL\"\r\n", "frame", {true, true, 0}},
        {"Fill", "frame", {true, false, 0}},
        {"marks , fill,,", "frame", {true, false, 0}},
        {"fill overruns", "frame", {true, true, 0}},
        {"fail=12", "frame", {false, false, 12}},
        {"FAIL = 3, fill", "frame", {true, false, 3}},
        {"frame:fill", "frame", {true, false, 0}},
        {"Frame : fill", "frame/3", {true, false, 0}},
        {"frame/2: fill", "frame/3", {false, false, 0}},
        {"frame: fill", "frames", {false, false, 0}},
        {"ui, level two: fill; frame: overruns", "level two", {true, false, 0}},
        {"fill; frame: overruns, fail=2;", "frame", {true, true, 2}},
        {"fill; frame: overruns, fail=2;", "other", {true, false, 0}},
        {"ui::text: fill", "ui::text", {true, false, 0}},
        {"arena: fill", NULL, {true, false, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        behaviour seen = behaviour_under(cases[i].setting, cases[i].name), expected = cases[i].expected;
        if (seen.fills != expected.fills || seen.has_red_zones != expected.has_red_zones ||
            seen.fails_at != expected.fails_at)
            fail_msg("NEAP_CHECKS=%s is misread", cases[i].setting);
    }
}

static void init_twice(const void *setting) {
    behaviour_under(setting, "frame");
    if (!behaviour_under(setting, "frame").fills)
        _Exit(1);
}

TEST(an_unknown_word_gets_one_message_that_lists_the_valid_ones) {
    const char *const settings[][2] = {{"stael, fill", "\"stael\""},
                                       {"fill; ui: fail=x", "\"fail\""},
                                       {"fill, fail=0", "\"fail\""},
                                       {"fill, fail=99999999999999999999", "\"fail\""}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        child_outcome outcome = run_in_child(init_twice, settings[i][0]);
        assert_int_equal(outcome.status, 0);
        const char *named = strstr(outcome.errors, settings[i][1]);
        require(named);
        assert_null(strstr(named + 1, settings[i][1]));
        assert_non_null(strstr(named, "all, none, stale, marks, frees, overruns, fill, threads, leaks"));
    }
}

static void init_once(const void *setting) {
    behaviour_under(setting, "frame");
}

TEST(a_check_or_a_pattern_where_a_name_belongs_gets_a_message) {
    const char *const settings[][2] = {{"frame: fill, ui: frees", "\"frame: fill, ui\""},
                                       {"frame: fail=2 ui: frees", "\"frame: fail=2 ui\""},
                                       {"All, ui: leaks", "\"All, ui\""},
                                       {"stale:frees", "\"stale\""},
                                       {"fra*: fill", "\"fra*\""}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        child_outcome outcome = run_in_child(init_once, settings[i][0]);
        assert_non_null(strstr(outcome.errors, settings[i][1]));
        assert_non_null(strstr(outcome.errors, "semicolon"));
    }
    assert_string_equal(run_in_child(init_once, "fill; ui::text, worker threads, 1: frees").errors, "");
}

static void init_and_exit(const void *setting) {
    setenv("NEAP_CHECKS", setting, 1);
    neap_frames frames;
    neap_arena level;
    if (neap_frames_init(&frames, 2, 1, 4096, &(neap_desc){.name = "frame"}) != NEAP_OK ||
        neap_arena_init(&level, &(neap_desc){.name = "level", .size = 4096}) != NEAP_OK)
        _Exit(1);
    exit(0);
}

TEST(a_name_that_matches_nothing_gets_a_message_at_exit) {
    assert_string_equal(run_in_child(init_and_exit, "fill; LEVEL, frame/1: stale; frame,: marks").errors, "");
    child_outcome outcome = run_in_child(init_and_exit, "level, frmae: fill; frame: marks; frame/2: fill");
    assert_non_null(strstr(outcome.errors, "no allocator was named \"frmae\""));
    assert_non_null(strstr(outcome.errors, "no allocator was named \"frame/2\""));
    assert_null(strstr(outcome.errors, "\"level\""));
    assert_null(strstr(outcome.errors, "\"frame\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            an_unknown_word_gets_one_message_that_lists_the_valid_ones), // while it is unread here
        cmocka_unit_test(a_check_or_a_pattern_where_a_name_belongs_gets_a_message),
        cmocka_unit_test(a_name_that_matches_nothing_gets_a_message_at_exit),
        cmocka_unit_test(any_case_spacing_and_scope_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
