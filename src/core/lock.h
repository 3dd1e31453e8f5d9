// A lock in one word, which is zero when it is open. A thread that finds it held spins briefly and then
// sleeps, so a holder that has lost its core gets one back. With no contention there is no system call.
#ifndef NEAP_SRC_CORE_LOCK_H
#define NEAP_SRC_CORE_LOCK_H

#include <stdbool.h>
#include <stdint.h>

bool neap_lock_try(uint32_t *lock);
void neap_lock_acquire(uint32_t *lock);
void neap_lock_release(uint32_t *lock);

#endif
