// neap's own allocators report their blocks, plain and under every check.
#include "report/support/harness.h"

#include <neap/neap.h>

static unsigned checks;

#define TRACED(...) (&(neap_desc){.flags = NEAP_TRACED, .checks = checks, __VA_ARGS__})
#define assert_ok(result) assert_int_equal(result, NEAP_OK)

static int start(void **state) {
    (void)state;
    return neap_trace_start("t.neap") != NEAP_OK;
}

// As lines of "a SIZE ALIGN", "r BLOCK SIZE", "f BLOCK" and "e".
static void assert_events(const char *pattern, const char *expected) {
    neap_trace_stop();
    outcome run = NEAP("report", "t.neap", "--text", "-", "--allocator", pattern);
    assert_string_equal(g_strdelimit((char *)run.out, "\n", ';'), expected);
    json_t *report = REPORT("t.neap", "--allocator", pattern);
    assert_number(report, "mistakes.unmatched_frees", 0);
    assert_number(report, "mistakes.double_frees", 0);
    assert_number(report, "mistakes.missing_frees", 0);
}

TEST(an_arena_frees_at_a_rewind_a_reset_and_its_destroy) {
    neap_arena arena;
    assert_ok(neap_arena_init(&arena, TRACED(.size = 4096)));
    require(neap_arena_alloc(&arena, 10, 1));
    neap_mark mark = neap_arena_mark(&arena);
    require(neap_arena_resize(&arena, neap_arena_alloc(&arena, 20, 8), 20, 25, 8));
    neap_arena_rewind(&arena, mark);
    neap_trace_end_frame();
    neap_arena_reset(&arena);
    require(neap_arena_alloc(&arena, 30, 1));
    neap_arena_destroy(&arena);
    assert_events("arena", "a 10 16;a 20 16;r 1 25;f 1;e;f 0;a 30 16;f 2;");
}

TEST(a_heap_frees_singly_and_at_a_reset) {
    neap_heap heap;
    assert_ok(neap_heap_init(&heap, TRACED(.size = 1 << 20)));
    void *first = neap_heap_alloc(&heap, 10, 8), *second = neap_heap_alloc(&heap, 5000, 8);
    neap_heap_free(&heap, first);
    require(neap_heap_resize(&heap, second, 4000, 8));
    neap_heap_reset(&heap);
    neap_trace_end_frame();
    neap_heap_destroy(&heap);
    assert_events("heap", "a 10 16;a 5000 16;f 0;r 1 4000;f 1;e;");
}

TEST(rings_stacks_and_slots_report_theirs) {
    neap_ring ring;
    neap_double_stack stack;
    neap_slots slots;
    assert_ok(neap_ring_init(&ring, TRACED(.size = 4096)));
    assert_ok(neap_double_stack_init(&stack, TRACED(.size = 4096)));
    assert_ok(neap_slots_init(&slots, neap_layout_of(24, 8), 4, TRACED()));
    require(neap_ring_alloc(&ring, 1, 1) && neap_ring_alloc(&ring, 2, 1));
    neap_ring_release(&ring, neap_ring_ticket(&ring));
    require(neap_double_stack_alloc(&stack, NEAP_LOW, 3, 1) &&
            neap_double_stack_alloc(&stack, NEAP_HIGH, 4, 1));
    neap_double_stack_clear(&stack, NEAP_HIGH);
    require(neap_slots_remove(&slots, neap_slots_add(&slots)));
    neap_trace_end_frame();
    neap_ring_destroy(&ring);
    neap_double_stack_destroy(&stack);
    neap_slots_destroy(&slots);
    assert_events("*", "a 1 16;a 2 16;f 0;f 1;a 3 16;a 4 16;f 3;a 24 16;f 4;e;f 2;");
}

