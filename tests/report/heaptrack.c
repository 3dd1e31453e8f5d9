// The peak and the leaks of programs/leaky.cpp, against what heaptrack finds.
#include "support/harness.h"

#include <stdlib.h>

// heaptrack_print rounds its totals, so this adds up its figures for each stack.
static json_int_t heaptracks_total(const char *cost) {
    g_autofree char *line = g_strdup_printf(
        "heaptrack_print --disable-builtin-suppressions --merge-backtraces=0 --flamegraph-cost-type=%s "
        "-F stacks heap.* >/dev/null && awk '{ sum += $NF } END { printf \"%%d\", sum }' stacks",
        cost);
    outcome run = shell(line);
    assert_int_equal(run.status, 0);
    return strtoll(run.out, NULL, 10);
}

TEST(the_peak_and_the_leaked_bytes_equal_heaptracks) {
    g_autofree char *heaptrack = g_find_program_in_path("heaptrack");
    if (!heaptrack) {
        print_message("heaptrack is not installed.\n");
        skip();
    }
    g_unsetenv("DISPLAY"); // for its viewer, which it opens if that is installed
    g_unsetenv("WAYLAND_DISPLAY");
    assert_int_equal(run_program((const char *const[]){heaptrack, "-o", "heap", LEAKY, NULL}).status, 0);
    json_int_t peak = heaptracks_total("peak"), leaked = heaptracks_total("leaked");
    assert_in_range(leaked, 1 << 20, peak - 1);

    assert_int_equal(NEAP("record", "-o", "leaky.neap", "--", LEAKY).status, 0);
    json_t *report = REPORT("leaky.neap");
    assert_number(report, "live.run_peak.bytes", peak);
    assert_number(report, "live.never_freed.bytes", leaked);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_peak_and_the_leaked_bytes_equal_heaptracks)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
