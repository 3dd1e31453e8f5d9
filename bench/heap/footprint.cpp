// The memory that a heap spreads its blocks over.
#include "counting_pages.hpp"
#include "heaps.hpp"
#include "script.hpp"

namespace bench {
namespace {

constexpr size_t LARGEST = 64 << 10;

struct OfChurn {
    template <class Heap>
    static Body body() {
        return churn_pages<Heap>;
    }
};

struct OfTrace {
    template <class Heap>
    static Body body(const std::string &name) {
        return [name](Run &run) {
            Script script(name, LARGEST);
            CountingPages<Heap> heap(run, 2 * script.peak);
            std::vector<void *> blocks(script.slot_count());
            replay(&heap, script.calls, blocks.data());
            run.record(heap.bytes_covered() / double(script.peak));
        };
    }
};

template <class Work, class... Arguments>
void add_row(Suite &suite, const std::string &name, const std::string &work, const Arguments &...arguments) {
    suite.row("heap/footprint/" + name, work, "ratio")
        .add("neap", Work::template body<CalledNeapHeap<>>(arguments...))
        .add_mallocs(Work::template body<CalledHeap>(arguments...))
        .unequal("Bookkeeping that lies apart from the blocks is not counted, for any contender.")
        .exact();
}

} // namespace

void define_footprint_rows(Suite &suite) {
    add_row<OfChurn>(suite, "mixed",
                     "The 4 KiB pages that ever held a block in 1,000,000 calls of heap/mixed, over the peak "
                     "of live bytes.");
    for (const std::string name : {"love", "openttd"})
        add_row<OfTrace>(
            suite, name,
            "The same for traces/" + name +
                ".trace.gz. Larger blocks are cut down to 64 KiB, because a few giant ones would "
                "bring every ratio close to 1.",
            name);
    suite
        .row(
            "heap/budget",
            "The budget that heap/mixed needs: the highest byte used, bookkeeping included, over the peak of "
            "live bytes.",
            "ratio")
        .add("neap", churn_footprint<InlinedHeap<>>)
        .exact();
}

} // namespace bench
