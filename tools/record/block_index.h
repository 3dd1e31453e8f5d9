// Finds the live block that holds an address. Blocks of a page or more are all kept. Keeping the small ones
// would slow every heap call, so those are only looked for among the last few calls: a page is nearly always
// first touched just after its block was made.
#ifndef NEAP_TOOLS_RECORD_BLOCK_INDEX_H
#define NEAP_TOOLS_RECORD_BLOCK_INDEX_H

#include "ring/messages.h"
#include "trace/number_map.h"

#include <glib.h>

enum { LARGE_BLOCK = 4096, RECENT_CALLS = 128 };

typedef struct {
    uint64_t address, size, stack;
} indexed_block;

typedef struct {
    GTree *large;                       ///< a set of indexed_block, by address
    number_map large_starts;            ///< their addresses, which a free looks up faster
    indexed_block recent[RECENT_CALLS]; ///< a free has no size
    uint32_t calls;
} block_index;

void block_index_init(block_index *index);
void block_index_destroy(block_index *index);

static inline void block_index_add_call(block_index *index, message_kind kind, const call_message *call);

/// The key of the stack that allocated or last resized the block; 0 if none is found.
uint64_t block_index_find(const block_index *index, uint64_t address);

void block_index_add_any_call_(block_index *index, message_kind kind, const call_message *call);

static inline void block_index_add_call(block_index *index, message_kind kind, const call_message *call) {
    bool is_small = kind == MESSAGE_ALLOC ? call->size < LARGE_BLOCK
                                          : kind == MESSAGE_FREE &&
                                                !number_map_find(&index->large_starts, call->address)->number;
    if (is_small)
        index->recent[index->calls++ % RECENT_CALLS] =
            (indexed_block){call->address, call->size, call->stack};
    else
        block_index_add_any_call_(index, kind, call);
}

#endif
