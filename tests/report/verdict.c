// The advice for a whole program: the next step, bursts, libraries, and the arena that sites share.
#include "support/harness.h"
#include "support/play.h"

enum { FRAMES = 40 }; // after frame 0

static trace_frame frame_end;

static json_t *report_until(void (*play)(unsigned frame), trace_ending ending) {
    play_begin("game.neap", "game");
    for (unsigned frame = 0; frame <= FRAMES; frame++) {
        frame_end = (trace_frame){.ns = FRAME_NS};
        play(frame);
        play_frame_of(frame_end);
    }
    play_end(ending, 0);
    return REPORT("game.neap", "--skip", "1");
}

static json_t *report_of(void (*play)(unsigned frame)) {
    return report_until(play, TRACE_EXITED);
}

#define SCREEN(...) NEAP("report", "game.neap", "--skip=1", __VA_ARGS__).out

// ---- The next step ----

static void play_little(unsigned frame) {
    play_temporaries("hud < main", 8, frame == 7 ? 30 : 10);
}

TEST(a_cheap_heap_needs_nothing_unless_the_trace_cannot_tell) {
    json_t *report = report_of(play_little);
    assert_text(report, "verdict.cost",
                "The heap takes 1 us of a usual frame (<0.1% of its time), and 3 us of its worst, frame 7.");
    assert_text(report, "verdict.next_step", "nothing");
    assert_text(report_until(play_little, TRACE_CUT), "verdict.next_step", "unknown");
    assert_true(json_is_null(at(REPORT("game.neap", "--skip", "99"), "verdict")));
}

static void play_paced(unsigned frame) {
    static uint64_t kept;
    play_temporaries("path < main", 8, 1200);
    play_free(frame ? kept : 0);
    kept = play_alloc("path < main", 8);
    frame_end.cpu_ns = FRAME_NS / 16;
}

TEST(the_share_is_of_the_cpu_time_and_blocks_that_live_on_rule_out_a_scope) {
    json_t *report = report_of(play_paced);
    assert_has(text_at(report, "verdict.cost"), "120 us of a usual frame (12% of its CPU time)");
    assert_text(report, "verdict.next_step", "run");
    assert_has(text_at(report, "verdict.action"), "`neap run -- GAME`");
}

static void play_hitch(unsigned frame) {
    play_temporaries("load < main", 100 << 20, frame == 0);
    play_temporaries("parse < main", 8, frame == 20 ? 11000 : 0);
    frame_end.page_faults = frame == 20 ? 5000 : 0;
}

TEST(a_hitch_with_page_faults_gets_resident_pages_for_the_peak) {
    assert_has(text_at(report_of(play_hitch), "verdict.action"), "`neap run --resident 128M -- GAME`");
}

static void play_sorter(unsigned frame) {
    (void)frame;
    play_temporaries("keys < sort < draw < main", 24, 1000);
    play_temporaries("buffer < sort < draw < main", 24, 1000);
    play_temporaries("label < draw < main", 24, 100);
    play_temporaries("libGL.so!0x10 < main", 24, 400);
}

TEST(one_function_whose_blocks_all_die_in_their_frame_gets_a_scope) {
    json_t *report = report_of(play_sorter);
    assert_text(report, "verdict.action",
                "Put a scope around sort in draw: an arena of 192 KiB takes 80% of the allocations.");
    g_autofree char *program = read_file(TEST_FOLDER "/programs/recipes.c");
    json_t *code = at(report, "verdict.code");
    assert_int_equal(json_array_size(code), 7);
    for (size_t line = 0; line < json_array_size(code); line++)
        assert_has(program, json_string_value(json_array_get(code, line)));
    assert_has(SCREEN("--advice"), "    neap_malloc_end(scope);");
}

static void play_leak(unsigned frame) {
    if (frame % 4 == 0)
        play_alloc("snapshot < main", 1 << 20);
}

TEST(a_rare_leak_comes_first) {
    json_t *report = report_of(play_leak);
    assert_text(report, "verdict.next_step", "growth");
    assert_has(text_at(report, "verdict.action"), "Find out why snapshot holds");
    const char *screen = NEAP("report", "game.neap").out;
    assert_has(screen, "Stop its growth.");
    assert_lacks(screen, "Leave it");
    assert_lacks(screen, "Nothing");
}

static void play_seldom_leak(unsigned frame) {
    if (frame % 13 == 0 && frame > 0)
        play_alloc("snapshot < main", 1 << 20);
}

