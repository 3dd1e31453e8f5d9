// neap check: each budget at its limit and one below.
#include "support/harness.h"
#include "support/play.h"

// Frame 0 loads. Each of frames 1 to 9 has 2 allocations of the game and 1 of the driver, and frame 7 has
// more.
static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_begin("game.neap", "game");
    play_temporaries("load", 1 << 24, 100);
    for (unsigned frame = 0; frame < 10; frame++) {
        play_temporaries("tick", 8, 2);
        play_temporaries("libGL.so!0x10 < draw", 16, 1);
        play_temporaries("explode", 0, frame == 7 ? 1000 : 0);
        play_temporaries("screenshot", (8 << 20) - 32, frame == 7);
        trace_sample samples[] = {
            {"frame/0", .unit = NEAP_BYTES, .capacity = 4096, .peak = frame < 4 ? 1000 : 2048},
            {"a=b", .unit = NEAP_ITEMS, .capacity = 9, .peak = 9,
             .failures = frame == 0   ? 50
                         : frame == 5 ? 3
                                      : 0},
            {"physics", .capacity = 100, .peak = 90, .overflows = frame == 6 ? 2 : 0,
             .overflow_peak = frame < 6 ? 0 : 50}};
        play_frame_of((trace_frame){.ns = FRAME_NS,
                                    .page_faults = frame == 3 ? 40 : 0,
                                    .samples = samples,
                                    .sample_count = COUNT_OF(samples)});
    }
    play_temporaries("save", 8, 5000);
    play_end(TRACE_EXITED, 0);
    return 0;
}

#define CHECK(...) NEAP("check", "game.neap", __VA_ARGS__)

// Asserts that the first value is within the budget and the second over it. Returns what the second printed.
static const char *at_limit(const char *option, const char *within, const char *over) {
    outcome run = CHECK(option, within);
    assert_int_equal(run.status, 0);
    assert_true(g_str_has_prefix(run.out, "ok"));
    run = CHECK(option, over);
    assert_int_equal(run.status, 1);
    assert_true(g_str_has_prefix(run.out, "OVER"));
    return run.out;
}

TEST(allocations_over_budget_name_the_frames_and_sites) {
    const char *out = at_limit("--max-allocs", "1,004", "1003");
    assert_has(out, "exceeded in 1 of 9 frames\n      frame 7: 1,004\n             1,000  explode");
    assert_has(CHECK("--max-allocs", "0").out, "and 4 more frames");
}

TEST(bytes_over_budget_name_the_largest_sites) {
    assert_has(at_limit("--max-bytes", "8 MiB", "8388607"),
               "frame 7: 8,388,608\n             8 MiB  screenshot");
}

TEST(page_faults_have_a_budget) {
    assert_has(at_limit("--max-faults", "40", "39"), "frame 3: 40");
}

TEST(an_allocators_peak_and_refusals_have_budgets) {
    assert_has(at_limit("--max-peak", "frame/0 = 2kb", "frame/*=2047"),
               "2,048 bytes, first exceeded in frame 4");
    assert_has(at_limit("--max-refusals", "a=b=3", "a=b=2"), "frame 5: 3");
    assert_int_equal(CHECK("--max-refusals", "3").status, 0);
    assert_int_equal(CHECK("--max-refusals", "2").status, 1);
}

TEST(a_fallback_hides_nothing_unless_overflows_have_a_budget_of_their_own) {
    assert_has(at_limit("--max-refusals", "physics=2", "physics=1"), "refusals and overflows of \"physics\"");
    assert_has(at_limit("--max-overflows", "2", "phys*=1"), "frame 6: 2");
    assert_has(at_limit("--max-peak", "physics=140", "physics=100"),
               "140 bytes, with 50 in its fallback, first exceeded in frame 6");
    assert_int_equal(CHECK("--max-refusals=physics=0", "--max-overflows=2").status, 0);
    assert_int_equal(CHECK("--max-refusals=physics=0", "--max-overflows=a=b=2").status, 1);
    assert_has(NEAP("report", "game.neap").out, "physics: 90 B of 100 B, 2 overflows; it wanted");
}

