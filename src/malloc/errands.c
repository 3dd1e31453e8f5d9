#include "errands.h"

#include "../core/atomic.h"
#include "../core/lock.h"

static struct {
    alignas(NEAP_CACHE_LINE) uint32_t steps; // odd during an errand
    uint32_t lock;
} errands;

void neap_errand_begin(void) {
    neap_lock_acquire(&errands.lock);
    fetch_add_u32(&errands.steps, 1);
}

void neap_errand_end(void) {
    fetch_add_u32(&errands.steps, 1);
    neap_lock_release(&errands.lock);
}

uint32_t neap_errands_so_far(void) {
    return load_acquire_u32(&errands.steps);
}

bool neap_errands_await(uint32_t seen) {
    if (seen % 2 == 0 && neap_errands_so_far() == seen)
        return false;
    neap_lock_acquire(&errands.lock);
    neap_lock_release(&errands.lock);
    return true;
}
