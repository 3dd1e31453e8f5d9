// Where frames end, and what each one carries.
#include "programs/graphics.h"
#include "support/recording.h"

static void assert_one_present_a_frame(const char *arguments, size_t frames) {
    const recording *run = record(arguments);
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, frames);
    assert_int_equal(count_calls(run, TRACE_ALLOC, PRESENT_BYTES), frames);
    for (unsigned frame = 0; frame < frames; frame++)
        assert_contains(calls_in(run, frame), "+7777 -7777 ");
}

TEST(each_outermost_present_call_ends_one_frame) {
    assert_one_present_a_frame("\"$P/presents\" direct", 10);
}

TEST(so_does_one_that_dlsym_found) {
    assert_one_present_a_frame("\"$P/presents\" by_default_scope", 10);
    assert_one_present_a_frame("\"$P/loader\" by_handle", 10);
}

TEST(so_does_one_that_a_get_proc_address_found) {
    assert_one_present_a_frame("\"$P/presents\" looked_up", 9);
    assert_one_present_a_frame("\"$P/loader\" two_devices", 2);
}

TEST(so_does_one_in_a_library_that_only_a_plugin_sees) {
    assert_one_present_a_frame("\"$P/loader\" reloads", 4);
}

TEST(dlsym_answers_as_it_would_without_the_recorder) {
    const recording *run = record("\"$P/loader\" probes");
    assert_exited(run, 0);
}

TEST(a_named_function_alone_ends_frames_and_keeps_its_arguments) {
    const recording *run = record("--frame-function game_tick \"$P/presents\" ticks");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 3);
    assert_int_equal(record("--frame-function game_tick@@GAME_1 \"$P/presents\" ticks")->frame_count, 3);
}

TEST(a_named_function_may_be_reloaded_or_be_a_present_call) {
    const recording *run = record("--frame-function plugin_update \"$P/loader\" reloads");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 4);
    assert_contains(calls_in(run, 1), "+1000 -1000 ");
    run = record("--frame-function glXSwapBuffers \"$P/presents\" direct");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 2); // once under glfwSwapBuffers
}

TEST(with_no_frame_it_says_how_to_mark_one) {
    const recording *run = record("\"$P/loader\" probes");
    assert_int_equal(run->frame_count, 0);
    assert_contains(run->err, "no frame was seen");
    assert_contains(run->err, "--frame-function");
    run = record("--frame-function game_tock \"$P/presents\" ticks");
    assert_contains(run->err, "game_tock was never called");
}

TEST(a_frame_has_its_time_and_its_page_faults_and_none_of_the_recorders) {
    const recording *run = record("\"$P/calls\" costs");
    require(run->frame_count == 3);
    assert_true(run->frames[1].ns >= 20000000);
    assert_in_range(run->frames[1].page_faults, 300, 330);
    assert_in_range(run->frames[2].page_faults, 0, 30);
    uint64_t ns = 0;
    for (size_t i = 0; i < run->call_count; i++)
        ns += run->calls[i].frame == 2 ? run->calls[i].event.ns : 0;
    assert_in_range(ns, 1, run->frames[2].ns);
}

TEST(telemetry_marks_frames_and_names_its_allocators) {
    const recording *run = record("\"$P/telemetry\" wt");
    assert_exited(run, 0);
    require(run->frame_count == 4);
    assert_string_equal(run->frames[0].samples, "level: 100 of 1000 bytes, peak 100, 0 refused\n"
                                                "bullets: 1 of 2 items, peak 1, 0 refused\n");
    assert_string_equal(run->frames[3].samples, "level: 400 of 1000 bytes, peak 400, 0 refused\n"
                                                "bullets: 2 of 2 items, peak 2, 1 refused\n");
}

