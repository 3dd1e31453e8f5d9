// Functions that the linker has discarded or folded never lend their names or lines to others.
#include "workbench.h"

static const char *const linkers[] = {"bfd", "gold", "lld"};

static void assert_both_sites(void) {
    record_game("");
    json_t *report = REPORT("game.neap");
    assert_site(report, "spawn", "game.c");
    assert_site(report, "add_particle", "game.c");
    assert_string_equal(notes_of(report), "[]");
}

TEST(a_discarded_function_keeps_its_lines_to_itself) {
    static const char *const builds[] = {"gcc -gdwarf-5", "gcc -gdwarf-3 -gz", "clang -gdwarf-5",
                                         "clang -gdwarf-4 -gsplit-dwarf"};
    must(
        "{ echo 'void unused(volatile int *p) {'; seq 1500 | sed 's/.*/p[&] += p[0];/'; echo }; } >> game.c");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        must("%s -ffunction-sections -c game.c", builds[i]);
        for (size_t j = 0; j < COUNT_OF(linkers); j++) {
            must("gcc game.o -fuse-ld=%s -Wl,--gc-sections -o game", linkers[j]);
            assert_both_sites();
        }
    }
}

// The unused functions share the section .text, so gold leaves each at its offset in that, among the real
// code.
TEST(so_does_a_discarded_section_of_many_functions) {
    must("sed -i 's/__attribute__((noinline))/__attribute__((noinline, section(\".text.used\")))/; "
         "s/^int main/__attribute__((section(\".text.used\"))) &/' game.c");
    must("seq 1000 | sed 's/.*/void unused&(void) {}/' >> game.c");
    must("gcc -g -c game.c && objcopy --rename-section .text=.text.unused game.o");
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        must("gcc game.o -fuse-ld=%s -Wl,--gc-sections -o game && ! nm game | grep unused", linkers[i]);
        assert_both_sites();
    }
}

TEST(names_hold_under_link_time_optimisation_and_with_the_least_debug_information) {
    static const char *const builds[] = {"gcc -g -flto", "clang -g -flto -fuse-ld=lld", "gcc -g1",
                                         "clang -gline-tables-only", "gcc -g -gdwarf64 -gsplit-dwarf"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        must("%s -O2 game.c -o game", builds[i]);
        assert_both_sites();
    }
}

static void assert_folded(const char *names) {
    record_game("");
    json_t *report = REPORT("game.neap");
    assert_text(report, "sites.0.function", names);
    assert_true(json_is_null(at(report, "sites.0.line")));
    assert_has(notes_of(report), "were folded into one");
}

TEST(folded_functions_are_all_named_and_get_no_line) {
    must("gcc -g -O1 -ffunction-sections -c twins.c && gcc twins.o -o game");
    record_game("");
    assert_site(REPORT("game.neap"), "spawn_bullet", "twins.c");
    for (size_t i = 1; i < COUNT_OF(linkers); i++) { // bfd cannot fold
        must("gcc twins.o -fuse-ld=%s -Wl,--icf=all -o game", linkers[i]);
        assert_folded("spawn_bullet or spawn_enemy");
    }
}

// gcc turns the second of two exported functions into a jump to the first, unless they are very short.
TEST(so_are_functions_that_the_compiler_folded) {
    must("sed -i 's/__attribute__((noinline))//; s/    free(sink);/& sink = malloc(1); & sink = malloc(2); "
         "&/' twins.c");
    static const char *const flags[] = {"", "-fcf-protection -ffunction-sections"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        must("gcc -g -O2 -fno-inline %s twins.c -o game", flags[i]);
        assert_folded("spawn_bullet or spawn_enemy");
    }
    must("echo 'void respawn(void) { spawn_bullet(); }' >> twins.c"); // a jump too, but of the source
    must("gcc -g -O2 -fno-inline -fno-ipa-icf twins.c -o game");
    record_game("");
    assert_string_equal(notes_of(REPORT("game.neap")), "[]");
    assert_text(REPORT("game.neap"), "sites.0.function", "spawn_bullet");
}

TEST(so_are_folded_overloads) {
    must("sed 's/spawn_enemy(void/spawn(int/; s/spawn_enemy(/spawn(1/; s/spawn_bullet/spawn/' twins.c > "
         "twins.cpp");
    must("g++ -g -O1 -ffunction-sections twins.cpp -fuse-ld=lld -Wl,--icf=all -o game");
    assert_folded("spawn or spawn");
}

TEST(a_stripped_function_does_not_take_the_name_of_the_symbol_before_it) {
    must("sed -i 's/^__attribute__((noinline))/void exported(void) {}\\nstatic &/' game.c");
    must("gcc -s -rdynamic game.c -o game");
    record_game("");
    json_t *report = REPORT("game.neap");
    assert_true(json_is_null(at(report, "sites.0.function")));
    assert_text(report, "sites.0.stacks.0.calls.1.function", "main");
    assert_has(notes_of(report), "Most sites have no name, because game is stripped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAMES_TEST(a_discarded_function_keeps_its_lines_to_itself),
        NAMES_TEST(so_does_a_discarded_section_of_many_functions),
        NAMES_TEST(names_hold_under_link_time_optimisation_and_with_the_least_debug_information),
        NAMES_TEST(folded_functions_are_all_named_and_get_no_line),
        NAMES_TEST(so_are_functions_that_the_compiler_folded),
        NAMES_TEST(so_are_folded_overloads),
        NAMES_TEST(a_stripped_function_does_not_take_the_name_of_the_symbol_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
