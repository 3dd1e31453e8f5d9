// Follows the blocks that a scope has lent from an arena to malloc's callers. Their owner expects them to
// last until it frees them, and knows nothing of the arena's rewinds.
#include "checker.h"

#include "../core/atomic.h"

static const char loan_way_out[] =
    "A block from a malloc scope ends with its arena. Set up statics and caches before the scope.";

static bool follows_loans(const neap_checker *checker) {
    return check_is_on(checker, NEAP_CHECK_MARKS | NEAP_CHECK_STALE);
}

void neap_on_share(const neap_region_ *region) {
    region->listener->is_shared = true;
}

void neap_on_lend(const neap_region_ *region, const void *block, size_t size) {
    neap_checker *checker = region->listener;
    if (!follows_loans(checker))
        return;
    neap_checker_lock(&checker->loans_lock);
    neap_ledger_add(&checker->loans, (neap_block){(uintptr_t)block - (uintptr_t)region->base, size, 0},
                    false);
    store_release_u32(&checker->loans_lock, 0);
}

bool neap_ask_loan(const neap_region_ *region, const void *block, bool ends_it) {
    neap_checker *checker = region->listener;
    if (!follows_loans(checker))
        return true;
    uint64_t offset = (uintptr_t)block - (uintptr_t)region->base;
    neap_checker_lock(&checker->loans_lock);
    const ledger_entry *entry = neap_ledger_from(&checker->loans, offset);
    bool is_lent = entry && entry->block.offset == offset;
    if (is_lent && ends_it)
        neap_ledger_erase(&checker->loans, offset, end_of_block(entry->block));
    store_release_u32(&checker->loans_lock, 0);
    if (!is_lent) {
        checker_note note = {0};
        neap_checker_note(checker, &note, NEAP_CHECK_MARKS, block, loan_way_out,
                          "free or realloc of %p, which is free already or has outlived a rewind or reset",
                          block);
        neap_checker_deliver(checker, &note);
    }
    return is_lent;
}

// A program may mean to drop its blocks with the arena, so this only warns.
void neap_checker_end_loans(const neap_region_ *region, uint64_t from, uint64_t to) {
    neap_checker *checker = region->listener;
    unsigned long long count = 0;
    neap_block first = {0};
    neap_checker_lock(&checker->loans_lock);
    const ledger_entry *entry = neap_ledger_from(&checker->loans, from);
    for (; entry && entry->block.offset < to; entry = entry->next)
        first = count++ == 0 ? entry->block : first;
    if (count != 0)
        neap_ledger_erase(&checker->loans, first.offset, to);
    store_release_u32(&checker->loans_lock, 0);
    if (count == 0 || checker->note.check != 0 ||
        !(checker->on_misuse || compare_swap_u32(&checker->has_warned, &(uint32_t){0}, 1)))
        return;
    const void *address = region->base + (size_t)first.offset;
    NOTE_MISUSE(
        checker, NEAP_CHECK_MARKS, address, loan_way_out,
        "%llu from malloc or new not freed before a rewind, reset or destroy, the first of %llu bytes at %p",
        count, (unsigned long long)first.size, address);
    checker->note.is_warning = true;
}
