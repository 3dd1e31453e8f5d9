#include "save.h"

#include <neap/detail/window.h>

// The header starts with these bytes. Up to SAVE_STATE_AT it tells the container's shape, and then its state.
static const unsigned char save_signature[] = {'n', 'w', 1};

enum { SAVE_KIND_AT = sizeof save_signature, SAVE_COLUMNS_AT, SAVE_ITEM_SIZE_AT = 8, SAVE_STATE_AT = 16 };
enum { SAVE_OF_TABLE = 1, SAVE_WITH_AGES = 2, SAVE_WITH_KEYS = 4 };

// All but the count are zero for a keyed table.
typedef struct {
    uint32_t count, watermark, retired, first_generation, next_free, oldest;
} save_state;

enum { SAVE_HEADER_SIZE = SAVE_STATE_AT + sizeof(save_state), SAVE_STRIDE_SIZE = 8 };

static void write_save_shape(neap_save_shape shape, unsigned char out[SAVE_STATE_AT]) {
    memcpy(out, save_signature, sizeof save_signature);
    out[SAVE_KIND_AT] =
        (unsigned char)((shape.columns ? SAVE_OF_TABLE : 0) | (shape.handles->ages ? SAVE_WITH_AGES : 0) |
                        (shape.handles->is_keyed ? SAVE_WITH_KEYS : 0));
    store_little_u32(out + SAVE_COLUMNS_AT, shape.column_count);
    store_little_u64(out + SAVE_ITEM_SIZE_AT, shape.item_size);
}

static save_state save_state_of(const neap_handles_ *handles) {
    uint32_t count = neap_handles_count_(handles);
    if (handles->is_keyed)
        return (save_state){.count = count};
    return (save_state){
        count,          handles->watermark, handles->retired, handles->first_generation, handles->next_free,
        handles->oldest};
}

static neap_save_plan plan_save(neap_save_shape shape, save_state state) {
    size_t row_size = shape.columns ? 0 : shape.item_size;
    for (unsigned i = 0; shape.columns && i < shape.column_count; i++)
        row_size += shape.columns[i].stride;
    uint32_t entries = shape.handles->is_keyed ? state.count : state.watermark;
    neap_save_plan plan = {.items = SAVE_HEADER_SIZE + (size_t)shape.column_count * SAVE_STRIDE_SIZE};
    plan.entries = add_size(plan.items, neap_array_size_(row_size, state.count));
    plan.ages = add_size(plan.entries, neap_array_size_(SAVE_ENTRY_SIZE, entries));
    size_t ages_size = neap_array_size_(SAVE_AGE_SIZE, shape.handles->ages ? entries : 0);
    plan.size = add_size(add_size(plan.ages, ages_size), SAVE_CHECKSUM_SIZE);
    return plan;
}

static bool save_overlaps(const neap_region_ *region, const void *bytes, size_t size) {
    uintptr_t base = (uintptr_t)region->base, start = (uintptr_t)bytes;
    return start - base < region->size || base - start < size;
}

// ---- Writing ---------------------------------------------------------------------------------------------

neap_save_plan neap_save_plan_of(neap_save_shape shape) {
    return shape.region->base ? plan_save(shape, save_state_of(shape.handles)) : (neap_save_plan){0};
}

static void write_saved_ages(const neap_handles_ *handles, unsigned char *out) {
    const neap_entry_ *entries = handles->entries;
    const neap_age_ *ages = handles->ages;
    for (size_t index = 0, end = handles->watermark; index < end; index++)
        store_little_u32(out + index * SAVE_AGE_SIZE,
                         ages[index].newer & (0 - entries[index].generation % 2));
}

neap_result neap_save_begin(neap_save_shape shape, unsigned char *out, size_t out_size, size_t *written) {
    neap_save_plan plan = neap_save_plan_of(shape);
    if (written)
        *written = 0;
    if (plan.size > out_size)
        return NEAP_NO_MEMORY;
    if (!out || !shape.region->base || save_overlaps(shape.region, out, plan.size))
        return NEAP_BAD_ARGUMENT;
    save_state state = save_state_of(shape.handles);
    write_save_shape(shape, out);
    copy_little_u32s(out + SAVE_STATE_AT, &state, sizeof state);
    for (size_t i = 0; i < shape.column_count; i++)
        store_little_u64(out + SAVE_HEADER_SIZE + i * SAVE_STRIDE_SIZE, shape.columns[i].stride);
    if (shape.handles->ages)
        write_saved_ages(shape.handles, out + plan.ages);
    if (written)
        *written = plan.size;
    return NEAP_OK;
}

