// neap diff: what pairs with what, and what counts as a change.
#include "support/harness.h"
#include "support/play.h"

typedef struct {
    const char *stack;
    unsigned size, count; // in every frame
} habit;

static void play(const char *path, unsigned frames, const habit *habits) {
    play_begin(path, "game");
    for (unsigned frame = 0; frame < frames; frame++) {
        for (const habit *next = habits; next->stack; next++)
            play_temporaries(next->stack, next->size, next->count);
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
}

// What a successful diff printed, with one space for each run of them. Free it with g_free.
static char *diff_of(const char *before, const char *after) {
    outcome run = NEAP("diff", before, after);
    assert_int_equal(run.status, 0);
    g_autoptr(GRegex) spaces = g_regex_new(" +", 0, 0, NULL);
    g_autoptr(GRegex) offsets = g_regex_new(" +game\\+0x1[0-9a-f]{4}", 0, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(offsets, run.out, -1, 0, "", 0, NULL);
    return g_regex_replace_literal(spaces, bare, -1, 0, " ", 0, NULL);
}

TEST(changes_are_listed_largest_first) {
    play("old.neap", 10,
         (habit[]){{"same", 8, 5}, {"fixed", 8, 30}, {"worse", 16, 2}, {"larger", 8, 1}, {0}});
    play("new.neap", 20,
         (habit[]){{"same", 8, 5}, {"added", 8, 4}, {"worse", 16, 12}, {"larger", 108, 1}, {0}});
    g_autofree char *out = diff_of("old.neap", "new.neap");
    assert_has(out, "9 old frames against 19 new frames");
    assert_has(out, " Allocations 38 22 -16 38 22 -16\n");
    assert_has(out, " 30 0 -30 -240 B fixed (gone)\n"
                    " 2 12 +10 +160 B worse\n"
                    " 0 4 +4 +32 B added (new)\n"
                    " 1 1 0 +100 B larger\n");
    assert_lacks(out, "same");
    assert_has(NEAP("diff", "old.neap", "new.neap", "--top", "1").out, "and 3 smaller changes");
}

TEST(of_a_functions_lines_that_all_moved_only_those_that_changed_are_listed) {
    play("old.neap", 5,
         (habit[]){{"tick at line 10", 8, 50}, {"tick at line 12", 8, 20}, {"tick at line 14", 64, 9}, {0}});
    play("new.neap", 5,
         (habit[]){{"tick at line 12", 8, 3},
                   {"tick at line 14", 8, 20},
                   {"tick at line 15", 32, 1},
                   {"tick at line 16", 64, 9},
                   {0}});
    g_autofree char *out = diff_of("old.neap", "new.neap");
    assert_true(g_str_has_suffix(
        out, "in bytes\n 50 3 -47 -376 B tick game.c:12\n 0 1 +1 +32 B tick game.c:15 (new)\n"));
}

TEST(nameless_sites_that_moved_pair_by_their_sizes) {
    play("old.neap", 5, (habit[]){{"0x100", 24, 5}, {"0x200", 96, 7}, {0}});
    play("new.neap", 5, (habit[]){{"0x140", 24, 5}, {"0x240", 96, 9}, {0}});
    g_autofree char *out = diff_of("old.neap", "new.neap");
    assert_true(g_str_has_suffix(out, "in bytes\n 7 9 +2 +192 B game+0x240\n"));
}

TEST(a_saved_report_serves_as_a_baseline) {
    play("new.neap", 5, (habit[]){{"World::update", 24, 5}, {0}});
    write_file("saved.json", NEAP("report", "new.neap", "--json").out);
    assert_has(NEAP("diff", "saved.json", "new.neap").out, "No call site changed.");

    g_autofree char *out = diff_of(TEST_FOLDER "/fixtures/report-1.json", "saved.json");
    assert_has(out, " 2 5 +3 +72 B World::update\n");
    assert_has(out, "Live memory is not compared");
}

TEST(what_cannot_be_compared_is_refused) {
    play("new.neap", 5, (habit[]){{0}});
    play("empty.neap", 0, (habit[]){{0}});
    assert_refused(NEAP("diff", "new.neap"), "name two traces");
    assert_refused(NEAP("diff", "new.neap", "empty.neap"), "empty.neap has no frames");
    assert_refused(NEAP("diff", "missing.json", "new.neap"), "No such file");
    write_file("bad.json", "{\n\"version\": 1,");
    assert_refused(NEAP("diff", "bad.json", "new.neap"), "bad.json, line 2");
    write_file("bad.json", "{\"version\": 2}");
    assert_refused(NEAP("diff", "bad.json", "new.neap"), "later version");
    write_file("bad.json", "{\"version\": 1, \"summary\": {\"frames\": 1}, \"sites\": [{}]}");
    assert_refused(NEAP("diff", "bad.json", "new.neap"), "not found: function");
}

TEST(a_baseline_is_known_by_its_content) {
    play("trace.json", 5, (habit[]){{"World::update", 24, 5}, {0}});
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", NEAP("report", "trace.json", "--json").out, NULL);
    write_file("baseline", marked);
    assert_has(NEAP("diff", "baseline", "trace.json").out, "No call site changed.");
    assert_has(shell("cat baseline | \"$0\" diff /dev/stdin trace.json").out, "No call site changed.");
    write_file("empty", "");
    assert_refused(NEAP("diff", "empty", "trace.json"), "empty is neither a trace");
    assert_refused(NEAP("diff", ".", "trace.json"), "Is a directory");
}

enum { FRAMES = 160 };

// Each frame has `usual` allocations and up to 20 more at random, and takes about `ns`. Frame 99 has a hitch.
static void play_varied(uint64_t seed, unsigned usual, uint64_t ns, unsigned hitch) {
    for (unsigned frame = 0; frame <= FRAMES; frame++) {
        play_temporaries("tick", 8, usual + random_below(&seed, 21));
        play_temporaries("blink", 8, random_below(&seed, 40) == 0);
        play_temporaries("reload", 8, frame == 99 ? hitch : 0);
        play_frame_of((trace_frame){
            .cpu_ns = ns / 2, .ns = ns + random_below(&seed, 1000000) + (frame == 99 ? hitch * 100000 : 0)});
    }
    play_end(TRACE_EXITED, 0);
}

// The row that holds `name` must match `expected`, against the old trace and against its report alike.
static void assert_marks(const char *name, const char *expected) {
    write_file("old.json", NEAP("report", "old.neap", "--json").out);
    g_autofree char *out = diff_of("old.neap", "new.neap"), *of_report = diff_of("old.json", "new.neap");
    assert_string_equal(out, of_report);
    g_autofree char *pattern = g_strconcat("(?m)^.*", name, ".*$", NULL);
    g_autoptr(GRegex) rows = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    require(g_regex_match(rows, out, 0, &match));
    g_autofree char *row = g_match_info_fetch(match, 0);
    if (!g_regex_match_simple(expected, row, 0, 0))
        fail_msg("\"%s\" does not match %s", row, expected);
}

#define ALL_NOISE "^[^+-]*(~[+-][^+-]*)+$"
#define NO_NOISE "^[^~]*[+-][^~]*$"

TEST(a_build_against_itself_is_all_noise_also_on_a_machine_that_was_three_times_as_slow) {
    play_begin("old.neap", "game");
    play_varied(1, 10, UINT64_C(3) * FRAME_NS, 0);
    play_again("new.neap", "game");
    play_varied(2, 10, FRAME_NS, 0);
    assert_marks("Frame time", ALL_NOISE);
    assert_marks("blink", ALL_NOISE);
    assert_lacks(NEAP("diff", "old.neap", "new.neap").out, " +");
    assert_lacks(NEAP("diff", "old.neap", "new.neap").out, " -");
}

TEST(a_change_that_holds_throughout_is_no_noise) {
    play_begin("old.neap", "game");
    play_varied(1, 40, UINT64_C(2) * FRAME_NS, 0);
    play_begin("new.neap", "game");
    play_varied(2, 20, FRAME_NS, 0);
    assert_marks("Allocations", NO_NOISE);
    assert_marks("Frame time", NO_NOISE);
    assert_marks("on the CPU", " 16 ms 8 ms -8 ms ");
    assert_marks("tick", NO_NOISE);
    play_begin("new.neap", "game");
    play_varied(2, 40, UINT64_C(2) * FRAME_NS * 9 / 10, 0);
    assert_marks("Frame time", ALL_NOISE);
}

TEST(a_hitch_that_is_gone_is_no_noise) {
    play_begin("old.neap", "game");
    play_varied(1, 10, FRAME_NS, 2000);
    play_begin("new.neap", "game");
    play_varied(2, 10, FRAME_NS, 0);
    assert_marks("Allocations", " -[0-9,]+$");
    assert_marks("Frame time", "~.* -[0-9]+ ms$");
    assert_marks("reload", NO_NOISE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_are_listed_largest_first),
        cmocka_unit_test(of_a_functions_lines_that_all_moved_only_those_that_changed_are_listed),
        cmocka_unit_test(nameless_sites_that_moved_pair_by_their_sizes),
        cmocka_unit_test(a_saved_report_serves_as_a_baseline),
        cmocka_unit_test(what_cannot_be_compared_is_refused),
        cmocka_unit_test(a_baseline_is_known_by_its_content),
        cmocka_unit_test(a_build_against_itself_is_all_noise_also_on_a_machine_that_was_three_times_as_slow),
        cmocka_unit_test(a_change_that_holds_throughout_is_no_noise),
        cmocka_unit_test(a_hitch_that_is_gone_is_no_noise),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
