// What happens to a block's bytes: fill patterns, red zones, and hiding them from the program.
#include "checker.h"

#include "../core/plan.h"
#include "tools.h"
#include <string.h>

enum { MOST_UNUSED_HIDDEN = 64 << 20 };

static void mark_bytes(const neap_checker *checker, const void *bytes, size_t size, byte_state state) {
    if (checker->has_tool && size != 0)
        neap_tools_mark(bytes, size, state);
}

void neap_check_hide(neap_checker *checker, const void *bytes, size_t size) {
    if (!checker->has_tool || size == 0)
        return;
    const unsigned char *from = bytes;
    checker_span *span = checker->hidden;
    if (span->to && from > span->to && from - span->to > MOST_UNUSED_HIDDEN)
        span++;
    if (!span->from || from < span->from)
        span->from = from;
    if (!span->to || from + size > span->to)
        span->to = from + size;
    neap_tools_mark(bytes, size, BYTES_HIDDEN);
}

void neap_check_hide_unused(neap_checker *checker, const void *bytes, size_t size) {
    neap_check_hide(checker, bytes, min_size(size, MOST_UNUSED_HIDDEN));
}

void neap_check_expose(neap_checker *checker, const void *bytes, size_t size) {
    mark_bytes(checker, bytes, size, BYTES_INITIALISED);
}

void neap_checker_expose_all(neap_checker *checker) {
    for (checker_span *span = checker->hidden; span < checker->hidden + 2 && span->from; span++) {
        neap_check_expose(checker, span->from, (size_t)(span->to - span->from));
        *span = (checker_span){0};
    }
}

static void fill_bytes(neap_checker *checker, void *bytes, size_t size, int pattern) {
    neap_check_expose(checker, bytes, size);
    memset(bytes, pattern, size);
}

// Looks at hidden bytes. Returns the offset of the first that differs, which it mends, or `size`.
static size_t find_damage(neap_checker *checker, const void *hidden, size_t size, int pattern) {
    if (size == 0)
        return 0;
    unsigned char *bytes = (unsigned char *)hidden;
    neap_check_expose(checker, bytes, size);
    size_t offset = size;
    if (bytes[0] != pattern || memcmp(bytes, bytes + 1, size - 1) != 0) {
        for (offset = 0; bytes[offset] == pattern;)
            offset++;
        memset(bytes, pattern, size); // so that it is reported once
    }
    neap_check_hide(checker, bytes, size);
    return offset;
}

void neap_check_grant(neap_checker *checker, void *block, size_t size) {
    checker->laps.has_granted = true;
    if (neap_check_is_on(checker, NEAP_CHECK_FILL))
        fill_bytes(checker, block, size, NEAP_FILL_NEW);
    mark_bytes(checker, block, size, BYTES_UNINITIALISED);
}

void neap_check_revoke(neap_checker *checker, void *bytes, size_t size) {
    if (neap_check_is_on(checker, NEAP_CHECK_FILL | NEAP_CHECK_FREES))
        fill_bytes(checker, bytes, size, NEAP_FILL_FREED);
    neap_check_hide(checker, bytes, size);
}

void neap_check_inspect_freed(neap_checker *checker, const void *block, size_t size) {
    if (!neap_check_is_on(checker, NEAP_CHECK_FREES))
        return;
    size_t offset = find_damage(checker, block, size, NEAP_FILL_FREED);
    if (offset < size)
        neap_check_note(checker, NEAP_CHECK_FREES, block,
                        "A pointer outlived its block. ASan or Valgrind shows where the write is.",
                        "write to byte %zu of the freed block at %p", offset, block);
}

// Nearly every red zone is whole and hidden from no tool. That takes two moves and no call.
static const uint64_t whole_zone[RED_ZONE_SIZE / 8] = {NEAP_FILL_RED_ZONE * (UINT64_MAX / 255),
                                                       NEAP_FILL_RED_ZONE *(UINT64_MAX / 255)};

static bool is_plain_zone(const neap_checker *checker, size_t zone) {
    return zone == RED_ZONE_SIZE && !checker->has_tool;
}

void neap_check_arm_zone(neap_checker *checker, void *block, size_t size, size_t zone) {
    if (!neap_check_is_on(checker, NEAP_CHECK_OVERRUNS))
        return;
    unsigned char *bytes = (unsigned char *)block + size;
    if (is_plain_zone(checker, zone)) {
        memcpy(bytes, whole_zone, sizeof whole_zone);
        return;
    }
    fill_bytes(checker, bytes, zone, NEAP_FILL_RED_ZONE);
    neap_check_hide(checker, bytes, zone);
}

void neap_check_inspect_zone(neap_checker *checker, const void *block, size_t size, size_t zone) {
    if (!neap_check_is_on(checker, NEAP_CHECK_OVERRUNS))
        return;
    const unsigned char *bytes = (const unsigned char *)block + size;
    if (is_plain_zone(checker, zone) && memcmp(bytes, whole_zone, sizeof whole_zone) == 0)
        return;
    size_t offset = find_damage(checker, bytes, zone, NEAP_FILL_RED_ZONE);
    if (offset < zone)
        neap_check_note(
            checker, NEAP_CHECK_OVERRUNS, block,
            "Ask for a larger block, or mend the index. ASan or Valgrind shows where the write is.",
            "write to byte %zu of the block of %zu bytes at %p", size + offset, size, block);
}

// A parent may have been sized for the plain items.
bool neap_check_has_room_for(const neap_desc *desc, neap_layout plan) {
    return plan_is_valid(plan) && (desc->size ? plan_bytes(plan) <= desc->size : neap_desc_is_on_pages(desc));
}

neap_layout neap_check_item_with_zone(const neap_kind *kind, const neap_desc *desc, neap_layout item,
                                      uint32_t capacity, size_t other_bytes) {
    desc = neap_desc_or_default(desc);
    if (!(neap_checks_wanted(kind, desc) & NEAP_CHECK_OVERRUNS))
        return item;
    neap_layout padded = neap_layout_of(add_size(item.size, RED_ZONE_SIZE), item.align);
    neap_layout plan = plan_empty();
    plan_add(&plan, padded, capacity);
    plan_add(&plan, neap_layout_of(other_bytes, ANY_TYPE_ALIGN), 1);
    return neap_check_has_room_for(desc, plan) ? padded : item;
}
