// Blocks of any size that are freed in any order.
#include "churn.hpp"
#include "heaps.hpp"

using namespace bench;

namespace {

// What the caches charge for one block among LIVE: each holds the address of the next, in a random order.
template <size_t LIVE>
void one_dependent_read(Run &run) {
    NeapHeap heap(run, room_for_mixed(LIVE));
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

} // namespace

void bench::define(Suite &suite) {
    define_trace_rows(suite);
    suite
        .row("heap/mixed/mean", "Free a random one of 10,000 blocks and allocate one. Sizes are from 16 B to "
                                "64 KiB, as many in each doubling.")
        .add("neap", churn_mean<NeapHeap>)
        .add_mallocs(churn_mean<ProcessHeap>);
    suite.row("heap/mixed/worst", "The slowest of 200,000 such calls, with one reading of the clock.")
        .add("neap", churn_worst<NeapHeap>)
        .add_mallocs(churn_worst<ProcessHeap>);
    suite
        .row("heap/mixed/footprint",
             "The highest byte used in 1,000,000 such calls, bookkeeping included, over the peak of live "
             "bytes.",
             "ratio")
        .add("neap", churn_footprint<NeapHeap>);
    suite
        .row("heap/ten-times", "The same free and alloc among ten times the live blocks, beside what the "
                               "caches charge for one read of a random block.")
        .add("neap, 10,000", churn_mean<NeapHeap>)
        .add("neap, 100,000", churn_mean<NeapHeap, 100000>)
        .add("one read, 10,000", one_dependent_read<10000>)
        .add("one read, 100,000", one_dependent_read<100000>);
    define_frame_rows(suite);
}
