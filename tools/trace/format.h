// The limits of docs/trace-format.md, and the state that a reader and a writer keep in step.
#ifndef NEAP_TOOLS_TRACE_FORMAT_H
#define NEAP_TOOLS_TRACE_FORMAT_H

#include "../../src/trace/encoding.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_CHUNK_SIZE = 4 << 20, ///< packed or not
    MAX_EXPANSION = 64,       ///< ties the memory that a file can ask for to its size
    RECENT_ALLOCS = 1 << 16
};

/// Block numbers are not stored with an alloc: both sides give them out alike, the last freed first.
typedef struct {
    struct block_state {
        uint32_t link; ///< live: `allocs` when it was made; free: `first_free` before it was freed
        bool live;
    } * blocks;
    uint32_t count, capacity;
    uint32_t first_free;            ///< one more than its number; 0 if there is none
    uint32_t allocs;                ///< wraps round
    uint32_t recent[RECENT_ALLOCS]; ///< the blocks of the last allocs
} block_numbers;

static inline uint32_t block_take(block_numbers *numbers) {
    uint32_t block;
    if (numbers->first_free) {
        block = numbers->first_free - 1;
        numbers->first_free = numbers->blocks[block].link;
    } else {
        if (numbers->count == numbers->capacity) {
            numbers->capacity = 2 * numbers->capacity + 1;
            numbers->blocks = g_renew(struct block_state, numbers->blocks, numbers->capacity);
        }
        block = numbers->count++;
    }
    numbers->blocks[block] = (struct block_state){++numbers->allocs, true};
    numbers->recent[numbers->allocs % RECENT_ALLOCS] = block;
    return block;
}

static inline void block_release(block_numbers *numbers, uint32_t block) {
    numbers->blocks[block] = (struct block_state){numbers->first_free, false};
    numbers->first_free = block + 1;
}

/// A young block goes by its age, which repeats from frame to frame as its number does not.
static inline uint64_t block_to_reference(const block_numbers *numbers, uint32_t block) {
    uint32_t made = numbers->blocks[block].link;
    uint64_t age = numbers->allocs - made;
    if (age < RECENT_ALLOCS && numbers->recent[made % RECENT_ALLOCS] == block)
        return age * 2;
    return (uint64_t)block * 2 + 1;
}

/// False if it names no live block.
static inline bool block_from_reference(const block_numbers *numbers, uint64_t reference, uint32_t *block) {
    uint64_t value = reference / 2;
    if (reference % 2 == 0) {
        if (value >= RECENT_ALLOCS)
            return false;
        value = numbers->recent[(numbers->allocs - value) % RECENT_ALLOCS];
    }
    *block = (uint32_t)value;
    return value < numbers->count && numbers->blocks[value].live;
}

#endif
