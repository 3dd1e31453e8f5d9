// Which call in a stack is the one that matters.
#include "support/harness.h"
#include "support/play.h"

#include <utime.h>

// The report of a program that makes one allocation from each of the stacks, which end with NULL.
static json_t *report_of(const char *const *stacks, const char *option) {
    play_begin("game.neap", "game");
    for (; *stacks; stacks++)
        play_alloc(*stacks, 8);
    play_frame();
    play_end(TRACE_EXITED, 0);
    return REPORT("game.neap", option);
}

static json_t *site_of(const char *stack, const char *option) {
    return at(report_of((const char *const[]){stack, NULL}, option), "sites.0");
}

TEST(wrappers_and_containers_are_looked_through) {
    static const char *const wrappers[] = {"xmalloc",
                                           "Z_Malloc",
                                           "luaM_realloc_",
                                           "MallocT",
                                           "b2Alloc_Default",
                                           "libSDL2.so!SDL_calloc",
                                           "Memory::alloc_static",
                                           "operator new",
                                           "CowData::resize",
                                           "TArray::Add",
                                           "std::vector::push_back",
                                           "__gnu_cxx::new_allocator::allocate",
                                           "libc.so!fopen"};
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        g_autofree char *stack = g_strconcat("libstdc++.so!0x40 < ", wrappers[i], " < update < main", NULL);
        json_t *site = site_of(stack, NULL);
        assert_text(site, "function", "update");
        assert_true(g_str_has_suffix(wrappers[i], text_at(site, "via")));
        assert_number(site, "stacks.0.site_depth", 2);
    }
}

TEST(a_games_own_function_is_no_wrapper_for_a_like_name) {
    static const char *const names[] = {"allocate_enemy", "alloc_particles", "TileMap::draw", "stdlib_test"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        g_autofree char *stack = g_strconcat(names[i], " < main", NULL);
        assert_text(site_of(stack, NULL), "function", names[i]);
    }
}

TEST(the_user_can_name_further_wrappers) {
    const char *stack = "libui.so!layout < Mem::get < 0x40 < update";
    assert_text(site_of(stack, NULL), "function", "layout");
    assert_text(site_of(stack, "--wrapper=libui*"), "function", "Mem::get");
    json_t *report = REPORT("game.neap", "--wrapper=layout", "--wrapper=Mem::*", "--wrapper=game+0x40");
    assert_text(report, "sites.0.function", "update");
}

TEST(a_stack_of_nothing_but_wrappers_or_of_nothing_still_has_a_site) {
    assert_text(site_of("libc.so!strdup < libc.so!start", NULL), "function", "strdup");
    assert_text(site_of("", NULL), "function", "[no stack]");
}

TEST(stacks_that_share_the_call_are_one_site) {
    json_t *report =
        report_of((const char *const[]){"draw < hud", "draw < map", "draw < map", "save", NULL}, NULL);
    assert_int_equal(json_array_size(at(report, "sites")), 2);
    assert_number(report, "sites.0.allocs", 3);
    assert_text(report, "sites.0.stacks.0.calls.1.function", "map");
    assert_number(report, "sites.0.stacks.0.allocs", 2);
    assert_text(report, "sites.0.stacks.1.calls.1.function", "hud");
}

TEST(a_sites_stacks_in_the_frames_come_before_those_of_the_start_up) {
    play_begin("game.neap", "game");
    play_temporaries("measure_text < load", 8, 100);
    play_frame();
    play_temporaries("measure_text < hud", 8, 2);
    play_frame();
    play_temporaries("measure_text < quit", 8, 500);
    play_end(TRACE_EXITED, 0);
    json_t *stacks = at(REPORT("game.neap"), "sites.0.stacks");
    assert_int_equal(json_array_size(stacks), 2);
    assert_text(stacks, "0.calls.1.function", "hud");
    assert_number(stacks, "1.allocs", 0);
    assert_number(stacks, "1.startup_allocs", 100);
}

