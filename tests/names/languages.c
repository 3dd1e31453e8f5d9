// A language's own library is looked through however it is linked, and its names are readable.
#include "workbench.h"

#include "symbols/names.h"

// Every site in the frames must be in one of the functions, and each of those must have one.
static void assert_sites_are(const char *const *functions, const char *file) {
    record_game("");
    json_t *report = REPORT("game.neap");
    for (size_t i = 0; i < json_array_size(at(report, "sites")); i++) {
        json_t *site = json_array_get(at(report, "sites"), i);
        if (json_integer_value(at(site, "allocs")) > 0 &&
            !g_strv_contains(functions, text_at(site, "function")))
            fail_msg("a site in %s", text_at(site, "function"));
    }
    for (; *functions; functions++)
        if (file)
            assert_site(report, *functions, file);
        else
            site_in(report, *functions);
}

TEST(both_cpp_libraries_are_looked_through_when_linked_statically) {
    static const char *const builds[] = {"g++ -O2", "clang++ -stdlib=libc++"};
    static const char *const functions[] = {"core::label", "core::print", "core::index", "core::fail", NULL};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        must("%s -g -static-libstdc++ -static-libgcc game.cpp -o game", builds[i]);
        assert_sites_are(functions, "game.cpp");
        must("strip --strip-debug game");
        assert_sites_are(functions, NULL);
    }
}

TEST(rusts_library_is_looked_through_with_either_mangling) {
    static const char *const builds[] = {"-O", "-Csymbol-mangling-version=v0"};
    static const char *const functions[] = {"game::World::visible", "game::World::label", "game::index",
                                            NULL};
    if (shell("rustc --version").status != 0)
        skip();
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        must("rustc -g %s game.rs -o game", builds[i]);
        assert_sites_are(functions, "game.rs");
        must("strip --strip-debug game");
        assert_sites_are(functions, NULL);
    }
}

TEST(a_rust_name_is_a_plain_path) {
    static const char *const cases[][2] = {
        {"_ZN4game5spawn17h0123456789abcdefE", "game::spawn"},
        {"_ZN4game5spawn17h0123456789abcdefE.llvm.123456", "game::spawn"},
        {"_ZN4game4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE", "game::main::{{closure}}"},
        {"_ZN5alloc3vec16Vec$LT$T$C$A$GT$4push17h0123456789abcdefE", "alloc::vec::Vec::push"},
        {"_ZN45_$LT$T$u20$as$u20$alloc..string..ToString$GT$9to_string17h0123456789abcdefE",
         "alloc::string::ToString::to_string"},
        {"_ZN53_$LT$alloc..string..String$u20$as$u20$game..Label$GT$5label17h0123456789abcdefE",
         "game::Label::label"},
        {"_RNvCs123_4game5spawn", "game::spawn"},
        {"_RINvCs123_4game5spawnFhEtEB2_.llvm.99", "game::spawn"},
        {"_RNvMNtCs123_5alloc5sliceSh6to_vec", "<[u8]>::to_vec"},
        {"_RNvXNvMNtCs123_5alloc5sliceSp9to_vec_inhNtB2_10ConvertVec6to_vec",
         "<[_]>::to_vec_in::ConvertVec::to_vec"},
        {"main.spawn", "main.spawn"},
        {"main.spawn.llvm.7", "main.spawn"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(intern_function(cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAMES_TEST(both_cpp_libraries_are_looked_through_when_linked_statically),
        NAMES_TEST(rusts_library_is_looked_through_with_either_mangling),
        cmocka_unit_test(a_rust_name_is_a_plain_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
