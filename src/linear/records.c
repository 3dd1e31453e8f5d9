// An add claims its bytes and its entry with one compare-and-swap on a word that holds both the top and the
// count. So the two ends never cross, offsets rise with indices, and a refusal writes nothing. Resize and
// compact keep that order, which lets compact and pack each work in one pass with no memory of their own.
#include <neap/records.h>

#include "../core/call.h"
#include "records_table.h"

static const neap_kind records_kind = {
    .name = "records",
    .flags = NEAP_ONE_THREAD,
    .checks = NEAP_CHECK_ALL & ~NEAP_CHECK_MARKS,
    .is_shared = true,
};

enum { RECORDS_NARROW_SIZE = 32 << 10 }; // the largest buffer in which twice an offset fits a narrow field

static inline void records_note_align(records_state *state, size_t align) {
    while (NEAP_UNLIKELY_((size_t)1 << state->align_log < align))
        state->align_log++;
}

// Pack puts a header first, which moves each record up by at most the room of two entries or the largest
// alignment. Counting that here is what makes the buffer's size enough for its packed form.
static inline uint64_t records_used(const neap_records *records, records_state state) {
    uint64_t entry = 2 * records->width;
    uint64_t header = max_u64(2 * entry, (uint64_t)1 << state.align_log);
    return state.count == 0 ? 0 : add_u64(state.top, header + state.count * entry);
}

// For all but add. The top may fall, which is the only time that the peak could be lost.
static void records_set_state(neap_records *records, records_state state) {
    uint64_t used = records_used(records, records_state_now(records));
    records->peak = max_u64(records->peak, used);
    records->wanted = max_u64(records->wanted, add_u64(used, records->refused_bytes));
    records->state = records_word_of(state);
}

static bool records_can_align(const neap_records *records, size_t align) {
    return neap_is_power_of_two(align) && align <= records->align;
}

static void *records_leave(neap_records *records, void *record, size_t size, size_t align) {
    if (!record)
        fetch_add_u64(&records->failures, 1);
    leave_request(&records->region, record != NULL, size, align);
    return record;
}

// A red zone keeps each record apart from the next, and only the table cuts it short.
static neap_block record_block(const neap_records *records, record_entry entry) {
    size_t table = records->region.size - (size_t)records_state_now(records).count * 2 * records->width;
    return (neap_block){entry.offset, entry.size,
                        min_size(red_zone(&records->region), table - entry.offset - entry.size)};
}

// For a request that would have raised `used` by `growth`.
static void *records_fall_short(neap_records *records, uint64_t growth) {
    add_saturating_u64(&records->refused_bytes, growth);
    return NULL;
}

// What the memory's source promises, so that the same calls fare the same in every run.
static size_t records_buffer_align(const neap_region_ *region, const neap_desc *desc) {
    uintptr_t address = (uintptr_t)region->base;
    uintptr_t align = desc->buffer ? address & (0 - address) : region->block_layout.align;
    return min_size(align, NEAP_RECORDS_MAX_SIZE);
}

neap_result neap_records_init(neap_records *records, const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    *records = (neap_records){0};
    size_t size = max_size(desc->size, desc->max_size);
    if (size > NEAP_RECORDS_MAX_SIZE)
        return neap_bad_argument(desc, "desc.size is above NEAP_RECORDS_MAX_SIZE");
    if (size != 0 && size < 4 * RECORDS_NARROW)
        return neap_no_memory(desc, "desc.size is less than the 8 bytes of a packed header");
    neap_result result = neap_region_init_sized(&records->region, &records_kind, desc);
    if (result != NEAP_OK)
        return result;
    records->width = size <= RECORDS_NARROW_SIZE ? RECORDS_NARROW : RECORDS_WIDE;
    records->align = records_buffer_align(&records->region, desc);
    if (!HAS_LISTENER(&records->region) && desc->flags & NEAP_ONE_THREAD && records->width == RECORDS_NARROW)
        records->inline_size = size;
    return NEAP_OK;
}

void neap_records_destroy(neap_records *records) {
    neap_note_destroy(neap_records_probe(records));
    neap_region_destroy(&records->region);
    *records = (neap_records){0};
}

