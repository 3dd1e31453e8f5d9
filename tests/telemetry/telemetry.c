#include "support/fixtures.h"
#include "support/observe.h"

#include <neap/atomic_arena.h>
#include <neap/double_stack.h>
#include <neap/frames.h>
#include <neap/pool.h>
#include <neap/ring.h>
#include <neap/slots.h>
#include <neap/telemetry.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static neap_stats read_stats(const void *self) {
    return *(const neap_stats *)self;
}

static const neap_frame_report *end_frame(neap_telemetry *telemetry) {
    const neap_frame_report *report = neap_telemetry_end_frame(telemetry);
    require(report);
    return report;
}

TEST(a_sample_has_the_levels_and_this_frames_counts) {
    neap_stats stats = {.failures = 100, .evictions = 200}; // from before it was watched
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 4, 1, NULL));
    require_ok(neap_telemetry_watch(&telemetry, (neap_probe){"own", NEAP_ITEMS, read_stats, &stats}));
    stats = (neap_stats){.used = 5, .peak = 9, .failures = 102, .evictions = 203};
    const neap_sample *first = end_frame(&telemetry)->samples;
    stats.used = 1;
    const neap_sample *second = end_frame(&telemetry)->samples;
    assert_string_equal(first->name, "own");
    assert_true(first->used == 5 && first->peak == 9 && first->failures == 2 && first->evictions == 3);
    assert_true(second->used == 1 && second->peak == 9 && second->failures == 0 && second->evictions == 0);
    neap_telemetry_destroy(&telemetry);
}

TEST(a_watched_allocator_may_be_set_up_again) {
    neap_arena level;
    neap_telemetry telemetry;
    require_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = 10}));
    require_ok(neap_telemetry_init(&telemetry, 4, 1, NULL));
    require_ok(neap_telemetry_watch(&telemetry, neap_arena_probe(&level)));
    assert_null(neap_arena_alloc(&level, 11, 1));
    assert_int_equal(end_frame(&telemetry)->samples[0].failures, 1);
    neap_arena_destroy(&level);
    const neap_sample *destroyed = end_frame(&telemetry)->samples;
    assert_string_equal(destroyed->name, "level");
    assert_int_equal(destroyed->failures, 0);
    require_ok(neap_arena_init(&level, &(neap_desc){.size = 100}));
    filled_block(&level, 70, 1, 0);
    assert_int_equal(end_frame(&telemetry)->samples[0].used, 70);
    neap_arena_destroy(&level);
    neap_telemetry_destroy(&telemetry);
}

TEST(slots_that_live_inside_one_frame_leave_all_their_figures) {
    neap_slots slots = {0};
    neap_telemetry telemetry;
    neap_probe renamed = neap_slots_probe(&slots);
    renamed.name = "sparks";
    require_ok(neap_telemetry_init(&telemetry, 1, 1, NULL));
    require_ok(neap_telemetry_watch(&telemetry, renamed));
    for (uint32_t capacity = 5; capacity > 2; capacity--) {
        require_ok(
            neap_slots_init(&slots, NEAP_LAYOUT(int), capacity, &(neap_desc){.flags = NEAP_RECYCLE_OLDEST}));
        for (uint32_t i = 0; i < capacity + 3; i++)
            neap_slots_add(&slots);
        neap_slots_destroy(&slots);
        const neap_sample *sample = end_frame(&telemetry)->samples;
        assert_true(sample->used == 0 && sample->peak == capacity && sample->evictions == 3);
    }
    neap_advice advice;
    require(neap_telemetry_advice(&telemetry, 0, &advice));
    assert_stats(advice.stats, .capacity = 3, .peak = 5, .allocs = 8 + 7 + 6, .evictions = 9, .wanted = 8);
    neap_telemetry_destroy(&telemetry);
}

TEST(a_destroy_leaves_the_refusals_of_every_frame_in_flight) {
    neap_frames frames;
    neap_telemetry telemetry;
    require_ok(neap_frames_init(&frames, 1, 3, 64, NULL));
    require_ok(neap_telemetry_init(&telemetry, 1, 1, NULL));
    require_ok(neap_telemetry_watch(&telemetry, neap_frames_probe(&frames)));
    for (uint64_t frame = 0; frame < 3; frame++) {
        neap_frames_begin(&frames, frame);
        assert_null(neap_arena_alloc(neap_frames_arena(&frames, frame, 0), 65, 1));
    }
    neap_frames_destroy(&frames);
    assert_int_equal(end_frame(&telemetry)->samples[0].failures, 3);
    neap_telemetry_destroy(&telemetry);
}

