// Each heap call is in the trace once, with its size, its thread and its stack.
#include "programs/graphics.h"
#include "support/recording.h"

#include <inttypes.h>

static const char every_operator[] = "+1 -1 +2 -2 +3 -3 +4@64 -4 +5@64 -5 +6@64 -6 "
                                     "+7 -7 +8 -8 +9 -9 +10@64 -10 +11@64 -11 +12@64 -12 ";

static trace_module module_at(const recording *run, trace_stack stack, uint32_t place) {
    require(place < stack.depth && stack.places[place].module != TRACE_NO_MODULE);
    return trace_get_module(run->reader, stack.places[place].module);
}

TEST(the_malloc_family_is_logged_exactly) {
    const recording *run = record("\"$P/calls\" family");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), "+1 +6 +7 +128@64 +9@32 +10@4096 +11@4096 +12 +13@256 "
                                          "1>1000000 6>15 -7 -1000000 -15 -128 -9 -10 -11 -12 -13 ");
    assert_string_equal(calls_in(run, 2), "+14 -14 ");
    assert_int_equal(run->info->ending, TRACE_EXITED);
    assert_string_equal(run->info->command[1], "family");
    assert_string_equal(trace_get_module(run->reader, 0).path, program_path("calls"));
}

TEST(a_failed_call_keeps_its_errno_and_leaves_no_event) {
    const recording *run = record("\"$P/calls\" failures");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), "+1 -1 +2 -2 ");
}

TEST(blocks_that_were_made_or_freed_unseen_do_no_harm) {
    const recording *run = record("\"$P/calls\" unseen");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), "+200 -200 +300 -300 +300 -300 ");
}

TEST(an_allocation_before_main_is_logged_with_its_stack) {
    const recording *run = record("\"$P/calls\" family");
    assert_int_equal(count_calls(run, TRACE_ALLOC, EARLY_BYTES), 1);
    assert_contains(module_at(run, stack_of(run, EARLY_BYTES), 0).path, "graphics.so");
}

TEST(so_is_one_inside_dlsym) {
    const recording *run = record("\"$P/loader\" allocates_in_dlsym");
    assert_exited(run, 0);
    const trace_event *largest = &run->calls[0].event;
    for (size_t i = 0; i < run->call_count; i++)
        largest = run->calls[i].event.size > largest->size ? &run->calls[i].event : largest;
    assert_in_range(largest->size, LONG_NAME, 3 * LONG_NAME);
    trace_stack stack = trace_get_stack(run->reader, largest->stack);
    assert_string_equal(module_at(run, stack, stack.depth - 1).path, program_path("loader"));
}

TEST(every_operator_is_logged_once_and_logging_goes_on_after_bad_alloc) {
    const recording *run = record("\"$P/operators\"");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), every_operator);
    assert_string_equal(calls_in(run, 2), "+13 -13 ");
    assert_int_equal(stack_of(run, 12).places[0].module, 0);
}

TEST(the_programs_own_allocator_still_serves) {
    const recording *run = record("\"$P/operators-own\"");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), every_operator);
}

TEST(operators_work_in_a_cxx_plugin_of_a_c_program) {
    const recording *run = record("\"$P/loader\" cxx_plugin");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), every_operator);
    assert_string_equal(calls_in(run, 2), "+13 -13 ");
}

TEST(a_program_that_links_the_heap_counter_is_counted_once_by_both) {
    const recording *run = record("\"$P/telemetry\" wt");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 2), "+1 -1 +2 -2 +3 -3 ");
}

TEST(blocks_that_pass_between_threads_keep_their_order) {
    enum { BLOCKS = 4 * 30000 + 1 };
    const recording *run = record("\"$P/calls\" threads");
    assert_exited(run, 0);
    uint64_t *sizes = g_new0(uint64_t, run->call_count);
    size_t grown = 0, freed = 0;
    uint32_t last_thread = 0;
    for (size_t i = 0; i < run->call_count; i++) {
        const trace_event *event = &run->calls[i].event;
        grown += event->kind == TRACE_RESIZE && sizes[event->block] == 1 && event->size == 500;
        freed += event->kind == TRACE_FREE && sizes[event->block] == 500;
        sizes[event->block] = event->size;
        last_thread = MAX(last_thread, event->thread);
    }
    g_free(sizes);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 1), BLOCKS);
    assert_int_equal(grown, BLOCKS);
    assert_int_equal(freed, BLOCKS);
    assert_int_equal(last_thread, 4);
}

