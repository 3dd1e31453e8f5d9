// The double stack, less the inline path of NEAP_ONE_THREAD.
//
// Both tops are in one word, and every change to either is a compare-and-swap of the whole. So two threads
// cannot each take the last gap from its own side, and a clear cannot undo the other end's allocation. The
// word is all the state that there is: that it changed and changed back does no harm.
//
// The bits that the tops leave over count allocations, which spares each a second atomic operation. Any other
// change of the word, and an allocation that finds the count full, moves it on to `allocs`.
#include <neap/double_stack.h>

#include "../core/atomic.h"
#include "../core/call.h"

static const neap_kind double_stack_kind = {
    .name = "double stack", .flags = NEAP_ONE_THREAD, .checks = CHECKS_OF_STACKS, .is_shared = true};

enum { LARGE_GRANULE_BITS = 5 };

// The bytes that each end holds.
typedef struct {
    size_t used[2];
    uint64_t word; // that they were read from
} stack_tops;

static bool is_stack_end(neap_end end) {
    return end == NEAP_LOW || end == NEAP_HIGH;
}

static bool stack_is_inline(const neap_double_stack *stack) {
    return stack->high != 0;
}

static size_t tops_sum(stack_tops tops) {
    return add_size(tops.used[NEAP_LOW], tops.used[NEAP_HIGH]);
}

static uint64_t tops_pack(const neap_double_stack *stack, stack_tops tops) {
    return (uint64_t)(tops.used[NEAP_HIGH] >> stack->granule_bits) << stack->top_bits |
           tops.used[NEAP_LOW] >> stack->granule_bits;
}

static stack_tops tops_unpack(const neap_double_stack *stack, uint64_t word) {
    uint64_t mask = (UINT64_C(1) << stack->top_bits) - 1;
    return (stack_tops){{(size_t)(word & mask) << stack->granule_bits,
                         (size_t)(word >> stack->top_bits & mask) << stack->granule_bits},
                        word};
}

static uint64_t tops_count(const neap_double_stack *stack, stack_tops tops) {
    return tops.word >> stack->top_bits >> stack->top_bits;
}

static inline stack_tops tops_load(const neap_double_stack *stack) {
    uintptr_t base = (uintptr_t)stack->region.base;
    if (stack_is_inline(stack))
        return (stack_tops){{stack->low - base, base + stack->capacity - stack->high}, 0};
    return tops_unpack(stack, load_relaxed_u64(&stack->tops));
}

static void tops_open_inline(neap_double_stack *stack, stack_tops tops) {
    stack->low = (uintptr_t)stack->region.base + tops.used[NEAP_LOW];
    stack->high = (uintptr_t)stack->region.base + stack->capacity - tops.used[NEAP_HIGH];
}

static inline stack_tops tops_with(stack_tops tops, neap_end end, size_t used) {
    return end == NEAP_LOW ? (stack_tops){{used, tops.used[NEAP_HIGH]}, 0}
                           : (stack_tops){{tops.used[NEAP_LOW], used}, 0};
}

static inline size_t tops_at(stack_tops tops, neap_end end) {
    return end == NEAP_LOW ? tops.used[NEAP_LOW] : tops.used[NEAP_HIGH];
}

// Sets both tops, unless another thread has moved one since `*seen`, which is then brought up to date.
static inline bool tops_swap(neap_double_stack *stack, stack_tops *seen, stack_tops next) {
    if (stack_is_inline(stack)) {
        tops_open_inline(stack, next);
        return true;
    }
    if (!compare_swap_u64(&stack->tops, &seen->word, tops_pack(stack, next))) {
        *seen = tops_unpack(stack, seen->word);
        return false;
    }
    if (tops_count(stack, *seen) != 0)
        fetch_add_u64(&stack->allocs, tops_count(stack, *seen));
    return true;
}

static size_t in_granules(const neap_double_stack *stack, size_t bytes) {
    return round_up(bytes, (size_t)1 << stack->granule_bits);
}

static inline size_t stack_padding(const neap_double_stack *stack, neap_end end, size_t used, size_t size,
                                   size_t align) {
    uintptr_t base = (uintptr_t)stack->region.base;
    return ((end == NEAP_LOW ? 0 - base : base + stack->capacity - size) - used) & (align - 1);
}

// How far from its end of the memory a block would reach, if that end held `used` bytes.
static inline size_t stack_reach(const neap_double_stack *stack, neap_end end, size_t used, size_t size,
                                 size_t align) {
    return add_size(add_size(used, stack_padding(stack, end, used, size, align)), size);
}

