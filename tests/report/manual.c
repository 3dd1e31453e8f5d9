// The man page and the pages in docs against the commands' own --help.
#include "support/harness.h"

#include <string.h>

static const char *const commands[] = {"run", "record", "report", "check", "diff", "layout"};

static char *typeset(void) {
    outcome run = run_program(
        (const char *const[]){"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", MANUAL, NULL});
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "");
    return g_strdup(run.out);
}

// Asserts that `text` has each long option that `source` mentions.
static void assert_has_options_of(const char *text, const char *source) {
    g_autoptr(GRegex) options = g_regex_new("--(?!help|usage|version)[a-z][a-z-]+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (assert_true(g_regex_match(options, source, 0, &match)); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *option = g_match_info_fetch(match, 0);
        assert_has(text, option);
    }
}

// The examples have a game's options too. NULL for `record` in a build that cannot record.
static char *help_without_examples(const char *command) {
    outcome help = NEAP(command, "--help");
    if (strstr(help.err, "recording needs x86-64"))
        return NULL;
    const char *examples = strstr(help.out, "Examples:");
    require(examples);
    return g_strndup(help.out, (size_t)(examples - help.out));
}

TEST(each_commands_section_has_exactly_its_options) {
    g_autofree char *manual = typeset();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        g_autofree char *pattern = g_strdup_printf("\n   neap %s\n(?:(?: {7}.*)?\n)+", commands[i]);
        g_autoptr(GRegex) heading = g_regex_new(pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        require(g_regex_match(heading, manual, 0, &match));
        g_autofree char *section = g_match_info_fetch(match, 0);
        g_autofree char *options = help_without_examples(commands[i]);
        if (!options)
            continue;
        assert_has_options_of(section, options);
        assert_has_options_of(NEAP(commands[i], "--help").out, section);
    }
}

TEST(the_docs_have_each_commands_options) {
    // A command, its page, and the page to which that one sends the reader for more.
    static const char *const pages[][3] = {{"run", "malloc.md"},
                                           {"record", "record.md"},
                                           {"report", "report.md", "callers.md"},
                                           {"check", "gate.md", "report.md"},
                                           {"diff", "diff.md", "report.md"},
                                           {"layout", "layout.md"}};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t j = 1; j < 3 && pages[i][j]; j++) {
            g_autofree char *path = g_build_filename(DOCS, pages[i][j], NULL), *page = read_file(path);
            g_string_append(text, page);
        }
        g_autofree char *options = help_without_examples(pages[i][0]);
        if (options)
            assert_has_options_of(text->str, options);
    }
}

TEST(help_names_every_command_and_the_version_is_the_manuals) {
    outcome run = NEAP("--help");
    assert_int_equal(run.status, 0);
    assert_has(run.out, "Example:");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        g_autofree char *line = g_strdup_printf("\n  %s  ", commands[i]);
        assert_has(run.out, line);
    }
    g_autofree char *manual = typeset(), *version = g_strchomp(g_strdup(NEAP("--version").out));
    assert_true(g_regex_match_simple("^neap [0-9]+\\.[0-9]+\\.[0-9]+$", version, 0, 0));
    assert_has(manual, version);
    assert_refused(NEAP("repot"), "there is no command \"repot\"");
}

TEST(help_comes_however_it_is_asked_for) {
    g_autofree char *general = g_strdup(NEAP("--help").out),
                    *of_check = g_strdup(NEAP("check", "--help").out);
    assert_string_equal(NEAP("-h").out, general);
    assert_string_equal(NEAP("help").out, general);
    assert_string_equal(NEAP("check", "-h").out, of_check);
    assert_string_equal(NEAP("help", "check").out, of_check);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_commands_section_has_exactly_its_options),
        cmocka_unit_test(the_docs_have_each_commands_options),
        cmocka_unit_test(help_names_every_command_and_the_version_is_the_manuals),
        cmocka_unit_test(help_comes_however_it_is_asked_for),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
