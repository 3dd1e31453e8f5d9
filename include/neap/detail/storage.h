// The one block that an array, a string or a map keeps its contents in.
//
// The calls that go out of line take and give values. A container whose address went to them would have to
// live in memory, where a local one can stay in registers.
#ifndef NEAP_DETAIL_STORAGE_H
#define NEAP_DETAIL_STORAGE_H

#include <neap/common.h>
#include <neap/detail/bytes.h>

#ifdef __cplusplus
#define NEAP_ASSERT_PLAIN_(T)                                                                                \
    static_assert(__is_trivially_copyable(T), "this container copies its items as bytes: see neap::bound")
#else
#define NEAP_ASSERT_PLAIN_(T) _Static_assert(sizeof(T) != 0, "an item must have a size")
#endif

// Begins each function that a container's macro defines.
#define NEAP_DEFINED_ NEAP_MAYBE_UNUSED_ static inline

NEAP_BEGIN_C_

typedef struct {
    void *items; // in a result, NULL means a refusal
    size_t capacity;
} neap_storage_;

static inline neap_storage_ neap_storage_of_(void *items, size_t capacity) {
    neap_storage_ storage = {items, capacity};
    return storage;
}

// Gives storage for exactly `capacity` items, which is not 0.
NEAP_API_ neap_storage_ neap_storage_resize_(neap_storage_ old, size_t capacity, neap_layout item,
                                             neap_allocator allocator);

// Gives storage for `needed` items, and for at least twice as many as before.
NEAP_API_ neap_storage_ neap_storage_grow_(neap_storage_ old, size_t needed, neap_layout item,
                                           neap_allocator allocator);

static inline void neap_storage_release_(neap_storage_ storage, neap_layout item, neap_allocator allocator) {
    if (storage.items && allocator.release)
        allocator.release(allocator.self, storage.items, storage.capacity * item.size, item.align);
}

// The sum, or SIZE_MAX, which is never granted, if that overflows.
static inline size_t neap_size_sum_(size_t a, size_t b) {
    return b > SIZE_MAX - a ? SIZE_MAX : a + b;
}

static inline uintptr_t neap_address_(const void *pointer) {
    return (uintptr_t)pointer;
}

// Where the byte at `address` is, now that the `size` bytes at `from` have moved to `to`.
static inline const void *neap_after_move_(const void *address, uintptr_t from, size_t size, const void *to) {
    uintptr_t offset = (uintptr_t)address - from;
    return offset < size ? (const unsigned char *)to + offset : address;
}

// As memset, of which gcc warns for a C++ struct with default values.
static inline void neap_zero_(void *bytes, size_t size) {
    memset(bytes, 0, size);
}

NEAP_END_C_
#endif
