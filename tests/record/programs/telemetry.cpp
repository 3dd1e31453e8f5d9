// Links libneap and neap::count, and marks its own frames.
#include "graphics.h"
#include "subject.h"

#include <neap/arena.h>
#include <neap/count.h>
#include <neap/pool.h>
#include <neap/telemetry.h>

static neap_arena arena;
static neap_pool pools[2];
static neap_telemetry telemetry, second;

static void set_up() {
    alignas(16) static char buffer[1000];
    neap_desc desc = {};
    desc.name = "bullets";
    CHECK(neap_telemetry_init(&telemetry, 4, 3, nullptr) == NEAP_OK);
    CHECK(neap_telemetry_init(&second, 4, 1, nullptr) == NEAP_OK);
    for (neap_pool &pool : pools)
        CHECK(neap_pool_init(&pool, NEAP_LAYOUT(double), 2, &desc) == NEAP_OK);
    desc.name = "level";
    desc.buffer = buffer;
    desc.size = sizeof buffer;
    CHECK(neap_arena_init(&arena, &desc) == NEAP_OK);
    neap_telemetry_watch(&telemetry, neap_arena_probe(&arena));
    neap_telemetry_watch(&telemetry, neap_pool_probe(&pools[0]));
    neap_telemetry_watch(&second, neap_pool_probe(&pools[1]));
}

static void work() {
    uint64_t before = neap_count_heap_calls();
    free(malloc(1));
    operator delete(operator new(2));
    operator delete[](operator new[](3));
    CHECK(neap_count_heap_calls() == before + 3);
    static_cast<void>(!neap_arena_alloc(&arena, 100, 1));
    static_cast<void>(!neap_pool_alloc(&pools[0]));
}

// The argument is one frame: w works, t and s end the two telemetries' frames, and p presents. It runs 4
// times. A second argument is the frame that follows, 300 times.
int main(int argc, char **argv) {
    CHECK(argc >= 2);
    set_up();
    for (int frame = 0; frame < (argc > 2 ? 304 : 4); frame++)
        for (const char *step = argv[frame < 4 ? 1 : 2]; *step; step++)
            if (*step == 'w')
                work();
            else if (*step == 'p')
                end_frame();
            else
                neap_telemetry_end_frame(*step == 't' ? &telemetry : &second);
}