TEST(a_nameless_wrapper_is_known_by_its_callers_sizes) {
    play_begin("game.neap", "game");
    play_temporaries("0x10 < 0x20 < 0xa00 < tick", 24, 60);
    play_temporaries("0x10 < 0x20 < 0xb00 < tick", 96, 50);
    play_temporaries("0x30 < 0xc00", 32, 20); // one size for all its callers
    play_temporaries("0x30 < 0xd00", 32, 20);
    for (unsigned size = 1; size <= 15; size++) { // sizes from the data
        play_temporaries("0x40 < 0xe00", size, 1);
        play_temporaries("0x40 < 0xf00", 100 + size, 1);
    }
    play_frame();
    play_end(TRACE_EXITED, 0);

    json_t *report = REPORT("game.neap");
    assert_int_equal(json_array_size(at(report, "sites")), 4);
    assert_number(report, "sites.0.offset", 0xa00);
    assert_number(report, "sites.1.offset", 0xb00);
    assert_number(report, "sites.2.offset", 0x30);
    assert_number(report, "sites.3.offset", 0x40);
    outcome run = NEAP("report", "game.neap");
    assert_has(run.out, "game+0xa00  under tick");
    assert_has(run.out, "/imagined/game is gone, so calls in it are shown by offset");
}

TEST(the_drivers_allocations_are_set_apart_at_the_call_that_led_into_it) {
    json_t *site = site_of(
        "libLLVM-15.so!compile < swrast_dri.so!0x1 < libGL.so!glFlush < libSDL2.so!0x2 < present", NULL);
    assert_true(json_is_true(at(site, "driver")));
    assert_text(site, "function", "present");
    assert_text(site, "via", "libGL.so");

    site = site_of("libvulkan_lvp.so!0x1 < libc.so!start_thread", NULL);
    assert_true(json_is_true(at(site, "driver")));
    assert_text(site, "module", "/imagined/libvulkan_lvp.so");

    assert_true(json_is_false(at(site_of("on_debug_message < libGL.so!glFlush < present", NULL), "driver")));
    assert_true(json_is_false(at(site_of("libGLEW.so!glewInit < main", NULL), "driver")));
}

TEST(a_version_1_name_cache_is_read) {
    g_autofree char *names = read_file(TEST_FOLDER "/fixtures/names-1.json");
    g_mkdir_with_parents("neap/names-1", 0700);
    write_file("neap/names-1/c0ffee.json", names);

    FILE *file = fopen("game.neap", "w");
    trace_writer *writer = trace_writer_new(file, (const char *const[]){"game", NULL});
    trace_place place = {trace_write_module(writer, (trace_module){"/imagined/game", "c0ffee", ""}), 0x11a4};
    trace_write_alloc(writer, (trace_call){.stack = trace_write_stack(writer, (trace_stack){&place, 1})}, 1,
                      8, 0);
    assert_int_equal(trace_writer_finish(writer, TRACE_EXITED, 0), 0);
    fclose(file);
    assert_has(NEAP("report", "game.neap").out, "World::update  world.cpp:42  via std::vector::push_back");
    assert_has(NEAP("report", "game.neap").out, "were cached by neap 0.1");

    write_file("neap/names-1/c0ffee.json", "{\"11a3\": [[");
    assert_has(NEAP("report", "game.neap").out, "game+0x11a3");
}

static void write_cache_file(const char *path, long days_old) {
    write_file(path, "{}");
    time_t then = time(NULL) - days_old * 24 * 60 * 60;
    assert_int_equal(utime(path, &(struct utimbuf){then, then}), 0);
}

TEST(the_name_cache_forgets_a_build_after_90_days) {
    g_mkdir_with_parents("neap/names-2", 0700);
    write_cache_file("neap/names-2/89.json", 89);
    write_cache_file("neap/names-2/91.json", 91);
    site_of("update", NULL);
    assert_true(g_file_test("neap/names-2/89.json", G_FILE_TEST_EXISTS));
    assert_false(g_file_test("neap/names-2/91.json", G_FILE_TEST_EXISTS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrappers_and_containers_are_looked_through),
        cmocka_unit_test(a_games_own_function_is_no_wrapper_for_a_like_name),
        cmocka_unit_test(the_user_can_name_further_wrappers),
        cmocka_unit_test(a_stack_of_nothing_but_wrappers_or_of_nothing_still_has_a_site),
        cmocka_unit_test(stacks_that_share_the_call_are_one_site),
        cmocka_unit_test(a_sites_stacks_in_the_frames_come_before_those_of_the_start_up),
        cmocka_unit_test(a_nameless_wrapper_is_known_by_its_callers_sizes),
        cmocka_unit_test(the_drivers_allocations_are_set_apart_at_the_call_that_led_into_it),
        cmocka_unit_test(a_version_1_name_cache_is_read),
        cmocka_unit_test(the_name_cache_forgets_a_build_after_90_days),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
