// The HTML report as a file. browser/ has the tests that open it.
#include "support/harness.h"
#include "support/play.h"

#include <string.h>

#define MARKUP "</script><img src=x onerror=\"document.title='run'\"><!--"

// Returns the page, which the caller frees.
static char *write_page(void) {
    outcome run = NEAP("report", "game.neap", "--skip=1", "--ignore=mix", "--html", "page.html");
    if (strstr(run.err, "run tools/fetch-chart")) {
        assert_int_equal(run.status, 2);
        assert_false(g_file_test("page.html", G_FILE_TEST_EXISTS));
        print_message("This build has no chart libraries: run tools/fetch-chart.\n");
        skip();
    }
    assert_int_equal(run.status, 0);
    return read_file("page.html");
}

static json_t *data_of_page(void) {
    return json_of(shell("sed -n 's|.*id=\"data\">\\([^<]*\\).*|\\1|p' page.html | base64 -d | gzip -d"));
}

static json_int_t sum_of(json_t *column) {
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(column); i++)
        sum += json_integer_value(json_array_get(column, i));
    return sum;
}

TEST(the_page_is_one_file_that_holds_the_report_and_no_markup_from_the_program) {
    play_begin("game.neap", MARKUP);
    for (unsigned frame = 0; frame < 3; frame++) {
        play_temporaries(MARKUP, 64, 5);
        play_alloc("mix", 8);
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
    g_autofree char *page = write_page();
    assert_has(page, "default-src 'none'");
    assert_has(page, "Permission is hereby granted");
    assert_has(page, "Mike Bostock");
    assert_has(page, "Apache License");
    assert_lacks(page, "<img");
    assert_lacks(page, "<script src");
    assert_lacks(page, "<link");

    json_auto_t *data = json_incref(data_of_page());
    assert_true(json_equal(at(data, "report"), REPORT("game.neap", "--skip=1", "--ignore=mix")));
    assert_int_equal(sum_of(at(data, "history.allocs")), 15);
}

TEST(a_long_trace_joins_frames_into_spans_and_loses_no_block) {
    enum { FRAMES = 5200, STACKS = 50 };
    uint64_t blocks[STACKS] = {0};
    play_begin("game.neap", "game");
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        for (unsigned i = 0; i < STACKS; i++) { // two rows: a block is made, and the last frame's is freed
            char name[] = {'f', (char)('0' + i / 10), (char)('0' + i % 10), 0};
            if (frame > 0)
                play_free(blocks[i]);
            blocks[i] = play_alloc(name, 10);
        }
        play_frame();
    }
    play_end(TRACE_EXITED, 0);
    g_free(write_page());
    json_t *history = at(data_of_page(), "history");
    assert_number(history, "span", 2);
    assert_int_equal(json_array_size(at(history, "ages")), STACKS * (1 + FRAMES)); // of frames 0, 1, 3, 5...
    assert_int_equal(sum_of(at(history, "frame_steps")), FRAMES - 1);
    assert_int_equal(sum_of(at(history, "allocs")), FRAMES * STACKS);
    assert_int_equal(sum_of(at(history, "blocks")), STACKS);
    assert_int_equal(sum_of(at(history, "kept")), 10 * STACKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_is_one_file_that_holds_the_report_and_no_markup_from_the_program),
        cmocka_unit_test(a_long_trace_joins_frames_into_spans_and_loses_no_block),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