TEST(overflows_are_recorded_and_an_older_game_has_none) {
    const recording *run = record("\"$P/telemetry\" oot");
    require(run->frame_count == 4);
    assert_non_null(strstr(run->frames[3].samples, "0 refused\nand 2 overflowed, peak 16000\nbullets"));
    run = record("\"$P/telemetry\" 1");
    require(run->frame_count == 4);
    assert_string_equal(run->frames[3].samples, "old: 1 of 2 items, peak 3, 5 refused\n");
}

TEST(a_frame_ends_once_however_many_things_mark_it) {
    static const char *const orders[] = {"wtp", "wpt", "wts", "wpstp"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        g_autofree char *arguments = g_strconcat("\"$P/telemetry\" ", orders[i], NULL);
        const recording *run = record(arguments);
        assert_int_equal(run->frame_count, 4);
        for (unsigned frame = 1; frame < 4; frame++)
            assert_string_equal(calls_in(run, frame), "+1 -1 +2 -2 +3 -3 ");
    }
}

TEST(presents_end_frames_again_once_telemetry_stops) {
    const recording *run = record("\"$P/telemetry\" wtp wp");
    assert_int_equal(run->frame_count, 304);
    for (unsigned frame = 1; frame < 304; frame++)
        assert_string_equal(calls_in(run, frame), "+1 -1 +2 -2 +3 -3 ");
    assert_int_equal(record("--frames 100 \"$P/telemetry\" wtp wp")->frame_count, 100);
}

TEST(a_present_that_the_driver_repeats_on_its_own_thread_is_one_frame) {
    assert_int_equal(record("\"$P/script\" zink50")->frame_count, 50);
    assert_int_equal(record("\"$P/script\" vulkan50")->frame_count, 50);
    assert_int_equal(record("\"$P/script\" zink10 vulkan50")->frame_count, 60);
}

TEST(allocators_of_one_name_are_told_apart) {
    const recording *run = record("\"$P/telemetry\" wts");
    require(run->frame_count == 4);
    assert_contains(run->frames[1].samples, "bullets: 2 of 2 items");
    assert_contains(run->frames[1].samples, "bullets #2: 0 of 2 items");
}

TEST(the_frame_limit_ends_a_game_that_would_run_for_ever) {
    const recording *run = record("--frames 20 \"$P/hazards\" endless");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 20);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 10), 200);
    assert_int_equal(run->info->ending, TRACE_FRAME_LIMIT);
}

TEST(and_one_that_ignores_sigterm_under_a_launcher_that_tidies_up) {
    const recording *run = record("--frames 20 sh -c '\"$P/hazards\" stubborn; echo tidy'");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 20);
    assert_string_equal(run->out, "playing\ntidy\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_outermost_present_call_ends_one_frame),
        cmocka_unit_test(so_does_one_that_dlsym_found),
        cmocka_unit_test(so_does_one_that_a_get_proc_address_found),
        cmocka_unit_test(so_does_one_in_a_library_that_only_a_plugin_sees),
        cmocka_unit_test(dlsym_answers_as_it_would_without_the_recorder),
        cmocka_unit_test(a_named_function_alone_ends_frames_and_keeps_its_arguments),
        cmocka_unit_test(a_named_function_may_be_reloaded_or_be_a_present_call),
        cmocka_unit_test(with_no_frame_it_says_how_to_mark_one),
        cmocka_unit_test(a_frame_has_its_time_and_its_page_faults_and_none_of_the_recorders),
        cmocka_unit_test(telemetry_marks_frames_and_names_its_allocators),
        cmocka_unit_test(overflows_are_recorded_and_an_older_game_has_none),
        cmocka_unit_test(a_frame_ends_once_however_many_things_mark_it),
        cmocka_unit_test(presents_end_frames_again_once_telemetry_stops),
        cmocka_unit_test(a_present_that_the_driver_repeats_on_its_own_thread_is_one_frame),
        cmocka_unit_test(allocators_of_one_name_are_told_apart),
        cmocka_unit_test(the_frame_limit_ends_a_game_that_would_run_for_ever),
        cmocka_unit_test(and_one_that_ignores_sigterm_under_a_launcher_that_tidies_up),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
