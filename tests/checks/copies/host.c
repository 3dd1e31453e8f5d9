// Checks in a process with several copies of neap: the host's own, and one in each build of a game's library.
#include "game.h"
#include "support/child.h"
#include "support/test.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OWN_HANDLER_RAN = 7 };

static neap_arena first, second;

typedef struct {
    void *library;
    game_calls calls;
} build;

static build load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        _exit(99);
    return (build){library, *(const game_calls *)dlsym(library, "game")};
}

static void unload(build it, const char *path) {
    if (dlclose(it.library) != 0 || dlopen(path, RTLD_NOW | RTLD_NOLOAD))
        _exit(98);
}

static void write_to(volatile char *address) {
    *address = 1;
}

static void expect(void (*work)(const void *), int status, const char *words) {
    child_outcome outcome = run_in_child(work, NULL);
    if (outcome.status != status || !strstr(outcome.errors, words) || (!*words && *outcome.errors))
        fail_msg("expected %d and \"%s\", got %d and \"%s\"", status, words, outcome.status, outcome.errors);
}

// Leaves `first` set up by a copy that has gone.
static char *play_and_unload(void) {
    build old = load(GAME_ONE);
    old.calls.start(&first, "first");
    char *stale = old.calls.play_frame(&first);
    unload(old, GAME_ONE);
    return stale;
}

static void reload_often_and_quit(const void *unused) {
    (void)unused;
    play_and_unload();
    for (int i = 0; i < 100; i++) {
        const char *path = i % 3 ? GAME_ONE : GAME_TWO;
        build next = load(path);
        next.calls.start(&second, "second");
        next.calls.play_frame(&second);
        next.calls.play_frame(&first);
        next.calls.quit(&second);
        unload(next, path);
    }
    neap_arena_destroy(&first);
}

TEST(any_copy_may_use_and_destroy_what_another_set_up) {
    expect(reload_often_and_quit, 0, "");
}

static game_world world;

static void exit_unless(bool holds) {
    if (!holds)
        _exit(97);
}

// Its thread outlives every copy that gave it a cache.
static void *play_the_world_in_new_builds(void *unused) {
    for (int i = 0; i < 4; i++) {
        const char *path = i % 2 ? GAME_ONE : GAME_TWO;
        build next = load(path);
        exit_unless(next.calls.play_world(&world));
        unload(next, path);
    }
    return unused;
}

static void reload_a_world_on_two_threads(const void *unused) {
    (void)unused;
    for (int is_checked = 0; is_checked < 2; is_checked++) {
        world = (game_world){0};
        build old = load(GAME_ONE);
        exit_unless(old.calls.start_world(&world, is_checked ? NEAP_CHECK_ALL : 0));
        unload(old, GAME_ONE);
        pthread_t thread;
        exit_unless(pthread_create(&thread, NULL, play_the_world_in_new_builds, NULL) == 0);
        pthread_join(thread, NULL);
        play_the_world_in_new_builds(NULL);
        exit_unless(neap_pool_stats(&world.pool).used == 1 && neap_heap_validate(&world.heap));
        build last = load(GAME_ONE);
        last.calls.quit_world(&world);
        unload(last, GAME_ONE);
    }
}

TEST(every_kind_of_allocator_goes_on_after_a_reload) {
    expect(reload_a_world_on_two_threads, 0, "");
}

// The probe is the host's, as it must be, and the game makes every other call.
static void count_refusals_across_reloads(const void *unused) {
    (void)unused;
    neap_telemetry telemetry;
    build old = load(GAME_ONE);
    exit_unless(neap_telemetry_init(&telemetry, 1, 1, NULL) == NEAP_OK &&
                old.calls.watch(&telemetry, neap_arena_probe(&first)) == NEAP_OK);
    unload(old, GAME_ONE);
    exit_unless(neap_telemetry_end_frame(&telemetry)->samples[0].failures == 0);
    for (int reload = 0; reload < 3; reload++) {
        build next = load(GAME_TWO);
        exit_unless(next.calls.end_frame(&telemetry)->samples[0].failures == 0);
        for (int frame = 0; frame < 3; frame++) {
            next.calls.start(&first, "first");
            exit_unless(!neap_arena_alloc(&first, 1 << 20, 1));
            next.calls.quit(&first);
            exit_unless(next.calls.end_frame(&telemetry)->samples[0].failures == 1);
        }
        unload(next, GAME_TWO);
    }
}