TEST(several_lives_in_one_frame_add_up_with_or_without_a_destroy) {
    static char buffer[16];
    neap_arena arena = {0};
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 1, 1, NULL));
    require_ok(neap_telemetry_watch(&telemetry, neap_arena_probe(&arena)));
    for (unsigned lives = 1; lives <= 3; lives++) {
        for (unsigned life = 0; life < lives; life++) {
            if (life != 0)
                neap_arena_destroy(&arena);
            init_arena_on(&arena, buffer, sizeof buffer);
            assert_null(neap_arena_alloc(&arena, 17, 1));
        }
        assert_int_equal(end_frame(&telemetry)->samples[0].failures, lives);
    }
    neap_arena_destroy(&arena);
    neap_telemetry_destroy(&telemetry);
}

TEST(any_number_of_allocators_can_be_watched_and_their_places_come_back) {
    static neap_arena arenas[200];
    for (unsigned count = COUNT_OF(arenas); count > 0; count -= 100) {
        neap_telemetry telemetry;
        require_ok(neap_telemetry_init(&telemetry, 1, count, NULL));
        for (unsigned i = 0; i < count; i++) {
            require_ok(neap_telemetry_watch(&telemetry, neap_arena_probe(&arenas[i])));
            assert_null(neap_arena_alloc(&arenas[i], 1, 1));
            if (i < 128)
                neap_arena_destroy(&arenas[i]);
        }
        const neap_sample *samples = end_frame(&telemetry)->samples;
        for (unsigned i = 0; i < count; i++)
            assert_int_equal(samples[i].failures, 1);
        neap_telemetry_destroy(&telemetry);
    }
}

TEST(watch_refuses_an_empty_probe_and_one_too_many) {
    neap_stats stats = {0};
    neap_probe probe = {"own", NEAP_BYTES, read_stats, &stats};
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 4, 1, NULL));
    assert_int_equal(neap_telemetry_watch(&telemetry, (neap_probe){0}), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_telemetry_watch(&telemetry, probe), NEAP_OK);
    assert_int_equal(neap_telemetry_watch(&telemetry, probe), NEAP_NO_MEMORY);
    assert_int_equal(end_frame(&telemetry)->sample_count, 1);
    neap_telemetry_destroy(&telemetry);
}

TEST(telemetry_that_is_not_set_up_reports_nothing) {
    neap_telemetry telemetry;
    assert_int_equal(neap_telemetry_bytes(0, 1), 0);
    assert_int_equal(neap_telemetry_bytes(UINT32_MAX, UINT32_MAX), 0);
    assert_int_equal(neap_telemetry_init(&telemetry, 0, 1, NULL), NEAP_BAD_ARGUMENT);
    assert_null(neap_telemetry_end_frame(&telemetry));
    assert_null(neap_telemetry_frame(&telemetry, 0));
    assert_int_equal(neap_telemetry_summary(&telemetry).frames, 0);
}

TEST(it_keeps_the_latest_frames_and_numbers_on_after_a_reset) {
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 3, 0, NULL));
    for (uint64_t frame = 0; frame < 7; frame++)
        assert_int_equal(end_frame(&telemetry)->frame, frame);
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(neap_telemetry_frame(&telemetry, i)->frame, 4 + i);
    assert_null(neap_telemetry_frame(&telemetry, 3));
    neap_telemetry_reset(&telemetry);
    assert_null(neap_telemetry_frame(&telemetry, 0));
    end_frame(&telemetry);
    assert_int_equal(neap_telemetry_frame(&telemetry, 0)->frame, 7);
    assert_int_equal(neap_telemetry_summary(&telemetry).frames, 1);
    neap_telemetry_destroy(&telemetry);
}

static void add_frame_number(const neap_frame_report *report, void *sum) {
    *(uint64_t *)sum += 100 + report->frame;
}

