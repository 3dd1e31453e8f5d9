// The options that choose frames and allocations, in check, report and diff.
#include "support/harness.h"
#include "support/play.h"

#define MIXER "libopenal.so!0x10 < Sound::play at line 7 < tick < main < libc.so!0x20 < _start"

// 200 frames after frame 0. The driver allocates 5 times in each, a sound starts in 3, and a level loads in
// frame 150.
static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_begin("game.neap", "game");
    uint64_t level = play_alloc("xmalloc < parse < load_level < main < libc.so!0x20 < _start", 64);
    for (unsigned frame = 0; frame <= 200; frame++) {
        play_temporaries("libGL.so!0x10 < draw < main < libc.so!0x20 < _start", 16, 5);
        play_temporaries(MIXER, 32, frame == 20 || frame == 40 || frame == 60 ? 2 : 0);
        if (frame == 150) {
            play_temporaries("xmalloc < parse < load_level < main < libc.so!0x20 < _start", 8, 999);
            play_resize("grow < load_level < main", level, 128);
        }
        play_frame_of((trace_frame){.ns = FRAME_NS, .page_faults = frame == 0 || frame == 99});
    }
    play_end(TRACE_EXITED, 0);
    return 0;
}

#define CHECK(...) NEAP("check", "game.neap", "--max-allocs=0", "--ignore-driver", __VA_ARGS__)

TEST(a_pattern_names_a_function_a_file_or_a_library_anywhere_in_the_stack) {
    static const char *const patterns[] = {
        "Sound::play", "play",     "Sound::*",           " tick() ",
        "game.c",      "./game.c", "game.c:7",           "libopenal.so",
        "libopenal",   "OpenAL",   "/imagined/libopen*", "libopenal.so+0x10"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        outcome run = CHECK("--ignore=load_level", "--ignore", patterns[i]);
        assert_has(run.out, "at most 0 in 200 frames\n      Ignored: 2,006 allocations\n");
        assert_lacks(run.err, "matches nothing");
        assert_int_equal(run.status, 0);
    }
}

TEST(a_pattern_that_matches_nothing_gets_a_note_and_hides_nothing) {
    static const char *const patterns[] = {"lay", "Sound", "open", "game.c:8", "game", "libc.so"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        outcome run = CHECK("--ignore", patterns[i]);
        assert_has(run.err, "matches nothing");
        assert_has(run.out, "exceeded in 4 of 200 frames");
    }
    assert_has(CHECK("--ignore=lib*").out, "exceeded in 1 of 200 frames");
    assert_has(NEAP("report", "game.neap", "--ignore=nosuch").out, "--ignore \"nosuch\" matches nothing");
    assert_has(NEAP("diff", "game.neap", "game.neap", "--ignore=nosuch").err, "matches nothing");
    assert_has(CHECK("--ignore=main").err, "Every allocation is ignored");
    assert_lacks(CHECK("--ignore=tick").err, "Every allocation is ignored");
    assert_refused(CHECK("--ignore= "), "--ignore takes");
}

TEST(a_report_leaves_what_is_ignored_out_of_every_figure) {
    json_t *report = REPORT("game.neap", "--ignore=load_level", "--ignore-driver");
    assert_number(report, "summary.allocs.total", 6);
    assert_number(report, "summary.bytes.total", 6 * 32);
    assert_number(report, "summary.allocator_ns.total", 12 * CALL_NS);
    assert_number(report, "summary.blocks", 6);
    assert_number(report, "summary.ignored_allocs", 2000);
    assert_number(report, "frames.150.frees", 0);
    assert_int_equal(json_array_size(at(report, "frames.150.sites")), 0);
    assert_int_equal(json_array_size(at(report, "sites")), 1);
    assert_text(report, "ignore.0", "load_level");
}

TEST(some_frames_may_be_over) {
    assert_int_equal(CHECK("--allow-frames=3").status, 1);
    assert_has(CHECK("--allow-frames=4").out, "ok    allocations, budget 0 a frame: exceeded in 4 of 200 "
                                              "frames, with 4 allowed\n      frame 150: 1,000");
    assert_int_equal(CHECK("--allow-frames=2%").status, 0);
    assert_int_equal(CHECK("--allow-frames=1.99 %").status, 1);
    assert_int_equal(CHECK("--allow-frames=4", "--max-bytes=0").status, 0); // the same frames
    outcome run = CHECK("--allow-frames=4", "--max-faults=0");
    assert_has(run.out, "OVER  the budgets together: exceeded in 5 frames");
    assert_int_equal(run.status, 1);
    assert_has(CHECK("--allow-frames=200").err, "lets all of the 200 frames be over");
    assert_refused(CHECK("--allow-frames=101%"), "up to 100%");
    assert_refused(CHECK("--allow-frames=0.5"), "whole number");
}

