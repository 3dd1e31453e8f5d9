// How a bound allocator finds what it is bound to.
#ifndef NEAP_DETAIL_BINDING_HPP
#define NEAP_DETAIL_BINDING_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/allocator.hpp>

namespace neap::detail {

class unbound_error : public std::bad_alloc {
public:
    explicit unbound_error(const char *why) noexcept : why_(why) {}
    const char *what() const noexcept override { return why_; }

private:
    const char *why_;
};

[[noreturn]] inline void throw_unbound(const char *why) {
#if NEAP_HAS_EXCEPTIONS_
    throw unbound_error(why);
#else
    std::fprintf(stderr, "%s\n", why);
    std::abort();
#endif
}

// A pool from C, which has no allocator for larger blocks.
class item_source {
public:
    item_source(neap_pool *target) noexcept : target_(target) {}

    void *alloc(size_t size, size_t align) const {
        if (NEAP_LIKELY_(size <= target_->item.size && align <= target_->item.align))
            return neap_pool_alloc(target_);
        return neap_pool_allocator(target_).resize(target_, nullptr, 0, size, align); // which counts it
    }
    void release(void *block, size_t, size_t) const { neap_pool_free(target_, block); }
    const neap_pool *native() const { return target_; }

private:
    neap_pool *target_;
};

inline arena_source source_of(neap_arena &target) {
    return &target;
}
inline heap_source source_of(neap_heap &target) {
    return &target;
}
inline item_source source_of(neap_pool &target) {
    return &target;
}
inline pool_source source_of(block_pool &target) {
    return target;
}

template <class T, class... Types>
using is_any_of = std::disjunction<std::is_same<T, Types>...>;

template <class T, class = void>
struct is_pointer_like : std::false_type {};
template <class T>
struct is_pointer_like<T, std::void_t<decltype(*std::declval<T &>())>> : std::true_type {};

// What source_of takes, or null if that is not set up. A static one is zeroed until its constructor has run.
template <class Holder>
auto *target_in(Holder &&holder) {
    using Held = std::remove_cv_t<std::remove_reference_t<Holder>>;
    if constexpr (is_any_of<Held, neap_arena, neap_heap, neap_pool>::value)
        return holder.region.base ? &holder : nullptr;
    else if constexpr (std::is_same_v<Held, block_pool>)
        return holder.native()->region.base ? &holder : nullptr;
    else if constexpr (is_any_of<Held, arena, arena_ref, heap>::value)
        return detail::target_in(holder.native());
    else if constexpr (is_pointer_like<Held>::value)
        return holder ? detail::target_in(*holder) : nullptr;
    else
        static_assert(is_pointer_like<Held>::value, "neap::bound takes a heap, a block_pool or an arena");
}

template <auto &Target>
struct binding {
    static auto *target() {
        if constexpr (std::is_invocable_v<decltype(Target)>)
            return detail::target_in(Target());
        else
            return detail::target_in(Target);
    }
    // Statics end in the reverse of the order in which their constructors returned.
    static void prepare() {
        if constexpr (std::is_invocable_v<decltype(Target)>)
            (void)Target();
    }
    static const char *why_unbound() {
        return "neap: a container asked for memory while its allocator in neap::bound was not set up.\n"
               "      See that the init has run and succeeded. For a global container, bind a function that "
               "returns a static allocator.";
    }
};

template <class Binding>
using source_for = decltype(source_of(*Binding::target()));

} // namespace neap::detail

#include <neap/detail/end.hpp>
#endif
