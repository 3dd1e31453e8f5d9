// The way into and out of a call on a heap or ranges: through the checker if there is one, and otherwise
// through the lock if NEAP_LOCKED asks for it. The lock is the one field that a const call changes.
#ifndef NEAP_SRC_CORE_GUARD_H
#define NEAP_SRC_CORE_GUARD_H

#include "../checks/checks.h"
#include "lock.h"

static inline bool is_guarded(const neap_region_ *region) {
    return IS_CHECKED(region) || NEAP_UNLIKELY_(region->flags & NEAP_LOCKED);
}

static inline void guard_enter(const neap_region_ *region, const uint32_t *lock) {
    if (IS_CHECKED(region))
        neap_check_enter(region->checker);
    else if (region->flags & NEAP_LOCKED)
        neap_lock_acquire((uint32_t *)lock);
}

/// False if a check found misuse.
static inline bool guard_leave(const neap_region_ *region, const uint32_t *lock) {
    if (IS_CHECKED(region))
        return neap_check_leave(region->checker);
    if (region->flags & NEAP_LOCKED)
        neap_lock_release((uint32_t *)lock);
    return true;
}

/// Counts a request; true for the one that is to be refused on purpose.
static inline bool guard_injects_failure(const neap_region_ *region) {
    if (IS_CHECKED(region))
        return neap_check_injects_failure(region->checker);
    return false;
}

#endif
