// Writes the pages of imagined games, and has the scripts beside this file use them in Chromium.
#include "../support/harness.h"
#include "../support/play.h"

#include <string.h>

#define MARKUP "</script><img src=x onerror=\"document.title='run'\"><!--"
#define LONG_NAME                                                                                            \
    "engine::render::Batcher::collect_the_sprites_of_every_visible_layer_in_the_order_of_their_depth"

static void write_page(const char *trace, const char *page) {
    outcome run = NEAP("report", trace, "--skip=1", "--html", page);
    if (strstr(run.err, "run tools/fetch-chart")) {
        print_message("This build has no chart libraries: run tools/fetch-chart.\n");
        skip();
    }
    assert_int_equal(run.status, 0);
}

// 1,001 frames. Frame 20 is the slowest, 500 allocates the most, and 600 loads a second level.
static void play_game(void) {
    play_begin("game.neap", MARKUP);
    play_temporaries("load < main", 64, 500);
    uint64_t level = play_alloc("read_map < load < main", 1 << 20), log = play_alloc("open_log < main", 1024);
    for (unsigned frame = 0; frame <= 1000; frame++) {
        play_temporaries("xmalloc at line 3 < sort_sprites at line 42 < draw < main", 24, 10);
        play_temporaries(LONG_NAME " at line 420 < draw < main", 32, 3);
        play_temporaries(MARKUP, 4096, 2);
        play_temporaries("explode < update < main", 8, frame == 500 ? 77 : 0);
        play_temporaries("libGL.so!0x10 < present < main", 8, 1);
        play_alloc("remember < update < main", 1024);
        if (frame == 600) {
            uint64_t next = play_alloc("read_map < reload < update < main", 2 << 20);
            play_free(level);
            play_resize("write_log < main", log, 3072);
            level = next;
        }
        trace_sample sample = {MARKUP,
                               .used = 256,
                               .capacity = 1024,
                               .peak = 512,
                               .wanted = 3072,
                               .overflows = frame == 9,
                               .overflow_peak = 2048};
        trace_faults faults = {TRACE_FAULT_TOUCH, play_stack("clear at line 9"), play_stack(MARKUP), frame};
        play_frame_of((trace_frame){.ns = frame == 20 ? 2 * FRAME_NS : FRAME_NS,
                                    .page_faults = frame,
                                    .samples = &sample,
                                    .sample_count = 1,
                                    .resident_bytes = 64 << 20,
                                    .cpu_ns = frame == 30 ? 9000000 : 4000000,
                                    .faults = &faults,
                                    .fault_count = frame > 0});
    }
    play_free(level);
    play_end(TRACE_EXITED, 0);
    write_page("game.neap", "game.html");
}

static void play_frameless(void) {
    play_begin("frameless.neap", "game");
    play_temporaries("load", 64, 500);
    play_end(TRACE_EXITED, 0);
    write_page("frameless.neap", "frameless.html");
}

#define BOLD "<b>pool*</b>"

// Two allocators report their blocks, and one lies in the other. Frames 10 and 30 have markers.
static void play_engine(void) {
    play_begin("engine.neap", "engine");
    play_report("", (neap_report){REPORT_PARENT, .name = "circle", .parent = "circle", .size = 64});
    play_report("", (neap_report){REPORT_PARENT, .name = BOLD, .parent = "level", .size = 4096});
    play_report("", (neap_report){REPORT_PARENT, .name = "level", .parent = "malloc", .size = 1 << 20});
    for (uint64_t frame = 0; frame < 50; frame++) {
        if (frame == 10 || frame == 30)
            play_report("", (neap_report){REPORT_MARKER, .name = frame == 10 ? "<img src=x>" : "level 2"});
        play_temporaries("draw", 24, 10);
        play_temporaries("parse < load_level", 24, frame == 30 ? 200 : 0);
        play_report("spawn",
                    (neap_report){REPORT_ALLOC, .name = BOLD, .block = 0x1000 + 64 * frame, .size = 64});
        if (frame == 30)
            play_report("read_map",
                        (neap_report){REPORT_ALLOC, .name = "level", .block = 0x9000, .size = 2048});
        trace_sample sample = {BOLD, .unit = NEAP_ITEMS, .used = frame + 1, .capacity = 64,
                               .peak = frame + 1};
        play_frame_of((trace_frame){.ns = FRAME_NS, .samples = &sample, .sample_count = 1});
    }
    play_end(TRACE_EXITED, 0);
    write_page("engine.neap", "engine.html");
    assert_int_equal(NEAP("report", "engine.neap", "--allocator=lev*", "--html", "level.html").status, 0);
}

// So many rows that the page's history has two frames to a span.
static void play_long_game(void) {
    play_begin("long.neap", "game");
    for (unsigned frame = 0; frame <= 5100; frame++) {
        for (unsigned i = 0; i < 100; i++)
            play_temporaries((char[]){'f', (char)('0' + i / 10), (char)('0' + i % 10), 0}, 8, 1);
        play_frame();
    }
    play_end(TRACE_KILLED, 9);
    write_page("long.neap", "long.html");
}

TEST(the_page_works_with_keys_mouse_and_fingers) {
    play_game();
    play_engine();
    play_frameless();
    play_long_game();
    outcome run = run_program((const char *const[]){TEST_FOLDER "/browser/run", NULL});
    (void)fputs(run.out, stdout);
    (void)fputs(run.err, stderr);
    if (run.status == 77)
        skip();
    assert_int_equal(run.status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_works_with_keys_mouse_and_fingers)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
