// A guard for a scope of neap::malloc.
#ifndef NEAP_CPP_MALLOC_HPP
#define NEAP_CPP_MALLOC_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/arena.hpp>
#include <neap/cpp/heap.hpp>
#include <neap/malloc.h>

namespace neap {

/// While it lives, this thread's malloc and new take their blocks from a heap or an arena. It frees nothing.
class malloc_scope {
public:
    explicit malloc_scope(arena_ref target) : outer_(neap_malloc_begin_arena(target.native())) {}
    explicit malloc_scope(heap &target) : malloc_scope(target.native()) {}
    explicit malloc_scope(neap_heap *target) : outer_(neap_malloc_begin_heap(target)) {}
    /// From the program's own heap again, for what must outlive an outer scope.
    explicit malloc_scope(std::nullptr_t) : outer_(neap_malloc_begin_heap(nullptr)) {}
    malloc_scope(const malloc_scope &) = delete;
    malloc_scope &operator=(const malloc_scope &) = delete;
    ~malloc_scope() { neap_malloc_end(outer_); }

private:
    neap_malloc_scope outer_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
