// Standard containers on the calling thread's current frame arena.
//
//     neap::current_frame current(frames.arena(frame, worker));
//     neap::this_frame::vector<hit> hits;
#ifndef NEAP_CPP_THIS_FRAME_HPP
#define NEAP_CPP_THIS_FRAME_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/bound.hpp>
#include <neap/detail/this_frame.h>

namespace neap {
namespace detail {

struct frame_binding {
    static neap_arena *target() {
        neap_arena **current = neap_this_frame_();
        return current ? *current : nullptr;
    }
    static void prepare() {}
    static const char *why_unbound() {
        return "neap: a neap::this_frame container asked for memory on a thread with no current frame "
               "arena.\n"
               "      Declare a neap::current_frame first, in each thread and in each library that has its "
               "own copy of neap.";
    }
};

} // namespace detail

/// Has the members of a `bound`. Each block comes from the arena that is current on the thread that asks for
/// it, and none is freed before that arena's reset.
struct this_frame : detail::bound_types<detail::frame_binding> {
    /// Null if none is current.
    static arena_ref arena() { return detail::frame_binding::target(); }
};

/// Makes an arena, or none, the calling thread's current one, and brings back the one before at its own end,
/// which must come on the same thread. It frees nothing. A thread's first one may make a system call.
class current_frame {
public:
    explicit current_frame(arena_ref target) noexcept
        : current_(neap_this_frame_()),
          before_(current_ ? std::exchange(*current_, target.native()) : nullptr) {}
    current_frame(const current_frame &) = delete;
    current_frame &operator=(const current_frame &) = delete;
    ~current_frame() {
        if (current_)
            *current_ = before_;
    }

private:
    neap_arena **current_, *before_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
