// The program runs as it would have, and the trace survives whatever ends it.
#include "support/recording.h"

#include <signal.h>
#include <unistd.h>

static void assert_five_frames(const recording *run, trace_ending ending) {
    require(run->reader);
    assert_string_equal(trace_get_module(run->reader, 0).path, program_path("hazards"));
    assert_int_equal(run->frame_count, 5);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 10), 50);
    assert_int_equal(run->info->ending, ending);
}

TEST(input_output_and_exit_status_pass_through) {
    const recording *run =
        run_line("echo in | \"$NEAP\" record -o t.neap sh -c 'cat; echo err >&2; exit 42'");
    assert_exited(run, 42);
    assert_string_equal(run->out, "in\n");
    assert_true(g_str_has_prefix(run->err, "err\nneap: "));
}

TEST(the_program_gets_no_descriptor_and_may_close_all) {
    const recording *run = record("\"$P/hazards\" descriptors");
    assert_exited(run, 0);
    assert_five_frames(run, TRACE_EXITED);
}

TEST(the_program_inherits_the_callers_signal_state) {
#define WITH_SIGNALS "exec env --ignore-signal=CHLD,HUP --block-signal=USR2 "
    g_autofree char *plain = g_strdup(run_line(WITH_SIGNALS "\"$P/hazards\" signal_state")->out);
    const recording *run = run_line(WITH_SIGNALS "\"$NEAP\" record -o t.neap \"$P/hazards\" signal_state");
    assert_exited(run, 0);
    assert_contains(plain, "10 ");
    assert_string_equal(run->out, plain);
}

TEST(the_users_own_preload_stays) {
    const recording *run = run_line("LD_PRELOAD=libm.so.6 \"$NEAP\" record -o t.neap printenv LD_PRELOAD");
    assert_true(g_str_has_suffix(run->out, ":libm.so.6\n"));
}

TEST(children_forked_among_threads_run_and_stay_out_of_the_trace) {
    const recording *run = record("\"$P/hazards\" forks");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 2);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 666), 0);
}

TEST(a_launcher_may_exec_the_game_or_wait_for_it_or_leave_it) {
    assert_five_frames(record("sh -c 'ls /; exec \"$P/hazards\" five_frames'"), TRACE_EXITED);
    assert_five_frames(record("sh -c 'cd /; \"$P/hazards\" quick_exit_3; ls'"), TRACE_EXITED);
    assert_five_frames(record("sh -c '\"$P/hazards\" five_frames &'"), TRACE_EXITED);
}

TEST(a_launcher_may_run_more_programs_than_there_are_channels) {
    assert_five_frames(record("sh -c 'for i in $(seq 70); do /bin/true; done; \"$P/hazards\" five_frames'"),
                       TRACE_EXITED);
}

TEST(with_no_frames_the_program_is_kept_and_not_the_launcher_that_it_replaced) {
    const recording *run = record("bash -c 'exec \"$P/stacks\" fiber'");
    assert_string_equal(trace_get_module(run->reader, 0).path, program_path("stacks"));
}

