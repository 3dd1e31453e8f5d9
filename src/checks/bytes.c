// What happens to a block's bytes: fill patterns, red zones, and hiding them from the program.
#include "checker.h"

#include "../core/arithmetic.h"
#include "tools.h"
#include <string.h>

enum { MOST_UNUSED_HIDDEN = 64 << 20 };

static unsigned char *bytes_at(const neap_region_ *region, uint64_t offset) {
    return region->base + (size_t)offset;
}

static void widen_hidden(checker_span *span, const unsigned char *from, const unsigned char *to) {
    if (span->to && from > span->to && from - span->to > MOST_UNUSED_HIDDEN)
        span++;
    if (!span->from || from < span->from)
        span->from = from;
    if (!span->to || to > span->to)
        span->to = to;
}

static inline void mark_bytes(const neap_region_ *region, uint64_t offset, uint64_t size, byte_state state) {
    if (!region->listener->has_tool || !region->base || size == 0)
        return;
    if (state == BYTES_HIDDEN)
        widen_hidden(region->listener->hidden, bytes_at(region, offset), bytes_at(region, offset + size));
    neap_tools_mark(bytes_at(region, offset), (size_t)size, state);
}

// Fills the bytes if one of `checks` is on, and leaves them in `state`.
static inline void fill_bytes(const neap_region_ *region, uint64_t offset, uint64_t size, unsigned checks,
                              int pattern, byte_state state) {
    if (check_is_on(region->listener, checks)) {
        mark_bytes(region, offset, size, BYTES_INITIALISED);
        memset(bytes_at(region, offset), pattern, (size_t)size);
    }
    mark_bytes(region, offset, size, state);
}

void neap_bytes_expose(const neap_region_ *region, uint64_t offset, uint64_t size) {
    mark_bytes(region, offset, size, BYTES_INITIALISED);
}

void neap_bytes_expose_all(const neap_region_ *region) {
    checker_span *hidden = region->listener->hidden;
    for (checker_span *span = hidden; span < hidden + 2 && span->from; span++) {
        neap_tools_mark(span->from, (size_t)(span->to - span->from), BYTES_INITIALISED);
        *span = (checker_span){0};
    }
}

void neap_bytes_hide_unused(const neap_region_ *region, uint64_t offset, uint64_t size) {
    mark_bytes(region, offset, min_u64(size, MOST_UNUSED_HIDDEN), BYTES_HIDDEN);
}

void neap_bytes_grant(const neap_region_ *region, neap_block block, uint64_t kept) {
    fill_bytes(region, block.offset + kept, block.size - kept, NEAP_CHECK_FILL, NEAP_FILL_NEW,
               BYTES_UNINITIALISED);
    fill_bytes(region, block.offset + block.size, block.zone, NEAP_CHECK_OVERRUNS, NEAP_FILL_RED_ZONE,
               BYTES_HIDDEN);
}

void neap_bytes_revoke(const neap_region_ *region, uint64_t offset, uint64_t size) {
    fill_bytes(region, offset, size, NEAP_CHECK_FILL | NEAP_CHECK_FREES, NEAP_FILL_FREED, BYTES_HIDDEN);
}

// Initialised, or Valgrind would doubt a vector loop.
void neap_on_vacate(const neap_region_ *region, size_t offset, size_t size) {
    fill_bytes(region, offset, size, NEAP_CHECK_FILL, NEAP_FILL_FREED, BYTES_INITIALISED);
}

// Looks at hidden bytes. Returns the index of the first that differs, or `size`.
static size_t find_damage(const neap_region_ *region, uint64_t offset, size_t size, int pattern) {
    unsigned char *bytes = bytes_at(region, offset);
    size_t index = size;
    mark_bytes(region, offset, size, BYTES_INITIALISED);
    if (size != 0 && (bytes[0] != pattern || memcmp(bytes, bytes + 1, size - 1) != 0)) {
        for (index = 0; bytes[index] == pattern;)
            index++;
        memset(bytes, pattern, size); // so that it is reported once
    }
    mark_bytes(region, offset, size, BYTES_HIDDEN);
    return index;
}

void neap_bytes_inspect_freed(const neap_region_ *region, uint64_t offset, uint64_t size) {
    if (!check_is_on(region->listener, NEAP_CHECK_FREES))
        return;
    const void *block = bytes_at(region, offset);
    size_t index = find_damage(region, offset, (size_t)size, NEAP_FILL_FREED);
    if (index < size)
        NOTE_MISUSE(region->listener, NEAP_CHECK_FREES, block,
                    "A pointer outlived its block. ASan or Valgrind shows where the write is.",
                    "write to byte %zu of the freed block at %p", index, block);
}

void neap_bytes_inspect_zone(const neap_region_ *region, neap_block block) {
    if (!check_is_on(region->listener, NEAP_CHECK_OVERRUNS))
        return;
    const void *address = bytes_at(region, block.offset);
    size_t size = (size_t)block.size;
    size_t index = find_damage(region, block.offset + size, (size_t)block.zone, NEAP_FILL_RED_ZONE);
    if (index < block.zone)
        NOTE_MISUSE(region->listener, NEAP_CHECK_OVERRUNS, address,
                    "Ask for a larger block, or mend the index. ASan or Valgrind shows where the write is.",
                    "write to byte %zu of the block of %zu bytes at %p", size + index, size, address);
}