TEST(a_listener_hears_each_frame_until_it_is_removed) {
    uint64_t sum = 0;
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 1, 0, NULL));
    neap_telemetry_listen(&telemetry, add_frame_number, &sum);
    for (int frame = 0; frame < 3; frame++)
        end_frame(&telemetry);
    neap_telemetry_listen(&telemetry, NULL, NULL);
    end_frame(&telemetry);
    assert_int_equal(sum, 100 + 101 + 102);
    neap_telemetry_destroy(&telemetry);
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// Bounds from the same clock on both sides, which hold however slow the machine is.
TEST(frame_time_runs_from_begin_to_end) {
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 1, 0, NULL));
    usleep(2000);
    uint64_t before = now_ns();
    neap_telemetry_begin_frame(&telemetry);
    uint64_t begun = now_ns();
    usleep(1000);
    uint64_t ending = now_ns();
    uint64_t ns = end_frame(&telemetry)->ns;
    assert_in_range(ns, ending - begun, now_ns() - before);
    neap_telemetry_destroy(&telemetry);
}

TEST(page_faults_go_to_the_frame_that_took_them) {
    only_if(!NEAP_EMULATED); // Wine counts none
    enum { PAGES = 50 };
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 2, 0, NULL));
    for (int i = 0; i < PAGES; i++) {
        neap_arena lazy;
        require_ok(neap_arena_init(&lazy, &(neap_desc){.size = 1, .flags = NEAP_LAZY_PAGES}));
        *(volatile char *)filled_block(&lazy, 1, 1, 1) = 1;
        neap_arena_destroy(&lazy);
    }
    assert_true(end_frame(&telemetry)->page_faults >= PAGES);
    assert_true(end_frame(&telemetry)->page_faults < PAGES);
    assert_false(neap_telemetry_summary(&telemetry).counts_heap_calls);
    neap_telemetry_destroy(&telemetry);
}

static void read_clock(void *unused) {
    (void)unused;
    now_ns();
}

static void end_100_frames(void *telemetry) {
    for (int frame = 0; frame < 100; frame++)
        neap_telemetry_end_frame(telemetry);
}

TEST(a_frame_costs_one_system_call_beside_reading_the_clock) {
    neap_telemetry telemetry = {0};
    uint64_t to_read_clock = count_system_calls(read_clock, NULL); // 0 where the vDSO can serve it
    require_ok(neap_telemetry_init(&telemetry, 10, 0, NULL));
    assert_int_equal(count_system_calls(end_100_frames, &telemetry), 100 * (1 + to_read_clock));
    neap_telemetry_destroy(&telemetry);
}

// Ends a frame and rewrites its time.
static void add_frame_of(neap_telemetry *telemetry, uint64_t ns) {
    ((neap_frame_report *)end_frame(telemetry))->ns = ns;
}

TEST(the_summary_of_1_to_200) {
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, 200, 0, NULL));
    add_frame_of(&telemetry, 1000000); // falls out of the history
    for (uint64_t frame = 1; frame <= 200; frame++)
        add_frame_of(&telemetry, frame * 77 % 200 + 1);
    neap_spread ns = neap_telemetry_summary(&telemetry).ns;
    assert_true(ns.mean == 100.5);
    assert_int_equal(ns.p99, 198);
    assert_int_equal(ns.worst, 200);
    assert_int_equal(ns.worst_frame, 187);
    neap_telemetry_destroy(&telemetry);
}

static int compare_u64(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(p99_is_the_nearest_rank_of_the_sorted_frames) {
    uint64_t seed = 1, times[320];
    neap_telemetry telemetry;
    require_ok(neap_telemetry_init(&telemetry, COUNT_OF(times), 0, NULL));
    for (size_t count = 1; count <= COUNT_OF(times); count++) {
        times[count - 1] = (uint64_t)random_below(&seed, 500) << 28;
        add_frame_of(&telemetry, times[count - 1]);
        qsort(times, count, sizeof *times, compare_u64);
        assert_int_equal(neap_telemetry_summary(&telemetry).ns.p99, times[(99 * count + 99) / 100 - 1]);
    }
    neap_telemetry_destroy(&telemetry);
}

TEST(advice_is_twice_the_bytes_wanted_and_one_and_a_half_times_the_items) {
    neap_arena arena;
    neap_pool pool;
    neap_telemetry telemetry;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = 1000}));
    require_ok(neap_pool_init(&pool, NEAP_LAYOUT(int), 100, NULL));
    require_ok(neap_telemetry_init(&telemetry, 1, 2, NULL));
    require_ok(neap_telemetry_watch(&telemetry, neap_arena_probe(&arena)));
    require_ok(neap_telemetry_watch(&telemetry, neap_pool_probe(&pool)));
    filled_block(&arena, 900, 1, 0);
    assert_null(neap_arena_alloc(&arena, 300, 1));
    for (int i = 0; i < 7; i++)
        neap_pool_alloc(&pool);
    end_frame(&telemetry);

    neap_advice advice;
    require(neap_telemetry_advice(&telemetry, 0, &advice));
    assert_true(advice.unit == NEAP_BYTES && advice.stats.peak == 900 && advice.capacity == 2400);
    require(neap_telemetry_advice(&telemetry, 1, &advice));
    assert_true(advice.unit == NEAP_ITEMS && advice.capacity == 11);
    assert_false(neap_telemetry_advice(&telemetry, 2, &advice));
    neap_telemetry_destroy(&telemetry);
    neap_pool_destroy(&pool);
    neap_arena_destroy(&arena);
}