TEST(telemetry_outlives_the_copy_that_began_to_watch) {
    expect(count_refusals_across_reloads, 0, "");
}

static void count_refusals_while_the_game_sets_it_up_again(const void *unused) {
    (void)unused;
    neap_telemetry telemetry;
    exit_unless(neap_telemetry_init(&telemetry, 1, 1, NULL) == NEAP_OK &&
                neap_telemetry_watch(&telemetry, neap_arena_probe(&first)) == NEAP_OK);
    build other = load(GAME_ONE);
    for (int frame = 0; frame < 6; frame++) {
        if (frame % 3 != 2) {
            other.calls.quit(&first);
            other.calls.start(&first, "first");
        }
        exit_unless(!neap_arena_alloc(&first, 1 << 20, 1));
        exit_unless(neap_telemetry_end_frame(&telemetry)->samples[0].failures == 1);
    }
}

TEST(telemetry_notices_an_init_by_another_copy) {
    expect(count_refusals_while_the_game_sets_it_up_again, 0, "");
}

static void use_a_pointer_from_before_the_reload(const void *unused) {
    (void)unused;
    char *stale = play_and_unload();
    build next = load(GAME_TWO);
    next.calls.start(&second, "second");
    next.calls.take(&first);
    write_to(stale);
}

static void overrun_after_the_reload(const void *unused) {
    (void)unused;
    play_and_unload();
    write_to((char *)neap_arena_alloc(&first, 9, 1) + 9);
    neap_arena_reset(&first);
}

TEST(a_diagnosis_outlives_the_copy_that_set_the_allocator_up) {
    expect(use_a_pointer_from_before_the_reload, 128 + SIGABRT, "a block from frame 0 in frame 1");
    expect(overrun_after_the_reload, 128 + SIGABRT, "arena \"first\": write to byte 9");
}

// Leaves the second copy alone, with a stale pointer of its own. Either may have caught faults first.
static char *play_in_two_copies_and_unload_one(bool leaver_is_first) {
    build builds[] = {load(GAME_ONE), load(GAME_TWO)};
    neap_arena *arenas[] = {&first, &second};
    char *stale[2];
    builds[0].calls.start(&first, "first");
    builds[1].calls.start(&second, "second");
    for (int turn = !leaver_is_first; turn < 5; turn++)
        stale[turn % 2] = builds[turn % 2].calls.play_frame(arenas[turn % 2]);
    unload(builds[0], GAME_ONE);
    return stale[1];
}

static void use_a_stale_pointer_of_the_copy_that_stays(const void *leaver_is_first) {
    write_to(play_in_two_copies_and_unload_one(leaver_is_first != NULL));
}

TEST(one_copy_goes_on_checking_when_another_is_unloaded) {
    const char *const leaver_is_first[] = {NULL, "yes"};
    for (size_t i = 0; i < COUNT_OF(leaver_is_first); i++) {
        child_outcome outcome = run_in_child(use_a_stale_pointer_of_the_copy_that_stays, leaver_is_first[i]);
        assert_int_equal(outcome.status, 128 + SIGABRT);
        assert_non_null(strstr(outcome.errors, "arena \"second\""));
    }
}

static void on_own_fault(int number) {
    (void)number;
    _exit(OWN_HANDLER_RAN);
}

static void fault_elsewhere_after_unloads(const void *one_stays) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_own_fault}, NULL);
    if (one_stays)
        play_in_two_copies_and_unload_one(true);
    else
        play_and_unload();
    write_to(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

TEST(the_programs_handler_gets_its_faults_after_an_unload) {
    assert_int_equal(run_in_child(fault_elsewhere_after_unloads, NULL).status, OWN_HANDLER_RAN);
    assert_int_equal(run_in_child(fault_elsewhere_after_unloads, "yes").status, OWN_HANDLER_RAN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_copy_may_use_and_destroy_what_another_set_up),
        cmocka_unit_test(every_kind_of_allocator_goes_on_after_a_reload),
        cmocka_unit_test(telemetry_outlives_the_copy_that_began_to_watch),
        cmocka_unit_test(telemetry_notices_an_init_by_another_copy),
        cmocka_unit_test(a_diagnosis_outlives_the_copy_that_set_the_allocator_up),
        cmocka_unit_test(one_copy_goes_on_checking_when_another_is_unloaded),
        cmocka_unit_test(the_programs_handler_gets_its_faults_after_an_unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
