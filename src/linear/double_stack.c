// The double stack, less the inline path of NEAP_ONE_THREAD.
//
// Both tops are in one word, and every change to either is a compare-and-swap of the whole. So two threads
// cannot each take the last gap from its own side, and a clear cannot undo the other end's allocation. The
// word is all the state that there is: that it changed and changed back does no harm.
//
// The bits that the tops leave over count allocations, which spares each a second atomic operation. Any other
// change of the word, and an allocation that finds the count full, moves it on to `allocs`.
#include <neap/double_stack.h>

#include "../checks/checks.h"
#include "../core/atomic.h"
#include "double_stack_steps.h"
#include <neap/detail/bytes.h>

static const neap_kind double_stack_kind = {.name = "double stack",
                                            .flags = NEAP_ONE_THREAD,
                                            .checks = NEAP_CHECK_ALL & ~NEAP_CHECK_FREES,
                                            .is_shared = true};

enum { LARGE_GRANULE_BITS = 5 };

// The bytes that each end holds.
typedef struct {
    size_t used[2];
    uint64_t word; // that they were read from
} stack_tops;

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
    return add_u64(
        used, add_u64(load_relaxed_u64(&stack->owed[NEAP_LOW]), load_relaxed_u64(&stack->owed[NEAP_HIGH])));
}

// Lowers an end as tops_swap does. The peak is folded in first, since this is when it could be lost.
static bool stack_lower(neap_double_stack *stack, stack_tops *seen, neap_end end, size_t used) {
    raise_to_u64(&stack->peak, tops_sum(*seen));
    raise_to_u64(&stack->wanted, stack_wanted(stack, tops_sum(*seen)));
    return tops_swap(stack, seen, tops_with(*seen, end, used));
}

void *neap_double_stack_refuse(neap_double_stack *stack, size_t size, size_t align) {
    fetch_add_u64(&stack->failures, 1);
    neap_region_report_refusal(&stack->region, size, align);
    return NULL;
}

// The other end may fall before the debt is known, so the sum that refused the request is recorded here.
static void stack_owe(neap_double_stack *stack, stack_tops tops, neap_end end, size_t bytes) {
    add_saturating_u64(&stack->owed[end], bytes);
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

    if (IS_CHECKED(&stack->region))
        neap_check_hide_unused(stack->region.checker, stack->region.base, stack->region.size);
    else if (stack->granule_bits == 0 && stack->region.flags & NEAP_ONE_THREAD)
        tops_open_inline(stack, (stack_tops){{0, 0}, 0});
    else if (stack->granule_bits == 0)
        stack->count_unit = UINT64_C(1) << stack->top_bits << stack->top_bits;
    return NEAP_OK;
}

void neap_double_stack_destroy(neap_double_stack *stack) {
    neap_note_destroy(neap_double_stack_probe(stack));
    if (IS_CHECKED(&stack->region))
        neap_checked_double_stack_inspect(stack);
    neap_region_destroy(&stack->region);
    *stack = (neap_double_stack){0};
}

void neap_double_stack_reset(neap_double_stack *stack) {
    if (IS_CHECKED(&stack->region)) {
        neap_checked_double_stack_reset(stack);
        return;
    }
    neap_double_stack_clear(stack, NEAP_LOW);
    neap_double_stack_clear(stack, NEAP_HIGH);
}

bool neap_double_stack_has_room(const neap_double_stack *stack, neap_end end, size_t size, size_t align) {
    stack_tops tops = tops_load(stack);
    size_t reach = stack_reach(stack, end, tops_at(tops, end), size, align);
    return tops_sum(tops_with(tops, end, reach)) <= stack->capacity;
}

unsigned char *neap_double_stack_place(neap_double_stack *stack, neap_end end, size_t size, size_t align) {
    stack_tops seen = tops_load(stack);
    for (;;) {
        size_t reach = stack_reach(stack, end, tops_at(seen, end), size, align);
        stack_tops next = tops_with(seen, end, in_granules(stack, reach));
        if (tops_sum(next) > stack->capacity) {
            size_t top = tops_at(seen, end) + (size_t)load_relaxed_u64(&stack->owed[end]);
            size_t bytes = add_size(stack_padding(stack, end, top, size, align), size);
            stack_owe(stack, seen, end, in_granules(stack, bytes));
            return NULL;
        }
        if (tops_swap(stack, &seen, next)) {
            fetch_add_u64(&stack->allocs, 1);
            return stack_block(stack, end, reach, size);
        }
    }
}

static void *stack_alloc_in_any_case(neap_double_stack *stack, neap_end end, size_t size, size_t align) {
    if (IS_CHECKED(&stack->region))
        return neap_checked_double_stack_resize(stack, end, NULL, 0, size, align);
    bool is_valid = is_stack_end(end) && neap_is_power_of_two(align) && stack->region.base;
    void *block = is_valid ? neap_double_stack_place(stack, end, size, align) : NULL;
    return block ? block : neap_double_stack_refuse(stack, size, align);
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
            return stack_alloc_in_any_case(stack, end, size, align);
        uint64_t growth = (uint64_t)(padding + size) << (end == NEAP_LOW ? 0 : bits);
        if (NEAP_LIKELY_(compare_swap_u64(&stack->tops, &word, word + stack->count_unit + growth)))
            return stack_block(stack, end, used + padding + size, size);
    }
}