static void play_early_load(unsigned frame) {
    if (frame < 6)
        play_alloc("stream_in < main", 1 << 20);
}

TEST(what_may_be_a_leak_is_not_called_nothing) {
    assert_has(text_at(report_of(play_seldom_leak), "verdict.action"),
               "Record for longer, to tell whether snapshot leaks: it gained 3 MiB");
    assert_text(report_of(play_early_load), "verdict.next_step", "nothing");
}

static void play_slight_leak(unsigned frame) {
    (void)frame;
    play_temporaries("format < main", 603, 199);
    play_alloc("format < main", 603);
}

TEST(a_busy_site_that_also_leaks_keeps_its_advice) {
    json_t *report = report_of(play_slight_leak);
    assert_text(report, "verdict.action", "Find out why format holds 603 B more each frame.");
    assert_text(site_in(report, "format"), "advice.kind", "frame_arena");
    assert_text(
        site_in(report, "format"), "advice.exceptions.1",
        "It holds 603 B more each frame, and 24.1 KiB in 41 blocks at the end: stop that growth first");
}

static void play_jobs(unsigned frame) {
    (void)frame;
    play_temporaries("hud < main", 8, 10);
    play_call.thread = 1;
    play_temporaries("job", 8, 2000);
    play_call.thread = 0;
    frame_end.cpu_ns = FRAME_NS / 16;
}

TEST(the_heap_time_of_worker_threads_counts_too) {
    json_t *report = report_of(play_jobs);
    assert_has(text_at(report, "verdict.cost"), "takes 1 us of a usual frame");
    assert_has(text_at(report, "verdict.cost"), "It usually takes 200 us more on other threads.");
    assert_text(report, "verdict.next_step", "run");
}

static void play_turnover(unsigned frame) {
    static uint64_t loaded[FRAMES + 1];
    for (unsigned i = 1; frame == 0 && i <= FRAMES; i++)
        loaded[i] = play_alloc("load < main", 64);
    play_free(frame ? loaded[frame] : 0);
    play_alloc("respawn < main", 64);
}

TEST(slight_growth_that_others_make_up_for_is_no_next_step) {
    json_t *report = report_of(play_turnover);
    assert_text(site_in(report, "respawn"), "advice.kind", "growth");
    assert_text(report, "verdict.next_step", "nothing");
}

static void play_everything(unsigned frame) {
    static const trace_sample samples[] = {{.name = "a"}, {.name = "b"}, {.name = "c"},
                                           {.name = "d"}, {.name = "e"}, {.name = "f"}};
    play_sorter(frame);
    play_leak(frame);
    play_hitch(frame);
    frame_end.cpu_ns = frame_end.resident_bytes = 1 << 20;
    frame_end.samples = samples;
    frame_end.sample_count = COUNT_OF(samples);
}

TEST(a_game_with_every_trouble_still_fits_one_screen) {
    report_of(play_everything);
    const char *screen = SCREEN("--ignore=label");
    g_auto(GStrv) lines = g_strsplit(screen, "\n", 0);
    assert_in_range(g_strv_length(lines) - 1, 38, 40);
    assert_has(screen, "Next step: Find out why snapshot");
    assert_has(screen, "of the extra ones at parse.");
    assert_has(screen, "Frame arena of");
}

// ---- Sites ----

static void play_bursts(unsigned frame) {
    play_temporaries("autosave < main", 8, frame % 13 == 0 ? 600 + frame : 0);
    play_temporaries("spawn < main", 8, frame == 30 ? 1000 : 10);
}

TEST(bursts_are_listed_apart_and_count_in_no_saving) {
    json_t *spawn = site_in(report_of(play_bursts), "spawn");
    assert_number(spawn, "burst.allocs", 1000);
    assert_number(spawn, "burst.worst_frame", 30);
    assert_has(text_at(spawn, "advice.saving"), "9.75 allocations");
    const char *screen = SCREEN("--top=5");
    assert_has(screen, "     9.75  spawn");
    assert_has(screen, "      639  autosave");
    assert_has(screen, "Its 1,878 allocations come in only 3 of 40 frames, up to 639 in frame 39.");
    assert_has(screen,
               "The advice for 1 site would save 9.75 of the game's 9.75 allocations a frame outside bursts");
}