void neap_records_reset(neap_records *records) {
    enter_call(&records->region);
    records_state held = records_state_now(records);
    records->allocs += held.count;
    records_set_state(records, (records_state){0});
    records->refused_bytes = 0;
    TELL(neap_on_reset, &records->region, (size_t)held.top, (size_t)held.count * 2 * records->width);
    leave_call(&records->region);
}

static inline bool records_claim(neap_records *records, uint64_t *seen, records_state state) {
    if (!(records->region.flags & NEAP_ONE_THREAD))
        return compare_swap_u64(&records->state, seen, records_word_of(state));
    records->state = records_word_of(state);
    return true;
}

static void *records_place(neap_records *records, size_t size, size_t align, uint32_t *index) {
    if (NEAP_UNLIKELY_(!may_grant(&records->region) || !records_can_align(records, align)))
        return NULL;
    size_t gap = red_zone(&records->region);
    uint64_t seen = load_relaxed_u64(&records->state);
    records_state after;
    do {
        after = records_state_of(seen);
        after.top = add_u64(record_offset_from(after.top + (after.count ? gap : 0), align), size);
        after.count++;
        records_note_align(&after, align);
        uint64_t used = records_used(records, after);
        if (NEAP_UNLIKELY_(used > records->region.size)) {
            uint64_t growth = used - records_used(records, records_state_of(seen));
            if (load_relaxed_u64(&records->refused_bytes) !=
                0) // it would have lain above another refused record
                growth = max_u64(growth, add_u64(round_up(size, align), 2 * records->width));
            return records_fall_short(records, growth);
        }
    } while (!records_claim(records, &seen, after));

    record_entry entry = {(size_t)after.top - size, size, align};
    size_t entry_size = 2 * records->width;
    TELL(neap_on_bookkeeping, &records->region, records->region.size - after.count * entry_size, entry_size);
    record_entry_store(records, after.count - 1, entry);
    TELL(neap_on_grant, &records->region, record_block(records, entry));
    if (index)
        *index = after.count - 1;
    return records->region.base + entry.offset;
}

void *neap_records_add_slow_(neap_records *records, size_t size, size_t align, uint32_t *index) {
    enter_call(&records->region);
    return records_leave(records, records_place(records, size, align, index), size, align);
}

void *neap_records_get(const neap_records *records, uint32_t index, size_t *size) {
    record_entry entry = record_entry_find(records, index);
    if (size)
        *size = entry.size;
    return record_is_live(entry) ? records->region.base + entry.offset : NULL;
}

void *neap_records_next(const neap_records *records, uint32_t *index, size_t *size) {
    void *record;
    while (!(record = neap_records_get(records, *index, size)) && *index < records_state_now(records).count)
        ++*index;
    return record;
}

uint32_t neap_records_count(const neap_records *records) {
    return records_state_now(records).count;
}

size_t neap_records_top(const neap_records *records) {
    return (size_t)records_state_now(records).top;
}

bool neap_records_remove(neap_records *records, uint32_t index) {
    neap_region_ *region = &records->region;
    enter_call(region);
    record_entry entry = record_entry_find(records, index);
    if (record_is_live(entry)) {
        record_entry_store(records, index, (record_entry){0});
        TELL(neap_on_free, region, entry.offset, extent_of(region, entry.offset, entry.size));
    }
    leave_call(region);
    return record_is_live(entry);
}

static void *records_move(neap_records *records, uint32_t index, record_entry from, record_entry to) {
    record_entry_store(records, index, to);
    return move_block(&records->region, from.offset, from.size, record_block(records, to));
}

// The records that a resized one pushes up: those after it and before `stop`, which will reach to `end`.
typedef struct {
    uint32_t stop;
    uint64_t end;
} records_push;

static records_push records_plan_push(const neap_records *records, uint32_t index, uint64_t end, size_t gap) {
    records_push push = {index + 1, end};
    for (uint32_t count = records_state_now(records).count; push.stop < count; push.stop++) {
        record_entry entry = record_entry_load(records, push.stop);
        if (!record_is_live(entry))
            continue;
        if (entry.offset >= push.end + gap)
            break;
        push.end = record_offset_from(push.end + gap, entry.align) + entry.size;
    }
    return push;
}