static inline unsigned char *stack_block(const neap_double_stack *stack, neap_end end, size_t reach,
                                         size_t size) {
    return stack->region.base + (end == NEAP_LOW ? reach - size : stack->capacity - reach);
}

static uint64_t stack_wanted(const neap_double_stack *stack, size_t used) {
    return add_u64(used, add_u64(load_relaxed_u64(&stack->refused_bytes[NEAP_LOW]),
                                 load_relaxed_u64(&stack->refused_bytes[NEAP_HIGH])));
}

// Lowers an end as tops_swap does. The peak is updated first, since this is when it could be lost.
static bool stack_lower(neap_double_stack *stack, stack_tops *seen, neap_end end, size_t used) {
    raise_to_u64(&stack->peak, tops_sum(*seen));
    raise_to_u64(&stack->wanted, stack_wanted(stack, tops_sum(*seen)));
    return tops_swap(stack, seen, tops_with(*seen, end, used));
}

// The other end may fall before this one is asked again, so the sum that refused the request is recorded
// here.
static void stack_count_refused(neap_double_stack *stack, stack_tops tops, neap_end end, size_t size,
                                size_t align) {
    size_t top = tops_at(tops, end) + (size_t)load_relaxed_u64(&stack->refused_bytes[end]);
    size_t bytes = add_size(stack_padding(stack, end, top, size, align), size);
    add_saturating_u64(&stack->refused_bytes[end], in_granules(stack, bytes));
    raise_to_u64(&stack->wanted, stack_wanted(stack, tops_sum(tops)));
}

neap_result neap_double_stack_init(neap_double_stack *stack, const neap_desc *desc) {
    *stack = (neap_double_stack){0};
    uint64_t size = neap_desc_or_default(desc)->size;
    if (size >> LARGE_GRANULE_BITS > UINT32_MAX)
        return neap_bad_argument(desc, "desc.size is 128 GiB or more");
    neap_result result = neap_region_init_sized(&stack->region, &double_stack_kind, desc);
    if (result != NEAP_OK)
        return result;
    stack->granule_bits = size > UINT32_MAX ? LARGE_GRANULE_BITS : 0;
    stack->capacity = stack->region.size >> stack->granule_bits << stack->granule_bits;
    while ((uint64_t)stack->capacity >> stack->granule_bits >> stack->top_bits != 0)
        stack->top_bits++;

    if (HAS_LISTENER(&stack->region) || stack->granule_bits != 0)
        return NEAP_OK;
    if (stack->region.flags & NEAP_ONE_THREAD)
        tops_open_inline(stack, (stack_tops){{0, 0}, 0});
    else
        stack->count_unit = UINT64_C(1) << stack->top_bits << stack->top_bits;
    return NEAP_OK;
}

void neap_double_stack_destroy(neap_double_stack *stack) {
    neap_note_destroy(neap_double_stack_probe(stack));
    neap_region_destroy(&stack->region);
    *stack = (neap_double_stack){0};
}

// ---- Requests --------------------------------------------------------------------------------------------

// Takes a block, with its red zone if that fits too, and counts it.
static bool stack_place(neap_double_stack *stack, neap_end end, size_t size, size_t align,
                        neap_block *block) {
    size_t zone = red_zone(&stack->region);
    stack_tops seen = tops_load(stack);
    for (;;) {
        size_t reach = stack_reach(stack, end, tops_at(seen, end), add_size(size, zone), align);
        stack_tops next = tops_with(seen, end, in_granules(stack, reach));
        if (tops_sum(next) > stack->capacity && zone != 0) {
            zone = 0;
        } else if (tops_sum(next) > stack->capacity) {
            stack_count_refused(stack, seen, end, size, align);
            return false;
        } else if (tops_swap(stack, &seen, next)) {
            fetch_add_u64(&stack->allocs, 1);
            *block = (neap_block){offset_of(&stack->region, stack_block(stack, end, reach, size + zone)),
                                  size, zone};
            return true;
        }
    }
}

// Moves an end's top from `from` bytes to `to`, if that is where it stands and there is room.
static bool stack_move_top(neap_double_stack *stack, neap_end end, size_t from, size_t to) {
    stack_tops seen = tops_load(stack);
    while (tops_at(seen, end) == in_granules(stack, from)) {
        stack_tops next = tops_with(seen, end, in_granules(stack, to));
        if (tops_sum(next) > stack->capacity)
            return false;
        if (to < from ? stack_lower(stack, &seen, end, tops_at(next, end)) : tops_swap(stack, &seen, next))
            return true;
    }
    return false;
}

