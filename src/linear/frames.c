#include <neap/frames.h>

#include "../core/call.h"
#include "../core/plan.h"
#include "arena_group.h"

static const neap_kind frames_kind = {
    .name = "frames", .grows = true, .overflows = true, .checks = NEAP_CHECK_CALLS};

struct neap_frames_cell_ {
    alignas(NEAP_CACHE_LINE) neap_arena arena;
};

typedef struct {
    neap_layout bookkeeping, whole;
    size_t cells, probed, slices; // offsets
    size_t arena_count, slice_stride;
} frames_plan;

static frames_plan plan_frames(unsigned workers, unsigned in_flight, size_t arena_size) {
    neap_layout slice = neap_layout_of(arena_size, NEAP_CACHE_LINE);
    frames_plan plan = {.arena_count = neap_array_size_(workers, in_flight),
                        .slice_stride = plan_stride(slice)};
    plan.bookkeeping = plan.arena_count && arena_size ? plan_empty() : plan_invalid();
    plan.cells = plan_add(&plan.bookkeeping, NEAP_LAYOUT(struct neap_frames_cell_), plan.arena_count);
    plan.probed = plan_add(&plan.bookkeeping, NEAP_LAYOUT(neap_stats), in_flight);
    plan.whole = plan.bookkeeping;
    plan.slices = plan_add(&plan.whole, slice, plan.arena_count);
    return plan;
}

size_t neap_frames_bytes(unsigned workers, unsigned in_flight, size_t arena_size) {
    return plan_bytes(plan_frames(workers, in_flight, arena_size).whole);
}

static neap_result init_region(neap_region_ *region, const frames_plan *plan, neap_desc desc) {
    if (!neap_desc_is_on_pages(&desc) || !plan_is_valid(plan->whole))
        return neap_region_init_planned(region, &frames_kind, &desc, plan->whole);
    if (desc.size != 0 && desc.size < plan->whole.size)
        return neap_no_memory(&desc, "desc.size is too small; neap_frames_bytes gives enough");
    desc.flags &= ~(unsigned)NEAP_HUGE_PAGES; // for the arenas; the bookkeeping would waste one
    return neap_region_init_planned(region, &frames_kind, &desc, plan->bookkeeping);
}

static neap_arena *arena_at(const neap_frames *frames, size_t row, unsigned worker) {
    return &frames->cells[row * frames->workers + worker].arena;
}

static size_t arena_count(const neap_frames *frames) {
    return (size_t)frames->workers * frames->in_flight;
}

static neap_stats row_stats(const neap_frames *frames, unsigned row) {
    neap_stats stats = {0};
    for (unsigned worker = 0; worker < frames->workers; worker++)
        stats = arena_group_worst(stats, neap_arena_stats(arena_at(frames, row, worker)));
    return stats;
}

neap_result neap_frames_init(neap_frames *frames, unsigned workers, unsigned in_flight, size_t arena_size,
                             const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    *frames = (neap_frames){0};
    if (workers == 0 || in_flight == 0 || arena_size == 0)
        return neap_bad_argument(desc, !workers     ? "workers is 0"
                                       : !in_flight ? "in_flight is 0"
                                                    : "arena_size is 0");
    frames_plan plan = plan_frames(workers, in_flight, arena_size);
    neap_result result = init_region(&frames->region, &plan, *desc);
    if (result != NEAP_OK)
        return result;

    unsigned char *base = memset(frames->region.base, 0, plan.bookkeeping.size);
    frames->cells = (void *)(base + plan.cells);
    frames->probed = (void *)(base + plan.probed);
    frames->workers = workers;
    frames->in_flight = in_flight;

    frames->region.overflow.turn = &frames->region.overflow.own_turn;
    neap_desc part = *desc;
    part.size = arena_size;
    if (desc->max_size != 0 && plan.arena_count != 0)
        part.max_size = max_size(desc->max_size / plan.arena_count, 1); // 0 would mean no limit was given
    for (size_t i = 0; i < plan.arena_count && result == NEAP_OK; i++) {
        void *slice = neap_desc_is_on_pages(desc) ? NULL : base + plan.slices + i * plan.slice_stride;
        unsigned worker = (unsigned)(i % workers);
        result = arena_group_init_part(&frames->cells[i].arena, &frames->region, worker, part, slice);
        frames->is_checked |= HAS_LISTENER(&frames->cells[i].arena.region);
    }
    if (result != NEAP_OK)
        neap_frames_destroy(frames);
    return result;
}

void neap_frames_destroy(neap_frames *frames) {
    for (unsigned row = 0; row < frames->in_flight; row++) // the probe itself reads only the newest
        frames->probed[row] = row_stats(frames, row);
    neap_note_destroy(neap_frames_probe(frames));
    neap_members_leave(&frames->region);
    for (size_t i = 0; i < arena_count(frames); i++)
        neap_arena_destroy(&frames->cells[i].arena);
    neap_region_destroy(&frames->region);
    *frames = (neap_frames){0};
}

void neap_frames_reset(neap_frames *frames) {
    for (size_t i = 0; i < arena_count(frames); i++)
        neap_arena_reset(&frames->cells[i].arena);
}

void neap_frames_begin(neap_frames *frames, uint64_t frame) {
    if (frames->in_flight == 0)
        return;
    enter_call(&frames->region);
    frames->newest_row = (unsigned)(frame % frames->in_flight);
    leave_call(&frames->region);
    for (unsigned worker = 0; worker < frames->workers; worker++)
        neap_arena_reset(arena_at(frames, frames->newest_row, worker));
    for (size_t i = 0; frames->is_checked && i < arena_count(frames); i++)
        TELL(neap_on_frame, &frames->cells[i].arena.region, frame, i / frames->workers == frames->newest_row);
}

neap_arena *neap_frames_arena(neap_frames *frames, uint64_t frame, unsigned worker) {
    if (NEAP_LIKELY_(worker < frames->workers))
        return arena_at(frames, (size_t)(frame % frames->in_flight), worker);
    TELL(neap_on_mistake, &frames->region, NO_SUCH_WORKER, worker);
    return NULL;
}

bool neap_frames_owns(const neap_frames *frames, const void *address) {
    for (size_t i = 0; i < arena_count(frames); i++)
        if (neap_arena_owns(&frames->cells[i].arena, address))
            return true;
    return false;
}

neap_stats neap_frames_stats(const neap_frames *frames) {
    neap_stats stats = {0};
    for (unsigned row = 0; row < frames->in_flight; row++)
        stats = arena_group_worst(stats, row_stats(frames, row));
    return stats;
}

static neap_stats probe_frames(const void *self) {
    const neap_frames *frames = self;
    neap_stats stats = {0};
    if (frames->in_flight == 0)
        return stats;
    neap_note_reading(&frames->region);
    frames->probed[frames->newest_row] = row_stats(frames, frames->newest_row);
    for (unsigned row = 0; row < frames->in_flight; row++)
        stats = arena_group_worst(stats, frames->probed[row]);
    stats.used = frames->probed[frames->newest_row].used;
    stats.overflow_used = frames->probed[frames->newest_row].overflow_used;
    return stats;
}

neap_probe neap_frames_probe(const neap_frames *frames) {
    return (neap_probe){frames->region.name, NEAP_BYTES, probe_frames, frames};
}

bool neap_frames_validate(const neap_frames *frames) {
    for (size_t i = 0; i < arena_count(frames); i++)
        if (!neap_arena_validate(&frames->cells[i].arena))
            return false;
    return true;
}
