// A pool of untyped blocks, such as the nodes of standard containers.
#ifndef NEAP_CPP_BLOCK_POOL_HPP
#define NEAP_CPP_BLOCK_POOL_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/owner.hpp>
#include <neap/pool_cursor.h>

namespace neap {
namespace detail {
class pool_source;
}

class block_pool : public NEAP_OWNER_(pool) {
public:
    static size_t bytes(neap_layout item, uint32_t capacity) { return neap_pool_bytes(item, capacity); }

    /// `larger` serves what the sized alloc cannot fit in an item, such as a hash map's buckets.
    block_pool(neap_layout item, uint32_t capacity, const neap_desc &from = {}, neap_allocator larger = {})
        : owner(neap_pool_init, item, capacity, &from),
          larger_(larger.resize && *this ? larger : as_parent()) {}

    [[nodiscard]] void *alloc() { return neap_pool_alloc(native()); }
    void(free)(void *item) { neap_pool_free(native(), item); }
    [[nodiscard]] bool alloc_many(void **items, size_t count) {
        return neap_pool_alloc_many(native(), items, count);
    }
    void free_many(void *const *items, size_t count) { neap_pool_free_many(native(), items, count); }

    /// An item if the request fits one, and null when all are live. Any other request goes to `larger`, or
    /// without one to the fallback. Free the block with the same size and alignment; reset leaves `larger`
    /// alone.
    [[nodiscard]] void *alloc(size_t size, size_t align) {
        return fits(size, align) ? alloc() : larger_.resize(larger_.self, nullptr, 0, size, align);
    }
    void(free)(void *block, size_t size, size_t align) {
        // The first test is the pool's own, and so costs nothing. Checks make it fail.
        if (NEAP_LIKELY_(reinterpret_cast<uintptr_t>(block) - native()->first < native()->span) ||
            fits(size, align))
            neap_pool_free(native(), block);
        else if (block && larger_.release)
            larger_.release(larger_.self, block, size, align);
    }

    bool owns(const void *address) const { return neap_pool_owns(native(), address); }
    neap_allocator as_parent() { return neap_pool_allocator(native()); }

private:
    friend class detail::pool_source;

    bool fits(size_t size, size_t align) const {
        return NEAP_LIKELY_(size <= native()->item.size && align <= native()->item.align &&
                            neap_is_power_of_two(align));
    }

    neap_allocator larger_;
};

/// A pool's free items, borrowed for a hot loop and given back at the end of the block.
class pool_cursor {
public:
    explicit pool_cursor(block_pool &source) : native_(neap_pool_cursor_open(source.native())) {}
    pool_cursor(const pool_cursor &) = delete;
    pool_cursor &operator=(const pool_cursor &) = delete;
    ~pool_cursor() { close(); }

    [[nodiscard]] void *alloc() { return neap_pool_cursor_alloc(&native_); }
    void(free)(void *item) { neap_pool_cursor_free(&native_, item); }
    void close() { neap_pool_cursor_close(&native_); }

private:
    neap_pool_cursor native_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
