// What a program sees of its own trace, on every platform. reports.c reads such traces.
#include "support/test.h"

#include <neap/trace.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    unsigned char bytes[1 << 16];
    size_t size, limit;
    bool reports;
} sink;

static sink taken;
static char blocks[64];

static bool take(const void *bytes, size_t size, void *user) {
    sink *to = user;
    if (to->reports)
        neap_trace_alloc("from the callback", blocks, 1);
    if (to->size + size <= sizeof to->bytes)
        memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
    return to->size <= to->limit;
}

// The buffer is at an odd address, and has the least size.
static neap_result start(size_t limit) {
    static char buffer[NEAP_TRACE_MIN_BUFFER + 1];
    memset(&taken, 0, sizeof taken);
    taken.limit = limit;
    return neap_trace_start_with(take, &taken, buffer + 1, NEAP_TRACE_MIN_BUFFER);
}

static bool was_written(const char *text) {
    for (size_t at = 0; at + strlen(text) <= taken.size && at + strlen(text) <= sizeof taken.bytes; at++)
        if (memcmp(taken.bytes + at, text, strlen(text)) == 0)
            return true;
    return false;
}

static void report_many(unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        neap_trace_alloc("many", blocks, 8);
        neap_trace_free("many", blocks);
    }
}

TEST(the_callback_gets_a_trace_and_nothing_from_outside_it) {
    neap_trace_marker("too early");
    assert_int_equal(start(SIZE_MAX), NEAP_OK);
    neap_trace_marker("in time");
    neap_trace_stop();
    size_t size = taken.size;
    neap_trace_marker("too late");
    neap_trace_stop();
    assert_int_equal(taken.size, size);
    assert_memory_equal(taken.bytes, "\x89NEAP\r\n\x1a\2\0\0\0", 12);
    assert_true(was_written("in time") && !was_written("too early"));
    assert_null(neap_trace_error());
}

TEST(far_more_than_the_buffer_holds_passes_through_it) {
    assert_int_equal(start(SIZE_MAX), NEAP_OK);
    report_many(100000);
    neap_trace_stop();
    assert_null(neap_trace_error());
    assert_in_range(taken.size, 100000 * 8, 100000 * 9);
}

TEST(a_failed_write_is_an_error_and_the_game_plays_on) {
    assert_int_equal(start(1000), NEAP_OK);
    report_many(100000);
    require(neap_trace_error());
    assert_string_equal(neap_trace_error(), "cannot write the trace: its callback returned false");
    neap_trace_end_frame();
    neap_trace_stop();
    assert_in_range(taken.size, 1000, 100000);
    assert_non_null(neap_trace_error());

    assert_int_equal(start(SIZE_MAX), NEAP_OK);
    assert_null(neap_trace_error());
    neap_trace_stop();
}

TEST(a_bad_start_names_its_cause) {
    assert_int_equal(neap_trace_start("no such folder/game.neap"), NEAP_BAD_ARGUMENT);
    require(neap_trace_error());
    assert_non_null(strstr(neap_trace_error(), "cannot create the trace no such folder/game.neap: "));
    assert_int_equal(neap_trace_start(NULL), NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(neap_trace_error(), "is NULL"));
    assert_int_equal(neap_trace_start_with(take, &taken, blocks, sizeof blocks), NEAP_BAD_ARGUMENT);
    assert_non_null(strstr(neap_trace_error(), "NEAP_TRACE_MIN_BUFFER"));
    report_many(1);
}

TEST(a_second_start_leaves_the_first_trace_alone) {
    assert_int_equal(start(SIZE_MAX), NEAP_OK);
    assert_int_equal(neap_trace_start("second.neap"), NEAP_BAD_ARGUMENT);
    neap_trace_marker("goes on");
    neap_trace_stop();
    assert_true(was_written("goes on"));
    assert_null(fopen("second.neap", "rb"));
}

TEST(what_the_callback_reports_is_left_out) {
    static char buffer[NEAP_TRACE_MIN_BUFFER];
    taken = (sink){.limit = SIZE_MAX, .reports = true};
    assert_int_equal(neap_trace_start_with(take, &taken, buffer, sizeof buffer), NEAP_OK);
    report_many(50000);
    neap_trace_stop();
    assert_null(neap_trace_error());
    assert_false(was_written("from the callback"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callback_gets_a_trace_and_nothing_from_outside_it),
        cmocka_unit_test(far_more_than_the_buffer_holds_passes_through_it),
        cmocka_unit_test(a_failed_write_is_an_error_and_the_game_plays_on),
        cmocka_unit_test(a_bad_start_names_its_cause),
        cmocka_unit_test(a_second_start_leaves_the_first_trace_alone),
        cmocka_unit_test(what_the_callback_reports_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
