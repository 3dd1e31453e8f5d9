// Real graphics libraries, in software. A test is skipped if its program is not installed.
#include "support/recording.h"

// Runs the line with no network and none of the user's files.
static const recording *play(const char *program, const char *line) {
    g_autofree char *probe = g_strdup_printf(
        "command -v %s && command -v xvfb-run && unshare --map-root-user --net true", program);
    if (run_line(probe)->wait_status != 0) {
        print_message("This needs %s, xvfb-run and a working unshare.\n", program);
        skip();
    }
    g_autofree char *offline =
        g_strconcat("HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD SDL_AUDIODRIVER=dummy "
                    "unshare --map-root-user --net ",
                    line, NULL);
    const recording *run = run_line(offline);
    assert_exited(run, 0);
    return run;
}

TEST(sdls_swap_and_the_egl_swap_under_it_end_one_frame) {
    const recording *run = play("love", "env SDL_VIDEODRIVER=offscreen \"$NEAP\" record -o t.neap "
                                        "love '" TEST_FOLDER "/../../bench/games/love'");
    assert_int_equal(run->frame_count, 600);
    assert_int_equal(run->info->ending, TRACE_EXITED);
}

TEST(vulkans_present_is_found_through_the_loader) {
    const recording *run =
        play("vkcube", "xvfb-run --auto-servernum \"$NEAP\" record -o t.neap vkcube --c 50");
    assert_int_equal(run->frame_count, 50);
}

TEST(zinks_present_of_a_swap_ends_no_second_frame) {
    const recording *run =
        play("love", "xvfb-run --auto-servernum env LIBGL_ALWAYS_SOFTWARE=1 MESA_LOADER_DRIVER_OVERRIDE=zink "
                     "\"$NEAP\" record -o t.neap love '" TEST_FOLDER "/../../bench/games/love'");
    assert_int_equal(run->frame_count, 600);
    bool has_zink = false;
    for (uint32_t i = 0; i < run->info->module_count; i++)
        has_zink |= strstr(trace_get_module(run->reader, i).path, "libvulkan") != NULL;
    if (!has_zink)
        skip();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sdls_swap_and_the_egl_swap_under_it_end_one_frame),
        cmocka_unit_test(vulkans_present_is_found_through_the_loader),
        cmocka_unit_test(zinks_present_of_a_swap_ends_no_second_frame),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
