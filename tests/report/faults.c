// Where page faults happen, resident size, and which time counts as the heap's.
#include "support/harness.h"
#include "support/play.h"

#define MS UINT64_C(1000000)

// The busiest site by far, "innocent", touches no fresh page.
static void play_faulting_game(bool has_kernel_events) {
    play_begin("game.neap", "game");
    play_has_kernel_events = has_kernel_events;
    play_alloc("new_image at line 3", 1 << 20);
    uint32_t image = play_stack("new_image at line 3");
    for (unsigned frame = 0; frame < 10; frame++) {
        play_temporaries("innocent", 1 << 24, 5);
        const trace_faults faults[] = {
            {TRACE_FAULT_TOUCH, play_stack("libc.so!memset < clear at line 9 < draw"), image, 100},
            {TRACE_FAULT_TOUCH, play_stack("libc.so!memcpy < clear at line 9"), image, 200},
            {TRACE_FAULT_IN_HEAP, image, 0, 30},
            {TRACE_FAULT_TOUCH, play_stack("read_map at line 5"), 0, 50},
            {TRACE_FAULT_LOST, 0, 0, 7}};
        unsigned count = frame == 0 || frame == 6 ? 5 : frame == 3 ? 1 : 0;
        play_frame_of((trace_frame){.ns = FRAME_NS,
                                    .page_faults = count == 5 ? 400 : count * 100,
                                    .faults = faults,
                                    .fault_count = has_kernel_events ? count : 0});
    }
    play_end(TRACE_EXITED, 0);
}

TEST(faults_are_summed_by_the_code_that_touched_and_the_site_of_the_block) {
    play_faulting_game(true);
    json_t *report = REPORT("game.neap"), *faults = at(report, "faults");
    static const struct {
        const char *kind;
        int count;
    } expected[] = {{"touch", 400}, {"touch", 50}, {"allocator", 30}, {"system_call", 13}, {"lost", 7}};
    assert_int_equal(json_array_size(faults), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_text(json_array_get(faults, i), "kind", expected[i].kind);
        assert_number(json_array_get(faults, i), "count", expected[i].count);
    }
    assert_number(faults, "0.frames", 2);
    assert_text(faults, "0.at.function", "clear");
    assert_text(faults, "0.block.function", "new_image");
    assert_text(json_array_get(at(report, "sites"), (size_t)json_integer_value(at(faults, "0.site"))),
                "function", "new_image");
    assert_true(json_is_null(at(faults, "1.block")) && json_is_null(at(faults, "1.site")));
    assert_true(json_is_null(at(faults, "3.at")));
    assert_number(report, "frames.6.faults.0.1", 300);
    assert_number(report, "frames.6.faults.2.0", 2);
    assert_null(json_object_get(at(report, "frames.5"), "faults"));
    assert_has(NEAP("report", "game.neap").out, "400  clear  game.c:9, in blocks from new_image  game.c:3\n");
}

TEST(check_lists_the_places_of_faults_and_no_innocent_site) {
    play_faulting_game(true);
    outcome run = NEAP("check", "game.neap", "--max-faults=100");
    assert_int_equal(run.status, 1);
    assert_has(run.out, "      frame 6: 400\n"
                        "               300  clear  game.c:9, in blocks from new_image  game.c:3\n"
                        "                50  read_map  game.c:5, outside the heap's blocks\n"
                        "                30  inside the allocator, for new_image  game.c:3\n");
    assert_lacks(run.out, "innocent");
}

TEST(a_nameless_driver_is_one_place_and_a_nameless_block_has_its_caller) {
    play_begin("game.neap", "game");
    play_alloc("0x40 < load_sprites", 1 << 20);
    uint32_t sprites = play_stack("0x40 < load_sprites");
    play_frame();
    const trace_faults faults[] = {{TRACE_FAULT_TOUCH, play_stack("libGL.so!0x10"), sprites, 1},
                                   {TRACE_FAULT_TOUCH, play_stack("libGL.so!0x20"), sprites, 2},
                                   {TRACE_FAULT_TOUCH, play_stack("0x80"), 0, 1}};
    play_frame_of((trace_frame){.ns = FRAME_NS, .page_faults = 4, .faults = faults, .fault_count = 3});
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "game.neap").out,
               " 3  libGL.so  (graphics driver), in blocks from game+0x40  under load_sprites\n"
               "        1  game+0x80, outside the heap's blocks\n");
}

TEST(a_trace_without_kernel_events_says_that_it_cannot_know) {
    play_faulting_game(false);
    outcome run = NEAP("check", "game.neap", "--max-faults=100");
    assert_int_equal(run.status, 1);
    assert_has(run.out, "      frame 6: 400\n      This trace does not say where they happen.");
    assert_lacks(run.out, "innocent");
    assert_has(NEAP("report", "game.neap", "--top=3").out, "does not say where");
    json_t *report = REPORT("game.neap");
    const char *unknown[] = {
        "faults",          "summary.cpu_ns",          "summary.resident_bytes",
        "frames.1.cpu_ns", "frames.1.resident_bytes", "frames.1.frame_thread_allocator_ns"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_true(json_is_null(at(report, unknown[i])));
}

TEST(the_heaps_share_is_of_the_frame_threads_cpu_time) {
    play_begin("game.neap", "game");
    for (unsigned frame = 0; frame < 10; frame++) {
        play_call = (trace_call){.thread = 1, .ns = MS};
        play_temporaries("stream", 8, 3);
        play_call = (trace_call){.thread = 2, .ns = MS / 4};
        play_temporaries("tick", 8, 1);
        play_frame_of((trace_frame){
            .ns = FRAME_NS, .cpu_ns = 2 * MS, .thread = 2, .resident_bytes = frame < 7 ? 0 : frame << 20});
    }
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "game.neap").out, "25% of the frame thread's CPU time");
    json_t *report = REPORT("game.neap");
    assert_number(report, "frames.4.frame_thread_allocator_ns", MS / 2);
    assert_number(report, "summary.cpu_ns.median", 2 * MS);
    assert_number(report, "summary.resident_bytes.median", 8 << 20);
    assert_number(report, "summary.resident_bytes.worst_frame", 9);
}

