#include "pages.h"

#include "../core/call.h"
#include "../fit/heap_shared.h"
#include "../os/for_malloc/for_malloc.h"
#include "budget.h"

// The heap's table of slabs takes at most one byte for this many.
enum { HEAP_BYTES_A_TABLE_BYTE = (1 << NEAP_SLAB_BITS_) / sizeof(neap_slab_), TABLE_STEP = 64 << 10 };

alignas(NEAP_CACHE_LINE) neap_heap neap_program_heap;

static struct {
    uint32_t lock; // to map
    os_range range;
    size_t capacity, table_mapped;
    size_t grown; // as far as the heap has asked; under the heap's lock
    alignas(8) uint64_t mapped, resident;
} pages;

size_t neap_pages_mapped(void) {
    return (size_t)load_acquire_u64(&pages.mapped);
}

size_t neap_pages_resident(void) {
    return (size_t)load_relaxed_u64(&pages.resident);
}

static size_t table_bytes_for(size_t heap_bytes) {
    return round_up(heap_bytes / HEAP_BYTES_A_TABLE_BYTE + sizeof(neap_slab_), TABLE_STEP);
}

static void map_more(size_t from, size_t to) {
    size_t table = table_bytes_for(to);
    if (table > pages.table_mapped) {
        if (!neap_os_map_in_range(pages.range, pages.capacity + pages.table_mapped,
                                  table - pages.table_mapped))
            return;
        pages.table_mapped = table;
    }
    if (!neap_os_map_in_range(pages.range, from, to - from))
        return;
    size_t huge_from = max_size(from, SMALL_HEAP_BYTES);
    if (huge_from < to)
        neap_os_prefer_huge_pages(pages.range.base + huge_from, to - huge_from);
    store_release_u64(&pages.mapped, to);
}

size_t neap_pages_map(size_t size) {
    size = min_size(round_up(size, HUGE_PAGE_SIZE), pages.capacity);
    if (size > neap_pages_mapped()) {
        neap_lock_acquire(&pages.lock);
        if (size > neap_pages_mapped())
            map_more(neap_pages_mapped(), size);
        neap_lock_release(&pages.lock);
    }
    return neap_pages_mapped();
}

static bool prefault_around(const void *bytes, size_t size) {
    size_t page_size = neap_os_page_size(0), lead = (uintptr_t)bytes % page_size;
    return neap_os_prefault((unsigned char *)bytes - lead, round_up(lead + size, page_size));
}

// The tables count from the heap's origin, a little way in, so each starts one entry early.
bool neap_pages_prefault(size_t offset, size_t size) {
    const neap_caches *caches = neap_program_heap.caches;
    size_t from = offset - min_size(offset, 1 << NEAP_SLAB_BITS_), length = offset + size - from;
    (void)prefault_around(pages.range.base + pages.capacity + from / HEAP_BYTES_A_TABLE_BYTE,
                          length / HEAP_BYTES_A_TABLE_BYTE);
    if (caches && offset + size <= caches->span)
        (void)prefault_around(caches->tables + SIZE_TABLE_BYTES + from / ADDRESS_TABLE_STEP,
                              length / ADDRESS_TABLE_STEP);
    return neap_os_prefault(pages.range.base + offset, size);
}

// The heap costs the larger of what it has grown to and what stays resident. The heap's lock is held.
static bool pay_for_heap(size_t grown, size_t resident) {
    size_t before = max_size(pages.grown, neap_pages_resident()), after = max_size(grown, resident);
    if (after > before && !neap_budget_spend(after - before))
        return false;
    neap_budget_refund(before - min_size(before, after));
    pages.grown = grown;
    store_relaxed_u64(&pages.resident, resident);
    return true;
}

static bool grow_heap_to(size_t size) {
    size_t before = pages.grown;
    if (!pay_for_heap(max_size(size, before), neap_pages_resident()))
        return false;
    if (neap_pages_map(size) >= size)
        return true;
    (void)pay_for_heap(before, neap_pages_resident());
    return false;
}

// The heap asks first for its own addresses and then for its table's, which is mapped along with it.
static void *grow_in_place(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    (void)self, (void)old_size, (void)align;
    if (!block)
        return pages.range.base + (new_size == pages.capacity ? 0 : pages.capacity);
    return block != pages.range.base || grow_heap_to(new_size) ? block : NULL;
}

// The thread caches' table takes a thousandth of this in addresses at once, so it is no larger than need be.
static size_t wished_capacity(void) {
    uint64_t gibibyte = 1 << 30, most = NEAP_HAS_FEW_ADDRESSES ? gibibyte : 1024 * gibibyte;
    uint64_t for_memory = max_u64(2 * min_u64(neap_os_physical_bytes(), most), 16 * gibibyte);
    uint64_t for_limit = max_u64(4 * min_u64(neap_os_address_limit(), most), gibibyte);
    return (size_t)(min_u64(most, min_u64(for_memory, for_limit)) & ~(gibibyte - 1));
}

void neap_pages_start(void) {
    for (size_t capacity = wished_capacity(); capacity >= SMALL_HEAP_BYTES; capacity /= 2) {
        pages.capacity = neap_align_down(capacity, HUGE_PAGE_SIZE);
        pages.range = neap_os_find_range(pages.capacity + table_bytes_for(pages.capacity));
        if (pages.range.base)
            break;
    }
    neap_desc desc = {.name = "malloc",
                      .max_size = pages.capacity,
                      .parent = {grow_in_place, NULL, &neap_growing_parent},
                      .flags = NEAP_SHARED};
    if (pages.range.base)
        (void)neap_heap_init(&neap_program_heap, &desc);
}

static bool pay_for_resident(size_t size) {
    enter_call(&neap_program_heap.region);
    bool is_paid = pay_for_heap(pages.grown, size);
    leave_call(&neap_program_heap.region);
    return is_paid;
}

neap_result neap_pages_set_resident(size_t size) {
    size_t before = neap_pages_resident(), whole_pages = round_up(size, neap_os_page_size(0));
    if (size > neap_budget_max())
        return NEAP_BAD_ARGUMENT;
    if (size > min_u64(neap_os_physical_bytes(), neap_program_heap.region.size) || !pay_for_resident(size))
        return NEAP_NO_MEMORY;
    if (neap_pages_map(size) >= size) {
        if (size >= SMALL_HEAP_BYTES)
            neap_os_prefer_huge_pages(pages.range.base, SMALL_HEAP_BYTES);
        if (size == 0 || neap_pages_prefault(0, whole_pages))
            return NEAP_OK;
    }
    (void)pay_for_resident(min_size(before, size));
    return NEAP_NO_MEMORY;
}

void neap_pages_hold(void) {
    neap_lock_acquire(&pages.lock);
}

void neap_pages_release(void) {
    neap_lock_release(&pages.lock);
}
