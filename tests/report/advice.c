// Each rule of advice, on a program with a site for each.
#include "support/harness.h"
#include "support/play.h"

enum { FRAMES = 100, LIVE = 40 }; // after frame 0

static json_t *report;

static void play_vectors(void) {
    uint64_t block = play_alloc("std::vector::push_back < gather", 8);
    for (uint64_t size = 16; size <= 128; size *= 2) {
        uint64_t larger = play_alloc("std::vector::push_back < gather", size);
        play_free(block);
        block = larger;
    }
    play_free(block);

    block = play_alloc("begin_log", 10);
    for (uint64_t size = 100; size <= 300; size += 100)
        play_resize("append_log", block, size);
    play_free(block);
}

// Replaces one of LIVE blocks.
static void replace(uint64_t *slot, const char *stack, uint64_t size) {
    play_free(*slot);
    *slot = play_alloc(stack, size);
}

static void play_long_lives(unsigned frame, uint64_t *seed) {
    static uint64_t particles[LIVE], mixed[LIVE], packets[10], commands[2][2], nodes[LIVE], label;
    for (unsigned i = 0; i < 8; i++) {
        replace(&particles[frame < 6 ? 8 * (frame - 1) + i : random_below(seed, LIVE)], "spawn", 96);
        replace(&mixed[random_below(seed, LIVE)], "anything", 1 + random_below(seed, 5000));
        replace(&nodes[random_below(seed, LIVE)], "new_node", frame % 40 == 0 && i == 0 ? 4000 : 200);
    }
    replace(&packets[frame % 10], "send", frame % 2 ? 1600 : 160);

    uint64_t *made = commands[frame % 2], *done = commands[(frame + 1) % 2];
    made[0] = play_alloc("record_commands", 1024);
    made[1] = play_alloc("record_commands", 64);
    play_free(done[1]);
    play_free(done[0]);
    replace(&label, "relabel", 48);
    play_alloc("leak", 32);
}

static void play_frame_number(unsigned frame, uint64_t *seed) {
    play_temporaries("sort_sprites", 24, frame == 50 ? 320 : 20);
    play_temporaries("format_label", 40, 10);
    if (frame % 30 == 0)
        play_alloc("format_label", 40);
    play_vectors();
    play_long_lives(frame, seed);
    play_temporaries("rare", 8, frame % 10 == 0);
    play_temporaries("open_menu", 8, frame % 50 == 0 ? 60 : 0);
    play_temporaries("stream_in", 8, frame < 6 ? 50 : 0);
    play_temporaries("autosave", 8, frame % 25 == 0 ? 100 : 0);
    play_temporaries("libGL.so!0x10 < draw", 8, 5);
    play_call.thread = 1 + frame % 2;
    play_temporaries("job", 8, 2);
    play_call.thread = 0;
    play_frame();
}

static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_begin("game.neap", "game");
    play_alloc("load", 1000);
    play_temporaries("new_node", 9000, 1);
    play_frame();
    uint64_t seed = 1;
    for (unsigned frame = 1; frame <= FRAMES; frame++)
        play_frame_number(frame, &seed);
    play_end(TRACE_EXITED, 0);
    report = REPORT("game.neap", "--skip", "1");
    return 0;
}

static json_t *advice_for(const char *function, const char *kind, size_t exceptions) {
    json_t *advice = at(site_in(report, function), "advice");
    assert_text(advice, "kind", kind);
    assert_int_equal(json_array_size(at(advice, "exceptions")), exceptions);
    return advice;
}

TEST(blocks_that_die_in_their_frame_get_an_arena_for_the_busiest) {
    json_t *advice = advice_for("sort_sprites", "frame_arena", 0);
    assert_number(advice, "size", 2 * 320 * 32);
    assert_number(advice, "in_flight", 1);
    assert_text(advice, "action", "Frame arena of 20 KiB");
    assert_text(advice, "saving", "23 allocations and 2.3 us a frame");
}

TEST(what_would_make_an_arena_unsafe_is_named) {
    assert_text(advice_for("format_label", "frame_arena", 1), "exceptions.0",
                "3 of 1,003 outlived their frame");
    assert_has(text_at(advice_for("job", "frame_arena", 1), "exceptions.0"), "Several threads");
}

TEST(blocks_that_last_into_the_next_frame_get_two_arenas) {
    json_t *advice = advice_for("record_commands", "frame_arena", 0);
    assert_number(advice, "in_flight", 2);
    assert_number(advice, "size", 3 * 1024);                                // twice 1,088, rounded up
    assert_number(advice_for("relabel", "frame_arena", 0), "in_flight", 2); // though a pool would do
}

TEST(a_large_arena_whose_blocks_come_and_go_is_smaller_with_marks) {
    play_begin("poses.neap", "game");
    uint64_t outer[2] = {0};
    for (unsigned i = 0; i < 100; i++) { // two threads, one of which always has a block
        play_call.thread = i % 2;
        play_free(outer[i % 2]);
        outer[i % 2] = play_alloc("blend", 1024);
        play_temporaries("blend", 1024, 2);
    }
    play_free(outer[0]);
    play_free(outer[1]);
    play_frame();
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "poses.neap").out, "at most 300 KiB a frame; with marks, 6 KiB would do.");
}

TEST(a_block_that_grows_by_moving_or_resizing_is_reserved) {
    json_t *advice = advice_for("gather", "reserve", 0);
    assert_number(advice, "size", 128);
    assert_has(text_at(advice, "evidence"), "400 of 500");
    assert_has(text_at(advice, "saving"), "4 allocations");
    assert_number(advice_for("append_log", "reserve", 0), "size", 300);
}

