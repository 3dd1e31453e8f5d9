// The forms of a report, where they go, and what a terminal sees.
#include "support/harness.h"
#include "support/play.h"

#include <pty.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    play_begin("game.neap", "game \033[2J\xff");
    uint64_t first = play_alloc("load", 0);
    play_frame_of((trace_frame){.ns = 2500});
    play_free(first);
    uint64_t second = play_alloc("tick\033]0;\"", 24);
    play_resize("tick\033]0;\"", second, 5000000000);
    trace_sample sample = {"bullets\n", .unit = NEAP_ITEMS, .used = 7,    .capacity = 10,
                           .peak = 10,  .wanted = 12,       .failures = 2};
    play_frame_of((trace_frame){.ns = 1000, .page_faults = 3, .samples = &sample, .sample_count = 1});
    play_free(second);
    play_end(TRACE_EXITED, 0);
    return 0;
}

TEST(text_is_the_benchmarks_format_and_never_reuses_a_number) {
    const char *expected = "a 0 16\ne\nf 0\na 24 16\nr 1 5000000000\ne\nf 1\n";
    assert_string_equal(NEAP("report", "game.neap", "--text", "-").out, expected);
    assert_int_equal(NEAP("report", "game.neap", "--text", "game.txt").status, 0);
    g_autofree char *text = read_file("game.txt");
    assert_string_equal(text, expected);
}

TEST(perfetto_gets_frames_and_counters_in_microseconds) {
    json_t *events = at(json_of(NEAP("report", "game.neap", "--perfetto", "-")), "traceEvents");
    assert_int_equal(json_array_size(events), 1 + 2 * 5 + 1);
    assert_text(events, "1.name", "start-up");
    assert_text(events, "6.ph", "X");
    assert_true(json_number_value(at(events, "6.ts")) == 2.5);
    assert_true(json_number_value(at(events, "6.dur")) == 1);
    assert_has(text_at(events, "6.args.sites.0"), "2: tick");
    assert_text(events, "7.ph", "C");
    assert_number(events, "7.args.count", 2);
    assert_text(events, "11.name", "bullets?");
    assert_number(events, "11.args.items used", 7);
}

TEST(allocators_are_shown_against_their_capacity) {
    json_t *allocator = at(REPORT("game.neap"), "allocators.0");
    assert_text(allocator, "unit", "items");
    assert_number(allocator, "refusals", 2);
    assert_number(allocator, "frames.0", 1);
    assert_number(allocator, "used.0", 7);
    assert_has(NEAP("report", "game.neap").out, "100%  bullets?: 10 of 10, 2 refusals; it wanted 12");
}

TEST(names_from_the_program_stay_text) {
    outcome run = NEAP("report", "game.neap");
    assert_lacks(run.out, "\033");
    assert_true(g_utf8_validate(run.out, -1, NULL));
    assert_text(REPORT("game.neap"), "sites.0.function", "tick?]0;\"");
    assert_lacks(NEAP("check", "game.neap", "--max-allocs=0", "--max-refusals=0").out, "\033");
    assert_lacks(NEAP("report", "no\033such").err, "\033");
}

TEST(the_largest_numbers_that_a_trace_can_hold_are_reported) {
    play_begin("huge.neap", "game");
    play_call.ns = UINT32_MAX;
    for (unsigned frame = 0; frame < 4; frame++) {
        uint64_t most = frame % 2 ? UINT64_MAX : 0;
        play_temporaries("arena", UINT64_MAX, 2);
        play_resize("grow", play_alloc("keep", most), UINT64_MAX);
        trace_sample sample = {"all", 0, NEAP_ITEMS, most, ~most, most, most, most, most, most, most};
        play_frame_of((trace_frame){.ns = most, .page_faults = most, .samples = &sample, .sample_count = 1});
    }
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "huge.neap").out, "18,446,744,073,709,551,615");
    assert_number(REPORT("huge.neap"), "summary.ns.worst", INT64_MAX);
    json_of(NEAP("report", "huge.neap", "--perfetto", "-"));
    assert_has(NEAP("diff", "game.neap", "huge.neap").out, "arena");
    assert_int_equal(NEAP("check", "huge.neap", "--max-faults=0", "--max-peak=all=1T").status, 1);
}

// All that `neap report` of the trace writes to a terminal. Free it with g_free.
static char *on_terminal(const char *trace, const char *setting) {
    int terminal;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    require(child >= 0);
    if (child == 0) {
        execlp("env", "env", "TERM=xterm", "NO_COLOR=", setting, NEAP_COMMAND, "report", trace, NULL);
        _exit(127);
    }
    GString *seen = g_string_new(NULL);
    char buffer[4096];
    for (ssize_t size; (size = read(terminal, buffer, sizeof buffer)) > 0;)
        g_string_append_len(seen, buffer, size);
    close(terminal);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    return g_string_free(seen, FALSE);
}

TEST(only_a_terminal_gets_colour) {
    g_autofree char *coloured = on_terminal("game.neap", "NO_COLOR="),
                    *plain = on_terminal("game.neap", "NO_COLOR=1");
    assert_has(coloured, "\033[1mSlowest frames\033[0m");
    assert_lacks(plain, "\033");
}

