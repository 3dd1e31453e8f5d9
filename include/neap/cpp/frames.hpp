// Frames: an arena for each worker in each frame that is in flight.
#ifndef NEAP_CPP_FRAMES_HPP
#define NEAP_CPP_FRAMES_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/arena.hpp>
#include <neap/frames.h>

namespace neap {

class frames : public NEAP_OWNER_(frames) {
public:
    static size_t bytes(unsigned workers, unsigned in_flight, size_t arena_size) {
        return neap_frames_bytes(workers, in_flight, arena_size);
    }

    frames(unsigned workers, unsigned in_flight, size_t arena_size, const neap_desc &from = {})
        : owner(neap_frames_init, workers, in_flight, arena_size, &from) {}

    void begin(uint64_t frame) { neap_frames_begin(native(), frame); }
    bool owns(const void *address) const { return neap_frames_owns(native(), address); }
    /// Null if there is no such worker.
    arena_ref arena(uint64_t frame, unsigned worker = 0) {
        return neap_frames_arena(native(), frame, worker);
    }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