static void assert_stacks_as_printed(const char *arguments) {
    const recording *run = record(arguments);
    assert_exited(run, 0);
    assert_true(count_calls(run, TRACE_ALLOC, 4242) >= 4);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < run->call_count; i++) {
        if (run->calls[i].event.size != 4242)
            continue;
        trace_stack stack = trace_get_stack(run->reader, run->calls[i].event.stack);
        for (uint32_t place = 1; place < stack.depth; place++)
            g_string_append_printf(text, " %" PRIx64, stack.places[place].offset);
        g_string_append_c(text, '\n');
    }
    assert_string_equal(text->str, run->out);
}

TEST(stacks_are_those_that_backtrace_finds) {
    assert_stacks_as_printed("\"$P/stacks\" shapes");
    assert_stacks_as_printed("\"$P/stacks-with-rbp\" shapes");
    assert_stacks_as_printed("\"$P/stacks\" random_shapes");
    assert_stacks_as_printed("\"$P/stacks-with-rbp\" random_shapes");
}

TEST(a_calls_duration_is_in_nanoseconds) {
    const recording *run = record("\"$P/slow\"");
    require(run->frame_count == 2);
    assert_string_equal(calls_in(run, 1), "+50 ");
    const recorded_call *call = run->calls;
    while (call->frame != 1)
        call++;
    assert_in_range(call->event.ns, 45000000, run->frames[1].ns + run->frames[1].ns / 10);
}

TEST(a_wrong_unwind_table_on_a_fiber_only_ends_the_stack) {
#ifndef __x86_64__
    only_if(false); // the general unwinder trusts the tables
#endif
    const recording *run = record("\"$P/stacks\" fiber");
    assert_exited(run, 0);
    assert_int_equal(stack_of(run, 4242).depth, 2);
}

TEST(stacks_name_the_module_that_was_loaded_at_the_time) {
    const recording *run = record("\"$P/loader\" reloads");
    assert_exited(run, 0);
    for (unsigned i = 0; i < 4; i++) {
        trace_stack stack = stack_of(run, 1000 + i);
        assert_string_equal(module_at(run, stack, 0).path,
                            i % 2 ? program_path("plugin-large.so") : program_path("plugin-small.so"));
        assert_string_equal(module_at(run, stack, 1).path, program_path("loader"));
        assert_int_equal(stack.places[0].module, stack_of(run, 1000 + i % 2).places[0].module);
    }
}

TEST(a_module_has_the_build_id_that_readelf_shows) {
    const recording *run = run_line("\"$NEAP\" record -o t.neap \"$P/calls\" family && "
                                    "readelf -n \"$P/calls\" \"$P/graphics.so\"");
    const char *ids[] = {trace_get_module(run->reader, 0).build_id,
                         module_at(run, stack_of(run, EARLY_BYTES), 0).build_id};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_int_equal(strlen(ids[i]), 40);
        assert_contains(run->out, ids[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_malloc_family_is_logged_exactly),
        cmocka_unit_test(a_failed_call_keeps_its_errno_and_leaves_no_event),
        cmocka_unit_test(blocks_that_were_made_or_freed_unseen_do_no_harm),
        cmocka_unit_test(an_allocation_before_main_is_logged_with_its_stack),
        cmocka_unit_test(so_is_one_inside_dlsym),
        cmocka_unit_test(every_operator_is_logged_once_and_logging_goes_on_after_bad_alloc),
        cmocka_unit_test(the_programs_own_allocator_still_serves),
        cmocka_unit_test(operators_work_in_a_cxx_plugin_of_a_c_program),
        cmocka_unit_test(a_program_that_links_the_heap_counter_is_counted_once_by_both),
        cmocka_unit_test(blocks_that_pass_between_threads_keep_their_order),
        cmocka_unit_test(stacks_are_those_that_backtrace_finds),
        cmocka_unit_test(a_calls_duration_is_in_nanoseconds),
        cmocka_unit_test(a_wrong_unwind_table_on_a_fiber_only_ends_the_stack),
        cmocka_unit_test(stacks_name_the_module_that_was_loaded_at_the_time),
        cmocka_unit_test(a_module_has_the_build_id_that_readelf_shows),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
