// The one block that an array, a string or a map keeps its contents in.
//
// These functions take values, and are inline. A container whose address left the function would have to live
// in memory, where a local one can stay in registers.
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
#define NEAP_DEFINED_HOT_ NEAP_MAYBE_UNUSED_ static NEAP_ALWAYS_INLINE_
#define NEAP_DEFINED_COLD_ NEAP_MAYBE_UNUSED_ static NEAP_NEVER_INLINE_

NEAP_BEGIN_C_

// Returns the resized block, or NULL. More than PTRDIFF_MAX bytes are not asked for, because an allocator
// might round that up past zero.
static inline void *neap_storage_resize_(neap_allocator allocator, void *items, size_t old_capacity,
                                         size_t capacity, neap_layout item) {
    if (!allocator.resize || capacity > PTRDIFF_MAX / item.size)
        return NULL;
    return allocator.resize(allocator.self, items, old_capacity * item.size, capacity * item.size,
                            item.align);
}

static inline void neap_storage_release_(neap_allocator allocator, void *items, size_t capacity,
                                         neap_layout item) {
    if (capacity != 0 && allocator.release)
        allocator.release(allocator.self, items, capacity * item.size, item.align);
}

// 64 bytes at first and then twice as many each time, unless more are needed.
static inline size_t neap_storage_next_capacity_(size_t capacity, size_t needed, size_t item_size) {
    size_t usual = capacity != 0 ? 2 * capacity : 64 / item_size;
    return usual > needed ? usual : needed;
}

static inline neap_allocator neap_no_allocator_(void) {
    neap_allocator none = {NULL, NULL, NULL};
    return none;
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
