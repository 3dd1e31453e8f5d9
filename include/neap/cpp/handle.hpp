// A handle that only containers of one type take.
#ifndef NEAP_CPP_HANDLE_HPP
#define NEAP_CPP_HANDLE_HPP

#include <neap/detail/begin.hpp>

#include <neap/handle.h>
#include <typeindex> // the lightest header that declares std::hash

namespace neap {

/// Null at first. `Tag` may be incomplete, so an item can hold handles to others of its type.
template <class Tag>
struct handle {
    neap_handle untyped{};

    /// Whether it is not null; only its container knows if it is stale.
    explicit operator bool() const { return !neap_handle_is_null(untyped); }

    friend bool operator==(handle a, handle b) { return neap_handle_equal(a.untyped, b.untyped); }
    friend bool operator!=(handle a, handle b) { return !(a == b); }
    friend bool operator<(handle a, handle b) {
        return a.untyped.index != b.untyped.index ? a.untyped.index < b.untyped.index
                                                  : a.untyped.generation < b.untyped.generation;
    }
};

} // namespace neap

template <class Tag>
struct std::hash<neap::handle<Tag>> {
    size_t operator()(neap::handle<Tag> key) const noexcept {
        return size_t{key.untyped.generation} * 0x9E3779B1U + key.untyped.index;
    }
};

#include <neap/detail/end.hpp>
#endif
