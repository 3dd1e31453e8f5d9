// How the conformance suite sees an allocator. Each file in subjects/ defines `subject` for one.
#ifndef NEAP_TESTS_SUBJECT_H
#define NEAP_TESTS_SUBJECT_H

#include <neap/common.h>
#include <neap/handle.h>

/// An allocator of bytes has SUBJECT_BYTES of them. One of items has SUBJECT_ITEMS, of this size and
/// alignment.
enum { SUBJECT_BYTES = 1 << 20, SUBJECT_ITEMS = 2000, ITEM_SIZE = 48, ITEM_ALIGN = 16 };

/// What a request gave. A subject fills in the fields that it has; the suite, the size.
typedef struct {
    unsigned char *address;
    uint64_t offset; ///< of memory that neap never touches; otherwise the subject's to use
    neap_handle handle;
    size_t size;
} grant;

enum {
    HOLDS_ITEMS = 1 << 0,         ///< its items are all alike, and `alloc` ignores the size and the alignment
    GIVES_OFFSETS = 1 << 1,       ///< and no addresses, at any non-zero alignment
    GRANTS_ITS_CAPACITY = 1 << 2, ///< as one block, when empty
    PACKS_A_BUFFER = 1 << 3,      ///< of any `desc->size`, whole and to the byte, from its start
    ROUNDS_SIZES = 1 << 4,        ///< so that `used` may grow by more than a block's size and padding
    MOVES_BLOCKS = 1 << 5,        ///< in a free; `get` tells where they are now
    IS_SHARED = 1 << 6,           ///< threads may call `alloc` at once
    ALIGNS_AS_ITS_BUFFER = 1 << 7, ///< and refuses any alignment above that
    TAKES_NO_MEMORY = 1 << 8,      ///< from its desc: all of its state is in its struct
    COUNTS_CHUNKS = 1 << 9,        ///< so that `used` grows by a whole chunk of blocks, or not at all
    CACHES_BLOCKS = 1 << 10,       ///< in threads, which `peak` counts and checks switch off
    OVERFLOWS = 1 << 11            ///< it honours a fallback, make_room and a soft limit
};

typedef struct {
    neap_layout state; ///< of what `self` points to
    unsigned traits;

    /// The bytes that a buffer at any address needs, which the suite passes as `desc->size`. NULL means
    /// SUBJECT_BYTES.
    size_t (*bytes)(void);
    neap_result (*init)(void *self, const neap_desc *desc);
    void (*destroy)(void *self);
    void (*reset)(void *self);
    neap_probe (*probe)(const void *self);
    bool (*validate)(const void *self);
    bool (*alloc)(void *self, size_t size, size_t align, grant *granted);

    // NULL where the allocator has no such thing:

    /// Frees one block, in any order.
    void (*free)(void *self, grant block);
    bool (*resize)(void *self, grant *block, size_t new_size, size_t align);
    /// Looks a handle up: sets the address, if it has one, and says whether the handle is live.
    bool (*get)(const void *self, grant *block);
    neap_allocator (*allocator)(void *self);
    bool (*owns)(const void *self, const void *address);
} conformance_subject;

extern const conformance_subject subject;

/// Defines destroy, reset, probe and validate for neap_X. SUBJECT_BASICS(X) puts them in `subject`.
#define DEFINE_SUBJECT_BASICS(X)                                                                             \
    static void destroy(void *self) {                                                                        \
        neap_##X##_destroy(self);                                                                            \
    }                                                                                                        \
    static void reset(void *self) {                                                                          \
        neap_##X##_reset(self);                                                                              \
    }                                                                                                        \
    static neap_probe probe(const void *self) {                                                              \
        return neap_##X##_probe(self);                                                                       \
    }                                                                                                        \
    static bool validate(const void *self) {                                                                 \
        return neap_##X##_validate(self);                                                                    \
    }                                                                                                        \
    extern const conformance_subject subject

#define DEFINE_SUBJECT_OWNS(X)                                                                               \
    static bool owns(const void *self, const void *address) {                                                \
        return neap_##X##_owns(self, address);                                                               \
    }                                                                                                        \
    extern const conformance_subject subject

#define SUBJECT_BASICS(X)                                                                                    \
    .state = NEAP_LAYOUT_INIT(neap_##X), .destroy = destroy, .reset = reset, .probe = probe,                 \
    .validate = validate

#endif
