#include "ledger.h"

#include "../os/os.h"
#include "checker.h"

enum { ENTRIES_IN_CHUNK = 1000 };

struct ledger_chunk {
    struct ledger_chunk *earlier;
    ledger_entry entries[ENTRIES_IN_CHUNK];
};

static ledger_entry *new_entry(neap_ledger *ledger) {
    ledger_entry *spare = ledger->spares;
    if (spare) {
        ledger->spares = spare->next;
        return spare;
    }
    if (ledger->unused == 0) {
        struct ledger_chunk *chunk = neap_checker_alloc(sizeof *chunk);
        chunk->earlier = ledger->chunks;
        ledger->chunks = chunk;
        ledger->unused = ENTRIES_IN_CHUNK;
    }
    return &ledger->chunks->entries[ENTRIES_IN_CHUNK - ledger->unused--];
}

void neap_ledger_destroy(neap_ledger *ledger) {
    for (struct ledger_chunk *chunk = ledger->chunks, *earlier; chunk; chunk = earlier) {
        earlier = chunk->earlier;
        neap_os_free_zeroed(chunk, sizeof *chunk);
    }
}

static bool starts_before(const neap_ledger *ledger, const ledger_entry *entry, uint64_t offset) {
    return entry->block.offset < offset || entry == &ledger->head;
}

// Makes the last entry that starts before `offset` the root. On the way down, each entry goes to the tree of
// those before or of those after, and two steps the same way rotate first, which halves the path.
static ledger_entry *splay_before(neap_ledger *ledger, uint64_t offset) {
    ledger_entry *before = &ledger->head, *after = NULL;
    ledger_entry **last_link = &before, **before_tip = &before, **after_tip = &after;
    for (ledger_entry *entry = ledger->root ? ledger->root : &ledger->head; entry;) {
        if (starts_before(ledger, entry, offset)) {
            ledger_entry *child = entry->right;
            if (child && starts_before(ledger, child, offset)) {
                entry->right = child->left;
                child->left = entry;
                entry = child;
            }
            *(last_link = before_tip) = entry;
            entry = *(before_tip = &entry->right);
        } else {
            ledger_entry *child = entry->left;
            if (child && !starts_before(ledger, child, offset)) {
                entry->left = child->right;
                child->right = entry;
                entry = child;
            }
            *after_tip = entry;
            entry = *(after_tip = &entry->left);
        }
    }
    ledger_entry *last = *last_link;
    *last_link = last->left;
    *after_tip = NULL;
    last->left = before;
    last->right = after;
    return ledger->root = last;
}

ledger_entry *neap_ledger_from(neap_ledger *ledger, uint64_t offset) {
    ledger_entry *entry = splay_before(ledger, offset);
    return end_of_block(entry->block) > offset ? entry : entry->next;
}

ledger_entry *neap_ledger_add(neap_ledger *ledger, neap_block block, bool is_freed) {
    if (block.size == 0 && block.zone == 0)
        return NULL;
    ledger_entry *before = splay_before(ledger, block.offset), *entry = new_entry(ledger);
    *entry = (ledger_entry){block, is_freed, 0, before->next, before, before->right};
    before->right = NULL;
    return ledger->root = before->next = entry;
}

void neap_ledger_erase(neap_ledger *ledger, uint64_t from, uint64_t to) {
    ledger_entry *last = splay_before(ledger, to), was = *last;
    uint64_t end = end_of_block(was.block);
    if (from >= to || end <= from)
        return;
    last->right = NULL;
    ledger_entry *kept = splay_before(ledger, from);
    if (kept != last) {
        last->next = ledger->spares;
        ledger->spares = kept->next;
    }
    kept->right = was.right;
    kept->next = was.next;
    if (end_of_block(kept->block) > from)
        kept->block = (neap_block){kept->block.offset, from - kept->block.offset, 0};
    if (was.is_freed && end > to)
        neap_ledger_add(ledger, (neap_block){to, end - to, 0}, true);
}
