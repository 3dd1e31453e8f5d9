// Follows an allocator's blocks in the ledger as they are granted, resized and freed.
#include "checker.h"

#include "../core/arithmetic.h"
#include "../os/os.h"
#include "tools.h"
#include <string.h>

static neap_ledger *ledger_of(const neap_region_ *region) {
    return &region->listener->ledger;
}

// Whether freed blocks keep their entries, so that a write to one can be found until its bytes are reused.
static bool remembers_freed(const neap_region_ *region) {
    return region->listener->frees_singly && region->base;
}

static const ledger_entry *live_entry_at(const neap_region_ *region, uint64_t offset) {
    const ledger_entry *entry = neap_ledger_from(ledger_of(region), offset);
    return entry && !entry->is_freed && entry->block.offset == offset ? entry : NULL;
}

size_t neap_ask_zone(const neap_region_ *region) {
    return check_is_on(region->listener, NEAP_CHECK_OVERRUNS) ? RED_ZONE_SIZE : 0;
}

size_t neap_ask_zone_of(const neap_region_ *region, uint64_t offset, uint64_t size) {
    const ledger_entry *entry = live_entry_at(region, offset);
    return entry && entry->block.size == size ? (size_t)entry->block.zone : 0;
}

size_t neap_ask_size_of(const neap_region_ *region, uint64_t offset) {
    const ledger_entry *entry = live_entry_at(region, offset);
    return entry ? (size_t)entry->block.size : 0;
}

// A free that would damage an unchecked allocator is misuse even if only a tool asked for the checker.
bool neap_ask_may_free(const neap_region_ *region, const void *block) {
    neap_checker *checker = region->listener;
    size_t offset = (uintptr_t)block - (uintptr_t)region->base;
    if (is_known_copy(region))
        return false;
    if (live_entry_at(region, offset))
        return true;
    const ledger_entry *entry = neap_ledger_from(&checker->ledger, offset);
    if (entry && !entry->is_freed && entry->block.offset < offset)
        NOTE_MISUSE(checker, NEAP_CHECK_FREES, block, "Free the address that the allocator gave.",
                    "free of %p, which is in the middle of a block", block);
    else if (offset < region->committed)
        NOTE_MISUSE(checker, NEAP_CHECK_FREES, block,
                    "Give the block one owner, or refer to it by a handle from slots or a table.",
                    "free of %p, which is free already", block);
    else if (block && check_is_on(checker, NEAP_CHECK_FREES))
        NOTE_MISUSE(checker, NEAP_CHECK_FREES, block, "Free a block in the allocator that it came from.",
                    "free of %p, which is not its own", block);
    return false;
}

// From the lowest, since a long overrun also runs through what lies after its own red zone.
void neap_checker_inspect(const neap_region_ *region) {
    for (const ledger_entry *entry = ledger_of(region)->head.next; entry; entry = entry->next) {
        if (entry->is_freed)
            neap_bytes_inspect_freed(region, entry->block.offset, entry->block.size);
        else
            neap_bytes_inspect_zone(region, entry->block);
    }
}

// Looks at freed bytes for the last time.
static void reuse_bytes(const neap_region_ *region, uint64_t from, uint64_t to) {
    if (!remembers_freed(region))
        return;
    const ledger_entry *entry = neap_ledger_from(ledger_of(region), from);
    for (; entry && entry->block.offset < to; entry = entry->next) {
        uint64_t start = max_u64(from, entry->block.offset);
        if (entry->is_freed)
            neap_bytes_inspect_freed(region, start, min_u64(to, end_of_block(entry->block)) - start);
    }
    neap_ledger_erase(ledger_of(region), from, to);
}

static void open_block(const neap_region_ *region, neap_block block, uint64_t kept) {
    neap_checker *checker = region->listener;
    checker->aliases.has_granted = true;
    neap_bytes_grant(region, block, kept);
    ledger_entry *entry =
        checker->frees_singly || block.zone != 0 ? neap_ledger_add(ledger_of(region), block, false) : NULL;
    if (entry && checker->sites)
        entry->site = neap_checker_site(checker, block.size);
}

void neap_on_grant(const neap_region_ *region, neap_block block) {
    reuse_bytes(region, block.offset, end_of_block(block));
    open_block(region, block, 0);
    if (region->listener->is_traced)
        neap_report_own_block(region, REPORT_ALLOC, 0, block);
}

void neap_on_overflow(const neap_region_ *region, void *block, size_t size) {
    if (!check_is_on(region->listener, NEAP_CHECK_FILL))
        return;
    memset(block, NEAP_FILL_NEW, size);
    if (region->listener->has_tool)
        neap_tools_mark(block, size, BYTES_UNINITIALISED);
}

