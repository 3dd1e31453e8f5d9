// Which process is recorded, what the trace says of the others, and how the game ended.
#include "support/recording.h"

#include <signal.h>

#define SCRIPT "\"$P/script\" "

// An empty `gap` means that there is none.
static void assert_recorded(const char *arguments, size_t frames, const char *gap) {
    const recording *run = record(arguments);
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, frames);
    assert_int_equal(run->info->ending, TRACE_EXITED);
    if (*gap)
        assert_contains(gaps_of(run), gap);
    else
        assert_string_equal(gaps_of(run), "");
}

static void assert_killed(const char *arguments, int signal) {
    const recording *run = record(arguments);
    assert_int_equal(run->frame_count, 5);
    assert_int_equal(run->info->ending, TRACE_KILLED);
    assert_int_equal(run->info->signal, signal);
}

TEST(the_game_is_recorded_and_not_the_splash_before_it) {
    assert_recorded(SCRIPT "idle10 exec " SCRIPT "play50", 50, "");
    assert_recorded(SCRIPT "idle10 fork exec " SCRIPT "play50", 50, "");
    assert_recorded("sh -c '" SCRIPT "idle10; " SCRIPT "play50'", 50, "");
}

TEST(so_is_a_forked_child_that_plays) {
    assert_recorded(SCRIPT "fork play50", 50, "");
    assert_recorded(SCRIPT "idle10 daemon play50", 50, "");
    const recording *run = reload();
    assert_int_equal(count_calls(run, TRACE_ALLOC, 10), 50);
    assert_string_equal(trace_get_module(run->reader, 0).path, program_path("script"));
}

TEST(another_process_that_played_is_named) {
    assert_recorded(SCRIPT "play10 exec " SCRIPT "play50", 50, "script, which ended 10 frames");
    assert_recorded(SCRIPT "idle90 exec " SCRIPT "play50", 50, "script, which ended 90 frames");
    assert_recorded(SCRIPT "worker play50", 50, "a forked copy of script");
}

TEST(so_is_a_program_without_frames_that_replaced_the_game) {
    assert_recorded(SCRIPT "idle10 exec " SCRIPT, 10, "script, which took the place of script");
    assert_recorded(SCRIPT "idle10 exec \"$P/static\"", 10, "could not be recorded");
    assert_recorded("sh -c '" SCRIPT "idle10 exec \"$P/static\"; true'", 10, "could not be recorded");
}

TEST(so_is_one_that_cannot_be_recorded_and_outlasts_the_frames) {
    assert_recorded(SCRIPT "idle10 fork exec env -i sleep 3", 10, "sleep, which could not be recorded");
    assert_recorded("sh -c '" SCRIPT "idle10; env -i sleep 3; true'", 10,
                    "sleep, which could not be recorded");
    assert_recorded("sh -c 'env -i sleep 2; " SCRIPT "play5000; sleep 2'", 5000, "");
}

TEST(helpers_and_a_failed_exec_leave_no_gap) {
    assert_recorded("sh -c 'ls /; " SCRIPT "play50; ls /'", 50, "");
    assert_recorded(SCRIPT "play50 fork exec ls", 50, "");
    assert_recorded(SCRIPT "exec ./none play50", 50, "");
}

TEST(a_pipe_gets_the_first_to_end_a_frame_and_names_the_rest) {
    const recording *run = run_line("\"$NEAP\" record -o /dev/stdout sh -c '" SCRIPT
                                    "idle10; sleep 0.5; " SCRIPT "play50' | cat >t.neap");
    assert_int_equal(run->frame_count, 10);
    assert_contains(gaps_of(run), "ended 50 frames");
}

TEST(the_signal_is_known_also_under_a_launcher) {
    assert_killed(SCRIPT "play5 raise15", SIGTERM);
    assert_killed("sh -c '" SCRIPT "play5 raise15; exit $?'", SIGTERM);
    assert_killed("sh -c '" SCRIPT "play5 raise11; exit $?'", SIGSEGV);
}

TEST(a_crash_handler_that_exits_does_not_hide_the_crash) {
    assert_killed(SCRIPT "play5 caught", SIGSEGV);
    assert_killed(SCRIPT "play5 once", SIGSEGV);
}

TEST(a_game_that_only_blocks_a_crash_signal_has_not_crashed) {
    assert_recorded(SCRIPT "mask play5", 5, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_game_is_recorded_and_not_the_splash_before_it),
        cmocka_unit_test(so_is_a_forked_child_that_plays),
        cmocka_unit_test(another_process_that_played_is_named),
        cmocka_unit_test(so_is_a_program_without_frames_that_replaced_the_game),
        cmocka_unit_test(so_is_one_that_cannot_be_recorded_and_outlasts_the_frames),
        cmocka_unit_test(helpers_and_a_failed_exec_leave_no_gap),
        cmocka_unit_test(a_pipe_gets_the_first_to_end_a_frame_and_names_the_rest),
        cmocka_unit_test(the_signal_is_known_also_under_a_launcher),
        cmocka_unit_test(a_crash_handler_that_exits_does_not_hide_the_crash),
        cmocka_unit_test(a_game_that_only_blocks_a_crash_signal_has_not_crashed),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
