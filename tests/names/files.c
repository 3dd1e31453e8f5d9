// Names come only from files of the recorded build, wherever those are now. If there are none, a note says
// why.
#include "workbench.h"

#include "trace/writer.h"

static const char *const identities[] = {"-Wl,--build-id", "-Wl,--build-id=none"};

static void assert_named(json_t *report) {
    assert_site(report, "spawn", "game.c");
    assert_site(report, "add_particle", "game.c");
    assert_string_equal(notes_of(report), "[]");
}

static void assert_lineless(const char *cause) {
    json_t *report = REPORT("game.neap");
    assert_text(report, "sites.0.function", "spawn");
    assert_true(json_is_null(at(report, "sites.0.file")));
    assert_has(notes_of(report), cause);
}

TEST(a_rebuild_lends_no_names_with_or_without_a_build_id) {
    for (size_t i = 0; i < COUNT_OF(identities); i++) {
        must("gcc -g %s game.c -o game", identities[i]);
        record_game("");
        must("gcc -g %s -Dspawn=mix_audio game.c -o game", identities[i]);
        assert_named(REPORT("game.neap"));
        forget_names();
        const char *screen = NEAP("report", "game.neap").out;
        assert_lacks(screen, "mix_audio");
        assert_has(screen, "game has been rebuilt since the recording");
        assert_has(screen, "--debug-dir");
    }
}

TEST(a_stripped_copy_does_not_hide_the_cached_names) {
    must("gcc -g game.c -o game && strip game -o shipped");
    record_game("");
    must("rm game");
    assert_named(REPORT("game.neap"));
}

TEST(a_module_that_the_trace_cannot_identify_comes_with_a_warning) {
    must("gcc -g -Wl,--build-id=none game.c -o game");
    g_autofree char *path = g_canonicalize_filename("game", NULL);
    FILE *file = fopen("game.neap", "w");
    trace_writer *writer = trace_writer_new(file, (const char *const[]){"game", NULL});
    trace_place place = {trace_write_module(writer, (trace_module){path, "", ""}), 0x1001};
    trace_call call = {.stack = trace_write_stack(writer, (trace_stack){&place, 1})};
    trace_write_alloc(writer, call, 1, 8, 0);
    assert_int_equal(trace_writer_finish(writer, TRACE_EXITED, 0), 0);
    fclose(file);
    assert_has(notes_of(REPORT("game.neap")), "If it has been rebuilt since, its names are wrong");
}

TEST(debug_dir_finds_a_binary_that_has_moved_under_any_name) {
    for (size_t i = 0; i < COUNT_OF(identities); i++) {
        must("gcc -g %s game.c -o game", identities[i]);
        record_game("");
        forget_names();
        must("mkdir -p old/builds/1 && mv game old/builds/1/game-1.0 && ln -sfn .. old/builds/loop");
        must("gcc -g %s -Dspawn=mix_audio game.c -o old/game", identities[i]);
        assert_has(notes_of(REPORT("game.neap")), "game is gone");
        assert_named(REPORT("game.neap", "--debug-dir", "/dev/null", "--debug-dir", "old/"));
        forget_names();
        assert_has(NEAP("check", "game.neap", "--max-allocs=0", "--debug-dir=old/builds/1/game-1.0").out,
                   "spawn");
    }
    assert_refused(NEAP("report", "game.neap", "--debug-dir", "absent"), "absent: No such file");
}

TEST(debug_dir_finds_the_unstripped_copy_of_a_binary) {
    must("mkdir symbols && gcc -g game.c -o symbols/full && strip symbols/full -o game");
    record_game("");
    assert_has(notes_of(REPORT("game.neap")), "--debug-dir DIR with its unstripped file");
    assert_named(REPORT("game.neap", "--debug-dir", "symbols"));
}

TEST(a_separate_debug_file_must_be_of_the_same_build) {
    for (size_t i = 0; i < COUNT_OF(identities); i++) {
        must("gcc -g %s game.c -o game && objcopy --only-keep-debug game game.debug", identities[i]);
        must("objcopy --strip-debug --add-gnu-debuglink=game.debug game");
        record_game("");
        assert_named(REPORT("game.neap"));
        must("mkdir -p symbols && mv game.debug symbols");
        must("gcc -g %s -Dspawn=mix_audio game.c -o game.debug", identities[i]);
        assert_lineless("separate debug file is missing or from another build");
        assert_named(REPORT("game.neap", "--debug-dir", "symbols"));
    }
    must("objcopy --remove-section .gnu_debuglink game"); // now nothing vouches for game.debug
    record_game("");
    assert_lineless("[]");
}