// Only the low end's last block can change its size. It keeps a red zone if that fits.
static bool stack_resize_last(neap_double_stack *stack, const void *old, size_t old_size, size_t size) {
    neap_region_ *region = &stack->region;
    size_t offset = offset_of(region, old), top = add_size(offset, extent_of(region, offset, old_size));
    for (size_t zone = red_zone(region);; zone = 0) {
        if (stack_move_top(stack, NEAP_LOW, top, add_size(add_size(offset, size), zone)))
            return move_block(region, offset, old_size, (neap_block){offset, size, zone});
        if (zone == 0)
            return false;
    }
}

static void *resize_stack_block(neap_double_stack *stack, neap_end end, void *old, size_t old_size,
                                size_t size, size_t align) {
    neap_block block;
    if (!may_grant(&stack->region) || !is_stack_end(end) || !neap_is_power_of_two(align) ||
        !stack->region.base)
        return NULL;
    if (old && neap_is_aligned(old, align) &&
        ((end == NEAP_LOW && stack_resize_last(stack, old, old_size, size)) || size <= old_size))
        return old;
    return stack_place(stack, end, size, align, &block) ? grant_copy(&stack->region, block, old, old_size)
                                                        : NULL;
}

static void *stack_request(neap_double_stack *stack, neap_end end, void *old, size_t old_size, size_t size,
                           size_t align) {
    enter_call(&stack->region);
    void *block = resize_stack_block(stack, end, old, old_size, size, align);
    if (!block)
        fetch_add_u64(&stack->failures, 1);
    leave_request(&stack->region, block != NULL, size, align);
    return block;
}

// The usual case: the tops count bytes, the block fits and the count has room. Each step from the load to the
// swap adds to the call's time, so the new word is one sum.
static inline void *stack_alloc_by_one_swap(neap_double_stack *stack, neap_end end, size_t size,
                                            size_t align) {
    unsigned bits = stack->top_bits;
    uint64_t mask = (UINT64_C(1) << bits) - 1, word = load_relaxed_u64(&stack->tops);
    for (;;) {
        size_t low = (size_t)(word & mask), high = (size_t)(word >> bits & mask);
        size_t used = end == NEAP_LOW ? low : high, room = stack->capacity - low - high;
        size_t padding = stack_padding(stack, end, used, size, align);
        if (NEAP_UNLIKELY_(word + stack->count_unit <= word || size > room || padding > room - size))
            return stack_request(stack, end, NULL, 0, size, align);
        uint64_t growth = (uint64_t)(padding + size) << (end == NEAP_LOW ? 0 : bits);
        if (NEAP_LIKELY_(compare_swap_u64(&stack->tops, &word, word + stack->count_unit + growth)))
            return stack_block(stack, end, used + padding + size, size);
    }
}

void *neap_double_stack_alloc_slow_(neap_double_stack *stack, neap_end end, size_t size, size_t align) {
    if (NEAP_UNLIKELY_(!is_stack_end(end) || !neap_is_power_of_two(align)))
        return stack_request(stack, end, NULL, 0, size, align);
    return end == NEAP_LOW ? stack_alloc_by_one_swap(stack, NEAP_LOW, size, align)
                           : stack_alloc_by_one_swap(stack, NEAP_HIGH, size, align);
}

// ---- Marks -----------------------------------------------------------------------------------------------

// Returns the bytes that the end held.
static size_t stack_lower_to(neap_double_stack *stack, neap_end end, size_t used, uint64_t refused_bytes) {
    stack_tops seen = tops_load(stack);
    size_t held = tops_at(seen, end);
    while (!stack_lower(stack, &seen, end, used)) {
    }
    store_relaxed_u64(&stack->refused_bytes[end], refused_bytes);
    return held;
}

void neap_double_stack_reset(neap_double_stack *stack) {
    drop_all_children(&stack->region);
    enter_call(&stack->region);
    size_t low = stack_lower_to(stack, NEAP_LOW, 0, 0), high = stack_lower_to(stack, NEAP_HIGH, 0, 0);
    TELL(neap_on_reset, &stack->region, low, high + (stack->region.size - stack->capacity));
    leave_call(&stack->region);
}

void neap_double_stack_clear(neap_double_stack *stack, neap_end end) {
    neap_double_stack_rewind(stack, (neap_end_mark){.stack = stack, .end = end});
}

