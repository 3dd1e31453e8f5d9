#include "support/fixtures.h"

#include <neap/frames.h>
#include <pthread.h>
#include <stdlib.h>

enum { WORKERS = 4 };

TEST(a_block_lives_for_as_many_frames_as_are_in_flight) {
    for (unsigned in_flight = 1; in_flight <= 3; in_flight++) {
        neap_frames frames;
        require_ok(neap_frames_init(&frames, 1, in_flight, 100, NULL));
        uint64_t first = UINT32_MAX - 4; // frame numbers pass 2^32
        unsigned char *blocks[10];
        for (unsigned i = 0; i < COUNT_OF(blocks); i++) {
            neap_frames_begin(&frames, first + i);
            blocks[i] = filled_block(neap_frames_arena(&frames, first + i, 0), 100, 1, (int)i);
            for (unsigned age = 0; age < in_flight && age <= i; age++)
                assert_true(is_filled_with(blocks[i - age], 100, (int)(i - age)));
            if (i >= in_flight)
                assert_ptr_equal(blocks[i], blocks[i - in_flight]);
        }
        neap_frames_destroy(&frames);
    }
}

static void assert_no_shared_line(const void *a, const void *b, size_t size) {
    uintptr_t low = (uintptr_t)a < (uintptr_t)b ? (uintptr_t)a : (uintptr_t)b;
    uintptr_t high = (uintptr_t)a < (uintptr_t)b ? (uintptr_t)b : (uintptr_t)a;
    assert_true((low + size - 1) / NEAP_CACHE_LINE < high / NEAP_CACHE_LINE);
}

TEST(no_two_arenas_or_their_blocks_share_a_cache_line_in_any_buffer) {
    enum { ARENAS = WORKERS * 2, ARENA_SIZE = 70 };
    size_t size = neap_frames_bytes(WORKERS, 2, ARENA_SIZE);
    for (size_t offset = 0; offset < NEAP_CACHE_LINE; offset++) {
        char *memory = malloc(offset + size);
        require(memory);
        neap_frames frames;
        neap_desc desc = {.buffer = memory + offset, .size = size};
        require_ok(neap_frames_init(&frames, WORKERS, 2, ARENA_SIZE, &desc));
        neap_arena *arenas[ARENAS];
        void *blocks[ARENAS];
        for (unsigned i = 0; i < ARENAS; i++) {
            arenas[i] = neap_frames_arena(&frames, i / WORKERS, i % WORKERS);
            blocks[i] = filled_block(arenas[i], ARENA_SIZE, NEAP_CACHE_LINE, 0xFF);
            for (unsigned j = 0; j < i; j++) {
                assert_no_shared_line(arenas[i], arenas[j], sizeof(neap_arena));
                assert_no_shared_line(blocks[i], blocks[j], ARENA_SIZE);
            }
        }
        neap_frames_destroy(&frames);
        free(memory);
    }
}

TEST(statistics_show_the_worst_worker_and_total_the_counts) {
    neap_frames frames;
    require_ok(neap_frames_init(&frames, WORKERS, 2, 1000, NULL));
    filled_block(neap_frames_arena(&frames, 0, 0), 100, 1, 0);
    filled_block(neap_frames_arena(&frames, 0, 2), 700, 1, 0);
    filled_block(neap_frames_arena(&frames, 1, 3), 300, 1, 0);
    assert_null(neap_arena_alloc(neap_frames_arena(&frames, 1, 3), 900, 1));
    assert_stats(neap_frames_stats(&frames), .capacity = 1000, .used = 700, .peak = 700, .allocs = 3,
                 .failures = 1, .wanted = 1200);
    neap_frames_begin(&frames, 2);
    assert_int_equal(neap_frames_stats(&frames).used, 300);
    neap_frames_reset(&frames);
    assert_stats(neap_frames_stats(&frames), .capacity = 1000, .peak = 700, .allocs = 3, .failures = 1,
                 .wanted = 1200);
    neap_frames_destroy(&frames);
}

TEST(the_probe_shows_the_newest_frame_and_the_peak_of_all) {
    neap_frames frames;
    require_ok(neap_frames_init(&frames, WORKERS, 2, 1000, NULL));
    neap_probe probe = neap_frames_probe(&frames);
    neap_frames_begin(&frames, 0);
    filled_block(neap_frames_arena(&frames, 0, 1), 500, 1, 0);
    assert_int_equal(probe.stats(probe.self).used, 500);
    neap_frames_begin(&frames, 1);
    filled_block(neap_frames_arena(&frames, 1, 2), 50, 1, 0);
    filled_block(neap_frames_arena(&frames, 0, 1), 400, 1, 0); // a renderer, one frame behind
    assert_stats(probe.stats(probe.self), .capacity = 1000, .used = 50, .peak = 500, .allocs = 2,
                 .wanted = 500);
    neap_frames_begin(&frames, 2);
    assert_stats(probe.stats(probe.self), .capacity = 1000, .peak = 900, .allocs = 3, .wanted = 900);
    neap_frames_destroy(&frames);
}