TEST(only_a_terminal_gets_progress_and_only_on_long_work) {
    play_begin("long.neap", "game");
    play_temporaries("tick", 8, 1 << 19);
    play_frame();
    play_end(TRACE_EXITED, 0);
    g_autofree char *long_work = on_terminal("long.neap", "NO_COLOR=1"),
                    *short_work = on_terminal("game.neap", "NO_COLOR=1");
    assert_has(long_work, "% Following the blocks");
    assert_has(long_work, " \rgame: 1 frame");
    assert_lacks(short_work, "% Following");
    assert_string_equal(NEAP("report", "long.neap").err, "");
}

TEST(an_unusable_trace_is_refused_and_leaves_the_output_alone) {
    write_file("notes.txt", "Buy milk, and more than a header's worth of other things.\n");
    write_file("kept.json", "kept");
    assert_refused(NEAP("report", "notes.txt", "--perfetto", "kept.json"), "notes.txt");
    assert_refused(NEAP("report", "missing.neap", "--text", "kept.json"), "No such file");
    assert_refused(NEAP("report", "."), "directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_refused(NEAP("report", "pipe"), "save it to a file");

    char *bytes;
    size_t size;
    require(g_file_get_contents("game.neap", &bytes, &size, NULL));
    bytes[size - 10] ^= 1;
    assert_true(g_file_set_contents("damaged.neap", bytes, (gssize)size, NULL));
    g_free(bytes);
    assert_refused(NEAP("report", "damaged.neap", "--text", "kept.json"), "damaged");
    g_autofree char *kept = read_file("kept.json");
    assert_string_equal(kept, "kept");
}

TEST(a_trace_or_a_program_is_never_written_over) {
    assert_refused(NEAP("report", "game.neap", "--text", "./game.neap"), "would be lost");
    assert_number(REPORT("game.neap"), "summary.frames", 1);
    assert_int_equal(shell("cp /bin/sh game").status, 0);
    assert_refused(NEAP("report", "game.neap", "--text", "game"), "would be lost");
}

// The limit on a file's size acts as a full disk if its signal is ignored, and otherwise as Ctrl-C does.
TEST(an_older_report_outlasts_a_write_that_fails_or_is_interrupted) {
    outcome run = shell(
        "mkdir kept; echo old >kept/out; ulimit -c 0; ulimit -f 0; \"$0\" report game.neap --text kept/out; "
        "trap '' XFSZ; \"$0\" report game.neap --text kept/out; echo $? kept/*; cat kept/out");
    assert_has(run.err, "cannot write kept/out: File too large");
    assert_string_equal(run.out, "2 kept/out\nold\n");
}

TEST(a_replaced_report_keeps_its_mode_and_its_links) {
    outcome run = shell("echo old >private; chmod 600 private; ln -s private link; "
                        "\"$0\" report game.neap --perfetto private; stat -c %a private; "
                        "\"$0\" report game.neap --text link; head -c 2 private");
    assert_string_equal(run.out, "600\na ");
}

TEST(a_failed_write_is_an_error) {
    assert_refused(NEAP("report", "game.neap", "--perfetto", "/dev/full"),
                   "cannot write /dev/full: No space");
    assert_refused(NEAP("report", "game.neap", "--text", "no/folder"),
                   "cannot write no/folder: No such file");
}

TEST(bad_arguments_are_named) {
    assert_refused(NEAP("report"), "name a trace");
    assert_refused(NEAP("report", "game.neap", "game.neap"), "\"game.neap\" is an argument too many");
    assert_refused(NEAP("report", "game.neap", "--json", "out.json"), "--json > report.json");
    assert_refused(NEAP("report", "--html", "game.neap"), "take the file to write");
    assert_refused(NEAP("report", "game.neap", "--html", "--skip=3"), "take the file to write");
    assert_refused(NEAP("report", "game.neap", "--skip", "-1"), "--skip takes a whole number, not \"-1\"");
    assert_refused(NEAP("report", "game.neap", "--json", "--text", "-"), "only one of");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_the_benchmarks_format_and_never_reuses_a_number),
        cmocka_unit_test(perfetto_gets_frames_and_counters_in_microseconds),
        cmocka_unit_test(allocators_are_shown_against_their_capacity),
        cmocka_unit_test(names_from_the_program_stay_text),
        cmocka_unit_test(the_largest_numbers_that_a_trace_can_hold_are_reported),
        cmocka_unit_test(only_a_terminal_gets_colour),
        cmocka_unit_test(only_a_terminal_gets_progress_and_only_on_long_work),
        cmocka_unit_test(an_unusable_trace_is_refused_and_leaves_the_output_alone),
        cmocka_unit_test(a_trace_or_a_program_is_never_written_over),
        cmocka_unit_test(an_older_report_outlasts_a_write_that_fails_or_is_interrupted),
        cmocka_unit_test(a_replaced_report_keeps_its_mode_and_its_links),
        cmocka_unit_test(a_failed_write_is_an_error),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
