// Slots: equal items behind handles, at addresses that never change. One thread at a time; any number may
// look up and iterate while none adds or removes.
#ifndef NEAP_SLOTS_H
#define NEAP_SLOTS_H

#include <neap/detail/handles.h>
#include <neap/detail/typed_calls.h>

NEAP_BEGIN_C_

// Parameters are called `slots_`, because Qt defines `slots` as a macro.
typedef struct neap_slots {
    unsigned char *items;
    size_t stride;
    neap_handles_ handles;
    neap_layout item;
    neap_region_ region;
} neap_slots;

/// The bytes that a buffer at any address needs, with or without NEAP_RECYCLE_OLDEST; 0 if init would refuse
/// these arguments. A slot takes 8 bytes beside its item, and 16 with that flag.
NEAP_API_ size_t neap_slots_bytes(neap_layout item, uint32_t capacity);

/// Makes room for `capacity` items of the layout `item`. Generations start from a hash of `desc->name` and
/// from `desc->seed`, so a handle almost surely finds nothing in slots of another name or seed.
NEAP_API_ neap_result neap_slots_init(neap_slots *slots_, neap_layout item, uint32_t capacity,
                                      const neap_desc *desc);
NEAP_API_ void neap_slots_destroy(neap_slots *slots_);

/// Removes every item; their handles stay stale. O(n) in the peak.
NEAP_API_ void neap_slots_reset(neap_slots *slots_);

/// Adds an uninitialised item. When full, it returns the null handle, or with NEAP_RECYCLE_OLDEST removes the
/// oldest item first. Constant time.
static inline neap_handle neap_slots_add(neap_slots *slots_);

/// The item, or NULL if the handle is null or stale. Constant time.
static inline void *neap_slots_get(const neap_slots *slots_, neap_handle handle);

/// Returns false if the handle is null or stale. A slot retires after 2^31 items, which lowers the capacity.
/// Constant time.
static inline bool neap_slots_remove(neap_slots *slots_, neap_handle handle);

/// Moves `*handle` on to the next live item in address order and returns that item, or NULL after the last.
/// Start from the null handle. Any item may be removed meanwhile; one added meanwhile may be passed over.
/// A whole pass is O(n) in the peak.
///
///     neap_handle at = neap_handle_null();
///     for (bullet *b; (b = neap_slots_next(&bullets, &at));)
static inline void *neap_slots_next(const neap_slots *slots_, neap_handle *handle);

static inline uint32_t neap_slots_count(const neap_slots *slots_);
static inline bool neap_slots_is_full(const neap_slots *slots_);

/// The item that an add would evict if the slots were full; the null handle if they are empty, or without
/// NEAP_RECYCLE_OLDEST. If that item's slot retires as it is evicted, the add evicts the next oldest too.
NEAP_API_ neap_handle neap_slots_oldest(const neap_slots *slots_);

/// Takes or restores a snapshot, for rollback. It copies the items, their handles and ages, and the handles
/// that later adds will give. `to` keeps its name and its counts, and has the higher of the two peaks.
/// NEAP_BAD_ARGUMENT unless both have the same item layout, capacity and NEAP_RECYCLE_OLDEST. O(n) in the
/// peak of `from`.
NEAP_API_ neap_result neap_slots_copy(neap_slots *to, const neap_slots *from);

/// Pass the result to the init of components, whose rows then belong to these items.
NEAP_API_ neap_keys neap_slots_keys(neap_slots *slots_);

NEAP_API_ neap_stats neap_slots_stats(const neap_slots *slots_);
NEAP_API_ neap_probe neap_slots_probe(const neap_slots *slots_);
NEAP_API_ bool neap_slots_validate(const neap_slots *slots_);

// ---- The packed form, which docs/saves-format.md describes ------------------------------------------------

/// The bytes that neap_slots_pack would write. Constant time.
NEAP_API_ size_t neap_slots_packed_size(const neap_slots *slots_);

/// Writes what a snapshot holds, for any platform; items go as their bytes. Writes nothing and answers
/// NEAP_NO_MEMORY if `out_size` is too small, or NEAP_BAD_ARGUMENT if `out` is NULL or overlaps the slots'
/// memory. Sets `*written` unless that is NULL. O(n) in the peak.
NEAP_API_ neap_result neap_slots_pack(const neap_slots *slots_, void *out, size_t out_size, size_t *written);

/// Restores exactly `size` packed bytes at any address, as neap_slots_copy would, into any capacity that
/// holds every slot that had been used. Changes nothing and answers NEAP_NO_MEMORY if it does not,
/// NEAP_BAD_ARGUMENT if the bytes overlap the slots' memory, or NEAP_BAD_DATA if they are cut, damaged, or
/// packed with another item size or NEAP_RECYCLE_OLDEST. O(n) in the size.
NEAP_API_ neap_result neap_slots_unpack(neap_slots *slots_, const void *bytes, size_t size);

// ---- Typed slots -----------------------------------------------------------------------------------------

