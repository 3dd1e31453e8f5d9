// Modules of Windows and macOS get their names from the recorded build's files, and from no others. The
// traces are made up, with identities that LLVM's tools read; platforms/names has real ones.
#include "symbols/names.h"
#include "trace/writer.h"
#include "workbench.h"

#define FOR_WINDOWS                                                                                          \
    "clang --target=x86_64-pc-windows-msvc -O1 -g -gcodeview -c foreign.cpp && "                             \
    "lld-link /debug /nodefaultlib /entry:main /base:0 /out:game.exe foreign.o"

#define FOR_MACOS(processor)                                                                                 \
    "clang --target=" processor "-apple-macos13 -O1 -g -c foreign.cpp && "                                   \
    "ld.lld -flavor darwin -arch " processor " -platform_version macos 13 13 foreign.o -o game"

// Each frame allocates at the first call in the file's code.
static void write_trace(const char *path, const char *file, const char *print_identity) {
    g_autofree char *find_call = g_strdup_printf(
        "llvm-objdump -d %s | grep -A1 -m1 -E '\\s(bl|callq)\\s' | tail -n 1 | cut -d: -f1", file);
    trace_place place = {0, g_ascii_strtoull(shell(find_call).out, NULL, 16)};
    g_autofree char *identity = g_strstrip(g_ascii_strdown(shell(print_identity).out, -1));
    require(place.offset && *identity);

    FILE *out = fopen("game.neap", "wb");
    trace_writer *writer = trace_writer_new(out, (const char *const[]){path, NULL});
    trace_write_module(writer, (trace_module){path, identity, ""});
    trace_call call = {.stack = trace_write_stack(writer, (trace_stack){&place, 1})};
    for (int frame = 0; frame < 5; frame++) {
        trace_write_alloc(writer, call, 16, 8, 0);
        trace_write_free(writer, call, 16);
        trace_write_frame(writer, &(trace_frame){.ns = 16000000});
    }
    assert_int_equal(trace_writer_finish(writer, TRACE_EXITED, 0), 0);
    fclose(out);
}

static void write_windows_trace(const char *link_options) {
    must(FOR_WINDOWS " %s", link_options);
    write_trace("C:/games/game.exe", "game.exe",
                "llvm-objdump -s game.exe | grep '^ [0-9a-f]* ' | cut -c7-41 | tr -d ' \\n' | "
                "sed -E 's/.*52534453(.{40}).*/\\1/'");
}

static void assert_no_line(const char *note) {
    forget_names();
    json_t *report = REPORT("game.neap");
    assert_true(json_is_null(at(report, "sites.0.line")));
    assert_has(notes_of(report), note);
}

TEST(a_pdb_is_found_under_any_name_and_microsofts_headers_are_looked_through) {
    write_windows_trace("");
    must("mkdir -p store/1 store/2 && mv game.pdb 'store/1/a b' && mv game.exe store/2/c && " FOR_WINDOWS
         " /opt:noref && mkdir tmp");
    assert_no_line("is here only from another build");
    json_t *report = json_of(shell("TMPDIR=$PWD/tmp \"$0\" report --json game.neap --debug-dir store"));
    assert_site(report, "Level::spawn", "foreign.cpp");
    assert_string_equal(notes_of(report), "[]");
    must("rmdir tmp && mv store/1/* . && rm game.exe");
    assert_no_line("cannot be read without the .exe");
}

// A MinGW program has the DWARF of its C library, whatever it was compiled with.
TEST(a_pdb_of_another_build_is_refused_also_beside_an_image_with_dwarf) {
    must("echo 'int other;' > other.c && clang --target=x86_64-w64-mingw32 -g -c other.c");
    write_windows_trace("other.o");
    must("llvm-objdump -h game.exe | grep debug_info");
    assert_site(REPORT("game.neap"), "Level::spawn", "foreign.cpp");
    must("mv game.exe recorded && sed -i '1i//' foreign.cpp && " FOR_WINDOWS " && mv recorded game.exe");
    assert_no_line("its PDB is missing or from another build");
}

TEST(files_that_are_cut_short_give_a_note) {
    write_windows_trace("");
    must("mkdir whole && cp game.* whole");
    static const char *const cuts[] = {"2 game.exe", "200 game.exe", "60 game.pdb", "-8192 game.pdb"};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        must("cp whole/* . && truncate -s %s", cuts[i]);
        assert_no_line("game.exe");
    }
    must("cp whole/* .");
    g_setenv("LLVM_SYMBOLIZER_PATH", "true", TRUE);
    assert_no_line("llvm-symbolizer could not read");
    g_unsetenv("LLVM_SYMBOLIZER_PATH");
}

TEST(a_dsym_names_a_mach_o_file_also_in_a_universal_binary) {
    must(FOR_MACOS("x86_64") " && dsymutil --flat game -o other");
    must(FOR_MACOS("arm64") " && dsymutil game && mkdir away && mv game.dSYM away");
    write_trace("/Applications/Game.app/Contents/MacOS/game", "game",
                "llvm-dwarfdump --uuid game | cut -d' ' -f2 | tr -d -");
    assert_no_line("its .dSYM is missing");
    must("mv away/game.dSYM . && rm game");
    assert_site(REPORT("game.neap", "--wrapper", "reserve_room"), "Level::spawn", "foreign.cpp");
    must("\"$(llvm-config --bindir)/llvm-lipo\" -create other game.dSYM/Contents/Resources/DWARF/game "
         "-output both && "
         "rm -r game.dSYM other");
    forget_names();
    assert_site(REPORT("game.neap", "--wrapper", "reserve_room"), "Level::spawn", "foreign.cpp");
}

TEST(microsofts_spelling_is_shortened_as_the_others) {
    static const char *const names[][2] = {
        {"std::vector<int,std::allocator<int> >::_Emplace_reallocate<int const &>",
         "std::vector::_Emplace_reallocate"},
        {"game::`anonymous namespace'::Pool<`anonymous namespace'::Item>::grow", "game::Pool::grow"},
        {"update::__l2::<lambda_0f3a9c>::operator()", "update::{lambda}::operator()"},
        {"Enemy::`scalar deleting destructor'", "Enemy::`scalar deleting destructor'"},
        {"`dynamic initializer for 'world''", "`dynamic initializer for 'world''"},
        {"operator new[]", "operator new[]"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(intern_microsoft_function(names[i][0]), names[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAMES_TEST(a_pdb_is_found_under_any_name_and_microsofts_headers_are_looked_through),
        NAMES_TEST(a_pdb_of_another_build_is_refused_also_beside_an_image_with_dwarf),
        NAMES_TEST(files_that_are_cut_short_give_a_note),
        NAMES_TEST(a_dsym_names_a_mach_o_file_also_in_a_universal_binary),
        cmocka_unit_test(microsofts_spelling_is_shortened_as_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
