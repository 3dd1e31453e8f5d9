// Live memory in check and diff: budgets, and comparisons with a baseline.
#include "support/harness.h"
#include "support/play.h"

enum { FRAMES = 160, KIB = 1024, MIB = 1024 * KIB };

typedef struct {
    uint64_t level;         // loaded in frame 0, beside a file of twice the size that is freed at once
    uint64_t spike;         // inside frame 70
    uint64_t leak, garbage; // each frame
    unsigned collected_in;  // the frame that frees the garbage so far; 0 for none
    unsigned unloaded_in;   // the frame that frees the level; 0 for none
    unsigned frames;        // after frame 0; 0 for FRAMES
    const char *leaker;
} game;

// Without a leak, the event is allocated all the same, and freed.
static void play(const char *path, game g) {
    g_autoptr(GArray) garbage = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    play_begin(path, "game");
    uint64_t level = play_alloc("load_level", g.level);
    play_temporaries("read_file", 2 * g.level, 1);
    play_frame();
    for (unsigned frame = 1; frame <= (g.frames ? g.frames : FRAMES); frame++) {
        play_temporaries("find_path", g.spike, frame == 70);
        uint64_t event = play_alloc(g.leaker ? g.leaker : "queue_event", g.leak ? g.leak : 8 * KIB);
        if (!g.leak)
            play_free(event);
        uint64_t object = play_alloc("run_script", g.garbage);
        g_array_append_val(garbage, object);
        for (; frame == g.collected_in && garbage->len > 0; garbage->len--)
            play_free(g_array_index(garbage, uint64_t, garbage->len - 1));
        if (frame == g.unloaded_in)
            play_free(level);
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
}

TEST(max_live_sees_a_peak_inside_a_frame_and_names_its_holders) {
    play("game.neap", (game){.level = MIB, .spike = 3 * MIB / 2});
    outcome run = NEAP("check", "game.neap", "--max-live", "2.5", "MiB");
    assert_int_equal(run.status, 0);
    assert_has(run.out, "ok    live memory, budget 2,621,440: a peak of 2,621,440 bytes in frame 70\n"
                        "      Not judged: the start-up reached 3,145,728 bytes.\n");
    run = NEAP("check", "game.neap", "--max-live=2621439");
    assert_int_equal(run.status, 1);
    assert_has(run.out, "first exceeded in frame 70\n           1.5 MiB  find_path");
    assert_has(run.out, "1 MiB  load_level");
    assert_has(NEAP("check", "game.neap", "--max-live=1M").out, "first exceeded in frame 1\n");
    assert_has(NEAP("check", "game.neap", "--max-live=2.5M", "--skip=0").out, "2 MiB  read_file");
    assert_int_equal(NEAP("check", "game.neap", "--max-live=2M", "--ignore=find_path").status, 0);
    assert_int_equal(NEAP("check", "game.neap", "--max-live=2M", "--range=71:").status, 0);
    assert_refused(NEAP("check", "game.neap", "--max-live=lots"), "--max-live takes a size");
}

TEST(max_growth_holds_to_the_byte_and_names_what_grew) {
    play("game.neap", (game){.level = MIB, .leak = KIB});
    assert_int_equal(NEAP("check", "game.neap", "--max-growth=160k").status, 0);
    outcome run = NEAP("check", "game.neap", "--max-growth=163839");
    assert_int_equal(run.status, 1);
    assert_has(run.out, "163,840 bytes more after frames 1 to 160\n           160 KiB  queue_event");
    assert_has(run.out, "(grows steadily, by 1 KiB a frame)");
    assert_lacks(run.out, "load_level");
    assert_int_equal(NEAP("check", "game.neap", "--max-growth=10k", "--range=11:20").status, 0);
}

TEST(max_growth_says_when_a_free_elsewhere_hides_a_leak) {
    play("game.neap", (game){.level = MIB, .leak = KIB, .unloaded_in = 3});
    outcome run = NEAP("check", "game.neap", "--max-growth=0");
    assert_int_equal(run.status, 0);
    assert_has(run.out, "bytes less after");
    assert_has(run.out, "hide steady growth");
    assert_has(run.out, "queue_event");
    assert_has(NEAP("report", "game.neap").out, "steadily while others shrink, at queue_event");
}

// The verdict is the same against the trace and against its report.
static outcome compare(game before, game after) {
    play("old.neap", before);
    write_file("old.json", NEAP("report", "old.neap", "--json").out);
    play("new.neap", after);
    int status = NEAP("check", "new.neap", "--baseline=old.neap").status;
    outcome run = NEAP("check", "new.neap", "--baseline=old.json");
    assert_int_equal(run.status, status);
    return run;
}

TEST(a_higher_peak_fails_and_names_who_holds_more) {
    assert_int_equal(compare((game){.level = 20 * MIB}, (game){.level = 22 * MIB}).status, 0);
    outcome run = compare((game){.level = 20 * MIB}, (game){.level = 24 * MIB});
    assert_int_equal(run.status, 1);
    assert_has(run.out, "OVER  peak of live memory: 24 MiB in frame 1; it was 20 MiB, which allows 23 MiB\n"
                        "             4 MiB  more at load_level");
    assert_has(NEAP("diff", "old.json", "new.neap").out, "20 MiB     24 MiB     +4 MiB  load_level");
}

TEST(allowed_frames_let_a_spike_pass) {
    assert_has(compare((game){.spike = MIB}, (game){.spike = 3 * MIB}).out, "OVER  peak");
    assert_int_equal(NEAP("check", "new.neap", "--baseline=old.json", "--allow-frames=1").status, 0);
}

TEST(a_forgotten_free_fails_though_the_allocations_are_the_same) {
    outcome run = compare((game){.level = 50 * MIB}, (game){.level = 50 * MIB, .leak = 8 * KIB});
    assert_int_equal(run.status, 1);
    assert_has(run.out, "ok    baseline");
    assert_has(run.out, "ok    peak");
    assert_has(run.out, "OVER  steady growth: 8 KiB a frame; it was 0 B\n"
                        "             8 KiB  a frame, where it was 0 B, at queue_event");
    assert_has(NEAP("diff", "old.json", "new.neap").out, "0 B      8 KiB     +8 KiB  queue_event");
    assert_int_equal(NEAP("check", "new.neap", "--baseline=old.json", "--ignore=queue_event").status, 0);
}

TEST(a_known_leak_passes_in_a_longer_recording_and_under_a_new_name) {
    game leaky = {.leak = 64 * KIB};
    assert_int_equal(compare(leaky, (game){.leak = 64 * KIB, .frames = 4 * FRAMES}).status, 0);
    assert_has(compare(leaky, (game){.leak = 64 * KIB, .leaker = "post_event"}).out, "ok    steady growth");
    assert_has(compare(leaky, (game){.leak = 128 * KIB, .leaker = "post_event"}).out, "OVER  steady growth");
}

TEST(a_collector_that_runs_in_one_recording_only_is_no_change) {
    assert_int_equal(compare((game){.garbage = MIB, .collected_in = 70}, (game){.garbage = MIB}).status, 0);
    outcome run = NEAP("diff", "old.json", "new.neap");
    assert_has(run.out, "~+70 MiB");
    assert_lacks(run.out, "run_script");
}

TEST(what_a_baseline_cannot_tell_is_said) {
    assert_has(compare((game){.frames = 9}, (game){.leak = KIB}).out, "Not compared: steady growth");
    outcome run = NEAP("check", "new.neap", "--baseline", (TEST_FOLDER "/fixtures/report-1.json"));
    assert_has(run.out, "Not compared: the peak and growth of live memory");
    assert_lacks(run.out, "ok    peak");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(max_live_sees_a_peak_inside_a_frame_and_names_its_holders),
        cmocka_unit_test(max_growth_holds_to_the_byte_and_names_what_grew),
        cmocka_unit_test(max_growth_says_when_a_free_elsewhere_hides_a_leak),
        cmocka_unit_test(a_higher_peak_fails_and_names_who_holds_more),
        cmocka_unit_test(allowed_frames_let_a_spike_pass),
        cmocka_unit_test(a_forgotten_free_fails_though_the_allocations_are_the_same),
        cmocka_unit_test(a_known_leak_passes_in_a_longer_recording_and_under_a_new_name),
        cmocka_unit_test(a_collector_that_runs_in_one_recording_only_is_no_change),
        cmocka_unit_test(what_a_baseline_cannot_tell_is_said),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