TEST(a_record_that_only_moves_is_no_allocation) {
    neap_records records;
    uint32_t first, second;
    assert_ok(neap_records_init(&records, TRACED(.size = 4096)));
    require(neap_records_add(&records, 10, 1, &first) && neap_records_add(&records, 20, 1, &second));
    require(neap_records_remove(&records, first));
    neap_records_compact(&records);
    require(neap_records_remove(&records, second));
    neap_trace_end_frame();
    neap_records_destroy(&records);
    assert_events("*", "a 10 16;a 20 16;f 0;f 1;e;");
}

TEST(ranges_with_one_name_keep_their_offsets_apart) {
    neap_ranges first, second;
    assert_ok(neap_ranges_init(&first, 1 << 20, 4, TRACED(.name = "gpu")));
    assert_ok(neap_ranges_init(&second, 1 << 20, 4, TRACED(.name = "gpu")));
    neap_range range = neap_ranges_alloc(&first, 100, 1);
    assert_int_equal(neap_ranges_alloc(&second, 200, 1).offset, range.offset);
    neap_ranges_destroy(&second);
    neap_trace_end_frame();
    require(neap_ranges_free(&first, range.handle));
    neap_ranges_destroy(&first);
    assert_events("gpu", "a 100 16;a 200 16;f 1;e;f 0;");
    assert_number(REPORT("t.neap"), "tree.0.bytes", 1 << 20);
}

TEST(a_name_stays_below_its_first_parent) {
    neap_arena level, child, copy;
    assert_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = 1 << 16}));
    assert_ok(neap_arena_init(&child,
                              TRACED(.name = "child", .size = 100, .parent = neap_arena_allocator(&level))));
    assert_ok(neap_arena_init(&copy, TRACED(.name = "child", .size = 4096)));
    require(neap_arena_alloc(&child, 1, 1) && neap_arena_alloc(&copy, 2, 1));
    neap_trace_end_frame();
    neap_arena_destroy(&copy);
    neap_arena_destroy(&child);
    neap_arena_destroy(&level);
    neap_trace_stop();
    assert_text(REPORT("t.neap"), "tree.0.parent", "level");
}

TEST(a_childs_memory_counts_once) {
    neap_arena level, child;
    assert_ok(neap_arena_init(&level, TRACED(.name = "level", .size = 1 << 16)));
    require(neap_arena_alloc(&level, 1, 1));
    assert_ok(neap_arena_init(&child,
                              TRACED(.name = "child", .size = 1000, .parent = neap_arena_allocator(&level))));
    require(neap_arena_alloc(&child, 2, 1));
    neap_trace_end_frame();
    neap_arena_destroy(&child);
    neap_arena_destroy(&level);
    assert_events("level", "a 1 16;a 1000 16;e;f 1;f 0;");
    assert_events("level,child", "a 1 16;a 2 16;e;f 1;f 0;");
    json_t *report = REPORT("t.neap");
    assert_true(json_is_null(at(report, "tree.0.parent")));
    assert_text(report, "tree.1.parent", "level");
    assert_number(report, "tree.1.bytes", 1000);
}

static __attribute__((noinline)) void make_labels(neap_frames *frames, uint64_t frame) {
    neap_frames_begin(frames, frame);
    for (unsigned worker = 0; worker < 2; worker++)
        require(neap_arena_alloc(neap_frames_arena(frames, frame, worker), 100, 1));
}

