// Traces itself into game.neap. Each "at:" marks a line that must come out as a site, in that function.
#include <neap/trace.h>

#ifdef _MSC_VER
#define NOT_INLINED __declspec(noinline)
#define INLINED __forceinline
#else
#define NOT_INLINED __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
#endif

void *volatile kept;

#ifdef __MINGW32__ // neap::malloc reports every new
#include <vector>
#else
alignas(16) static char memory[1 << 16];
static size_t used;

NOT_INLINED void *operator new(size_t size) {
    void *block = memory + used;
    used += (size + 15) / 16 * 16;
    neap_trace_alloc(nullptr, block, size);
    return block;
}
#endif

namespace world {

template <typename Item>
struct Spawner {
    static INLINED void spawn() {
        kept = new Item; // at: world::Spawner::spawn
    }
};

struct Level {
    NOT_INLINED void update();
};

void Level::update() {
    Spawner<double>::spawn();
    kept = new int; // at: world::Level::update
}

} // namespace world

namespace {

NOT_INLINED void find_path() {
#ifdef __MINGW32__
    std::vector<long long> steps(7); // at: find_path
    kept = steps.data();
#else
    kept = new short; // at: find_path
#endif
}

} // namespace

int main() {
    if (neap_trace_start("game.neap") != NEAP_OK)
        return 1;
    for (int frame = 0; frame < 11; frame++) {
        world::Level().update();
        find_path();
        neap_trace_end_frame();
    }
    neap_trace_stop();
    return neap_trace_error() != nullptr;
}
