// neap check --baseline: what is new or worse fails, and what is chance does not.
#include "support/harness.h"
#include "support/play.h"

typedef struct {
    const char *stack;
    unsigned size, count;
    unsigned period; // allocates in every period-th frame; 0 for each
    unsigned first;  // from this frame on
    unsigned jitter; // up to this many more, at random
    unsigned thread;
} habit;

enum { FRAMES = 201, ONCE = 1000 };

static uint64_t frame_ns = FRAME_NS;

static void play_habits(unsigned frames, const habit *habits) {
    static uint64_t seed = 1;
    play_alloc("load", 8);
    for (unsigned frame = 0; frame < frames; frame++) {
        for (const habit *next = habits; next->stack; next++) {
            play_call.thread = next->thread;
            if (frame >= next->first && (frame - next->first) % MAX(next->period, 1) == 0)
                play_temporaries(next->stack, next->size,
                                 next->count + random_below(&seed, next->jitter + 1));
        }
        play_frame_of((trace_frame){.ns = frame_ns});
    }
    play_end(TRACE_EXITED, 0);
}

#define HABITS(...) ((const habit[]){__VA_ARGS__, {0}})
#define EACH_FRAME(name, how_many)                                                                           \
    { .stack = (name), .size = 8, .count = (how_many) }
#define BURST(name, how_many, frame)                                                                         \
    { .stack = (name), .size = 8, .count = (how_many), .period = ONCE, .first = (frame) }

static void play_baseline(const habit *habits) {
    play_begin("old.neap", "game");
    play_habits(FRAMES, habits);
    write_file("old.json", NEAP("report", "old.neap", "--json").out);
}

// Plays the baseline's build again. The verdict is the same against the trace and against its report.
static outcome replay(unsigned frames, const habit *habits) {
    play_again("new.neap", "game");
    play_habits(frames, habits);
    int status = NEAP("check", "new.neap", "--baseline=old.json").status;
    outcome run = NEAP("check", "new.neap", "--baseline=old.neap");
    assert_int_equal(run.status, status);
    return run;
}

#define assert_passes(...) assert_has(replay(FRAMES, HABITS(__VA_ARGS__)).out, "ok    baseline")
#define assert_fails(line, ...) assert_has(replay(FRAMES, HABITS(__VA_ARGS__)).out, line)

TEST(new_and_worse_sites_are_named_and_a_better_one_makes_up_for_nothing) {
    play_baseline(HABITS(EACH_FRAME("same", 50), EACH_FRAME("fixed", 90), EACH_FRAME("grown", 2)));
    outcome run =
        replay(FRAMES, HABITS(EACH_FRAME("same", 50), EACH_FRAME("grown", 5), EACH_FRAME("added", 1)));
    assert_int_equal(run.status, 1);
    assert_has(run.out, "OVER  baseline old.neap: 2 sites new or worse in frames 1 to 200");
    assert_has(run.out, "worse  grown");
    assert_has(
        run.out,
        "allocations a frame: 5, of 40 B, in 200 frames; it was 2, of 16 B, in 200\n      new    added");
    assert_lacks(run.out, "same");
    assert_lacks(run.out, "fixed");
    assert_int_equal(
        NEAP("check", "new.neap", "--baseline=old.json", "--ignore=grown", "--ignore=added").status, 0);
    assert_int_equal(NEAP("check", "old.neap", "--baseline=old.json", "--max-allocs=141").status, 1);
}

TEST(a_site_that_is_the_same_in_every_frame_may_not_grow_at_all) {
    play_baseline(HABITS(EACH_FRAME("tick", 200)));
    assert_passes(EACH_FRAME("tick", 200));
    assert_fails("worse  tick", EACH_FRAME("tick", 201));
    assert_fails("worse  tick", {.stack = "tick", .size = 9, .count = 200});
}

