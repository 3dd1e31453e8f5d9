// Runs the lines that the advice gives. advice.c and verdict.c check that each of them stands here as it is
// printed.
// clang-format off
#include <neap/arena.h>
#include <neap/frames.h>
#include <neap/malloc.h> // and link with neap::malloc
#include <neap/pool.h>
#include <neap/ring.h>

#include "support/test.h"

#include <stdlib.h>

static const size_t size = 96;

TEST(an_arena) {
    static neap_arena arena;
    neap_desc desc = {.name = "frame", .size = 20 * 1024, .fallback = neap_libc_allocator()};
    neap_arena_init(&arena, &desc); // once, at start-up
    void *block = neap_arena_alloc(&arena, size, 16); // for each malloc; drop its free
    assert_true(neap_arena_owns(&arena, block));
    neap_arena_reset(&arena); // after each present
    neap_arena_destroy(&arena);
}

TEST(frames_in_flight) {
    uint64_t frame_number = 7;
    static neap_frames frames;
    neap_desc desc = {.name = "frames", .fallback = neap_libc_allocator()};
    neap_frames_init(&frames, 1, 2, 3 * 1024, &desc); // once, at start-up
    neap_frames_begin(&frames, frame_number); // as each frame begins
    void *block = neap_arena_alloc(neap_frames_arena(&frames, frame_number, 0), size, 16); // drop its free
    assert_true(neap_frames_owns(&frames, block));
    neap_frames_destroy(&frames);
}

TEST(a_pool) {
    static neap_pool pool;
    neap_desc desc = {.name = "pool", .fallback = neap_libc_allocator()};
    neap_pool_init(&pool, neap_layout_of(96, 16), 60, &desc); // once, at start-up
    void *block = neap_pool_alloc(&pool); // for each malloc of up to 96 bytes
    assert_true(neap_pool_owns(&pool, block));
    neap_pool_free(&pool, block); // for its free
    neap_pool_destroy(&pool);
    // A site's size need not be a multiple of the alignment.
    assert_int_equal(neap_pool_init(&pool, neap_layout_of(63, 16), 60, &desc), NEAP_OK);
    neap_pool_destroy(&pool);
}

TEST(a_ring) {
    static neap_ring ring;
    neap_desc desc = {.name = "ring", .size = 18 * 1024};
    neap_ring_init(&ring, &desc); // once, at start-up
    void *block = neap_ring_alloc(&ring, size, 16); // for each malloc; NULL if it is full
    uint64_t ticket = neap_ring_ticket(&ring); // keep this with the block
    assert_true(neap_ring_owns(&ring, block));
    neap_ring_release(&ring, ticket); // for its free
    assert_int_equal(neap_ring_stats(&ring).used, 0);
    neap_ring_destroy(&ring);
}

TEST(a_scope) {
    static neap_arena arena;
    neap_desc desc = {.name = "frame", .size = 192 * 1024, .fallback = neap_libc_allocator()};
    neap_arena_init(&arena, &desc); // once, at start-up
    neap_malloc_scope scope = neap_malloc_begin_arena(&arena); // before the call
    void *volatile block = calloc(1, size);
    neap_malloc_end(scope); // after it
    assert_true(neap_arena_owns(&arena, block));
    free(block);
    neap_arena_reset(&arena); // after each present
    neap_arena_destroy(&arena);
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_arena), cmocka_unit_test(frames_in_flight),
                                       cmocka_unit_test(a_pool), cmocka_unit_test(a_ring),
                                       cmocka_unit_test(a_scope)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
