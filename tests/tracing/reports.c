// This program traces itself, and the command reads that.
#include "report/support/harness.h"

#include <neap/trace.h>
#include <pthread.h>

static char memory[1 << 16];

// Frame 0 is the start-up.
static void start(void) {
    assert_int_equal(neap_trace_start("t.neap"), NEAP_OK);
    neap_trace_end_frame();
}

static void stop(void) {
    neap_trace_end_frame();
    neap_trace_stop();
    assert_null(neap_trace_error());
}

// The events of these allocators, as lines of "a SIZE ALIGN", "r BLOCK SIZE", "f BLOCK" and "e".
static const char *events_of(const char *pattern) {
    outcome run = NEAP("report", "t.neap", "--text", "-", "--allocator", pattern);
    assert_int_equal(run.status, 0);
    return g_strdelimit((char *)run.out, "\n", ';');
}

TEST(each_call_becomes_its_event) {
    start();
    neap_trace_alloc("game", memory, 10);
    neap_trace_alloc("other", memory + 500, 99);
    neap_trace_alloc("game", NULL, 99);
    neap_trace_resize("game", memory, memory + 100, 20);
    neap_trace_resize("game", memory + 100, NULL, 99); // which failed
    neap_trace_resize("game", NULL, memory, 30);
    neap_trace_resize("game", memory, NULL, 0);
    neap_trace_free("game", NULL);
    neap_trace_free("game", memory + 100);
    stop();
    assert_string_equal(events_of("game"), "e;a 10 16;r 0 20;a 30 16;f 1;f 0;e;");
    assert_string_equal(events_of("other"), "e;a 99 16;e;");
}

TEST(a_range_frees_the_blocks_that_end_in_it) {
    start();
    for (size_t i = 0; i < 5; i++)
        neap_trace_alloc("stack", memory + 10 * i, 10);
    neap_trace_free_range("stack", memory + 15, 20);
    neap_trace_end_frame();
    neap_trace_alloc("other", memory, 1);
    neap_trace_free_all("stack");
    neap_trace_free_all("stack");
    stop();
    assert_has(events_of("stack"), ";a 10 16;f 2;f 1;e;f 4;f 3;f 0;e;");
    assert_string_equal(events_of("other"), "e;e;a 1 16;e;");
}

TEST(offset_0_is_a_block_and_offsets_lie_in_no_other_block) {
    start();
    neap_trace_alloc_offset("textures", 0, UINT64_C(5) << 30);
    neap_trace_alloc_offset("meshes", 0, 100);
    neap_trace_alloc_offset("meshes", NEAP_NO_OFFSET, 99);
    neap_trace_free_offset("textures", 0);
    neap_trace_free_all("meshes");
    stop();
    assert_string_equal(events_of("*"), "e;a 5368709120 16;a 100 16;f 0;f 1;e;");
}

TEST(a_block_that_holds_other_chosen_blocks_is_not_counted) {
    start();
    neap_trace_alloc("pages", memory, 4096);
    neap_trace_alloc("pages", memory + 4096, 2000);
    neap_trace_alloc("slabs", memory, 1024);
    neap_trace_alloc("small", memory, 16);
    neap_trace_alloc("small", memory + 16, 17);
    neap_trace_alloc("small", memory + 2048, 18);
    neap_trace_free("pages", memory);
    stop();
    assert_string_equal(events_of("*"), "e;a 2000 16;a 16 16;a 17 16;a 18 16;e;");
    assert_string_equal(events_of("PAGES, slab?"), "e;a 2000 16;a 1024 16;e;");
    assert_string_equal(events_of("pages"), "e;a 4096 16;a 2000 16;f 0;e;");
}

