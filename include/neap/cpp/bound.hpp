// Standard containers whose type says where their memory comes from, so that none is given an allocator.
//
//     neap::heap game_heap(neap::desc("game", 64 << 20));
//     using game = neap::bound<game_heap>;
//
//     game::map<game::string, game::vector<int>> scores;
//     scores["ada"].push_back(3);
//     game::unique_ptr<boss> enemy = game::make_unique<boss>(500);
#ifndef NEAP_CPP_BOUND_HPP
#define NEAP_CPP_BOUND_HPP

#include <neap/detail/begin.hpp>

#include <map>
#include <memory>
#include <neap/detail/binding.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace neap {
namespace detail {

/// Empty, and equal to every other of its binding.
template <class T, class Binding>
class bound_allocator {
public:
    using value_type = T;
    using is_always_equal = std::true_type;
    using propagate_on_container_move_assignment = std::true_type;

    bound_allocator() noexcept { Binding::prepare(); }
    template <class Other>
    bound_allocator(const bound_allocator<Other, Binding> &) noexcept {}

    /// Throws std::bad_alloc if refused or if there is no allocator, or std::bad_array_new_length if the size
    /// overflows.
    [[nodiscard]] T *allocate(size_t count) {
        auto *target = Binding::target();
        if (NEAP_UNLIKELY_(!target))
            detail::throw_unbound(Binding::why_unbound());
        return allocator<T, source_for<Binding>>(source_of(*target)).allocate(count);
    }
    void deallocate([[maybe_unused]] T *items, [[maybe_unused]] size_t count) noexcept {
        if constexpr (!std::is_same_v<source_for<Binding>, arena_source>) {
            if (auto *target = Binding::target())
                allocator<T, source_for<Binding>>(source_of(*target)).deallocate(items, count);
        }
    }

    template <class Other>
    bool operator==(const bound_allocator<Other, Binding> &) const noexcept {
        return true;
    }
    template <class Other>
    bool operator!=(const bound_allocator<Other, Binding> &) const noexcept {
        return false;
    }
};

/// Empty. It becomes the deleter of a base that has a virtual destructor, except on a block pool, which must
/// be told each block's size.
template <class T, class Binding>
class bound_deleter {
    template <class Derived>
    using can_delete = std::conjunction<
        std::is_convertible<Derived *, T *>,
        std::disjunction<std::is_same<const Derived, const T>,
                         std::conjunction<std::negation<std::is_same<source_for<Binding>, pool_source>>,
                                          std::has_virtual_destructor<T>>>>;

public:
    bound_deleter() noexcept { Binding::prepare(); }
    template <class Derived, class = std::enable_if_t<can_delete<Derived>::value>>
    bound_deleter(const bound_deleter<Derived, Binding> &) noexcept {}

    void operator()(T *object) const noexcept {
        const void *block = object;
        if constexpr (std::has_virtual_destructor_v<T>)
            block = dynamic_cast<const void *>(object);
        std::destroy_at(object);
        using Item = std::remove_cv_t<T>;
        bound_allocator<Item, Binding>().deallocate(static_cast<Item *>(const_cast<void *>(block)), 1);
    }
};

/// The members of `bound` and of `this_frame`.
template <class Binding>
struct bound_types {
    template <class T>
    using allocator = bound_allocator<T, Binding>;

    template <class T>
    using vector = std::vector<T, allocator<T>>;
    using string = std::basic_string<char, std::char_traits<char>, allocator<char>>;
    template <class Key, class Value, class Less = std::less<Key>>
    using map = std::map<Key, Value, Less, allocator<std::pair<const Key, Value>>>;
    template <class Key, class Value, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>>
    using unordered_map = std::unordered_map<Key, Value, Hash, Equal, allocator<std::pair<const Key, Value>>>;

    template <class T>
    using deleter = bound_deleter<T, Binding>;
    template <class T>
    using unique_ptr = std::unique_ptr<T, deleter<T>>;

    /// Throws as the allocator does.
    template <class T, class... Args>
    [[nodiscard]] static unique_ptr<T> make_unique(Args &&...args) {
        static_assert(!std::is_array_v<T>, "make_unique takes no array type: use vector or std::array");
        allocator<std::remove_cv_t<T>> memory;
        auto *block = memory.allocate(1);
        auto undo = [&] { memory.deallocate(block, 1); };
        return unique_ptr<T>(detail::construct_or_undo<T>(block, undo, std::forward<Args>(args)...));
    }
};

} // namespace detail

/// `Target` names a heap, a block_pool or an arena, or the C struct of one. It is a variable with static
/// storage, or a function that returns one. Either may also be a pointer or a std::optional that is set
/// later. A function is also called when a container is constructed, so its local static outlives a global
/// container.
template <auto &Target>
struct bound : detail::bound_types<detail::binding<Target>> {};

} // namespace neap

/// Standard libraries from before 2022 hash only the strings that have their own allocators.
template <class Binding>
struct std::hash<
    std::basic_string<char, std::char_traits<char>, neap::detail::bound_allocator<char, Binding>>> {
    size_t operator()(std::string_view text) const noexcept { return std::hash<std::string_view>()(text); }
};

#include <neap/detail/end.hpp>
#endif