TEST(telemetry_ends_frames_and_gives_its_samples_and_the_tree) {
    neap_frames frames;
    neap_heap level;
    neap_pool bullets;
    neap_telemetry telemetry;
    assert_ok(neap_frames_init(&frames, 2, 2, 4096, TRACED(.name = "frame")));
    assert_ok(neap_heap_init(&level, &(neap_desc){.name = "level", .size = 1 << 20}));
    assert_ok(neap_pool_init(&bullets, neap_layout_of(32, 8), 3,
                             &(neap_desc){.name = "bullets", .parent = neap_heap_allocator(&level)}));
    assert_ok(neap_telemetry_init(&telemetry, 4, 1, NULL));
    assert_ok(neap_telemetry_watch(&telemetry, neap_pool_probe(&bullets)));
    for (uint64_t frame = 0; frame < 6; frame++) {
        make_labels(&frames, frame);
        assert_int_equal(neap_pool_alloc(&bullets) != NULL, frame < 3);
        neap_telemetry_end_frame(&telemetry);
        if (frame >= 2)
            neap_trace_end_frame();
    }
    neap_trace_stop();
    neap_telemetry_destroy(&telemetry);
    neap_pool_destroy(&bullets);
    neap_heap_destroy(&level);
    neap_frames_destroy(&frames);

    json_t *report = REPORT("t.neap", "--allocator", "frame", "--skip", "1");
    assert_number(report, "played_frames", 6);
    assert_number(report, "summary.bytes.total", 5 * 200);
    assert_text(report, "sites.0.function", "make_labels");
    assert_number(report, "allocators.0.refusals", 3);
    assert_text(report, "tree.0.parent", "frame");
    assert_number(report, "tree.1.bytes", 4 * 4096);
    assert_text(report, "tree.3.name", "bullets");
    assert_text(report, "tree.3.parent", "level");
}

static void keep_message(const neap_misuse *misuse, void *message) {
    *(char **)message = g_strdup(misuse->message);
}

static __attribute__((noinline)) void leak_textures(neap_heap *heap) {
    for (volatile size_t size = 1000; size <= 3000; size += 1000)
        require(neap_heap_alloc(heap, size, 8));
}

TEST(the_check_of_leaks_lists_sizes_and_call_sites) {
    neap_trace_stop();
    g_autofree char *message = NULL;
    neap_heap heap;
    assert_ok(neap_heap_init(&heap, &(neap_desc){.size = 1 << 20,
                                                 .checks = NEAP_CHECK_LEAKS | checks,
                                                 .on_misuse = keep_message,
                                                 .user = &message}));
    require(neap_heap_alloc(&heap, 48, 8));
    leak_textures(&heap);
    neap_heap_free(&heap, neap_heap_alloc(&heap, 99, 8));
    neap_heap_destroy(&heap);
    require(message);
    assert_has(message, "4 still live at destroy");
    assert_has(message, "\n      1 block of 48 bytes, from ");
    assert_lacks(message, " 99 bytes");

    g_autoptr(GRegex) line =
        g_regex_new("\n +3 blocks of 1000 to 3000 bytes, from [^ ]+(( 0x[0-9a-f]+)+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    require(g_regex_match(line, message, 0, &match));
    g_autofree char *offsets = g_match_info_fetch(match, 1), *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *command = g_strdup_printf("addr2line -Cfipe '%s'%s", self, offsets);
    assert_has(shell(command).out, "leak_textures");
}

TEST(a_table_refuses_the_flag) {
    neap_table table;
    const char *why = NULL;
    assert_int_equal(neap_table_init(&table, &(neap_layout){4, 4}, 1, 8, TRACED(.why = &why)),
                     NEAP_BAD_ARGUMENT);
    assert_has(why, "NEAP_TRACED");
    neap_trace_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_arena_frees_at_a_rewind_a_reset_and_its_destroy, start),
        cmocka_unit_test_setup(a_heap_frees_singly_and_at_a_reset, start),
        cmocka_unit_test_setup(rings_stacks_and_slots_report_theirs, start),
        cmocka_unit_test_setup(a_record_that_only_moves_is_no_allocation, start),
        cmocka_unit_test_setup(ranges_with_one_name_keep_their_offsets_apart, start),
        cmocka_unit_test_setup(a_name_stays_below_its_first_parent, start),
        cmocka_unit_test_setup(a_childs_memory_counts_once, start),
        cmocka_unit_test_setup(telemetry_ends_frames_and_gives_its_samples_and_the_tree, start),
        cmocka_unit_test_setup(the_check_of_leaks_lists_sizes_and_call_sites, start),
        cmocka_unit_test_setup(a_table_refuses_the_flag, start),
    };
    (void)cmocka_run_group_tests_name("plain", tests, enter_scratch, leave_scratch);
    checks = NEAP_CHECK_ALL;
    return cmocka_run_group_tests_name("checked", tests, enter_scratch, leave_scratch);
}
