// The command line, and the programs that cannot be recorded.
#include "support/recording.h"

static void assert_refused(const char *line, int status, const char *reason) {
    const recording *run = run_line(line);
    assert_contains(run->err, reason);
    assert_int_equal(run->wait_status, W_EXITCODE(status, 0));
    assert_false(g_file_test("t.neap", G_FILE_TEST_EXISTS));
}

#define RECORD "\"$NEAP\" record -o t.neap "

TEST(a_static_or_set_uid_program_gets_a_clear_message) {
    assert_refused(RECORD "\"$P/static\"", 2, "it is statically linked");
    assert_refused("cp \"$P/calls\" raised && chmod u+s raised && " RECORD "./raised", 2, "it is set-uid");
}

TEST(a_static_program_under_a_launcher_is_mentioned) {
    assert_contains(record("env \"$P/static\"")->err, "if env only launches the game, that may be static");
}

TEST(a_program_that_cannot_run_gets_a_shells_status) {
    assert_refused(RECORD "no-such-game", 127, "no such program");
    assert_refused(RECORD "LEVEL=3 true", 127, "put it before `neap`");
    assert_refused(RECORD "'true --level 3'", 127, "leave out the quotes");
    assert_refused("touch plain && " RECORD "./plain", 126, "not an executable file");
    assert_refused("cp \"$P/calls\" here && " RECORD "here", 127, "type ./here");
    assert_refused("echo '#!/no/sh' >odd && chmod +x odd && " RECORD "./odd", 126, "interpreter is missing");
}

TEST(bad_arguments_are_named) {
    assert_refused(RECORD, 2, "name the program");
    assert_refused(RECORD "--frames 0 true", 2, "--frames takes");
    assert_refused(RECORD "-o - true", 2, "-o takes a file");
    assert_exited(run_line("\"$NEAP\" record --frames 1,000 true"), 0);
    assert_refused(RECORD "--frames -3 true", 2, "--frames takes");
    assert_refused(RECORD "--frame-function 'Game::tick()' true", 2, "nm -D");
    assert_refused("\"$NEAP\" record -o no/folder/t.neap true", 2, "cannot write no/folder/t.neap");
}

TEST(a_run_that_never_started_loses_no_file) {
    const recording *run = run_line("echo old >kept.neap; echo '#!/no/sh' >odd; chmod +x odd; "
                                    "\"$NEAP\" record -o kept.neap ./odd; cat kept.neap");
    assert_string_equal(run->out, "old\n");
}

TEST(only_a_trace_is_written_over) {
    assert_refused("cp \"$P/calls\" game && \"$NEAP\" record -o game env ./game", 2, "would be lost");
    assert_refused("echo 'int main;' >game.c && \"$NEAP\" record -o game.c true", 2, "would be lost");
    assert_exited(run_line("touch out && \"$NEAP\" record -o out true && \"$NEAP\" record -o out true"), 0);
}

TEST(the_trace_is_named_after_the_program_whose_options_are_its_own) {
    const recording *run = run_line("\"$NEAP\" record echo -o --frames && mv echo.neap t.neap");
    assert_exited(run, 0);
    assert_string_equal(run->out, "-o --frames\n");
    assert_string_equal(run->info->command[2], "--frames");
}

TEST(a_longer_old_file_is_replaced_whole_and_a_pipe_gets_one_trace) {
    const recording *run = run_line("head -c 100000 /dev/zero >t.neap; " RECORD "\"$P/hazards\" five_frames; "
                                    "test $(wc -c <t.neap) -lt 100000");
    assert_exited(run, 0);
    run = run_line(
        "\"$NEAP\" record -o /dev/stdout sh -c 'sleep 0.3; \"$P/hazards\" five_frames' | cat >t.neap");
    assert_int_equal(run->frame_count, 5);
}

TEST(a_tree_that_was_moved_to_an_awkward_path_finds_its_library) {
    const recording *run = run_line(
        "from=$(dirname \"$NEAP\"); library=$(realpath --relative-to=\"$from\" '" PRELOAD_LIBRARY "'); "
        "to='my games: new/bin'; mkdir -p \"$to\" \"$to/$(dirname \"$library\")\"; cp \"$NEAP\" \"$to\"; "
        "\"$to/neap\" record true; cp \"$from/$library\" \"$to/$library\"; ln -s \"$to/neap\" link; "
        "./link record -o t.neap \"$P/hazards\" five_frames");
    assert_contains(run->err, "cannot find the recorder's library");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 5);
}

TEST(an_installed_tree_finds_its_library_after_it_was_moved) {
    only_if(HAS_INSTALL_RULES);
    const recording *run = run_line("DESTDIR=$PWD/staged " INSTALL_COMMAND " && mv staged moved && "
                                    "neap=$(find moved -type f -name neap) && "
                                    "$neap record -o t.neap \"$P/hazards\" five_frames && "
                                    "$neap record printenv LD_PRELOAD");
    assert_exited(run, 0);
    assert_int_equal(run->frame_count, 5);
    assert_contains(strrchr(g_strchomp(run->out), '\n'), "/moved/");
}

TEST(the_help_has_examples) {
    assert_contains(run_line("\"$NEAP\" record --help")->out, "neap record -- ./game");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_or_set_uid_program_gets_a_clear_message),
        cmocka_unit_test(a_static_program_under_a_launcher_is_mentioned),
        cmocka_unit_test(a_program_that_cannot_run_gets_a_shells_status),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(a_run_that_never_started_loses_no_file),
        cmocka_unit_test(only_a_trace_is_written_over),
        cmocka_unit_test(the_trace_is_named_after_the_program_whose_options_are_its_own),
        cmocka_unit_test(a_longer_old_file_is_replaced_whole_and_a_pipe_gets_one_trace),
        cmocka_unit_test(a_tree_that_was_moved_to_an_awkward_path_finds_its_library),
        cmocka_unit_test(an_installed_tree_finds_its_library_after_it_was_moved),
        cmocka_unit_test(the_help_has_examples),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
