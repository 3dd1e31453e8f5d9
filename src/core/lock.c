#include "lock.h"
#include "../os/os.h"
#include "atomic.h"

enum { LOCK_OPEN, LOCK_HELD, LOCK_AWAITED };
enum { LOCK_SPINS = 6 }; // each twice as long as the last

static uint32_t exchange_lock(uint32_t *lock, uint32_t seen, uint32_t state) {
    while (!compare_swap_u32(lock, &seen, state)) {
    }
    return seen;
}

static bool try_lock(uint32_t *lock) {
    uint32_t seen = LOCK_OPEN;
    return compare_swap_u32(lock, &seen, LOCK_HELD);
}

bool neap_lock_try(uint32_t *lock) {
    return try_lock(lock);
}

void neap_lock_acquire(uint32_t *lock) {
    if (NEAP_LIKELY_(try_lock(lock)))
        return;
    for (unsigned spin = 0; spin < LOCK_SPINS; spin++) {
        for (unsigned pauses = 1U << spin; pauses > 0; pauses--)
            pause_spinning();
        if (load_relaxed_u32(lock) == LOCK_OPEN && try_lock(lock))
            return;
    }
    // A thread that has slept cannot tell whether others still do, so it holds the lock as awaited.
    while (exchange_lock(lock, LOCK_HELD, LOCK_AWAITED) != LOCK_OPEN)
        neap_os_wait(lock, LOCK_AWAITED);
}

void neap_lock_release(uint32_t *lock) {
    if (exchange_lock(lock, LOCK_HELD, LOCK_OPEN) == LOCK_AWAITED)
        neap_os_wake(lock);
}
