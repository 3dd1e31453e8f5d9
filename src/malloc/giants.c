// Giants are few, and each costs a system call, so their table is searched from the start. The lock covers
// only the table: a thread marks an entry as its own before it changes the mapping.
#include "giants.h"

#include "../core/atomic.h"
#include "../core/lock.h"
#include "../os/for_malloc/for_malloc.h"
#include "budget.h"
#include "errands.h"
#include <string.h>

typedef enum { GIANT_NONE, GIANT_CHANGING, GIANT_LIVE, GIANT_SPARE, GIANT_OLD_SPARE } giant_state;

typedef struct {
    void *block;
    size_t size; // whole pages
    giant_state state;
} giant;

#define NO_ENTRY SIZE_MAX

static struct {
    uint32_t lock;
    giant *table;
    size_t count, table_bytes;
    uint64_t used, allocs;
} giants;

void neap_giants_hold(void) {
    neap_lock_acquire(&giants.lock);
}

void neap_giants_release(void) {
    neap_lock_release(&giants.lock);
}

// ---- The table -------------------------------------------------------------------------------------------

// With the lock held. A NULL block matches any.
static size_t find_entry(const void *block, giant_state least, giant_state most) {
    for (size_t i = 0; i < giants.count; i++)
        if (giants.table[i].state >= least && giants.table[i].state <= most &&
            (!block || giants.table[i].block == block))
            return i;
    return NO_ENTRY;
}

static bool add_entry(void) {
    if ((giants.count + 1) * sizeof(giant) > giants.table_bytes) {
        size_t bytes = max_size(2 * giants.table_bytes, neap_os_page_size(0));
        giant *table = neap_os_map(bytes, 1);
        if (!table)
            return false;
        if (giants.table) {
            memcpy(table, giants.table, giants.table_bytes);
            neap_os_unmap(giants.table, giants.table_bytes);
        }
        giants.table = table;
        giants.table_bytes = bytes;
    }
    giants.count++;
    return true;
}

// Makes an entry the caller's to change, and copies it to `taken`.
static size_t take_entry(const void *block, giant_state least, giant_state most, giant *taken) {
    neap_giants_hold();
    size_t index = find_entry(block, least, most);
    if (index == NO_ENTRY && least == GIANT_NONE && add_entry())
        index = giants.count - 1;
    if (index != NO_ENTRY) {
        *taken = giants.table[index];
        giants.used -= taken->state == GIANT_LIVE ? taken->size : 0;
        giants.table[index].state = GIANT_CHANGING;
    }
    neap_giants_release();
    return index;
}

static void put_entry(size_t index, giant entry, bool is_new_block) {
    neap_giants_hold();
    giants.table[index] = entry;
    giants.used += entry.state == GIANT_LIVE ? entry.size : 0;
    giants.allocs += is_new_block;
    neap_giants_release();
}

// ---- Mappings --------------------------------------------------------------------------------------------

static void unmap_giant(size_t index, giant entry) {
    neap_os_unmap(entry.block, entry.size);
    neap_budget_refund(entry.size);
    put_entry(index, (giant){0}, false);
}

static bool remap_giant(giant *entry, size_t size) {
    size_t growth = size - min_size(size, entry->size);
    if (!neap_budget_spend(growth))
        return false;
    void *block = size == entry->size ? entry->block : neap_os_remap(entry->block, entry->size, size);
    neap_budget_refund(block ? entry->size + growth - size : growth);
    if (block)
        *entry = (giant){block, size, GIANT_LIVE};
    return block != NULL;
}

static void *reuse_spare(size_t size) {
    giant spare;
    size_t index = take_entry(NULL, GIANT_SPARE, GIANT_OLD_SPARE, &spare);
    if (index == NO_ENTRY)
        return NULL;
    if (!remap_giant(&spare, size)) {
        unmap_giant(index, spare);
        return NULL;
    }
    put_entry(index, spare, true);
    return spare.block;
}

// Zeroed blocks are often sparse, and a huge page would make each touch cost 2 MiB.
static void *map_giant(size_t size, size_t align, bool is_zeroed) {
    if (!neap_budget_spend(size))
        return NULL;
    size_t index = take_entry(NULL, GIANT_NONE, GIANT_NONE, &(giant){0});
    void *block = index != NO_ENTRY ? neap_os_map(size, align) : NULL;
    if (index != NO_ENTRY)
        put_entry(index, (giant){block, size, block ? GIANT_LIVE : GIANT_NONE}, block != NULL);
    if (!block)
        neap_budget_refund(size);
    else if (!is_zeroed)
        neap_os_prefer_huge_pages(block, size);
    return block;
}

// 0 if no block can be so large.
static size_t whole_pages_for(size_t size) {
    return size <= PTRDIFF_MAX ? round_up(max_size(size, 1), neap_os_page_size(0)) : 0;
}

void *neap_giants_alloc(size_t size, size_t align, bool is_zeroed) {
    size = whole_pages_for(size);
    void *block = size != 0 && !is_zeroed && align <= neap_os_page_size(0) ? reuse_spare(size) : NULL;
    if (block || size == 0)
        return block;
    (void)neap_giants_unmap_spares(ALL_SPARES);
    return map_giant(size, align, is_zeroed);
}

size_t neap_giants_size(const void *block) {
    neap_giants_hold();
    size_t index = find_entry(block, GIANT_LIVE, GIANT_LIVE);
    size_t size = index != NO_ENTRY ? giants.table[index].size : 0;
    neap_giants_release();
    return size;
}

void *neap_giants_resize(void *block, size_t size) {
    giant entry;
    size = whole_pages_for(size);
    size_t index = size != 0 ? take_entry(block, GIANT_LIVE, GIANT_LIVE, &entry) : NO_ENTRY;
    if (index == NO_ENTRY)
        return NULL;
    bool is_resized =
        remap_giant(&entry, size) || (neap_giants_unmap_spares(ALL_SPARES) && remap_giant(&entry, size));
    put_entry(index, entry, false);
    return is_resized ? entry.block : NULL;
}

void neap_giants_free(void *block, bool may_stay) {
    giant entry;
    size_t index = take_entry(block, GIANT_LIVE, GIANT_LIVE, &entry);
    if (index != NO_ENTRY && may_stay)
        put_entry(index, (giant){block, entry.size, GIANT_SPARE}, false);
    else if (index != NO_ENTRY)
        unmap_giant(index, entry);
}

bool neap_giants_unmap_spares(spare_choice choice) {
    giant_state least = choice == ALL_SPARES ? GIANT_SPARE : GIANT_OLD_SPARE;
    neap_giants_hold();
    bool has_any = find_entry(NULL, least, GIANT_OLD_SPARE) != NO_ENTRY;
    neap_giants_release();
    if (has_any) {
        giant spare;
        neap_errand_begin();
        for (size_t index; (index = take_entry(NULL, least, GIANT_OLD_SPARE, &spare)) != NO_ENTRY;)
            unmap_giant(index, spare);
        neap_errand_end();
    }
    neap_giants_hold();
    for (size_t i = 0; i < giants.count; i++)
        if (giants.table[i].state == GIANT_SPARE)
            giants.table[i].state = GIANT_OLD_SPARE;
    neap_giants_release();
    return has_any;
}

neap_stats neap_giants_stats(void) {
    neap_giants_hold();
    neap_stats stats = {.used = giants.used, .allocs = giants.allocs};
    neap_giants_release();
    return stats;
}