TEST(mistakes_are_counted_and_end_nothing) {
    start();
    neap_trace_free("game", memory);
    neap_trace_alloc("game", memory + 8, 8);
    for (int i = 0; i < 3; i++)
        neap_trace_free("game", memory + 8);
    for (int i = 0; i < 4; i++)
        neap_trace_alloc("game", memory + 16, 8);
    stop();
    json_t *report = REPORT("t.neap", "--allocator", "game");
    assert_number(report, "mistakes.unmatched_frees", 1);
    assert_number(report, "mistakes.double_frees", 2);
    assert_number(report, "mistakes.missing_frees", 3);
    outcome run = NEAP("check", "t.neap", "--allocator", "game", "--max-allocs", "5");
    assert_int_equal(run.status, 0);
    assert_has(run.err, "Unmatched frees: 1.");
    assert_has(run.err, "Double frees: 2.");
}

TEST(no_heap_and_no_match_are_never_ok) {
    start();
    neap_trace_alloc("nodes", memory, 8);
    neap_trace_alloc("\"a\033b", memory + 8, 8);
    stop();
    assert_refused(NEAP("check", "t.neap", "--max-allocs", "0"),
                   "no general heap. Choose with --allocator among \"nodes\", ");
    assert_lacks(NEAP("report", "t.neap").out, "\033");
    assert_refused(NEAP("check", "t.neap", "--max-allocs", "0", "--allocator", "node"),
                   "matches no allocator. The trace has the blocks of \"nodes\"");
    assert_refused(NEAP("check", "t.neap", "--max-allocs", "9", "--allocator", "nodes, bulets"),
                   "\"bulets\" matches no allocator");
    assert_refused(NEAP("diff", "t.neap", "t.neap", "--allocator", "node"), "matches no allocator");
    assert_refused(NEAP("report", "t.neap", "--allocator", "nodes,malloc"), "only alone");
    assert_int_equal(NEAP("check", "t.neap", "--max-allocs", "0", "--allocator", "nodes").status, 1);
    assert_int_equal(NEAP("check", "t.neap", "--max-allocs", "1", "--allocator", "nodes").status, 0);
}

TEST(the_general_heap_is_the_default_and_no_wildcard_takes_it) {
    start();
    neap_trace_alloc(NULL, memory, 1);
    neap_trace_alloc("malloc", memory + 1, 2);
    neap_trace_alloc("mine", memory + 8, 4);
    stop();
    assert_number(REPORT("t.neap"), "frames.1.bytes", 3);
    assert_number(REPORT("t.neap", "--allocator", "malloc"), "frames.1.bytes", 3);
    assert_number(REPORT("t.neap", "--allocator", "m*"), "frames.1.bytes", 4);
    assert_int_equal(shell("\"$0\" report t.neap --allocator mine --json > mine.json").status, 0);
    assert_refused(NEAP("check", "t.neap", "--baseline", "mine.json"), "is a report of --allocator mine");
    assert_int_equal(NEAP("check", "t.neap", "--baseline", "mine.json", "--allocator", "mine").status, 0);
}

static void assert_range(const char *range, int first, int frames) {
    json_t *report = REPORT("t.neap", "--range", range);
    assert_number(report, "startup.frames", first);
    assert_number(report, "summary.frames", frames);
}

TEST(markers_choose_frames) {
    start();
    for (int frame = 1; frame < 29; frame++) {
        if (frame % 10 == 5)
            neap_trace_marker((const char *[]){"menu", "level 2: caves", "boss"}[frame / 10]);
        neap_trace_alloc(NULL, memory + frame, frame == 20 ? 1000 : 1);
        neap_trace_end_frame();
    }
    stop();
    assert_text(REPORT("t.neap"), "markers.1.name", "level 2: caves");
    assert_number(REPORT("t.neap"), "markers.1.frame", 15);
    assert_range("level 2: caves", 15, 10);
    assert_range("boss", 25, 5);
    assert_range("menu:boss", 5, 20);
    assert_range("level 2: caves:", 15, 15);
    assert_range("menu : 7", 5, 3);
    assert_range("2:menu", 2, 3);
    assert_refused(NEAP("report", "t.neap", "--range", "boss:menu"),
                   "the markers \"menu\", \"level 2: caves\", \"boss\"");
    assert_int_equal(NEAP("check", "t.neap", "--max-bytes", "1", "--range", "menu").status, 0);
    assert_int_equal(NEAP("check", "t.neap", "--max-bytes", "1", "--range", "level 2: caves").status, 1);
}

