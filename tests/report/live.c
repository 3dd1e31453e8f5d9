// Live memory: each frame's bytes, the peak and its holders, what a range leaves behind, and leaks.
#include "support/harness.h"
#include "support/play.h"

#include <string.h>

// Frames 1 to 4 are a level, which leaves one block behind. Frame 2 has a spike.
static void play_level(const char *path, trace_ending ending) {
    play_begin(path, "game");
    uint64_t fonts = play_alloc("load_fonts", 1000), menu = play_alloc("load_menu", 300);
    play_temporaries("unpack", 90000, 1);
    play_frame();
    play_free(menu);
    uint64_t map = play_alloc("load_map", 4000), script = play_alloc("load_script", 20);
    play_frame();
    uint64_t path_nodes = play_alloc("find_path", 7000);
    play_resize("grow", script, 50);
    play_free(path_nodes);
    play_frame();
    play_frame();
    play_free(map);
    play_frame();
    play_frame();
    play_free(fonts);
    play_alloc("say_goodbye", 5);
    play_end(ending, 0);
}

static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_level("game.neap", TRACE_EXITED);
    return 0;
}

// Asserts a list of `live`, written as "FUNCTION=BYTES ...".
static void assert_holders(json_t *report, const char *key, const char *expected) {
    json_t *list = at(at(at(report, "live"), key), "sites");
    g_autoptr(GString) seen = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        json_t *site = json_array_get(at(report, "sites"), (size_t)json_integer_value(at(entry, "site")));
        at(site, "stacks.0.calls.0");
        g_string_append_printf(seen, "%s%s=%lld", i ? " " : "", text_at(site, "function"),
                               json_integer_value(at(entry, "bytes")));
    }
    assert_string_equal(seen->str, expected);
}

TEST(a_peak_inside_a_frame_has_its_holders_and_a_resized_block_stays_with_its_maker) {
    json_t *report = REPORT("game.neap");
    assert_number(report, "frames.2.live_bytes", 5050);
    assert_number(report, "frames.2.peak_live_bytes", 12050);
    assert_number(report, "frames.4.peak_live_bytes", 5050);
    assert_number(report, "summary.live_bytes.worst", 5050);
    assert_number(report, "live.peak.bytes", 12050);
    assert_number(report, "live.peak.blocks", 4);
    assert_number(report, "live.peak.frame", 2);
    assert_holders(report, "peak", "find_path=7000 load_map=4000 load_fonts=1000 load_script=50");
    assert_number(report, "live.run_peak.frame", 0);
    assert_holders(report, "run_peak", "unpack=90000 load_fonts=1000 load_menu=300");
}

TEST(frames_that_allocate_nothing_peak_at_what_they_began_with) {
    json_t *report = REPORT("game.neap", "--range=3:");
    assert_number(report, "live.peak.frame", 3);
    assert_holders(report, "peak", "load_map=4000 load_fonts=1000 load_script=50");
}

TEST(a_range_says_what_it_left_behind_and_what_it_freed) {
    json_t *report = REPORT("game.neap", "--range=1:4");
    assert_holders(report, "kept", "load_script=50");
    assert_holders(report, "freed", "load_menu=300");
    assert_number(report, "live.growth.bytes", 50 - 300);
    assert_number(site_in(report, "load_menu"), "growth_bytes", -300);
    assert_true(json_is_null(at(report, "live.never_freed")));
    assert_holders(REPORT("game.neap", "--range=1:3"), "kept", "load_map=4000 load_script=50");
    assert_holders(REPORT("game.neap", "--range=2:4"), "freed", "load_map=4000");

    outcome run = NEAP("report", "game.neap", "--live", "--range=1:4");
    assert_has(run.out, "from 1.27 KiB to 1.03 KiB in frames 1 to 4");
    assert_has(run.out, "still live: 50 B in 1 block\n     50 B           1 block  load_script");
    assert_has(run.out, "freed in them: 300 B in 1 block\n    300 B           1 block  load_menu");
    assert_has(NEAP("report", "game.neap", "--live", "--top=1").out, "4.93 KiB  at 3 more sites");
}

TEST(only_a_program_that_exited_is_known_to_have_never_freed_a_block) {
    assert_holders(REPORT("game.neap"), "never_freed", "load_script=50 say_goodbye=5");
    assert_has(NEAP("report", "game.neap", "--live").out, "Never freed: 55 B in 2 blocks");
    play_level("stopped.neap", TRACE_FRAME_LIMIT);
    assert_true(json_is_null(at(REPORT("stopped.neap"), "live.never_freed")));
    assert_has(NEAP("report", "stopped.neap", "--live").out, "Never freed: not known");
}

TEST(ignored_blocks_count_nowhere_so_the_peak_may_move) {
    json_t *report = REPORT("game.neap", "--ignore=find_path", "--ignore=load_menu");
    assert_holders(report, "peak", "load_map=4000 load_fonts=1000 load_script=50");
    assert_holders(report, "freed", "");
    assert_number(report, "frames.0.live_bytes", 1000);
}