/// Defines the type `name`, slots of T, with T as `name_item` and a `name_handle` that no other container
/// takes; and a name_X for each neap_slots_X above, of which name_bytes and name_init take no layout. The
/// neap_slots is `instance.slots`, and a handle's neap_handle its `untyped`. Where Qt has made `slots` a
/// macro, that member is called `untyped` too.
#define NEAP_TYPED_SLOTS(name, T)                                                                            \
    NEAP_TYPED_HANDLE(name##_handle);                                                                        \
    NEAP_TYPED_SLOTS_WITH_HANDLE(name, T, name##_handle)

/// The same with a handle type from NEAP_TYPED_HANDLE, so that an item can hold one:
///
///     NEAP_TYPED_HANDLE(enemy_handle);
///     typedef struct { enemy_handle target; } enemy;
///     NEAP_TYPED_SLOTS_WITH_HANDLE(enemies, enemy, enemy_handle);
#define NEAP_TYPED_SLOTS_WITH_HANDLE(name, T, Handle)                                                        \
    NEAP_TYPED_SLOTS_(name, T, Handle, NEAP_SLOTS_MEMBER_(slots))

// ---- What they expand to ---------------------------------------------------------------------------------

// Pasting tells whether `slots` has expanded to nothing at the place where the program defines its type.
#define NEAP_SLOTS_MEMBER_(expanded) NEAP_SLOTS_PASTE_(expanded)
#define NEAP_SLOTS_PASTE_(expanded) NEAP_SLOTS_MEMBER_FOR_##expanded##_
#define NEAP_SLOTS_MEMBER_FOR_slots_ slots
#define NEAP_SLOTS_MEMBER_FOR__ untyped

#define NEAP_TYPED_SLOTS_(name, T, Handle, member)                                                           \
    typedef T name##_item;                                                                                   \
    typedef Handle name##_handle;                                                                            \
    typedef struct name name;                                                                                \
    struct name {                                                                                            \
        neap_slots member;                                                                                   \
    };                                                                                                       \
    NEAP_TYPED_FUNCTION_ size_t name##_bytes(uint32_t capacity) {                                            \
        return neap_slots_bytes(NEAP_LAYOUT(name##_item), capacity);                                         \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_init(struct name *self, uint32_t capacity,                       \
                                                 const neap_desc *desc) {                                    \
        return neap_slots_init(&self->member, NEAP_LAYOUT(name##_item), capacity, desc);                     \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ void name##_destroy(struct name *self) {                                            \
        neap_slots_destroy(&self->member);                                                                   \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_handle name##_add(struct name *self) {                                       \
        name##_handle handle = {neap_slots_add(&self->member)};                                              \
        return handle;                                                                                       \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_item *name##_get(const struct name *self, name##_handle handle) {            \
        return NEAP_CAST_(name##_item *, neap_slots_get(&self->member, handle.untyped));                     \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_remove(struct name *self, name##_handle handle) {                       \
        return neap_slots_remove(&self->member, handle.untyped);                                             \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_item *name##_next(const struct name *self, name##_handle *at) {              \
        return NEAP_CAST_(name##_item *, neap_slots_next(&self->member, &at->untyped));                      \
    }                                                                                                        \
    NEAP_TYPED_CALLS_(name, neap_slots, member)                                                              \
    NEAP_TYPED_CALLS_OF_GIVERS_(name, neap_slots, member)                                                    \
    NEAP_ASSERT_SIZE(name##_handle, sizeof(neap_handle))

// ---- Inline paths ----------------------------------------------------------------------------------------

// For a front that destroys its items: the handle that full slots must remove before their next add, counted
// as an eviction; null if the add needs none or will be refused anyway. Ask again after removing it.
NEAP_API_ neap_handle neap_slots_next_eviction_(neap_slots *slots_);
// Whether that would name one.
NEAP_API_ bool neap_slots_will_evict_(const neap_slots *slots_);

NEAP_API_ neap_handle neap_slots_add_slow_(neap_slots *slots_);
NEAP_API_ void neap_slots_remove_slow_(neap_slots *slots_, neap_handle live);

static inline void *neap_slots_item_(const neap_slots *slots_, uint32_t index) {
    unsigned char *item = slots_->items + index * slots_->stride;
    NEAP_ASSUME_(item != NULL);
    return item;
}

static inline neap_handle neap_slots_add(neap_slots *slots_) {
    if (NEAP_UNLIKELY_(!neap_handles_can_pop_(&slots_->handles)))
        return neap_slots_add_slow_(slots_);
    return neap_handles_pop_(&slots_->handles);
}

static inline void *neap_slots_get(const neap_slots *slots_, neap_handle handle) {
    if (NEAP_UNLIKELY_(!neap_handles_is_live_(&slots_->handles, handle)))
        return NULL;
    return neap_slots_item_(slots_, handle.index);
}

static inline bool neap_slots_remove(neap_slots *slots_, neap_handle handle) {
    if (NEAP_UNLIKELY_(!neap_handles_is_live_(&slots_->handles, handle)))
        return false;
    if (NEAP_LIKELY_(neap_handles_can_push_(&slots_->handles, handle)))
        neap_handles_push_(&slots_->handles, handle);
    else
        neap_slots_remove_slow_(slots_, handle);
    return true;
}

// Written for gcc's sake. Fields that are read before any test stay in registers. The product with the last
// generation's low bit, which the `| 1` makes known, folds away; a conditional move would wait for its load.
static inline void *neap_slots_next(const neap_slots *slots_, neap_handle *handle) {
    const neap_entry_ *entries = slots_->handles.entries;
    unsigned char *items = slots_->items;
    size_t stride = slots_->stride, end = slots_->handles.watermark;
    size_t index = ((size_t)handle->index + 1) * (handle->generation & 1);
    if (NEAP_UNLIKELY_(index >= end))
        return NULL;
    while (NEAP_UNLIKELY_(!neap_generation_is_live_(entries[index].generation)))
        if (++index == end)
            return NULL;
    handle->index = (uint32_t)index;
    handle->generation = entries[index].generation | 1;
    unsigned char *item = items + index * stride;
    NEAP_ASSUME_(item != NULL);
    return item;
}

static inline uint32_t neap_slots_count(const neap_slots *slots_) {
    return neap_handles_count_(&slots_->handles);
}

static inline bool neap_slots_is_full(const neap_slots *slots_) {
    return neap_handles_is_full_(&slots_->handles);
}

NEAP_END_C_
#endif