enum { THREADS = 4, TURNS = 20000 };

// All threads use one address, as they would one of an allocator's.
static void *take_turns(void *lock) {
    for (int i = 0; i < TURNS; i++) {
        neap_trace_alloc("own", &i, 1);
        pthread_mutex_lock(lock);
        neap_trace_alloc("shared", memory, 2);
        neap_trace_free("shared", memory);
        pthread_mutex_unlock(lock);
        neap_trace_free("own", &i);
    }
    return NULL;
}

TEST(the_reports_of_all_threads_stand_in_their_order) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[THREADS];
    start();
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_turns, &lock), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    stop();
    json_t *report = REPORT("t.neap", "--allocator", "*");
    assert_number(report, "frames.1.bytes", THREADS * TURNS * 3);
    assert_number(report, "frames.1.frees", THREADS * TURNS * 2);
    assert_int_equal(json_array_size(at(report, "notes")), 0);
}

TEST(a_stop_may_come_while_other_threads_report) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, take_turns, &lock), 0);
    for (int i = 0; i < 5; i++) {
        start();
        stop();
    }
    pthread_join(thread, NULL);
    assert_false(json_is_true(at(REPORT("t.neap"), "cut")));
}

TEST(a_full_disk_is_an_error_that_the_program_can_read) {
    assert_int_equal(neap_trace_start("/dev/full"), NEAP_OK);
    neap_trace_stop();
    require(neap_trace_error());
    assert_string_equal(neap_trace_error(), "cannot write the trace: No space left on device");
}

// A Windows program wrote it. Every later neap must read it alike.
TEST(the_fixture_reads_as_it_always_did) {
    assert_int_equal(shell("cp '" TEST_FOLDER "/../trace/own.neap' t.neap").status, 0);
    assert_string_equal(events_of("malloc"), "a 100 16;r 0 200;e;f 0;e;");
    assert_string_equal(events_of("*"), "e;a 16 16;a 32 16;a 256 16;f 1;f 2;e;");
    json_t *report = REPORT("t.neap", "--allocator", "nodes", "--skip", "0");
    assert_text(report, "command", "C:\\game\\game.exe");
    assert_text(report, "markers.0.name", "level 2");
    assert_number(report, "mistakes.double_frees", 1);
    assert_number(report, "allocators.0.peak", 1);
    assert_text(report, "tree.0.parent", "level");
    const char *screen = NEAP("report", "t.neap", "--allocator", "nodes").out;
    assert_has(screen, "Reported blocks are not timed.");
    assert_lacks(screen, " 0 ns");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_becomes_its_event),
        cmocka_unit_test(a_range_frees_the_blocks_that_end_in_it),
        cmocka_unit_test(offset_0_is_a_block_and_offsets_lie_in_no_other_block),
        cmocka_unit_test(a_block_that_holds_other_chosen_blocks_is_not_counted),
        cmocka_unit_test(mistakes_are_counted_and_end_nothing),
        cmocka_unit_test(no_heap_and_no_match_are_never_ok),
        cmocka_unit_test(the_general_heap_is_the_default_and_no_wildcard_takes_it),
        cmocka_unit_test(markers_choose_frames),
        cmocka_unit_test(the_reports_of_all_threads_stand_in_their_order),
        cmocka_unit_test(a_stop_may_come_while_other_threads_report),
        cmocka_unit_test(a_full_disk_is_an_error_that_the_program_can_read),
        cmocka_unit_test(the_fixture_reads_as_it_always_did),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
