#include "block_index.h"

static int compare_starts(const void *a, const void *b, void *unused) {
    (void)unused;
    uint64_t left = ((const indexed_block *)a)->address, right = ((const indexed_block *)b)->address;
    return (left > right) - (left < right);
}

void block_index_init(block_index *index) {
    *index = (block_index){.large = g_tree_new_full(compare_starts, NULL, g_free, NULL)};
    number_map_init(&index->large_starts);
}

void block_index_destroy(block_index *index) {
    g_tree_unref(index->large);
    number_map_destroy(&index->large_starts);
}

static void add_block(block_index *index, indexed_block block) {
    if (block.size < LARGE_BLOCK) {
        index->recent[index->calls++ % RECENT_CALLS] = block;
        return;
    }
    indexed_block *kept = g_memdup2(&block, sizeof block);
    g_tree_replace(index->large, kept, kept);
    number_map_set(&index->large_starts, block.address, 1);
}

// Returns the block if it was a large one, and else zeros.
static indexed_block remove_block(block_index *index, uint64_t address) {
    indexed_block block = {.address = address};
    if (!number_map_find(&index->large_starts, address)->number) {
        add_block(index, block);
        return (indexed_block){0};
    }
    number_map_take(&index->large_starts, address, &(uint32_t){0});
    block = *(const indexed_block *)g_tree_lookup(index->large, &block);
    g_tree_remove(index->large, &block);
    return block;
}

static void move_block(block_index *index, uint64_t from, uint64_t to) {
    indexed_block block = remove_block(index, from);
    if (block.size > 0)
        add_block(index, (indexed_block){to, block.size, block.stack});
}

void block_index_add_any_call_(block_index *index, message_kind kind, const call_message *call) {
    uint64_t parked = UINT64_MAX - call->thread; // where a block is while its thread resizes it
    if (kind == MESSAGE_RESIZE_DONE)
        remove_block(index, parked);
    if (!call->address)
        return;
    if (kind == MESSAGE_ALLOC || kind == MESSAGE_RESIZE_DONE)
        add_block(index, (indexed_block){call->address, call->size, call->stack});
    else if (kind == MESSAGE_FREE)
        remove_block(index, call->address);
    else if (kind == MESSAGE_RESIZE_BEGIN)
        move_block(index, call->address, parked);
    else
        move_block(index, parked, call->address);
}

static int compare_with_address(const void *key, const void *wanted) {
    const indexed_block *block = key;
    uint64_t address = *(const uint64_t *)wanted;
    return address < block->address ? -1 : address - block->address >= block->size;
}

static const indexed_block *recent_call(const block_index *index, uint32_t age) {
    return &index->recent[(index->calls - 1 - age) % RECENT_CALLS];
}

uint64_t block_index_find(const block_index *index, uint64_t address) {
    const indexed_block *block = g_tree_search(index->large, compare_with_address, &address);
    if (block)
        return block->stack;
    for (uint32_t age = 0; age < RECENT_CALLS; age++) {
        block = recent_call(index, age);
        if (address - block->address >= block->size)
            continue;
        while (age-- > 0)
            if (recent_call(index, age)->address == block->address)
                return 0;
        return block->stack;
    }
    return 0;
}
