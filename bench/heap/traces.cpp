// Real games' calls, from start to end.
#include "heaps.hpp"
#include "script.hpp"

namespace bench {
namespace {

// neap's pages are lazy, as a malloc's are, and the first pass brings them in.
constexpr unsigned PAGES = NEAP_HUGE_PAGES | NEAP_LAZY_PAGES;

struct Replay {
    template <class Heap>
    static Body body(const std::string &name) {
        return [name](Run &run) {
            Script script(name);
            Heap heap(run, script.peak / 10 * 11);
            std::vector<void *> blocks(script.slot_count());
            for (unsigned pass = 0; pass < 2 || run.again(); pass++) {
                run.time(script.calls.size(), [&] { replay(opaque(&heap), script.calls, blocks.data()); });
                replay(&heap, script.leftovers, blocks.data());
            }
        };
    }
};

} // namespace

void define_trace_rows(Suite &suite) {
    for (const std::string name : {"love", "openttd"})
        add_heaps<Replay, PAGES>(
            suite.row("heap/trace/" + name,
                      "Each call of traces/" + name + ".trace.gz, again and again with no reset."),
            name)
            .add("neap, inlined", Replay::body<InlinedHeap<PAGES>>(name))
            .unequal(
                "\"neap, inlined\" is how a program uses the heap; the others are called through pointers.");
}

} // namespace bench
