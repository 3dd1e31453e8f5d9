// A pool of objects. Flags after the last item tell which are live.
//
// An item's flag is found by a shift, with no division: its offset over the highest power of two that is not
// above the stride. No two items share a flag, and there are under two flags an item. An item from the
// fallback has its flag in its own header.
#ifndef NEAP_CPP_POOL_HPP
#define NEAP_CPP_POOL_HPP

#include <neap/detail/begin.hpp>

#include <cstring>
#include <neap/cpp/iterator.hpp>
#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/pool.h>

namespace neap {

/// Items never move. A constructor may add and remove other items, and a destructor may remove them.
template <class T>
class pool : public NEAP_OWNER_(pool) {
    template <class Item>
    struct position;

public:
    using iterator = detail::iterator<position<T>>;
    using const_iterator = detail::iterator<position<const T>>;

    /// The bytes that a buffer at any address needs; 0 if the constructor would refuse this capacity.
    static size_t bytes(uint32_t capacity) {
        size_t items = neap_pool_bytes(NEAP_LAYOUT(T), capacity);
        return items != 0 ? items + flags_size(capacity) : 0;
    }

    explicit pool(uint32_t capacity, const neap_desc &from = {})
        : owner(neap_pool_init_with_extra_, NEAP_LAYOUT(T), capacity, flags_size(capacity), &from) {
        if (!*this)
            return;
        items_size_ = neap_pool_items_size_(native());
        void *flags = native()->region.base + items_size_;
        flags_ = static_cast<life *>(std::memset(flags, 0, flags_size(capacity)));
        while (native()->stride >> shift_ > 1)
            shift_++;
    }
    ~pool() { reset(); }

    /// Constructs an item. Null, with the arguments untouched, if all are live.
    template <class... Args>
    T *add(Args &&...args) {
        place taken = take();
        void *block = taken.first;
        if (NEAP_UNLIKELY_(!block))
            return nullptr;
        auto undo = [this, block] { neap_pool_free(native(), block); };
        T *item = detail::construct_or_undo<T>(block, undo, std::forward<Args>(args)...);
        *taken.second = life::LIVE_;
        return item;
    }

    /// Destroys and frees a live item. Null, or an address that the pool does not own, does nothing.
    void remove(T *item) {
        if (NEAP_UNLIKELY_(offset_of(item) >= native()->span)) {
            remove_checked(item);
        } else if (NEAP_LIKELY_(end_life(item, life_of(item)))) {
            bool is_inline = offset_of(item) < native()->span;
            NEAP_ASSUME_(is_inline); // still, which spares the free its own test
            neap_pool_free(native(), item);
        }
    }

    /// Destroys and frees every item. O(n) in the peak since the last reset.
    void reset() {
        for (T &item : *this)
            end_life(std::addressof(item), *life_at(std::addressof(item)));
        owner::reset();
    }

    uint32_t count() const {
        bool is_shared = (native()->region.flags & NEAP_SHARED) != 0;
        if (!is_shared)
            return static_cast<uint32_t>(native()->allocs - native()->frees +
                                         native()->region.overflow.count);
        neap_stats now = stats();
        return static_cast<uint32_t>(now.used + now.overflow_used);
    }
    bool is_full() const { return count() >= native()->capacity; }
    bool owns(const void *address) const { return neap_pool_owns(native(), address); }

    /// The live items in address order, with those from the fallback last. Any item may be removed meanwhile;
    /// one added may be passed over.
    iterator begin() { return {{this, live_from(native()->region.base)}}; }
    iterator end() { return {}; }
    const_iterator begin() const { return {{this, live_from(native()->region.base)}}; }
    const_iterator end() const { return {}; }

private:
    enum class life : unsigned char { NONE_, LIVE_, ENDING_ };

    template <class Item>
    struct position {
        const pool *home = nullptr;
        unsigned char *at = nullptr;

        Item &get() const { return *static_cast<Item *>(static_cast<void *>(at)); }
        const void *key() const { return at; }
        void advance() {
            at = NEAP_LIKELY_(home->is_inside(at)) ? home->live_from(at + home->native()->stride)
                                                   : home->overflow_after(at);
        }
    };

    using place = std::pair<void *, life *>;

    place take() {
        if (NEAP_UNLIKELY_(native()->free_list == nullptr) &&
            NEAP_UNLIKELY_(native()->fresh == native()->fresh_limit))
            return take_slow();
        void *block = neap_pool_alloc(native());
        return {block, &life_of(block)};
    }
    NEAP_NEVER_INLINE_ place take_slow() {
        void *block = neap_pool_alloc_slow_(native());
        return {block, life_at(block)};
    }

    static size_t flags_size(uint32_t capacity) { return neap_array_size_(2 * sizeof(life), capacity); }

    size_t offset_of(const void *item) const { return reinterpret_cast<uintptr_t>(item) - native()->first; }
    life &life_of(const void *item) const { return flags_[offset_of(item) >> shift_]; }
    bool is_inside(const void *item) const { return offset_of(item) < items_size_; }

    // Also for an item from the fallback; null for any other address outside.
    life *life_at(const void *item) const {
        return is_inside(item) ? &life_of(item)
                               : reinterpret_cast<life *>(neap_pool_overflow_tag_(native(), item));
    }

    unsigned char *overflow_after(void *at) const {
        do
            at = neap_pool_next_overflow_(native(), at);
        while (at && *life_at(at) != life::LIVE_);
        return static_cast<unsigned char *>(at);
    }

    // One of the two ends is null.
    unsigned char *live_from(unsigned char *at) const {
        for (; at < native()->fresh || at < native()->closed_fresh; at += native()->stride)
            if (life_of(at) == life::LIVE_)
                return at;
        return overflow_after(nullptr);
    }

    // False if it has ended already, as when reset came to it before the item that owns it.
    static bool end_life(T *item, life &state) {
        if (state != life::LIVE_)
            return false;
        state = life::ENDING_;
        item->~T();
        state = life::NONE_;
        return true;
    }

    // The C pool gets whatever is no live item too, and names the mistake. It is none to remove an item whose
    // destructor is running, as two that remove each other do.
    NEAP_NEVER_INLINE_ void remove_checked(T *item) {
        life *state = item ? life_at(item) : nullptr;
        if (state && (!is_inside(item) || offset_of(item) % native()->stride == 0)) {
            if (*state == life::ENDING_)
                return;
            end_life(item, *state);
        }
        neap_pool_free_slow_(native(), item);
    }

    life *flags_ = nullptr;
    size_t items_size_ = 0;
    unsigned shift_ = 0;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
