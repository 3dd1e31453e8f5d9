// Turns blocks into objects.
#ifndef NEAP_CPP_OBJECTS_HPP
#define NEAP_CPP_OBJECTS_HPP

#include <neap/detail/begin.hpp>

#include <neap/detail/window.h>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define NEAP_HAS_EXCEPTIONS_ 1
#else
#define NEAP_HAS_EXCEPTIONS_ 0
#endif

namespace neap::detail {

// With parentheses, or with braces for an aggregate, which C++17 cannot build otherwise.
template <class T, class... Args>
T *construct(void *block, Args &&...args) {
    if constexpr (std::is_constructible_v<T, Args...>)
        return ::new (block) T(std::forward<Args>(args)...);
    else
        return ::new (block) T{std::forward<Args>(args)...};
}

// The same, as a value.
template <class T, class... Args>
T build(Args &&...args) {
    if constexpr (std::is_constructible_v<T, Args...>)
        return T(std::forward<Args>(args)...);
    else
        return T{std::forward<Args>(args)...};
}

// As construct, and calls `undo` if the constructor throws.
template <class T, class Undo, class... Args>
T *construct_or_undo(void *block, [[maybe_unused]] Undo undo, Args &&...args) {
#if NEAP_HAS_EXCEPTIONS_
    try {
        return detail::construct<T>(block, std::forward<Args>(args)...);
    } catch (...) {
        undo();
        throw;
    }
#else
    return detail::construct<T>(block, std::forward<Args>(args)...);
#endif
}

/// For a `Self` with alloc(size, align) whose blocks are freed together, with no destructor run. Each returns
/// null, with its arguments untouched, if the block is refused. If a constructor throws, the block stays
/// until it is freed with the others.
template <class Self>
class maker {
public:
    template <class T, class... Args>
    [[nodiscard]] T *make(Args &&...args) {
        void *block = alloc_for<T>(1);
        return block ? detail::construct<T>(block, std::forward<Args>(args)...) : nullptr;
    }

    /// `count` items, each as `T()`, so that numbers are zero. Also null if their size overflows.
    template <class T>
    [[nodiscard]] T *make_array(size_t count) {
        T *items = static_cast<T *>(alloc_for<T>(count));
        for (size_t i = 0; items && i < count; i++)
            ::new (static_cast<void *>(items + i)) T();
        return items;
    }

    /// The same, each as `new T`, so that numbers are uninitialised.
    template <class T>
    [[nodiscard]] T *make_array_for_overwrite(size_t count) {
        T *items = static_cast<T *>(alloc_for<T>(count));
        for (size_t i = 0; items && i < count; i++)
            ::new (static_cast<void *>(items + i)) T;
        return items;
    }

private:
    template <class T>
    void *alloc_for(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>,
                      "make never runs a destructor: use an arena's make_owned, a pool or slots");
        static_assert(!std::is_array_v<T>, "make takes no array type: use make_array or std::array");
        return static_cast<Self *>(this)->alloc(neap_array_size_(sizeof(T), count), alignof(T));
    }
};

} // namespace neap::detail

#include <neap/detail/end.hpp>
#endif