TEST(a_range_includes_both_its_ends) {
    assert_has(CHECK("--range=61:149").out, "at most 0 in 89 frames");
    assert_has(CHECK("--range=60:149").out, "exceeded in 1 of 90 frames\n      frame 60:");
    assert_has(CHECK("--range=61:150").out, "exceeded in 1 of 90 frames\n      frame 150:");
    assert_has(CHECK("--range=151:").out, "at most 0 in 50 frames");
    assert_has(CHECK("--range=:19").out, "at most 0 in 19 frames");
    assert_has(CHECK("--range=0:0").out, "exceeded in 1 of 1 frame");
    assert_has(CHECK("--range=10:149", "--skip=61").out, "at most 0 in 89 frames");
    assert_has(CHECK("--range=151:1,000").err, "the trace's last is 200");
    assert_refused(CHECK("--range=201:300"), "No frame is left");
    assert_refused(CHECK("--range=4294967297:"), "No frame is left");
    assert_refused(CHECK("--range=9:8"), "ends before it begins");
    assert_refused(CHECK("--range=9"), "such as 100:500");
    assert_refused(CHECK("--range=1:2", "--range=5:6"), "only once");
}

TEST(report_and_diff_take_a_range) {
    json_t *report = REPORT("game.neap", "--range=30:149");
    assert_number(report, "summary.frames", 120);
    assert_number(report, "played_frames", 201);
    assert_number(report, "summary.game_allocs.total", 4);
    assert_has(NEAP("report", "game.neap", "--range=30:149").out, "201 frames, of which 30 to 149\n");
    assert_has(NEAP("diff", "game.neap", "game.neap", "--range=30:149").out,
               "120 old frames against 120 new");
    assert_refused(NEAP("report", "game.neap", "--range=1:2", "--text=-"), "takes no --range");
}

TEST(a_game_that_played_too_few_frames_fails) {
    assert_int_equal(NEAP("check", "game.neap", "--min-frames=201", "--range=5:9").status, 0);
    outcome run = CHECK("--min-frames=202", "--allow-frames=9");
    assert_has(run.out, "OVER  length, at least 202 frames: only 201 played");
    assert_int_equal(run.status, 1);
}

TEST(the_headline_parts_the_game_from_the_driver) {
    const char *screen = NEAP("report", "game.neap").out;
    assert_has(screen, "    the game's             0          2      1,000  in frame 150\n"
                       "    the driver's           5          5          5\n");
    assert_lacks(NEAP("report", "game.neap", "--ignore-driver").out, "driver");
    write_file("saved.json", NEAP("report", "game.neap", "--json").out);
    assert_has(NEAP("diff", "saved.json", "game.neap").out,
               "    the game's             0          0          0        1,000      1,000          0\n");
}

TEST(a_saved_report_is_filtered_as_far_as_it_can_be) {
    write_file("saved.json", NEAP("report", "game.neap", "--json").out);
    outcome run =
        NEAP("diff", "saved.json", "game.neap", "--ignore-driver", "--ignore=openal", "--ignore=load_level");
    assert_has(run.out, "No call site changed.");
    assert_has(run.err, "saved.json was made with other --ignore options");
    assert_has(NEAP("diff", "saved.json", "game.neap", "--range=5:9").err,
               "frames 1 to 200, and --range cannot");
    write_file("saved.json", NEAP("report", "game.neap", "--json", "--ignore=tick", "--range=5:9").out);
    assert_lacks(NEAP("diff", "saved.json", "game.neap", "--ignore=tick", "--range=5:9").err,
                 "report of frames");
    assert_lacks(NEAP("diff", "saved.json", "game.neap", "--ignore=tick", "--range=5:9").err,
                 "other --ignore");
}

TEST(a_game_is_not_the_driver_because_of_its_name) {
    static const struct {
        const char *library;
        bool is_driver;
    } cases[] = {{"libvulkan", true},        {"libvulkan_radeon", true},  {"libnvidia-glcore", true},
                 {"libGLX_mesa", true},      {"dri/d3d12_dri", true},     {"libgallium-24.2.8", true},
                 {"vulkan", false},          {"vulkan_demo", false},      {"libvulkan_renderer", false},
                 {"nvidia_showcase", false}, {"libGL_backend", false},    {"libdrm_check", false},
                 {"libcuda_physics", false}, {"libwayland-quest", false}, {"hydra_dri", false},
                 {"libGL.so.d/game", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        g_autofree char *stack = g_strconcat(cases[i].library, ".so!spawn < main", NULL);
        play_begin("named.neap", "game");
        play_alloc(stack, 8);
        play_frame();
        play_end(TRACE_EXITED, 0);
        if (NEAP("check", "named.neap", "--skip=0", "--max-allocs=0", "--ignore-driver").status !=
            !cases[i].is_driver)
            fail_msg("%s.so is misjudged", cases[i].library);
    }
    play_begin("named.neap", "libvulkan.so");
    play_alloc("spawn", 8);
    play_frame();
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("check", "named.neap", "--skip=0", "--max-allocs=0", "--ignore-driver").out,
               "1  spawn  libvulkan.so+");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_names_a_function_a_file_or_a_library_anywhere_in_the_stack),
        cmocka_unit_test(a_pattern_that_matches_nothing_gets_a_note_and_hides_nothing),
        cmocka_unit_test(a_report_leaves_what_is_ignored_out_of_every_figure),
        cmocka_unit_test(some_frames_may_be_over),
        cmocka_unit_test(a_range_includes_both_its_ends),
        cmocka_unit_test(report_and_diff_take_a_range),
        cmocka_unit_test(a_game_that_played_too_few_frames_fails),
        cmocka_unit_test(the_headline_parts_the_game_from_the_driver),
        cmocka_unit_test(a_saved_report_is_filtered_as_far_as_it_can_be),
        cmocka_unit_test(a_game_is_not_the_driver_because_of_its_name),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
