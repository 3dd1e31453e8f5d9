#include "../frozen.h"

#include <neap/arena.h>
#include <neap/atomic_arena.h>
#include <neap/common.h>
#include <neap/double_stack.h>
#include <neap/frames.h>
#include <neap/heap.h>
#include <neap/pool.h>
#include <neap/records.h>
#include <neap/ring.h>
#include <neap/scratch.h>
#include <neap/telemetry.h>

PIN_NEXT_FIELD(neap_desc, seed, fallback, neap_allocator);
PIN_NEXT_FIELD(neap_desc, fallback, make_room, neap_room_handler *);
PIN_NEXT_FIELD(neap_desc, make_room, soft_limit, uint64_t);
PIN_NEXT_FIELD(neap_desc, soft_limit, on_soft_limit, neap_refusal_handler *);
PIN_NEXT_FIELD(neap_stats, wanted, overflows, uint64_t);
PIN_NEXT_FIELD(neap_stats, overflows, overflow_used, uint64_t);
PIN_NEXT_FIELD(neap_stats, overflow_used, overflow_peak, uint64_t);
PIN_NEXT_FIELD(neap_sample, evictions, overflows, uint64_t);
PIN_TYPE(neap_room_handler, bool(const neap_refusal *, void *));
PIN_FUNCTION(neap_libc_allocator, neap_allocator(void));
PIN_FUNCTION(neap_arena_owns, bool(const neap_arena *, const void *));
PIN_FUNCTION(neap_atomic_arena_owns, bool(const neap_atomic_arena *, const void *));
PIN_FUNCTION(neap_double_stack_owns, bool(const neap_double_stack *, const void *));
PIN_FUNCTION(neap_frames_owns, bool(const neap_frames *, const void *));
PIN_FUNCTION(neap_heap_owns, bool(const neap_heap *, const void *));
PIN_FUNCTION(neap_pool_owns, bool(const neap_pool *, const void *));
PIN_FUNCTION(neap_records_owns, bool(const neap_records *, const void *));
PIN_FUNCTION(neap_ring_owns, bool(const neap_ring *, const void *));
PIN_FUNCTION(neap_scratch_owns, bool(const neap_scratch *, const void *));

static neap_room_handler find_none;
static bool find_none(const neap_refusal *request, void *heard) {
    *(uint64_t *)heard += request->size;
    return false;
}

static void note_limit(const neap_refusal *request, void *heard) {
    *(uint64_t *)heard += 1000 * request->size;
}

static void zeroed_allocators_own_nothing(const void *address) {
    static neap_atomic_arena arena;
    static neap_double_stack stack;
    static neap_frames frames;
    static neap_heap heap;
    static neap_pool pool;
    static neap_records records;
    static neap_ring ring;
    static neap_scratch scratch;
    EXPECT(!neap_atomic_arena_owns(&arena, address) && !neap_double_stack_owns(&stack, address));
    EXPECT(!neap_frames_owns(&frames, address) && !neap_heap_owns(&heap, address));
    EXPECT(!neap_pool_owns(&pool, address) && !neap_records_owns(&records, address));
    EXPECT(!neap_ring_owns(&ring, address) && !neap_scratch_owns(&scratch, address));
}

int main(void) {
    uint64_t heard = 0;
    neap_arena arena;
    neap_desc desc = {.size = 100,
                      .user = &heard,
                      .fallback = neap_libc_allocator(),
                      .make_room = find_none,
                      .soft_limit = 50,
                      .on_soft_limit = note_limit};
    EXPECT(neap_arena_init(&arena, &desc) == NEAP_OK);
    EXPECT(neap_arena_alloc(&arena, 60, 1) && heard == 60000);
    void *block = neap_arena_alloc(&arena, 70, 1);
    EXPECT(neap_arena_owns(&arena, block) && heard == 60070);
    zeroed_allocators_own_nothing(block);
    neap_heap heap;
    desc = (neap_desc){.size = 1 << 16, .flags = NEAP_SHARED, .fallback = neap_arena_allocator(&arena)};
    EXPECT(neap_heap_init(&heap, &desc) == NEAP_OK);
    neap_heap_destroy(&heap);
    neap_arena_reset(&arena);
    neap_stats stats = neap_arena_stats(&arena);
    EXPECT(stats.overflows == 1 && stats.overflow_used == 0 && stats.overflow_peak == 70);
    neap_arena_destroy(&arena);
}
