// An allocator is seen however it is linked, or the trace says that it is not.
#include "support/recording.h"

static void assert_seen(const char *arguments, const char *calls) {
    const recording *run = record(arguments);
    assert_exited(run, 0);
    assert_string_equal(gaps_of(run), "");
    assert_string_equal(calls_in(run, 1), calls);
}

static void need_file(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        skip();
}

#define EVERY_OPERATOR                                                                                       \
    "+1 -1 +2 -2 +3 -3 +4@64 -4 +5@64 -5 +6@64 -6 +7 -7 +8 -8 +9 -9 +10@64 -10 +11@64 -11 +12@64 -12 "

TEST(one_in_the_executable_is_seen) {
    assert_seen("\"$P/heap-linked\"", "+40 -40 ");
    assert_seen("\"$P/heap-renamed\"", "+40 -40 ");
    assert_exited(run_line("strip -o stripped \"$P/heap-linked\""), 0);
    assert_seen("./stripped", "+40 -40 ");
}

TEST(so_is_one_that_a_library_calls_directly) {
    assert_seen("sh -c 'LD_PRELOAD=$LD_PRELOAD:$P/heap-hidden.so \"$P/script\"'", "+40 -40 ");
    assert_seen("sh -c 'LD_PRELOAD=$LD_PRELOAD:$P/heap-symbolic.so \"$P/script\"'", "+40 -40 ");
}

TEST(a_patched_one_keeps_every_register) {
    const recording *run = record("\"$P/registers\"");
    assert_exited(run, 0);
    assert_int_equal(count_calls(run, TRACE_ALLOC, 4242), 1);
}

TEST(one_that_cannot_be_watched_is_named) {
    const recording *run = record("\"$P/heap-unpatchable\"");
    assert_exited(run, 0);
    assert_contains(gaps_of(run), "je_malloc in heap-unpatchable, whose code could not be patched");
    assert_contains(run->err, "cannot vouch");
    assert_contains(gaps_of(record("\"$P/heap-inlined\"")), "may have inlined it");
    assert_exited(run_line("strip -o stripped \"$P/heap-renamed\""), 0);
    assert_contains(gaps_of(record("./stripped")), "jemalloc in stripped");
}

TEST(one_that_only_passes_calls_on_is_no_gap) {
    assert_string_equal(gaps_of(record("\"$P/telemetry\" t")), "");
}

TEST(real_ones_are_seen_when_preloaded_before_or_after_the_recorder) {
    static const char *const libraries[] = {"libjemalloc.so.2", "libmimalloc.so.2",
                                            "libtcmalloc_minimal.so.4"};
    for (size_t i = 0; i < 2 * COUNT_OF(libraries); i++) {
        g_autofree char *probe = g_strdup_printf("LD_PRELOAD=%s env true", libraries[i / 2]);
        if (*run_line(probe)->err)
            skip();
        g_autofree char *arguments =
            g_strdup_printf("sh -c 'LD_PRELOAD=%s:$LD_PRELOAD:%s \"$P/operators\" forms'",
                            i % 2 ? libraries[i / 2] : "", libraries[i / 2]);
        assert_seen(arguments, EVERY_OPERATOR);
    }
}

TEST(a_sanitizers_strdup_is_seen) {
    if (*run_line("LD_PRELOAD=libasan.so.8 ASAN_OPTIONS=detect_leaks=0 \"$P/copies\"")->err)
        skip();
    assert_seen("sh -c 'LD_PRELOAD=libasan.so.8:$LD_PRELOAD ASAN_OPTIONS=detect_leaks=0 \"$P/copies\"'",
                "+4 -4 +5 -5 ");
}

TEST(jemalloc_is_seen_when_linked_in) {
    need_file(PROGRAMS "operators-jemalloc");
    const recording *run = record("\"$P/operators-jemalloc\"");
    assert_exited(run, 0);
    assert_string_equal(calls_in(run, 1), EVERY_OPERATOR);
    assert_string_equal(calls_in(run, 2), "+13 -13 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_in_the_executable_is_seen),
        cmocka_unit_test(so_is_one_that_a_library_calls_directly),
        cmocka_unit_test(a_patched_one_keeps_every_register),
        cmocka_unit_test(one_that_cannot_be_watched_is_named),
        cmocka_unit_test(one_that_only_passes_calls_on_is_no_gap),
        cmocka_unit_test(real_ones_are_seen_when_preloaded_before_or_after_the_recorder),
        cmocka_unit_test(a_sanitizers_strdup_is_seen),
        cmocka_unit_test(jemalloc_is_seen_when_linked_in),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