static void assert_worker_12_is_named(const char *name, const char *expected) {
    refusal_log log = {0};
    neap_frames frames;
    neap_desc desc = {.name = name, .on_refusal = log_refusal, .user = &log};
    require_ok(neap_frames_init(&frames, 13, 2, 10, &desc));
    assert_null(neap_arena_alloc(neap_frames_arena(&frames, 1, 12), 11, 1));
    assert_string_equal(log.name, expected);
    neap_frames_destroy(&frames);
}

TEST(a_refusal_names_the_worker_however_long_the_name) {
    assert_worker_12_is_named("frame", "frame/12");
    assert_worker_12_is_named("0123456789012345678901234567890123456789012\xC3\xA9 and more",
                              "0123456789012345678901234567890123456789012/12");
}

TEST(each_arena_grows_to_an_equal_share_of_max_size) {
    neap_frames frames;
    require_ok(neap_frames_init(&frames, WORKERS, 2, 100, &(neap_desc){.max_size = 2 * MIB}));
    for (unsigned i = 0; i < WORKERS * 2; i++) {
        neap_arena *arena = neap_frames_arena(&frames, i / WORKERS, i % WORKERS);
        filled_block(arena, 256 * KIB, 1, 0);
        assert_null(neap_arena_alloc(arena, 1, 1));
    }
    neap_frames_destroy(&frames);
    assert_int_equal(neap_frames_init(&frames, WORKERS, 2, 100, &(neap_desc){.max_size = 799}),
                     NEAP_BAD_ARGUMENT);
}

TEST(shapes_that_are_empty_or_overflow_are_refused) {
    const struct {
        unsigned workers, in_flight;
        size_t arena_size;
    } shapes[] = {{0, 1, 64}, {1, 0, 64}, {1, 1, 0}, {2, 2, SIZE_MAX / 4 + 1}, {UINT32_MAX, UINT32_MAX, 1}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        neap_frames frames;
        assert_int_equal(neap_frames_bytes(shapes[i].workers, shapes[i].in_flight, shapes[i].arena_size), 0);
        assert_int_equal(
            neap_frames_init(&frames, shapes[i].workers, shapes[i].in_flight, shapes[i].arena_size, NULL),
            NEAP_BAD_ARGUMENT);
        neap_frames_begin(&frames, 1);
        assert_null(neap_frames_arena(&frames, 1, 0));
    }
}

TEST(there_is_no_arena_past_the_last_worker) {
    neap_frames frames;
    require_ok(neap_frames_init(&frames, WORKERS, 2, 64, NULL));
    assert_non_null(neap_frames_arena(&frames, 0, WORKERS - 1));
    assert_null(neap_frames_arena(&frames, 0, WORKERS));
    neap_frames_destroy(&frames);
}

static void *render_frame_0(void *frames) {
    for (int i = 0; i < 1000; i++)
        neap_arena_alloc(neap_frames_arena(frames, 0, 0), 1, 1);
    return NULL;
}

// ThreadSanitizer is the judge of this one.
TEST(a_renderer_may_allocate_while_the_next_frame_begins_and_is_probed) {
    neap_frames frames;
    require_ok(neap_frames_init(&frames, 1, 2, 1000, NULL));
    pthread_t renderer;
    require(pthread_create(&renderer, NULL, render_frame_0, &frames) == 0);
    neap_frames_begin(&frames, 1);
    filled_block(neap_frames_arena(&frames, 1, 0), 10, 1, 0);
    neap_probe probe = neap_frames_probe(&frames);
    assert_int_equal(probe.stats(probe.self).used, 10);
    pthread_join(renderer, NULL);
    assert_stats(neap_frames_stats(&frames), .capacity = 1000, .used = 1000, .peak = 1000, .allocs = 1001,
                 .wanted = 1000);
    neap_frames_destroy(&frames);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_lives_for_as_many_frames_as_are_in_flight),
        cmocka_unit_test(no_two_arenas_or_their_blocks_share_a_cache_line_in_any_buffer),
        cmocka_unit_test(statistics_show_the_worst_worker_and_total_the_counts),
        cmocka_unit_test(the_probe_shows_the_newest_frame_and_the_peak_of_all),
        cmocka_unit_test(a_refusal_names_the_worker_however_long_the_name),
        cmocka_unit_test(each_arena_grows_to_an_equal_share_of_max_size),
        cmocka_unit_test(shapes_that_are_empty_or_overflow_are_refused),
        cmocka_unit_test(there_is_no_arena_past_the_last_worker),
        cmocka_unit_test(a_renderer_may_allocate_while_the_next_frame_begins_and_is_probed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
