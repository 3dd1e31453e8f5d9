// Arenas: one that is owned, a reference to any, and a scope that rewinds.
#ifndef NEAP_CPP_ARENA_HPP
#define NEAP_CPP_ARENA_HPP

#include <neap/detail/begin.hpp>

#include <neap/arena.h>
#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>

namespace neap {
namespace detail {

/// What arena, arena_ref and scope can all do.
template <class Self>
class arena_calls : public maker<Self> {
public:
    [[nodiscard]] void *alloc(size_t size, size_t align) noexcept {
        return neap_arena_alloc(self(), size, align);
    }
    [[nodiscard]] void *resize(void *block, size_t old_size, size_t new_size, size_t align) {
        return neap_arena_resize(self(), block, old_size, new_size, align);
    }

    /// As make, for any type: the rewind, reset or destroy that frees the object runs its destructor first,
    /// also when C code calls it. Objects end in the reverse of the order in which their constructors
    /// returned. A destructor costs three words in the block.
    template <class T, class... Args>
    T *make_owned(Args &&...args) {
        if constexpr (std::is_trivially_destructible_v<T>) {
            return this->template make<T>(std::forward<Args>(args)...);
        } else {
            constexpr size_t align =
                alignof(T) > alignof(neap_cleanup_) ? alignof(T) : alignof(neap_cleanup_);
            void *block = alloc(object_offset<T>() + sizeof(T), align);
            if (!block)
                return nullptr;
            T *object = detail::construct<T>(object_in<T>(block), std::forward<Args>(args)...);
            neap_arena_add_cleanup_(self(), ::new (block) neap_cleanup_{&destroy_object<T>, nullptr, 0});
            return object;
        }
    }

    [[nodiscard]] neap_mark mark() { return neap_arena_mark(self()); }
    void rewind(neap_mark to) { neap_arena_rewind(self(), to); }
    bool owns(const void *address) const {
        return neap_arena_owns(static_cast<const Self *>(this)->native(), address);
    }
    neap_allocator as_parent() { return neap_arena_allocator(self()); }

private:
    neap_arena *self() { return static_cast<Self *>(this)->native(); }

    template <class T>
    static size_t object_offset() {
        return neap_align_up(sizeof(neap_cleanup_), alignof(T));
    }
    template <class T>
    static void *object_in(void *block) {
        return static_cast<unsigned char *>(block) + object_offset<T>();
    }
    template <class T>
    static void destroy_object(neap_cleanup_ *cleanup) noexcept {
        static_cast<T *>(object_in<T>(cleanup))->~T();
    }
};

} // namespace detail

class arena : public NEAP_OWNER_(arena), public detail::arena_calls<arena> {
public:
    explicit arena(const neap_desc &from) : owner(neap_arena_init, &from) {}

    size_t trim(size_t keep) { return neap_arena_trim(native(), keep); }
};

/// Any arena, such as a frame's, a scope's or one from C. Pass it by value. Like a pointer, it may be null,
/// and must then not be used.
class arena_ref : public detail::arena_calls<arena_ref> {
public:
    arena_ref(neap_arena *target = nullptr) noexcept : native_(target) {}
    template <class Self>
    arena_ref(detail::arena_calls<Self> &target) noexcept : native_(static_cast<Self &>(target).native()) {}

    explicit operator bool() const { return native_ != nullptr; }
    neap_stats stats() const { return neap_arena_stats(native_); }
    neap_arena *native() const { return native_; }

private:
    neap_arena *native_;
};

/// Marks an arena, and rewinds to the mark at its own end. That frees all that was allocated meanwhile,
/// through the scope or not.
class scope : public detail::arena_calls<scope> {
public:
    explicit scope(arena_ref target) : native_(target.native()), start_(target.mark()) {}
    /// A scope inside `outer`.
    explicit scope(scope &outer) : scope(arena_ref(outer)) {}
    scope &operator=(const scope &) = delete;
    ~scope() { reset(); }

    /// Rewinds to the scope's start now.
    void reset() { rewind(start_); }
    neap_arena *native() const { return native_; }

private:
    neap_arena *native_;
    neap_mark start_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
