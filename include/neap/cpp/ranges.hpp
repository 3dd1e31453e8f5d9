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

protected:
    ranges(decltype(neap_ranges_init) *init, uint64_t size, uint32_t capacity, const neap_desc *from)
        : owner(init, size, capacity, from) {}
};

/// Ranges with fences, user words and defragmenting.
class gpu_ranges : public ranges {
public:
    static size_t bytes(uint32_t capacity) { return neap_ranges_bytes_gpu(capacity); }

    gpu_ranges(uint64_t size, uint32_t capacity, const neap_desc &from = {})
        : ranges(neap_ranges_init_gpu, size, capacity, &from) {}

    bool free_after(neap_handle range, uint64_t fence) {
        return neap_ranges_free_after(native(), range, fence);
    }
    void release(uint64_t fence) { neap_ranges_release(native(), fence); }
    uint64_t held() const { return neap_ranges_held(native()); }

    bool set_user(neap_handle range, uint64_t word) { return neap_ranges_set_user(native(), range, word); }
    uint64_t user(neap_handle range) const { return neap_ranges_user(native(), range); }
    bool pin(neap_handle range, bool is_pinned = true) { return neap_ranges_pin(native(), range, is_pinned); }

    [[nodiscard]] uint32_t defrag_plan(uint64_t budget, neap_ranges_move *moves, uint32_t most) {
        return neap_ranges_defrag_plan(native(), budget, moves, most);
    }
    bool defrag_commit(const neap_ranges_move *moves, uint32_t move_count, uint64_t fence) {
        return neap_ranges_defrag_commit(native(), moves, move_count, fence);
    }
    bool defrag_cancel(const neap_ranges_move *moves, uint32_t move_count) {
        return neap_ranges_defrag_cancel(native(), moves, move_count);
    }
    bool defrag_is_done() const { return neap_ranges_defrag_is_done(native()); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
