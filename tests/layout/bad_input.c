// What cannot be read is exit status 2, with the cause and the fix: never a crash, and never an empty
// success.
#include "workshop.h"

#include <string.h>

TEST(what_is_no_elf_file_is_refused) {
    shell(": > empty && gcc -g -c game.c && ar rcT thin.a game.o");
    expect_refusal("game.c", "game.c: it is not an ELF file", "-g");
    expect_refusal("empty", "not an ELF file", "-g");
    expect_refusal("absent", "absent: No such file", "");
    expect_refusal(".", "directory", "Name an executable");
    expect_refusal("thin.a", "thin archive", "Name its objects");
    expect_refusal("game.o game.c --json", "game.c: it is not an ELF file", "-g");
}

TEST(a_binary_without_types_is_refused) {
    shell("gcc game.c -o plain && gcc -g -s game.c -o stripped && gcc -c game.c && ar rc plain.a game.o");
    expect_refusal("plain", "no debug information", "with -g");
    expect_refusal("stripped", "no debug information", "do not strip");
    expect_refusal("plain.a", "no debug information", "with -g");
    shell("gcc -g1 -c game.c -o gcc.o && clang -gline-tables-only -c game.c -o clang.o");
    expect_refusal("gcc.o", "no C or C++ types", "not with -g1");
    expect_refusal("clang.o", "no C or C++ types", "-gline-tables-only");
}

TEST(another_language_is_named_and_left_out) {
    // 0x1c is Rust's number in DWARF.
    shell("gcc -g -dA -S game.c && sed '/# DW_AT_language/s/0x[0-9a-f]*/0x1c/' game.s | as -o rust.o");
    expect_refusal("rust.o", "written in Rust", "only C and C++");
    shell("echo 'struct own { int n; } own;' | gcc -g -x c -c - -o own.o && ld -r rust.o own.o -o mixed.o");
    const outcome *result = layout("mixed.o");
    assert_int_equal(result->status, 0);
    expect_text(result->out, "0 of 1 type.");
    expect_text(result->err, "left out what is written in Rust");
}

TEST(a_file_that_is_cut_short_is_refused) {
    shell("gcc -g game.c -o game && gcc -g -c game.c && cp game.o again.o && ar rc game.a game.o again.o");
    shell("head -c 20 game > a && head -c 5000 game > b && head -c -1 game > c && head -c -900 game.a > d");
    for (const char *name = "abcd"; *name; name++)
        expect_refusal((char[]){*name, 0}, "cut short", "again");
}

// Replaces a section of `whole` with the file "section", as the file "damaged".
static void graft(const char *whole, const char *name, const char *bytes, size_t size) {
    write_bytes("section", bytes, size);
    shell("objcopy --update-section %s=section %s damaged", name, whole);
}

static char *section_of(const char *whole, const char *name, size_t *size) {
    shell("objcopy --dump-section %s=section %s damaged", name, whole);
    char *bytes;
    require(g_file_get_contents("section", &bytes, size, NULL));
    return bytes;
}

TEST(debug_information_that_stops_early_is_refused) {
    shell("gcc -g game.c -o game");
    size_t size;
    g_autofree char *info = section_of("game", ".debug_info", &size);
    graft("game", ".debug_info", info, size / 2);
    expect_refusal("damaged", "damaged", "again");
    g_autofree char *abbreviations = section_of("game", ".debug_abbrev", &size);
    graft("game", ".debug_abbrev", abbreviations, size / 2);
    expect_refusal("damaged", "damaged", "again");
}

TEST(a_type_that_is_its_own_typedef_is_refused) {
    shell("as loop.s -o loop.o");
    expect_refusal("loop.o", "nest without end", "again");
}

TEST(random_damage_never_crashes_it) {
    shell("g++ -x c++ -w -g -shared -fPIC -nostdlib -include tangle.h game.c -o game.so");
    size_t file_size, info_size;
    g_autofree char *info = section_of("game.so", ".debug_info", &info_size);
    g_autofree char *file = NULL;
    require(g_file_get_contents("game.so", &file, &file_size, NULL));
    const char *found = memmem(file, file_size, info, info_size);
    require(found);

    const char *wanted = g_getenv("NEAP_LAYOUT_ROUNDS");
    unsigned rounds = 100 * (wanted ? (unsigned)g_ascii_strtoull(wanted, NULL, 10) : 1), refused = 0;
    uint64_t seed = 8;
    for (unsigned round = 0; round < rounds; round++) {
        g_autofree char *damaged = g_memdup2(file, file_size);
        for (uint32_t count = 1 + random_below(&seed, 4); count > 0; count--) {
            size_t anywhere = random_below(&seed, (uint32_t)file_size);
            size_t in_info = (size_t)(found - file) + random_below(&seed, (uint32_t)info_size);
            damaged[round % 4 ? in_info : anywhere] = (char)random_below(&seed, round % 2 ? 256 : 16);
        }
        write_bytes("damaged", damaged, file_size);
        const outcome *result = layout("damaged --all %s", round % 3 ? "--type '*'" : "--json");
        if (result->status != 0 && (result->status != 2 || !g_str_has_prefix(result->err, "neap: ")))
            fail_msg("round %u: exit status %d: %s", round, result->status, result->err);
        assert_true(g_utf8_validate(result->out, -1, NULL));
        refused += result->status == 2;
    }
    assert_in_range(refused, rounds / 10, rounds - rounds / 10);
}

TEST(names_from_a_binary_stay_text) {
    shell("gcc -g game.c -o game && LC_ALL=C sed 's/particle/\\x1b[2J\"\\xff\\x07e/g' game > odd");
    const outcome *result = layout("odd --type '*'");
    expect_text(result->out, "struct ?[2J\"\xEF\xBF\xBD?e {");
    assert_null(strpbrk(result->out, "\033\a\xff"));
    g_autoptr(json_t) report = layout_json("odd");
    assert_non_null(find_type(report, "?[2J\"\xEF\xBF\xBD?e"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_no_elf_file_is_refused),
        cmocka_unit_test(a_binary_without_types_is_refused),
        cmocka_unit_test(another_language_is_named_and_left_out),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
        cmocka_unit_test(debug_information_that_stops_early_is_refused),
        cmocka_unit_test(a_type_that_is_its_own_typedef_is_refused),
        cmocka_unit_test(random_damage_never_crashes_it),
        cmocka_unit_test(names_from_a_binary_stay_text),
    };
    return RUN_IN_WORKSHOP(tests);
}
