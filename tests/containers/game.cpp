// The library that reload.cpp loads again and again.
#include <neap/cpp/this_frame.hpp>

static neap_heap *host_heap;
using game = neap::bound<host_heap>;

// Returns how many ticks the world has seen.
extern "C" size_t tick(neap_heap *heap, neap_arena *frame, void **world) {
    host_heap = heap;
    neap::current_frame current(frame);
    if (!*world)
        *world = game::make_unique<game::vector<int>>().release();
    auto &ticks = *static_cast<game::vector<int> *>(*world);
    ticks.push_back(1);
    return neap::this_frame::vector<int>(ticks.begin(), ticks.end()).size();
}

extern "C" void end(void *world) {
    game::deleter<game::vector<int>>()(static_cast<game::vector<int> *>(world));
}
