// The slow paths of the arena: whatever its window turns away. That is an exact fit, the last 63 bytes, an
// alignment above 64, growth, the soft limit, the fallback, and every refusal.
//
// A block from the fallback steps the region's epoch on. Marks carry that, so it tells which of those blocks
// are younger than a mark. While any is live, `refused_bytes` is not 0, which sends a rewind out of line.
#include <neap/arena.h>

#include "../core/call.h"
#include "../core/inlining.h"
#include "window.h"

static const neap_kind arena_kind = {
    .name = "arena", .grows = true, .overflows = true, .checks = CHECKS_OF_STACKS};

static uint64_t bytes_in_use(const neap_arena *arena) {
    return neap_arena_used_(arena) + overflow_bytes(&arena->region);
}

// Where the top would be if everything had fitted.
static uint64_t wanted_top(const neap_arena *arena) {
    return add_u64(neap_arena_used_(arena), arena->refused_bytes);
}

static void set_refused_bytes(neap_arena *arena, uint64_t bytes) {
    arena->refused_bytes = max_u64(bytes, overflow_count(&arena->region) != 0);
}

// Opens the window at the new top, unless the arena has a listener. A request that would pass the soft limit
// misses the window, and a rewind that would come back under it is sent out of line.
static void set_top(neap_arena *arena, size_t used) {
    neap_region_ *region = &arena->region;
    if (!region->base)
        return;
    size_t room = HAS_LISTENER(region) ? 0 : region->committed - used;
    region->rewind_reach = max_size(arena->cleanup_reach, region->child_reach);
    if (NEAP_UNLIKELY_(region->flags & HAS_SOFT_LIMIT)) {
        uint64_t in_use = used + overflow_bytes(region);
        if (in_use <= region->soft_limit)
            room = (size_t)min_u64(room, region->soft_limit - in_use);
        else
            region->rewind_reach = max_size(region->rewind_reach, (size_t)region->soft_limit + 1);
    }
    arena->window = window_at(region->base + used, room);
}

// Call it before the top falls, which is the only time that the peak could be lost.
static void update_peak(neap_arena *arena) {
    size_t used = neap_arena_used_(arena);
    arena->peak = max_size(arena->peak, used);
    arena->wanted = max_u64(arena->wanted, wanted_top(arena));
}

// It also ends a cursor's loan.
static void lower_top(neap_arena *arena, size_t used, uint64_t refused_bytes) {
    update_peak(arena);
    arena->refused_bytes = refused_bytes;
    arena->lent = false;
    set_top(arena, used);
}

static void free_above(neap_arena *arena, size_t used, uint64_t refused_bytes) {
    size_t freed = neap_arena_used_(arena) - used;
    TELL(neap_on_free, &arena->region, used, freed);
    if (freed != 0)
        drop_children_in(&arena->region, arena->region.base + used, freed);
    lower_top(arena, used, refused_bytes);
}

static bool is_last_block(const neap_arena *arena, const void *block, size_t size) {
    size_t offset = offset_of(&arena->region, block), used = neap_arena_used_(arena);
    return block && !arena->lent && offset <= used &&
           extent_of(&arena->region, offset, size) == used - offset;
}

// Places a block at offset `from` or the next aligned address, and moves the top past it and as much of a red
// zone as fits.
static bool place_block(neap_arena *arena, size_t from, size_t size, size_t align, neap_block *block) {
    neap_region_ *region = &arena->region;
    size_t start = add_size(from, padding_for((uintptr_t)region->base + from, align));
    size_t end = add_size(start, size);
    if (arena->lent || !neap_region_grow(region, end))
        return false;
    size_t zone = min_size(red_zone(region), region->size - end);
    *block = (neap_block){start, size, neap_region_grow(region, end + zone) ? zone : 0};
    update_peak(arena);
    set_top(arena, end + (size_t)block->zone);
    return true;
}

// ---- Cleanups --------------------------------------------------------------------------------------------

// A constructor may add cleanups that lie above its own object's, so the reach covers the earlier ones too.
// A block from the fallback has no place in the reach, and is tagged until its cleanup runs.
void neap_arena_add_cleanup_(neap_arena *arena, neap_cleanup_ *cleanup) {
    neap_region_ *region = &arena->region;
    cleanup->earlier = arena->cleanups;
    cleanup->earlier_reach = arena->cleanup_reach;
    arena->cleanups = cleanup;
    if (is_in_region(region, cleanup))
        arena->cleanup_reach = max_size(arena->cleanup_reach, offset_of(region, cleanup + 1));
    else
        overflow_header(cleanup)->tag = true;
    region->rewind_reach = max_size(region->rewind_reach, arena->cleanup_reach);
}

// It is off the list before it runs, because it may use the arena.
static void run_newest_cleanup(neap_arena *arena) {
    neap_cleanup_ *cleanup = arena->cleanups;
    arena->cleanups = cleanup->earlier;
    arena->cleanup_reach = cleanup->earlier_reach;
    if (!is_in_region(&arena->region, cleanup))
        overflow_header(cleanup)->tag = false;
    cleanup->run(cleanup);
}

