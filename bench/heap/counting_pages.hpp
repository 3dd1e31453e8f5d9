// The memory that a heap spreads its blocks over, by a measure that needs no help from the heap.
#pragma once

#include "churn.hpp"

#include <bitset>
#include <sys/mman.h>

namespace bench {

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
    static constexpr size_t PAGE = 4096;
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

/// The pages that ever held a block in 1,000,000 calls of the churn, over the peak of live bytes.
template <class Heap>
void churn_pages(Run &run) {
    Measured<CountingPages<Heap>> heap(run, room_for_mixed(10000));
    Churn<decltype(heap)>(heap, 10000).step_untimed(500000);
    run.record(heap.bytes_covered() / double(heap.footprint.peak()));
}

} // namespace bench
