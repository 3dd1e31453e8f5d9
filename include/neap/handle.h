// Handle: a reference to an item that can tell when the item is gone.
#ifndef NEAP_HANDLE_H
#define NEAP_HANDLE_H

#include <neap/detail/compiler.h>

NEAP_BEGIN_C_

/// All zeros is the null handle. Any bit pattern is safe to look up, and a stale handle never becomes valid
/// again in the container's life. The same name, seed and calls give the same handles, on every platform and
/// after each init. So give each level its own `desc.seed` if handles may outlive it.
typedef struct {
    uint32_t index, generation;
} neap_handle;

static inline neap_handle neap_handle_null(void) {
    neap_handle handle = {0, 0};
    return handle;
}

static inline bool neap_handle_equal(neap_handle a, neap_handle b) {
    return a.index == b.index && a.generation == b.generation;
}

static inline bool neap_handle_is_null(neap_handle handle) {
    return neap_handle_equal(handle, neap_handle_null());
}

/// The handles of some slots or of a table, as the keys of components. See <neap/components.h>.
typedef struct neap_keys {
    struct neap_handles_ *handles;
} neap_keys;

/// Defines `name`, a handle type of its own, whose `untyped` is the neap_handle. The typed containers do this
/// themselves. Use it ahead of an item that holds handles to its own kind: see NEAP_TYPED_SLOTS_WITH_HANDLE.
#define NEAP_TYPED_HANDLE(name)                                                                              \
    typedef struct {                                                                                         \
        neap_handle untyped;                                                                                 \
    } name

NEAP_END_C_
#endif
