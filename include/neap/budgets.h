// Budgets: all of a program's allocators as one tree, in bytes.
//
// Give the tree to an allocator in `desc.budgets`. That allocator joins it, and so does each one that takes
// its memory from a member. A member leaves at its destroy, or when its parent frees its block. Its struct
// must stay in place until then. Any thread that may use its parent may set it up and destroy it.
//
// Read the tree while the members' statistics may be read, and while none joins or leaves. That allocates
// nothing. It takes O(n^2) in the members, and asks the system which of their pages are resident.
#ifndef NEAP_BUDGETS_H
#define NEAP_BUDGETS_H

#include <neap/detail/region.h>

#if __STDC_HOSTED__
#include <stdio.h>
#endif

NEAP_BEGIN_C_

/// One allocator, or the total. Every amount is in bytes, and includes its children's.
typedef struct {
    const char *name, *kind; ///< such as "bullets" and "pool"
    unsigned depth;          ///< 0 for a root, 1 for its children, and so on
    bool is_offsets;         ///< only `resident` is the program's memory; the rest is, say, a GPU's
    uint64_t item_size;      ///< pools, slots and tables: an item with its bookkeeping; otherwise 0
    uint64_t budget;         ///< the most that it may take, growth included
    uint64_t resident;       ///< what is in memory now
    uint64_t used, peak;
    uint64_t overflow_used, overflow_peak; ///< in its fallback, beside `used`
    uint64_t overflows, failures;          ///< counts since its init, as in neap_stats
    uint64_t advice;                       ///< the budget to give it: 2x what it wanted, or 1.5x for items
} neap_budget;

/// Returns false to end the walk. The row and its strings last until it returns.
typedef bool neap_budget_visitor(const neap_budget *row, void *user);

typedef struct neap_budgets {
    struct neap_member_ *members; // in the order in which they joined
    unsigned count, capacity;
    uint64_t left_out;
    uint32_t lock;
    neap_region_ region;
} neap_budgets;

/// The bytes that a buffer at any address needs; 0 if init would refuse this capacity.
NEAP_API_ size_t neap_budgets_bytes(unsigned capacity);

/// Makes room for `capacity` members, which are the allocators that the tree shows.
NEAP_API_ neap_result neap_budgets_init(neap_budgets *budgets, unsigned capacity, const neap_desc *desc);

/// The members go on working without the tree. If a member's parent has freed it and you will still destroy
/// that member, keep the tree's struct in place until then.
NEAP_API_ void neap_budgets_destroy(neap_budgets *budgets);

/// Adds an allocator that is set up already. Only the children that it gets from now on join too. A probe of
/// your own, or malloc's, must count bytes and stay valid as long as the tree. NEAP_NO_MEMORY if the tree is
/// full, and NEAP_BAD_ARGUMENT for an allocator that is not set up, or that is tied to another tree.
NEAP_API_ neap_result neap_budgets_watch(neap_budgets *budgets, neap_probe probe);

/// Visits each member, and its children right after it. Returns false if the visitor ended the walk.
NEAP_API_ bool neap_budgets_walk(const neap_budgets *budgets, neap_budget_visitor *visit, void *user);

/// Sums the roots alone, so that no byte counts twice. The counts are those of all members. The overflow is
/// only what came from fallbacks outside the tree.
NEAP_API_ neap_budget neap_budgets_total(const neap_budgets *budgets);

/// How many allocators have found the tree full. They work all the same, and are in their parents' figures.
NEAP_API_ uint64_t neap_budgets_left_out(const neap_budgets *budgets);

typedef struct {
    char text[12];
} neap_size_text;

/// Bytes as people read them, to three or four digits: "512 B", "1.50 MiB".
NEAP_API_ neap_size_text neap_size_as_text(uint64_t bytes);

#if __STDC_HOSTED__
/// Each flushes `out`, and returns false if writing to it failed. The first prints a table for people. The
/// second prints {"total": ROW, "left_out": N, "budgets": [ROW, ...]}, where a row has neap_budget's fields
/// as its keys, and "children".
NEAP_API_ bool neap_budgets_print(const neap_budgets *budgets, FILE *out);
NEAP_API_ bool neap_budgets_print_json(const neap_budgets *budgets, FILE *out);
#endif

NEAP_END_C_
#endif