static size_t count_overflow_cleanups(const neap_arena *arena, uint64_t epoch) {
    size_t count = 0;
    for (const overflow_block *block = arena->region.overflow.newest; block && block->epoch > epoch;
         block = block->older)
        count += block->tag;
    return count;
}

// Runs the cleanups of the blocks that came after this point.
static void run_cleanups_above(neap_arena *arena, size_t used, uint64_t epoch) {
    size_t in_overflow;
    do {
        while (arena->cleanups && arena->cleanup_reach > used)
            run_newest_cleanup(arena);
        in_overflow = arena->cleanups ? count_overflow_cleanups(arena, epoch) : 0;
        for (size_t left = in_overflow; left > 0 && arena->cleanups; run_newest_cleanup(arena))
            left -= !is_in_region(&arena->region, arena->cleanups);
    } while (in_overflow != 0);
}

// ---- The public calls ------------------------------------------------------------------------------------

neap_result neap_arena_init(neap_arena *arena, const neap_desc *desc) {
    *arena = (neap_arena){0};
    neap_result result = neap_region_init_sized(&arena->region, &arena_kind, desc);
    set_top(arena, 0);
    return result;
}

void neap_arena_destroy(neap_arena *arena) {
    neap_note_destroy(neap_arena_probe(arena));
    run_cleanups_above(arena, 0, 0);
    neap_region_announce_clear(&arena->region, true);
    neap_region_destroy(&arena->region);
    *arena = (neap_arena){0};
}

void neap_arena_reset(neap_arena *arena) {
    run_cleanups_above(arena, 0, 0);
    drop_all_children(&arena->region);
    neap_overflow_free_from(&arena->region, 0);
    enter_call(&arena->region);
    size_t used = neap_arena_used_(arena);
    lower_top(arena, 0, 0);
    TELL(neap_on_reset, &arena->region, used, 0);
    set_top(arena, 0); // at the base as it is now
    leave_call(&arena->region);
}

static void *resize_arena_block(neap_arena *arena, void *old, size_t old_size, size_t size, size_t align) {
    neap_region_ *region = &arena->region;
    neap_block block;
    if (is_last_block(arena, old, old_size)) {
        size_t offset = offset_of(region, old);
        bool fits = place_block(arena, offset, size, align, &block);
        return fits ? move_block(region, offset, old_size, block) : NULL;
    }
    if (old && size <= old_size && neap_is_aligned(old, align))
        return old;
    if (!place_block(arena, neap_arena_used_(arena), size, align, &block))
        return NULL;
    return grant_copy(region, block, old, old_size);
}

// What a request that did not fit would have added, above the blocks that did not fit before it. A block that
// would have been the last would have grown in place.
static uint64_t bytes_lacking(const neap_arena *arena, const void *old, size_t old_size, size_t size,
                              size_t align, bool is_in_fallback) {
    size_t reused = 0;
    if (is_in_fallback)
        reused = overflow_header(old)->end == (uint32_t)wanted_top(arena) ? old_size : 0;
    else if (is_last_block(arena, old, old_size))
        reused = neap_arena_used_(arena) - offset_of(&arena->region, old);
    size_t padding = padding_for((uintptr_t)arena->region.base + (size_t)wanted_top(arena) - reused, align);
    size_t needed = add_size(padding, size);
    return needed - min_size(needed, reused);
}

static NEVER_INLINE void *resize_past_budget(neap_arena *arena, void *old, size_t old_size, size_t size,
                                             size_t align, bool is_in_fallback) {
    neap_region_ *region = &arena->region;
    uint64_t lacking = bytes_lacking(arena, old, old_size, size, align, is_in_fallback);
    void *block = ask_fallback(region, is_in_fallback ? old : NULL, size, align);
    if (block && block == old)
        return block;
    set_refused_bytes(arena, add_u64(arena->refused_bytes, lacking));
    if (block)
        overflow_header(block)->end = (uint32_t)wanted_top(arena);
    if (block && !is_in_fallback) {
        overflow_header(block)->epoch = ++region->epoch;
        if (old)
            memcpy(block, old, min_size(old_size, size));
    }
    if (!arena->lent)
        set_top(arena, neap_arena_used_(arena));
    return block;
}

static void *request_from_arena(neap_arena *arena, void *old, size_t old_size, size_t size, size_t align) {
    neap_region_ *region = &arena->region;
    bool is_in_fallback = is_overflow(region, old);
    void *block = NULL;
    enter_call(region);
    uint64_t before = bytes_in_use(arena);
    if (may_grant(region) && neap_is_power_of_two(align) && region->base) {
        while (!is_in_fallback && !(block = resize_arena_block(arena, old, old_size, size, align)) &&
               !arena->lent && size <= region->size && handler_made_room(region, size, align))
            before = bytes_in_use(arena);
        arena->allocs += block && block != old;
        if (!block && (!arena->lent || (is_in_fallback && size <= old_size)))
            block = resize_past_budget(arena, old, old_size, size, align, is_in_fallback);
    }
    arena->failures += !block;
    if (block)
        leave_grant(region, before, bytes_in_use(arena), size, align);
    else
        leave_request(region, false, size, align);
    return block;
}

