// No thread waits for another, and no thread's calls go unseen.
#include "support/recording.h"

TEST(the_game_plays_on_while_threads_are_stopped_in_heap_calls) {
    const recording *run = record("\"$P/stops\" collector");
    assert_exited(run, 0);
    assert_int_equal(run->info->ending, TRACE_EXITED);
    assert_int_equal(run->frame_count, 4);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 2), 4 * 70000);
}

TEST(calls_are_seen_after_a_longjmp_out_of_the_allocator) {
    assert_string_equal(calls_in(record("\"$P/stops\" jumps_out"), 1), "+3 -3 +4 -4 ");
}

TEST(more_threads_than_lanes_lose_no_call) {
    const recording *run = record("\"$P/stops\" many_threads");
    assert_exited(run, 0);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 5), 600 * 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_game_plays_on_while_threads_are_stopped_in_heap_calls),
        cmocka_unit_test(calls_are_seen_after_a_longjmp_out_of_the_allocator),
        cmocka_unit_test(more_threads_than_lanes_lose_no_call),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
