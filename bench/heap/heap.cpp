// Blocks of any size that are freed in any order.
#include "churn.hpp"
#include "heaps.hpp"

using namespace bench;

namespace {

// What the caches charge for one block among LIVE: each holds the address of the next, in a random order.
template <size_t LIVE>
void one_dependent_read(Run &run) {
    InlinedHeap<> heap(run, room_for_mixed(LIVE));
    std::vector<uint32_t> sizes = mixed_sizes(LIVE, 0), order = shuffled(LIVE);
    std::vector<void *> blocks(LIVE);
    for (size_t i = 0; i < LIVE; i++)
        blocks[order[i]] = heap.alloc(sizes[i]);
    for (size_t i = 0; i < LIVE; i++)
        *static_cast<void **>(blocks[i]) = blocks[(i + 1) % LIVE];
    while (run.again())
        run.time(LIVE, [&] {
            void *block = blocks[0];
            for (size_t i = 0; i < LIVE; i++)
                block = *static_cast<void **>(block);
            keep(block);
        });
}

struct Mean {
    template <class Heap>
    static Body body() {
        return churn_mean<Heap>;
    }
};

} // namespace

void bench::define(Suite &suite) {
    define_trace_rows(suite);
    add_heaps<Mean, NEAP_HUGE_PAGES>(
        suite.row("heap/mixed", "Free a random one of 10,000 blocks and allocate one. Sizes are from 16 B to "
                                "64 KiB, as many in each doubling."));
    define_worst_rows(suite);
    define_footprint_rows(suite);
    suite
        .row("heap/ten-times", "heap/mixed with ten times the live blocks, beside what the caches charge for "
                               "one read of a random block.")
        .add("neap, 10,000", churn_mean<InlinedHeap<>>)
        .add("neap, 100,000", churn_mean<InlinedHeap<>, 100000>)
        .add("one read, 10,000", one_dependent_read<10000>)
        .add("one read, 100,000", one_dependent_read<100000>)
        .baseline("one read, 10,000")
        .baseline("one read, 100,000")
        .processes = 5;
    define_frame_rows(suite);
}
