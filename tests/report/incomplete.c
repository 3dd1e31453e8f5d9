// A trace that cannot vouch for its frames never passes, and every command says why.
#include "support/harness.h"
#include "support/play.h"
#include "trace/chunk.h"

#include <signal.h>

#define CHECK(...) NEAP("check", "game.neap", "--max-allocs=0", __VA_ARGS__)

// Begins a game that loads, and then plays 50 clean frames in 0.8 s.
static void play_clean_frames(void) {
    play_begin("game.neap", "game");
    play_temporaries("load", 8, 200);
    for (unsigned frame = 0; frame <= 50; frame++)
        play_frame();
}

static void assert_complete(void) {
    assert_int_equal(CHECK("--skip=1").status, 0);
    assert_int_equal(json_array_size(at(REPORT("game.neap"), "incomplete")), 0);
}

static void assert_incomplete(const char *cause) {
    assert_refused(CHECK("--skip=1"), cause);
    assert_refused(NEAP("check", "game.neap", "--baseline=game.neap"), cause);
    outcome allowed = CHECK("--allow-incomplete");
    assert_int_equal(allowed.status, 0);
    assert_has(allowed.err, cause);
    assert_has(NEAP("report", "game.neap").out, cause);
    assert_has(text_at(REPORT("game.neap"), "incomplete.0"), cause);
    assert_has(text_at(REPORT("game.neap"), "notes.0"), cause); // which the page shows
    assert_has(NEAP("diff", "game.neap", "game.neap").err, cause);
    assert_has(shell("\"$0\" report game.neap --json >r.json 2>/dev/null; \"$0\" diff r.json r.json").err,
               cause);
}

TEST(a_crash_or_a_cut_is_refused_and_the_users_own_signal_is_not) {
    static const struct {
        trace_ending ending;
        int signal;
        const char *cause;
    } cases[] = {{TRACE_KILLED, SIGSEGV, "cut after 51 frames, by signal 11"},
                 {TRACE_KILLED, SIGKILL, "by signal 9"},
                 {TRACE_KILLED, 0, "a crash, a kill or a full disk"},
                 {TRACE_CUT, 0, "a crash, a kill or a full disk"},
                 {TRACE_KILLED, SIGINT, NULL},
                 {TRACE_KILLED, SIGTERM, NULL},
                 {TRACE_FRAME_LIMIT, 0, NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        play_clean_frames();
        play_end(cases[i].ending, cases[i].signal);
        if (cases[i].cause)
            assert_incomplete(cases[i].cause);
        else
            assert_complete();
    }
}

TEST(each_gap_is_refused_with_its_cause_and_subject) {
    static const char *const causes[] = {"from frame 51: x?y.",
                                         "calls were lost: x?y.",
                                         "an allocator could not be watched: x?y.",
                                         "a module's calls were not seen: x?y.",
                                         "a thread's calls were not seen: x?y.",
                                         "a process was left out: x?y.",
                                         "frames were not marked: x?y.",
                                         "from frame 51: x?y."}; // of a later neap
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        play_clean_frames();
        play_gap((trace_gap){(trace_gap_cause)i, "x\033y", 51});
        play_end(TRACE_KILLED, SIGINT);
        assert_refused(CHECK("--skip=1"), causes[i]);
    }
    play_clean_frames();
    play_gap((trace_gap){TRACE_GAP_MODULE, "mod.so", 0});
    play_end(TRACE_EXITED, 0);
    assert_incomplete("incomplete from frame 0: a module's calls were not seen: mod.so.");
}

TEST(what_is_missing_after_the_range_does_not_matter) {
    play_clean_frames();
    for (unsigned i = 0; i < 12; i++)
        play_gap((trace_gap){TRACE_GAP_THREAD, "audio", 41 - i});
    play_end(TRACE_KILLED, SIGSEGV);
    assert_int_equal(CHECK("--range=10:29").status, 0);
    assert_refused(CHECK("--range=10:30"), "It has 2 more gaps.");

    play_clean_frames();
    play_end(TRACE_KILLED, SIGSEGV);
    assert_int_equal(CHECK("--range=10:50").status, 0);
    assert_refused(CHECK("--range=10:51"), "by signal 11");
}

