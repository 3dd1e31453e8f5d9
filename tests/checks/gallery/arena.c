// Arenas, and what is made of them: cursors, frames and scratch.
#include "checks/runner/gallery.h"

#include <neap/neap.h>
#include <string.h>

static neap_arena arena;

static void open_arena(void) {
    must(neap_arena_init(&arena, &(neap_desc){.name = "level", .size = 1 << 16}) == NEAP_OK);
}

static void *take(neap_arena *from, size_t size) {
    void *block = neap_arena_alloc(from, size, 8);
    must(block != NULL);
    return memset(block, 0, size);
}

static void read_after_reset(void) {
    open_arena();
    void *block = take(&arena, 24);
    neap_arena_reset(&arena);
    peek(block, 0);
}

static void write_after_64_resets_and_reuse(void) {
    open_arena();
    void *block = take(&arena, 24);
    for (int frame = 1; frame <= 64; frame++) {
        neap_arena_reset(&arena);
        take(&arena, 24);
    }
    poke(block, 3);
}

static void read_after_growth_and_reset(void) {
    must(neap_arena_init(&arena, &(neap_desc){.name = "level", .max_size = 1 << 24}) == NEAP_OK);
    void *block = take(&arena, 1 << 20);
    neap_arena_reset(&arena);
    peek(block, (1 << 20) - 1);
}

static void read_of_a_frame_that_is_no_longer_in_flight(void) {
    neap_frames frames;
    must(neap_frames_init(&frames, 2, 2, 4096, &(neap_desc){.name = "frame"}) == NEAP_OK);
    neap_frames_begin(&frames, 411);
    void *block = take(neap_frames_arena(&frames, 411, 1), 24);
    for (uint64_t frame = 412; frame <= 414; frame++)
        neap_frames_begin(&frames, frame);
    peek(block, 0);
}

static void read_of_scratch_after_reset(void) {
    neap_scratch scratch;
    must(neap_scratch_init(&scratch, &(neap_desc){.size = 8192}) == NEAP_OK);
    void *block = take(neap_scratch_arena(&scratch, NULL), 24);
    neap_scratch_reset(&scratch);
    peek(block, 0);
}

static void read_after_rewind(void) {
    open_arena();
    take(&arena, 5);
    neap_mark mark = neap_arena_mark(&arena);
    void *block = take(&arena, 24);
    neap_arena_rewind(&arena, mark);
    peek(block, 23);
}

static void read_after_release(void) {
    open_arena();
    neap_allocator parent = neap_arena_allocator(&arena);
    void *block = take(&arena, 24);
    parent.release(parent.self, block, 24, 8);
    peek(block, 0);
}

static void rewind_to_a_mark_that_was_grown_past_again(void) {
    open_arena();
    neap_mark outer = neap_arena_mark(&arena);
    take(&arena, 100);
    neap_mark inner = neap_arena_mark(&arena);
    neap_arena_rewind(&arena, outer);
    take(&arena, 500);
    neap_arena_rewind(&arena, inner);
}

static void rewind_to_a_mark_from_before_a_reset(void) {
    open_arena();
    take(&arena, 100);
    neap_mark mark = neap_arena_mark(&arena);
    neap_arena_reset(&arena);
    neap_arena_rewind(&arena, mark);
}

static void rewind_the_wrong_scratch_arena(void) {
    neap_arena *first = neap_scratch_arena(neap_thread_scratch(), NULL);
    neap_arena_rewind(neap_scratch_arena(neap_thread_scratch(), first), neap_arena_mark(first));
}

static void overrun_by_one(void) {
    open_arena();
    poke(take(&arena, 21), 21);
    neap_arena_reset(&arena);
}

static void overrun_of_a_cursor_block(void) {
    open_arena();
    neap_cursor cursor = neap_arena_cursor(&arena);
    void *block = neap_cursor_alloc(&cursor, 24, 8);
    must(block != NULL);
    poke(block, 30);
    neap_cursor_close(&cursor);
    neap_arena_destroy(&arena);
}

static void overrun_after_a_shrink(void) {
    open_arena();
    poke(neap_arena_resize(&arena, take(&arena, 100), 100, 10, 8), 10);
    neap_arena_validate(&arena);
}

static void *allocate_for_ever(void *context) {
    for (int round = 0; round < RACE_ROUNDS; round++)
        neap_arena_alloc(context, 0, 1);
    return NULL;
}

static void two_threads(void) {
    open_arena();
    race(allocate_for_ever, &arena);
}

static void three_byte_neighbours(void) {
    open_arena();
    char *kept = neap_arena_strdup(&arena, "ab");
    for (int round = 0; round < 20; round++) {
        neap_mark mark = neap_arena_mark(&arena);
        must(strcmp(neap_arena_printf(&arena, "%d", 42), "42") == 0);
        neap_arena_rewind(&arena, mark);
        must(strcmp(kept, "ab") == 0);
        kept = neap_arena_strdup(&arena, kept);
    }
    neap_arena_destroy(&arena);
}

static void resize_in_every_way(void) {
    open_arena();
    take(&arena, 3);
    char *text = neap_arena_strdup(&arena, "some text");
    const size_t sizes[] = {10, 5000, 12, 12, 700, 10};
    for (size_t i = 1; i < sizeof sizes / sizeof *sizes; i++) {
        if (i == 4)
            take(&arena, 1);
        text = neap_arena_resize(&arena, text, sizes[i - 1], sizes[i], (size_t)1 << i);
        must(text && strcmp(text, "some text") == 0);
        memset(text + 10, 'x', sizes[i] - 10);
    }
    neap_arena_destroy(&arena);
}