TEST(a_misspelt_allocator_does_not_pass) {
    assert_refused(CHECK("--max-peak", "fram=1M"),
                   "no allocator named \"fram\". They have \"frame/0\", \"a=b\", \"physics\".");
}

TEST(skip_leaves_out_exactly_that_many_frames) {
    assert_int_equal(CHECK("--skip", "0", "--max-bytes", "8M").status, 1);
    assert_int_equal(CHECK("--skip", "7", "--max-allocs", "3").status, 1);
    assert_int_equal(CHECK("--skip", "8", "--max-allocs", "3").status, 0);
    assert_int_equal(CHECK("--skip", "9", "--max-allocs", "3").status, 0);
    assert_refused(CHECK("--skip", "10", "--max-allocs", "3"), "No frame is left");
    assert_refused(CHECK("--skip", "4294967297", "--max-allocs", "3"), "No frame is left");
}

TEST(the_driver_counts_unless_it_is_ignored) {
    assert_has(CHECK("--skip", "8", "--max-allocs", "2").out, "(graphics driver)");
    assert_int_equal(CHECK("--skip", "8", "--max-allocs", "2", "--max-bytes", "16", "--ignore-driver").status,
                     0);
}

TEST(a_busy_driver_does_not_hide_the_games_site) {
    play_begin("driver.neap", "game");
    for (unsigned i = 0; i < 30; i++) {
        g_autofree char *stack = g_strdup_printf("libGL.so!0x10 < draw%u", i);
        play_temporaries(stack, 64, 10);
    }
    play_alloc("tick", 8);
    play_frame();
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("check", "driver.neap", "--skip=0", "--max-allocs=0", "--ignore-driver").out, "1  tick");
}

TEST(one_broken_budget_fails_the_check_and_all_are_told) {
    outcome run = CHECK("--max-faults", "0", "--max-allocs", "5000");
    assert_int_equal(run.status, 1);
    assert_has(run.out, "ok    allocations, budget 5,000 a frame: at most 1,004 in 9 frames");
}

TEST(what_cannot_be_judged_is_status_2) {
    assert_refused(NEAP("check", "game.neap"), "give a budget");
    assert_refused(CHECK("--max-bytes", "lots"), "not \"lots\"");
    assert_refused(CHECK("--max-allocs", "1,5"), "whole number");
    assert_refused(CHECK("--max-peak", "8M"), "name and a size");
    assert_refused(NEAP("check", "missing.neap", "--max-allocs", "0"), "missing.neap");
    play_begin("frameless.neap", "game");
    play_end(TRACE_EXITED, 0);
    assert_refused(NEAP("check", "frameless.neap", "--max-allocs", "0"), "No frame was seen");
}

TEST(a_size_needs_no_quotes_unless_a_file_is_named_as_its_unit) {
    assert_has(CHECK("--max-bytes", "8", "MiB", "--max-allocs", "0").out, "budget 8,388,608 a frame");
    assert_has(NEAP("check", "--max-bytes", "1.5", "G", "game.neap").out, "budget 1,610,612,736 a frame");
    assert_has(shell("cp game.neap g && \"$0\" check --max-bytes 8 g").out, "budget 8 a frame");
    assert_refused(CHECK("--max-bytes", "8k", "MiB"), "\"MiB\" is an argument too many");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_over_budget_name_the_frames_and_sites),
        cmocka_unit_test(bytes_over_budget_name_the_largest_sites),
        cmocka_unit_test(page_faults_have_a_budget),
        cmocka_unit_test(an_allocators_peak_and_refusals_have_budgets),
        cmocka_unit_test(a_fallback_hides_nothing_unless_overflows_have_a_budget_of_their_own),
        cmocka_unit_test(a_misspelt_allocator_does_not_pass),
        cmocka_unit_test(skip_leaves_out_exactly_that_many_frames),
        cmocka_unit_test(the_driver_counts_unless_it_is_ignored),
        cmocka_unit_test(a_busy_driver_does_not_hide_the_games_site),
        cmocka_unit_test(one_broken_budget_fails_the_check_and_all_are_told),
        cmocka_unit_test(what_cannot_be_judged_is_status_2),
        cmocka_unit_test(a_size_needs_no_quotes_unless_a_file_is_named_as_its_unit),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