TEST(play_after_the_last_frame_is_told_from_a_shutdown) {
    static const struct {
        unsigned allocs, ms; // no time is as in version 1
        bool is_play;
    } cases[] = {{100, 801, true}, {100, 800, false}, {99, 1999, false}, {1, 2000, true},
                 {0, 9000, false}, {1809, 0, true},   {1800, 0, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        play_clean_frames();
        play_temporaries("tick", 8, cases[i].allocs);
        play_shutdown(cases[i].ms * UINT64_C(1000000));
        play_end(TRACE_EXITED, 0);
        if (cases[i].is_play)
            assert_incomplete("most of the play came after the last frame mark");
        else
            assert_complete();
    }
}

TEST(a_trace_without_any_heap_call_saw_nothing_unless_it_saw_neap_allocators) {
    play_begin("game.neap", "game");
    play_frame();
    play_frame();
    play_end(TRACE_EXITED, 0);
    assert_incomplete("no heap call was seen");

    play_begin("game.neap", "game");
    play_frame();
    play_frame_of((trace_frame){.samples = &(trace_sample){.name = "frame"}, .sample_count = 1});
    play_end(TRACE_EXITED, 0);
    assert_complete();
}

TEST(a_budget_on_what_was_never_measured_does_not_pass) {
    play_begin("game.neap", "game");
    play_temporaries("load", 8, 1);
    for (unsigned frame = 0; frame < 10; frame++)
        play_frame_of((trace_frame){.samples = &(trace_sample){.name = "late"}, .sample_count = frame > 6});
    play_end(TRACE_EXITED, 0);
    assert_refused(NEAP("check", "game.neap", "--max-faults=0"), "does not count them");
    assert_refused(NEAP("check", "game.neap", "--max-peak=late=1", "--range=:6"), "no allocator named");
    assert_has(NEAP("check", "game.neap", "--max-refusals=0").out, "at most 0 in 3 frames");
}

// Defines the allocators a and b and samples only b, which neap's own writer never does.
static void write_unsampled(const char *path) {
    uint8_t records[] = {RECORD_ALLOCATOR, RECORD_ALLOCATOR, RECORD_FRAME, RECORD_END};
    uint8_t details[] = {1, 'a', 0, 1, 'b', 0, 9, 0, 1, 1, 2, 8, 2, 2, 0, 0, TRACE_EXITED, 0};
    column columns[COLUMN_COUNT] = {[COLUMN_RECORDS] = {records, records + sizeof records},
                                    [COLUMN_DETAILS] = {details, details + sizeof details}};
    FILE *file = fopen(path, "w");
    require(file);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    assert_int_equal(header_write(file), 0);
    assert_int_equal(chunk_write(file, packer, columns), 0);
    ZSTD_freeCCtx(packer);
    fclose(file);
}

TEST(an_allocator_that_no_frame_samples_is_left_out) {
    const char *trace = "game.neap";
    write_unsampled(trace);
    json_t *allocators = at(REPORT(trace), "allocators");
    assert_int_equal(json_array_size(allocators), 1);
    assert_text(allocators, "0.name", "b");
    assert_refused(NEAP("check", trace, "--skip=0", "--max-peak=a=1"), "They have \"b\".");
}

// Takes the least limit, in steps of 4 MiB, under which the command starts, and raises it until the work
// fits.
TEST(running_out_of_memory_is_status_2_and_leaves_no_file) {
    only_if(!NEAP_SANITIZED); // a sanitizer cannot start under such a limit
    play_begin("game.neap", "game");
    for (unsigned i = 0; i < 300000; i++) {
        play_alloc("leak", 8);
        if (i % 10 == 0)
            play_frame();
    }
    play_end(TRACE_EXITED, 0);
    unsigned refusals = 0;
    for (unsigned kib = 8192;; kib += 4096) {
        g_autofree char *line =
            g_strdup_printf("ulimit -v %u; \"$0\" --version >/dev/null 2>&1 || exit 99; mkdir -p out; "
                            "\"$0\" report game.neap --perfetto out/events.json",
                            kib);
        outcome run = shell(line);
        if (run.status == 0)
            break;
        if (run.status == 99)
            continue;
        assert_refused(run, "out of memory");
        assert_string_equal(shell("ls out").out, "");
        refusals++;
    }
    assert_true(refusals > 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_or_a_cut_is_refused_and_the_users_own_signal_is_not),
        cmocka_unit_test(each_gap_is_refused_with_its_cause_and_subject),
        cmocka_unit_test(what_is_missing_after_the_range_does_not_matter),
        cmocka_unit_test(play_after_the_last_frame_is_told_from_a_shutdown),
        cmocka_unit_test(a_trace_without_any_heap_call_saw_nothing_unless_it_saw_neap_allocators),
        cmocka_unit_test(a_budget_on_what_was_never_measured_does_not_pass),
        cmocka_unit_test(an_allocator_that_no_frame_samples_is_left_out),
        cmocka_unit_test(running_out_of_memory_is_status_2_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
