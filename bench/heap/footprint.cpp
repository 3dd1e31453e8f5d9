// The memory that a heap spreads its blocks over, by a measure that needs no help from the heap.
#include "churn.hpp"
#include "heaps.hpp"
#include "script.hpp"

#include <bitset>
#include <sys/mman.h>

namespace bench {
namespace {

constexpr size_t PAGE = 4096, LARGEST = 64 << 10;

/// A heap that counts the pages on which it has ever put a block.
template <class Heap>
class CountingPages : Heap {
public:
    using Block = void *;

    // The marks are not to come from the malloc that is being measured.
    CountingPages(Run &run, size_t bytes)
        : Heap(run, bytes), mapping_(mmap(nullptr, sizeof(Marks), PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
        if (mapping_ == MAP_FAILED)
            fail("no addresses for the marks on pages");
    }
    ~CountingPages() { munmap(mapping_, sizeof(Marks)); }
    CountingPages(const CountingPages &) = delete;
    CountingPages &operator=(const CountingPages &) = delete;

    void *alloc(size_t size) { return mark(Heap::alloc(size), size); }
    void *resize(void *block, size_t size) { return mark(Heap::resize(block, size), size); }
    void *alloc_aligned(size_t size, size_t align) { return mark(Heap::alloc_aligned(size, align), size); }
    using Heap::free;
    using Heap::free_aligned;

    static size_t offset_of(void *) { return 0; }
    double bytes_covered() const { return double(pages_ * PAGE); }

private:
    using Marks = std::bitset<(size_t(1) << 48) / PAGE>;

    void *mark(void *block, size_t size) {
        Marks &marks = *static_cast<Marks *>(mapping_);
        auto start = reinterpret_cast<uintptr_t>(block);
        for (size_t page = start / PAGE; page <= (start + size - 1) / PAGE; page++) {
            pages_ += !marks.test(page);
            marks.set(page);
        }
        return block;
    }

    void *mapping_;
    size_t pages_ = 0;
};

struct OfChurn {
    template <class Heap>
    static Body body() {
        return [](Run &run) {
            Measured<CountingPages<Heap>> heap(run, room_for_mixed(10000));
            Churn<decltype(heap)>(heap, 10000).step_untimed(500000);
            run.record(heap.bytes_covered() / double(heap.footprint.peak()));
        };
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
