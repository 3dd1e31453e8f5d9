// Links libneap and neap::count, and marks its own frames.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>
#include <neap/arena.h>
#include <neap/count.h>
#include <neap/pool.h>
#include <neap/telemetry.h>

static neap_arena arena;
static neap_pool pools[2];
static neap_telemetry telemetry, second;

static void set_up(bool overflows) {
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
    if (overflows)
        desc.fallback = neap_libc_allocator();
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

// What a game built with neap 0.1 sends. The words after its sample are not the recorder's to read.
static void sample_as_version_1() {
    struct hook {
        void (*sample)(const void *, unsigned, const char *, const uint64_t *);
        void (*end_frame)(const void *);
    };
    const auto *recorder = static_cast<const hook *>(dlsym(RTLD_DEFAULT, "neap_recorder_v1"));
    const uint64_t words[] = {NEAP_ITEMS, 1, 2, 3, 4, 5, 6, 99, 99};
    recorder->sample(&second, 0, "old", words);
    recorder->end_frame(&second);
}

// The argument is one frame: w works, o overflows, 1 acts as an older game, t and s end the two telemetries'
// frames, and p presents. It runs 4 times. A second argument is the frame that follows, 300 times.
int main(int argc, char **argv) {
    CHECK(argc >= 2);
    set_up(argv[1][0] == 'o');
    for (int frame = 0; frame < (argc > 2 ? 304 : 4); frame++)
        for (const char *step = argv[frame < 4 ? 1 : 2]; *step; step++)
            if (*step == 'w')
                work();
            else if (*step == 'o')
                CHECK(neap_arena_alloc(&arena, 2000, 1));
            else if (*step == '1')
                sample_as_version_1();
            else if (*step == 'p')
                end_frame();
            else
                neap_telemetry_end_frame(*step == 't' ? &telemetry : &second);
}
