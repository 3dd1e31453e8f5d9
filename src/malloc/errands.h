// An errand is the time for which memory that is being given back can serve no request: chunks borrowed from
// a hole, or a spare giant that the budget still counts. It must not be the cause of a refusal.
#ifndef NEAP_SRC_MALLOC_ERRANDS_H
#define NEAP_SRC_MALLOC_ERRANDS_H

#include <neap/common.h>

/// One at a time, and ahead of any other lock.
void neap_errand_begin(void);
void neap_errand_end(void);

/// A request reads this first. If it is refused, and the second call returns true, it tries again.
uint32_t neap_errands_so_far(void);
bool neap_errands_await(uint32_t seen);

#endif
