// Slots of objects, behind typed handles.
#ifndef NEAP_CPP_SLOTS_HPP
#define NEAP_CPP_SLOTS_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/handle.hpp>
#include <neap/cpp/iterator.hpp>
#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/slots.h>

namespace neap {
namespace detail {

// Suits a copy and a move constructor equally, so that it cannot construct a T that has both.
template <class T>
struct copy_or_move {
    operator const T &() const;
    operator T &&() const;
};

// Whether a T can be built, moved and then destroyed with no harm. The standard's trait is also true of a
// type that has only a destructor, whose implicit copy would let go of its resources twice.
template <class T>
constexpr bool moves_safely() {
    if constexpr (std::is_nothrow_copy_constructible_v<T> && !std::is_trivially_destructible_v<T>)
        return std::is_nothrow_move_constructible_v<T> && !std::is_constructible_v<T, copy_or_move<T>>;
    else
        return std::is_nothrow_move_constructible_v<T>;
}

} // namespace detail

/// Items never move. A constructor may add and remove other items, and a destructor may remove them. Both run
/// while their item's handle is live, and neither may cause that item's removal.
template <class T>
class slots : public NEAP_OWNER_(slots) {
    template <class Item>
    struct position;

public:
    using handle = neap::handle<T>;
    using iterator = detail::iterator<position<T>>;
    using const_iterator = detail::iterator<position<const T>>;

    static size_t bytes(uint32_t capacity) { return neap_slots_bytes(NEAP_LAYOUT(T), capacity); }

    explicit slots(uint32_t capacity, const neap_desc &from = {})
        : owner(neap_slots_init, NEAP_LAYOUT(T), capacity, &from) {}
    ~slots() { reset(); }

    /// Constructs an item. When full it returns null with the arguments untouched, or with
    /// NEAP_RECYCLE_OLDEST destroys the oldest item. If T has a noexcept move constructor, or is copied here
    /// with a noexcept copy, the new item is then built first, with no handle yet, and moved in: the
    /// arguments may refer to the oldest, and a throw spares it.
    template <class... Args>
    handle add(Args &&...args) {
        const neap_handles_ &handles = native()->handles;
        if (NEAP_UNLIKELY_(!neap_handles_can_pop_(&handles) && handles.ages &&
                           neap_slots_will_evict_(native()))) {
            constexpr bool is_copy = sizeof...(Args) == 1 && (std::is_same_v<std::decay_t<Args>, T> && ...);
            if constexpr (is_copy ? std::is_nothrow_move_constructible_v<T> : detail::moves_safely<T>())
                return recycle(detail::build<T>(std::forward<Args>(args)...));
            else
                return recycle(std::forward<Args>(args)...);
        }
        return place(std::forward<Args>(args)...);
    }

    /// Null if the handle is null or stale.
    T *get(handle of) { return static_cast<T *>(neap_slots_get(native(), of.untyped)); }
    const T *get(handle of) const { return static_cast<const T *>(neap_slots_get(native(), of.untyped)); }

    /// Destroys the item. False if the handle is null or stale.
    bool remove(handle of) {
        T *item = get(of);
        if (NEAP_UNLIKELY_(!item))
            return false;
        item->~T();
        return neap_slots_remove(native(), of.untyped);
    }

    /// Destroys and removes every item.
    void reset() {
        if constexpr (!std::is_trivially_destructible_v<T>)
            for (iterator each = begin(); each != end(); ++each)
                remove({each.at});
        owner::reset();
    }

    /// Null unless `item` is live in these slots.
    handle handle_of(const T &item) const {
        const neap_slots *all = native();
        size_t offset =
            reinterpret_cast<uintptr_t>(std::addressof(item)) - reinterpret_cast<uintptr_t>(all->items);
        if (offset >= all->handles.watermark * all->stride)
            return {};
        auto index = static_cast<uint32_t>(offset / all->stride);
        neap_handle found = {index, all->handles.entries[index].generation};
        return neap_generation_is_live_(found.generation) ? handle{found} : handle{};
    }

    uint32_t count() const { return neap_slots_count(native()); }
    bool is_full() const { return neap_slots_is_full(native()); }
    handle oldest() const { return {neap_slots_oldest(native())}; }
    neap_keys keys() { return neap_slots_keys(native()); }

    [[nodiscard]] neap_result copy_from(const slots &from) {
        static_assert(std::is_trivially_copyable_v<T>, "a snapshot copies its items as bytes");
        return neap_slots_copy(native(), from.native());
    }

    size_t packed_size() const { return neap_slots_packed_size(native()); }
    [[nodiscard]] neap_result pack(void *out, size_t out_size, size_t *written = nullptr) const {
        static_assert(std::is_trivially_copyable_v<T>, "a save copies its items as bytes");
        return neap_slots_pack(native(), out, out_size, written);
    }
    [[nodiscard]] neap_result unpack(const void *packed, size_t size) {
        static_assert(std::is_trivially_copyable_v<T>, "a save copies its items as bytes");
        return neap_slots_unpack(native(), packed, size);
    }

    /// The live items in address order. Any item may be removed meanwhile; one added may be passed over.
    iterator begin() { return ++iterator({native()}); }
    iterator end() { return {}; }
    const_iterator begin() const { return ++const_iterator({native()}); }
    const_iterator end() const { return {}; }

private:
    template <class Item>
    struct position {
        const neap_slots *home = nullptr;
        neap_handle at{};
        Item *item = nullptr;

        Item &get() const { return *item; }
        Item *key() const { return item; }
        void advance() { item = static_cast<Item *>(neap_slots_next(home, &at)); }
    };

    template <class... Args>
    handle place(Args &&...args) {
        neap_handle added = neap_slots_add(native());
        if (NEAP_LIKELY_(neap_generation_is_live_(added.generation))) {
            auto undo = [this, added] { neap_slots_remove(native(), added); };
            detail::construct_or_undo<T>(neap_slots_item_(native(), added.index), undo,
                                         std::forward<Args>(args)...);
        }
        return {added};
    }

    template <class... Args>
    handle recycle(Args &&...args) {
        while (remove({neap_slots_next_eviction_(native())})) {
        }
        return place(std::forward<Args>(args)...);
    }
};

/// The same type, for code in which Qt has made `slots` a macro.
template <class T>
using slot_map = slots<T>;

} // namespace neap

#include <neap/detail/end.hpp>
#endif