TEST(split_dwarf_gives_lines_only_with_its_own_dwo_file) {
    must("gcc -g -gsplit-dwarf -c game.c && gcc game.o -o game");
    record_game("");
    assert_named(REPORT("game.neap"));
    must("gcc -g -gsplit-dwarf -Dspawn=mix_audio -c game.c");
    assert_lineless(".dwo files are missing or from another build");
    must("rm game"); // what the recording cached is still the better
    assert_named(REPORT("game.neap"));
}

TEST(dwzs_shared_file_must_be_of_the_same_build) {
    must("gcc -g -O1 game.c -o game && cp game twin && dwz -m shared game twin");
    record_game("");
    assert_named(REPORT("game.neap"));
    must("mkdir symbols && mv shared symbols");
    must("gcc -g -O1 -Dspawn=mix_audio game.c -o other && cp other twin && dwz -m shared other twin");
    assert_lineless("the file that dwz shares with it is missing or from another build");
    assert_named(REPORT("game.neap", "--debug-dir", "symbols"));
    assert_refused(NEAP("layout", "game"), "missing or from another build");

    must("gcc -g -O1 game.c -o game && cp game twin && dwz --dwarf-5 -m shared game twin");
    record_game("");
    assert_lineless("without --dwarf-5");
}

TEST(compressed_debug_information_is_read_or_its_compression_named) {
    must("gcc -g game.c -o plain && objcopy --compress-debug-sections=zlib-gnu plain game");
    record_game("");
    assert_named(REPORT("game.neap"));
    must("objcopy --compress-debug-sections=zstd plain game");
    json_t *report = REPORT("game.neap");
    if (json_is_null(at(report, "sites.0.file"))) // as with elfutils before 0.189
        assert_lineless("zstd");
    else
        assert_named(report);
}

TEST(each_build_of_a_reloaded_library_keeps_its_names) {
    static const char *const ways[] = {"mv", "cp"}; // to a new file, or into the old one
    must("gcc -g host.c -o game");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        must("for f in first second; do gcc -g -shared -fPIC %s -DSITE=$f plugin.c -o $f.so; done",
             identities[i]);
        g_autofree char *commands =
            g_strdup_printf("'mv first.so plugin.so' '%s second.so plugin.so'", ways[i]);
        record_game(commands);
        json_t *report = REPORT("game.neap");
        assert_site(report, "first", "plugin.c");
        assert_site(report, "second", "plugin.c");
    }
}

TEST(a_library_that_is_gone_is_found_by_its_original_beside_the_game) {
    must("gcc -g host.c -o game && gcc -g -shared -fPIC -DSITE=first plugin.c -o first.so");
    record_game("'cp first.so plugin.so'");
    must("rm plugin.so");
    forget_names();
    assert_site(REPORT("game.neap"), "first", "plugin.c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAMES_TEST(a_rebuild_lends_no_names_with_or_without_a_build_id),
        NAMES_TEST(a_stripped_copy_does_not_hide_the_cached_names),
        NAMES_TEST(a_module_that_the_trace_cannot_identify_comes_with_a_warning),
        NAMES_TEST(debug_dir_finds_a_binary_that_has_moved_under_any_name),
        NAMES_TEST(debug_dir_finds_the_unstripped_copy_of_a_binary),
        NAMES_TEST(a_separate_debug_file_must_be_of_the_same_build),
        NAMES_TEST(split_dwarf_gives_lines_only_with_its_own_dwo_file),
        NAMES_TEST(dwzs_shared_file_must_be_of_the_same_build),
        NAMES_TEST(compressed_debug_information_is_read_or_its_compression_named),
        NAMES_TEST(each_build_of_a_reloaded_library_keeps_its_names),
        NAMES_TEST(a_library_that_is_gone_is_found_by_its_original_beside_the_game),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