void neap_on_bookkeeping(const neap_region_ *region, size_t offset, size_t size) {
    reuse_bytes(region, offset, offset + size);
    neap_bytes_expose(region, offset, size);
}

void neap_on_discard(const neap_region_ *region, size_t offset, size_t size) {
    const neap_region_ *twin = &region->listener->twin;
    reuse_bytes(region, offset, offset + size);
    if (neap_region_is_on_pages(twin))
        (void)neap_os_discard(twin->base + offset, size);
}

// What a resized block has left behind, if `from` is before `to`.
static void shed_bytes(const neap_region_ *region, uint64_t from, uint64_t to) {
    if (from >= to)
        return;
    neap_bytes_revoke(region, from, to - from);
    if (remembers_freed(region))
        neap_ledger_add(ledger_of(region), (neap_block){from, to - from, 0}, true);
}

// The two may overlap. Exposing the source would make Valgrind forget which of its bytes are initialised.
static void move_bytes(const neap_region_ *region, uint64_t from, uint64_t to, uint64_t size) {
    uint64_t outside = min_u64(size, from < to ? to - from : from - to);
    neap_bytes_expose(region, from < to ? to + size - outside : to, outside);
    memmove(region->base + (size_t)to, region->base + (size_t)from, (size_t)size);
}

void neap_on_resize(neap_region_ *region, uint64_t old_offset, uint64_t old_size, neap_block block) {
    neap_block old = {old_offset, old_size, neap_ask_zone_of(region, old_offset, old_size)};
    uint64_t old_end = end_of_block(old), end = end_of_block(block), kept = min_u64(old.size, block.size);
    neap_bytes_inspect_zone(region, old);
    neap_ledger_erase(ledger_of(region), old.offset, old_end);
    reuse_bytes(region, block.offset, end);
    if (block.offset != old.offset)
        move_bytes(region, old.offset, block.offset, kept);
    shed_bytes(region, old.offset, min_u64(old_end, block.offset));
    shed_bytes(region, max_u64(old.offset, end), old_end);
    open_block(region, block, kept);
    if (block.size == old_size && block.offset != old_offset) // as in a compaction, which allocates nothing
        block.size = REPORT_SAME_SIZE;
    if (region->listener->is_traced)
        neap_report_own_block(region, REPORT_RESIZE, old_offset, block);
    region->epoch++;
}

// A stack's bytes are revoked in one piece, which also hides small blocks that share ASan's 8 bytes.
void neap_on_free(neap_region_ *region, uint64_t offset, uint64_t size) {
    ledger_entry *entry = neap_ledger_from(ledger_of(region), offset);
    for (; entry && end_of_block(entry->block) <= offset + size; entry = entry->next) {
        if (entry->is_freed)
            continue;
        neap_bytes_inspect_zone(region, entry->block);
        if (region->listener->frees_singly)
            neap_checker_trace_free(region, REPORT_FREE, entry->block.offset, 0);
        if (remembers_freed(region)) {
            entry->block = (neap_block){entry->block.offset, entry->block.size + entry->block.zone, 0};
            entry->is_freed = true;
            neap_bytes_revoke(region, entry->block.offset, entry->block.size);
        }
    }
    if (!region->listener->frees_singly)
        neap_checker_trace_free(region, REPORT_FREE_RANGE, offset, size);
    if (!remembers_freed(region)) {
        neap_ledger_erase(ledger_of(region), offset, offset + size);
        neap_bytes_revoke(region, offset, size);
        neap_checker_end_loans(region, offset, offset + size);
    }
    region->epoch++;
}

void neap_on_reset(neap_region_ *region, size_t low_bytes, size_t high_bytes) {
    neap_checker_end_marks(region);
    neap_checker_end_loans(region, 0, UINT64_MAX);
    if (region->listener->aliases.first || !region->listener->frees_singly) // while the base is the old one
        neap_checker_trace_free(region, REPORT_FREE_RANGE, 0, UINT64_MAX);
    if (neap_checker_remap(region)) {
        neap_ledger_erase(ledger_of(region), 0, UINT64_MAX);
        region->epoch++;
        return;
    }
    neap_on_free(region, 0, region->listener->frees_singly ? UINT64_MAX : low_bytes);
    if (high_bytes != 0) {
        neap_on_free(region, region->size - high_bytes, high_bytes);
        if (remembers_freed(region)) // they were bookkeeping, which has no entry
            neap_bytes_revoke(region, region->size - high_bytes, high_bytes);
    }
}
