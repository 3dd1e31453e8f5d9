// The way into and out of a slow path: through the listener if there is one, and otherwise through the lock
// if NEAP_LOCKED asks for it. The lock is the one field that a const call changes.
#ifndef NEAP_SRC_CORE_CALL_H
#define NEAP_SRC_CORE_CALL_H

#include "arithmetic.h"
#include "hooks.h"
#include "lock.h"
#include "members.h"
#include "overflow.h"
#include <neap/detail/bytes.h>

/// Whether every call must take the slow path.
static inline bool is_guarded(const neap_region_ *region) {
    return HAS_LISTENER(region) || NEAP_UNLIKELY_(region->flags & (NEAP_LOCKED | HAS_SOFT_LIMIT));
}

static inline void enter_call(const neap_region_ *region) {
    if (HAS_LISTENER(region))
        neap_on_enter(region, ROLE_ANY);
    else if (region->flags & NEAP_LOCKED)
        neap_lock_acquire((uint32_t *)&region->lock);
}

static inline void leave_call(const neap_region_ *region) {
    if (HAS_LISTENER(region))
        neap_on_leave(region);
    else if (region->flags & NEAP_LOCKED)
        neap_lock_release((uint32_t *)&region->lock);
}

/// Leaves before the desc's handler hears of a refusal, since that may call the allocator or never return.
static inline void leave_request(const neap_region_ *region, bool is_granted, uint64_t size, uint64_t align) {
    leave_call(region);
    if (NEAP_UNLIKELY_(!is_granted))
        neap_region_report_refusal(region, size, align);
}

/// Leaves a request that was granted, and that took what is in use from `before` to `after`.
static inline void leave_grant(const neap_region_ *region, uint64_t before, uint64_t after, uint64_t size,
                               uint64_t align) {
    leave_call(region);
    if (NEAP_UNLIKELY_(region->flags & HAS_SOFT_LIMIT) && before <= region->soft_limit &&
        after > region->soft_limit)
        region->on_soft_limit(&(neap_refusal){region->name, size, align}, region->user);
}

/// Steps out of the call to ask the desc's handler for room. True if the request is to be tried again.
static inline bool handler_made_room(const neap_region_ *region, uint64_t size, uint64_t align) {
    if (!region->make_room)
        return false;
    leave_call(region);
    bool has_room = region->make_room(&(neap_refusal){region->name, size, align}, region->user);
    enter_call(region);
    return has_room;
}

/// Steps out of the call to get a block from the fallback, or to resize `old` there; NULL if that fails.
static inline void *ask_fallback(neap_region_ *region, void *old, size_t size, size_t align) {
    if (!has_fallback(region))
        return NULL;
    leave_call(region);
    void *block =
        old ? neap_overflow_resize(region, old, size, align) : neap_overflow_alloc(region, size, align);
    enter_call(region);
    return block;
}

// ---- The usual questions ---------------------------------------------------------------------------------

/// Call it once for each request.
static inline bool may_grant(const neap_region_ *region) {
    return ASK(true, neap_on_request, region);
}

static inline size_t red_zone(const neap_region_ *region) {
    return ASK(0, neap_ask_zone, region);
}

static inline size_t planned_red_zone(const neap_kind *kind, const neap_desc *desc) {
    return NEAP_HAS_CHECKS ? neap_ask_planned_zone(kind, desc) : 0;
}

/// A block's size with its red zone.
static inline size_t extent_of(const neap_region_ *region, size_t offset, size_t size) {
    return add_size(size, ASK(0, neap_ask_zone_of, region, offset, size));
}

static inline bool may_rewind(const neap_region_ *region, neap_rewind rewind) {
    return ASK(true, neap_on_rewind, region, rewind) && rewind.is_own && rewind.level <= rewind.used;
}

static inline bool passes_checks(const neap_region_ *region) {
    return ASK(true, neap_on_validate, region);
}

static inline size_t offset_of(const neap_region_ *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->base;
}

/// Tells of a new block, and starts it with the bytes of `old` unless that is NULL.
static inline void *grant_copy(const neap_region_ *region, neap_block block, const void *old,
                               size_t old_size) {
    TELL(neap_on_grant, region, block);
    unsigned char *bytes = region->base + (size_t)block.offset;
    return old ? memcpy(bytes, old, min_size(old_size, (size_t)block.size)) : bytes;
}

/// Gives a block a new place or size, with the bytes that both have. The two places may overlap.
static inline void *move_block(neap_region_ *region, size_t old_offset, size_t old_size, neap_block block) {
    unsigned char *to = region->base + (size_t)block.offset;
    if (HAS_LISTENER(region))
        neap_on_resize(region, old_offset, old_size, block);
    else if (block.offset != old_offset)
        memmove(to, region->base + old_offset, min_size(old_size, (size_t)block.size));
    return to;
}

#endif