void *neap_arena_alloc_slow_(neap_arena *arena, size_t size, size_t align) {
    return request_from_arena(arena, NULL, 0, size, align);
}

void *neap_arena_alloc_zeroed(neap_arena *arena, size_t size, size_t align) {
    void *block = neap_arena_alloc(arena, size, align);
    return block ? memset(block, 0, size) : NULL;
}

void *neap_arena_resize(neap_arena *arena, void *block, size_t old_size, size_t new_size, size_t align) {
    return block ? request_from_arena(arena, block, old_size, new_size, align)
                 : neap_arena_alloc(arena, new_size, align);
}

void neap_arena_rewind_slow_(neap_arena *arena, const neap_mark *mark) {
    if (mark->arena == arena && mark->used <= neap_arena_used_(arena))
        run_cleanups_above(arena, mark->used, mark->epoch);
    enter_call(&arena->region);
    neap_rewind request = {0, mark->arena == arena, mark->epoch, mark->used, neap_arena_used_(arena)};
    bool is_rewound = may_rewind(&arena->region, request);
    if (is_rewound)
        free_above(arena, mark->used, min_u64(mark->refused_bytes, arena->refused_bytes));
    leave_call(&arena->region);
    if (is_rewound && has_fallback(&arena->region)) {
        neap_overflow_free_from(&arena->region, mark->epoch + 1);
        set_refused_bytes(arena, arena->refused_bytes);
        set_top(arena, mark->used); // with fewer bytes in use
    }
}

size_t neap_arena_trim(neap_arena *arena, size_t keep) {
    if (arena->lent)
        return 0;
    size_t used = neap_arena_used_(arena);
    size_t trimmed = neap_region_trim(&arena->region, max_size(used, keep));
    set_top(arena, used);
    return trimmed;
}

bool neap_arena_owns(const neap_arena *arena, const void *address) {
    return region_owns(&arena->region, address);
}

neap_stats neap_arena_stats(const neap_arena *arena) {
    size_t used = neap_arena_used_(arena);
    size_t peak = max_size(arena->peak, used);
    neap_stats stats = {
        .capacity = arena->region.size,
        .used = used,
        .peak = peak,
        .allocs = arena->allocs,
        .failures = arena->failures,
        .wanted = max_u64(max_u64(arena->wanted, peak), wanted_top(arena)),
    };
    return neap_overflow_stats(&arena->region, stats, NEAP_BYTES);
}

static neap_stats probe_arena(const void *self) {
    neap_note_reading(&((const neap_arena *)self)->region);
    return neap_arena_stats(self);
}

neap_probe neap_arena_probe(const neap_arena *arena) {
    return (neap_probe){arena->region.name, NEAP_BYTES, probe_arena, arena};
}

bool neap_arena_validate(const neap_arena *arena) {
    const neap_region_ *region = &arena->region;
    if (!passes_checks(region))
        return false;
    size_t used = neap_arena_used_(arena);
    return used <= region->committed && arena->window.room <= region->committed - used &&
           region->committed <= region->size && arena->peak <= region->size &&
           (arena->window.room == 0 || neap_is_aligned(arena->window.limit, NEAP_WINDOW_ALIGN_));
}

static void *resize_in_arena(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return neap_arena_resize(self, block, old_size, new_size, align);
}

// A block that would have been the last would have given its bytes back.
static void release_overflow(neap_arena *arena, void *block, size_t size) {
    const overflow_block *header = overflow_header(block);
    if (header->size != size || header->tag)
        return;
    uint64_t returned = header->end == (uint32_t)wanted_top(arena) ? min_u64(size, arena->refused_bytes) : 0;
    update_peak(arena);
    neap_overflow_free(&arena->region, block);
    set_refused_bytes(arena, arena->refused_bytes - returned);
    if (!arena->lent)
        set_top(arena, neap_arena_used_(arena));
}

// Any other block stays as it is: a release may come after a rewind, when its bytes are another block's.
static void release_to_arena(void *self, void *block, size_t size, size_t align) {
    neap_arena *arena = self;
    (void)align;
    if (is_overflow(&arena->region, block)) {
        release_overflow(arena, block, size);
        return;
    }
    enter_call(&arena->region);
    if (is_last_block(arena, block, size))
        free_above(arena, offset_of(&arena->region, block), arena->refused_bytes);
    leave_call(&arena->region);
}

neap_allocator neap_arena_allocator(neap_arena *arena) {
    return note_parent(ARENA_PARENT, offsetof(neap_arena, region),
                       (neap_allocator){resize_in_arena, release_to_arena, arena});
}
