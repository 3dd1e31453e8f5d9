// Whole programs: under `neap record`, on neap::malloc, and ending badly.
#include "report/support/harness.h"

static void run_game(const char *const *argv) {
    assert_int_equal(run_program(argv).status, 0);
}
#define RUN(...) run_game((const char *const[]){__VA_ARGS__, NULL})

static void assert_no_notes(json_t *report) {
    if (json_array_size(at(report, "notes")) > 0)
        fail_msg("%s", text_at(report, "notes.0"));
}

static void assert_plays_on_heap(const char *trace) {
    json_t *report = REPORT(trace, "--skip", "1");
    assert_number(report, "played_frames", 10);
    assert_number(report, "summary.allocs.total", 9 * 2);
    assert_number(report, "summary.bytes.total", 9 * 5010);
    assert_text(report, "sites.0.function", "grow_string");
}

TEST(under_neap_record_the_calls_join_its_trace) {
    RUN(NEAP_COMMAND, "record", "-o", "t.neap", "--allocator", "bull*", "--", GAME, "play");
    assert_plays_on_heap("t.neap");
    json_t *report = REPORT("t.neap", "--allocator", "nodes", "--range", "level 2");
    assert_number(report, "summary.bytes.total", 6 * 24);
    assert_text(report, "sites.0.function", "spawn_node");
    assert_text(report, "sites.0.stacks.0.calls.1.function", "play");
    report = REPORT("t.neap", "--allocator", "bullets", "--skip", "1");
    assert_number(report, "summary.bytes.total", 9 * 32);
    assert_text(report, "sites.0.function", "fire_bullet");
    assert_no_notes(report);

    RUN(NEAP_COMMAND, "record", "-o", "t.neap", "--", GAME, "play");
    assert_refused(NEAP("report", "t.neap", "--allocator", "bullets"), "has the blocks of \"nodes\".");
}

TEST(a_block_of_the_heap_counts_once_under_neap_record) {
    RUN("env", "REPORT_MALLOC=1", NEAP_COMMAND, "record", "-o", "t.neap", "--", GAME, "play");
    assert_plays_on_heap("t.neap");
    RUN(NEAP_COMMAND, "record", "-o", "t.neap", "--", GAME_ON_NEAP, "start", "play");
    assert_plays_on_heap("t.neap");
    assert_plays_on_heap("own.neap");
}

TEST(a_heap_of_the_programs_own_reads_alike_in_both_traces) {
    RUN(NEAP_COMMAND, "record", "-o", "t.neap", "--", GAME, "heap");
    RUN(GAME, "start", "heap");
    for (int i = 0; i < 2; i++) {
        json_t *report = REPORT(i ? "t.neap" : "own.neap");
        assert_number(report, "frames.1.bytes", 10 + 20 + 30 + 40 + 50);
        assert_number(report, "frames.1.frees", 4);
    }
}

TEST(neap_malloc_is_the_heap_of_a_programs_own_trace) {
    RUN("env", "NEAP_TRACE_ALLOCATORS=*", GAME_ON_NEAP, "start", "play");
    assert_plays_on_heap("own.neap");
    assert_text(REPORT("own.neap", "--allocator", "bullets"), "sites.0.function", "fire_bullet");
    RUN(GAME_ON_NEAP, "start", "frame", "frame");
    assert_int_equal(NEAP("check", "own.neap", "--max-allocs", "0").status, 0);
    RUN(GAME, "start", "frame", "frame");
    assert_refused(NEAP("check", "own.neap", "--max-allocs", "0"), "no general heap");
}

TEST(neap_malloc_reports_for_threads_that_are_older_than_the_trace) {
    RUN(GAME_ON_NEAP, "threads");
    json_t *report = REPORT("own.neap", "--skip", "1");
    assert_number(report, "summary.allocs.total", 3 * 5000 * 2);
    assert_number(report, "mistakes.double_frees", 0);
    assert_number(report, "mistakes.missing_frees", 0);
}

TEST(a_killed_program_leaves_a_trace_that_says_so) {
    outcome run = shell(GAME " start play crash; true");
    assert_int_equal(run.status, 0);
    json_t *report = REPORT("own.neap", "--allocator", "nodes");
    assert_true(json_is_true(at(report, "cut")));
    assert_number(report, "played_frames", 10);
    assert_refused(NEAP("check", "own.neap", "--allocator", "nodes", "--max-allocs", "9"), "was cut");
}

TEST(a_forked_child_leaves_its_parents_trace_alone) {
    RUN(GAME_ON_NEAP, "start", "fork", "play");
    assert_plays_on_heap("own.neap");
    assert_false(json_is_true(at(REPORT("own.neap"), "cut")));
}

TEST(a_library_that_takes_the_place_of_another_keeps_its_own_names) {
    RUN(GAME, "start", "frame", FIRST_PLUGIN, SECOND_PLUGIN, SECOND_PLUGIN);
    json_t *report =
        REPORT("own.neap", "--allocator", "plugins", "--wrapper", "alloc_for_plugin", "--skip", "1");
    assert_number(site_in(report, "first_plugin"), "allocs", 1);
    assert_number(site_in(report, "second_plugin"), "allocs", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_neap_record_the_calls_join_its_trace),
        cmocka_unit_test(a_block_of_the_heap_counts_once_under_neap_record),
        cmocka_unit_test(a_heap_of_the_programs_own_reads_alike_in_both_traces),
        cmocka_unit_test(neap_malloc_is_the_heap_of_a_programs_own_trace),
        cmocka_unit_test(neap_malloc_reports_for_threads_that_are_older_than_the_trace),
        cmocka_unit_test(a_killed_program_leaves_a_trace_that_says_so),
        cmocka_unit_test(a_forked_child_leaves_its_parents_trace_alone),
        cmocka_unit_test(a_library_that_takes_the_place_of_another_keeps_its_own_names),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
