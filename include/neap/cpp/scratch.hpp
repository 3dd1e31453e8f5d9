// Scratch, and a scope on it that keeps clear of the arena a function returns its result in.
#ifndef NEAP_CPP_SCRATCH_HPP
#define NEAP_CPP_SCRATCH_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/arena.hpp>
#include <neap/scratch.h>

namespace neap {

class scratch : public NEAP_OWNER_(scratch) {
public:
    explicit scratch(const neap_desc &from) : owner(neap_scratch_init, &from) {}

    bool owns(const void *address) const { return neap_scratch_owns(native(), address); }
};

/// A scope on an arena that is not `avoid`: of `source`, or else of the calling thread's own scratch.
class scratch_scope : public scope {
public:
    explicit scratch_scope(scratch &source, arena_ref avoid = {})
        : scope(neap_scratch_arena(source.native(), avoid.native())) {}
    explicit scratch_scope(arena_ref avoid = {})
        : scope(neap_scratch_arena(neap_thread_scratch(), avoid.native())) {}
    explicit scratch_scope(scratch_scope &avoid) : scratch_scope(arena_ref(avoid)) {}
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
