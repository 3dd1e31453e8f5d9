// The maximum, and what has been taken from the system against it: the heap as far as it has grown, and
// the giants.
#ifndef NEAP_SRC_MALLOC_BUDGET_H
#define NEAP_SRC_MALLOC_BUDGET_H

#include <neap/malloc.h>

/// False, with nothing spent, if that would pass the maximum.
bool neap_budget_spend(size_t bytes);
void neap_budget_refund(size_t bytes);

/// UINT64_MAX without a maximum.
uint64_t neap_budget_max(void);
uint64_t neap_budget_left(void);
void neap_budget_set_max(uint64_t max);

/// Hears that malloc returns NULL, and tells the user the first time that the maximum is the cause.
void neap_budget_note_refusal(size_t size);

/// A maximum that would have granted the largest request that this one refused; 0 if it refused none.
uint64_t neap_budget_wanted(void);

#endif
