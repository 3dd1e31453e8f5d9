// Every look-up and every call reaches what it would have reached without the recorder, and is seen.
#include "support/recording.h"

static const recording *record_as_alone(const char *options, const char *command) {
    const recording *run = run_line(command);
    assert_exited(run, 0);
    g_autofree char *alone = g_strdup(run->out), *arguments = g_strconcat(options, " ", command, NULL);
    run = record(arguments);
    assert_exited(run, 0);
    assert_string_equal(run->out, alone);
    assert_string_equal(gaps_of(run), "");
    return run;
}

TEST(look_ups_find_the_same_modules_or_nothing) {
    assert_contains(record_as_alone("", "\"$P/bindings\" look_ups")->out, "free_sized: ");
    record_as_alone("", "\"$P/bindings-without-plt\" look_ups");
    record_as_alone("", "\"$P/bindings-fixed\" look_ups");
}

TEST(two_plugins_keep_their_own_functions_and_variables_of_one_name) {
    const recording *run = record_as_alone("", "\"$P/bindings\" rivals");
    assert_string_equal(run->out, "31 32 61 62 ");
    require(run->frame_count == 4);
    assert_string_equal(calls_in(run, 3), "+2 -2 ");
}

TEST(a_reloaded_plugin_runs_its_new_code) {
    assert_int_equal(record_as_alone("", "\"$P/bindings\" reloads")->frame_count, 600);
    assert_int_equal(record_as_alone("--frame-function rival_play", "\"$P/bindings\" reloads")->frame_count,
                     600);
}

TEST(an_overlays_dlsym_is_used_wherever_it_is_preloaded) {
    const recording *run =
        record_as_alone("", "sh -c 'LD_PRELOAD=$LD_PRELOAD:$P/overlay.so \"$P/loader\" by_handle'");
    assert_string_equal(run->out, "overlay\n");
    assert_int_equal(run->frame_count, 10);
    run = record_as_alone("", "sh -c 'LD_PRELOAD=$P/overlay.so:$LD_PRELOAD \"$P/loader\" by_handle'");
    assert_int_equal(run->frame_count, 10);
}

TEST(calls_are_seen_under_deepbind_and_in_other_namespaces) {
    assert_int_equal(count_calls(record_as_alone("", "\"$P/bindings\" deep_bound"), TRACE_ALLOC, 4242), 1);
    const recording *run = record_as_alone("", "\"$P/bindings\" own_namespace");
    assert_int_equal(count_calls(run, TRACE_ALLOC, 4242), 3);
    assert_int_equal(run->frame_count, 3);
    assert_contains(trace_get_module(run->reader, stack_of(run, 4242).places[0].module).path, "plugin-small");
}

TEST(the_library_exports_one_name_and_calls_nothing_that_a_game_replaces) {
    const recording *run =
        run_line("nm -D --format=just-symbols --without-symbol-versions '" PRELOAD_LIBRARY "'");
    assert_string_equal(
        run->out, "_dl_find_object\n_r_debug\nneap_recorder_report_v1\nneap_recorder_v1\nneap_recorder_v2\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(look_ups_find_the_same_modules_or_nothing),
        cmocka_unit_test(two_plugins_keep_their_own_functions_and_variables_of_one_name),
        cmocka_unit_test(a_reloaded_plugin_runs_its_new_code),
        cmocka_unit_test(an_overlays_dlsym_is_used_wherever_it_is_preloaded),
        cmocka_unit_test(calls_are_seen_under_deepbind_and_in_other_namespaces),
        cmocka_unit_test(the_library_exports_one_name_and_calls_nothing_that_a_game_replaces),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
