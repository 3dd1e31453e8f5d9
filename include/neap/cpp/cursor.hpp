// Cursor: an arena's free space, borrowed for a hot loop and given back at the end of the block.
#ifndef NEAP_CPP_CURSOR_HPP
#define NEAP_CPP_CURSOR_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/arena.hpp>
#include <neap/cursor.h>

namespace neap {

/// It stays in registers as long as references to it go to inline functions only.
class cursor : public detail::maker<cursor> {
public:
    explicit cursor(arena_ref source) : native_(neap_arena_cursor(source.native())) {}
    /// Takes over an open cursor, such as a lease.
    explicit cursor(const neap_cursor &open) : native_(open) {}
    cursor(cursor &&other) noexcept : native_(std::exchange(other.native_, neap_cursor_closed_())) {}
    cursor &operator=(cursor &&) = delete;
    ~cursor() { close(); }

    [[nodiscard]] void *alloc(size_t size, size_t align) noexcept {
        return neap_cursor_alloc(&native_, size, align);
    }
    void close() { neap_cursor_close(&native_); }
    neap_cursor *native() { return &native_; }

private:
    neap_cursor native_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
