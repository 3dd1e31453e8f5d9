// The part of every allocator that comes from its neap_desc.
#ifndef NEAP_DETAIL_REGION_H
#define NEAP_DETAIL_REGION_H

#include <neap/common.h>

// A lock that its holder may take again.
typedef struct {
    alignas(8) uint64_t holder;
    uint32_t lock;
} neap_turn_;

// The blocks that have come from the fallback.
typedef struct {
    neap_allocator fallback;
    struct neap_overflow_block_ *root, *newest;
    neap_turn_ *turn, own_turn; // NULL for one thread; frames' arenas share one
    alignas(8) uint64_t granted, count, bytes, peak_count, peak_bytes;
} neap_overflow_;

typedef struct neap_region_ {
    unsigned char *base; // NULL unless it holds memory
    uint64_t epoch;      // orders marks by age: it steps on at an overflow, and at a checked free
    size_t rewind_reach; // an arena's rewind to below this has more to do than lower the top
    size_t size;         // bytes from base that the allocator may ever use
    size_t committed;    // how many of them can be touched now
    void *block;         // what to give back to the parent or the OS; NULL for a caller's buffer
    neap_layout block_layout;
    neap_allocator parent;
    neap_refusal_handler *on_refusal;
    void *user;
    struct neap_listener_ *listener; // NULL unless checks are on, or ASan or Valgrind is running
    void (*on_clear)(struct neap_region_ *region, bool is_destroy); // set by neap::malloc at a first scope
    unsigned flags;
    uint32_t lock; // for NEAP_LOCKED
    uint32_t seed;
    uint32_t scope_slot; // where neap::malloc keeps track of it, from 1
    uint32_t was_probed; // since its init
    char name[NEAP_NAME_SIZE];
    neap_room_handler *make_room;
    neap_refusal_handler *on_soft_limit;
    uint64_t soft_limit;
    neap_overflow_ overflow;
    struct neap_budgets *budgets; // the tree that it is in
    struct neap_region_ *group;   // the frames or scratch that it is an arena of
    uint64_t outer_size; // its budget, if that is not `size`: its own such arenas' OS pages, or its offsets
    struct neap_region_ *next_part;  // a group's list of its arenas
    alignas(8) uint64_t children_in; // the tree that its children are in; 0 while it has none there
    size_t child_reach;              // they all start below this offset, or in the fallback
} neap_region_;

// What an allocator has refused or evicted, in items or bytes.
typedef struct {
    uint64_t failures, evictions, wanted;
    uint64_t missed;                 // in the current turnover ...
    uint64_t since;                  // ... which began when this much had been freed
    uint64_t last_amount, last_used; // at the last refusal
} neap_shortfall_;

#endif
