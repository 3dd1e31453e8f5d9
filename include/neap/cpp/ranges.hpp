// Ranges: a heap of offsets into memory that neap never touches.
#ifndef NEAP_CPP_RANGES_HPP
#define NEAP_CPP_RANGES_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/owner.hpp>
#include <neap/ranges.h>

namespace neap {

class ranges : public NEAP_OWNER_(ranges) {
public:
    static size_t bytes(uint32_t capacity) { return neap_ranges_bytes(capacity); }

    ranges(uint64_t size, uint32_t capacity, const neap_desc &from = {})
        : owner(neap_ranges_init, size, capacity, &from) {}

    [[nodiscard]] neap_range alloc(uint64_t size, uint64_t align) {
        return neap_ranges_alloc(native(), size, align);
    }
    bool(free)(neap_handle range) { return neap_ranges_free(native(), range); }
    [[nodiscard]] bool resize(neap_handle range, uint64_t new_size) {
        return neap_ranges_resize(native(), range, new_size);
    }
    uint64_t get(neap_handle range, uint64_t *size = nullptr) const {
        return neap_ranges_get(native(), range, size);
    }
    uint32_t count() const { return neap_ranges_count(native()); }

    [[nodiscard]] neap_result grow(uint64_t size) { return neap_ranges_grow(native(), size); }
    [[nodiscard]] neap_result reserve(uint32_t capacity) { return neap_ranges_reserve(native(), capacity); }

    uint64_t largest_request() const { return neap_ranges_largest_request(native()); }
    double fragmentation() const { return neap_ranges_fragmentation(native()); }

    /// `visit(const neap_ranges_block &)` returns false to end the walk, and must not throw.
    template <class Visit>
    bool walk(Visit visit) const {
        return neap_ranges_walk(native(), &detail::call_visitor<Visit, neap_ranges_block>, &visit);
    }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
