// Packs and unpacks slots: their live items in address order, and then their entries.
#include "../core/inlining.h"
#include "save.h"
#include "slots_parts.h"

static neap_save_shape save_shape_of_slots(const neap_slots *slots) {
    return (neap_save_shape){&slots->region, &slots->handles, slots->item.size, NULL, 0};
}

// memcpy, without the call for the sizes that most items have.
static ALWAYS_INLINE void copy_item(unsigned char *to, const unsigned char *from, size_t size) {
    if (size >= 16 && size <= 32) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else {
        memcpy(to, from, size);
    }
}

// Copies the live items to `out`, or if that is NULL from `in`. It first lists a batch's live slots, so that
// holes at random cost no mispredicted branches.
static ALWAYS_INLINE void copy_live_items(const neap_slots *slots, unsigned char *out,
                                          const unsigned char *in) {
    const neap_entry_ *entries = slots->handles.entries;
    size_t size = slots->item.size, stride = slots->stride, watermark = slots->handles.watermark;
    if (size == stride && neap_slots_count(slots) == watermark) {
        memcpy(out ? out : slots->items, out ? slots->items : in, watermark * size);
        return;
    }
    for (size_t first = 0, done = 0; first < watermark; first += SAVE_BATCH) {
        unsigned char live[SAVE_BATCH], *items = slots->items + first * stride;
        size_t count = 0;
        UNROLL_LOOP
        for (size_t i = 0, end = min_size(SAVE_BATCH, watermark - first); i < end; i++) {
            live[count] = (unsigned char)i;
            count += neap_generation_is_live_(entries[first + i].generation);
        }
        for (size_t i = 0; i < count; i++, done += size) {
            unsigned char *item = items + live[i] * stride;
            copy_item(out ? out + done : item, out ? item : in + done, size);
        }
    }
}

// A live slot's link is a leftover, or was never written, so it is packed as zero.
static ALWAYS_INLINE void write_entry_batch(unsigned char *restrict out, const neap_entry_ *restrict entries,
                                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t entry = IS_LITTLE_ENDIAN ? load_little_u64((const unsigned char *)&entries[i])
                                          : (uint64_t)entries[i].generation << 32 | entries[i].link;
        uint64_t kept = ((entry >> 32 & 1) - 1) | (uint64_t)UINT32_MAX << 32;
        store_little_u64(out + i * SAVE_ENTRY_SIZE, entry & kept);
    }
}

static void write_slot_entries(unsigned char *restrict out, const neap_entry_ *restrict entries,
                               size_t count) {
    size_t done = 0;
    for (; count - done >= SAVE_BATCH; done += SAVE_BATCH)
        write_entry_batch(out + done * SAVE_ENTRY_SIZE, entries + done, SAVE_BATCH);
    write_entry_batch(out + done * SAVE_ENTRY_SIZE, entries + done, count - done);
}

size_t neap_slots_packed_size(const neap_slots *slots) {
    return neap_save_plan_of(save_shape_of_slots(slots)).size;
}

neap_result neap_slots_pack(const neap_slots *slots, void *out, size_t out_size, size_t *written) {
    unsigned char *bytes = out;
    neap_result result = neap_save_begin(save_shape_of_slots(slots), bytes, out_size, written);
    if (result != NEAP_OK)
        return result;
    neap_save_plan plan = neap_save_plan_of(save_shape_of_slots(slots));
    copy_live_items(slots, bytes + plan.items, NULL);
    write_slot_entries(bytes + plan.entries, slots->handles.entries, slots->handles.watermark);
    neap_save_finish(bytes, plan.size);
    return NEAP_OK;
}

static ALWAYS_INLINE uint32_t count_live_entries(const unsigned char *entries, size_t count) {
    uint64_t live = 0;
    for (size_t i = 0; i < count; i++)
        live += load_little_u64(entries + i * SAVE_ENTRY_SIZE) >> 32 & 1;
    return (uint32_t)live;
}

static uint32_t count_saved_live(const neap_save *save) {
    uint32_t live = 0;
    size_t done = 0, watermark = save->handles.watermark;
    for (; watermark - done >= SAVE_BATCH; done += SAVE_BATCH)
        live += count_live_entries(save->entries + done * SAVE_ENTRY_SIZE, SAVE_BATCH);
    return live + count_live_entries(save->entries + done * SAVE_ENTRY_SIZE, watermark - done);
}

static void tell_slots_restored(neap_slots *slots) {
    TELL(neap_on_reset, &slots->region, 0, 0);
    for (neap_handle at = neap_handle_null(); neap_slots_next(slots, &at);)
        tell_slot_granted(slots, at.index);
}

neap_result neap_slots_unpack(neap_slots *slots, const void *bytes, size_t size) {
    neap_save save;
    neap_result result = neap_save_open(&save, save_shape_of_slots(slots), bytes, size);
    if (result != NEAP_OK)
        return result;
    if (count_saved_live(&save) != save.count)
        return NEAP_BAD_DATA;
    enter_call(&slots->region);
    neap_save_restore_handles(&save, &slots->handles);
    if (HAS_LISTENER(&slots->region))
        tell_slots_restored(slots);
    copy_live_items(slots, NULL, save.items);
    leave_call(&slots->region);
    return NEAP_OK;
}
