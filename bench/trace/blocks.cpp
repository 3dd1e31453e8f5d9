// Usage: blocks WAY DEPTH THREADS
// Takes and frees blocks from eight call sites, each about DEPTH calls deep, and prints what a block costs.
// WAY is "none" or "malloc" for no report, "report" under `neap record`, "own" for a trace of its own, or
// "tracy".
#include <neap/trace.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#ifdef TRACY_ENABLE
#include <cerrno>
#include <tracy/Tracy.hpp>

// Tracy's packaged client would listen on every interface and broadcast its presence. Without sockets it
// throws its events away, which spares it the work of packing and sending them.
extern "C" __attribute__((visibility("default"))) int socket(int, int, int) noexcept {
    errno = EACCES;
    return -1;
}
#endif

namespace {

enum Way { NONE, MALLOC, NEAP, TRACY };
constexpr int SITES = 8, LIVE = 64, BATCH = 500;
constexpr std::chrono::milliseconds DURATION(200);

Way way;
thread_local char memory[LIVE][128];
thread_local void *live[LIVE];
thread_local unsigned turn;

[[gnu::noinline]] void replace_block(size_t size) {
    unsigned slot = turn++ % LIVE;
    if (way == MALLOC) {
        std::free(live[slot]);
        live[slot] = std::malloc(size);
        return;
    }
    if (way == NEAP) {
        neap_trace_free("blocks", live[slot]);
        neap_trace_alloc("blocks", memory[slot], size);
    }
#ifdef TRACY_ENABLE
    if (way == TRACY) { // it stops at the end of the stack, as neap does
        if (live[slot])
            TracyFree(live[slot]);
        TracyAllocS(memory[slot], size, 62);
    }
#endif
    live[slot] = memory[slot];
}

// Each site has three calls of its own, so that one stack differs from the last by more than its top.
template <int Site, int Calls>
[[gnu::noinline]] void call_site() {
    if constexpr (Calls == 0)
        replace_block(16 + 16 * Site);
    else
        call_site<Site, Calls - 1>();
    asm volatile("" : : "i"(Site));
}

template <int... Site>
void call_sites(std::integer_sequence<int, Site...>) {
    (call_site<Site, 2>(), ...);
}

[[gnu::noinline]] double ns_a_block(int depth) {
    if (depth > 0) {
        double ns = ns_a_block(depth - 1);
        asm volatile("");
        return ns;
    }
    auto start = std::chrono::steady_clock::now(), now = start;
    double blocks = 0;
    for (; now - start < DURATION; now = std::chrono::steady_clock::now(), blocks += BATCH * SITES)
        for (int i = 0; i < BATCH; i++)
            call_sites(std::make_integer_sequence<int, SITES>());
    return std::chrono::duration<double, std::nano>(now - start).count() / blocks;
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 4)
        return 1;
    const std::string name = argv[1];
    way = name == "none" ? NONE : name == "malloc" ? MALLOC : name == "tracy" ? TRACY : NEAP;
    if (name == "own" && neap_trace_start("blocks.neap") != NEAP_OK)
        return 1;

    constexpr int OTHER_CALLS = 9; // those above, and the thread's start
    const int depth = std::stoi(argv[2]) - OTHER_CALLS;
    std::vector<double> times(std::stoul(argv[3]));
    std::vector<std::thread> threads;
    threads.reserve(times.size());
    for (double &ns : times)
        threads.emplace_back([&ns, depth] { ns = ns_a_block(depth); });
    double blocks_a_ns = 0;
    for (size_t i = 0; i < threads.size(); i++) {
        threads[i].join();
        blocks_a_ns += 1 / times[i];
    }
    neap_trace_stop();
    std::printf("ns a call: %f\n", 1 / blocks_a_ns);
    return neap_trace_error() ? 1 : 0;
}