TEST(the_first_screen_names_the_peaks_owner) {
    assert_has(NEAP("report", "game.neap").out, "89.2 KiB  at the peak in frame 0, 98.5% held by unpack");
    assert_has(NEAP("report", "game.neap", "--range=1:").out,
               "at the peak in frame 2, 58% held by find_path");
}

TEST(a_trace_of_version_1_has_live_memory) {
    json_t *report = REPORT((TEST_FOLDER "/../trace/version1.neap"));
    assert_number(report, "live.peak.bytes", 5000000000 + 48);
    assert_number(report, "live.kept.blocks", 2);
}

TEST(resident_size_is_shown_if_the_trace_has_it) {
    assert_lacks(NEAP("report", "game.neap", "--live").out, "resident");
    play_begin("resident.neap", "game");
    for (unsigned frame = 0; frame < 4; frame++) {
        play_alloc("keep", 100);
        play_frame_of((trace_frame){.ns = FRAME_NS, .resident_bytes = frame == 2 ? 8192 : 4096});
    }
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "resident.neap", "--live").out, "8 KiB resident, after frame 2, with 300 B");
}

TEST(a_program_without_frames_has_a_peak_and_leaks) {
    play_begin("tool.neap", "tool");
    play_alloc("keep", 10);
    play_temporaries("work", 500, 2);
    play_end(TRACE_EXITED, 0);
    json_t *report = REPORT("tool.neap");
    assert_true(json_is_null(at(report, "live.peak")));
    assert_holders(report, "run_peak", "work=500 keep=10");
    assert_holders(report, "never_freed", "keep=10");
    assert_has(NEAP("report", "tool.neap", "--live").out, "Peak: 510 B in 2 blocks, in the whole run");
}

enum { SITES = 6, SLOTS = 40, FRAMES = 50, SKIPPED = 10 };

// The model adds up every block after each call.
typedef struct {
    uint64_t blocks[SLOTS], sizes[SLOTS];
    uint64_t peak, at_peak[SITES];
} model;

static uint64_t observe(model *heap, bool is_judged) {
    uint64_t total = 0, by_site[SITES] = {0};
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        total += heap->sizes[slot];
        by_site[slot % SITES] += heap->sizes[slot];
    }
    if (is_judged && total > heap->peak) {
        heap->peak = total;
        memcpy(heap->at_peak, by_site, sizeof by_site);
    }
    return total;
}

static void play_at_random(model *heap, const char *const *names, uint64_t *seed) {
    unsigned slot = random_below(seed, SLOTS);
    uint64_t size = 1 + random_below(seed, 1000);
    if (heap->sizes[slot] == 0) {
        heap->blocks[slot] = play_alloc(names[slot % SITES], size);
    } else if (size % 3 == 0) {
        play_resize("grow", heap->blocks[slot], size);
    } else {
        play_free(heap->blocks[slot]);
        size = 0;
    }
    heap->sizes[slot] = size;
}

TEST(random_play_agrees_with_a_model) {
    static const char *const names[SITES] = {"a", "b", "c", "d", "e", "f"};
    for (uint64_t round = 1; round <= 5; round++) {
        uint64_t seed = round, ends[FRAMES], peaks[FRAMES];
        model heap = {0};
        play_begin("random.neap", "game");
        for (unsigned frame = 0; frame < FRAMES; frame++) {
            peaks[frame] = ends[frame] = observe(&heap, frame >= SKIPPED);
            for (unsigned i = 0; i < 30; i++) {
                play_at_random(&heap, names, &seed);
                ends[frame] = observe(&heap, frame >= SKIPPED);
                peaks[frame] = MAX(peaks[frame], ends[frame]);
            }
            play_frame();
        }
        play_end(TRACE_EXITED, 0);
        json_t *report = REPORT("random.neap", "--skip=10");
        for (unsigned frame = 0; frame < FRAMES; frame++) {
            assert_number(json_array_get(at(report, "frames"), frame), "live_bytes", ends[frame]);
            assert_number(json_array_get(at(report, "frames"), frame), "peak_live_bytes", peaks[frame]);
        }
        assert_number(report, "live.peak.bytes", heap.peak);
        for (unsigned i = 0; i < SITES; i++)
            assert_number(site_in(report, names[i]), "bytes_at_peak", heap.at_peak[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peak_inside_a_frame_has_its_holders_and_a_resized_block_stays_with_its_maker),
        cmocka_unit_test(frames_that_allocate_nothing_peak_at_what_they_began_with),
        cmocka_unit_test(a_range_says_what_it_left_behind_and_what_it_freed),
        cmocka_unit_test(only_a_program_that_exited_is_known_to_have_never_freed_a_block),
        cmocka_unit_test(ignored_blocks_count_nowhere_so_the_peak_may_move),
        cmocka_unit_test(the_first_screen_names_the_peaks_owner),
        cmocka_unit_test(a_trace_of_version_1_has_live_memory),
        cmocka_unit_test(resident_size_is_shown_if_the_trace_has_it),
        cmocka_unit_test(a_program_without_frames_has_a_peak_and_leaks),
        cmocka_unit_test(random_play_agrees_with_a_model),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
