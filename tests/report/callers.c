// The call tree as text and as folded stacks.
#include "support/harness.h"
#include "support/play.h"

#define START " < main < libc.so!__libc_start_main < _start"

static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_begin("game.neap", "game");
    uint64_t level = play_alloc("read_file < load" START, 5000);
    play_frame();
    for (unsigned frame = 1; frame <= 10; frame++) {
        play_temporaries("xmalloc < label at line 3 < hud < std::function::call < tick" START, 10, 2);
        play_temporaries("xmalloc < label at line 4 < hud < std::function::call < tick" START, 10, 1);
        play_temporaries("label at line 3 < menu < tick" START, 10, 1);
        play_call.ns = 20 * CALL_NS;
        play_temporaries("tick" START, 1000, 1);
        play_call.ns = CALL_NS;
        if (frame == 4)
            play_resize("append < tick" START, level, 7000);
        if (frame == 8)
            play_free(level);
        play_frame();
    }
    play_temporaries("save" START, 8, 99);
    play_end(TRACE_EXITED, 0);
    return 0;
}

#define FOLDED(...) NEAP("report", "--folded", "-", __VA_ARGS__).out

TEST(the_tree_has_functions_without_wrappers_or_the_run_time) {
    assert_string_equal(NEAP("report", "game.neap", "--callers", "--range", "5:").out,
                        "Allocations in frames 5 to 10: 30. Below each function are those that it calls.\n"
                        "          30   100%  main\n"
                        "          30   100%    tick\n"
                        "          18    60%      hud\n"
                        "          18    60%        label  game.c\n"
                        "           6    20%      menu\n"
                        "           6    20%        label  game.c\n");
}

TEST(bottom_up_adds_up_a_function_over_its_callers) {
    assert_string_equal(NEAP("report", "game.neap", "--bottom-up", "--range", "5:5", "--top", "2").out,
                        "Allocations in frame 5: 5. Below each function are its callers.\n"
                        "           4    80%  label  game.c\n"
                        "           3    60%    hud\n"
                        "           1    20%    (1 smaller one)\n"
                        "           1    20%  (1 smaller one)\n");
    assert_has(FOLDED("game.neap", "--bottom-up"), "label;hud;tick;main 30\n");
}

TEST(each_weight_has_its_worked_number) {
    assert_string_equal(FOLDED("game.neap"), "main;tick 10\n"
                                             "main;tick;hud;label 30\n"
                                             "main;tick;menu;label 10\n"
                                             "main;tick;append 1\n");
    assert_has(FOLDED("game.neap", "--by", "bytes"), "main;tick 10000\nmain;tick;hud;label 300\n");
    assert_has(FOLDED("game.neap", "--by", "time"), "main;load;read_file 50\nmain;tick 20000\n");
    assert_string_equal(FOLDED("game.neap", "--by", "live", "--range", "2:3"), "main;load;read_file 5000\n");
    assert_string_equal(FOLDED("game.neap", "--by", "live", "--range", ":7"), "main;load;read_file 7000\n");
    assert_string_equal(FOLDED("game.neap", "--by", "live"), "");
    assert_lacks(FOLDED("game.neap", "--ignore", "hud"), "hud");
}

TEST(recursion_counts_once) {
    play_begin("deep.neap", "game");
    play_temporaries("walk < walk < walk < main", 8, 5);
    play_temporaries("walk < main", 8, 2);
    play_temporaries("list < value < list < value < main", 8, 3);
    play_temporaries("list < value < main", 8, 1);
    play_temporaries("event < load < event < main", 8, 9);
    play_end(TRACE_EXITED, 0);
    assert_string_equal(FOLDED("deep.neap"), "main;walk 7\nmain;value;list 4\nmain;event;load;event 9\n");
    assert_has(NEAP("report", "deep.neap", "--callers").out, "in the whole run: 20.");
    assert_has(NEAP("report", "deep.neap", "--bottom-up").out, "  4    20%  list\n");
}

TEST(what_a_stack_lacks_is_marked) {
    g_autoptr(GString) deep = g_string_new("walk");
    for (unsigned i = 1; i < 64; i++)
        g_string_append(deep, " < walk");
    play_begin("marks.neap", "game");
    play_temporaries(deep->str, 8, 1);
    play_temporaries("libGL.so!0x10 < draw < main", 8, 2);
    play_temporaries("", 8, 3);
    play_temporaries("0x20 < 0x30 < libc.so!__libc_start_main < 0x40", 8, 4);
    play_end(TRACE_EXITED, 0);
    assert_string_equal(FOLDED("marks.neap"), "[no stack] 3\n"
                                              "[stack too deep];walk 1\n"
                                              "main;draw;[graphics driver] 2\n"
                                              "game+0x30;game+0x20 4\n");
    assert_has(NEAP("report", "marks.neap").out, "3  [no stack]\n");
}

TEST(any_name_stays_one_folded_frame) {
    play_begin("names.neap", "game");
    play_temporaries("stage 2 < two\nlines < [u8; 4] as Item", 8, 7);
    play_end(TRACE_EXITED, 0);
    assert_int_equal(NEAP("report", "names.neap", "--folded", "names.txt").status, 0);
    g_autofree char *text = read_file("names.txt");
    assert_string_equal(text, "[u8: 4] as Item;two?lines;stage_2 7\n");
}

TEST(options_that_do_not_fit_are_refused) {
    assert_refused(NEAP("report", "game.neap", "--by", "mass"), "allocs, bytes, time or live, not \"mass\"");
    assert_refused(NEAP("report", "game.neap", "--json", "--bottom-up"), "only with --callers or --folded");
    assert_refused(NEAP("report", "game.neap", "--json", "--callers"), "give only one of");
    assert_refused(NEAP("report", "--folded", "game.neap"), "name a trace");
    const char *own_trace = TEST_FOLDER "/../trace/own.neap";
    assert_refused(NEAP("report", own_trace, "--by", "time"), "only reported");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_has_functions_without_wrappers_or_the_run_time),
        cmocka_unit_test(bottom_up_adds_up_a_function_over_its_callers),
        cmocka_unit_test(each_weight_has_its_worked_number),
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(what_a_stack_lacks_is_marked),
        cmocka_unit_test(any_name_stays_one_folded_frame),
        cmocka_unit_test(options_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