neap_end_mark neap_double_stack_mark(neap_double_stack *stack, neap_end end) {
    if (!is_stack_end(end))
        return (neap_end_mark){0};
    enter_call(&stack->region);
    neap_end_mark mark = {stack, end, tops_at(tops_load(stack), end),
                          load_relaxed_u64(&stack->refused_bytes[end]), stack->region.epoch};
    leave_call(&stack->region);
    return mark;
}

void neap_double_stack_rewind(neap_double_stack *stack, neap_end_mark mark) {
    if (!is_stack_end(mark.end))
        return;
    enter_call(&stack->region);
    size_t used = tops_at(tops_load(stack), mark.end);
    if (may_rewind(&stack->region,
                   (neap_rewind){mark.end, mark.stack == stack, mark.epoch, mark.used, used})) {
        size_t from = mark.end == NEAP_LOW ? mark.used : stack->capacity - used;
        if (used != mark.used)
            drop_children_in(&stack->region, stack->region.base + from, used - mark.used);
        stack_lower_to(stack, mark.end, mark.used, mark.refused_bytes);
        TELL(neap_on_free, &stack->region, from, used - mark.used);
    }
    leave_call(&stack->region);
}

// ---- Questions -------------------------------------------------------------------------------------------

size_t neap_double_stack_used(const neap_double_stack *stack, neap_end end) {
    return is_stack_end(end) ? tops_at(tops_load(stack), end) : 0;
}

bool neap_double_stack_owns(const neap_double_stack *stack, const void *address) {
    return is_in_region(&stack->region, address);
}

neap_stats neap_double_stack_stats(const neap_double_stack *stack) {
    // Before the tops, or a count on its way from them might be added twice.
    uint64_t allocs = load_acquire_u64(&stack->allocs);
    stack_tops tops = tops_load(stack);
    size_t used = tops_sum(tops);
    uint64_t peak = max_u64(load_relaxed_u64(&stack->peak), used);
    return (neap_stats){
        .capacity = stack->capacity,
        .used = used,
        .peak = peak,
        .allocs = allocs + tops_count(stack, tops),
        .failures = load_relaxed_u64(&stack->failures),
        .wanted = max_u64(max_u64(load_relaxed_u64(&stack->wanted), peak), stack_wanted(stack, used)),
    };
}

static neap_stats probe_double_stack(const void *self) {
    neap_note_reading(&((const neap_double_stack *)self)->region);
    return neap_double_stack_stats(self);
}

neap_probe neap_double_stack_probe(const neap_double_stack *stack) {
    return (neap_probe){stack->region.name, NEAP_BYTES, probe_double_stack, stack};
}

bool neap_double_stack_validate(const neap_double_stack *stack) {
    if (!passes_checks(&stack->region))
        return false;
    return tops_sum(tops_load(stack)) <= stack->capacity && stack->capacity <= stack->region.size &&
           load_relaxed_u64(&stack->peak) <= stack->capacity && (stack_is_inline(stack) || stack->low == 0);
}

// ---- An end as a parent ----------------------------------------------------------------------------------

// Frees the block if it is the end's last.
static void stack_release(neap_double_stack *stack, neap_end end, const void *block, size_t size) {
    enter_call(&stack->region);
    size_t offset = offset_of(&stack->region, block), extent = extent_of(&stack->region, offset, size);
    size_t reach = end == NEAP_LOW ? offset + extent : stack->capacity - offset;
    if (block && add_size(offset, extent) <= stack->capacity &&
        stack_move_top(stack, end, reach, reach - extent))
        TELL(neap_on_free, &stack->region, offset, extent);
    leave_call(&stack->region);
}

static void *resize_at_low_end(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return stack_request(self, NEAP_LOW, block, old_size, new_size, align);
}

static void *resize_at_high_end(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return stack_request(self, NEAP_HIGH, block, old_size, new_size, align);
}

static void release_to_low_end(void *self, void *block, size_t size, size_t align) {
    (void)align;
    stack_release(self, NEAP_LOW, block, size);
}

static void release_to_high_end(void *self, void *block, size_t size, size_t align) {
    (void)align;
    stack_release(self, NEAP_HIGH, block, size);
}

neap_allocator neap_double_stack_allocator(neap_double_stack *stack, neap_end end) {
    if (end == NEAP_LOW)
        return note_parent(LOW_PARENT, offsetof(neap_double_stack, region),
                           (neap_allocator){resize_at_low_end, release_to_low_end, stack});
    return note_parent(HIGH_PARENT, offsetof(neap_double_stack, region),
                       (neap_allocator){resize_at_high_end, release_to_high_end, stack});
}
