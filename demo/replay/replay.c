#include "replay.h"

#include "mimalloc_entries.h"
#include <inttypes.h>
#include <neap/arena.h>
#include <stdlib.h>

#define LARGEST_ARENA ((size_t)1 << 30)

typedef struct {
    const trace_event *next;
    malloc_entries heap;
    unsigned char **blocks; // by number
    uint64_t checksum;
    uint64_t heap_calls; // counted here: neap::count would add its own cost to each
    neap_arena table;    // holds `blocks`
} replayer;

static void replayer_init(replayer *player, const text_trace *trace) {
    *player = (replayer){.next = trace->events, .heap = {malloc, posix_memalign, realloc, free}};
    // Resident, so that the frames do not fault on it.
    neap_desc desc = {.size = ((size_t)trace->block_count + 1) * sizeof *player->blocks};
    need_ok(neap_arena_init(&player->table, &desc));
    player->blocks = need_block(NEAP_NEW(&player->table, unsigned char *, trace->block_count));
}

// At least one byte, for the stamp. A size that size_t cannot hold becomes one that nothing grants.
static size_t size_to_ask(uint64_t size) {
    if (size > SIZE_MAX)
        return SIZE_MAX;
    return size ? (size_t)size : 1;
}

static inline void *ask_arena(neap_arena *arena, const trace_event *event, void *old) {
    size_t size = size_to_ask(event->size);
    if (event->action == TRACE_ALLOC)
        return neap_arena_alloc(arena, size, event->align);
    return neap_arena_resize(arena, old, size_to_ask(event->old_size), size, event->align);
}

static inline void *ask_malloc(const malloc_entries *heap, const trace_event *event, void *old) {
    size_t size = size_to_ask(event->size);
    if (event->action == TRACE_RESIZE)
        return heap->resize(old, size);
    if (event->align <= alignof(max_align_t))
        return heap->alloc(size);
    void *block;
    return heap->alloc_aligned(&block, event->align, size) == 0 ? block : NULL;
}

// Each block is stamped when it is allocated, and the stamp goes into the checksum when it is freed.
static void replay_frame(replayer *player, neap_arena *arena) {
    unsigned char **blocks = player->blocks;
    uint64_t checksum = player->checksum, heap_calls = 0;
    const trace_event *event = player->next;
    for (; event->action != TRACE_END_FRAME; event++) {
        unsigned char **block = &blocks[event->block];
        bool is_in_arena = arena && event->dies_in_frame;
        if (event->action == TRACE_FREE) {
            checksum = checksum * 31 + **block;
            if (!is_in_arena)
                player->heap.release(*block);
            continue;
        }
        *block = is_in_arena ? ask_arena(arena, event, *block) : ask_malloc(&player->heap, event, *block);
        heap_calls += !is_in_arena;
        if (!*block)
            fail("block %" PRIu32 ": no memory for its %" PRIu64 " bytes", event->block, event->size);
        if (event->action == TRACE_ALLOC)
            **block = (unsigned char)event->block;
    }
    if (arena)
        neap_arena_reset(arena);
    player->checksum = checksum;
    player->heap_calls += heap_calls;
    player->next = event + 1;
}

void replay_round(version which, const void *context, outcome *result) {
    const replay_plan *plan = context;
    replayer player;
    neap_arena arena;
    neap_telemetry telemetry;
    replayer_init(&player, plan->trace);
    if (which == WITH_MIMALLOC)
        player.heap = mimalloc;
    need_ok(neap_arena_init(&arena, &(neap_desc){.name = "frame", .size = size_to_ask(plan->arena_size)}));
    need_ok(neap_telemetry_init(&telemetry, result->frames, 0, NULL));

    for (uint32_t frame = 0; frame < plan->loading_frames; frame++)
        replay_frame(&player, NULL);
    player.heap_calls = 0;
    neap_telemetry_reset(&telemetry);
    for (uint32_t frame = 0; frame < result->frames; frame++) {
        replay_frame(&player, which == WITH_NEAP ? &arena : NULL);
        neap_telemetry_end_frame(&telemetry);
    }
    outcome_add_round(result, &telemetry, player.checksum);
    result->heap_calls += player.heap_calls;

    neap_telemetry_destroy(&telemetry);
    neap_arena_destroy(&arena);
    neap_arena_destroy(&player.table);
}

static void skip_frame(replayer *player) {
    while (player->next++->action != TRACE_END_FRAME) {
    }
}

// Makes the arena's calls alone, and touches no block. Returns false if the arena refuses one.
static bool try_frame(replayer *player, neap_arena *arena, replay_needs *needs) {
    for (const trace_event *event; (event = player->next++)->action != TRACE_END_FRAME;) {
        needs->blocks += event->action == TRACE_ALLOC;
        if (!event->dies_in_frame || event->action == TRACE_FREE)
            continue;
        needs->frame_blocks += event->action == TRACE_ALLOC;
        unsigned char **block = &player->blocks[event->block];
        *block = ask_arena(arena, event, *block);
        if (!*block)
            return false;
    }
    neap_arena_reset(arena);
    return true;
}

replay_needs measure_needs(const replay_plan *plan) {
    replay_needs needs = {0};
    replayer player;
    neap_arena arena;
    neap_telemetry telemetry;
    replayer_init(&player, plan->trace);
    need_ok(neap_arena_init(&arena, &(neap_desc){.max_size = LARGEST_ARENA, .flags = NEAP_LAZY_PAGES}));
    for (uint32_t frame = 0; frame < plan->trace->frame_count; frame++) {
        if (frame < plan->loading_frames)
            skip_frame(&player);
        else if (!try_frame(&player, &arena, &needs))
            fail("frame %" PRIu32 " needs an arena of over 1 GiB; if it is loading, pass a larger --skip",
                 frame);
    }

    need_ok(neap_telemetry_init(&telemetry, 1, 1, NULL));
    need_ok(neap_telemetry_watch(&telemetry, neap_arena_probe(&arena)));
    neap_telemetry_end_frame(&telemetry);
    neap_advice advice = {0};
    neap_telemetry_advice(&telemetry, 0, &advice);
    needs.arena_peak = advice.stats.peak;
    needs.arena_advice = advice.capacity;

    neap_telemetry_destroy(&telemetry);
    neap_arena_destroy(&arena);
    neap_arena_destroy(&player.table);
    return needs;
}