static void a_stack_buffer_is_whole_after_destroy(void) {
    char buffer[301];
    must(neap_arena_init(&arena, &(neap_desc){.buffer = buffer + 1, .size = 299}) == NEAP_OK);
    take(&arena, 50);
    neap_arena_reset(&arena);
    neap_arena_destroy(&arena);
    for (size_t i = 0; i < sizeof buffer; i++)
        poke(buffer, i);
}

static void a_heap_block_that_only_an_arena_points_to_is_no_leak(void) {
    open_arena();
    *(void **)take(&arena, sizeof(void *)) = malloc(100);
} // NOLINT(clang-analyzer-unix.Malloc): that is the point

static void a_pool_on_an_arena(void) {
    open_arena();
    neap_pool pool;
    must(neap_pool_init(&pool, NEAP_LAYOUT(double), 9,
                        &(neap_desc){.parent = neap_arena_allocator(&arena)}) == NEAP_OK);
    poke(neap_pool_alloc(&pool), 7);
    neap_pool_destroy(&pool);
    take(&arena, 200);
    neap_arena_destroy(&arena);
}

static void a_cursor_kept_across_a_rewind(void) {
    open_arena();
    neap_mark mark = neap_arena_mark(&arena);
    neap_cursor cursor = neap_arena_cursor(&arena);
    neap_arena_rewind(&arena, mark);
    neap_cursor_alloc(&cursor, 24, 8);
}

static void a_copy_of_the_struct(void) {
    open_arena();
    neap_arena copy = arena;
    take(&copy, 24);
}

static void a_copy_of_frames(void) {
    neap_frames frames;
    must(neap_frames_init(&frames, 2, 2, 4096, &(neap_desc){.name = "frame"}) == NEAP_OK);
    neap_frames copy = frames;
    neap_frames_begin(&copy, 1);
}

static void size_and_alignment_swapped_in_every_frame(void) {
    open_arena();
    for (int frame = 0; frame < 3; frame++)
        must(!neap_arena_alloc(&arena, 16, 100));
}

static void a_worker_out_of_range(void) {
    neap_frames frames;
    must(neap_frames_init(&frames, 2, 2, 4096, &(neap_desc){.name = "frame"}) == NEAP_OK);
    must(!neap_frames_arena(&frames, 0, 2));
}

const planted_bug planted_bugs[] = {
    {BUG(read_after_reset), "stale", "arena \"level\": read of a block from frame 0 in frame 1", true},
    {BUG(write_after_64_resets_and_reuse), "stale",
     "arena \"level\": write to a block from frame 0 in frame 64"},
    {BUG(read_after_growth_and_reset), "stale", "arena \"level\": read of a block from frame 0 in frame 1",
     true},
    {BUG(read_of_a_frame_that_is_no_longer_in_flight), "stale",
     "arena \"frame/1\": read of a block from frame 411 in frame 414", true},
    {BUG(read_of_scratch_after_reset), "stale",
     "arena \"scratch/0\": read of a block from frame 0 in frame 1", true},
    {BUG(read_after_rewind), .is_seen_by_tools = true},
    {BUG(read_after_release), .is_seen_by_tools = true},
    {BUG(rewind_to_a_mark_that_was_grown_past_again), "marks",
     "arena \"level\": rewind to a stale mark at byte 1*"},
    {BUG(rewind_to_a_mark_from_before_a_reset), "marks",
     "arena \"level\": rewind to a stale mark at byte 1*"},
    {BUG(rewind_the_wrong_scratch_arena), "marks",
     "arena \"thread scratch/1\": rewind to a mark that is not its own"},
    {BUG(overrun_by_one), "overruns", "arena \"level\": write to byte 21 of the block of 21 bytes at *",
     true},
    {BUG(overrun_of_a_cursor_block), "overruns",
     "arena \"level\": write to byte 30 of the block of 24 bytes at *", true},
    {BUG(overrun_after_a_shrink), "overruns",
     "arena \"level\": write to byte 10 of the block of 10 bytes at *", true},
    {BUG(two_threads), "threads", "arena \"level\": two threads in it at once", .needs_its_check = true},
    {BUG(three_byte_neighbours), .is_innocent = true},
    {BUG(resize_in_every_way), .is_innocent = true},
    {BUG(a_stack_buffer_is_whole_after_destroy), .is_innocent = true},
    {BUG(a_heap_block_that_only_an_arena_points_to_is_no_leak), .is_innocent = true},
    {BUG(a_pool_on_an_arena), .is_innocent = true},
    {BUG(a_cursor_kept_across_a_rewind), "marks",
     "arena \"level\": request to a cursor from before a rewind or reset"},
    {BUG(a_copy_of_the_struct), "calls", "arena \"level\": call on a copy of it"},
    {BUG(a_copy_of_frames), "calls", "frames \"frame\": call on a copy of it"},
    {BUG(size_and_alignment_swapped_in_every_frame), "calls",
     "arena \"level\": refused 16 bytes at an alignment of 100, which is no power of two", .goes_on = true},
    {BUG(a_worker_out_of_range), "calls", "frames \"frame\": worker 2 is out of range", .goes_on = true},
    {0},
};
