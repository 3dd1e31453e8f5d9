// The numbers that a trace has given to stacks, modules, names and threads, by a hash of each. A table has a
// fixed size. What it forgets is written again under a new number, which costs only bytes in the file.
#ifndef NEAP_SRC_TRACE_NUMBERS_H
#define NEAP_SRC_TRACE_NUMBERS_H

#include <neap/hash.h>

enum { NUMBER_WAYS = 4 };

typedef struct {
    uint64_t keys[NUMBER_WAYS];
    uint32_t numbers[NUMBER_WAYS]; ///< from 1, the newest first
} number_set;

typedef struct {
    number_set *sets;
    size_t count; ///< a power of two
} number_table;

static inline number_set *number_set_of(number_table table, uint64_t key) {
    return &table.sets[(size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (table.count - 1)];
}

/// 0 if it is not there.
static inline uint32_t recall_number(number_table table, uint64_t key) {
    const number_set *set = number_set_of(table, key);
    for (size_t way = 0; way < NUMBER_WAYS; way++)
        if (NEAP_LIKELY_(set->keys[way] == key))
            return set->numbers[way];
    return 0;
}

static inline uint32_t remember_number(number_table table, uint64_t key, uint32_t number) {
    number_set *set = number_set_of(table, key);
    memmove(set->keys + 1, set->keys, sizeof set->keys - sizeof *set->keys);
    memmove(set->numbers + 1, set->numbers, sizeof set->numbers - sizeof *set->numbers);
    set->keys[0] = key;
    return set->numbers[0] = number;
}

#endif
