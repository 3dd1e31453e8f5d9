#include "budget.h"

#include "../core/atomic.h"
#include "../os/for_malloc/for_malloc.h"
#include <stdio.h>

static struct {
    alignas(8) uint64_t max, spent, wanted;
    uint32_t has_refused, has_said;
} budget = {.max = UINT64_MAX};

bool neap_budget_spend(size_t bytes) {
    uint64_t spent = load_relaxed_u64(&budget.spent);
    do {
        if (bytes != 0 && add_u64(spent, bytes) > neap_budget_max()) {
            store_relaxed_u32(&budget.has_refused, true);
            return false;
        }
    } while (!compare_swap_u64(&budget.spent, &spent, spent + bytes));
    return true;
}

void neap_budget_refund(size_t bytes) {
    fetch_add_u64(&budget.spent, 0 - (uint64_t)bytes);
}

uint64_t neap_budget_max(void) {
    return load_relaxed_u64(&budget.max);
}

uint64_t neap_budget_left(void) {
    uint64_t max = neap_budget_max();
    return max - min_u64(max, load_relaxed_u64(&budget.spent));
}

void neap_budget_set_max(uint64_t max) {
    store_relaxed_u64(&budget.max, max != 0 ? max : UINT64_MAX);
}

void neap_budget_note_refusal(size_t size) {
    enum { MOST_ROUNDING = 128 << 10 }; // the heap grows by whole steps
    if (!load_relaxed_u32(&budget.has_refused) || size > PTRDIFF_MAX)
        return;
    raise_to_u64(&budget.wanted, load_relaxed_u64(&budget.spent) + size + MOST_ROUNDING);
    if (!compare_swap_u32(&budget.has_said, &(uint32_t){false}, true))
        return;
    char message[256];
    (void)snprintf(message, sizeof message,
                   "neap: malloc refused %llu bytes: the program has reached its maximum of %llu bytes.\n"
                   "      Raise --max or NEAP_MALLOC_MAX. Further refusals are not reported.\n",
                   (unsigned long long)size, (unsigned long long)neap_budget_max());
    neap_os_say(message);
}

uint64_t neap_budget_wanted(void) {
    return load_relaxed_u64(&budget.wanted);
}
