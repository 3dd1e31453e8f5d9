// Recordings of whole programs: the demo's combat scene, and the real games that Debian has.
#include "support/harness.h"

#include <string.h>

static void require_success(outcome run) {
    if (run.status != 0)
        fail_msg("exit status %d: %s", run.status, run.err);
}

// Runs the command where it has no network.
#define OFFLINE(...)                                                                                         \
    run_program((const char *const[]){"unshare", "--map-root-user", "--net", __VA_ARGS__, NULL})

// Skips the test if the game cannot be run.
static void prepare(const char *game) {
    g_autofree char *path = g_strconcat(g_getenv("PATH"), ":/usr/games", NULL), *home = g_get_current_dir();
    g_setenv("PATH", path, TRUE);
    // Mesa's shader cache and the games' settings go by these before HOME.
    static const char *const folders[] = {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        g_setenv(folders[i], home, TRUE);
    g_setenv("SDL_AUDIODRIVER", "dummy", TRUE);
    g_setenv("SDL_VIDEODRIVER", "dummy", TRUE);
    g_autofree char *found = g_find_program_in_path(game);
    if (!found) {
        print_message("%s is not installed.\n", game);
        skip();
    }
    if (OFFLINE("true").status != 0) {
        print_message("unshare cannot keep %s off the network here.\n", game);
        skip();
    }
}

TEST(the_demo_records_both_versions_and_writes_their_reports) {
    outcome run = run_program(
        (const char *const[]){RECORD_COMBAT, NEAP_COMMAND, COMBAT, "my reports", "--frames=60", NULL});
    require_success(run);
    assert_has(run.out, "ok    allocations, budget 0 a frame: at most 0 in 60 frames");
    assert_true(strstr(run.err, "no chart librar") ||
                (strstr(run.out, "my reports/malloc.html") && strstr(run.out, "my reports/neap.html")));
    g_autofree char *before = read_file("my reports/malloc.txt"), *after = read_file("my reports/neap.txt");
    assert_has(before, "animate  with_malloc.c:");
    assert_has(before, "with marks");
    assert_has(after, "Nothing to advise.");
    assert_has(after, "projectiles: ");
}

TEST(on_doom_there_is_nothing_to_advise) {
    prepare("chocolate-doom");
    g_setenv("SDL_RENDER_DRIVER", "software", TRUE);
    require_success(OFFLINE(NEAP_COMMAND, "record", "-o", "doom.neap", "--frames=500", "--", "chocolate-doom",
                            "-iwad", "/usr/share/games/doom/freedoom1.wad", "-timedemo", "demo1", "-nosound",
                            "-nogui", "-window", "-geometry", "320x240"));
    assert_number(REPORT("doom.neap"), "summary.allocs.median", 0);
    assert_has(NEAP("report", "doom.neap").out, "Nothing to advise.");
}

TEST(on_openttd_the_sprite_sorter_comes_first) {
    prepare("openttd");
    require_success(OFFLINE(NEAP_COMMAND, "record", "-o", "openttd.neap", "--frames=90", "--", "openttd",
                            "-v", "sdl", "-s", "null", "-m", "null", "-r", "640x480", "-x"));
    json_t *first = at(REPORT("openttd.neap", "--skip=30"), "sites.0");
    assert_has(text_at(first, "function"), "ViewportSortParentSprites");
    assert_text(first, "advice.kind", "frame_arena");
}

// Debian's Godot is stripped, and nearly all its calls come from four places in its malloc wrappers.
TEST(godots_wrappers_are_looked_through_and_its_driver_is_set_apart) {
    prepare("godot3-runner");
    require_success(OFFLINE("xvfb-run", "--auto-servernum", NEAP_COMMAND, "record", "-o", "godot.neap",
                            "--frames=60", "--", "godot3-runner", "--path", GODOT_PROJECT, "--audio-driver",
                            "Dummy", "--video-driver", "GLES2", "--fixed-fps", "60"));
    json_t *report = REPORT("godot.neap", "--skip=30");
    json_int_t total = json_integer_value(at(report, "summary.allocs.total"));
    assert_in_range(json_integer_value(at(report, "summary.driver_allocs.total")), 1, total / 10);
    assert_in_range(json_integer_value(at(report, "sites.0.allocs")), 1, total / 4);
    for (size_t i = 0; i < 5; i++) {
        json_t *site = json_array_get(at(report, "sites"), i);
        assert_true(json_is_false(at(site, "driver")));
        assert_true(json_integer_value(at(site, "stacks.0.site_depth")) > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_records_both_versions_and_writes_their_reports),
        cmocka_unit_test(on_doom_there_is_nothing_to_advise),
        cmocka_unit_test(on_openttd_the_sprite_sorter_comes_first),
        cmocka_unit_test(godots_wrappers_are_looked_through_and_its_driver_is_set_apart),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