void neap_save_finish(unsigned char *out, size_t size) {
    neap_save_checksum(out, size - SAVE_CHECKSUM_SIZE, out + (size - SAVE_CHECKSUM_SIZE));
}

// ---- Reading ---------------------------------------------------------------------------------------------

static bool save_has_shape(neap_save_shape shape, const unsigned char *bytes) {
    unsigned char expected[SAVE_STATE_AT];
    write_save_shape(shape, expected);
    for (size_t i = 0; i < shape.column_count; i++)
        if (load_little_u64(bytes + SAVE_HEADER_SIZE + i * SAVE_STRIDE_SIZE) != shape.columns[i].stride)
            return false;
    return memcmp(bytes, expected, sizeof expected) == 0;
}

static bool save_has_its_checksum(const unsigned char *bytes, size_t size) {
    unsigned char expected[SAVE_CHECKSUM_SIZE];
    neap_save_checksum(bytes, size - sizeof expected, expected);
    return memcmp(bytes + (size - sizeof expected), expected, sizeof expected) == 0;
}

static bool save_state_is_sound(save_state state, const neap_handles_ *handles) {
    if (handles->is_keyed)
        return memcmp(&state, &(save_state){.count = state.count}, sizeof state) == 0;
    return (uint64_t)state.count + state.retired <= state.watermark &&
           neap_generation_is_live_(state.first_generation) && (handles->ages || state.oldest == NO_INDEX);
}

neap_result neap_save_open(neap_save *save, neap_save_shape shape, const unsigned char *bytes, size_t size) {
    const neap_handles_ *handles = shape.handles;
    if (!shape.region->base || (bytes && save_overlaps(shape.region, bytes, size)))
        return NEAP_BAD_ARGUMENT;
    if (!bytes || size < SAVE_HEADER_SIZE)
        return NEAP_BAD_DATA;
    save_state state;
    copy_little_u32s(&state, bytes + SAVE_STATE_AT, sizeof state);
    neap_save_plan plan = plan_save(shape, state);
    if (plan.size != size || size == SIZE_MAX || !save_has_shape(shape, bytes) ||
        !save_state_is_sound(state, handles) || !save_has_its_checksum(bytes, size))
        return NEAP_BAD_DATA;
    *save = (neap_save){
        .handles = {.adds = state.count,
                    .watermark = state.watermark,
                    .retired = state.retired,
                    .first_generation = state.first_generation,
                    .next_free = state.next_free,
                    .oldest = state.oldest},
        .count = state.count,
        .entries = bytes + plan.entries,
        .ages = handles->ages ? bytes + plan.ages : NULL,
        .items = bytes + plan.items,
    };
    if (!handles->is_keyed && !neap_save_lists_are_whole(save))
        return NEAP_BAD_DATA;
    return max_u64(state.count, state.watermark) <= handles->capacity ? NEAP_OK : NEAP_NO_MEMORY;
}

// The save has the links one way. Returns the newest.
static uint32_t read_saved_ages(const neap_save *save, neap_age_ *ages) {
    uint32_t newest = NO_INDEX;
    for (uint32_t index = 0, end = save->handles.watermark; index < end; index++) {
        uint32_t newer = load_little_u32(save->ages + (size_t)index * SAVE_AGE_SIZE);
        ages[index].newer = newer;
        if (neap_generation_is_live_(saved_entry(save->entries, index).generation))
            *(newer == NO_INDEX ? &newest : &ages[newer].older) = index;
    }
    if (newest != NO_INDEX)
        ages[save->handles.oldest].older = NO_INDEX;
    return newest;
}

void neap_save_restore_handles(const neap_save *save, neap_handles_ *handles) {
    neap_handles_ saved = save->handles;
    copy_little_u32s(handles->entries, save->entries, saved.watermark * sizeof(neap_entry_));
    saved.newest = save->ages ? read_saved_ages(save, handles->ages) : NO_INDEX;
    neap_handles_restore(handles, &saved);
}