TEST(a_slow_frame_names_the_code_that_faulted_or_says_that_its_thread_did_not_run) {
    play_begin("game.neap", "game");
    trace_faults touched = {TRACE_FAULT_TOUCH, play_stack("clear"), 0, 5000};
    for (unsigned frame = 0; frame < 10; frame++)
        play_frame_of((trace_frame){.ns = FRAME_NS, .cpu_ns = 2 * MS});
    play_frame_of((trace_frame){.ns = FRAME_NS + 9 * MS,
                                .cpu_ns = 11 * MS,
                                .page_faults = 5000,
                                .faults = &touched,
                                .fault_count = 1});
    play_frame_of((trace_frame){.ns = FRAME_NS + 8 * MS, .cpu_ns = 3 * MS});
    play_frame_of((trace_frame){.ns = FRAME_NS + 7 * MS, .cpu_ns = 9 * MS});
    play_end(TRACE_EXITED, 0);
    json_t *slowest = at(REPORT("game.neap"), "slowest");
    assert_has(text_at(slowest, "0.explanation"), "of its extra 9 ms, most at clear.");
    assert_text(slowest, "1.explanation", "Its thread waited or was preempted for 7 ms of its extra 8 ms.");
    assert_has(text_at(slowest, "2.explanation"), "Neither");
}

TEST(where_threads_take_turns_to_end_frames_the_share_is_of_the_frame_time) {
    play_begin("game.neap", "game");
    play_call.ns = MS;
    for (unsigned frame = 0; frame < 10; frame++) {
        play_temporaries("tick", 8, 4);
        play_frame_of((trace_frame){.ns = FRAME_NS, .cpu_ns = frame % 4 ? 0 : 9 * MS});
    }
    play_end(TRACE_EXITED, 0);
    assert_has(NEAP("report", "game.neap").out, "50% of the frame time");
}

// Each of frames 1 to 4 has one call of 8 ms.
static void play_long_calls(bool has_kernel_events) {
    play_begin("game.neap", "game");
    play_has_kernel_events = has_kernel_events;
    uint64_t nodes[100];
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = play_alloc("load", 100000);
    play_frame();
    play_call.ns = 8 * MS;
    play_alloc("descheduled", 24);
    play_frame();
    uint64_t large = play_alloc("clear_large", 7 * MS);
    play_frame();
    play_free(large);
    play_frame();
    for (size_t i = 0; i < COUNT_OF(nodes); i++) { // the last free gives them all back to the system
        play_call.ns = i == COUNT_OF(nodes) - 1 ? 8 * MS : 0;
        play_free(nodes[i]);
    }
    play_frame();
    play_end(TRACE_EXITED, 0);
}

TEST(without_kernel_events_only_a_call_that_its_memory_cannot_explain_is_left_out) {
    play_long_calls(false);
    json_t *report = REPORT("game.neap");
    assert_number(report, "summary.stalled_ns", 8 * MS);
    assert_number(report, "frames.1.allocator_ns", 0);
    assert_number(report, "summary.allocator_ns.total", 3 * 8 * MS);
    assert_number(site_in(report, "descheduled"), "allocator_ns", 0);
    assert_has(NEAP("report", "game.neap").out, "Left out: 8 ms in 1 heap call");
}

TEST(memory_that_was_freed_long_ago_explains_no_call) {
    play_begin("game.neap", "game");
    play_has_kernel_events = false;
    play_temporaries("load", 1 << 28, 1);
    for (unsigned frame = 0; frame < 10; frame++)
        play_frame();
    play_call.ns = 8 * MS;
    play_alloc("descheduled", 24);
    play_frame();
    play_end(TRACE_EXITED, 0);
    assert_number(REPORT("game.neap"), "summary.stalled_ns", 8 * MS);
}

TEST(with_kernel_events_every_long_call_is_the_allocators) {
    play_long_calls(true);
    assert_number(REPORT("game.neap"), "summary.allocator_ns.total", 4 * 8 * MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_summed_by_the_code_that_touched_and_the_site_of_the_block),
        cmocka_unit_test(check_lists_the_places_of_faults_and_no_innocent_site),
        cmocka_unit_test(a_nameless_driver_is_one_place_and_a_nameless_block_has_its_caller),
        cmocka_unit_test(a_trace_without_kernel_events_says_that_it_cannot_know),
        cmocka_unit_test(the_heaps_share_is_of_the_frame_threads_cpu_time),
        cmocka_unit_test(a_slow_frame_names_the_code_that_faulted_or_says_that_its_thread_did_not_run),
        cmocka_unit_test(where_threads_take_turns_to_end_frames_the_share_is_of_the_frame_time),
        cmocka_unit_test(without_kernel_events_only_a_call_that_its_memory_cannot_explain_is_left_out),
        cmocka_unit_test(memory_that_was_freed_long_ago_explains_no_call),
        cmocka_unit_test(with_kernel_events_every_long_call_is_the_allocators),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
