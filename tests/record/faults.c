// Where page faults happen, CPU time, resident size, and heap calls on a crowded processor.
#include "support/recording.h"

#define NO_PLACES "page faults are counted, but not where they happen: "

// Records a scene of the program and prints its report. Skips the test where the system has no events.
static const recording *report_on(const char *command) {
    char *line =
        g_strdup_printf("\"$NEAP\" record -o t.neap %s && \"$NEAP\" report --top=50 t.neap", command);
    const recording *run = run_line(line);
    g_free(line);
    assert_exited(run, 0);
    if (strstr(run->err, NO_PLACES "that needs") || strstr(run->err, NO_PLACES "perf_event_open failed"))
        skip();
    require(run->info->has_kernel_events);
    return run;
}

// The count on the report's line that matches.
static uint64_t faults_at(const recording *run, const char *pattern) {
    g_autofree char *line = g_strconcat("^ *([0-9,]+)  ", pattern, NULL);
    g_autoptr(GRegex) regex = g_regex_new(line, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *section = strstr(run->out, "\nPage faults");
    if (!section || !g_regex_match(regex, section, 0, &match))
        fail_msg("no line \"%s\" in:\n%s", pattern, run->out);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    uint64_t count = 0;
    for (const char *digit = digits; *digit; digit++)
        count = *digit == ',' ? count : count * 10 + (uint64_t)(*digit - '0');
    return count;
}

// The allocator's header has touched the first page of each block.
static void assert_places(const char *command) {
    const recording *run = report_on(command);
    assert_in_range(faults_at(run, "clear_image .*, in blocks from new_image "), 299, 300);
    assert_in_range(faults_at(run, "fill_list .*, in blocks from grow_list "), 199, 200);
    assert_int_equal(faults_at(run, "touch_mapping .*, outside the heap's blocks"), 100);
    assert_in_range(faults_at(run, "inside the allocator, for make_nodes "), 140, 160);
    assert_in_range(faults_at(run, "inside system calls"), 45, 60);
    assert_null(strstr(run->out, "neap-preload"));
}

TEST(a_fault_has_the_function_that_touched_the_page_and_the_site_of_its_block) {
    assert_places("\"$P/faults\" places");
}

TEST(also_in_a_game_that_was_forked_or_that_a_launcher_runs) {
    assert_places("\"$P/faults\" forked");
    assert_places("-- sh -c 'ls >/dev/null; \"$P/faults\" places; ls >/dev/null'");
    assert_places("env \"$P/faults\" places");
}

TEST(faults_whose_events_were_lost_are_counted_as_such) {
    const recording *run = report_on("\"$P/faults\" flood");
    assert_in_range(faults_at(run, "not known") + faults_at(run, "touch_mapping"), 19980, 20020);
}

TEST(the_time_for_which_a_thread_is_preempted_is_not_the_allocators) {
    const recording *run = report_on("\"$P/faults\" crowded");
    uint64_t ns = 0;
    for (size_t i = 0; i < run->call_count; i++)
        ns += run->calls[i].frame == 1 ? run->calls[i].event.ns : 0;
    assert_in_range(ns, run->frames[1].cpu_ns / 2, run->frames[1].cpu_ns * 2);
}

// A frame lacks its resident size if the recorder was kept waiting.
static void assert_paced(const recording *run) {
    require(run->frame_count == 12);
    unsigned known = 0;
    for (const recorded_frame *frame = run->frames + 1; frame < run->frames + 12; frame++) {
        assert_in_range(frame->cpu_ns, 2000000, frame->ns - 19000000);
        if (frame->resident_bytes)
            assert_in_range(frame->resident_bytes, 31 << 20, 37 << 20);
        known += frame->resident_bytes > 0;
    }
    assert_true(known > 0);
}

TEST(a_frame_has_its_cpu_time_and_the_resident_size_without_the_recorders) {
    assert_paced(record("\"$P/faults\" paced"));
}

TEST(where_the_system_has_no_events_one_line_says_so_and_the_rest_is_recorded) {
    const recording *run =
        run_line("\"$P/faults\" without_perf \"$NEAP\" record -o t.neap \"$P/faults\" paced");
    assert_exited(run, 0);
    assert_contains(run->err, NO_PLACES "perf_event_open failed: Operation not permitted.\n");
    assert_false(run->info->has_kernel_events);
    assert_string_equal(gaps_of(run), "");
    assert_true(run->frames[0].page_faults > 0);
    assert_paced(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_has_the_function_that_touched_the_page_and_the_site_of_its_block),
        cmocka_unit_test(also_in_a_game_that_was_forked_or_that_a_launcher_runs),
        cmocka_unit_test(faults_whose_events_were_lost_are_counted_as_such),
        cmocka_unit_test(the_time_for_which_a_thread_is_preempted_is_not_the_allocators),
        cmocka_unit_test(a_frame_has_its_cpu_time_and_the_resident_size_without_the_recorders),
        cmocka_unit_test(where_the_system_has_no_events_one_line_says_so_and_the_rest_is_recorded),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