void *neap_double_stack_alloc_slow_(neap_double_stack *stack, neap_end end, size_t size, size_t align) {
    if (NEAP_UNLIKELY_(!is_stack_end(end) || !neap_is_power_of_two(align)))
        return stack_alloc_in_any_case(stack, end, size, align);
    return end == NEAP_LOW ? stack_alloc_by_one_swap(stack, NEAP_LOW, size, align)
                           : stack_alloc_by_one_swap(stack, NEAP_HIGH, size, align);
}

void neap_double_stack_clear(neap_double_stack *stack, neap_end end) {
    neap_double_stack_rewind(stack, (neap_end_mark){.stack = stack, .end = end});
}

neap_end_mark neap_double_stack_mark(neap_double_stack *stack, neap_end end) {
    if (!is_stack_end(end))
        return (neap_end_mark){0};
    return (neap_end_mark){stack, end, tops_at(tops_load(stack), end), load_relaxed_u64(&stack->owed[end]),
                           stack->epochs[end]};
}

bool neap_double_stack_fall_to(neap_double_stack *stack, neap_end end, size_t used, uint64_t owed) {
    stack_tops seen = tops_load(stack);
    if (used > tops_at(seen, end))
        return false;
    while (!stack_lower(stack, &seen, end, used)) {
    }
    store_relaxed_u64(&stack->owed[end], owed);
    return true;
}

void neap_double_stack_rewind(neap_double_stack *stack, neap_end_mark mark) {
    if (!is_stack_end(mark.end))
        return;
    if (IS_CHECKED(&stack->region))
        neap_checked_double_stack_rewind(stack, &mark);
    else if (mark.stack == stack)
        neap_double_stack_fall_to(stack, mark.end, mark.used, mark.owed);
}

size_t neap_double_stack_used(const neap_double_stack *stack, neap_end end) {
    return is_stack_end(end) ? tops_at(tops_load(stack), end) : 0;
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
    return neap_double_stack_stats(self);
}

neap_probe neap_double_stack_probe(const neap_double_stack *stack) {
    return (neap_probe){stack->region.name, NEAP_BYTES, probe_double_stack, stack};
}

bool neap_double_stack_validate(const neap_double_stack *stack) {
    if (IS_CHECKED(&stack->region) && !neap_checked_double_stack_inspect(stack))
        return false;
    return tops_sum(tops_load(stack)) <= stack->capacity && stack->capacity <= stack->region.size &&
           load_relaxed_u64(&stack->peak) <= stack->capacity && (stack_is_inline(stack) || stack->low == 0);
}

// ---- An end as a parent ----------------------------------------------------------------------------------

bool neap_double_stack_extend(neap_double_stack *stack, const void *block, size_t old_size, size_t new_size) {
    size_t start = (uintptr_t)block - (uintptr_t)stack->region.base;
    stack_tops seen = tops_load(stack);
    for (;;) {
        stack_tops next = tops_with(seen, NEAP_LOW, in_granules(stack, add_size(start, new_size)));
        if (seen.used[NEAP_LOW] != in_granules(stack, start + old_size) || tops_sum(next) > stack->capacity)
            return false;
        if (tops_swap(stack, &seen, next))
            return true;
    }
}

static bool stack_resize_in_place(neap_double_stack *stack, neap_end end, const unsigned char *block,
                                  size_t old_size, size_t new_size) {
    if (new_size > old_size)
        return end == NEAP_LOW && neap_double_stack_extend(stack, block, old_size, new_size);
    if (end == NEAP_LOW)
        neap_double_stack_take_back(stack, end, block + new_size, old_size - new_size);
    return true;
}

static void *stack_resize(neap_double_stack *stack, neap_end end, void *block, size_t old_size,
                          size_t new_size, size_t align) {
    if (IS_CHECKED(&stack->region))
        return neap_checked_double_stack_resize(stack, end, block, old_size, new_size, align);
    if (block && stack->region.base && neap_is_power_of_two(align) && neap_is_aligned(block, align) &&
        stack_resize_in_place(stack, end, block, old_size, new_size))
        return block;
    void *moved = neap_double_stack_alloc(stack, end, new_size, align);
    return moved && block ? memcpy(moved, block, min_size(old_size, new_size)) : moved;
}

void neap_double_stack_take_back(neap_double_stack *stack, neap_end end, const void *block, size_t size) {
    size_t start = (uintptr_t)block - (uintptr_t)stack->region.base;
    if (!block || add_size(start, size) > stack->capacity)
        return;
    size_t reach = end == NEAP_LOW ? start + size : stack->capacity - start;
    stack_tops seen = tops_load(stack);
    while (tops_at(seen, end) == in_granules(stack, reach) &&
           !stack_lower(stack, &seen, end, in_granules(stack, reach - size))) {
    }
}

static void stack_release(neap_double_stack *stack, neap_end end, const void *block, size_t size) {
    if (IS_CHECKED(&stack->region))
        neap_checked_double_stack_release(stack, end, block, size);
    else
        neap_double_stack_take_back(stack, end, block, size);
}

static void *resize_at_low_end(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return stack_resize(self, NEAP_LOW, block, old_size, new_size, align);
}

static void *resize_at_high_end(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    return stack_resize(self, NEAP_HIGH, block, old_size, new_size, align);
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
        return (neap_allocator){resize_at_low_end, release_to_low_end, stack};
    return (neap_allocator){resize_at_high_end, release_to_high_end, stack};
}