TEST(blocks_of_one_size_get_a_pool_with_half_again_the_most_that_lived) {
    json_t *advice = advice_for("spawn", "pool", 0);
    assert_number(advice, "size", 96);
    assert_number(advice, "capacity", LIVE * 3 / 2);
}

TEST(the_few_blocks_that_a_pool_would_refuse_are_named) {
    json_t *advice = advice_for("new_node", "pool", 2);
    assert_number(advice, "size", 200);
    assert_text(advice, "exceptions.0", "2 of 800 were larger, up to 4,000 bytes");
    assert_text(advice, "exceptions.1", "The start-up made larger blocks here, up to 9,000 bytes");
}

TEST(blocks_that_go_oldest_first_get_a_ring) {
    assert_number(advice_for("send", "ring", 0), "size", 18 * 1024); // twice 5 x 1,760, rounded up
}

TEST(much_in_a_few_frames_is_a_burst_and_saves_nothing_a_frame) {
    json_t *advice = advice_for("autosave", "burst", 0);
    assert_text(advice, "evidence",
                "Its 400 allocations come in only 4 of 100 frames, up to 100 in frame 25");
    assert_true(json_is_null(at(advice, "saving")));
    assert_true(json_is_null(at(site_in(report, "sort_sprites"), "burst")));
}

TEST(a_site_that_grows_is_never_left_alone) {
    assert_has(text_at(advice_for("leak", "growth", 0), "evidence"), "3.12 KiB in 100 blocks at the end");
}

TEST(each_recipe_is_in_the_program_that_runs_them) {
    g_autofree char *program = read_file(TEST_FOLDER "/programs/recipes.c");
    static const char *const sites[] = {"sort_sprites", "record_commands", "spawn", "send"};
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        json_t *code = at(site_in(report, sites[i]), "advice.code");
        assert_in_range(json_array_size(code), 6, 7);
        for (size_t line = 0; line < json_array_size(code); line++)
            assert_has(program, json_string_value(json_array_get(code, line)));
    }
}

TEST(the_rest_is_left_alone_with_a_reason) {
    static const char *const cases[][2] = {{"load", "only in the start-up"},  {"draw", "graphics driver"},
                                           {"rare", "Only 10 allocations"},   {"open_menu", "only 2 frames"},
                                           {"stream_in", "stops in frame 5"}, {"anything", "no pattern"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *advice = advice_for(cases[i][0], "leave", 0);
        assert_has(text_at(advice, "evidence"), cases[i][1]);
        assert_true(json_is_null(at(advice, "saving")));
    }
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(the_screen_gives_advice_evidence_and_exceptions_in_forty_lines) {
    outcome run = NEAP("report", "game.neap", "--skip", "1");
    assert_has(run.out, "23  sort_sprites");
    assert_has(run.out, "Frame arena of 20 KiB: saves 23 allocations and 2.3 us a frame.");
    assert_has(run.out, "100% of 2,300 blocks die in their frame");
    assert_has(run.out, "Beware: 3 of 1,003 outlived their frame.");
    assert_has(run.out, "Graphics driver: 5 allocations a frame");
    assert_in_range(count_lines(run.out), 35, 40);
}

TEST(sites_give_way_to_allocators_unless_the_user_asks_for_them) {
    play_begin("full.neap", "game");
    trace_sample samples[8];
    for (unsigned i = 0; i < COUNT_OF(samples); i++) {
        g_autofree char *name = g_strdup_printf("part%u", i);
        play_temporaries(name, 8, 10 - i);
        samples[i] = (trace_sample){g_intern_string(name), .capacity = 100, .peak = i};
    }
    play_frame_of((trace_frame){.ns = FRAME_NS, .samples = samples, .sample_count = COUNT_OF(samples)});
    play_end(TRACE_EXITED, 0);
    outcome run = NEAP("report", "full.neap");
    assert_in_range(count_lines(run.out), 38, 40);
    assert_has(run.out, "7%  part7: 7 B of 100 B");
    assert_has(run.out, "and 3 more");
    run = NEAP("report", "full.neap", "--top", "8");
    assert_has(run.out, "3  part7");
    assert_lacks(run.out, "more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_that_die_in_their_frame_get_an_arena_for_the_busiest),
        cmocka_unit_test(what_would_make_an_arena_unsafe_is_named),
        cmocka_unit_test(blocks_that_last_into_the_next_frame_get_two_arenas),
        cmocka_unit_test(a_block_that_grows_by_moving_or_resizing_is_reserved),
        cmocka_unit_test(blocks_of_one_size_get_a_pool_with_half_again_the_most_that_lived),
        cmocka_unit_test(a_large_arena_whose_blocks_come_and_go_is_smaller_with_marks),
        cmocka_unit_test(the_few_blocks_that_a_pool_would_refuse_are_named),
        cmocka_unit_test(blocks_that_go_oldest_first_get_a_ring),
        cmocka_unit_test(much_in_a_few_frames_is_a_burst_and_saves_nothing_a_frame),
        cmocka_unit_test(a_site_that_grows_is_never_left_alone),
        cmocka_unit_test(each_recipe_is_in_the_program_that_runs_them),
        cmocka_unit_test(the_rest_is_left_alone_with_a_reason),
        cmocka_unit_test(the_screen_gives_advice_evidence_and_exceptions_in_forty_lines),
        cmocka_unit_test(sites_give_way_to_allocators_unless_the_user_asks_for_them),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