TEST(a_site_that_varies_passes_until_it_grows_past_its_noise) {
    habit noisy = {.stack = "tick", .size = 8, .count = 10, .jitter = 20};
    habit sparse = {.stack = "spawn", .size = 8, .count = 1, .period = 10};
    play_baseline(HABITS(noisy, sparse));
    for (sparse.period = 8; sparse.period < 12; sparse.period++)
        assert_passes(noisy, sparse);
    noisy.count += 6;
    assert_fails("worse  tick", noisy);
    sparse.count = 3;
    assert_fails("worse  spawn", sparse);
}

TEST(on_a_slower_machine_a_site_that_varies_may_keep_to_the_clock) {
    habit sound = {.stack = "mix", .size = 8, .count = 1, .period = 8};
    play_baseline(HABITS(sound, EACH_FRAME("tick", 2)));
    frame_ns = UINT64_C(4) * FRAME_NS;
    sound.period = 2;
    assert_has(replay(FRAMES, HABITS(sound, EACH_FRAME("tick", 2))).out, "ok    baseline");
    assert_fails("worse  tick", sound, EACH_FRAME("tick", 3));
    sound.count = 2;
    assert_fails("Frames took 4 times as long", sound);
    assert_fails("worse  mix", sound);
    frame_ns = FRAME_NS;
}

TEST(a_system_librarys_own_thread_may_wake_more_often_but_not_do_more) {
    habit mixer = {
        .stack = "/usr/imagined/libmixer.so!mix", .size = 8, .count = 4, .period = 40, .thread = 1};
    play_baseline(HABITS(mixer));
    mixer.period = 4;
    assert_passes(mixer);
    mixer.count = 8;
    assert_fails("worse  mix", mixer);
    mixer.count = 4;
    mixer.thread = 0;
    assert_fails("worse  mix", mixer);
}

TEST(a_cache_that_began_to_fill_in_the_start_up_may_take_twice_as_much) {
    habit misses = {.stack = "decode", .size = 8, .count = 10, .period = 4};
    play_baseline(HABITS(BURST("decode", 900, 0), misses));
    misses.count = 20;
    assert_passes(BURST("decode", 900, 0), misses);
    misses.count = 40;
    assert_fails("worse  decode", BURST("decode", 900, 0), misses);
}

TEST(a_burst_fails_if_it_is_large_and_neither_loading_nor_the_drivers) {
    play_baseline(HABITS(BURST("save", 1000, 100), BURST("parse", 5000, 0)));
    assert_passes(BURST("save", 2000, 120), BURST("parse", 5000, 0), BURST("parse", 5000, 150),
                  BURST("libGL.so!0x10 < draw", 9000, 70));
    assert_fails("worse  save", BURST("save", 2100, 120));
    assert_fails("new    explode", BURST("explode", 50, 120));
    assert_fails("new    screenshot",
                 {.stack = "screenshot", .size = 4 << 20, .count = 1, .period = ONCE, .first = 99});
    assert_int_equal(NEAP("check", "new.neap", "--baseline=old.neap", "--allow-frames=1").status, 0);
}

TEST(a_rare_site_is_chance_in_the_same_build_and_new_in_another) {
    play_baseline(HABITS(EACH_FRAME("tick", 1)));
    assert_has(replay(FRAMES, HABITS(BURST("blink", 2, 120))).out, "Too rare to tell from chance: 1 site");
    assert_fails("new    blink", {.stack = "blink", .size = 8, .count = 1, .period = 50});
    play_begin("new.neap", "game");
    play_habits(FRAMES, HABITS(BURST("blink", 2, 120)));
    assert_has(NEAP("check", "new.neap", "--baseline=old.json").out, "new    blink");
}