TEST(a_crash_passes_through_and_loses_no_call) {
    static const struct {
        const char *arguments;
        int signal;
    } cases[] = {{"\"$P/hazards\" crash", SIGSEGV}, {"\"$P/hazards\" killed", SIGKILL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const recording *run = record(cases[i].arguments);
        assert_int_equal(run->wait_status, W_EXITCODE(0, cases[i].signal));
        assert_five_frames(run, TRACE_KILLED);
        assert_int_equal(run->info->signal, cases[i].signal);
        assert_string_equal(calls_in(run, 5), "+99 -99 ");
        assert_contains(run->err, "the trace was cut");
    }
}

TEST(a_crash_is_told_under_a_launcher_that_hides_it) {
    const recording *run = record("sh -c '\"$P/hazards\" crash; true'");
    assert_exited(run, 0);
    assert_five_frames(run, TRACE_KILLED);
}

TEST(what_follows_a_free_that_never_returned_is_kept) {
    assert_int_equal(record("\"$P/hazards\" abort_in_free")->frame_count, 6);
}

// ---- Signals from outside --------------------------------------------------------------------------------

typedef struct {
    GPid pid;
    int in;
    FILE *out;
} live_run;

static void lead_group(void *unused) {
    (void)unused;
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
}

// Returns once the file has the first five frames.
static live_run start(const char *script) {
    unlink("t.neap");
    live_run run;
    int out;
    char *words[] = {NEAP_COMMAND, "record", "-o", "t.neap", "sh", "-c", (char *)script, NULL};
    require(g_spawn_async_with_pipes(NULL, words, NULL,
                                     G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, lead_group, NULL,
                                     &run.pid, &run.in, &out, NULL, NULL));
    run.out = fdopen(out, "r");
    char line[16];
    require(fgets(line, sizeof line, run.out));
    for (; reload()->frame_count < 5; usleep(20000))
        require(waitpid(run.pid, NULL, WNOHANG) == 0);
    return run;
}

// Returns the recorder's wait status, once all that hold its output are gone.
static int finish(live_run run, const char *rest_of_output) {
    int status;
    assert_int_equal(waitpid(run.pid, &status, 0), run.pid);
    close(run.in);
    char rest[16] = "";
    assert_int_equal(fread(rest, 1, sizeof rest - 1, run.out), strlen(rest_of_output));
    assert_string_equal(rest, rest_of_output);
    fclose(run.out);
    return status;
}

TEST(ctrl_c_ends_both_and_the_trace_says_so) {
    live_run run = start("exec \"$P/hazards\" endless");
    kill(-run.pid, SIGINT);
    assert_int_equal(finish(run, ""), W_EXITCODE(0, SIGINT));
    assert_int_equal(reload()->info->ending, TRACE_KILLED);
}

TEST(a_signal_to_the_recorder_reaches_the_programs_handler) {
    live_run run = start("exec \"$P/hazards\" handles_usr1");
    kill(run.pid, SIGUSR1);
    assert_int_equal(finish(run, ""), W_EXITCODE(7, 0));
    assert_int_equal(reload()->info->ending, TRACE_EXITED);
}

TEST(kill_9_of_the_recorder_ends_the_command_and_leaves_a_cut_trace) {
    live_run run = start("exec \"$P/hazards\" endless");
    kill(run.pid, SIGKILL);
    assert_int_equal(finish(run, ""), W_EXITCODE(0, SIGKILL));
    assert_true(reload()->frame_count >= 5);
    assert_int_equal(reload()->info->ending, TRACE_CUT);
}

TEST(a_game_that_outlives_the_recorder_plays_on) {
    live_run run = start("\"$P/hazards\" outlives; true");
    kill(run.pid, SIGKILL);
    finish(run, "finished\n");
    assert_five_frames(reload(), TRACE_CUT);
}

// ---- A full disk -----------------------------------------------------------------------------------------

TEST(a_full_disk_cuts_the_trace_and_not_the_game) {
    const recording *run =
        run_line("ulimit -f 200; exec \"$NEAP\" record -o t.neap \"$P/hazards\" long_game");
    assert_exited(run, 0);
    assert_string_equal(run->out, "finished\n");
    assert_contains(run->err, "t.neap is cut short: File too large");
    assert_int_equal(run->info->ending, TRACE_CUT);
    assert_in_range(run->frame_count, 1, 199999);
}

TEST(the_frame_limit_holds_with_no_room_at_all) {
    const recording *run = run_line("exec \"$NEAP\" record -o /dev/full --frames 9 \"$P/hazards\" endless");
    assert_exited(run, 0);
    assert_contains(run->err, "No space left on device");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_output_and_exit_status_pass_through),
        cmocka_unit_test(the_program_gets_no_descriptor_and_may_close_all),
        cmocka_unit_test(the_program_inherits_the_callers_signal_state),
        cmocka_unit_test(the_users_own_preload_stays),
        cmocka_unit_test(children_forked_among_threads_run_and_stay_out_of_the_trace),
        cmocka_unit_test(a_launcher_may_exec_the_game_or_wait_for_it_or_leave_it),
        cmocka_unit_test(a_launcher_may_run_more_programs_than_there_are_channels),
        cmocka_unit_test(with_no_frames_the_program_is_kept_and_not_the_launcher_that_it_replaced),
        cmocka_unit_test(a_crash_passes_through_and_loses_no_call),
        cmocka_unit_test(a_crash_is_told_under_a_launcher_that_hides_it),
        cmocka_unit_test(what_follows_a_free_that_never_returned_is_kept),
        cmocka_unit_test(ctrl_c_ends_both_and_the_trace_says_so),
        cmocka_unit_test(a_signal_to_the_recorder_reaches_the_programs_handler),
        cmocka_unit_test(kill_9_of_the_recorder_ends_the_command_and_leaves_a_cut_trace),
        cmocka_unit_test(a_game_that_outlives_the_recorder_plays_on),
        cmocka_unit_test(a_full_disk_cuts_the_trace_and_not_the_game),
        cmocka_unit_test(the_frame_limit_holds_with_no_room_at_all),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
