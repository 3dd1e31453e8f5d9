// Records under checks. Each live one is followed by a red zone, which only the table cuts short, and every
// other byte below the top counts as freed. So the table tells all that there is to inspect.
#include "../linear/records_steps.h"
#include "../linear/records_table.h"
#include "checker.h"

static size_t records_gap(const neap_records *records) {
    return neap_check_zone_size(records->region.checker);
}

// Where the red zone of a record that ends at `end` stops.
static size_t records_zone_end(const neap_records *records, size_t end) {
    size_t table = records->region.size - (size_t)neap_records_count(records) * 2 * records->width;
    return min_size(end + records_gap(records), table);
}

typedef enum { INSPECT_SPACE, SEAL_SPACE } records_visit;

static void visit_record_zone(const neap_records *records, records_visit visit, record_entry entry) {
    size_t end = entry.offset + entry.size, zone = records_zone_end(records, end) - end;
    unsigned char *record = records->region.base + entry.offset;
    if (visit == SEAL_SPACE)
        neap_check_arm_zone(records->region.checker, record, entry.size, zone);
    else
        neap_check_inspect_zone(records->region.checker, record, entry.size, zone);
}

static void visit_freed_space(const neap_records *records, records_visit visit, size_t from, size_t to) {
    if (from >= to)
        return;
    if (visit == SEAL_SPACE)
        neap_check_revoke(records->region.checker, records->region.base + from, to - from);
    else
        neap_check_inspect_freed(records->region.checker, records->region.base + from, to - from);
}

// All that is no record between the offsets `from` and `to`, where the records are those from `first` on.
static void visit_records_space(const neap_records *records, records_visit visit, uint32_t first, size_t from,
                                size_t to) {
    for (uint32_t i = first, count = neap_records_count(records); i < count; i++) {
        record_entry entry = record_entry_load(records, i);
        if (!record_is_live(entry))
            continue;
        visit_freed_space(records, visit, from, entry.offset);
        visit_record_zone(records, visit, entry);
        from = records_zone_end(records, entry.offset + entry.size);
    }
    visit_freed_space(records, visit, from, to);
}

static void inspect_all_records(const neap_records *records) {
    visit_records_space(records, INSPECT_SPACE, 0, 0, neap_records_top(records));
}

static void *add_record(neap_records *records, size_t size, size_t align, uint32_t *index) {
    neap_checker *checker = records->region.checker;
    uint32_t count = neap_records_count(records);
    size_t from = count == 0 ? 0 : records_zone_end(records, neap_records_top(records));
    unsigned char *entry = record_entry_at(records, count); // at worst, in the room kept for the header
    neap_check_expose(checker, entry, 2 * records->width);
    void *record = neap_records_place(records, size, align, index, records_gap(records));
    if (!record) {
        neap_check_hide(checker, entry, 2 * records->width);
        return NULL;
    }
    neap_check_grant(checker, record, size);
    visit_records_space(records, SEAL_SPACE, count, from, 0);
    return record;
}

void *neap_checked_records_add(neap_records *records, size_t size, size_t align, uint32_t *index) {
    neap_checker *checker = records->region.checker;
    neap_check_enter(checker);
    void *record = neap_check_injects_failure(checker) ? NULL : add_record(records, size, align, index);
    neap_check_leave(checker);
    return record;
}

static void *resize_record(neap_records *records, uint32_t index, size_t new_size, size_t align) {
    record_entry old = record_entry_find(records, index);
    size_t old_top = neap_records_top(records);
    if (!record_is_live(old))
        return NULL;
    visit_records_space(records, INSPECT_SPACE, index, old.offset, old_top);
    unsigned char *record = neap_records_refit(records, index, new_size, align, records_gap(records));
    if (!record)
        return NULL;
    if (new_size > old.size)
        neap_check_grant(records->region.checker, record + old.size, new_size - old.size);
    visit_records_space(records, SEAL_SPACE, index, old.offset, records_zone_end(records, old_top));
    return record;
}

void *neap_checked_records_resize(neap_records *records, uint32_t index, size_t new_size, size_t align) {
    neap_checker *checker = records->region.checker;
    neap_check_enter(checker);
    void *record =
        neap_check_injects_failure(checker) ? NULL : resize_record(records, index, new_size, align);
    neap_check_leave(checker);
    return record;
}

bool neap_checked_records_remove(neap_records *records, uint32_t index) {
    neap_check_enter(records->region.checker);
    record_entry entry = record_entry_find(records, index);
    if (record_is_live(entry)) {
        visit_record_zone(records, INSPECT_SPACE, entry);
        record_entry_store(records, index, (record_entry){0});
        visit_freed_space(records, SEAL_SPACE, entry.offset,
                          records_zone_end(records, entry.offset + entry.size));
    }
    neap_check_leave(records->region.checker);
    return record_is_live(entry);
}

void neap_checked_records_compact(neap_records *records) {
    neap_check_enter(records->region.checker);
    size_t old_end = records_zone_end(records, neap_records_top(records));
    inspect_all_records(records);
    neap_records_slide_down(records, records_gap(records));
    visit_records_space(records, SEAL_SPACE, 0, 0, old_end);
    neap_check_leave(records->region.checker);
}

void neap_checked_records_reset(neap_records *records) {
    neap_region_ *region = &records->region;
    neap_check_enter(region->checker);
    size_t top = neap_records_top(records), table = (size_t)neap_records_count(records) * 2 * records->width;
    inspect_all_records(records);
    neap_records_forget(records);
    if (!neap_check_move_on(region)) {
        neap_check_revoke(region->checker, region->base, top);
        neap_check_hide(region->checker, region->base + region->size - table, table);
    }
    neap_check_leave(region->checker);
}

bool neap_checked_records_inspect(const neap_records *records) {
    neap_check_enter(records->region.checker);
    inspect_all_records(records);
    return neap_check_leave(records->region.checker);
}