TEST(recordings_of_other_lengths_and_later_loading_pass) {
    play_baseline(HABITS(EACH_FRAME("tick", 3), BURST("save", 1000, 40), BURST("parse", 900, 0)));
    const habit *same = HABITS(EACH_FRAME("tick", 3), BURST("save", 1000, 40), BURST("parse", 900, 2));
    assert_int_equal(replay(50, same).status, 0);
    assert_int_equal(replay(900, same).status, 0);
    assert_int_equal(replay(50, HABITS(EACH_FRAME("tick", 4))).status, 1);
}

TEST(the_start_up_is_at_least_as_long_as_a_reports) {
    play_baseline(HABITS(EACH_FRAME("tick", 3), BURST("intro", 1000, 40)));
    write_file("old.json", NEAP("report", "old.neap", "--json", "--skip=60").out);
    assert_has(NEAP("check", "old.neap", "--baseline=old.json").out,
               "no site new or worse in frames 60 to 200");
    assert_refused(NEAP("check", "old.neap", "--baseline=old.json", "--range=:50"),
                   "as long as the baseline's");
    assert_refused(NEAP("check", "old.neap", "--baseline=old.json", "--range=30:"), "later than --range");
}

TEST(loading_that_is_longer_than_the_baselines_is_named) {
    play_baseline(HABITS(EACH_FRAME("tick", 3)));
    play_begin("new.neap", "game");
    play_habits(FRAMES, HABITS(EACH_FRAME("tick", 3), BURST("intro", 9000, 6)));
    assert_has(NEAP("check", "new.neap", "--baseline=old.json").out, "frames 1 to 6 look like loading");
    assert_has(NEAP("check", "new.neap", "--baseline=old.json", "--skip=1").out, "1 site new or worse");
}

TEST(a_function_that_only_one_side_takes_for_a_wrapper_changes_nothing) {
    play_baseline(HABITS(EACH_FRAME("grab < spawn", 3), EACH_FRAME("grab < draw", 4)));
    assert_int_equal(NEAP("check", "old.neap", "--baseline=old.json", "--wrapper=grab").status, 0);
    write_file("old.json", NEAP("report", "old.neap", "--json", "--wrapper=grab").out);
    assert_int_equal(NEAP("check", "old.neap", "--baseline=old.json").status, 0);
}

TEST(a_report_of_the_first_release_is_a_baseline) {
    for (unsigned count = 2; count <= 3; count++) {
        play_begin("new.neap", "game");
        play_habits(FRAMES, HABITS({.stack = "World::update", .size = 24, .count = count}));
        assert_int_equal(
            NEAP("check", "new.neap", "--baseline", (TEST_FOLDER "/fixtures/report-1.json")).status,
            count - 2);
    }
    assert_refused(NEAP("check", "new.neap", "--baseline=missing.json"), "No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_and_worse_sites_are_named_and_a_better_one_makes_up_for_nothing),
        cmocka_unit_test(a_site_that_is_the_same_in_every_frame_may_not_grow_at_all),
        cmocka_unit_test(a_site_that_varies_passes_until_it_grows_past_its_noise),
        cmocka_unit_test(on_a_slower_machine_a_site_that_varies_may_keep_to_the_clock),
        cmocka_unit_test(a_system_librarys_own_thread_may_wake_more_often_but_not_do_more),
        cmocka_unit_test(a_cache_that_began_to_fill_in_the_start_up_may_take_twice_as_much),
        cmocka_unit_test(a_burst_fails_if_it_is_large_and_neither_loading_nor_the_drivers),
        cmocka_unit_test(a_rare_site_is_chance_in_the_same_build_and_new_in_another),
        cmocka_unit_test(recordings_of_other_lengths_and_later_loading_pass),
        cmocka_unit_test(the_start_up_is_at_least_as_long_as_a_reports),
        cmocka_unit_test(loading_that_is_longer_than_the_baselines_is_named),
        cmocka_unit_test(a_function_that_only_one_side_takes_for_a_wrapper_changes_nothing),
        cmocka_unit_test(a_report_of_the_first_release_is_a_baseline),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