TEST(it_sees_the_peaks_and_refusals_of_shared_allocators_that_are_empty_by_the_frames_end) {
    const neap_desc desc = {.size = 100};
    neap_atomic_arena arena;
    neap_double_stack stack;
    neap_ring ring;
    neap_telemetry telemetry;
    require_ok(neap_atomic_arena_init(&arena, &desc));
    require_ok(neap_double_stack_init(&stack, &desc));
    require_ok(neap_ring_init(&ring, &desc));
    const neap_probe probes[] = {neap_atomic_arena_probe(&arena), neap_double_stack_probe(&stack),
                                 neap_ring_probe(&ring)};
    require_ok(neap_telemetry_init(&telemetry, 1, COUNT_OF(probes), NULL));
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        require_ok(neap_telemetry_watch(&telemetry, probes[i]));
    for (int i = 0; i < 3; i++) {
        neap_atomic_arena_alloc(&arena, 40, 1);
        neap_double_stack_alloc(&stack, i % 2 ? NEAP_LOW : NEAP_HIGH, 40, 1);
        neap_ring_alloc(&ring, 40, 1);
    }
    neap_atomic_arena_reset(&arena);
    neap_double_stack_reset(&stack);
    neap_ring_reset(&ring);

    const neap_sample *samples = end_frame(&telemetry)->samples;
    const char *const names[] = {"atomic arena", "double stack", "ring"};
    for (unsigned i = 0; i < COUNT_OF(probes); i++) {
        assert_string_equal(samples[i].name, names[i]);
        assert_true(samples[i].used == 0 && samples[i].peak == 80 && samples[i].failures == 1);
        neap_advice advice;
        require(neap_telemetry_advice(&telemetry, i, &advice));
        assert_int_equal(advice.capacity, 2 * 120);
    }
    neap_telemetry_destroy(&telemetry);
    neap_ring_destroy(&ring);
    neap_double_stack_destroy(&stack);
    neap_atomic_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_has_the_levels_and_this_frames_counts),
        cmocka_unit_test(a_watched_allocator_may_be_set_up_again),
        cmocka_unit_test(slots_that_live_inside_one_frame_leave_all_their_figures),
        cmocka_unit_test(a_destroy_leaves_the_refusals_of_every_frame_in_flight),
        cmocka_unit_test(several_lives_in_one_frame_add_up_with_or_without_a_destroy),
        cmocka_unit_test(any_number_of_allocators_can_be_watched_and_their_places_come_back),
        cmocka_unit_test(watch_refuses_an_empty_probe_and_one_too_many),
        cmocka_unit_test(telemetry_that_is_not_set_up_reports_nothing),
        cmocka_unit_test(it_keeps_the_latest_frames_and_numbers_on_after_a_reset),
        cmocka_unit_test(a_listener_hears_each_frame_until_it_is_removed),
        cmocka_unit_test(frame_time_runs_from_begin_to_end),
        cmocka_unit_test(page_faults_go_to_the_frame_that_took_them),
        cmocka_unit_test(a_frame_costs_one_system_call_beside_reading_the_clock),
        cmocka_unit_test(the_summary_of_1_to_200),
        cmocka_unit_test(p99_is_the_nearest_rank_of_the_sorted_frames),
        cmocka_unit_test(advice_is_twice_the_bytes_wanted_and_one_and_a_half_times_the_items),
        cmocka_unit_test(
            it_sees_the_peaks_and_refusals_of_shared_allocators_that_are_empty_by_the_frames_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
