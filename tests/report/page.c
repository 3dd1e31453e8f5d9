// The HTML report, in Chromium: page_checks.js is added to the page, uses it, and leaves its verdict in the
// DOM.
#include "support/harness.h"
#include "support/play.h"

#include <string.h>
#include <unistd.h>

#define MARKUP "</script><img src=x onerror=\"document.title='run'\"><!--"

static void play_game(void) {
    play_begin("game.neap", MARKUP);
    play_temporaries("load", 64, 500);
    for (unsigned frame = 0; frame <= 100; frame++) {
        play_temporaries("xmalloc < sort_sprites < draw", 24, 10);
        play_temporaries(MARKUP, 4096, 2);
        play_temporaries("explode", 8, frame == 50 ? 77 : 0);
        play_temporaries("libGL.so!0x10 < present", 8, 1);
        trace_sample sample = {MARKUP, .used = 256, .capacity = 1024, .peak = 512, .failures = frame == 9};
        play_frame_of((trace_frame){.ns = FRAME_NS * (frame == 20 ? 2 : 1),
                                    .page_faults = frame,
                                    .samples = &sample,
                                    .sample_count = 1});
    }
    play_end(TRACE_EXITED, 0);
}

static void write_page(void) {
    outcome run = NEAP("report", "game.neap", "--html", "page.html");
    if (strstr(run.err, "run tools/fetch-chart")) {
        assert_int_equal(run.status, 2);
        assert_false(g_file_test("page.html", G_FILE_TEST_EXISTS));
        print_message("This build has no uPlot: run tools/fetch-chart.\n");
        skip();
    }
    assert_int_equal(run.status, 0);
}

static void check_in_chromium(const char *function) {
    only_if(!NEAP_SANITIZED); // the page is the same in every build
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!chromium) {
        print_message("There is no chromium on the PATH.\n");
        skip();
    }
    g_autofree char *page = read_file("page.html"), *checks = read_file(TEST_FOLDER "/page_checks.js");
    g_autofree char *both = g_strdup_printf("%s<script>%s\nrun(%s);</script>", page, checks, function);
    write_file("checked.html", both);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *url = g_strconcat("file://", folder, "/checked.html", NULL);
    outcome run = run_program((const char *const[]){
        chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--user-data-dir=profile",
        "--window-size=1280,900", "--virtual-time-budget=10000", "--dump-dom", url,
        geteuid() == 0 ? "--no-sandbox" : NULL, NULL});
    const char *verdict = strstr(run.out, "data-verdict=\"");
    assert_has(verdict ? verdict : run.err, "data-verdict=\"passed\"");
}

TEST(the_page_is_one_file_and_holds_no_markup_from_the_program) {
    play_game();
    write_page();
    g_autofree char *page = read_file("page.html");
    assert_has(page, "default-src 'none'");
    assert_has(page, "Permission is hereby granted");
    assert_lacks(page, "<img");
    assert_lacks(page, "<script src");
    assert_lacks(page, "<link");
}

TEST(the_page_zooms_picks_frames_sorts_and_keeps_names_as_text) {
    play_game();
    write_page();
    check_in_chromium("checkGame");
}

TEST(the_page_of_a_trace_without_frames_shows_its_start_up) {
    play_begin("game.neap", "game");
    play_temporaries("load", 64, 500);
    play_end(TRACE_EXITED, 0);
    write_page();
    check_in_chromium("checkFrameless");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_is_one_file_and_holds_no_markup_from_the_program),
        cmocka_unit_test(the_page_zooms_picks_frames_sorts_and_keeps_names_as_text),
        cmocka_unit_test(the_page_of_a_trace_without_frames_shows_its_start_up),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