// The last goes first, and each as high as it can, which is no lower than the plan had it.
static void records_push_up(neap_records *records, uint32_t index, records_push push, size_t gap) {
    size_t end = (size_t)push.end;
    for (uint32_t i = push.stop - 1; i > index; i--) {
        record_entry entry = record_entry_load(records, i);
        if (!record_is_live(entry))
            continue;
        end = neap_align_down(end - entry.size, entry.align);
        records_move(records, i, entry, (record_entry){end, entry.size, entry.align});
        end -= gap;
    }
}

static void *records_refit(neap_records *records, uint32_t index, size_t new_size, size_t align) {
    size_t gap = red_zone(&records->region);
    record_entry entry = record_entry_find(records, index);
    if (!may_grant(&records->region) || !record_is_live(entry) || !records_can_align(records, align))
        return NULL;
    if (new_size > records->region.size)
        return records_fall_short(records, new_size - entry.size);

    records_state before = records_state_now(records), after = before;
    uint64_t offset = record_offset_from(entry.offset, align);
    records_push push = records_plan_push(records, index, offset + new_size, gap);
    if (push.stop == after.count)
        after.top = push.end;
    records_note_align(&after, align);
    uint64_t used = records_used(records, after);
    if (used > records->region.size)
        return records_fall_short(records, used - records_used(records, before));

    records_set_state(records, after);
    records_push_up(records, index, push, gap);
    records->allocs += offset != entry.offset;
    return records_move(records, index, entry, (record_entry){(size_t)offset, new_size, align});
}

void *neap_records_resize(neap_records *records, uint32_t index, size_t new_size, size_t align) {
    enter_call(&records->region);
    return records_leave(records, records_refit(records, index, new_size, align), new_size, align);
}

void neap_records_compact(neap_records *records) {
    enter_call(&records->region);
    size_t from = 0, gap = red_zone(&records->region);
    records_state state = {.count = records_state_now(records).count};
    for (uint32_t i = 0; i < state.count; i++) {
        record_entry entry = record_entry_load(records, i);
        if (!record_is_live(entry))
            continue;
        size_t offset = (size_t)record_offset_from(from, entry.align);
        records_move(records, i, entry, (record_entry){offset, entry.size, entry.align});
        records_note_align(&state, entry.align);
        state.top = offset + entry.size;
        from = offset + entry.size + gap;
    }
    records_set_state(records, state);
    leave_call(&records->region);
}

bool neap_records_owns(const neap_records *records, const void *address) {
    return is_in_region(&records->region, address);
}

neap_stats neap_records_stats(const neap_records *records) {
    records_state state = records_state_now(records);
    uint64_t used = records_used(records, state);
    neap_stats stats = {
        .capacity = records->region.size,
        .used = used,
        .peak = max_u64(records->peak, used),
        .allocs = records->allocs + state.count,
        .failures = load_relaxed_u64(&records->failures),
        .wanted = max_u64(records->wanted, add_u64(used, load_relaxed_u64(&records->refused_bytes))),
    };
    // A buffer that large has wide entries, which add 4 bytes a record and 8 for the header.
    if (records->width == RECORDS_NARROW && stats.wanted > RECORDS_NARROW_SIZE)
        stats.wanted = add_u64(stats.wanted, min_u64(stats.wanted, 4 * (stats.allocs + stats.failures) + 8));
    return stats;
}

static neap_stats probe_records(const void *self) {
    neap_note_reading(&((const neap_records *)self)->region);
    return neap_records_stats(self);
}

neap_probe neap_records_probe(const neap_records *records) {
    return (neap_probe){records->region.name, NEAP_BYTES, probe_records, records};
}

bool neap_records_validate(const neap_records *records) {
    records_state state = records_state_now(records);
    if (records_used(records, state) > records->region.size)
        return false;
    uint64_t end = 0;
    for (uint32_t i = 0; i < state.count; i++) {
        record_entry entry = record_entry_load(records, i);
        if (!record_is_live(entry) && entry.size == 0)
            continue;
        if (!record_is_live(entry) || entry.offset < end || entry.align > (size_t)1 << state.align_log)
            return false;
        end = (uint64_t)entry.offset + entry.size;
    }
    return end <= state.top && passes_checks(&records->region);
}