static void play_libraries(unsigned frame) {
    (void)frame;
    play_temporaries("libc.so!0x10 < libc.so!__GI___regexec < match at line 7 < main", 8, 9);
    play_temporaries("libc.so!__GI___getdelim < line < main", 8, 1);
    play_temporaries("libc.so!strdup < copy < main", 8, 1);
    play_temporaries("libopenal.so!0x10 < libopenal.so!alSourcePlay < shoot at line 9 < main", 8, 3);
    play_temporaries("libopenal.so!0x20 < libopenal.so!alSourcePlay < shoot at line 9 < main", 8, 2);
    play_temporaries("libopenal.so!0x10 < libopenal.so!alSourcePlay < jump at line 11 < main", 8, 1);
    play_temporaries("libopenal.so!0x30 < libopenal.so!0x40", 8, 4);
    play_temporaries("/usr/lib/libgame-1.2.so!think < main", 8, 1);
    play_temporaries("/usr/lib/libxml.so!read_node < main", 8, 1);
}

TEST(what_a_library_allocates_for_itself_goes_to_the_users_call) {
    json_t *report = report_of(play_libraries);
    assert_text(site_in(report, "match"), "advice.evidence",
                "regexec makes these for itself; only fewer calls from match would help");
    assert_text(site_in(report, "copy"), "advice.kind", "frame_arena");
    assert_text(site_in(report, "think"), "advice.kind", "frame_arena");
    assert_text(site_in(report, "read_node"), "advice.kind", "leave");
    assert_text(site_in(report, "read_node"), "own_call.function", "main");
    const char *screen = SCREEN("--top=9");
    assert_has(screen, "        5  shoot  game.c:9  via alSourcePlay\n");
    assert_has(screen, "        1  jump  game.c:11  via alSourcePlay\n");
    assert_has(screen, "libopenal.so makes these for itself, with no call of yours on the stack");
    assert_has(screen, "The advice for 3 sites");
}

static void play_late_frees(unsigned frame) {
    static uint64_t list, text;
    play_temporaries("libGL.so!0x10 < swap", 8, 1);
    play_free(frame ? list : 0);
    list = play_alloc("draw_list", 4096);
    play_temporaries("sort", 1024, 2);
    play_free(frame ? text : 0);
    text = play_alloc("label", 16);
    play_temporaries("screenshot", frame == 9 ? 4 << 20 : 16, 1);
    play_call.thread = 1;
    play_temporaries("job", 16, 1);
    play_call.thread = 0;
}

TEST(a_block_that_is_freed_just_after_the_present_needs_one_arena) {
    json_t *report = report_of(play_late_frees);
    json_t *advice = at(site_in(report, "draw_list"), "advice");
    assert_text(advice, "action", "Frame arena of 8 KiB");
    assert_has(text_at(advice, "evidence"), "100% of 40 blocks die by just after the present");
    assert_number(site_in(report, "label"), "advice.in_flight", 2);
}

TEST(sites_that_can_share_an_arena_get_its_total) {
    json_t *arena = at(report_of(play_late_frees), "shared_arena");
    assert_int_equal(json_array_size(at(arena, "sites")), 2);
    assert_number(arena, "size", 2 * (4096 + 2048));
    assert_has(text_at(arena, "code.5"), "where the last of those frees was");
    assert_has(SCREEN("--advice"),
               "One frame arena of 12 KiB serves 2 sites, and saves 3 allocations and 300 ns a frame.\n"
               "    #include <neap/arena.h>\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cheap_heap_needs_nothing_unless_the_trace_cannot_tell),
        cmocka_unit_test(the_share_is_of_the_cpu_time_and_blocks_that_live_on_rule_out_a_scope),
        cmocka_unit_test(a_hitch_with_page_faults_gets_resident_pages_for_the_peak),
        cmocka_unit_test(one_function_whose_blocks_all_die_in_their_frame_gets_a_scope),
        cmocka_unit_test(a_rare_leak_comes_first),
        cmocka_unit_test(what_may_be_a_leak_is_not_called_nothing),
        cmocka_unit_test(a_busy_site_that_also_leaks_keeps_its_advice),
        cmocka_unit_test(the_heap_time_of_worker_threads_counts_too),
        cmocka_unit_test(slight_growth_that_others_make_up_for_is_no_next_step),
        cmocka_unit_test(a_game_with_every_trouble_still_fits_one_screen),
        cmocka_unit_test(bursts_are_listed_apart_and_count_in_no_saving),
        cmocka_unit_test(what_a_library_allocates_for_itself_goes_to_the_users_call),
        cmocka_unit_test(a_block_that_is_freed_just_after_the_present_needs_one_arena),
        cmocka_unit_test(sites_that_can_share_an_arena_get_its_total),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
