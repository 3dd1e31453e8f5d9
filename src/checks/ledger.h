// The ledger: an allocator's blocks, live and freed, in the order of their offsets. It is a splay tree
// (Sleator and Tarjan, 1985): a call takes O(log n) amortised, and O(1) next to the last one, as in a stack.
#ifndef NEAP_SRC_CHECKS_LEDGER_H
#define NEAP_SRC_CHECKS_LEDGER_H

#include "../core/hooks.h"

typedef struct ledger_entry {
    neap_block block; ///< never empty, and it overlaps no other
    bool is_freed;
    uint32_t site; ///< for the check of leaks
    struct ledger_entry *next, *left, *right;
} ledger_entry;

/// All zeros is an empty one. It must not move.
typedef struct {
    ledger_entry head; ///< stands before every entry
    ledger_entry *root, *spares;
    struct ledger_chunk *chunks;
    size_t unused; ///< entries in the newest chunk
} neap_ledger;

static inline uint64_t end_of_block(neap_block block) {
    return block.offset + block.size + block.zone;
}

/// The first entry that ends after `offset`, or NULL.
ledger_entry *neap_ledger_from(neap_ledger *ledger, uint64_t offset);

/// Adds an entry where there is none. An empty block gets none, and NULL is returned.
ledger_entry *neap_ledger_add(neap_ledger *ledger, neap_block block, bool is_freed);

/// Takes these offsets out of the ledger. An entry that they cut keeps its first part, and a freed one its
/// last part too.
void neap_ledger_erase(neap_ledger *ledger, uint64_t from, uint64_t to);

void neap_ledger_destroy(neap_ledger *ledger);

#endif
