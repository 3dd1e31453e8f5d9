// From `neap record` of programs/game.cpp to its names, lines and advice, and across a rebuild.
#include "analysis/neap_malloc.h"
#include "support/harness.h"

#include <string.h>

// Each build runs as ./game, as it would when it replaces the one before.
static void record(const char *build, const char *trace) {
    assert_int_equal(run_program((const char *const[]){"cp", build, "game", NULL}).status, 0);
    outcome run = NEAP("record", "-o", trace, "--frame-function", "sched_yield", "--", "./game");
    if (run.status != 0)
        fail_msg("%s", run.err);
}

// The site in world::FUNCTION, which must be at the line that the source marks with "at: FUNCTION".
static json_t *marked_site(json_t *report, const char *function) {
    g_autofree char *source = read_file(TEST_FOLDER "/programs/game.cpp");
    g_autofree char *mark = g_strconcat("at: ", function, NULL),
                    *name = g_strconcat("world::", function, NULL);
    unsigned line = 1;
    for (const char *c = source, *end = strstr(source, mark); c < end; c++)
        line += *c == '\n';
    json_t *site = site_in(report, name);
    assert_true(g_str_has_suffix(text_at(site, "file"), "programs/game.cpp"));
    assert_number(site, "line", line);
    return site;
}

static void assert_sites_of_debug_build(const char *build) {
    record(build, "game.neap");
    json_t *report = REPORT("game.neap");
    assert_number(report, "summary.frames", 50);
    assert_number(report, "summary.allocs.median", 10 + 7 + 3 + 1);
    assert_number(report, "summary.allocs.worst", 10 + 7 + 3 + 1);

    json_t *site = marked_site(report, "respawn");
    assert_text(site, "advice.action", "Pool of 60 x 72 B");

    site = marked_site(report, "find_visible");
    assert_text(site, "via", "std::vector::push_back");
    assert_text(site, "advice.action", "Reserve 256 B");

    site = marked_site(report, "draw_label"); // inlined three times
    assert_number(site, "allocs", 3 * 50);
    assert_text(site, "advice.kind", "frame_arena");
    json_t *caller = json_array_get(at(site, "stacks.0.calls"),
                                    (size_t)json_integer_value(at(site, "stacks.0.site_depth")) + 1);
    assert_text(caller, "function", "world::draw_hud");

    assert_text(marked_site(report, "mix_sound"), "via", "xmalloc");
}

TEST(sites_have_their_function_line_and_advice) {
    assert_sites_of_debug_build(GAME_DEBUG);
}

TEST(so_they_do_in_a_position_dependent_program_with_dwarf_4) {
    assert_sites_of_debug_build(GAME_FIXED);
}

TEST(a_stripped_program_gives_offsets_that_addr2line_takes) {
    record(GAME_DEBUG, "game.neap");
    json_int_t offset = json_integer_value(at(site_in(REPORT("game.neap"), "world::respawn"), "offset"));
    assert_int_equal(run_program((const char *const[]){"strip", "game", NULL}).status, 0);
    json_t *site = at(REPORT("game.neap"), "sites.0");
    assert_true(json_is_null(at(site, "function")));
    assert_number(site, "offset", offset);

    g_autofree char *address = g_strdup_printf("0x%llx", offset), *name = g_strconcat("game+", address, NULL);
    const char *screen = NEAP("report", "game.neap").out;
    assert_has(screen, name);
    assert_has(screen, "record a build of game with -g");
    assert_has(run_program((const char *const[]){"addr2line", "-Cfe", GAME_DEBUG, address, NULL}).out,
               "world::respawn");
}

static void forget_names(void) {
    assert_int_equal(run_program((const char *const[]){"rm", "-rf", "neap", NULL}).status, 0);
}

static void assert_only_the_fix_differs(void) {
    outcome run = NEAP("diff", "old.neap", "new.neap");
    assert_int_equal(run.status, 0);
    assert_has(run.out, "7          1         -6     -252 B  world::find_visible");
    assert_lacks(run.out, "(gone)");
    assert_lacks(run.out, "(new)");
}

TEST(diff_follows_sites_across_a_rebuild_that_replaced_the_program) {
    forget_names();
    record(GAME_DEBUG, "old.neap");
    record(GAME_NEXT, "new.neap");
    assert_only_the_fix_differs();
}

TEST(a_recording_keeps_its_names_past_a_rebuild) {
    forget_names();
    record(GAME_DEBUG, "old.neap");
    record(GAME_NEXT, "new.neap");
    marked_site(REPORT("old.neap"), "draw_label");
}

TEST(another_builds_names_are_never_given_to_a_trace) {
    record(GAME_DEBUG, "old.neap");
    record(GAME_NEXT, "new.neap");
    forget_names();
    outcome run = NEAP("report", "old.neap");
    assert_has(run.out, "game has been rebuilt since the recording");
    assert_lacks(run.out, "world::");
    assert_lacks(run.out, "with -g");
}

static bool shows_neap_malloc(const char *path) {
    g_autoptr(trace_reader) reader = trace_open(path, NULL);
    for (trace_event event; trace_next(reader, &event, NULL);)
        continue;
    return ran_on_neap_malloc(reader);
}

TEST(only_a_build_that_links_neap_malloc_is_taken_to_run_on_it) {
    record(GAME_DEBUG, "old.neap");
    assert_false(shows_neap_malloc("old.neap"));
#ifdef GAME_ON_NEAP
    record(GAME_ON_NEAP, "new.neap");
    assert_true(shows_neap_malloc("new.neap"));
    assert_false(shows_neap_malloc("old.neap"));
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_have_their_function_line_and_advice),
        cmocka_unit_test(so_they_do_in_a_position_dependent_program_with_dwarf_4),
        cmocka_unit_test(a_stripped_program_gives_offsets_that_addr2line_takes),
        cmocka_unit_test(diff_follows_sites_across_a_rebuild_that_replaced_the_program),
        cmocka_unit_test(a_recording_keeps_its_names_past_a_rebuild),
        cmocka_unit_test(another_builds_names_are_never_given_to_a_trace),
        cmocka_unit_test(only_a_build_that_links_neap_malloc_is_taken_to_run_on_it),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
