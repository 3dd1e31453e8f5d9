// The caller that a slow or crowded frame is listed with.
#include "support/harness.h"
#include "support/play.h"

enum { FRAMES = 100, ODD = 40 };

// Each frame makes 10 allocations at `usual`, unless that is NULL. Frame ODD also runs `extra`, and takes
// `odd_ns`.
static json_t *report_of(const char *usual, void (*extra)(void), uint64_t odd_ns) {
    play_begin("game.neap", "game");
    for (unsigned frame = 0; frame <= FRAMES; frame++) {
        if (usual)
            play_temporaries(usual, 8, 10);
        if (frame == ODD)
            extra();
        play_frame_of((trace_frame){.ns = frame == ODD ? odd_ns : FRAME_NS});
    }
    play_end(TRACE_EXITED, 0);
    return REPORT("game.neap", "--skip", "1");
}

#define LOOP " < Game::update < game_loop < main"

static void reload(void) {
    play_temporaries("Parser::Parser < parse < parse < read_map < load_level" LOOP, 8, 1800);
    play_temporaries("load_textures < load_level" LOOP, 8, 100);
    play_temporaries("log" LOOP, 8, 100);
}

TEST(a_reload_is_named_where_it_leaves_the_usual_frames_calls) {
    json_t *report = report_of("hud" LOOP, reload, FRAME_NS);
    assert_int_equal(json_array_size(at(report, "crowded")), 1);
    assert_number(report, "crowded.0.frame", ODD);
    assert_text(report, "crowded.0.caller.function", "load_level");
    assert_has(NEAP("report", "game.neap").out,
               "       40     16 ms  2,010 allocations, 95% of the extra ones under load_level.\n");
}

TEST(a_game_that_is_otherwise_clean_is_not_blamed_on_its_loop) {
    assert_text(report_of(NULL, reload, FRAME_NS), "crowded.0.caller.function", "load_level");
}

TEST(a_slow_frame_has_its_caller_whether_or_not_the_heap_explains_it) {
    json_t *report = report_of("hud" LOOP, reload, 10 * (uint64_t)FRAME_NS);
    assert_text(report, "slowest.0.cause", "other");
    assert_text(report, "slowest.0.caller.function", "load_level");
    assert_true(json_is_null(at(report, "slowest.1.caller")));
    assert_has(NEAP("report", "game.neap").out, "extra 144 ms.\n                     2,010 allocations, 95%");
}

static void slow_reload(void) {
    play_call.ns = 2000;
    reload();
    play_call.ns = CALL_NS;
}

TEST(allocator_time_that_explains_a_frame_has_its_caller) {
    assert_text(report_of("hud" LOOP, slow_reload, FRAME_NS + 9000000), "slowest.0.explanation",
                "Allocations explain 8 ms of its extra 9 ms, most under load_level.");
}

static void explode(void) {
    play_temporaries("spawn < effects" LOOP, 8, 500);
}

TEST(more_of_the_usual_work_is_named_where_it_happens) {
    assert_text(report_of("spawn < effects" LOOP, explode, FRAME_NS), "crowded.0.explanation",
                "510 allocations, 100% of the extra ones at spawn.");
}

static void do_three_things(void) {
    play_temporaries("save < saver_thread", 8, 300);
    play_temporaries("decode < audio_thread", 8, 300);
    play_temporaries("connect < network_thread", 8, 300);
}

TEST(no_caller_is_named_unless_it_has_most) {
    json_t *report = report_of("hud" LOOP, do_three_things, FRAME_NS);
    assert_true(json_is_null(at(report, "crowded.0.caller")));
    assert_has(text_at(report, "crowded.0.explanation"), "no one caller");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reload_is_named_where_it_leaves_the_usual_frames_calls),
        cmocka_unit_test(a_game_that_is_otherwise_clean_is_not_blamed_on_its_loop),
        cmocka_unit_test(a_slow_frame_has_its_caller_whether_or_not_the_heap_explains_it),
        cmocka_unit_test(allocator_time_that_explains_a_frame_has_its_caller),
        cmocka_unit_test(more_of_the_usual_work_is_named_where_it_happens),
        cmocka_unit_test(no_caller_is_named_unless_it_has_most),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
