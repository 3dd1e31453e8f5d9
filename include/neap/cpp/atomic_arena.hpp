// Atomic arena: blocks that any thread of a job allocates, and that are freed together after the join.
#ifndef NEAP_CPP_ATOMIC_ARENA_HPP
#define NEAP_CPP_ATOMIC_ARENA_HPP

#include <neap/detail/begin.hpp>

#include <neap/atomic_arena.h>
#include <neap/cpp/cursor.hpp>

namespace neap {

class atomic_arena : public NEAP_OWNER_(atomic_arena), public detail::maker<atomic_arena> {
public:
    explicit atomic_arena(const neap_desc &from) : owner(neap_atomic_arena_init, &from) {}

    [[nodiscard]] void *alloc(size_t size, size_t align) {
        return neap_atomic_arena_alloc(native(), size, align);
    }
    [[nodiscard]] cursor lease(size_t reserve = 0) {
        return cursor(neap_atomic_arena_lease(native(), reserve));
    }
    bool owns(const void *address) const { return neap_atomic_arena_owns(native(), address); }
    neap_allocator as_parent() { return neap_atomic_arena_allocator(native()); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
