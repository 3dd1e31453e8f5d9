// Steady growth: a leak is named with its rate, and what only looks like one is not.
#include "support/harness.h"
#include "support/play.h"

#include <math.h>

enum { KIB = 1024, MIB = 1024 * KIB };

// How many blocks a site holds at the end of a frame, of `frames` after frame 0.
typedef unsigned shape(unsigned frame, unsigned frames);

static void play_shape(shape *blocks_at, unsigned frames, uint64_t size) {
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    play_begin("game.neap", "game");
    for (unsigned frame = 0; frame <= frames; frame++) {
        unsigned wanted = blocks_at(frame, frames);
        for (; held->len > wanted; held->len--)
            play_free(g_array_index(held, uint64_t, held->len - 1));
        while (held->len < wanted) {
            uint64_t block = play_alloc("suspect", size);
            g_array_append_val(held, block);
        }
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
}

static double reported_rate(void) {
    return json_number_value(at(REPORT("game.neap", "--skip=1"), "live.steady_growth.bytes_per_frame"));
}

// In blocks a frame, at several lengths of recording.
static void assert_rate(shape *blocks_at, double expected, double tolerance) {
    static const unsigned lengths[] = {300, 601, 1500};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        play_shape(blocks_at, lengths[i], KIB);
        double rate = reported_rate() / KIB;
        if (fabs(rate - expected) > expected * tolerance)
            fail_msg("%g blocks a frame in %u frames, not %g", rate, lengths[i], expected);
    }
}

#define SHAPE(name, blocks)                                                                                  \
    static unsigned name(unsigned frame, unsigned frames) {                                                  \
        (void)frames;                                                                                        \
        return blocks;                                                                                       \
    }

static unsigned noise(unsigned frame) {
    return frame * 2654435761U >> 27;
}

SHAPE(every_frame, frame)
SHAPE(every_fourth_frame, frame / 4)
SHAPE(once_a_second, frame / 60)
SHAPE(from_halfway, frame > frames / 2 ? frame - frames / 2 : 0)
SHAPE(under_a_sawtooth, frame + frame % 10 * 5)
SHAPE(beside_a_load, frame + (frame > frames * 3 / 5 ? 5000 : 0))

SHAPE(cache, MIN(frame, frames * 7 / 10))
SHAPE(cache_that_fills_late, MIN(frame, frames * 82 / 100))
SHAPE(slowing_cache, (unsigned)(500 * (1 - exp(-5.0 * frame / frames))))
SHAPE(short_sawtooth, frame % 20)
SHAPE(long_sawtooth, frame % (frames * 2 / 5))
SHAPE(level_load, frame > frames / 2 ? 900 : 0)
SHAPE(slow_load_at_the_end, frame > frames * 4 / 5 ? frame - frames * 4 / 5 : 0)
SHAPE(three_loads, frame * 4 / (frames + 1) * 300)
SHAPE(jitter, 100 + noise(frame))

TEST(a_game_that_leaks_a_mebibyte_every_fourth_frame_is_named_on_the_first_screen) {
    play_shape(every_fourth_frame, 640, MIB);
    assert_has(NEAP("report", "game.neap").out,
               "256 KiB  more each frame (938 MiB a minute), steadily, at suspect");
    assert_has(NEAP("report", "game.neap", "--live").out, "Steady growth: 256 KiB a frame");
    assert_number(REPORT("game.neap"), "live.steady_growth.sites.0.site", 0);
    play_shape(every_fourth_frame, 20, MIB);
    assert_in_range(reported_rate(), 200 * KIB, 320 * KIB);
}

TEST(a_leak_has_its_rate_also_if_it_is_slow_late_or_among_other_blocks) {
    assert_rate(every_frame, 1, 0);
    assert_rate(every_fourth_frame, 0.25, 0.02);
    assert_rate(once_a_second, 1 / 60.0, 0.15);
    assert_rate(from_halfway, 1, 0.15);
    assert_rate(under_a_sawtooth, 1, 0.05);
    assert_rate(beside_a_load, 1, 0.02);
}

TEST(a_cache_a_sawtooth_a_load_and_jitter_are_not_steady_growth) {
    shape *shapes[] = {cache,      cache_that_fills_late, slowing_cache, short_sawtooth, long_sawtooth,
                       level_load, slow_load_at_the_end,  three_loads,   jitter};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_rate(shapes[i], 0, 0);
    play_shape(level_load, 100, KIB);
    assert_has(NEAP("report", "game.neap").out, "900 KiB  more at the end, but not steadily, at suspect");
}

// Appends 100 bytes a frame up to `last_frame`, to an array that doubles.
static double rate_of_array(unsigned last_frame) {
    play_begin("game.neap", "game");
    uint64_t capacity = 100, array = play_alloc("log_event", capacity);
    for (uint64_t frame = 0; frame <= 1100; frame++) {
        if (frame * 100 > capacity && frame <= last_frame) {
            uint64_t old = array;
            array = play_alloc("log_event", capacity *= 2);
            play_free(old);
        }
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
    return reported_rate();
}

TEST(an_array_grows_steadily_for_as_long_as_it_keeps_doubling) {
    assert_in_range(rate_of_array(1100), 100, 200);
    assert_true(rate_of_array(300) == 0);
}

TEST(a_few_frames_cannot_tell) {
    play_shape(every_fourth_frame, 15, MIB);
    assert_true(json_is_null(at(REPORT("game.neap"), "live.steady_growth")));
    assert_has(NEAP("report", "game.neap").out, "in too few frames to tell a leak, at suspect");
    assert_has(NEAP("report", "game.neap", "--live").out, "Steady growth: not known");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_that_leaks_a_mebibyte_every_fourth_frame_is_named_on_the_first_screen),
        cmocka_unit_test(a_leak_has_its_rate_also_if_it_is_slow_late_or_among_other_blocks),
        cmocka_unit_test(a_cache_a_sawtooth_a_load_and_jitter_are_not_steady_growth),
        cmocka_unit_test(an_array_grows_steadily_for_as_long_as_it_keeps_doubling),
        cmocka_unit_test(a_few_frames_cannot_tell),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
